"""Finds the parts of a highlighted block of code that markup does not name: its lines and its decorations."""

import re
from collections.abc import Iterator
from itertools import chain, islice, takewhile
from typing import cast

from turbohtml import Document, Element, Node, Text

_LINE_ATTRIBUTE = re.compile(r"id|data-(?:line.*|.*paragraph)")
_LINE_CLASS = re.compile(r"(?:(?<![^\s_-])(?:line|row)|(?<!\S)block)(?!\S)|[a-z]Line(?![a-zA-Z])")
_LINE_STYLE = re.compile(r"block|flex")
_LINE_NUMBER = re.compile(r"\s*+(\d{1,6})[:.|]?\s*+")
_COPY_LABEL = re.compile(
    r"(?i)(?:\w+ ?)?(?:copy(?: code| to clipboard)?|copied!?|复制(?:代码)?)|複製|コピー|복사"
    r"|(?:code )?kopieren|copi(?:ar?|er)(?: (?:le )?c[oó]d\w+)?|с?копировать(?: код)?"
)
_MAX_WRAPPER_DEPTH = 3
_MAX_LABEL_LENGTH = 40
# In a <pre>, these mark the author's input, output and emphasis.
_AUTHORED_TAGS = frozenset(["code", "samp", "kbd", "var", "b", "strong", "i", "em", "mark"])


def find_code_lines(pre: Element) -> list[Element]:
    """Return the inline elements that each hold one line of code without a newline between them."""
    container = pre[0] if len(pre) == 1 else pre
    children = list(takewhile(lambda child: type(child) is Element, container))
    if len(children) < len(container):
        return []
    lines = cast("list[Element]", children)
    # The tokens of one line differ in their classes, or share only "token".
    first_classes = {(line.attr("class") or "").partition(" ")[0] for line in lines}
    is_uniform = len(first_classes) == 1 and first_classes.isdisjoint(["", "token"])
    return lines if is_uniform or all(map(_is_line, lines)) else []


def find_code_decorations(document: Document) -> Iterator[Element]:
    """Yield the line numbers and the labels that are in a <pre>, or next to it or to its wrappers."""
    for pre in document.select("pre"):
        yield from _find_line_numbers(pre)
        yield from _find_inner_decorations(pre)
        for node in (pre, *islice(pre.ancestors, _MAX_WRAPPER_DEPTH)):
            previous, following = map(_find_element, (node.previous_siblings, node.next_siblings))
            if previous and _is_gutter(previous):
                yield previous
            yield from (sibling for sibling in (previous, following) if sibling and _is_label(sibling, pre))
            if previous or following:
                break


def _is_line(element: Element) -> bool:
    return bool(
        element.tag == "code"
        or _LINE_CLASS.search(element.attr("class") or "")
        or _LINE_STYLE.search(element.attr("style") or "")
        or any(map(_LINE_ATTRIBUTE.fullmatch, element.attrs))
    )


def _find_inner_decorations(pre: Element) -> list[Element]:
    """Return the labels and line numbers beside the only <code> of `pre`, or else its copy button."""
    codes = list(islice(pre.iter_elements("code"), 2))
    if len(codes) != 1:
        buttons = pre.select("[class*=btn], [class*=button]")
        return [button for button in buttons[:2] if _COPY_LABEL.fullmatch(button.text)]
    decorations = []
    for node in takewhile(lambda node: node is not pre, (codes[0], *codes[0].ancestors)):
        for sibling in chain(node.previous_siblings, node.next_siblings):
            if not (text := sibling.text.strip()):
                continue
            if type(sibling) is not Element or sibling.tag in _AUTHORED_TAGS:
                return []
            is_label = len(text) <= _MAX_LABEL_LENGTH and text.rstrip("!").replace(" ", "").isalpha()
            if not (is_label or _is_gutter(sibling)):
                return []
            decorations.append(sibling)
    return decorations


def _find_line_numbers(pre: Element) -> list[Element]:
    """Return the spans of one class that number every line of `pre` consecutively."""
    first_text = next((node for node in pre.descendants if type(node) is Text and node.data.strip()), None)
    # A highlighted literal is only digits, whereas a line number includes its padding or separator.
    if not first_text or first_text.data.isdigit() or not (match := _LINE_NUMBER.fullmatch(first_text.data)):
        return []
    if not isinstance(span := first_text.parent, Element) or not (classes := span.attr("class")):
        return []
    spans = [node for node in pre.iter_elements("span") if node.attr("class") == classes]
    numbers = (_LINE_NUMBER.fullmatch(node.text) for node in spans)
    is_count = all(number and int(number[1]) == index for index, number in enumerate(numbers, int(match[1])))
    return spans if is_count and len(spans) > max(pre.text.strip().count("\n"), 1) else []


def _find_element(siblings: Iterator[Node]) -> Element | None:
    return next((node for node in islice(siblings, 2) if type(node) is Element), None)


def _is_gutter(element: Element) -> bool:
    if element.tag not in ("td", "div", "ul") or next(element.stripped_strings, "")[:1] != "1":
        return False
    numbers = " ".join(element.stripped_strings).split()
    is_count = all(number == str(index) for index, number in enumerate(numbers, 1))
    return is_count and (len(numbers) > 1 or element.tag == "td")


def _is_label(element: Element, pre: Element) -> bool:
    """Return whether `element` has only a copy label, the language that `pre` declares, or both."""
    if element.tag not in ("div", "span", "a", "button") or next(element.iter_elements("pre"), None):
        return False
    texts = [text.lower() for text in islice(element.stripped_strings, 4)]
    if not texts or len(texts[0]) > _MAX_LABEL_LENGTH:
        return False
    nodes = (pre, *islice(pre.iter_elements("code"), 1))
    values = (node.attr(name) or "" for node in nodes for name in ("class", "data-lang", "data-language"))
    names = [f"-{name}" for name in " ".join(values).lower().split()]
    return bool(_COPY_LABEL.fullmatch(" ".join(texts))) or all(
        _COPY_LABEL.fullmatch(text) or any(name.endswith(f"-{text}") for name in names) for text in texts
    )
