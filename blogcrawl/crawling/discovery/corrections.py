"""Queues the pages that a change of a blog's corrections may affect."""

from blogcrawl.crawling.blog import Blog
from blogcrawl.crawling.discovery.links import build_page_entry
from blogcrawl.processing.tasks import compute_corrections_key, load_corrected_model
from blogcrawl.storage.frontier_entry import PAGE_KINDS, UrlKind, UrlStatus
from blogcrawl.storage.requeue import requeue_for_corrections


def queue_corrected_pages(blog: Blog) -> None:
    """Do nothing unless the corrections differ from those of the previous run."""
    if (corrections_key := compute_corrections_key(blog.config)) == blog.record.corrections_key:
        return
    blog.record.corrections_key = corrections_key
    requeue_for_corrections(blog.frontier)
    # A missed post may never have been found, or may have been skipped for its URL.
    for site in load_corrected_model(blog.config).corrections.sites[: len(blog.config.corrections)]:
        for url in (
            page.page_type.url for page in site.pages if page.page_type.is_post and page.page_type.url
        ):
            key = blog.scope.compute_key(url)
            entry = blog.frontier.get(key) or build_page_entry(blog, key, url, "")
            if (
                not entry.post_id
                and entry.kind in PAGE_KINDS
                and (entry.kind != UrlKind.PAGE or not entry.visited_run)
            ):
                entry.set_kind(UrlKind.PAGE)
                # An entry that counts as visited keeps its kind.
                entry.status, entry.visited_run = UrlStatus.PENDING, entry.visited_run or -1
                blog.frontier.save(entry)
