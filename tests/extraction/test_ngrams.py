"""The n-gram hashes that stored weights of the stacked classifier refer to."""

import numpy as np
import pytest

from blogcrawl.extraction.classifiers.ngrams import (
    BUCKET_COUNT,
    abbreviate_texts,
    group_markup,
    hash_markup,
    hash_texts,
)
from blogcrawl.extraction.page import Page

WEIGHTS = np.random.default_rng(0).normal(size=(BUCKET_COUNT, 2))


@pytest.mark.parametrize("hash_strings", [hash_markup, hash_texts])
def test_score_of_a_string_does_not_depend_on_the_other_strings(hash_strings):
    strings = ["a", "", "Share this", "标签：旅行", "\ud800 lone surrogate", "z"]
    expected = np.hstack([hash_strings([string]).score(WEIGHTS) for string in strings])
    assert np.allclose(hash_strings(strings).score(WEIGHTS), expected)


def test_buckets_are_the_fibonacci_hashes_of_the_padded_string():
    def hash_ngram(ngram):
        return (int.from_bytes(ngram.rjust(4, b"\0"), "little") * 0x9E3779B1 % 2**32) >> 17

    assert hash_markup(["Nav"]).buckets.tolist() == [hash_ngram(b" \0 nav \0 "[i : i + 4]) for i in range(6)]
    assert hash_texts(["4 May"]).buckets.tolist() == [
        hash_ngram(b" \0 0 May \0"[i : i + 3]) for i in range(8)
    ]


def test_rows_with_equal_markup_share_a_group():
    table = Page("<p class=a>One<p>Two<p class=a>The third paragraph is long enough to be cut.").table
    strings, groups = group_markup(table)
    assert [strings[group].split() for group in groups[2:]] == [["<p", "a"], ["<p"], ["<p", "a"]]
    assert len(strings) == 4
    assert abbreviate_texts(table) == ["One", "Two", "The third paragraph cut."]
