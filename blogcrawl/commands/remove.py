"""`blogcrawl remove`: erases a blog or a post, and excludes it from later crawls."""

from argparse import ArgumentParser, Namespace
from collections import defaultdict
from pathlib import Path
from typing import override

from scrapy.commands import ScrapyCommand
from scrapy.exceptions import UsageError

from blogcrawl.commands._base import BaseCommandMixin


class Command(BaseCommandMixin, ScrapyCommand):
    requires_crawler_process = False

    @override
    def syntax(self) -> str:
        return "BLOG_OR_POST_URL OUTPUT... [--state FILE] [--warc DIR] [--undo]"

    @override
    def short_desc(self) -> str:
        return "Erase a blog or a post from the outputs, state and WARC files, and exclude it from crawls"

    @override
    def add_options(self, parser: ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument(
            "--state", metavar="FILE", type=Path, help="the state, if the crawl has -a state="
        )
        parser.add_argument(
            "--warc",
            metavar="DIR",
            type=Path,
            action="append",
            default=[],
            help="a WARC directory that the state does not record (may be repeated)",
        )
        parser.add_argument("--undo", action="store_true", help="let later crawls include the URL again")

    @override
    def run(self, args: list[str], opts: Namespace) -> None:
        from blogcrawl.urls import normalize_url

        if len(args) < (1 if opts.state else 2):
            raise UsageError("Give the URL of a blog or a post, and then the crawl's output.")
        url = normalize_url(args[0].strip() if "://" in args[0] else f"https://{args[0].strip()}")
        if not url or Path(args[0]).is_file():
            raise UsageError(f"The first argument must be the URL of a blog or a post, not {args[0]!r}.")
        for directory in opts.warc:
            if not directory.is_dir():
                raise UsageError(f"--warc {directory} is not a directory.")
        with self.report_errors():
            outputs_by_state = _group_outputs_by_state([Path(name) for name in args[1:]], opts.state)
            if opts.undo:
                _undo_exclusion(url, list(outputs_by_state))
            else:
                _remove_url(url, outputs_by_state, opts.warc)


def _group_outputs_by_state(paths: list[Path], named_state: Path | None) -> dict[Path, list[Path]]:
    """Return the outputs of each state. One with no adjacent state gets `named_state`, or else the first."""
    from blogcrawl.corpus.destination import is_state_file
    from blogcrawl.storage.database import StorageError, get_default_state_path

    for path in filter(None, (*paths, named_state)):
        if not path.is_file():
            raise StorageError(f"{path} does not exist, or is not a file.")
    groups: dict[Path, list[Path]] = defaultdict(list, {named_state: []} if named_state else {})
    stateless_paths = []
    for path in paths:
        if is_state_file(path):
            groups.setdefault(path, [])
        elif get_default_state_path(path).is_file():
            groups[get_default_state_path(path)].append(path)
        elif (
            path.with_suffix("") not in paths or path.suffix != ".lock"
        ):  # Matched by a pattern such as posts*.
            stateless_paths.append(path)
    groups[next(iter(groups), None) or get_default_state_path(paths[0])] += stateless_paths
    return groups


def _remove_url(url: str, outputs_by_state: dict[Path, list[Path]], warc_directories: list[Path]) -> None:
    from blogcrawl.corpus.removal import remove_url
    from blogcrawl.storage.database import StorageError, delete_database

    is_found = False
    for state_path, output_paths in outputs_by_state.items():
        is_new_state = not state_path.exists()
        summary = remove_url(url, state_path, output_paths, warc_directories)
        if not summary:
            if is_new_state:
                delete_database(state_path)
            continue
        is_found = True
        for path, count in summary.counts.items():
            if path.exists():
                print(f"Revisions removed from {path}: {count:,}")
            else:
                print(
                    f"The WARC directory {path} is missing. If it has moved, run this again with --warc DIR."
                )
        print(f"Crawls with the state {state_path} now exclude the {summary.kind} {url}")
        if is_new_state:
            print("That state is new. If your crawls have -a state=FILE, run this again with --state FILE.")
    if not is_found:
        raise StorageError(f"No blog or post has the URL {url}, so nothing was removed.")


def _undo_exclusion(url: str, state_paths: list[Path]) -> None:
    from blogcrawl.corpus.removal import undo_exclusion
    from blogcrawl.storage.database import StorageError

    if not sum(undo_exclusion(url, path) for path in state_paths if path.exists()):
        raise StorageError(
            f"{url} is not excluded. Give a post's URL, or a blog's URL as the seed list has it."
        )
    print(f"The next crawl with -a full=true writes {url} again.")
