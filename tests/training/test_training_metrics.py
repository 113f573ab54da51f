"""The measures of the training report, and its marking of wrong text."""

import numpy as np
import pytest

from blogcrawl.training.differences import mark_differences
from blogcrawl.training.metrics import BlogScore, PageScore, compute_text_f1, summarize_blogs, summarize_pages


@pytest.mark.parametrize(
    ("actual", "expected", "f1"),
    [
        ("A b, c d!", "a b c d", 1),
        ("a b c d e", "a b c d", 2 / 3),
        ("a b", "a b", 1),
        ("", "a", 0),
        ("ﬁ 茶壶", "fi 茶 壶", 1),
    ],
)
def test_text_f1_compares_shingles_of_four_words(actual, expected, f1):
    assert compute_text_f1(actual, expected) == pytest.approx(f1)


def test_label_scores_follow_the_confusion_matrix_and_absent_labels_are_none():
    score = PageScore(0, np.array([[6, 0, 2], [0, 0, 0], [0, 0, 2]]), 0.99, False, 3, 2)
    summary = summarize_pages([score])
    assert summary["classes"] == {
        "Junk": {"precision": 1, "recall": 0.75, "f": 0.8571},
        "Title": {"precision": None, "recall": None, "f": None},
        "Post": {"precision": 0.5, "recall": 1, "f": 0.6667},
    }
    assert (summary["snippet_f1"], summary["perfect"]) == (0.75, 0)


@pytest.mark.parametrize(
    ("perfect_count", "false_count", "clean", "broken"),
    [(95, 2, 1, 0), (94, 0, 0, 0), (100, 3, 0, 0), (50, 25, 0, 0), (49, 0, 0, 1), (100, 26, 0, 1)],
)
def test_blog_is_clean_or_broken_at_the_documented_limits(perfect_count, false_count, clean, broken):
    scores = BlogScore(100, 100, perfect_count, false_count).to_json()
    assert (scores["clean"], scores["broken"]) == (clean, broken)


def test_blog_summary_averages_shares_and_sums_counts():
    summary = summarize_blogs([BlogScore(90, 90, 90, 1), BlogScore(10, 5, 2, 3)])
    assert summary == {
        "blogs": 2,
        "posts": 100,
        "found": 0.75,
        "false": 4,
        "perfect": 0.6,
        "clean": 0.5,
        "broken": 1,
    }


def test_only_text_that_the_other_lacks_is_marked():
    expected = "The kiln took eleven hours. 窯は熱い。Two of the bowls cracked."
    actual = f"Share this! {expected} Share this!"
    assert mark_differences(actual, expected) == [
        ("Share this! ", True),
        (f"{expected} ", False),
        ("Share this!", True),
    ]
    assert mark_differences(expected, actual) == [(expected, False)]


def test_second_copy_of_a_passage_is_marked():
    text = "One two three four five. "
    assert mark_differences(text * 2, text) == [(text, False), (text, True)]
