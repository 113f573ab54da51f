"""Where a template locates the title and the body, and how it is stored."""

import json
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from layouts import LAYOUTS, build_html, build_paragraphs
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

from blogcrawl.extraction.extractor import extract_post
from blogcrawl.extraction.multi_post.splitting import split_posts
from blogcrawl.extraction.page import Page
from blogcrawl.extraction.template.induction import induce_template
from blogcrawl.extraction.template.template import Template

every_layout = pytest.mark.parametrize("layout", LAYOUTS)


@every_layout
def test_page_that_fits_is_extracted_with_high_confidence_and_no_classifier(layout):
    model = replace(MODEL, classifier=None)
    post = extract_post(build_page(NEW_POST, layout), model, [induce_sample(layout=layout)])
    assert (post.title, post.text, post.fits_template) == (get_title(NEW_POST), get_text(NEW_POST), True)
    assert post.region_confidence > 0.8


@every_layout
@pytest.mark.parametrize(
    ("body", "text"), [('<a href="//a.example">This</a>', "This"), ('<img src="a.png">', "")]
)
def test_post_of_one_link_or_image_fits(body, text, layout):
    post = extract_post(build_page(NEW_POST, layout, body=body), MODEL, [induce_sample(layout=layout)])
    assert (post.text, len(post.body_rows), post.fits_template) == (text, 1, True)


def test_untitled_post_has_no_title_and_a_lower_confidence():
    html = build_html(build_paragraphs(1), title="Towpath Diary").replace(
        '<h1 class="entry-title">Towpath Diary</h1>', ""
    )
    post = extract_post(Page(html, "https://towpath.example/1/"), MODEL, [induce_sample()])
    assert post.title == ""
    assert post.region_confidence < extract_new_post().region_confidence


def test_page_of_another_design_is_extracted_by_the_classifier():
    post = extract_post(build_page(NEW_POST, "unmarked"), MODEL, [induce_sample()])
    assert (post.text, post.fits_template) == (get_text(NEW_POST), False)


def test_second_template_applies_if_the_first_does_not_fit():
    options = {"layout": "unmarked", "suffix": PROMOTION}
    post = extract_post(build_page(NEW_POST, **options), MODEL, [induce_sample(), induce_sample(**options)])
    assert (post.text, post.fits_template) == (get_text(NEW_POST), True)


def test_sample_that_spans_a_redesign_loses_no_text():
    pages = [build_page(number, "flat" if number < 5 else "marked") for number in range(12)]
    templates = [induce_from_pages(pages)]
    assert [extract_post(each, MODEL, templates).text for each in pages] == list(map(get_text, range(12)))


def test_wrapper_that_the_author_wrote_is_not_the_body():
    template = induce_sample(layout="unmarked", prefix="<section>", suffix="</section>")
    page = build_page(NEW_POST, "unmarked", "<p>Hello.</p><section>", "</section>")
    assert extract_post(page, MODEL, [template]).text == "Hello.\n\n" + get_text(NEW_POST)


def test_order_of_the_sample_does_not_change_the_template():
    pages = [build_page(number, suffix=PROMOTION) for number in range(6)]
    assert induce_template(pages, MODEL) == induce_template(pages[::-1], MODEL)


def test_copies_of_one_post_give_no_template():
    assert induce_template([build_page(1), build_page(1)], MODEL) is None


def test_version_1_template_removes_its_junk_parts():
    values = {
        "version": 1,
        "body": [["div entry-content", "article post", "main", "body", "html"], None],
        "title": [["h1 entry-title", "header", "article post", "main", "body", "html"], None],
        "title_affixes": ["", " | Towpath Diary"],
        "stable_marks": ["entry-content", "entry-title", "post", "zq"],
        "junk_parts": ["div zq", "p>:sponsored"],
        "kept_parts": [],
        "traits": ["has a date"],
        "address_shapes": ["/*"],
        "menu": [],
        "confidence": 0.98,
    }
    page = build_page(NEW_POST, prefix="<p>Sponsored by boots</p>", suffix=PROMOTION)
    post = extract_post(page, MODEL, [Template.from_json(json.dumps(values))])
    assert (post.title, post.text) == (get_title(NEW_POST), get_text(NEW_POST))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"version": 3}, "version 3"),
        ({"body": None}, "malformed"),
        ({"body": [[""], None]}, "steps"),
        ({"body": [["div"], -1]}, "index -1"),
        ({"junk_parts": [1]}, "junk_parts"),
        ({"confidence": float("nan")}, "confidence nan"),
    ],
)
def test_malformed_template_raises_an_error_that_names_the_fault(changes, message):
    with pytest.raises(ValueError, match=message):
        Template.from_json(json.dumps(json.loads(induce_sample().to_json()) | changes))


MARKUP = (
    "<p>|</p>|<div class=entry-content>|<div class=share>|<div hidden>|</div>|<h1>|</h1>|<h2>|</h2>|<br>"
    "|<article id=a>|</article>|<a name=a>|<a href=#a>|<a href='//[x'>|</a>|<table><td>|<img src=x>|<ul><li>"
    "|<pre>|<div class=footnotes>|<button>|2024-03-09|7 March 2024|Pages: 1 2|Mud on the path.|— Ann"
).split("|")


@settings(
    max_examples=120, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
@given(st.lists(st.lists(st.sampled_from(MARKUP), max_size=20).map("".join), min_size=5, max_size=5))
def test_any_markup_gives_rows_of_the_posts_own_page(parts):
    pages = [Page(parts[0] + part + parts[1], "https://towpath.example/") for part in parts[2:]]
    templates = list(filter(None, [induce_template(pages, MODEL)]))
    posts = [extract_post(each, MODEL, templates) for each in [*pages, Page(parts[2], is_fragment=True)]]
    for post in posts + [post for _, post in split_posts(pages[0], MODEL, is_expected=True)]:
        assert post.page.table.has_content[post.body_rows].all()
        assert post.title_row not in post.body_rows.tolist()
