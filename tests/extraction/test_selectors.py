"""A user's CSS selectors, which override templates and the classifier."""

import pytest
from sample_blog import MODEL, build_page, get_text, induce_sample

from blogcrawl.extraction.extractor import extract_post
from blogcrawl.extraction.selectors import Selectors


def test_selectors_override_the_template():
    page = build_page(1, after='<p><b id="t">Mine</b> <span id="b">Just <i class="x">not</i> this</span></p>')
    post = extract_post(page, MODEL, [induce_sample()], Selectors(title="#t", body="#b", junk=".x"))
    assert (post.title, post.text, post.unmatched_selectors) == ("Mine", "Just this", ())


def test_selector_that_matches_nothing_is_reported_and_changes_nothing():
    post = extract_post(build_page(1), MODEL, (), Selectors(title="h1", body="#none"))
    assert (post.text, post.unmatched_selectors) == (get_text(1), ("body: #none",))


def test_invalid_selector_is_named_in_the_error():
    with pytest.raises(ValueError, match="'div >' is not a usable"):
        Selectors(body="div >")
