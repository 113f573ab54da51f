"""The reproduction of version 1's rows, and the migration of its labels."""

import pytest

from blogcrawl.extraction.html.table import POST, TITLE
from blogcrawl.extraction.page import Page
from blogcrawl.extraction.selectors import Selectors
from blogcrawl.extraction.version1.labels import migrate_labels
from blogcrawl.extraction.version1.rows import read_row_texts


def test_read_row_texts_keeps_the_rules_that_version_2_changed():
    html = "<title>Mill</title><nav>Home</nav><p>10<sup>6</sup> <button>weirs</button><i class=ad>Buy</i>"
    assert read_row_texts(html) == ["", "106", "weirs", "Buy", "Mill"]
    assert read_row_texts(html, selectors=Selectors(junk=".ad")) == ["", "106", "weirs", "Mill"]


@pytest.mark.parametrize(
    ("html", "post_ids", "expected"),
    [
        # lxml's IDs: html 0, body 1, h1 2. It inserts neither <head> nor <tbody>.
        ("<h1>Mill</h1><table><tr><td>Mud<td>Mud<td>Rain</table>", [6, 7], [None, "Mud", "Rain"]),
        # A browser moves the paragraph before the table.
        ("<h1>Mill</h1><table><tr><td>Menu</td></tr><p>Mud</p></table>", [6], ["Mud", None]),
        # Version 1 had three rows for this paragraph.
        ("<h1>Mill</h1><p>A <button>weir</button> is a dam</p><p>Menu", [3], ["A weir is a dam", None]),
    ],
)
def test_migrate_labels_labels_the_same_text(html, post_ids, expected):
    table = Page(html).table
    labels = migrate_labels(html, {TITLE: [2], POST: post_ids}, table)
    title_row, *rows = table.text_rows
    assert labels[title_row] == TITLE
    assert [table.texts[row] if labels[row] == POST else None for row in rows] == expected
