"""Which parts of a post's container a template removes, and which it keeps."""

from dataclasses import replace

import numpy as np
import pytest
from layouts import LAYOUTS, WORDS, build_paragraphs, build_sentence
from sample_blog import (
    MODEL,
    NEW_POST,
    PROMOTION,
    build_page,
    extract_new_post,
    get_text,
    get_title,
    induce_from_pages,
    induce_sample,
)

from blogcrawl.extraction.entry import SourceEntry
from blogcrawl.extraction.extractor import extract_post
from blogcrawl.extraction.page import Page
from blogcrawl.extraction.template.induction import induce_template

every_layout = pytest.mark.parametrize("layout", LAYOUTS)
JUNK_PREFIXES = {
    "view counter": '<div class="k7">{n}04 views</div>',
    "relative date": '<p class="k7">Updated {n} days ago</p>',
    "byline": '<span class="k7">Eingetragen von Ann am {n}.03.2024</span>',
    "bare date": "<p>{n} March 2024</p>",
    "age warning": '<aside class="k7"><p>This post is {n} years old, and may be out of date.</p></aside>',
    "contents": '<div class="k7"><b>Inhalt</b><ul><li><a href="#a">{words}</a>'
    '<li><a href="#b">End</a></ul></div>',
}
JUNK_SUFFIXES = {
    "promotion": PROMOTION,
    "related posts": '<div class="k7"><h3>Lee más</h3><ul><li><a href="/walk-{n}/">{words}</a></ul></div>',
    "share labels": '<div class="k7"><a href="//a.example/?u={n}">Facebook</a>'
    ' <a href="//b.example">E-mail</a></div>',
    "comment credit": '<a href="//c.example">comments powered by <span>Disqus</span></a>',
    "view counter": "<div>阅读量 {n}7</div>",
    "bare byline": "<p>Posted by Ann at March {n}, 2024 10:15 AM</p>",
}


@every_layout
@pytest.mark.parametrize("kind", JUNK_PREFIXES)
def test_recurring_junk_before_the_text_is_removed(kind, layout):
    assert extract_new_post(layout=layout, prefix=JUNK_PREFIXES[kind]).text == get_text(NEW_POST)


@every_layout
@pytest.mark.parametrize("kind", JUNK_SUFFIXES)
def test_recurring_junk_after_the_text_is_removed(kind, layout):
    assert extract_new_post(layout=layout, suffix=JUNK_SUFFIXES[kind]).text == get_text(NEW_POST)


@every_layout
def test_recurring_heading_that_links_to_itself_is_kept(layout):
    post = extract_new_post(layout=layout, prefix='<h2 id="why"><a class="k7" href="#why">Why</a></h2>')
    assert post.text == f"Why\n\n{get_text(NEW_POST)}"


@every_layout
def test_recurring_heading_and_sign_off_are_kept(layout):
    post = extract_new_post(
        layout=layout, prefix="<h2>The route</h2>", suffix="<p>Happy walking!</p>" + PROMOTION
    )
    assert post.text == f"The route\n\n{get_text(NEW_POST)}\n\nHappy walking!"


@pytest.mark.parametrize(
    "suffix",
    ['<pre class="k7">cite(walk)</pre>', '<figure class="k7"><figcaption>cite(walk)</figcaption></figure>'],
)
def test_recurring_code_and_captions_are_kept(suffix):
    assert extract_new_post(suffix=suffix).text == f"{get_text(NEW_POST)}\n\ncite(walk)"


@pytest.mark.parametrize(("layout", "labels"), [("unmarked", ["[1]", "[2]", "[3]"]), ("marked", ["Map:"])])
def test_references_that_end_every_post_are_kept(layout, labels):
    def build_citing_page(number):
        link = f'<a href="//a.example">The walker’s atlas, under {WORDS[number]}</a>'
        return build_page(number, layout, suffix="".join(f"<p>{label} {link}</p>" for label in labels))

    template = induce_from_pages(list(map(build_citing_page, range(8))))
    lines = [f"{label} The walker’s atlas, under {WORDS[9]}" for label in labels]
    assert extract_post(build_citing_page(9), MODEL, [template]).text == "\n\n".join([get_text(9), *lines])


def test_paragraph_that_a_full_text_feed_lacks_is_removed():
    assert extract_new_post(in_feed=True, prefix="<p>A diary of walks.</p>").text == get_text(NEW_POST)


def test_learned_date_line_does_not_remove_the_authors_first_line():
    template = induce_sample(prefix="<p>9 March 2024</p>")
    page = build_page(NEW_POST, prefix="<p>9 March 2024</p><p>In 1999 we moved.</p>")
    assert extract_post(page, MODEL, [template]).text == "In 1999 we moved.\n\n" + get_text(NEW_POST)


def test_comments_without_class_names_after_a_byline_are_removed():
    byline = '<p class="posted">Posted by Ann at March {n}, 2024</p><h2>Comments</h2>'
    page = build_page(NEW_POST, "flat", suffix=byline + build_paragraphs("comment", 4))
    assert extract_post(page, MODEL, [induce_sample(layout="flat", suffix=byline)]).text == get_text(NEW_POST)


def test_date_and_signature_in_the_posts_run_of_lines_are_removed():
    def build_run_page(number):
        lines = [f"2024/3/{number % 28 + 1}", build_sentence(number), build_sentence(-number), "— Ann"]
        return build_page(number, body="<br>".join(lines))

    post = extract_post(
        build_run_page(NEW_POST), MODEL, [induce_from_pages(list(map(build_run_page, range(1, 9))))]
    )
    assert (post.title, post.text) == (
        get_title(NEW_POST),
        f"{build_sentence(NEW_POST)}\n{build_sentence(-NEW_POST)}",
    )


