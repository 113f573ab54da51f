"""The pipeline that extracts posts."""

from typing import Any

from itemadapter import ItemAdapter

from blogcrawl.extraction.extractor import extract_post
from blogcrawl.extraction.model import load_model
from blogcrawl.extraction.page import Page
from blogcrawl.extraction.page_type.evidence import Decision, Verdict
from blogcrawl.items import Disposition, PageItem
from blogcrawl.pipelines.base import BasePipeline, run_task
from blogcrawl.processing.document import Source
from blogcrawl.processing.screening import may_be_error_page
from blogcrawl.processing.tasks import PageResult, complete_result, extract_page
from blogcrawl.schema import ITEM_FIELDS

HTML_FIELD = "post_html"
REQUIRED_FIELDS = ("title", "text")


class PostPipeline(BasePipeline):
    """Extracts the post of a PageItem, or of any item with a `post_html` field. Others pass unchanged."""

    async def process_item(self, item: Any) -> Any:
        """Return `item` with its post. Raise DropItem if its page cannot be written as a post now."""
        if isinstance(item, PageItem):
            await self._extract_document(item)
        elif ItemAdapter.is_item(item) and ItemAdapter(item).get(HTML_FIELD) is not None:
            self._fill_fields(ItemAdapter(item))
        return item

    async def _extract_document(self, item: PageItem) -> None:
        document = item.document
        if item.result is None:
            item.result = await run_task(self.resources.executor, extract_page, document, item.config)
        result, model = item.result, load_model(item.config.model).page_type
        if result.is_storage_forbidden:
            self._drop_page(item, Disposition.FORBIDDEN)
        if item.is_part:
            return
        if result.parts and not item.known_post_id:
            self._drop_page(item, Disposition.SHARED)
        if result.frame_url and not item.is_complete and document.body:
            self._drop_page(item, Disposition.INCOMPLETE)
        if not item.decision or item.decision.verdict == Verdict.DEFER:
            item.decision = item.evidence.classify(result.profile, model, document.in_sitemap, item.is_final)
        if document.source not in (Source.FEED, Source.API) and (
            disposition := _screen_page(item, result, item.decision)
        ):
            self._drop_page(item, disposition)
        if result.is_abridged:
            item.result = await run_task(
                self.resources.executor, complete_result, result, document, item.config
            )
        item.result.item["confidence"] = item.decision.confidence

    def _fill_fields(self, item: ItemAdapter) -> None:
        page = Page(_get_first(item[HTML_FIELD]) or "", _get_first(item.get("url")))
        post = extract_post(page, load_model(self.crawler.settings.get("BLOGCRAWL_MODEL")))
        if post.rejection:
            self._count_and_drop(post.rejection)
        declared_names = set(item.field_names())
        for name in (spec.name for spec in ITEM_FIELDS if spec.is_extracted):
            if name in REQUIRED_FIELDS or (name in declared_names and item.get(name) is None):
                try:
                    item[name] = getattr(post, name)
                except KeyError:
                    message = (
                        f"{type(item.item).__name__} has the field {HTML_FIELD}, so it also needs {name}."
                    )
                    raise TypeError(message) from None
        if isinstance(item.item, dict):
            del item[HTML_FIELD]
        else:
            item[HTML_FIELD] = None


def _screen_page(item: PageItem, result: PageResult, decision: Decision) -> Disposition | None:
    """Return the reason why the page cannot be written as a post now, or None."""
    # Only annotations judge a known post again. DeduplicationPipeline checks that the page shows it.
    verdict = Verdict.POST if item.known_post_id else decision.verdict
    if verdict == Verdict.NOT_A_POST or result.profile.error or result.profile.override is False:
        return Disposition.REJECTED
    if not (result.item["text"] or result.content.has_media or item.document.entry or item.known_post_id):
        return Disposition.REJECTED
    is_likely_post = verdict == Verdict.POST or not result.rejection
    if is_likely_post and not result.fits_template and not item.is_sample:
        return Disposition.MISFIT
    may_be_copy = result.resembles_listing and not item.known_post_id and not item.document.entry
    if verdict == Verdict.DEFER or ((item.must_defer or may_be_copy) and not item.is_final):
        return Disposition.DEFERRED
    if result.continuation_url and not item.is_complete:
        return Disposition.INCOMPLETE
    return (
        Disposition.DEFERRED
        if not item.is_final and may_be_error_page(item.document, result, item.link_text)
        else None
    )


def _get_first(value: Any) -> Any:
    """Return the first element of a list, in which an item loader leaves each value, or else `value`."""
    return next(iter(value), None) if isinstance(value, list) else value
