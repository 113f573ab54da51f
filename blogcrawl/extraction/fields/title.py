"""Compares a page's rows with the titles in its metadata."""

import re
from html import unescape
from itertools import pairwise
from urllib.parse import urlsplit
from weakref import WeakKeyDictionary

import numpy as np
from turbohtml import Element, Node

from blogcrawl.extraction.html.table import FloatArray, NodeTable
from blogcrawl.extraction.html.whitespace import normalize_line
from blogcrawl.extraction.page import Page

MAX_TITLE_LENGTH = 300

_SEPARATOR = re.compile(
    r"\s+(?:[-–—·•»«›>/~@]|::|--)\s+|\s*[|｜]\s*|:\s+|(?<=[\u3040-\u9fff])[_-]|_(?=[\u3040-\u9fff])"
)
_HOME_URL = re.compile(r"(?:(?:https?:)?//[^/?]+)?/?(?<=.)(?:index\.html)?")
_NOT_ALPHANUMERIC_ASCII = bytes(code for code in range(128) if not chr(code).isalnum())
_KICKER_CLASS = re.compile(r"(?i)kicker|overline|topline|eyebrow|dachzeile|supertitle|badge")
_LOGO_CLASS = re.compile(r"(?<![a-z])(?:logo|site[-_]*(?:title|name))(?![a-z])")

_site_names_cache = WeakKeyDictionary[NodeTable, set[str]]()


def normalize_letters(text: str) -> str:
    """Return the letters and digits of `text`, case-folded, for comparison."""
    if text.isascii():  # Several times as fast.
        return text.lower().encode().translate(None, _NOT_ALPHANUMERIC_ASCII).decode()
    return "".join(filter(str.isalnum, text.casefold()))


def find_metadata_title(page: Page) -> str:
    """Return the first declared title without the site's name. It is the title if no row is the heading."""
    title = next(iter(page.structured_data.titles), "")
    site_names = find_site_names(page)
    if normalize_letters(title) in site_names:
        return ""
    if not (separators := list(_SEPARATOR.finditer(title))):
        return title
    first, last = separators[0], separators[-1]
    if "»" in last[0]:
        return title[last.end() :]
    if normalize_letters(title[: first.start()]) in site_names:
        return title[first.end() :]
    # A hosting platform may append its own name after the site's.
    for separator, next_separator in pairwise(separators):
        if normalize_letters(title[separator.end() : next_separator.start()]) in site_names:
            return title[: separator.start()]
    suffix = normalize_letters(title[last.end() :])
    is_host_name = suffix in normalize_letters(urlsplit(page.url or "").netloc)
    # A subtitle often follows a dash, but seldom a vertical bar.
    is_short_suffix = (
        "|" in last[0] and title == page.structured_data.title and last.start() > len(title) - last.end()
    )
    return title[: last.start()] if suffix in site_names or is_host_name or is_short_suffix else title


def find_news_headline(page: Page) -> str | None:
    """Return a NewsArticle's headline if the page's title confirms it. Its heading may include a kicker."""
    if not page.structured_data.is_news:
        return None
    headline = next((post.get("headline") for post in page.structured_data.posts), None)
    title = find_metadata_title(page)
    is_equal = isinstance(headline, str) and normalize_letters(unescape(headline)) == normalize_letters(title)
    return title if is_equal else None


def is_site_name(page: Page, row: int) -> bool:
    """Return whether the row is the name of the site, its logo, or a link to its home page."""
    return _is_site_name(page, row, normalize_letters(page.table.texts[row][:MAX_TITLE_LENGTH]))


def get_heading_text(page: Page, row: int) -> str:
    """Return the row's text on one line, without a kicker or a badge.

    Such an element is recognised by its class, or because another element equals a declared title.
    """
    table = page.table
    text, segments = table.texts[row], table.segments[row]
    for element, start, end in table.inline_spans[row][:8]:
        if _KICKER_CLASS.search(element.attr("class") or ""):
            text = normalize_line("".join([*segments[:start], " ", *segments[end:]])).lstrip(":|- ") or text
    if len(table.inline_spans[row]) > 1:
        declared_titles = set(map(normalize_letters, page.structured_data.titles))
        for _, start, end in table.inline_spans[row][:8]:
            part = normalize_line("".join(segments[start:end]))
            if len(part) > len(text) / 3 and normalize_letters(part) in declared_titles:
                return part
    return normalize_line(text)


def compute_title_similarity(page: Page) -> FloatArray:
    """Return, for each row, the largest share of a declared title that its text covers."""
    table, data = page.table, page.structured_data
    similarities = np.zeros(len(table))
    titles = set(page.structured_data.titles)
    site_name = normalize_letters(data.meta.get("og:site_name", ""))
    # If <title> contains another declared title, the remainder is the site's name.
    if any(title in data.title != title and normalize_letters(title) != site_name for title in titles):
        titles.discard(data.title)
    joined_titles, normalized_titles = " ".join(titles).casefold(), set(map(normalize_letters, titles))
    max_length = max(map(len, titles), default=0) * 1.1
    all_letters = " ".join(normalized_titles)
    for row, text in enumerate(table.texts):
        # A test of the first word avoids the slower normalisation for most rows.
        if (
            text
            and len(text) <= max_length
            and (
                (first_word := text.partition(" ")[0].casefold()) in joined_titles or not first_word.isalnum()
            )
            and (letters := normalize_letters(text))
            and letters in all_letters
            and not _is_site_name(page, row, letters)
        ):
            similarities[row] = len(letters) / min(len(each) for each in normalized_titles if letters in each)
    return similarities


def find_site_names(page: Page) -> set[str]:
    """Return the names that the page gives its site, as results of `normalize_letters`."""
    table = page.table
    if (site_names := _site_names_cache.get(table)) is None:
        # The text must be linked, because a sticky header may show the post's title beside a linked logo.
        rows = [row for row in table.text_rows[:8].tolist() if table.link_char_counts[row]]
        names = [table.texts[row] for row in rows if _is_home_link(table, row)]
        names.append(page.structured_data.meta.get("og:site_name", ""))
        site_names = _site_names_cache[table] = set(map(normalize_letters, names)) - {""}
    return site_names


def _is_site_name(page: Page, row: int, letters: str) -> bool:
    return bool(letters) and (
        letters in find_site_names(page) or _is_home_link(page.table, row) or _is_logo(page, row, letters)
    )


def _is_logo(page: Page, row: int, letters: str) -> bool:
    """Return whether the row has a logo's class, unless a declared title starts with its `letters`."""
    names = page.table.class_names[row].lower()
    is_marked = ("logo" in names or "site" in names) and _LOGO_CLASS.search(names) is not None
    return is_marked and not any(
        normalize_letters(title).startswith(letters[:20]) for title in page.structured_data.titles
    )


def _is_home_link(table: NodeTable, row: int) -> bool:
    """Return whether the row links to a home page. After the first rows, only a relative URL does."""
    links: list[Node | None] = [span[0] for span in table.inline_spans[row][:3]]
    for link in links or [table.elements[row].parent]:
        url = link.attr("href") if isinstance(link, Element) else None
        if (
            url
            and _HOME_URL.fullmatch(url)
            and ("//" not in url or row <= max(table.text_rows[:4], default=0))
        ):
            return True
    return False
