"""`blogcrawl.crawl`: runs a crawl in a worker process, because a Twisted reactor can start only once.

The caller writes the pickled arguments to the worker's stdin, and then one byte for each item that it has
consumed. The worker writes pickled `(MessageType, value)` pairs to its stdout, and exits when stdin closes.
"""

import logging
import os
import pickle
import subprocess
import sys
from collections.abc import Generator, Iterable, Mapping
from contextlib import suppress
from enum import Enum, auto
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, Any

from blogcrawl.exit_codes import ExitCode

type Seeds = str | os.PathLike[str] | Iterable[str]

_MAX_REPORTED_MESSAGE_COUNT = 5


class MessageType(Enum):
    ITEM = auto()  # The value is a dict.
    LOG = auto()  # The value is (logger name, level, message).


class CrawlError(Exception):
    """The crawl did not start or did not finish. `exit_code` is the one that `blogcrawl crawl` would have."""

    def __init__(self, message: str, exit_code: int = ExitCode.FAILED) -> None:
        super().__init__(message)
        self.exit_code = exit_code


def crawl(
    seeds: Seeds, *, settings: Mapping[str, Any] | None = None, **arguments: Any
) -> Generator[dict[str, Any]]:
    """Yield an item for each post of the blogs. The crawl starts with the iteration, and stops on `close()`.

    `seeds` is a blog's URL, the path of a seed list, or an iterable of URLs. `arguments` are the spider's
    `-a` arguments, and `settings` are Scrapy settings. With `state=`, a post is recorded as written only
    once the caller asks for the next item. Raise CrawlError if the crawl is refused or fails.
    """
    seeds = os.fspath(seeds) if isinstance(seeds, str | os.PathLike) else list(seeds)
    arguments = {name: value for name, value in arguments.items() if value is not None}
    return _run_worker(arguments | {"seeds": seeds}, dict(settings or {}))


def _run_worker(arguments: dict[str, Any], settings: dict[str, Any]) -> Generator[dict[str, Any]]:
    messages: dict[int, list[str]] = {logging.WARNING: [], logging.ERROR: []}
    with TemporaryFile() as stderr, TemporaryDirectory() as directory:
        # Without a state, the spider would warn that a later run repeats the posts.
        request = pickle.dumps(({"state": Path(directory, "state")} | arguments, settings))
        worker = subprocess.Popen(
            [sys.executable, "-P", "-m", "blogcrawl.library.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stderr,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            start_new_session=True,  # Ctrl-C interrupts only the caller, which decides whether to stop.
        )
        assert worker.stdin and worker.stdout
        try:
            _send_bytes(worker.stdin, request)
            for message_type, value in _receive_messages(worker.stdout):
                if message_type is MessageType.ITEM:
                    yield value
                    _send_bytes(worker.stdin, b"\n")
                else:
                    logger_name, level, text = value
                    logging.getLogger(logger_name).log(level, "%s", text)
                    messages.get(min(level, logging.ERROR), []).append(text)
            worker.wait()
        finally:
            worker.kill()  # The state is consistent after a kill at any point.
            with suppress(OSError):
                worker.stdin.close()
            worker.stdout.close()
            worker.wait()
        if worker.returncode != ExitCode.FINISHED:
            stderr.seek(0)
            lines = messages[logging.ERROR] or messages[logging.WARNING]
            lines = lines or stderr.read().decode(errors="replace").splitlines()
            details = "\n".join(lines[-_MAX_REPORTED_MESSAGE_COUNT:])
            raise CrawlError(
                f"The crawl ended with exit code {worker.returncode}: {details}", worker.returncode
            )


def _send_bytes(pipe: IO[bytes], data: bytes) -> None:
    with suppress(OSError):  # The worker has exited, and its exit code gives the reason.
        pipe.write(data)
        pipe.flush()


def _receive_messages(pipe: IO[bytes]) -> Generator[tuple[MessageType, Any]]:
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            yield pickle.load(pipe)
