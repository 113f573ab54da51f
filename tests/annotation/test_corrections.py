"""An annotated page is extracted as annotated, and its corrections change only the rows that they match."""

import random

import numpy as np
import pytest
from blog_server import make_post
from labelling import build_annotation, correct_model

from blogcrawl import extract, load_model
from blogcrawl.extraction.corrections.labels import build_title, expand_page
from blogcrawl.extraction.html.table import JUNK, POST, TITLE
from blogcrawl.extraction.model import save_model
from blogcrawl.extraction.page import Page
from blogcrawl.extraction.text import join_rows
from blogcrawl.resources import SAMPLES
from blogcrawl.training.annotations import Annotation
from blogcrawl.training.corrections.layouts import LabelledPost, fit_layouts
from blogcrawl.training.corrections.verification import verify_site

BLOG = "https://walks.example/"
ADVERT = "The walks in these notes are also collected in a book, which the village shop will gladly sell you."
BASE = load_model()


def render_page(number, before="", middle="", after="", footer="", name="Walks"):
    """Each argument is markup, in which {0} is a paragraph that no other page has."""
    post, extra = make_post(number), make_post(number + 500).paragraphs[0]
    first, second, third, fourth = (f"<p>{paragraph}</p>" for paragraph in post.paragraphs)
    body = f"{before}{first}{second}{middle}{third}{fourth}{after}"
    return f"""<title>{post.title} | {name}</title><meta property="og:type" content="article">
        <header class="site"><a href="/">{name}</a></header><article class="post">
        <h1 class="entry-title">{post.title}</h1><h2 class="summary">Day {number} of the trip</h2>
        <div class="entry-content">{body}</div></article><footer>{footer}</footer>""".format(extra)


def annotate_page(number, extra_lines=(), blog=BLOG, **parts):
    post = make_post(number)
    url = blog and f"{blog}walk-{number}/"
    return build_annotation(
        render_page(number, **parts), url, post.title, [*post.paragraphs, *extra_lines], blog
    )


def extract_text(model, number, blog=BLOG, **parts):
    return extract(render_page(number, **parts), blog and f"{blog}walk-{number}/", model).text


@pytest.mark.parametrize("has_url", [True, False])
def test_annotated_page_is_reproduced_whatever_its_labels(tmp_path, has_url):
    generator, annotations = random.Random(0), []
    for file in sorted(SAMPLES.rglob("*.html")):
        page = expand_page(
            Page(file.read_bytes(), f"https://{file.relative_to(SAMPLES)}" if has_url else None)
        )
        labels = np.array(generator.choices([JUNK, POST, TITLE], [10, 10, 1], k=len(page.table)))
        annotations.append(Annotation(page, labels * page.table.has_content))
    save_model(correct_model(BASE, annotations), path := tmp_path / "corrected.model")
    for annotation in annotations:
        page, labels = annotation.page, annotation.labels
        post = extract(page.html, page.url, path)
        expected_text = join_rows(page.table, np.flatnonzero(labels == POST))
        assert (post.rejection, post.title, post.text) == (None, build_title(page, labels), expected_text)


@pytest.mark.parametrize(
    ("parts", "page_count"),
    [
        ({"middle": '<p class="book">{0}</p>'}, 1),
        ({"middle": '<p><span class="book">{0}</span></p>'}, 1),
        ({"middle": f"<p>{ADVERT}</p>"}, 1),
        ({"middle": "<p>Our sponsor says: {0}</p>"}, 2),
        ({"after": "<p>{0}</p>"}, 2),
        ({"before": "<p>{0}</p>"}, 2),
        ({"after": "<h3>From the archive</h3><p>{0}</p><blockquote>{0}</blockquote>"}, 1),
    ],
)
def test_junk_that_markup_text_or_position_explains_is_removed_from_other_posts(parts, page_count):
    model = correct_model(BASE, [annotate_page(number, **parts) for number in range(page_count)])
    assert extract_text(BASE, 9, **parts) != make_post(9).text
    assert extract_text(model, 9, **parts) == make_post(9).text


@pytest.mark.parametrize("position", ["before", "middle", "after"])
def test_unexplained_junk_changes_only_its_own_page_and_is_reported(position):
    parts = {position: "<p>{0}</p>"}
    model = correct_model(BASE, annotations := [annotate_page(1, **parts)])
    assert extract_text(model, 1, **parts) == make_post(1).text
    assert make_post(509).paragraphs[0] in extract_text(model, 9, **parts)
    [report] = verify_site(model.corrections.sites[0], annotations, BASE, model)
    assert (report["was_correct"], report["is_reproduced"]) == (False, True)
    assert [(row["text"], row["annotated"]) for row in report["corrections"] if not row["generalised"]] == [
        (make_post(501).paragraphs[0], "Junk")
    ]


def test_explained_correction_is_not_reported_as_ungeneralised():
    model = correct_model(BASE, annotations := [annotate_page(1, middle='<p class="book">{0}</p>')])
    [report] = verify_site(model.corrections.sites[0], annotations, BASE, model)
    assert make_post(501).paragraphs[0] in [row["text"] for row in report["corrections"]]
    assert all(row["generalised"] for row in report["corrections"])


