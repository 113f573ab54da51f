"""Finds the later pages of a post that is split over several URLs."""

import re

from blogcrawl.sources.links.hrefs import has_slug
from blogcrawl.sources.links.page_links import PageLinks
from blogcrawl.urls import compute_url_key

MAX_PAGER_WORD_COUNT = 4  # "Go to next page". A longer link text is the title of another post.
_PAGE_PARAMETER = re.compile(r"(?:page|paged|pg)=(\d{1,3})")
_PAGE_FILE = re.compile(r"(.*)[_-]([1-9]\d?)(\.s?html?)")
# A link that starts so is part of a pager, whatever its length. It may name the next section.
_PAGER_PHRASE = re.compile(r"(?i)\W*(next|continue|page \d)\b")
_PAGE_PATH_SUFFIX = re.compile(r"/(?:page/)?([1-9]\d{0,2})")


def find_continuation_url(first_url: str, links: PageLinks, page_number: int) -> str | None:
    """Return the URL of page `page_number` of the post at `first_url`, if `links` has a pager link to it.

    `links` are those of the preceding page. The caller must know that `first_url` is a post, because the
    pager of a listing looks the same.
    """
    continuation_url = None
    for href in links.numbered_hrefs:
        url, text = links.resolve(href), links.link_texts[href]
        if not url or not (number := get_page_number(first_url, url)):
            continue
        if re.findall(r"\d+", text) == [str(number + 1)]:
            return None  # A pager that counts from zero is Drupal's, for comments.
        # /notes-2.html is also the URL of a second post with the title "Notes", so only a number counts.
        is_sibling_file = _PAGE_FILE.fullmatch(url) and "?" not in url
        if number == page_number and (
            text == str(number) if is_sibling_file else _is_pager_text(text, number)
        ):
            continuation_url = url
    return continuation_url


def get_page_number(first_url: str, url: str) -> int | None:
    """Return N if `url` is `first_url` followed by `/N/`, `/page/N/` or the parameter `page=N`.

    Page N of /name.html may also be /name_N.html or /name-N.html.
    """
    first_path, _, first_query = compute_url_key(first_url).partition("?")
    path, _, query = compute_url_key(url).partition("?")
    if (file := _PAGE_FILE.fullmatch(path)) and (file[1] + file[3], query) == (first_path, first_query):
        return int(file[2])
    if not path.startswith(first_path):
        return None
    if path != first_path:
        match = _PAGE_PATH_SUFFIX.fullmatch(path, len(first_path)) if query == first_query else None
    else:
        differences = set(query.split("&")).symmetric_difference(first_query.split("&")) - {""}
        is_added = len(differences) == 1 and len(query) > len(first_query)
        match = _PAGE_PARAMETER.fullmatch(differences.pop()) if is_added else None
    return int(match[1]) if match else None


def remove_page_number(url: str) -> str:
    """Return /my-post/ for /my-post/2/, and any other URL unchanged."""
    first_url = re.sub(r"/(?:page/)?[1-9]\d?/?$", "/", url)
    return first_url if has_slug(first_url[first_url.rfind("/", 0, -1) :]) else url


def _is_pager_text(text: str, number: int) -> bool:
    """Return whether `text` is that of a link to page `number`, as in "2", "Next page" or "Page 2 of 3"."""
    first_number = re.search(r"\d+", text)
    if first_number and int(first_number[0]) != number:
        return False
    return len(text.split()) <= MAX_PAGER_WORD_COUNT or bool(_PAGER_PHRASE.match(text))
