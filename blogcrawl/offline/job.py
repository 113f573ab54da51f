"""One run of `scrapy extract`, from its inputs to its exit code."""

import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from itertools import repeat, takewhile
from typing import Any

from scrapy.settings import Settings

from blogcrawl.exit_codes import ExitCode
from blogcrawl.extensions.feedexport import open_exporters
from blogcrawl.offline.extraction import Extraction
from blogcrawl.offline.fetch import fetch_documents
from blogcrawl.offline.inputs import SavedDocument, get_site_url
from blogcrawl.offline.progress import PageOutcome, print_message
from blogcrawl.processing.document import Document
from blogcrawl.processing.tasks import extract_page
from blogcrawl.sources.seed_urls import Seed
from blogcrawl.storage.database import StorageError
from blogcrawl.storage.session import Session
from blogcrawl.terminal import sanitize_terminal_text
from blogcrawl.warc.reader import ReadError

READ_AHEAD_COUNT = 8


def download_pages(seeds: list[Seed], settings: Settings) -> list[SavedDocument | ReadError]:
    """Fetch the URL of each of `seeds` as a crawl would."""
    return [
        SavedDocument(result, url, get_site_url(result.url))
        if isinstance(result, Document)
        else ReadError(url, result.message)
        for url, result in (fetch_documents(seeds, settings).items() if seeds else ())
    ]


def read_ahead[T](values: Iterator[T]) -> Iterator[T]:
    """Advance `values` in a thread. Decompressing and storing pages both release the GIL."""
    with ThreadPoolExecutor(1) as thread:
        yield from takewhile(
            bool, thread.map(next, repeat(values), repeat(None), buffersize=READ_AHEAD_COUNT)
        )


def print_page(saved: SavedDocument | ReadError, extraction: Extraction) -> ExitCode:
    """Print the title and text of one page, even if it is no post."""
    if isinstance(saved, ReadError):
        print_message(f"Cannot read {saved.location}: {saved.message}.")
        return ExitCode.FAILED
    result = extract_page(saved.document, extraction.get_config(saved))
    _print_text(_format_post(result.item))
    if result.rejection:
        print_message(f"A crawl would omit this page: {result.rejection}.")
    return ExitCode.FAILED if result.rejection else ExitCode.FINISHED


def export_posts(
    documents: Iterable[SavedDocument | ReadError],
    extraction: Extraction,
    session: Session,
    settings: Settings,
    executor_context: AbstractContextManager[Executor],
    pending_limit: int,
) -> ExitCode:
    """Write the posts in `documents` to the outputs of `session`, or print them if it has none."""
    for output in session.outputs:
        if not (output.path or output.uri == "stdout:" or output.uri.startswith("/dev/")):
            raise StorageError(
                f"Cannot write {output.uri}: extract writes only to files and standard output."
            )
    progress = extraction.progress
    is_live = sys.stderr.isatty() and (bool(session.output_paths) or not sys.stdout.isatty())
    with executor_context as executor, progress.display_status(is_live=is_live):
        extraction.add_documents(documents)
        if progress.page_count == progress.outcomes[PageOutcome.UNREADABLE]:
            print_message("The input has no page that could be read, so nothing was written.")
            return ExitCode.FAILED
        session.open()  # -O truncates its file only now.
        exporters: AbstractContextManager[Callable[[Any], None]] = (
            open_exporters(session.outputs, settings) if session.outputs else nullcontext(_print_item)
        )
        with exporters as export_item:
            for item in extraction.iter_items(executor, pending_limit, session.database):
                export_item(item)
    # Until now the state is marked unfinished, so a rerun would first recover the posts in the output.
    session.close(is_finished=True)
    print_message(progress.format_summary())
    return ExitCode.FINISHED


def _print_item(item: dict[str, Any]) -> None:
    _print_text(f"{item['url']}\n{_format_post(item)}\n\n")


def _format_post(item: dict[str, Any]) -> str:
    return f"{item['title']}\n\n{item.get('markdown', item['text'])}"


def _print_text(text: str) -> None:
    encoding = sys.stdout.encoding
    print(sanitize_terminal_text(text).encode(encoding, "replace").decode(encoding))