@pytest.mark.parametrize(
    "parts", [{"after": '<div class="comments"><p>{0}</p></div>'}, {"after": '<div class="share">{0}</div>'}]
)
def test_text_that_looked_like_junk_is_added_to_other_posts(parts):
    model = correct_model(BASE, [annotate_page(1, make_post(501).paragraphs[:1], **parts)])
    assert extract_text(model, 9, **parts) == f"{make_post(9).text}\n\n{make_post(509).paragraphs[0]}"


@pytest.mark.parametrize(
    ("lost_lines", "is_trusted"), [(["A note."], True), (["A note.", "A quote."], False)]
)
def test_classifier_that_loses_several_kinds_of_text_is_not_trusted(lost_lines, is_trusted):
    middle = '<p class="note">A note.</p><blockquote class="quote">A quote.</blockquote>'
    annotation = annotate_page(1, ["A note.", "A quote."], middle=middle)
    table, labels = annotation.page.table, annotation.labels
    classified = np.where(np.isin(table.texts, lost_lines), JUNK, labels)
    [layout] = fit_layouts([LabelledPost(annotation.page, labels, classified, None, table)], BASE.region)
    assert layout.trusts_classifier == is_trusted


def test_first_line_of_loose_text_is_removed_from_other_posts():
    def render_loose(number):
        lines = [f"Filed by Ann on day {number}", *make_post(number).paragraphs]
        return f'<h1>Walk {number}</h1><div class="entry">{"<br>".join(lines)}</div>', f"{BLOG}{number}/"

    model = correct_model(BASE, [build_annotation(*render_loose(1), "Walk 1", make_post(1).paragraphs)])
    assert extract(*render_loose(9), model).text == "\n".join(make_post(9).paragraphs)


def test_title_position_is_carried_over():
    annotation = build_annotation(
        render_page(1), f"{BLOG}walk-1/", "Day 1 of the trip", make_post(1).paragraphs
    )
    assert (
        extract(render_page(9), f"{BLOG}walk-9/", correct_model(BASE, [annotation])).title
        == "Day 9 of the trip"
    )


def test_later_edit_of_an_annotated_page_is_extracted():
    model = correct_model(BASE, [annotate_page(1, after="<p>{0}</p>")])
    text = extract_text(model, 1, middle="<p>An update.</p>", after="<p>{0}</p>")
    assert text.replace("An update.\n\n", "") == make_post(1).text != text


@pytest.mark.parametrize(
    ("blog", "other_blog"),
    [
        (BLOG, "https://other.example/"),
        (BLOG, "https://walks.example:8443/"),
        (f"{BLOG}ann/", f"{BLOG}anne/"),
        (BLOG, None),
        (None, "https://other.example/"),
    ],
)
def test_another_blog_with_the_same_theme_is_unchanged(blog, other_blog):
    parts = {"middle": f"<p>{ADVERT}</p>"}
    model = correct_model(BASE, [annotate_page(1, blog=blog, **parts)])
    assert ADVERT not in extract_text(model, 9, blog, **parts) + extract_text(model, 9, None, **parts)
    assert ADVERT in extract_text(model, 9, other_blog, name="Other", **parts)


@pytest.mark.parametrize("evidence", ["second page", "post"])
def test_page_labelled_all_junk_rejects_pages_of_its_kind_only(evidence):
    second_page = build_annotation(render_page(2), f"{BLOG}digest/week-three/")
    other = annotate_page(2) if evidence == "post" else second_page
    model = correct_model(BASE, [build_annotation(render_page(1), f"{BLOG}digest/week-one/"), other])
    urls = [f"{BLOG}digest/week-two/", f"{BLOG}walk-9/", "https://other.example/digest/week-two/"]
    posts = [extract(render_page(9), url, model) for url in urls]
    assert not posts[0].is_post
    assert [post.assessment.override is False for post in posts] == [True, False, False]


@pytest.mark.parametrize(("directory", "is_generalised"), [("posts", False), ("tag", True)])
def test_single_page_labelled_all_junk_rejects_similar_pages_only_if_it_is_a_listing(
    directory, is_generalised
):
    urls = [f"{BLOG}{directory}/{slug}/" for slug in ("first-walk", "second-walk")]
    model = correct_model(BASE, annotations := [build_annotation(render_page(1), urls[0])])
    overrides = [
        extract(render_page(index), url, model).assessment.override for index, url in enumerate(urls, 1)
    ]
    assert overrides == [False, False if is_generalised else None]
    [report] = verify_site(model.corrections.sites[0], annotations, BASE, model)
    assert report["page_type_generalised"] == is_generalised


def test_post_annotation_overrides_only_the_error_that_its_page_resembles():
    html = "<h1>{}</h1><div><p>The gate to the upper field was locked again.</p></div>"
    url, title, text = f"{BLOG}locked/", "Access denied", "The gate to the upper field was locked again."
    assert extract(html.format(title), url).rejection == "bot wall"
    model = correct_model(BASE, [build_annotation(html.format(title), url, title, [text])])
    post = extract(html.format(title), url, model)
    assert (post.rejection, post.title, post.text) == (None, title, text)
    assert extract(html.format("Page not found"), url, model).rejection == "not found"


def test_post_of_one_paragraph_does_not_shorten_longer_posts():
    post = make_post(1)
    model = correct_model(
        BASE, [build_annotation(render_page(1), f"{BLOG}walk-1/", post.title, post.paragraphs[1:2])]
    )
    assert extract_text(model, 9) == make_post(9).text
