"""Fitting the region model, and the examples that are derived for it."""

import numpy as np
import pytest

from blogcrawl import load_model
from blogcrawl.extraction.html.table import JUNK, POST
from blogcrawl.extraction.model import Model
from blogcrawl.extraction.page import Page
from blogcrawl.extraction.regions.model import load_region_model
from blogcrawl.extraction.regions.prediction import predict_region
from blogcrawl.extraction.text import join_rows
from blogcrawl.training.alignment import UNKNOWN, align_text, ignore_captions
from blogcrawl.training.estimators.region import fit_region_model
from blogcrawl.training.estimators.region_augmentation import move_junk_into_body
from blogcrawl.training.estimators.region_samples import RegionExample

MODEL = load_model()
WORDS = "river mill heron barley lock weir boots cloud apple sheep field path gate stile barge".split()


def build_sentence(*seed):
    return " ".join(np.random.default_rng(seed).choice(WORDS, 30)).capitalize() + "."


def build_example(number, *, has_list_in_text):
    first, last, title = build_sentence(number, 0), build_sentence(number, 1), f"Walk {WORDS[number % 15]}"
    item, note = (build_sentence(number, seed)[:24].strip() for seed in (2, 3))
    html = (
        f'<title>{title}</title><article><h1>{title}</h1><p class="by">By Ann</p><div><p>{first}</p>'
        f'<p>{last}</p><div class="k1"><a href="/{number}">{item}</a></div>'
        f'<div class="k2">{note}</div></div><p class="end">Share</p></article>'
    )
    # One of the two closing blocks is always junk, so that the row scorer has samples of both classes.
    text = f"{first}\n\n{last}\n\n{item if has_list_in_text else note}"
    page = Page(html, f"https://towpath.example/{number}/")
    return RegionExample.from_page(
        page, align_text(page.table, title, text)[0], title, text, MODEL.classifier
    )


@pytest.mark.parametrize("has_list_in_text", [True, False])
def test_fitted_model_follows_its_labels_on_a_new_page(has_list_in_text):
    new, *examples = (build_example(number, has_list_in_text=has_list_in_text) for number in range(221))
    model = Model(MODEL.classifier, fit_region_model(examples, []))
    region = predict_region(new.page, model.classifier, model.region)
    assert join_rows(new.page.table, region.body_rows) == new.text


def test_scorer_with_too_few_samples_remains_the_shipped_one():
    blog = [build_example(number, has_list_in_text=True) for number in range(3)]
    model = fit_region_model([], [blog])
    assert (model.blog_row, model.part) == (load_region_model().blog_row, load_region_model().part)


def test_moved_blocks_are_inside_the_container_and_still_junk():
    blog = [build_example(number, has_list_in_text=True) for number in range(4)]
    for original, copy in zip(blog, move_junk_into_body(blog, np.random.default_rng(3)), strict=True):
        table, row = copy.page.table, copy.page.table.texts.index("Share")
        assert (table.parents[row], copy.labels[row]) == (copy.containers[0], JUNK)
        assert join_rows(table, np.flatnonzero(copy.labels == POST)) == original.text
        assert original.page.document.select_one("article > .end") is not None


def test_simplified_example_keeps_the_label_of_each_row():
    example, random = build_example(1, has_list_in_text=False), np.random.default_rng(0)
    labels = dict(zip(example.page.table.texts, example.labels, strict=True))
    copies = [example.simplify(random) for _ in range(30)]
    for copy in copies:
        table = copy.classified.table
        assert [labels[table.texts[row]] for row in table.text_rows] == copy.labels[table.text_rows].tolist()
        assert (table.subtree_ends <= table.subtree_ends[table.parents]).all()
    assert len({len(copy.labels) for copy in copies}) > 2


def test_caption_that_a_corpus_omits_is_not_labelled_junk():
    first, last = build_sentence(0), build_sentence(1)
    table = Page(
        f"<div><p>{first}</p><figure>The weir</figure><p>{last}</p></div><figure>Logo</figure>"
    ).table
    labels = ignore_captions(table, align_text(table, None, f"{first} {last}")[0])
    assert labels[table.text_rows].tolist() == [POST, UNKNOWN, POST, JUNK]
