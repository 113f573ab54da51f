"""The lists of links that `extract()` collapses because they are far from the post."""

import pytest
from layouts import build_paragraphs

from blogcrawl import extract
from blogcrawl.extraction.html.table_options import TableOptions
from blogcrawl.extraction.page import Page

PROSE = build_paragraphs(1, 8)


def build_links(label, count=4):
    return "<ul>" + "".join(f'<li><a href="/{index}">{label}</a>' for index in range(count)) + "</ul>"


def build_html(body=PROSE, heading="<h1>Mill</h1>", footer=""):
    post = f"<div><div>{body}{build_links('Source')}</div></div>"
    after = f"{build_links('Tag')}{footer}<div>{build_links('Teaser')}</div><p>Printed in Leeds</p>"
    return f"{build_links('Menu')}<div>{heading}{build_links('Contents')}</div>{post}{after}"


def collect_texts(html, **options):
    return set(Page(html, table_options=TableOptions(is_focused=True, **options)).table.texts)


def test_only_lists_before_the_title_and_after_the_footer_of_the_post_are_collapsed():
    assert set(Page(build_html()).table.texts) - collect_texts(build_html()) == {"Menu", "Teaser"}


def test_long_list_directly_after_the_post_is_collapsed():
    assert "Tag" not in collect_texts(build_html().replace(build_links("Tag"), build_links("Tag", 30)))


@pytest.mark.parametrize("html", [build_html(body="<p>Short.</p>"), build_html(heading="<b>Mill</b>")])
def test_page_without_prose_or_title_has_every_row(html):
    assert collect_texts(html) == set(Page(html).table.texts)


def test_list_after_a_later_title_is_not_collapsed():
    html = build_html(footer=f"<div><h1>The post</h1></div>{build_links('Body')}")
    assert {"Body", "Teaser"} <= collect_texts(html)


def test_expanded_table_has_every_row():
    assert {"Menu", "Teaser"} <= collect_texts(build_html(), expanded="html")


def test_selector_reaches_a_distant_list():
    assert extract(build_html(), selectors={"body": "body > ul:first-child"}).text == "\n".join(["Menu"] * 4)
