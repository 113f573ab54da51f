"""Builds the node table in one traversal of the document.

The traversal is the largest cost of extraction. It is therefore one loop with its state in local
variables, and it collapses menus, footers and comments, which are half of a typical page.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from turbohtml import Document, Element, Node, Text

from blogcrawl.extraction.html.code_blocks import find_code_decorations, find_code_lines
from blogcrawl.extraction.html.content import RARE_ATTRIBUTES_SELECTOR, SPECIAL_TAGS, get_content
from blogcrawl.extraction.html.css import select_elements
from blogcrawl.extraction.html.distant_blocks import find_distant_blocks
from blogcrawl.extraction.html.elements import (
    collect_ancestors,
    find_long_paragraphs,
    find_multiline_text_nodes,
    find_possible_titles,
    inspect_block,
)
from blogcrawl.extraction.html.markup import Hint, get_hint
from blogcrawl.extraction.html.table import TEXT_RUN, InlineSpan, NodeTable
from blogcrawl.extraction.html.table_options import TableOptions
from blogcrawl.extraction.html.tags import BLOCK_TAGS, MEDIA_TAGS, PREFORMATTED_TAGS, UNRENDERED_TAGS
from blogcrawl.extraction.html.whitespace import LINE_BREAK, normalize_whitespace
from blogcrawl.extraction.html.widgets import get_widget, is_inline_button

INLINE_NAMES_LENGTH = 12
_PERMALINK_SYMBOLS = frozenset(["#", "¶", "§", "🔗", "\u200b"])
# Rows are accumulated in flat lists, which is faster and smaller than a tuple for each row.
_BLOCK_COLUMNS = "elements tags class_names hints parents is_hidden is_preformatted is_collapsed".split()
_RUN_COLUMNS = (
    "texts segments segment_nodes inline_spans inline_names link_char_counts link_counts media_counts".split()
)
_STRIDE = 8
_EMPTY_RUN = ("", (), (), (), "", 0, 0, 0)
_NONE, _PERIPHERY, _COMMENTS, _BODY = Hint.NONE, Hint.PERIPHERY, Hint.COMMENTS, Hint.BODY
# The other blocks need no inspection, unless they have a hint or attributes besides a class.
_INSPECTED_TAGS = PREFORMATTED_TAGS | {"article", "aside", "blockquote", "footer", "nav"}


def build_table(document: Document, options: TableOptions) -> NodeTable:
    """Return the node table of `document`, in time and memory linear in its size."""
    root: Any = document.root
    excluded, forced_blocks, expanded = (
        set(select_elements(document, css)) for css in (options.excluded, options.blocks, options.expanded)
    )
    required = collect_ancestors(forced_blocks | expanded)  # These are neither collapsed nor omitted.
    excluded.update(find_code_decorations(document))
    # These may contain the post although they are named like a sidebar, or were left unclosed.
    titles = find_possible_titles(document)
    title_wrappers = collect_ancestors(titles + document.select("main"))
    prose_wrappers = title_wrappers | collect_ancestors(find_long_paragraphs(document))
    if options.is_focused and not options.expanded:
        excluded.update(find_distant_blocks(document, titles, prose_wrappers))
    rare_elements = document.select(RARE_ATTRIBUTES_SELECTOR)
    multiline_nodes = find_multiline_text_nodes(rare_elements)
    rare = {*rare_elements, *excluded, *forced_blocks, *expanded}
    code_lines: set[Element] = set()

    blocks: list[Any] = [root, "html", "", _NONE, 0, False, False, False]
    runs: list[Any] = list(_EMPTY_RUN)
    subtree_ends = [0]
    # The innermost open block.
    row, is_preformatted, in_content, is_expanded = 0, False, False, root in expanded
    # The current run.
    segments: list[str] = []
    nodes: list[Node] = []
    spans: list[InlineSpan] = []
    inline_names, link_char_count, link_count, media_count, link_depth = "", 0, 0, 0, 0

    def end_run(is_whole_block: bool) -> None:
        nonlocal segments, nodes, spans, inline_names, link_char_count, link_count, media_count
        if (text := normalize_whitespace("".join(segments), is_preformatted)) or media_count:
            run = (text, segments, nodes, spans or (), inline_names, link_char_count, link_count, media_count)
            if is_whole_block:
                runs[-_STRIDE:] = run
            else:
                blocks.extend(
                    (blocks[row * _STRIDE], TEXT_RUN, "", _NONE, row, False, is_preformatted, False)
                )
                runs.extend(run)
                subtree_ends.append(len(subtree_ends) + 1)
        segments, nodes, spans = [], [], []
        inline_names, link_char_count, link_count, media_count = "", 0, 0, 0

    def start_line(element: Element) -> None:
        """Highlighters wrap each line of code in an element, with or without a newline."""
        if segments and not segments[-1].endswith(("\n", LINE_BREAK)):
            segments.append(LINE_BREAK)
            nodes.append(element)

    # For each open element: the iterator of its siblings, itself if it is inline, and the state to restore.
    stack: list[tuple[Any, ...]] = [(None, None, 0, False, False, False)]
    children: Iterator[Any] = iter(root)
    content: Any
    while stack:
        for node in children:
            if type(node) is Text:
                text = node.data
                # Leading whitespace is not content, and most text nodes contain nothing else.
                if segments or is_preformatted or not text.isspace():
                    if multiline_nodes and not is_preformatted and node in multiline_nodes:
                        text = text.replace("\n", LINE_BREAK)
                    segments.append(text)
                    nodes.append(node)
                    if link_depth:
                        link_char_count += len(text.strip())
                continue
            if type(node) is not Element:
                if type(node) is str:  # From `get_content`, in place of the open element's children.
                    segments.append(node.replace(LINE_BREAK, ""))
                    nodes.append(stack[-1][1] or blocks[row * _STRIDE])
                continue
            tag = node.tag
            if tag in BLOCK_TAGS:
                is_block = not is_preformatted and (tag != "button" or not is_inline_button(node))
            elif tag == "br":
                segments.append(LINE_BREAK)
                nodes.append(node)
                continue
            elif tag in UNRENDERED_TAGS:
                if tag in MEDIA_TAGS and node not in excluded:
                    media_count += 1
                    spans.append((node, len(segments), len(segments)))
                continue
            else:
                is_block = False
            classes = node.attr("class")
            widget = get_widget(classes) if classes else None
            if (is_rare := node in rare) or widget or tag in SPECIAL_TAGS:
                is_block = is_block or node in forced_blocks
                content = None if node in excluded else get_content(node, tag, widget, not is_block)
                if node in required and node not in excluded and tag != "script":
                    content = content or node
            else:
                content = node
            if is_block:
                if segments or media_count:
                    end_run(False)
                hint, element_id = get_hint(classes) if classes else _NONE, node.attr("id")
                stack.append((children, None, row, is_preformatted, in_content, is_expanded))
                if not (hint or element_id or is_rare or widget or tag in _INSPECTED_TAGS):
                    blocks += node, tag, classes + " " if classes else "", _NONE, row, False, False, False
                    is_preformatted = False
                else:
                    names, hint, is_hidden, is_preformatted = inspect_block(
                        node, tag, classes, element_id, is_rare
                    )
                    if content is None or (hint is _COMMENTS and node not in title_wrappers):
                        is_collapsed = True
                    elif tag == "nav" or (
                        not in_content and (hint is _PERIPHERY or tag in ("aside", "footer"))
                    ):
                        is_collapsed = node not in prose_wrappers and "note" not in names
                    else:
                        is_collapsed = False
                    if is_collapsed:
                        is_collapsed = node in excluded or not (is_expanded or node in required)
                        content = () if is_collapsed else content or node
                    blocks += node, tag, names, hint, row, is_hidden, is_preformatted, is_collapsed
                    if not in_content:
                        in_content = hint is _BODY or tag in ("article", "blockquote") or names[:5] == "post "
                    is_expanded = is_expanded or node in expanded
                    if is_preformatted:
                        code_lines = set(find_code_lines(node))
                runs += _EMPTY_RUN
                row = len(subtree_ends)
                subtree_ends.append(0)
            elif content is None or (is_preformatted and tag == "button"):
                continue
            else:
                if is_preformatted and (tag in BLOCK_TAGS or classes == "line" or node in code_lines):
                    start_line(node)
                if is_link := tag == "a" and (href := node.attr("href")) is not None:
                    if href[:1] == "#" and node.text.strip() in _PERMALINK_SYMBOLS:
                        continue
                    link_depth += 1
                    link_count += 1
                elif tag in MEDIA_TAGS and content is node:
                    media_count += 1
                if len(inline_names) < INLINE_NAMES_LENGTH:
                    inline_names += f"{tag} {classes or ''} "
                stack.append((children, node, segments, len(segments), is_link))
            children = iter(content)
            break
        else:
            frame = stack.pop()
            if frame[1] is not None:
                children, node, first_segments, start, is_link = frame
                link_depth -= is_link
                if first_segments is segments:  # Otherwise the element contains a block.
                    spans.append((node, start, len(segments)))
                if is_preformatted and node.tag in BLOCK_TAGS:
                    start_line(node)
                continue
            if segments or media_count:
                end_run(row == len(subtree_ends) - 1)
            elif spans:
                spans, inline_names, link_count = [], "", 0
            # A block stays if it has a child row, has text or media, or is collapsed.
            if row < len(subtree_ends) - 1 or runs[-_STRIDE] or runs[-1] or blocks[-1] or not row:
                subtree_ends[row] = len(subtree_ends)
            else:
                del blocks[-_STRIDE:], runs[-_STRIDE:], subtree_ends[-1]
            children, _, row, is_preformatted, in_content, is_expanded = frame
    return _create_table(blocks, runs, subtree_ends)


def _create_table(blocks: list[Any], runs: list[Any], subtree_ends: list[int]) -> NodeTable:
    columns: dict[str, Any] = {"subtree_ends": subtree_ends}
    for names, values in ((_BLOCK_COLUMNS, blocks), (_RUN_COLUMNS, runs)):
        columns |= {name: values[index::_STRIDE] for index, name in enumerate(names)}
    for name in ("parents", "subtree_ends", "link_char_counts", "link_counts", "media_counts"):
        columns[name] = np.fromiter(columns[name], np.int64, len(subtree_ends))
    for name in ("is_hidden", "is_preformatted", "is_collapsed"):
        columns[name] = np.frombuffer(bytearray(columns[name]), np.bool_)
    columns["hints"] = np.frombuffer(bytes(columns["hints"]), np.uint8).astype(np.int64)
    return NodeTable(**columns, newline_counts=np.zeros(len(subtree_ends), np.int64))
