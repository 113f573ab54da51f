"""The node table: rows, options, line splitting and identity."""

import pickle

import numpy as np
import pytest

from blogcrawl import extract
from blogcrawl.extraction.html.css import select_elements
from blogcrawl.extraction.page import Page
from blogcrawl.extraction.text import join_rows

HTML = """<nav><a href="/">Home</a></nav><main><h1>Mill</h1><div class="text">4 May<br><b>Mud<br><br>Rain</b>
<br><a href="/ann">Ann</a><p>Heron <i class="ad">Buy</i></p>Bye<br>now</div></main>
<div id="comments"><p>Nice</p><footer>Bob</footer></div>"""


def get_texts(page):
    return [text for text in page.table.texts if text]


def get_whole_text(page):
    return join_rows(page.table, page.table.text_rows)


def test_menu_and_comments_are_collapsed_rows():
    table = Page(HTML).table
    assert [table.elements[row].text for row in np.flatnonzero(table.is_collapsed)] == ["Home", "NiceBob"]
    assert not table.has_content[table.is_collapsed].any()


def test_expanded_option_gives_rows_to_the_whole_subtree():
    texts = get_texts(Page(HTML).with_table_options(expanded="#comments"))
    assert texts == [*get_texts(Page(HTML)), "Nice", "Bob"]


def test_excluded_option_omits_block_and_inline_elements():
    texts = get_texts(Page(HTML).with_table_options(excluded="h1, .ad"))
    assert texts == ["4 May\nMud\n\nRain\nAnn", "Heron", "Bye\nnow"]


def test_split_lines_gives_each_line_a_row_and_keeps_the_text():
    page = Page(HTML)
    split_page, source_rows = page.split_lines(page.table.text_rows)
    table = split_page.table
    assert get_texts(split_page) == ["Mill", "4 May", "Mud", "Rain", "Ann", "Heron Buy", "Bye", "now"]
    assert get_whole_text(split_page) == get_whole_text(page)
    assert table.link_char_counts[table.texts.index("Ann")] == 3
    assert page.table.texts[source_rows[table.texts.index("now")]] == "Bye\nnow"


def test_split_lines_keeps_the_separators_of_list_items_cells_and_images():
    page = Page(
        "<ul><li><p>a<br>b</p><li><p>c</p></ul><table><tr><td><p>d<br>e</p><td><p>f</p></table>"
        "<p>g<br><img src=x.png><br>h</p>"
    )
    table = page.split_lines(page.table.text_rows)[0].table
    assert join_rows(table, table.text_rows) == "a\nb\nc\n\nd\ne\tf\n\ng\n\nh"


def test_split_lines_of_a_block_makes_the_lines_its_children():
    page = Page("<ul><li>a<br>b<li>c</ul>")
    split_page, _ = page.split_lines(page.table.text_rows)
    assert split_page.table.parents.tolist() == [0, 0, 1, 2, 3, 3, 2]
    assert split_page.table.subtree_ends.tolist() == [7, 7, 7, 6, 5, 6, 7]
    assert get_whole_text(split_page) == "a\nb\nc"


def test_each_row_has_a_distinct_node_id():
    page, _ = Page(HTML).split_lines(Page(HTML).table.text_rows)
    node_ids = [page.node_ids[page.table.get_node(row)] for row in range(len(page.table))]
    assert node_ids == sorted(set(node_ids))


def test_pickled_page_rebuilds_the_same_table():
    page = Page(HTML).with_table_options(excluded=".ad")
    page, _ = page.split_lines(page.table.text_rows)
    assert pickle.loads(pickle.dumps(page)).table.texts == page.table.texts


@pytest.mark.parametrize("css", ["table > tr > td.a", "td:contains('Mud')", "td[class!=b]", "TD.a"])
def test_selector_written_for_lxml_still_matches(css):
    document = Page("<table><tr><td class=a>Mud<td class=b>Rain</table>").document
    assert [element.text for element in select_elements(document, css)] == ["Mud"]


@pytest.mark.parametrize(
    ("content_type", "codec"), [("text/html; charset=KOI8-R", "koi8-r"), ("text/html; charset=x", "utf-8")]
)
def test_bytes_are_decoded_by_a_known_header_charset(content_type, codec):
    assert get_texts(Page("<p>Дождь".encode(codec), headers={"content-type": content_type})) == ["Дождь"]


@pytest.mark.parametrize("encode", [str, str.encode, lambda html: html.encode("utf-16")])
def test_has_closing_tag_is_false_for_a_truncated_page(encode):
    html = "<body><p>Mud</p></BODY></html>"
    assert Page(encode(html)).has_closing_tag
    assert not Page(encode(html[:12])).has_closing_tag


def test_only_the_latest_post_keeps_its_tree():
    first, second = extract(HTML), extract(HTML)
    assert ["document" in vars(post.page) for post in (first, second)] == [False, True]
    assert first.markdown == second.markdown
