"""Derives a blog whose theme puts junk inside the body from one whose theme puts it beside the body."""

import zlib
from collections import Counter
from collections.abc import Sequence

import numpy as np
from turbohtml import Element

from blogcrawl.extraction.html.table import JUNK, POST, TEXT_RUN
from blogcrawl.extraction.page import Page
from blogcrawl.training.alignment import UNKNOWN, align_text
from blogcrawl.training.estimators.region_samples import RegionExample

_MAX_BLOCK_LENGTH = 600
_PAGE_SHARES = (1.0, 1.0, 0.6, 0.25)  # Some junk, such as a warning on old posts, is only on some pages.


def move_junk_into_body(blog: Sequence[RegionExample], random: np.random.Generator) -> list[RegionExample]:
    """Return copies of the posts in which the blocks beside the container are its first and last children.

    The moved blocks may have their class names scrambled or removed, in the same way on every page.
    """
    counts = int(random.integers(3)), int(random.integers(1, 3))
    name_style = ("kept", "scrambled", "scrambled", "removed")[random.integers(4)]
    # Blocks without class names are recognisable only if most pages have them.
    page_share = 1 if name_style == "removed" else random.choice(_PAGE_SHARES)
    counts_by_text = Counter(text for post in blog for text in set(post.classified.table.texts))
    recurring_texts = {text for text, count in counts_by_text.items() if 2 * count > len(blog)}
    copies = []
    for post in blog:
        if post.page and random.random() < page_share:
            page = Page(
                _build_html(post, post.page, counts, name_style, recurring_texts),
                post.page.url,
                post.page.entry,
            )
            labels, _ = align_text(page.table, post.title, post.text or "")
            if POST in labels:
                post = RegionExample.from_page(page, labels, post.title, post.text, post.classifier)
        copies.append(post)
    return copies


def _build_html(
    post: RegionExample, page: Page, counts: tuple[int, int], name_style: str, recurring_texts: set[str]
) -> str:
    table, container_row = page.table, post.containers[0]
    has_other_text = table.sum_subtrees((post.labels != JUNK) & (post.labels != UNKNOWN)) > 0
    is_unique = [text not in recurring_texts for text in table.texts]
    mass = table.sum_subtrees(table.char_counts * is_unique * post.classified.post)
    lengths = post.label_lengths[1]
    # A summary that resembles the post is junk only because of its position.
    is_movable = (
        ~has_other_text & has_other_text[table.parents] & (2 * mass < lengths) & (lengths < _MAX_BLOCK_LENGTH)
    )
    rows = [
        row for row in np.flatnonzero(is_movable).tolist() if table.tags[row] not in (TEXT_RUN, "td", "tr")
    ]
    leading_rows = [row for row in reversed(rows) if row < container_row][: counts[0]]
    trailing_rows = [row for row in rows if row >= table.subtree_ends[container_row]][: counts[1]]
    copy = Page(page.html, headers=page.headers)  # The original's tree must not change.
    elements = copy.table.elements
    for row in leading_rows:
        elements[container_row].insert(0, elements[row])
    for row in trailing_rows:
        elements[container_row].append(elements[row])
    for row in leading_rows + trailing_rows if name_style != "kept" else ():
        for element in (elements[row], *elements[row].select("*")):
            _replace_names(element, is_removed=name_style == "removed")
    return copy.document.serialize()


def _replace_names(element: Element, *, is_removed: bool) -> None:
    names = [] if is_removed else (element.attr("class") or "").split()
    element.attrs["class"] = " ".join(f"x{zlib.crc32(name.encode(errors='replace')):x}" for name in names)
    element.attrs["id"] = ""
