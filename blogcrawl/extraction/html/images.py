"""Finds the URL of an image, which lazy loading moves out of `src`."""

import re
from collections.abc import Iterator
from itertools import islice

from turbohtml import Element

# The names of lazy-loading attributes vary: data-src, data-lazy-src, data-actualsrc, data-original.
_LAZY_SOURCE = re.compile(
    r"(?:data-[\w-]*|[\w-]+-|lazy|original)src|data-(?:original|lazy(?:load)?|echo|url)"
)
_IMAGE_URL = re.compile(r"(?i)[^\s/]*/\S*\.(?:jpe?g|png|gif|webp|avif|svg)(?:\?\S*)?")
_PLACEHOLDER = re.compile(
    r"(?i)(?:(?:placeholder|blank|spacer|transparent|loading|lazy|1x1)[\w-]{0,20}"
    r"|/(?:none|gr[ae]y|pixel))\.\w+$"
)
_NOT_A_FILE = re.compile(r"(?i)#|(?!https?:)[^/?#]*:")


def find_image_reference(image: Element) -> str | None:
    """Return the HTTP or relative URL that an <img> finally shows, or None."""
    references = map(str.strip, _iter_references(image))
    return next((each for each in references if each and not _NOT_A_FILE.match(each)), None)


def _iter_references(image: Element) -> Iterator[str]:
    """Yield the image's possible references, the most reliable first."""
    names = [name for name in image.attrs if "-" in name or name.endswith("src")]
    yield from (image.attr(name) or "" for name in names if _LAZY_SOURCE.fullmatch(name))
    yield from (_get_first_candidate(image.attr(name)) for name in names if name.endswith("-srcset"))
    source = image.attr("src") or ""
    if ("lazy" in (image.attr("class") or "") and not image.attr("srcset")) or source.endswith(
        (".gif", ".svg")
    ):
        yield from _iter_other_urls(image)
    if not _PLACEHOLDER.search(source[-60:]):
        yield source
    yield _get_first_candidate(image.attr("srcset"))
    for sibling in (*islice(image.previous_siblings, 16), *islice(image.next_siblings, 2)):
        if isinstance(sibling, Element) and sibling.tag == "source":
            yield from (_get_first_candidate(sibling.attr(name)) for name in sibling.attrs if "src" in name)
    # The copy for browsers without JavaScript follows the image, or less often precedes it.
    for sibling in (*islice(image.next_siblings, 2), *islice(image.previous_siblings, 2)):
        if isinstance(sibling, Element) and sibling.tag == "noscript":
            yield from (copy.attr("src") or "" for copy in sibling.iter_elements("img"))
    yield from _iter_other_urls(image)
    yield source


def _iter_other_urls(image: Element) -> Iterator[str]:
    """Yield the image URLs in attributes that have no conventional name."""
    values = (_get_first_candidate(image.attr(name)) for name in image.attrs if name != "src")
    return (value for value in values if len(value) < 2000 and _IMAGE_URL.fullmatch(value))


def _get_first_candidate(source_set: str | None) -> str:
    """Return the first URL of a `srcset` value. It may contain commas, but it ends at whitespace."""
    return "".join((source_set or "").split()[:1]).strip(",")
