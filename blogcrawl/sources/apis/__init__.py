"""The platform APIs that list all of a blog's posts with their bodies."""

from urllib.parse import urlsplit

from blogcrawl.sources.apis.api import Api, ApiPage, ApiPost, Listing
from blogcrawl.sources.apis.blogger import BloggerApi
from blogcrawl.sources.apis.wordpress import WordPressApi

__all__ = ["Api", "ApiPage", "ApiPost", "Listing", "create_api", "is_blogger_feed"]


def create_api(root_url: str, *, include_comments: bool = False) -> Api:
    """Return the client for `root_url`, which is Blogger's feed or else the root of WordPress's REST API."""
    return BloggerApi(root_url) if is_blogger_feed(root_url) else WordPressApi(root_url, include_comments)


def is_blogger_feed(url: str) -> bool:
    """Return whether `url` is the Atom feed of all posts of a Blogger blog."""
    return urlsplit(url)[2:4] == ("/feeds/posts/default", "")
