"""Renders a post whose text is only in JSON-LD or in a framework's embedded JSON."""

import re
from collections.abc import Iterator
from html import escape, unescape
from itertools import pairwise
from typing import Any, NamedTuple

from turbohtml import Document, Element, parse_fragment

from blogcrawl.extraction.embedded.flight import decode_flight_payload
from blogcrawl.extraction.embedded.json_values import decode_values, iter_objects
from blogcrawl.extraction.embedded.rendering import render_body
from blogcrawl.extraction.words import split_words

_BODY_KEY = re.compile(r"(?i)body|content|html|markdown|mdx?$|blocks|rich_?text")
_JSON_ATTRIBUTES = ("data-page", "data-props", "data-react-props")
_INERT_SELECTOR = (
    'template, script:is([type$="markdown"], [type$="template"]), textarea:is([hidden], [style*="none"])'
)
_TEMPLATE_SYNTAX = re.compile(r"\{\{|<%|<form|<input|<button|^\s*[{\[]")
_TITLE_KEYS = ("headline", "title")
_DATE_KEY = re.compile(r"(?i)date(?:_?published)?|pub(?:lish(?:ed)?)?_?(?:at|date)")
_COMPILED_CODE = re.compile(r"function ?\w*\(|\"use strict\"|=>\s?[{(]")
# A page that shows this much text in paragraphs, or in total, is not a shell.
_MAX_PARAGRAPH_LENGTH, _MAX_PAGE_LENGTH = 500, 3000
_MIN_BODY_WORD_COUNT = 20


class _Candidate(NamedTuple):
    body: str
    title: str
    date: str


def insert_embedded_body(document: Document) -> None:
    """Insert the post that the page's scripts hold into `document`, unless the page already shows it."""
    body = document.select_one("body")
    if body is None or _has_paragraphs(body):
        return
    if _reveal_inert_body(body):
        return
    scripts = [text for script in document.select("script") if (text := script.text)]
    scripts += _read_json_attributes(body)
    if not scripts or len(page_text := body.to_text()) > _MAX_PAGE_LENGTH:
        return
    if not (candidate := _select_candidate(document, scripts)):
        return
    container = parse_fragment(f'<div class="entry-content">{candidate.body}</div>')
    words, visible_words = split_words(container.text), split_words(page_text)
    visible_pairs = set(pairwise(visible_words))
    visible_count = sum(pair in visible_pairs for pair in pairwise(words))
    if len(words) < _MIN_BODY_WORD_COUNT or visible_count > len(words) / 2:
        return
    if len(words) < len(visible_words):  # The embedded post is not this page's own, as on a short listing.
        return
    article = Element("article")
    headings = document.iter_elements(("h1", "h2"))
    title_words = split_words(candidate.title)
    if heading := next((node for node in headings if split_words(node.text) == title_words != []), None):
        heading.insert_after(article)
    else:
        body.append(article)
        article.set_inner_html(f"<h1>{escape(candidate.title)}</h1>")
    if candidate.date:
        article.insert_adjacent_html("beforeend", f"<p class=date><time>{escape(candidate.date)}</time></p>")
    article.extend(list(container))


def _reveal_inert_body(body: Element) -> bool:
    """Render the HTML or Markdown that a script copies out of an inert element. Return whether it exists."""
    elements = body.select(_INERT_SELECTOR)
    sources = {each: each.inner_html if each.tag == "template" else each.text for each in elements}
    element = max(sources, key=lambda each: len(sources[each]), default=None)
    if element is None or _TEMPLATE_SYNTAX.search(sources[element]):
        return False
    source = sources[element].strip()
    container = parse_fragment(f"<div>{render_body(source)}</div>")
    if not _has_paragraphs(container) or 2 * len(container.text) < len(body.to_text()):
        return False
    element.replace_with(*container)
    return True


def _read_json_attributes(body: Element) -> list[str]:
    """Return the JSON that some frameworks put in an attribute of the page's root component."""
    elements = body.select(",".join(f"[{name}]" for name in _JSON_ATTRIBUTES))
    return [value for element in elements for value in map(element.attr, _JSON_ATTRIBUTES) if value]


def _has_paragraphs(body: Element) -> bool:
    length = 0
    for paragraph in body.iter_elements("p"):
        if (length := length + len(paragraph.text)) > _MAX_PARAGRAPH_LENGTH:
            return paragraph.closest("template") is None
    return False


def _select_candidate(document: Document, scripts: list[str]) -> _Candidate | None:
    """Return the embedded post that has the page's title or is much the longest. A listing has neither."""
    values = [
        value for script in scripts if ".push([1," not in script[:64] for value in decode_values(script)
    ]
    values += decode_flight_payload(scripts)
    candidates = set(_find_candidates(values))
    titles = [
        node.attr("content") or node.text for node in document.select('title, h1, [property="og:title"]')
    ]
    page_title = f" {' '.join(split_words(' '.join(titles)[:2000]))} "
    matches = [
        each for each in candidates if each.title and f" {' '.join(split_words(each.title))} " in page_title
    ]
    best = max(
        matches or candidates,
        key=lambda each: (len(each.title) * bool(matches), len(each.body), each),
        default=None,
    )
    if (
        best
        and not matches
        and any(
            each.title not in ("", best.title) and 4 * len(each.body) > len(best.body) for each in candidates
        )
    ):
        return None
    return best


def _find_candidates(values: list[Any]) -> Iterator[_Candidate]:
    for item, titled_item in iter_objects(values, _read_title):
        if str(titled_item.get("isAccessibleForFree")).lower() == "false":
            continue
        title = _read_title(titled_item)
        for key, value in item.items():
            is_html = isinstance(value, str) and value.count("</p>") > 1
            is_element = key == "children" and item.get("tagName") in ("article", "main")
            # In an object without a title, "text" is a leaf of a rich-text tree or a comment.
            is_body_key = _BODY_KEY.search(key) or (key == "text" and item is titled_item)
            if not (is_html or is_element or (is_body_key and (title or key == "articleBody"))):
                continue
            body = render_body(value)
            if len(body) > 3 * _MIN_BODY_WORD_COUNT and not _COMPILED_CODE.search(body[:200]):
                dates = (date for name, date in titled_item.items() if _DATE_KEY.fullmatch(name))
                yield _Candidate(
                    body, title, next((date[:40] for date in dates if isinstance(date, str)), "")
                )


def _read_title(item: dict[str, Any]) -> str:
    for source in (item, item.get("frontmatter")):
        for title in map(source.get, _TITLE_KEYS) if isinstance(source, dict) else ():
            title = title.get("rendered") if isinstance(title, dict) else title
            if isinstance(title, str) and title:
                return unescape(title[:500])
    return ""
