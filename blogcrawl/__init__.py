"""Every post of a blog, once, as a clean title and text."""

from collections.abc import Mapping
from copy import copy
from os import PathLike
from typing import TYPE_CHECKING, Any
from weakref import ref

from blogcrawl.extraction.classifiers.stacked import Stacked
from blogcrawl.extraction.extractor import extract_post
from blogcrawl.extraction.html.table_options import TableOptions
from blogcrawl.extraction.model import Model, ModelError, load_model
from blogcrawl.extraction.page import Page
from blogcrawl.extraction.post import Post
from blogcrawl.extraction.selectors import Selectors

if TYPE_CHECKING:
    from blogcrawl.library.api import CrawlError, crawl

__all__ = ["CrawlError", "Model", "ModelError", "Post", "crawl", "extract", "load_model"]

_SELECTOR_NAMES = ("title", "body", "junk")
_latest_post: ref[Post] | None = None


def __getattr__(name: str) -> Any:
    """Import the crawl's names on first use, because `extract` needs neither logging nor subprocess."""
    if name not in ("CrawlError", "crawl"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from blogcrawl.library import api

    return getattr(api, name)


def extract(
    html: str | bytes,
    url: str | None = None,
    model: Model | str | PathLike[str] | None = None,
    *,
    selectors: Mapping[str, str] | None = None,
) -> Post:
    """Return the post on one page.

    `model` is a loaded model, the name of a shipped model, or a path. `selectors` maps "title", "body" or
    "junk" to a CSS selector that overrides the model. Raise ModelError, or ValueError for a bad selector.
    """
    if selectors and not (isinstance(selectors, Mapping) and set(selectors) <= set(_SELECTOR_NAMES)):
        raise ValueError(f"selectors must be a mapping with keys from {_SELECTOR_NAMES}, not {selectors!r}.")
    model = load_model(model)
    # Selectors and corrections may refer to any block, and the other classifiers are better with all of them.
    has_overrides = selectors or model.corrections.sites or model.corrections.version1_templates
    is_focused = isinstance(model.classifier, Stacked) and not has_overrides
    page = Page(html, url, table_options=TableOptions(is_focused=is_focused))
    post = extract_post(page, model, selectors=Selectors(**selectors) if selectors else None)
    _release_previous_tree(post)
    return post


def _release_previous_tree(post: Post) -> None:
    """Let only `post` keep its parsed tree, so that its lazy fields are fast and a list of posts is small."""
    global _latest_post
    previous_post, _latest_post = _latest_post() if _latest_post else None, ref(post)
    if previous_post is not None:
        previous_post.page = copy(previous_post.page)  # A copy has only the source.
