"""Writes the posts of a page that has several."""

from dataclasses import replace

from blogcrawl.crawling.blog import Blog
from blogcrawl.crawling.pages.visit import Visit
from blogcrawl.crawling.publisher import ItemResult
from blogcrawl.items import Disposition, PageItem
from blogcrawl.processing.change_detection import build_post_record
from blogcrawl.processing.matching import find_predecessor, has_text
from blogcrawl.processing.tasks import PageResult
from blogcrawl.storage.frontier_entry import Outcome, UrlStatus
from blogcrawl.storage.posts import find_post


async def submit_parts(blog: Blog, visit: Visit, item: PageItem, result: PageResult) -> None:
    """Submit each of `result.parts`, and set the result of the entry."""
    entry = visit.entry
    blog.record.has_shared_pages = True
    blog.config = replace(blog.config, has_shared_pages=True)
    entry.set_result(UrlStatus.DONE, Outcome.SHARED)
    entry.published = ""  # The page has no single date, by which `since` or `until` could skip it.
    for part in result.parts:
        if blog.record.new_post_count == blog.arguments.max_posts:
            entry.status = UrlStatus.POSTPONED
            break
        former_id = _find_former_id(blog, part, result.parts)
        part_item = replace(item, result=part, is_part=True, known_post_id=former_id, disposition=None)
        item_result = await blog.context.publisher.submit(part_item, visit.document.url)
        blog.record.new_post_count += item_result == ItemResult.SCRAPED
        entry.recency = max(entry.recency, part.item["published"] or "")
        if item_result == ItemResult.ERROR:
            entry.set_result(UrlStatus.FAILED, Outcome.INTERNAL_ERROR, "error in an item pipeline")
        elif part_item.disposition == Disposition.OUTSIDE_DATE_RANGE:
            entry.status = UrlStatus.POSTPONED
        if part_item.disposition in (Disposition.NEW, Disposition.OUTSIDE_DATE_RANGE):
            blog.traps.record_hit(entry)
            blog.traps.record_post_pattern(entry)


def _find_former_id(blog: Blog, part: PageResult, parts: tuple[PageResult, ...]) -> str | None:
    """Return the ID of the post that `part` was before its title, and so its computed ID, changed."""
    if not blog.had_posts or not has_text(part.content) or find_post(blog.database, part.item["id"]):
        return None
    new = build_post_record(part.item, part.content, blog.record.id)
    old = find_predecessor(blog.database, new, part.content)
    if not old or old.published != new.published or not (new.published or old.url == new.url):
        return None
    is_other_part = any(other is not part and other.item["title"] == old.title for other in parts)
    return None if is_other_part or blog.frontier.find_by_post(old.id) else old.id
