"""Detects a teaser: the free part of a post whose remainder requires a subscription or a login.

The evidence is markup and metadata, never wording, so it is independent of the language.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, islice

from turbohtml import Element

from blogcrawl.extraction.fields.scope import PostScope
from blogcrawl.extraction.fields.structured_data import JsonLdObject, to_list
from blogcrawl.extraction.html.table import IntArray, NodeTable
from blogcrawl.extraction.page import Page
from blogcrawl.extraction.words import split_words

MAX_NOTICE_LENGTH = 1000
MAX_TEASER_LENGTH = 1500
_MAX_TRAILING_LENGTH = 250  # Of the body's text after a notice.
_MAX_SEARCHED_NODES = 80
_MAX_DISTANCE = 2  # As defined by `PostScope`.

# The notices that platforms and membership plug-ins render only in place of withheld text.
_PLATFORM_NOTICE = re.compile(
    r"gh-post-upgrade-cta|jetpack-subscriber?-paywall|pmpro_content_message|mepr-unauthorized-message"
    r"|rcp_restricted|wc-memberships-restriction-message|leaky_paywall_message_wrap|patreon-campaign-banner"
    r"|swpm-more-tag-not-logged-in|memberful-global-marketing-content|wpmem_restricted_msg"
)
# Sites also use these names for the withheld text itself, and for dialogs that every page contains.
_GENERIC_NOTICE = re.compile(
    r"(?<!no-)(?<!has-)(?:pay|reg|login|member)[-_]?wall|(?:member|subscriber)s?[-_]?only"
    r"|(?:upgrade|access)[-_]?cta|(?:content|post)[-_](?:gate|locked|restricted)"
    r"|(?:gated|locked|restricted|premium)[-_]content|(?:subscription|membership|login)[-_]required"
)
NOTICE_NAME_PATTERN = f"{_PLATFORM_NOTICE.pattern}|{_GENERIC_NOTICE.pattern}"
_NOTICE_TAGS = frozenset(["div", "aside", "section", "p"])
_HIDDEN_SELECTOR = 'template, [hidden], [aria-hidden="true"], [style*="none"], .hidden, .hide, .d-none'


def is_truncated(page: Page, body_rows: IntArray) -> bool:
    """Return whether the body is only the part of the post that precedes a paywall."""
    data = page.structured_data
    if any(_is_withheld(page, body_rows, work) for work in data.posts[:1] + data.web_pages[:1]):
        return True
    for notice in filter(is_paywall_notice, _iter_closing_elements(page.table, body_rows)):
        if _is_platform_notice(notice):
            return True
        distance = PostScope(page, None, body_rows).get_distance(notice)
        if distance in range(_MAX_DISTANCE + 1) and notice.closest(_HIDDEN_SELECTOR) is None:
            return True
    return False


def _iter_closing_elements(table: NodeTable, body_rows: IntArray) -> Iterator[Element]:
    """Yield the blocks that directly follow the body's text, or that are among its last few words."""
    if not len(body_rows):
        yield from table.elements
        return
    last_rows = body_rows[::-1]
    index = int(table.char_counts[last_rows].cumsum().searchsorted(_MAX_TRAILING_LENGTH))
    anchor = table.elements[last_rows[min(index, len(last_rows) - 1)]]
    nodes = chain((anchor, *islice(anchor.ancestors, 2)), islice(anchor.following, _MAX_SEARCHED_NODES))
    yield from (node for node in nodes if type(node) is Element and node.tag in _NOTICE_TAGS)


def is_paywall_notice(element: Element) -> bool:
    """Return whether `element` is a platform's notice, or a short call to action that is named like one."""
    if not _is_notice_name(element.attr("class") or "", element.attr("id") or element.attr("data-testid")):
        return False
    return _is_platform_notice(element) or (
        element.tag != "p"
        and element.select_one("a[href], button, form") is not None
        and 0 < len(" ".join(element.text.split())) <= MAX_NOTICE_LENGTH
    )


@lru_cache(maxsize=4096)
def _is_notice_name(classes: str, element_id: str | None) -> bool:
    return re.search(NOTICE_NAME_PATTERN, f"{classes} {element_id}".lower()) is not None


def _is_platform_notice(element: Element) -> bool:
    return (
        element.attr("data-testid") == "paywall" or _PLATFORM_NOTICE.search(_get_names(element)) is not None
    )


def _get_names(element: Element) -> str:
    return f"{element.attr('class', '')} {element.attr('id', '')}".lower()


def _is_withheld(page: Page, body_rows: IntArray, work: JsonLdObject) -> bool:
    """Return whether `work` is declared not to be free, and the body lacks part of it.

    Many sites send the whole text of such a work, and hide it with a script.
    """
    if str(work.get("isAccessibleForFree")).lower().rpartition("/")[2] != "false":
        return False
    texts = [page.table.texts[row] for row in body_rows.tolist()]
    for word_count in to_list(work.get("wordCount")):
        if re.fullmatch(r"[1-9][0-9]{1,6}", str(word_count)):
            return len(split_words(" ".join(texts))) * 3 < int(word_count) * 2
    return sum(map(len, texts)) <= MAX_TEASER_LENGTH
