"""Feed export that reports its failures, and the same export without a crawl."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, override

from scrapy import Spider
from scrapy.extensions.feedexport import FeedExporter
from scrapy.extensions.postprocessing import PostProcessingManager
from scrapy.settings import BaseSettings
from scrapy.utils.misc import load_object

from blogcrawl import signals
from blogcrawl._compat import complete_feed_options
from blogcrawl.extensions.feed_settings import build_feed_options
from blogcrawl.storage.database import StorageError
from blogcrawl.storage.outputs import Output

SETTINGS: dict[str, Any] = {
    "FEED_EXPORT_ENCODING": "utf-8",
    "FEED_EXPORTERS": {
        "csv": "blogcrawl.exporters.SafeCsvItemExporter",
        "xml": "blogcrawl.exporters.ValidXmlItemExporter",
    },
    "BLOGCRAWL_WARC_DIR": None,
    "EXTENSIONS": {
        "scrapy.extensions.feedexport.FeedExporter": None,
        "blogcrawl.extensions.feedexport.CheckedFeedExporter": 0,
        "blogcrawl.extensions.warc.WarcExtension": 0,
    },
}


class CheckedFeedExporter(FeedExporter):
    """Flushes each item, and sends `output_failed` where Scrapy only logs an error and continues."""

    has_failed = False

    @override
    async def item_scraped(self, item: Any, spider: Spider) -> None:
        if self.has_failed:
            return  # Recovery can remove an incomplete item only from the end of a file.
        try:
            await super().item_scraped(item, spider)
            for slot in self.slots:
                if slot.file and "postprocessing" not in slot.feed_options:
                    slot.file.flush()
        except Exception as error:
            self._report_failure(getattr(error, "strerror", None) or str(error))

    @override
    async def close_spider(self, spider: Spider) -> None:
        while self.has_failed and self.slots:  # Storing them would fail again, with a traceback.
            with suppress(OSError):
                if file := self.slots.pop().file:
                    (file.file if isinstance(file, PostProcessingManager) else file).close()
        expected_count = self._count_feeds("success") + sum(slot.itemcount > 0 for slot in self.slots)
        await super().close_spider(spider)
        if self._count_feeds("failed") or self._count_feeds("success") < expected_count:
            self._report_failure("the feed storage failed")

    def _count_feeds(self, result: str) -> int:
        stats = self.crawler.stats.get_stats()
        return sum(count for name, count in stats.items() if name.startswith(f"feedexport/{result}_count/"))

    def _report_failure(self, cause: str) -> None:
        self.has_failed = True
        error = StorageError(f"Cannot write the output: {cause}.")
        self.crawler.signals.send_catch_log(signals.output_failed, error=error)


def has_user_pipeline(settings: BaseSettings) -> bool:
    """Whether an item pipeline from outside blogcrawl is enabled. It is assumed to store the items."""
    return any(
        priority is not None and not load_object(pipeline).__module__.startswith("blogcrawl.")
        for pipeline, priority in settings.getwithbase("ITEM_PIPELINES").items()
    )


@contextmanager
def open_exporters(outputs: list[Output], settings: BaseSettings) -> Iterator[Callable[[Any], None]]:
    """Yield a function that appends an item to each of `outputs`, which are local files or stdout."""
    with ExitStack() as stack:
        exporters = [_start_exporter(output, settings, stack) for output in outputs]

        def export_item(item: Any) -> None:
            for exporter in exporters:
                exporter.export_item(item)

        yield export_item


def _start_exporter(output: Output, settings: BaseSettings, stack: ExitStack) -> Any:
    options = complete_feed_options(build_feed_options(output), settings, output.uri)
    is_stdout = output.uri == "stdout:"
    target = sys.stdout.fileno() if is_stdout else output.path or output.uri
    file: Any = stack.enter_context(open(target, "ab", closefd=not is_stdout))  # noqa: SIM115
    if "postprocessing" in options:
        file = stack.enter_context(PostProcessingManager(options["postprocessing"], file, options))
    exporter = load_object(settings.getwithbase("FEED_EXPORTERS")[output.format])(
        file,
        fields_to_export=options["fields"],
        encoding=options["encoding"],
        indent=options["indent"],
        **options["item_export_kwargs"],
    )
    exporter.start_exporting()
    stack.callback(exporter.finish_exporting)
    return exporter
