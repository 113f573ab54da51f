"""The metadata that a page declares for programs: <title>, <meta>, the canonical URL and JSON-LD."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from html import unescape
from typing import Any

from turbohtml import Document, Element

from blogcrawl.extraction.html.whitespace import normalize_line

type JsonLdObject = dict[str, Any]

MAX_DECLARED_TITLE_LENGTH = 600

# What themes write around or into JSON-LD, although JSON forbids it.
_INVALID_JSON = re.compile(r"\A[^{\[]*(?:\[CDATA\[[^{\[]*)?|,(?=\s*+[}\]])|(?://|/\*)? ?\]\]>.*|;\s*+\Z")
_JSON_DECODER = json.JSONDecoder(strict=False)  # Themes write raw newlines into strings.
_POST_TYPE = re.compile(r"Article|Posting|Report|Recipe|Review$|HowTo|Episode")
_PAGE_TYPES = frozenset(["WebPage", "ItemPage", "MedicalWebPage", "CreativeWork"])
_SCOPED_PROPERTIES = frozenset(["datePublished", "dateCreated", "dateModified", "author"])


@dataclass
class StructuredData:
    """A page's metadata. Only `title`, `titles` and `language` are normalised."""

    title: str = ""
    canonical: str = ""
    language: str = ""  # <html lang> in lower case, such as "pt-br".
    meta_values: dict[str, list[str]] = field(default_factory=dict)  # Keyed by lower-case name.
    meta: dict[str, str] = field(default_factory=dict)  # The first of each name's `meta_values`.
    json_ld: list[str] = field(default_factory=list)  # The source of each JSON-LD script.

    @cached_property
    def objects(self) -> list[JsonLdObject]:
        """The JSON-LD objects, including those in `@graph` and `mainEntity`."""
        return [each for source in self.json_ld for each in _parse_json_ld(source)]

    @cached_property
    def titles(self) -> list[str]:
        """The normalised titles in Open Graph, JSON-LD, the Twitter card and <title>, in that order."""
        headlines = [each.get("headline") for each in self.objects[:8]]
        values = [self.meta.get("og:title"), *headlines, self.meta.get("twitter:title"), self.title]
        titles = (unescape(value[:MAX_DECLARED_TITLE_LENGTH]) for value in values if isinstance(value, str))
        return list(filter(None, map(normalize_line, titles)))

    @cached_property
    def types(self) -> set[str]:
        """The schema.org types of `objects`."""
        return set().union(*self._object_types)

    @property
    def is_news(self) -> bool:
        """Whether the page declares a NewsArticle or a subtype of it."""
        return any(name.endswith("NewsArticle") for name in self.types)

    @cached_property
    def posts(self) -> list[JsonLdObject]:
        """The objects that describe an article or a similar work."""
        pairs = zip(self.objects, self._object_types, strict=True)
        return [each for each, types in pairs if any(map(_POST_TYPE.search, types))]

    @cached_property
    def web_pages(self) -> list[JsonLdObject]:
        """The objects that describe this page, unless their type is a listing, a profile or the like."""
        # Plug-ins add FAQPage to any post that ends with questions and answers.
        pairs = zip(self.objects, self._object_types, strict=True)
        return [each for each, types in pairs if types & _PAGE_TYPES and types - _PAGE_TYPES <= {"FAQPage"}]

    def resolve_values(self, value: Any) -> list[Any]:
        """Return the values of a JSON-LD property, with references and `{"@value": ...}` resolved."""
        return [self._resolve_value(each) for each in to_list(value)]

    def _resolve_value(self, value: Any) -> Any:
        if isinstance(value, str) and "#" in value:
            return self._objects_by_id.get(value, value)
        if not isinstance(value, dict):
            return value
        if isinstance(value.get("@id"), str):
            return self._objects_by_id.get(value["@id"], {}) | value
        return value.get("@value", value)

    @cached_property
    def _objects_by_id(self) -> dict[str, JsonLdObject]:
        return {each["@id"]: each for each in reversed(self.objects) if isinstance(each.get("@id"), str)}

    @cached_property
    def _object_types(self) -> list[set[str]]:
        return [
            {name.rpartition("/")[2] for name in to_list(each.get("@type")) if isinstance(name, str)}
            for each in self.objects
        ]


def read_structured_data(document: Document) -> StructuredData:
    """Return the metadata of `document`."""
    language = (document.root and document.root.attr("lang")) or ""
    data = StructuredData(language=language.strip().lower().replace("_", "-"))
    # A selector with one tag uses the document's index of tags, whereas a list of them scans the document.
    for element in document.select("meta[content]"):
        name = element.attr("property") or element.attr("name") or get_post_itemprop(element)
        if name and (content := element.attr("content")):
            data.meta_values.setdefault(name.lower(), []).append(content)
    data.meta = {name: values[0] for name, values in data.meta_values.items()}
    titles = (normalize_line(each.text) for each in document.select("title") if each.closest("svg") is None)
    data.title = next(filter(None, titles), "")
    data.json_ld = [script.text for script in document.select('script[type^="application/ld+json" i]')]
    for link in document.select('link[rel~="canonical" i]')[-1:]:
        data.canonical = link.attr("href") or ""
    return data


def get_post_itemprop(element: Element) -> str | None:
    """Return the element's microdata property, unless it describes a comment or an embedded object."""
    name = element.attr("itemprop")
    if name in _SCOPED_PROPERTIES and (scope := element.closest("[itemtype]")) is not None:
        return None if (scope.attr("itemtype") or "").endswith(("Comment", "Comments", "Object")) else name
    return name


def to_list(value: Any) -> list[Any]:
    """Return the values of a JSON-LD property, which may hold one value or an array."""
    return value if isinstance(value, list) else [value] if value else []


def _parse_json_ld(source: str) -> Iterator[JsonLdObject]:
    try:
        queue = [_JSON_DECODER.decode(source)]
    except ValueError, RecursionError:
        try:
            queue = [_JSON_DECODER.decode(_INVALID_JSON.sub("", source))]
        except ValueError, RecursionError:
            return
    for value in queue:
        if isinstance(value, list):
            queue += value
        elif isinstance(value, dict):
            queue += value.get("@graph"), value.get("mainEntity")
            yield value
