"""The worker process of `blogcrawl.crawl`. The docstring of `api` describes the protocol."""

import asyncio
import logging
import os
import pickle
import sys
from queue import SimpleQueue
from threading import Semaphore, Thread
from typing import IO, Any, override

from itemadapter import ItemAdapter
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.settings import Settings

from blogcrawl.exit_codes import ExitCode
from blogcrawl.library.api import MessageType

PIPELINE_PRIORITY = 10_000  # After every other pipeline.


class CallerConnection:
    """Does the pipe I/O in threads, so that a slow caller does not make downloads time out."""

    def __init__(self, output: IO[bytes]) -> None:
        self._output = output
        self._queue = SimpleQueue[bytes | None]()
        self._acknowledgements = Semaphore(0)
        self._writer = Thread(target=self._write_messages, daemon=True)
        self._writer.start()
        Thread(target=self._read_acknowledgements, daemon=True).start()

    def send_message(self, message_type: MessageType, value: Any) -> None:
        """Queue a message for the caller, without blocking."""
        self._queue.put(pickle.dumps((message_type, value)))

    async def wait_for_acknowledgement(self) -> None:
        """Return when the caller has consumed one more item."""
        await asyncio.to_thread(self._acknowledgements.acquire)

    def close(self) -> None:
        """Return when every message has been written."""
        self._queue.put(None)
        self._writer.join()

    def _write_messages(self) -> None:
        while data := self._queue.get():
            self._output.write(data)
            self._output.flush()

    def _read_acknowledgements(self) -> None:
        while os.read(sys.stdin.fileno(), 1):
            self._acknowledgements.release()
        os._exit(ExitCode.INTERRUPTED)  # The caller's process has ended.


class CallerPipeline:
    """Holds each item until the caller has consumed it.

    Its module is `__main__`, so the crawl treats it as a user's pipeline, which stores the items.
    """

    connection: CallerConnection

    def __init__(self) -> None:
        self._lock = asyncio.Lock()

    async def process_item(self, item: Any) -> Any:
        async with self._lock:
            self.connection.send_message(MessageType.ITEM, ItemAdapter(item).asdict())
            await self.connection.wait_for_acknowledgement()
        return item


class CallerLogHandler(logging.Handler):
    def __init__(self, connection: CallerConnection) -> None:
        super().__init__(logging.WARNING)
        self._connection = connection

    @override
    def emit(self, record: logging.LogRecord) -> None:
        self._connection.send_message(MessageType.LOG, (record.name, record.levelno, self.format(record)))


def run_crawl(arguments: dict[str, Any], overrides: dict[str, Any]) -> int:
    """Run the `blogs` spider to its end, and return its exit code."""
    settings = Settings({"LOG_INSTALL_ROOT_HANDLER": False})
    settings.setmodule("blogcrawl.settings")
    settings.setdict(overrides, "cmdline")
    pipelines = settings.getdict("ITEM_PIPELINES") | {CallerPipeline: PIPELINE_PRIORITY}
    settings.set("ITEM_PIPELINES", pipelines, "cmdline")
    process = AsyncCrawlerProcess(settings)
    crawler = process.create_crawler("blogs")
    process.crawl(crawler, **arguments)
    process.start()
    return (
        ExitCode.FAILED if process.bootstrap_failed else getattr(crawler.spider, "exit_code", ExitCode.FAILED)
    )


def main() -> None:
    """Run the crawl whose arguments are on stdin, and exit with its exit code."""
    arguments, overrides = pickle.load(sys.stdin.buffer)
    connection = CallerPipeline.connection = CallerConnection(os.fdopen(os.dup(sys.stdout.fileno()), "wb"))
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # Printed text must not mix with the messages.
    logging.root.addHandler(CallerLogHandler(connection))
    try:
        sys.exit(run_crawl(arguments, overrides))
    finally:
        connection.close()


if __name__ == "__main__":
    main()
