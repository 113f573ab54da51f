"""Recognises pages that may be an error message, from the page and what referred to it."""

import re
import time
from unicodedata import normalize
from urllib.parse import unquote, urlsplit

from turbohtml import parse

from blogcrawl.extraction.entry import SourceEntry
from blogcrawl.extraction.words import split_words
from blogcrawl.processing.document import Document
from blogcrawl.processing.tasks import PageResult
from blogcrawl.timestamps import format_timestamp

MAX_MESSAGE_LENGTH = 400  # In characters.
MAX_UNDATED_MESSAGE_LENGTH = 1000


def may_be_error_page(document: Document, result: PageResult, link_text: str) -> bool:
    """Return whether the post in `result` is short, or has neither a past date nor the expected title.

    `link_text` is that of a link to the page. A feed entry with the post's text rules out an error page.
    """
    if has_message_length(result):
        return not matches_entry_text(document.entry, result)
    return not has_past_date(result) and not has_expected_title(document, result, link_text)


def has_message_length(result: PageResult) -> bool:
    """Return whether the text is no longer than most error messages. A date and an image rule one out."""
    length = len(result.item["text"])
    if result.is_dated:
        return length <= MAX_MESSAGE_LENGTH and not result.content.has_media
    return length <= MAX_UNDATED_MESSAGE_LENGTH


def has_past_date(result: PageResult) -> bool:
    """Return whether the page gives a date before yesterday. An error page may show the present date."""
    return result.is_dated and (result.item["published"] or "") < format_timestamp(time.time() - 86400)[:10]


def has_expected_title(document: Document, result: PageResult, link_text: str) -> bool:
    """Return whether the page agrees with its feed entry or, without one, with its URL or `link_text`."""
    title = result.item["title"]
    if entry := document.entry:
        page_title = f"{title} {result.content.rows[-1]}"
        has_title = not split_words(entry.title) or _shares_most_words(entry.title, page_title)
        return has_title or matches_entry_text(entry, result)
    slug = unquote(urlsplit(document.url).path).rstrip("/").rpartition("/")[2].partition(".")[0]
    title_words = _fold_words(title)
    return any(
        2 * len(words & title_words) >= min(len(words), len(title_words)) > 0
        for words in map(_fold_words, (slug, link_text))
    )


def matches_entry_text(entry: SourceEntry | None, result: PageResult) -> bool:
    """Return whether most of the words of the entry's text, or of the post's, are in the other."""
    return entry is not None and _shares_most_words(parse(entry.html).to_text(), result.item["text"])


def _fold_words(text: str) -> set[str]:
    """Return the words of `text` as a slug spells them, which is usually without diacritics."""
    return set(split_words(re.sub("[\u0300-\u036f]", "", normalize("NFKD", text)).replace("_", " ")))


def _shares_most_words(first_text: str, second_text: str) -> bool:
    first_words, second_words = set(split_words(first_text)), set(split_words(second_text))
    return 4 * len(first_words & second_words) > 3 * min(len(first_words), len(second_words))
