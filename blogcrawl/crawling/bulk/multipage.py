"""Finds the posts that a WordPress feed truncates silently: it has only the first page of each.

WordPress searches the stored content of posts, so a search of the feed finds the `<!--nextpage-->` in them.
"""

from w3lib.url import add_or_replace_parameter

from blogcrawl.crawling.blog import Blog
from blogcrawl.crawling.fetching.download import Fetch
from blogcrawl.sources.feeds import is_wordpress_feed_url, parse_feed
from blogcrawl.storage.bulk import BulkStore
from blogcrawl.storage.frontier_entry import FrontierEntry, Outcome, UrlKind, UrlStatus

SEARCH_KEY = "multipage"  # Of the frontier entry for the search, and of its stored result.


class MultipageSearch:
    """`keys` holds the frontier keys of the posts that the latest search has found."""

    def __init__(self, blog: Blog, store: BulkStore) -> None:
        self.blog = blog
        self.store = store
        self.keys: set[str] = store.load_state(SEARCH_KEY, lambda values: set(values["keys"])) or set()

    def queue_request(self) -> None:
        """Queue a new search ahead of all posts, if the blog's feed is WordPress's."""
        feed = self.blog.frontier.get(self.blog.record.feed_key or "")
        if feed and is_wordpress_feed_url(feed.url):
            self._save_keys(set())
            url = add_or_replace_parameter(feed.url, "s", "nextpage")
            self.blog.frontier.save(FrontierEntry(SEARCH_KEY, url, UrlKind.API))

    def handle_fetch(self, entry: FrontierEntry, fetch: Fetch) -> None:
        """Record one page of the search's results, and point `entry` to the next."""
        entry.set_result(UrlStatus.DONE, Outcome.FEED)
        feed = parse_feed(fetch.response.body, entry.url) if fetch.response and fetch.is_successful else None
        keys = [self.blog.scope.compute_key(each.url) for each in feed.entries] if feed else []
        newest_keys = self.blog.record.feed_entry_keys
        is_search_ignored = not self.keys and keys[: len(newest_keys)] == newest_keys
        if feed and not is_search_ignored and not self.keys.issuperset(keys):
            self._save_keys(self.keys.union(keys))
            if feed.next_url and len(keys) >= len(newest_keys):
                entry.url, entry.status = feed.next_url, UrlStatus.PENDING

    def _save_keys(self, keys: set[str]) -> None:
        self.keys = keys
        self.store.save_state(SEARCH_KEY, {"keys": sorted(keys)})
