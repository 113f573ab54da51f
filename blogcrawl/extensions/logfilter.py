"""Keeps terminal control sequences from servers, and advice that would corrupt posts, out of the log."""

import copy
import logging
from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler

from blogcrawl.terminal import sanitize_terminal_text


class LogFilterExtension:
    """Adds the filters to the root logger's handlers, which receive every library's messages."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        extension = cls()
        crawler.signals.connect(extension.spider_opened, signals.spider_opened)
        return extension

    def spider_opened(self) -> None:
        for handler in logging.root.handlers:
            handler.addFilter(sanitize_record)
            handler.addFilter(omit_data_loss_hint)


def omit_data_loss_hint(record: logging.LogRecord) -> bool:
    """Return False for Scrapy's advice to accept truncated responses. The crawl reports and retries them."""
    return record.levelno != logging.WARNING or "DOWNLOAD_FAIL_ON_DATALOSS = False" not in record.getMessage()


def sanitize_record(record: logging.LogRecord) -> logging.LogRecord:
    """Return a copy of `record` whose message and traceback contain no control characters."""
    record = copy.copy(record)
    record.msg, record.args = sanitize_terminal_text(record.getMessage()), None
    if record.exc_info:
        record.exc_text = sanitize_terminal_text(logging.Formatter().formatException(record.exc_info))
    return record
