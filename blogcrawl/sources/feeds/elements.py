"""Reads the child elements of an RSS or Atom channel or entry, whichever namespace defines them."""

import re
from base64 import b64decode
from collections.abc import Iterator
from functools import lru_cache
from html import escape, unescape

from lxml import etree

from blogcrawl.extraction.html.whitespace import normalize_line
from blogcrawl.sources.values import convert_html_to_text, resolve_http_url
from blogcrawl.sources.xml import Element

_RELATION_PREFIX = "http://www.iana.org/assignments/relation/"  # RFC 4287 makes it optional.
_XML_BASE = "{http://www.w3.org/XML/1998/namespace}base"
# Extensions such as Media RSS and iTunes define their own title, content and author, which are ignored.
_SUPPORTED_NAMESPACE = re.compile(
    r"(?i)^$|/atom|/rss/1\.0/($|modules/(content|slash))|userland|netscape|/dc/|/feedburner/|/thread/|opensearch"
)


class ChildElements:
    """The children of `parent`, indexed by local name."""

    def __init__(self, parent: Element) -> None:
        self._elements: dict[str, list[Element]] = {}
        for child in parent.iterchildren("*"):
            if name := _get_local_name(str(child.tag)):
                self._elements.setdefault(name, []).append(child)

    def get_all(self, *names: str) -> list[Element]:
        """Return the elements that have one of `names`, in the order of `names`."""
        return [element for name in names for element in self._elements.get(name, ())]

    def get_text(self, *names: str) -> str:
        """Return the first text that is not blank among the elements that have one of `names`."""
        return next(filter(None, map(get_element_text, self.get_all(*names))), "")

    def get_html(self, *names: str) -> str:
        """Return the first content that is not blank among the elements that have one of `names`, as HTML."""
        return next(filter(None, map(_get_element_html, self.get_all(*names))), "")

    def get_title(self) -> str:
        """Return the title as plain text on one line."""
        for element in self.get_all("title"):
            title = get_element_text(element)
            if element.get("type") in ("html", "text/html") and not len(element):
                return convert_html_to_text(title)
            if not _is_atom(element):  # RSS generators often escape titles twice.
                title = re.sub(r"&#?\w+;", lambda entity: unescape(entity[0]), title)
            return normalize_line(title)
        return ""

    def get_link(self, relation: str, base_url: str) -> str | None:
        """Return the first URL of `iterate_links`, or None."""
        return next(self.iterate_links(relation, base_url), None)

    def iterate_links(self, relation: str, base_url: str) -> Iterator[str]:
        """Yield the absolute URL of each link with `relation`. RSS's links count as "alternate"."""
        for element in self.get_all("link"):
            is_other_format = relation in ("alternate", "related") and "html" not in element.get(
                "type", "html"
            )
            if element.get("rel", "alternate").removeprefix(_RELATION_PREFIX) != relation or is_other_format:
                continue
            element_base_url = base_url
            for ancestor in reversed([element, *element.iterancestors()]):
                element_base_url = (
                    resolve_http_url(element_base_url, ancestor.get(_XML_BASE)) or element_base_url
                )
            if url := resolve_http_url(element_base_url, element.get("href") or element.text):
                yield url


def get_element_text(element: Element) -> str:
    """Return the text in `element` and its descendants, decoded if Atom 0.3 declares it as base64."""
    text = ("".join(map(str, element.itertext())) if len(element) else element.text or "").strip()
    if element.get("mode") != "base64":
        return text
    try:
        return b64decode(text).decode(errors="replace")
    except ValueError:
        return ""


def _get_element_html(element: Element) -> str:
    if len(element):
        return escape(element.text or "") + "".join(map(_serialize_as_html, element))
    text = get_element_text(element)
    return escape(text) if _is_atom(element) and "html" not in element.get("type", "text") else text


def _serialize_as_html(element: Element) -> str:
    """Serialise XHTML without its namespace, so that `<br/>` and `<script/>` keep their meaning as HTML."""
    for descendant in element.iter("{http://www.w3.org/1999/xhtml}*"):
        descendant.tag = etree.QName(descendant).localname
    return etree.tostring(element, encoding=str, method="html")


def _is_atom(element: Element) -> bool:
    return "atom" in str(element.tag).lower()


@lru_cache(maxsize=256)
def _get_local_name(tag: str) -> str | None:
    namespace, _, name = tag.rpartition("}")
    # A prefix that the feed does not declare stays in the name.
    return re.sub("^(dc|content|atom):", "", name) if _SUPPORTED_NAMESPACE.search(namespace) else None
