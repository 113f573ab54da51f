"""Counts and displays the outcomes of an extraction: live on a terminal, or as periodic log lines."""

import sys
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import StrEnum

from blogcrawl.extraction.rejection import Rejection
from blogcrawl.terminal import sanitize_terminal_text
from blogcrawl.warc.reader import ReadError

LOG_INTERVAL_SECONDS = 30


class PageOutcome(StrEnum):
    """The outcome of a page that extraction did not reject. The values appear in the summary."""

    WRITTEN = "written"
    DUPLICATE = "duplicate"
    UNCHANGED = "written before"
    EXCLUDED = "removed by the user"
    OUT_OF_RANGE = "outside since and until"
    UNREADABLE = "unreadable"


@dataclass
class Progress:
    page_count: int = 0
    outcomes: Counter[PageOutcome | Rejection] = field(default_factory=Counter)

    def report_error(self, error: ReadError) -> None:
        """Count and print `error`."""
        self.outcomes[PageOutcome.UNREADABLE] += 1
        print_message(f"Skipped {error.location}: {error.message}.")

    def format_status(self) -> str:
        """Return the progress line."""
        outcomes = self.outcomes.copy()  # Another thread calls this method.
        post_count = outcomes[PageOutcome.WRITTEN]
        return f"{self.page_count:,} pages found, {outcomes.total():,} processed, {post_count:,} posts"

    def format_summary(self) -> str:
        """Return the number of posts, and that of omitted pages for each reason."""
        others = [
            f"{count:,} {outcome}"
            for outcome, count in self.outcomes.most_common()
            if outcome != PageOutcome.WRITTEN
        ]
        summary = f"{self.outcomes[PageOutcome.WRITTEN]:,} posts from {self.page_count:,} pages."
        return f"{summary} Omitted: {', '.join(others)}." if others else summary

    @contextmanager
    def display_status(self, *, is_live: bool) -> Iterator[None]:
        """Show the status on stderr while the block runs."""
        if is_live:
            from rich.console import Console
            from rich.live import Live

            console = Console(stderr=True)
            with Live(
                console=console, get_renderable=self.format_status, transient=True, redirect_stdout=False
            ):
                yield
            return
        finished = threading.Event()
        threading.Thread(target=self._log_status, args=[finished], daemon=True).start()
        try:
            yield
        finally:
            finished.set()

    def _log_status(self, finished: threading.Event) -> None:
        while not finished.wait(LOG_INTERVAL_SECONDS):
            print_message(self.format_status())


def print_message(message: str) -> None:
    """Print `message`, which may contain crawled text, on stderr."""
    print(sanitize_terminal_text(message), file=sys.stderr)