def test_second_container_that_no_sample_page_has_is_kept():
    suffix = f'</div><div class="entry-more">{build_paragraphs("more", 1)}'
    post = extract_post(build_page(NEW_POST, suffix=suffix), MODEL, [induce_sample()])
    assert post.text == f"{get_text(NEW_POST)}\n\n{build_sentence('more 0')}"


@pytest.mark.parametrize(
    "links",
    [
        '<div class="page-links">Seiten: <span>1</span> <a href="/walk/2/">2</a></div>',
        '<p>Pages: 1 <a href="/walk/2/">2</a> <a href="/walk/3/">3</a></p>',
        '<p>Pages: <a href="/?p=7">1</a> <a href="/?p=7&page=2">2</a> 3</p>',
        '<p>Pages: <a href="/walk/">1</a> 2</p>',
    ],
)
@pytest.mark.parametrize("has_template", [True, False])
def test_page_numbers_are_removed(links, has_template):
    templates = [induce_sample()] if has_template else []
    assert extract_post(build_page(NEW_POST, suffix=links), MODEL, templates).text == get_text(NEW_POST)


def test_small_print_named_footnote_is_not_in_the_text():
    assert extract_new_post(after='<div class="footnote"><p>Made by Ann.</p></div>').text == get_text(
        NEW_POST
    )


def test_numbered_links_to_sources_are_kept():
    links = '<p>Sources: <a href="//a.example/x">1</a> <a href="//b.example/y">2</a></p>'
    assert extract_post(build_page(NEW_POST, suffix=links), MODEL, [induce_sample()]).text.endswith("1 2")


@pytest.mark.parametrize("suffix", [PROMOTION, '<div class="sharedaddy"><h3>Share this:</h3></div>'])
def test_fragment_has_the_text_of_its_page(suffix):
    body = build_paragraphs(NEW_POST) + '<ul><li><a href="//a.example">Locks</a></ul><p hidden>Ann</p>'
    templates = [induce_sample(suffix=PROMOTION)]
    page = build_page(NEW_POST, body=body, suffix=suffix)
    fragment = Page(body + suffix, page.url, SourceEntry(get_title(NEW_POST)), is_fragment=True)
    expected, actual = (extract_post(each, MODEL, templates) for each in (page, fragment))
    assert (actual.title, actual.text) == (expected.title, expected.text)
    assert actual.text.endswith("\n\nLocks")


@pytest.mark.parametrize(
    ("markup", "is_removed"),
    [
        ('<ul id="k7"><li><a href="#a">{0} section</a><li><a href="#b">{1} section</a></ul>', True),
        ('<ul id="k7"><li><a href="/a">{0} section</a><li><a href="/b">{1} section</a></ul>', False),
        ("<p>Posted from {0} lock.</p>", True),
        ("<p>Walked from {0} lock, 3 km.</p>", False),
    ],
)
def test_contents_and_bylines_are_removed_even_if_the_part_scorer_keeps_everything(markup, is_removed):
    trees = MODEL.region.part.trees
    scorer = replace(MODEL.region.part, trees=replace(trees, leaf_values=np.full_like(trees.leaf_values, -1)))
    model = replace(MODEL, custom_region=replace(MODEL.region, part=scorer))
    *pages, new_page = (build_page(number, prefix=markup.format(*WORDS[number:])) for number in range(9))
    text = extract_post(new_page, model, [induce_template(pages, model)]).text
    assert text.endswith(get_text(8))
    assert (text == get_text(8)) == is_removed


@every_layout
def test_link_cards_that_the_author_embeds_in_some_posts_are_kept(layout):
    def build_page_with_card(number):
        link = f'<a href="//code.example/{number}">{WORDS[number]}/{WORDS[number + 9]}</a>'
        card = f'<div class="k8"><p>{link}</p><p>{build_sentence(-number, 8)}</p></div>'
        return build_page(number, layout, suffix=card if number % 2 else "")

    template = induce_from_pages(list(map(build_page_with_card, range(8))))
    assert extract_post(build_page_with_card(9), MODEL, [template]).text.endswith(build_sentence(-9, 8))


def test_paragraphs_with_numbers_that_start_with_the_same_word_are_kept():
    def build_opening(number):
        return f"Today we walked {number + 3} km, as we do on most days. {build_sentence(-number, 12)}"

    *pages, new_page = (build_page(number, prefix=f"<p>{build_opening(number)}</p>") for number in range(5))
    assert (
        extract_post(new_page, MODEL, [induce_from_pages(pages)]).text
        == f"{build_opening(4)}\n\n{get_text(4)}"
    )


def test_heading_with_an_empty_anchor_is_kept():
    post = extract_new_post(prefix='<h2><a class="k7" href="#route"></a>The route</h2>')
    assert post.text == f"The route\n\n{get_text(NEW_POST)}"


def test_unclosed_table_of_contents_keeps_the_post():
    page = build_page(NEW_POST, prefix='<div id="toc">')
    assert extract_post(page, MODEL, [induce_sample()]).text == get_text(NEW_POST)


@pytest.mark.parametrize("heading", ['<div class="title">{}</div>', "<h3>{}</h3>"])
def test_title_comes_from_title_element_if_the_page_shows_only_section_headings(heading):
    def build_untitled_page(number):
        section = heading.format(f"{number + 1}. About {WORDS[number]}")
        body = "".join(f"<p>{paragraph}</p>" for paragraph in get_text(number).split("\n\n"))
        return Page(f"<title>Walk {number} | Field notes</title><div id=main>{body}{section}{body}</div>")

    template = induce_from_pages(list(map(build_untitled_page, range(8))))
    assert extract_post(build_untitled_page(9), MODEL, [template]).title == "Walk 9"
