"""Conventions that determine which blocks in a post's container are the author's."""

import re
from itertools import islice

from turbohtml import Element, Node

from blogcrawl.extraction.fields.paywall import is_paywall_notice
from blogcrawl.extraction.html.table import BoolArray, FloatArray, NodeTable
from blogcrawl.extraction.html.tags import HEADING_TAGS
from blogcrawl.extraction.regions.block_names import BlockName
from blogcrawl.extraction.regions.body import Body, TagGroup
from blogcrawl.extraction.regions.text_patterns import COMMENTS_HEADING, SENTENCE_ENDINGS

_MAX_NOTICE_LENGTH = 600
_MIN_COPY_LENGTH = 30
_MAJOR_SHARE = 0.6
_MIN_WRAPPED_SHARE = 0.7
_PROTECTED_NAMES = BlockName.FOOTNOTES | BlockName.EMBEDDED_POST | BlockName.CONTINUATION
_PAGE_NUMBERS = re.compile(r"\D{0,24}1\D{0,8}2(?:\D{0,8}\d)*\D{0,24}")
_PAGE_URL = re.compile(r"(?:/|page=|[-_])(\d+)/?(?:\.html?)?$")


def apply_conventions(
    body: Body, is_junk: BoolArray, *, is_news: bool = False, post: FloatArray | None = None
) -> BoolArray:
    """Return whether each row is junk, given a model's prediction `is_junk` for each row's whole subtree.

    `post` is the node classifier's probability of Post for each row, if there is one.
    """
    table, note_rows = body.table, _find_note_rows(body)
    # On a news site, an embedded post is an illustration and not a part of the text.
    protected_rows = body.find_named_rows(BlockName.FOOTNOTES if is_news else _PROTECTED_NAMES)
    if rows := note_rows + ([] if is_news else body.find_named_rows(BlockName.AUTHORED)):
        # An author's profile can have tabs, and numbered comments link to themselves like footnotes.
        is_foreign = body.is_suspect | table.mask_subtrees(*body.find_named_rows(BlockName.BYLINE))
        in_foreign = table.sum_paths(is_foreign) > 0
        protected_rows += [row for row in rows if not in_foreign[table.parents[row]]]
    dropped = [*_find_paywall_notices(body), *_find_page_links(body), *_find_responsive_copies(body)]
    dropped += _find_bare_comments(body)
    for row in (table.is_hidden & body.is_block).nonzero()[0].tolist():
        if post is None or not _contains_post(table, row, post):
            has_note = any(row <= note_row < table.subtree_ends[row] for note_row in note_rows)
            (protected_rows if has_note or (not is_news and _is_panel(body, row)) else dropped).append(row)
    is_junk = is_junk & ~_mask_protected_blocks(body, protected_rows) if protected_rows else is_junk.copy()
    for row in body.is_suspect.nonzero()[0].tolist():
        if table.tags[row] == "dialog":
            dropped.append(row)
        # An accordion's heading wraps its text in a button.
        if table.tags[row] == "button" and table.tags[parent := table.parents[row]] in HEADING_TAGS:
            is_junk[[row, parent]] = False
    is_junk[dropped] = True
    return table.sum_paths(is_junk) > 0


def _contains_post(table: NodeTable, row: int, post: FloatArray) -> bool:
    """Return whether a hidden block has most of the probable text, in which case a script reveals it."""
    subtree = slice(row, table.subtree_ends[row])
    chars = table.char_counts[subtree]
    return bool(chars @ post[subtree] > max(_MAJOR_SHARE * (table.char_counts @ post), chars.sum() / 2))


def _find_note_rows(body: Body) -> list[int]:
    """Return the rows of the body that are footnotes, or that contain a footnote's anchor."""
    table = body.table
    blocks: set[Node | None] = {note.closest("p, li, div, aside, dl") for note in body.notes}
    rows = body.mask.nonzero()[0].tolist()[1:] if blocks else []
    return [row for row in rows if table.elements[row] in blocks and not table.is_preformatted[row]]


def _mask_protected_blocks(body: Body, rows: list[int]) -> BoolArray:
    """Return the subtrees at `rows`, without the controls in them, and the wrappers that add little text."""
    table = body.table
    is_inside = table.mask_subtrees(*rows)
    is_quotation = table.sum_subtrees(body.tag_groups == TagGroup.QUOTE) > 0
    is_wrapper = table.sum_subtrees(table.char_counts * is_inside) > _MIN_WRAPPED_SHARE * body.subtree_lengths
    return (is_inside | is_wrapper) & (~body.is_suspect | (is_wrapper & is_quotation))


