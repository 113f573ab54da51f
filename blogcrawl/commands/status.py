"""`blogcrawl status`: reports on the blogs in a state."""

import json
from argparse import SUPPRESS, ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path
from sqlite3 import Connection, Error
from typing import override

from scrapy.commands import ScrapyCommand
from scrapy.exceptions import UsageError

from blogcrawl.commands._base import BaseCommandMixin
from blogcrawl.storage.database import (
    CorruptStateError,
    StorageError,
    describe_database_error,
    get_default_state_path,
    open_database,
    verify_integrity,
)


class Command(BaseCommandMixin, ScrapyCommand):
    requires_crawler_process = False

    @override
    def syntax(self) -> str:
        return "OUTPUT_OR_STATE [--all | --blog URL | --html FILE] [--json]"

    @override
    def short_desc(self) -> str:
        return "Show the totals of a crawl, and the blogs that need attention"

    @override
    def add_options(self, parser: ArgumentParser) -> None:
        super().add_options(parser)
        views = parser.add_mutually_exclusive_group()
        views.add_argument("--all", action="store_true", help="list every blog, however many there are")
        views.add_argument("--blog", metavar="URL", help="list this blog's failed and rejected pages")
        views.add_argument("--html", metavar="FILE", type=Path, help="write a self-contained report")
        parser.add_argument("--json", action="store_true", help="print JSON instead of a table")
        parser.add_argument("--forget", help=SUPPRESS)

    @override
    def run(self, args: list[str], opts: Namespace) -> None:
        if opts.forget is not None:
            raise UsageError(
                "--forget has been removed. Crawl with -a reextract=true to extract posts again, "
                "or run `blogcrawl remove URL OUTPUT` to erase a blog."
            )
        if len(args) != 1:
            raise UsageError("Give one output or state, such as posts.jsonl.")
        if opts.html and opts.json:
            raise UsageError("--html and --json cannot be combined.")
        with self.report_errors():
            path = Path(args[0])
            with closing(open_database(_find_state(path), is_read_only=True)) as database:
                database.execute("BEGIN")  # Every query sees the same commit of a running crawl.
                try:
                    verify_integrity(database)
                    if opts.html:
                        _write_report(database, path, opts.html)
                    elif opts.blog is not None:
                        _print_blog(database, opts.blog, as_json=opts.json)
                    else:
                        _print_overview(database, as_json=opts.json, lists_all=opts.all)
                except Error as error:
                    raise StorageError(describe_database_error(error)) from None
                except (TypeError, ValueError, OverflowError) as error:  # A stored value has the wrong type.
                    raise CorruptStateError("blogs, posts or urls", error) from None


def _find_state(path: Path) -> Path:
    """Return the state of the output `path`, or `path` if it is a state."""
    from blogcrawl.corpus.destination import is_state_file

    state_path = get_default_state_path(path) if path.name else path
    state_path = state_path if state_path.is_file() else path
    if state_path.is_file() and is_state_file(state_path):
        return state_path
    if state_path.is_file() and state_path.suffix == ".state":
        raise StorageError(f"{state_path} is corrupt: it does not have the header of a blogcrawl state.")
    raise StorageError(f"{path} is not a state, and has none beside it. A crawl with -o creates one.")


def _print_overview(database: Connection, *, as_json: bool, lists_all: bool) -> None:
    from blogcrawl.corpus.status import format_overview
    from blogcrawl.storage.status import load_blog_statuses

    blogs = load_blog_statuses(database)
    if as_json:
        print(json.dumps([blog.to_json() for blog in blogs], indent=2))
    else:
        print("\n".join(format_overview(blogs, lists_all=lists_all)))


def _print_blog(database: Connection, url: str, *, as_json: bool) -> None:
    from blogcrawl.corpus.filters import compute_blog_key
    from blogcrawl.corpus.status import format_blog
    from blogcrawl.storage.blogs import load_all_blogs
    from blogcrawl.storage.reports import load_page_errors
    from blogcrawl.storage.status import load_blog_status

    blogs = load_all_blogs(database)
    blogs = {compute_blog_key(blog.home_url): blog for blog in blogs.values() if blog.home_url} | blogs
    if not (blog := blogs.get(compute_blog_key(url))):
        raise StorageError(f"The state has no blog with the URL {url!r}. Use --all to list the blogs.")
    status, page_errors = load_blog_status(database, blog), load_page_errors(database, blog.id)
    if as_json:
        pages = [
            {"url": page.url, "status": page.status.value, "reason": page.reason} for page in page_errors
        ]
        print(json.dumps([status.to_json() | {"pages": pages}], indent=2))
    else:
        print("\n".join(format_blog(status, page_errors)))


def _write_report(database: Connection, input_path: Path, report_path: Path) -> None:
    from blogcrawl.corpus.report import write_report
    from blogcrawl.storage.status import load_blog_statuses

    if report_path.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"--html must name an .html file, not {report_path}.")
    write_report(database, load_blog_statuses(database), input_path.name, report_path)
    print(f"Wrote {report_path}")
