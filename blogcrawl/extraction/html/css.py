"""Evaluation of CSS selectors, including those that were written for release 0.1.0."""

import re
from functools import lru_cache

from turbohtml import Document, Element, parse

_CHILD_TABLE_ROW = re.compile(r">\s*(?=tr(?![\w-]))", re.IGNORECASE)


def select_elements(document: Document, css: str | None) -> list[Element]:
    """Return the elements that match `css`, in document order. Raise ValueError if `css` is invalid."""
    if not css:
        return []
    expression, is_xpath = compile_selector(css)
    return document.xpath(expression) if is_xpath else document.select(expression)  # type: ignore[return-value]


@lru_cache(maxsize=1024)
def compile_selector(css: str) -> tuple[str, bool]:
    """Return an expression for `css` and whether it is XPath. Raise ValueError if `css` is invalid."""
    # `table > tr` matches the source as it is written, but the parser inserts <tbody>.
    with_tbody = _CHILD_TABLE_ROW.sub("> tbody > ", css)
    expression = css if with_tbody == css else f"{css}, {with_tbody}"
    try:
        parse("").select(expression)
    except ValueError, RecursionError:
        # cssselect has extensions to the standard, such as `:contains()`.
        from cssselect import HTMLTranslator, SelectorError  # Slow to import.

        try:
            xpath = HTMLTranslator().css_to_xpath(expression)
            parse("").xpath(xpath)
        except (SelectorError, ValueError, RecursionError) as error:
            raise ValueError(f"{css!r} is not a usable CSS selector: {error}") from error
        return xpath, True
    return expression, False
