"""Converts a body in JSON to HTML. It may be HTML, Markdown, plain text or a rich-text tree."""

import re
from html import escape, unescape
from typing import Any

from blogcrawl.extraction.html.tags import BLOCK_TAGS

BLOCK_MARKUP = re.compile(r"(?i)</(?:p|div|h[1-6]|li|pre)>|<br\s*/?>")
_INLINE_MARKUP = re.compile(r"</[a-z]{1,8}>|&#?\w{2,8};")
_MARKDOWN_SYNTAX = re.compile(r"(?m)^(?:#{1,6} |```|[-*] )|\]\(|\*\*\w")
# The keys under which rich-text formats keep a node's content, in order of preference.
_CONTENT_KEYS = (
    *("rendered", "html", "__html", "dangerouslySetInnerHTML", "children", "content", "blocks", "nodes"),
    *("items", "body", "text", "value", "code", "json", "root", "document", "data", "props"),
)
_TYPE_KEYS = ("tagName", "tag", "nodeType", "type", "_type")
# The first name that a node's type contains gives its tag.
_TAGS_BY_TYPE = {
    "item": "li",
    "list": "ul",
    "quote": "blockquote",
    "codeblock": "pre",
    "head": "h2",
    "paragraph": "p",
    "block": "div",
}
_MAX_DEPTH = 64


def render_body(value: Any) -> str:
    """Return HTML for `value`, or "" if it has no text."""
    if isinstance(value, str):
        return _render_string(value)
    if isinstance(value, list):
        return "".join(f"<div>{html}</div>" for item in value if (html := _render_node(item, 0)))
    if isinstance(value, dict) and not any(map(value.get, _TYPE_KEYS)):
        content = _get_content(value)
        return _render_node(content, 0) if isinstance(content, dict) else render_body(content)
    return _render_node(value, 0)


def _render_string(body: str) -> str:
    if "&lt;/p&gt;" in body and not BLOCK_MARKUP.search(body):
        return unescape(body)
    if _MARKDOWN_SYNTAX.search(body) and not body.lstrip().startswith("<"):
        from markdown_it import MarkdownIt  # Slow to import.

        return str(MarkdownIt().enable("table").render(body))
    if BLOCK_MARKUP.search(body):
        return body
    return "".join(f"<p>{_render_node(line, 0)}</p>" for line in body.splitlines())


def _render_node(node: Any, depth: int) -> str:
    if isinstance(node, str):
        return node if _INLINE_MARKUP.search(node) else escape(node)
    if depth > _MAX_DEPTH:
        return ""
    if isinstance(node, list):
        return "".join([_render_node(child, depth + 1) for child in node])
    if not isinstance(node, dict):
        return ""
    node_type = next((value for value in map(node.get, _TYPE_KEYS) if isinstance(value, str)), "").lower()
    if node_type in ("script", "style", "svg", "noscript", "template"):
        return ""
    if node_type == "br":
        return "<br>"
    html = _render_node(_get_content(node), depth + 1)
    letters = node_type.replace("-", "").replace("_", "")
    guesses = (tag for name, tag in _TAGS_BY_TYPE.items() if name in letters)
    tag = node_type if node_type in BLOCK_TAGS else next(guesses, None)
    return f"<{tag}>{html}</{tag}>" if tag and html else html


def _get_content(node: dict[str, Any]) -> Any:
    return next(filter(None, map(node.get, _CONTENT_KEYS)), None)