def _find_bare_comments(body: Body) -> list[int]:
    """Return the rows from a byline to the end of the body, if a "Comments" heading follows that byline.

    Movable Type's themes put the comments in the post's container, and give them no class.
    """
    table = body.table
    for row in body.find_named_rows(BlockName.BYLINE):
        next_row = table.adjacent_text_rows[1][row]
        if (
            table.texts[row]
            and table.tags[next_row] in HEADING_TAGS
            and COMMENTS_HEADING.match(table.texts[next_row])
        ):
            return list(range(row, table.subtree_ends[table.parents[row]]))
    return []


def _is_panel(body: Body, row: int) -> bool:
    """Return whether a hidden block is a tab, a fold or a note, and not metadata, a copy or a dialog."""
    table = body.table
    subtree = slice(row, table.subtree_ends[row])
    if body.is_suspect[row] or "form" in table.tags[subtree]:
        return False
    if 2 * table.link_char_counts[subtree].sum() > body.subtree_lengths[row]:
        return False
    texts = [text for text in table.texts[subtree] if text]
    if (
        table.is_preformatted[subtree].any()
        or body.names.get(row, 0) & BlockName.PANEL
        or table.class_names[row].startswith("region ")
        or "td" in table.tags[subtree]
    ):
        return True
    follows_heading = (
        bool(texts) and table.tags[table.adjacent_text_rows[0][row]] in HEADING_TAGS and " " in texts[0]
    )
    return (follows_heading or any(text.endswith(SENTENCE_ENDINGS) for text in texts)) and body.first_rows[
        texts[0]
    ] >= row


def _find_paywall_notices(body: Body) -> list[int]:
    """Return the short notices. Some sites give a notice's class to the paid text as well."""
    table = body.table
    rows = body.find_named_rows(BlockName.PAYWALL) if table.elements else []
    short_rows = (row for row in rows if body.subtree_lengths[row] < _MAX_NOTICE_LENGTH)
    return [row for row in short_rows if is_paywall_notice(table.elements[row])]


def _find_page_links(body: Body) -> list[int]:
    """Return the rows of "Pages: 1 2 3" in a post that has several pages."""
    table = body.table
    rows = body.find_named_rows(BlockName.PAGE_LINKS)
    has_short_links = (
        body.is_block & (table.link_counts > 0) & (table.link_char_counts <= 8 * table.link_counts)
    )
    for row in has_short_links.nonzero()[0].tolist() if table.inline_spans else ():
        links = (element for element, _, _ in table.inline_spans[row])
        if _PAGE_NUMBERS.fullmatch(table.texts[row]) and any(map(_is_page_link, links)):
            rows.append(row)
    return rows


def _is_page_link(element: Element) -> bool:
    """Return whether a link's text is the page number in its URL. The first page's URL has no number."""
    href, number = element.attr("href") or "", element.text.strip().rpartition(" ")[2]
    if match := _PAGE_URL.search(href):
        return match[1] == number and not href.startswith("#")
    is_relative = "//" not in href and not href.startswith("#")
    return number == "1" and (is_relative or "page" in (element.attr("class") or ""))


def _find_responsive_copies(body: Body) -> list[int]:
    """Return the rows that repeat text for another size of screen. What an author repeats is kept."""
    table = body.table
    if not (responsive_rows := body.find_named_rows(BlockName.SCREEN_SIZE)):
        return []
    rows = (body.mask & (table.char_counts > 0)).nonzero()[0].tolist()
    paragraphs = [text for row in rows if len(text := table.texts[row]) > _MIN_COPY_LENGTH]
    if len(set(paragraphs)) == len(paragraphs):
        return []
    is_responsive = table.mask_subtrees(*responsive_rows)
    first_rows: dict[str, int] = {}
    copies = []
    for row in rows:
        original = first_rows.setdefault(table.texts[row], row)
        if original != row and (is_responsive[row] or is_responsive[original]) and table.tags[row] != "td":
            ancestors = set(islice(table.iter_path(row), 4)) ^ set(islice(table.iter_path(original), 4))
            is_distinct = len({table.class_names[ancestor] for ancestor in ancestors}) > 1
            if is_distinct and any(body.names.get(each, 0) & BlockName.SCREEN_SIZE for each in ancestors):
                copies.append(row)
    return copies
