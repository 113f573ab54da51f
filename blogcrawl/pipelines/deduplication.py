"""The pipeline that decides whether a post is new, revised or already written."""

from typing import Any, NoReturn

from scrapy import signals
from scrapy.crawler import Crawler

from blogcrawl.items import Disposition, PageItem, PostItem
from blogcrawl.pipelines.base import BasePipeline
from blogcrawl.processing import matching
from blogcrawl.processing.change_detection import Change, build_post_record, detect_change
from blogcrawl.processing.tasks import PageResult, compute_extractor_key
from blogcrawl.signals import post_accepted
from blogcrawl.storage.exclusions import has_excluded_fingerprint
from blogcrawl.storage.posts import PostRecord, compute_fingerprints, delete_post, find_post, save_post
from blogcrawl.urls import compute_post_id, compute_url_key
from blogcrawl.warc.metadata import CrawlMetadata


class DeduplicationPipeline(BasePipeline):
    """Turns a PageItem into a PostItem if its post is new or has changed, and drops it otherwise.

    It stores the post's record at once, so that a concurrent item sees it, and restores the previous record
    if a later pipeline raises an exception.
    """

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        crawler.signals.connect(self._restore_record, signals.item_error)

    def process_item(self, item: Any) -> Any:
        """Return the PostItem of a new or revised post. Items of other types pass unchanged."""
        if not isinstance(item, PageItem) or not item.result:
            return item
        document, result, resources = item.document, item.result, self.resources
        new = build_post_record(
            result.item,
            result.content,
            item.blog_id,
            extractor_key=compute_extractor_key(item.config, document.source),
            discovered_by="feed" if document.entry else "sitemap" if document.in_sitemap else "links",
            guid=document.entry.guid if document.entry else None,
        )
        old = self._find_part(item, result, new) if item.is_part else self._find_known_post(item, result, new)
        if old and item.is_part and old.url != new.url:  # Another page that shows it is no change.
            new = new._replace(url=old.url, item_hash=old.item_hash)
        if resources.excluded_post_ids and self._is_excluded(old, new):
            self._drop_page(item, Disposition.EXCLUDED)
        if resources.arguments.is_outside_date_range(new.published):
            self._drop_page(item, Disposition.OUTSIDE_DATE_RANGE)
        item.post = (
            self._revise_post(item, result, old, new)
            if old
            else new
            if item.is_part
            else self._admit_post(item, result, new)
        )
        item.disposition, item.related_post = Disposition.REVISED if old else Disposition.NEW, old
        save_post(resources.database, item.post)
        metadata = CrawlMetadata(
            item.post.id, item.config.blog_url, item.post.revision, item.config.selectors, item.is_sample
        )
        stored_document = result.part_document or document  # `remove` must leave no copy in another record.
        self.crawler.signals.send_catch_log(post_accepted, document=stored_document, metadata=metadata)
        return PostItem(
            result.item, id=item.post.id, revision=item.post.revision, fetched_at=item.post.fetched_at
        )

    def _is_excluded(self, old: PostRecord | None, new: PostRecord) -> bool:
        if (old or new).id in self.resources.excluded_post_ids:
            return True
        return not old and has_excluded_fingerprint(self.resources.database, compute_fingerprints(new))

    def _find_part(self, item: PageItem, result: PageResult, new: PostRecord) -> PostRecord | None:
        old = find_post(self.resources.database, item.known_post_id or new.id)
        if not old and matching.is_duplicate(self.resources.database, new, result.content, None):
            self._drop_page(item, Disposition.COPY)
        return old

    def _find_known_post(self, item: PageItem, result: PageResult, new: PostRecord) -> PostRecord | None:
        database, content = self.resources.database, result.content
        if old := find_post(database, item.known_post_id) or matching.find_post_at(database, new.url):
            if item.document.body and not (
                old.is_deleted or matching.has_similar_text(old, new.text_hash, content)
            ):
                item.related_post = old  # The page may show an error message instead of it.
                if item.decision and item.decision.rejection and not matching.is_same_post(old, new, content):
                    self._drop_page(item, Disposition.REJECTED)
                if not item.is_final:
                    self._drop_page(item, Disposition.DEFERRED)
            return old
        # The URL of a deleted post may redirect to an unrelated post.
        if (old := find_post(database, item.redirected_post_id)) and matching.is_same_post(old, new, content):
            return old
        return matching.find_by_guid(database, new, content) if item.may_have_moved else None

    def _revise_post(
        self, item: PageItem, result: PageResult, old: PostRecord, new: PostRecord
    ) -> PostRecord:
        database = self.resources.database
        new = new._replace(
            id=old.id,
            blog_id=old.blog_id,
            revision=old.revision + 1,
            fetched_at=max(old.fetched_at, new.fetched_at),  # `export` orders revisions by it.
            discovered_by=old.discovered_by or new.discovered_by,
            guid=new.guid or old.guid,
        )
        change = detect_change(
            database,
            old,
            new,
            result.content,
            modified=item.modified,
            document=item.document,
            selectors=item.config.selectors,
        )
        if change == Change.METADATA and item.is_revisit:  # Only the route to the page differs.
            change = Change.NONE
        if (
            change == Change.NONE
            and not _is_corrected(old, new)
            and not (self.resources.arguments.reextract and old.item_hash != new.item_hash)
        ):
            self._drop_unchanged(item, old, new)
        return new

    def _drop_unchanged(self, item: PageItem, old: PostRecord, new: PostRecord) -> NoReturn:
        # Later visits compare with what this extractor sees, but the written item stays as it is.
        item.post = new._replace(
            revision=old.revision,
            fetched_at=old.fetched_at,
            item_hash=old.item_hash,
            confidence=old.confidence,
        )
        item.related_post = old
        if item.post != old:
            save_post(self.resources.database, item.post)
        self._drop_page(item, Disposition.UNCHANGED)

    def _admit_post(self, item: PageItem, result: PageResult, new: PostRecord) -> PostRecord:
        database, document, content = self.resources.database, item.document, result.content
        canonical_url = None if document.entry else result.links.canonical_url
        if canonical_url and _get_path(canonical_url) not in ("", _get_path(new.url)):
            # A canonical URL can be wrong, so the two pages are compared.
            original = matching.find_post_at(database, canonical_url)
            if matching.is_alternate_rendering(original, new, content):
                self._drop_page(item, Disposition.COPY)
            if not original and not item.is_final:
                self._drop_page(item, Disposition.DEFERRED)
        if item.unlisted_blog_ids and (
            other := matching.find_in_blogs(database, new, content, item.unlisted_blog_ids)
        ):
            item.related_post = other
            self._drop_page(item, Disposition.IN_OTHER_BLOG)
        if item.may_have_moved and (predecessor := matching.find_predecessor(database, new, content)):
            item.related_post = predecessor
            self._drop_page(item, Disposition.POSSIBLY_MOVED)
        # A view counter makes copies differ slightly, so a similar post counts only if it is announced.
        is_announced = document.entry or document.in_sitemap
        if matching.is_duplicate(database, new, content, None) or (
            not is_announced and matching.is_near_duplicate(database, new, content)
        ):
            self._drop_page(item, Disposition.COPY)
        if document.body and not item.is_final and matching.repeats_other_text(database, new, content):
            self._drop_page(item, Disposition.DEFERRED)
        while find_post(database, new.id):  # The post that was first found at this URL has moved away.
            new = new._replace(id=compute_post_id(f"https://{new.id}/"))
        return new

    def _restore_record(self, item: Any) -> None:
        if isinstance(item, PageItem) and item.post:
            if item.related_post:
                save_post(self.resources.database, item.related_post)
            else:
                delete_post(self.resources.database, item.post.id)


def _is_corrected(old: PostRecord, new: PostRecord) -> bool:
    """Return whether the blog's corrections have changed since `old`, and the title or the text too."""
    old_key, new_key = ((record.extractor_key or "").partition(":")[2] for record in (old, new))
    return old_key != new_key and (old.title, old.text_hash) != (new.title, new.text_hash)


def _get_path(url: str) -> str:
    return compute_url_key(url).partition("/")[2]
