"""Groups the rows of a comment section into comments, and separates their text from their metadata."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise

from turbohtml import Document

from blogcrawl.extraction.fields.byline import MAX_LINE_LENGTH, Line
from blogcrawl.extraction.fields.dates import iter_dates
from blogcrawl.extraction.html.table import TEXT_RUN, NodeTable

# These patterns match the lower-case `class_names` of a row, where an ID starts with "#".
_COMMENT_CLASS = re.compile(
    r"(?:^| )(?:(?:[a-z]+[-_])?comment|(?:blog)?comment[-_]*(?:item|wrap(?:per)?|container)|comments-body"
    r"|#(?:[a-z]+[-_])?comment[-_]?\d+|#c\d+) "
)
_CANDIDATE_SELECTOR = "[class*=comment i], [id*=comment i], [id^=c], [role=comment], [itemprop=comment]"
_HEADER_CLASS = re.compile(r"comments?[-_](?:author|poster|head|info|meta)")
_LINKBACK_CLASS = re.compile(r"pingback|trackback")
_TEXT_CLASS = re.compile(r"content|body|text(?!-)|message")
_METADATA_CLASS = re.compile(
    r"author|meta|date|time|head|foot|avatar|info|post(?:er|ed)?\b|source|says|byline|name\b(?!-)"
    r"|repl(?:y|ies)|action|control|toggle|like|vote|rating|moderation|edit\b|deleted"
)
_METADATA_TAGS = frozenset(["header", "footer", "button", "time", "label"])
CLOCK_TIME = re.compile(r"\d:\d\d")


@dataclass(slots=True)
class CommentRows:
    """The rows of one comment, without those of its replies."""

    start: int
    end: int
    text_rows: list[int] = field(default_factory=list)
    metadata_rows: list[int] = field(default_factory=list)


def may_have_comments(document: Document) -> bool:
    """Return whether an element is named like a comment. If not, no expanded table is needed."""
    for element in document.select(_CANDIDATE_SELECTOR):
        values = filter(None, map(element.attr, ("class", "role", "itemprop")))
        names = " ".join([*values, f"#{element.attr('id')} "]).lower()
        if _COMMENT_CLASS.search(names) or _HEADER_CLASS.match(names):
            return True
    return False


def group_comment_rows(table: NodeTable, first_row: int) -> list[CommentRows]:
    """Return the candidate comments after `first_row`, in document order. `table` must be fully expanded."""
    return _group_rows(table, _find_start_rows(table, first_row))


def _find_start_rows(table: NodeTable, first_row: int) -> list[int]:
    """Return the rows after `first_row` whose element wraps a comment, or is one of a series of headers."""
    names = {row: table.class_names[row].lower() for row in range(first_row + 1, len(table))}
    headers = {
        row: (table.parents[row], name[0]) for row in names if (name := _HEADER_CLASS.match(names[row]))
    }
    header_counts = Counter(headers.values())
    return [
        row
        for row, name in names.items()
        if (_COMMENT_CLASS.search(name) or header_counts[headers.get(row, (0, ""))] > 1)
        and not table.is_preformatted[row]
        and not any(_LINKBACK_CLASS.search(table.class_names[each]) for each in (row, table.parents[row]))
    ]


def _group_rows(table: NodeTable, start_rows: list[int]) -> list[CommentRows]:
    comments: list[CommentRows] = []
    for start, next_start in pairwise([*start_rows, len(table)]):
        # Themes nest several wrappers for one comment. A reply comes after its parent's text.
        if not comments or start >= comments[-1].end or comments[-1].text_rows:
            comments.append(CommentRows(start, int(table.subtree_ends[start])))
        comment = comments[-1]
        _add_rows(table, comment, range(start, min(comment.end, next_start)))
        # In a flat list, the text follows its header, or the signature follows its text.
        siblings = range(comment.end, min(table.subtree_ends[table.parents[comment.start]], next_start))
        if siblings and not comment.text_rows:
            _add_rows(table, comment, siblings)
        elif siblings and not comment.metadata_rows:
            comment.metadata_rows += filter(table.texts.__getitem__, siblings[:1])
    for comment in comments:
        # Some themes wrap the whole comment in an element that is named like its metadata.
        comment.text_rows = comment.text_rows or [
            row for row in comment.metadata_rows if _is_plain_paragraph(table, row)
        ]
    return comments


def _add_rows(table: NodeTable, comment: CommentRows, rows: range) -> None:
    for row in filter(table.texts.__getitem__, rows):
        if table.elements[row].closest("form, #respond") in (
            None,
            table.elements[comment.start].closest("form"),
        ):
            is_metadata = _is_metadata(table, row, comment.start)
            (comment.metadata_rows if is_metadata else comment.text_rows).append(row)


def _is_metadata(table: NodeTable, row: int, start_row: int) -> bool:
    """Return whether the row holds a comment's author, date or controls rather than its text."""
    text = table.texts[row]
    if len(text) <= MAX_LINE_LENGTH and _is_signature(table, row):
        return True
    for ancestor in table.iter_path(row):
        names = table.class_names[ancestor].lower()
        if ancestor <= start_row:
            return ancestor == start_row and (
                table.tags[ancestor] == "dt" or bool(_HEADER_CLASS.match(names))
            )
        if _COMMENT_CLASS.search(names):
            continue
        if table.tags[ancestor] in _METADATA_TAGS or _METADATA_CLASS.search(names):
            return True
        if _TEXT_CLASS.search(names) or table.tags[ancestor] == "blockquote":
            return False
    return False


def _is_plain_paragraph(table: NodeTable, row: int) -> bool:
    return table.tags[row] == "p" and not table.class_names[row] and not _is_signature(table, row)


def _is_signature(table: NodeTable, row: int) -> bool:
    """Return whether the row's inline markup or its timestamp shows that it is metadata."""
    line = Line(table, row, table.texts[row], is_in_body=False)
    for element, names, text in list(line.iter_parts())[:-1]:
        is_marked = element.tag in _METADATA_TAGS or _METADATA_CLASS.search(names)
        if is_marked and len(text) * 2 > len(line.text):
            return True
        if element.tag == "cite" and table.tags[row] == TEXT_RUN:
            return True
    return "\n" not in line.text and bool(CLOCK_TIME.search(line.text)) and any(iter_dates(line.text))
