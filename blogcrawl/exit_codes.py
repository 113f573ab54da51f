"""The exit codes of a crawl."""

from enum import IntEnum


class ExitCode(IntEnum):
    """Each value is the exit code of the process. Each name, in lower case, is Scrapy's finish reason."""

    FINISHED = 0
    FAILED = 1
    NOT_STARTED = 2
    INTERRUPTED = 3
    ALREADY_RUNNING = 4
