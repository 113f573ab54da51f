"""Builds a CSS selector for an element, which is likely to work on the blog's other posts too."""

import re
from collections import Counter

from turbohtml import Element

_IDENTIFIER = re.compile(r"[^\W\d][\w-]*")
# Names such as post-1234 and tag-baking describe one post, not the blog's layout.
_POST_SPECIFIC_NAME = re.compile(r"\d\d|^(tag|category|author|format|has)-")
# An element that is unique by its tag alone, such as the only <ul>, may not be so on the next page.
_GENERIC_TAG = re.compile(r"(?!(h1|article|main|body)$)[\w-]+")


def build_css_selector(element: Element) -> str:
    """Return a selector that matches only `element` on its page."""
    root = [element, *element.ancestors][-1]
    match_counts = Counter(step for other in root.iter_elements() for step in _list_simple_selectors(other))
    path: list[str] = []
    while isinstance(parent := element.parent, Element):
        steps = _list_simple_selectors(element)
        for step in steps:
            if match_counts[step] == 1 and not _GENERIC_TAG.fullmatch(step):
                return " > ".join([step, *reversed(path)])
        siblings = [child for child in parent if isinstance(child, Element)]
        shared = {
            step for sibling in siblings if sibling is not element for step in _list_simple_selectors(sibling)
        }
        positional = f"{steps[-1] if steps else '*'}:nth-child({siblings.index(element) + 1})"
        path.append(next((step for step in steps if step not in shared), positional))
        element = parent
    return " > ".join([":root", *reversed(path)])


def _list_simple_selectors(element: Element) -> list[str]:
    """Return the simple selectors that match `element`, the most specific first."""
    if not _IDENTIFIER.fullmatch(tag := str(element.tag)):
        return []
    names = [*(f".{name}" for name in (element.attr("class") or "").split()), f"#{element.attr('id', '')}"]
    stable = [
        name for name in names if _IDENTIFIER.fullmatch(name[1:]) and not _POST_SPECIFIC_NAME.search(name[1:])
    ]
    return [tag + name for name in dict.fromkeys(stable)] + [tag]
