"""`scrapy extract`: posts from saved pages, or from given URLs."""

import argparse
import os
import signal
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, override

from scrapy.commands import BaseRunSpiderCommand
from scrapy.exceptions import UsageError

from blogcrawl.commands._base import BaseCommandMixin, add_output_formats, validate_name
from blogcrawl.exit_codes import ExitCode
from blogcrawl.schema import OPTIONAL_FIELDS

if TYPE_CHECKING:
    from blogcrawl.sources.seed_urls import Seed

ARGUMENT_NAMES = (*OPTIONAL_FIELDS, "seeds", "since", "until", "state")
MIN_PARALLEL_BYTES = 500_000  # A smaller input is finished before a worker process could start.
PENDING_BATCHES_PER_WORKER = 3
PENDING_CLUSTER_BATCHES = 64


class Command(BaseCommandMixin, BaseRunSpiderCommand):
    """Slow imports are inside the methods, because Scrapy imports every command to run any one."""

    requires_crawler_process = False
    default_settings: ClassVar[dict[str, Any]] = {"LOG_LEVEL": "ERROR"}

    @override
    def syntax(self) -> str:
        return "PATH_OR_URL... [-o posts.jsonl] [options]"

    @override
    def short_desc(self) -> str:
        return "Extract the posts of HTML files, mirrors, WARC archives or URLs"

    @override
    def long_desc(self) -> str:
        return (
            "Extract the posts of HTML files, directories, WARC and WACZ archives or URLs, as a crawl would."
            " Without -o they are printed. These arguments of the crawl are accepted as -a NAME=VALUE: "
            f"{', '.join(ARGUMENT_NAMES)}."
        )

    @override
    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--model", help="a model's name or file (default BLOGCRAWL_MODEL, or stacked)")
        parser.add_argument(
            "--jobs", type=int, default=-1, metavar="N", help="processes (default one for each core)"
        )
        parser.add_argument("--dask", metavar="ADDRESS", help="use the Dask scheduler at tcp://HOST:PORT")

    @override
    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        add_output_formats(opts)
        super().process_options(args, opts)

    @override
    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        import sqlite3
        from concurrent.futures import BrokenExecutor

        from blogcrawl.extraction.model import ModelError
        from blogcrawl.offline.progress import print_message
        from blogcrawl.processing.executors import ClusterError
        from blogcrawl.sources.seeds import SeedError
        from blogcrawl.spider_arguments import ArgumentError

        if not args or not opts.jobs:
            raise UsageError("--jobs cannot be 0" if args else "give a file, a directory or a URL")
        for name in opts.spargs:
            validate_name("argument", name, ARGUMENT_NAMES)
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with self.report_errors(ArgumentError, ModelError, SeedError):
            try:
                self.exitcode = self._extract_posts(*_parse_inputs(args), opts)
            except BrokenPipeError:
                raise
            except (OSError, sqlite3.Error, ClusterError, BrokenExecutor) as error:
                print_message(f"Extraction failed: {error}")  # Some posts may have been written.
                self.exitcode = ExitCode.FAILED

    def _extract_posts(self, paths: list[Path], url_seeds: list[Seed], opts: argparse.Namespace) -> int:
        from contextlib import closing
        from itertools import chain

        from joblib import effective_n_jobs

        from blogcrawl.default_settings import apply_defaults
        from blogcrawl.extensions.feed_settings import parse_feeds
        from blogcrawl.offline.extraction import Extraction
        from blogcrawl.offline.inputs import HTML_FILE_NAME, read_inputs
        from blogcrawl.offline.job import download_pages, export_posts, print_page, read_ahead
        from blogcrawl.offline.progress import print_message
        from blogcrawl.processing.executors import open_dask_executor, open_local_executor
        from blogcrawl.processing.tasks import ExtractionConfig
        from blogcrawl.sources.seeds import SeedList, load_seeds
        from blogcrawl.spider_arguments import parse_arguments
        from blogcrawl.storage.session import Session

        assert self.settings is not None
        arguments = parse_arguments(opts.spargs)
        model = _resolve_model(opts.model or self.settings.get("BLOGCRAWL_MODEL"))
        config = ExtractionConfig("", model, optional_fields=arguments.optional_fields)
        seed_list = load_seeds(arguments.seeds) if arguments.seeds else SeedList([], [])
        for error in seed_list.errors:
            print_message(error)
        documents = chain(download_pages(url_seeds, self.settings), read_inputs(paths))
        with closing(Extraction(config, arguments, seed_list.seeds)) as extraction:
            are_pages = all(path.is_file() and HTML_FILE_NAME.search(path.name) for path in paths)
            if len(paths) + len(url_seeds) == 1 and are_pages and not self.settings.getdict("FEEDS"):
                return print_page(next(documents), extraction)
            apply_defaults(self.settings)
            is_small = all(map(Path.is_file, paths)) and sum(map(os.path.getsize, paths)) < MIN_PARALLEL_BYTES
            job_count = 1 if is_small else effective_n_jobs(opts.jobs)
            if opts.dask:
                executor, pending_limit = open_dask_executor(opts.dask), PENDING_CLUSTER_BATCHES
            else:
                executor = open_local_executor(job_count if job_count > 1 else 0)
                pending_limit = PENDING_BATCHES_PER_WORKER * job_count
            session = Session(parse_feeds(self.settings, {"name": "extract"}), arguments.state)
            try:
                inputs = read_ahead(documents) if job_count > 1 else documents
                return export_posts(inputs, extraction, session, self.settings, executor, pending_limit)
            finally:
                session.release()


def _resolve_model(source: str | None) -> str | None:
    """Validate the model, and return a reference to it that is valid in a worker's working directory."""
    from blogcrawl.extraction.classifiers import CLASSIFIERS
    from blogcrawl.extraction.model import load_model

    load_model(source)
    if not source or str(source).lower() in CLASSIFIERS:
        return source
    return str(Path(source).expanduser().resolve())


def _parse_inputs(args: list[str]) -> tuple[list[Path], list[Seed]]:
    from blogcrawl.sources.seed_urls import parse_seed, quote_redacted

    paths, seeds = [], []
    for argument in args:
        if os.path.exists(argument):  # noqa: PTH110 (Path("") is the working directory)
            paths.append(Path(argument))
        # A mirror's directory is named like a host, and a typo in that name must not start a download.
        elif (seed := parse_seed(argument)) and not seed.is_scheme_guessed:
            seeds.append(seed)
        else:
            message = f"{quote_redacted(argument)} is neither a file that exists nor an http(s):// URL"
            raise UsageError(message, print_help=False)
    return paths, seeds
