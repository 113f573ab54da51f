"""Reports a crawl's progress: live on a terminal, and otherwise as log lines."""

import logging
import sys
from typing import TYPE_CHECKING

from scrapy.crawler import Crawler
from scrapy.utils.log import get_scrapy_root_handler

from blogcrawl.storage.status import BlogStatus

if TYPE_CHECKING:
    from rich.live import Live
    from rich.table import Table

MAX_SUMMARY_ROW_COUNT = 40

logger = logging.getLogger("blogcrawl")


class ProgressReporter:
    """Starts on creation. Call `add` for each finished blog, and then `close`."""

    def __init__(self, crawler: Crawler, blog_count: int) -> None:
        self.crawler = crawler
        self.blog_count = blog_count
        self.statuses: list[BlogStatus] = []
        self.failed_count = 0
        self.logs_to_terminal = sys.stderr.isatty() and not crawler.settings["LOG_FILE"]
        self.live: Live | None = None
        if sys.stderr.isatty() and crawler.settings.getbool("LOG_ENABLED"):
            self._start_live_display()

    def add(self, status: BlogStatus) -> None:
        """Record a finished blog, and log it unless the final table will show it."""
        self.statuses.append(status)
        self.failed_count += status.has_failed
        if not self.logs_to_terminal:
            counts = f"{status.url}: {status.new_post_count} new, {status.post_count} in all"
            level = logging.WARNING if status.has_failed else logging.INFO
            logger.log(level, "%s", "; ".join([counts, *status.errors, *status.warnings]))

    def close(self) -> None:
        """Stop the live display, and report the totals."""
        if self.live:
            self.live.stop()
            self._redirect_log()
            if self.statuses:
                self.live.console.print(self._build_table())
            if (omitted_count := len(self.statuses) - MAX_SUMMARY_ROW_COUNT) > 0:
                self.live.console.print(f"and {omitted_count} more: see `blogcrawl status`")
        logger.info("%s", self._format_totals())
        if doubtful_count := sum(bool(status.warnings) for status in self.statuses):
            logger.info("The posts of %d of the blogs may be wrong: see `blogcrawl status`.", doubtful_count)

    def _start_live_display(self) -> None:
        from rich.console import Console  # Slow to import, and not needed under cron.
        from rich.live import Live
        from rich.spinner import Spinner

        spinner = Spinner("dots")

        def update_spinner() -> Spinner:
            spinner.update(text=self._format_totals())
            return spinner

        console = Console(stderr=True)
        self.live = Live(
            console=console, get_renderable=update_spinner, transient=True, redirect_stdout=False
        )
        self.live.start()
        self._redirect_log()

    def _format_totals(self) -> str:
        stats = self.crawler.stats
        return (
            f"{stats.get_value('item_scraped_count', 0):,} new or revised posts, "
            f"{stats.get_value('response_received_count', 0):,} requests, "
            f"{len(self.statuses):,} of {self.blog_count:,} blogs done, {self.failed_count:,} failed"
        )

    def _build_table(self) -> Table:
        from rich import box
        from rich.table import Column, Table
        from rich.text import Text

        count_columns = [Column(name, justify="right") for name in ("Posts", "New", "Unsure")]
        table = Table(Column("Blog", overflow="fold"), *count_columns, "Trouble", box=box.SIMPLE_HEAD)
        worst_first = sorted(
            self.statuses, key=lambda s: (not s.has_failed, not (s.errors or s.warnings), s.url)
        )
        for status in worst_first[:MAX_SUMMARY_ROW_COUNT]:
            counts = (status.post_count, status.new_post_count, status.low_confidence_count)
            messages = Text(
                "; ".join(status.errors + status.warnings), "red" if status.has_failed else "yellow"
            )
            table.add_row(Text(status.url), *(f"{count:,}" for count in counts), messages)
        return table

    def _redirect_log(self) -> None:
        """While the display is live, sys.stderr is a proxy that prints above it."""
        handler = get_scrapy_root_handler()
        if self.logs_to_terminal and isinstance(handler, logging.StreamHandler):
            handler.setStream(sys.stderr)
