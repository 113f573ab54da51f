"""`blogcrawl export`: converts crawl outputs to a filtered, deduplicated corpus."""

import re
import signal
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, override

from scrapy.commands import ScrapyCommand
from scrapy.exceptions import UsageError

from blogcrawl.commands._base import BaseCommandMixin

if TYPE_CHECKING:
    from blogcrawl.corpus.export import ExportConfig, ExportSummary


class Command(BaseCommandMixin, ScrapyCommand):
    requires_crawler_process = False

    @override
    def syntax(self) -> str:
        return "INPUT... -o FILE [--dedupe] [options]"

    @override
    def short_desc(self) -> str:
        return "Write the latest revision of each post as Parquet, JSON Lines, CSV, SQLite or Markdown"

    @override
    def add_options(self, parser: ArgumentParser) -> None:
        super().add_options(parser)
        formats = ".parquet, .jsonl, .jsonl.gz, .jsonl.zst, .csv, .sqlite, or DIRECTORY/ for Markdown files"
        parser.add_argument("-o", "-O", "--output", metavar="FILE", required=True, help=formats)
        parser.add_argument("--dedupe", action="store_true", help="keep the earliest of each group of copies")
        parser.add_argument(
            "--duplicates", metavar="FILE", type=Path, help="list the groups as JSON Lines; implies --dedupe"
        )
        add_filter = parser.add_argument_group("Filters").add_argument
        for option, metavar, parse, description in (
            ("--language", "CODE,...", _parse_languages, "keep posts in one of these languages"),
            ("--tag", "TAG,...", _split_list, "keep posts with one of these tags"),
            ("--blog", "URL,...", _split_list, "keep posts of these blogs"),
        ):
            add_filter(option, metavar=metavar, type=parse, action="extend", default=[], help=description)
        add_filter("--since", metavar="DATE", type=_parse_date, help="keep posts from this day on")
        add_filter(
            "--until", metavar="DATE", type=_parse_date, help="keep posts up to and including this day"
        )
        add_filter("--min-confidence", metavar="P", type=float, default=0, help="from 0 to 1")
        add_filter("--min-words", metavar="N", type=int, default=0, help="keep posts of at least N words")
        add_filter("--exclude-opt-outs", action="store_true", help="drop posts that have an opt-out signal")
        add_filter("--keep-deleted", action="store_true", help="also write the records of deleted posts")

    @override
    def run(self, args: list[str], opts: Namespace) -> None:
        from rich.console import Console
        from rich.progress import MofNCompleteColumn, Progress

        from blogcrawl.corpus.export import export_corpus

        config = _build_config(args, opts)
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # Unwinding deletes the temporary files.
        console = Console(stderr=True)
        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        with self.report_errors():
            with Progress(
                *columns, console=console, transient=True, disable=not console.is_terminal
            ) as progress:
                summary = export_corpus(config, progress)
            _print_summary(summary, config)


def _split_list(value: str) -> list[str]:
    if parts := [part.strip() for part in value.split(",") if part.strip()]:
        return parts
    raise ArgumentTypeError("expected at least one value")


def _parse_languages(value: str) -> list[str]:
    """Items have no region in their language, so `pt-BR` is read as `pt`."""
    codes = [re.split("[-_]", code.lower())[0] for code in _split_list(value)]
    if not all(re.fullmatch("[a-z]{2,3}", code) for code in codes):
        raise ArgumentTypeError(f"expected ISO 639 codes such as en,pt, not {value!r}")
    return codes


def _parse_date(value: str) -> str:
    try:
        return date.fromisoformat(value.strip().replace("/", "-")).isoformat()
    except ValueError:
        raise ArgumentTypeError(f"expected a date such as 2024-01-31, not {value!r}") from None


def _build_config(args: list[str], opts: Namespace) -> ExportConfig:
    from blogcrawl.corpus.export import ExportConfig
    from blogcrawl.corpus.filters import Filters, compute_blog_key

    if not args:
        raise UsageError("Name at least one crawl output, such as posts.jsonl.")
    if opts.output in ("", "-") or "://" in opts.output:
        raise UsageError(f"-o must be a local file or directory, not {opts.output!r}.")
    if opts.since and opts.until and opts.since > opts.until:
        raise UsageError(f"--since {opts.since} is after --until {opts.until}.")
    if not 0 <= opts.min_confidence <= 1:
        raise UsageError(f"--min-confidence must be from 0 to 1, not {opts.min_confidence}.")
    if opts.min_words < 0:
        raise UsageError(f"--min-words must be 0 or more, not {opts.min_words}.")
    filters = Filters(
        blog_keys=frozenset(map(compute_blog_key, opts.blog)),
        languages=frozenset(opts.language),
        since=opts.since,
        until=opts.until,
        tags=frozenset(tag.casefold() for tag in opts.tag),
        min_confidence=opts.min_confidence,
        min_word_count=opts.min_words,
        exclude_opt_outs=opts.exclude_opt_outs,
        keep_deleted=opts.keep_deleted,
    )
    # A pattern such as posts* also matches the state files of the outputs.
    state_names = {f"{name}.state{suffix}" for name in args for suffix in ("", ".lock", "-wal", "-shm")}
    return ExportConfig(
        input_paths=[Path(name).expanduser() for name in args if name not in state_names],
        output_path=Path(opts.output).expanduser(),
        is_directory=opts.output.endswith("/"),
        filters=filters,
        dedupe=opts.dedupe or bool(opts.duplicates),
        duplicates_path=opts.duplicates and opts.duplicates.expanduser(),
    )


def _print_summary(summary: ExportSummary, config: ExportConfig) -> None:
    from blogcrawl.corpus.filters import DropReason

    requested_reasons = config.filters.get_active_reasons() | (
        {DropReason.DUPLICATE} if config.dedupe else set()
    )
    print(f"Items read: {summary.item_count:,}")
    for reason in DropReason:
        if summary.drop_counts[reason] or reason in requested_reasons:
            print(f"  removed ({reason.value}): {summary.drop_counts[reason]:,}")
    print(f"Posts written to {config.output_path}: {summary.post_count:,}")
    print(f"  with an opt-out: {summary.opt_out_count:,}")
