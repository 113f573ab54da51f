import json

import pytest

from blogcrawl.crawling.bulk.affixes import Affixes, find_affixes, strip_affixes
from blogcrawl.crawling.bulk.markers import DEFECT_MARKERS, compute_markers
from blogcrawl.crawling.bulk.trust import Trust

URL = "https://a.example/my-post/"


def build_trust(agreement_count):
    trust = Trust()
    for _ in range(agreement_count):
        trust.add_agreement({"p"}, 100)
    return trust


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<p>Words [&hellip;]</p>", {"#ellipsis"}),
        ('<p>Words.</p><a href="/my-post/?utm_source=rss#more">Weiterlesen</a>', {"#link-to-post"}),
        ("<p>[su_divider] Words.</p>", {"#shortcode"}),
        ('<p>Locked.</p><input type="password">', {"#password"}),
        ('<img src="a.png">', {"#empty"}),
        ('<p>Well... words [1] and [sic] words.<a href="#note">↩</a> <a href="/other/">Other</a></p>', set()),
    ],
)
def test_compute_markers_finds_defects(html, expected):
    assert compute_markers(URL, "Title", html)[0] & DEFECT_MARKERS == expected


def test_markers_ignore_numbers_and_classes_that_cannot_affect_text():
    first = '<p class="item-1"><img class="wide">A.</p><pre><span class="keyword">if.</span></pre>'
    second = '<p class="item-25"><img>B.</p><pre><span class="string">b.</span></pre>'
    assert compute_markers(URL, "Title", first)[0] == compute_markers(URL, "Title", second)[0]


def test_footer_is_stripped_whatever_its_title_and_numbers_but_other_text_is_not():
    affixes = find_affixes("<p>One.</p><p>First has 3 comments</p>", "First", "One.")
    assert strip_affixes("<p>Two.</p><p>Second has 12 comments</p>", "Second", affixes) == "<p>Two.</p>"
    assert strip_affixes("<p>Two.</p><p>Three.</p>", "Second", affixes) is None


def test_excerpt_has_no_affixes():
    assert find_affixes("<p>One.</p><p>Read more</p>", "First", "One.\n\nTwo.") == Affixes()


def test_trust_needs_ten_agreements_and_covers_only_what_they_showed():
    assert build_trust(9).needs_comparison
    trust = build_trust(10)
    assert not trust.needs_comparison
    assert trust.covers({"p"}, 100)
    assert not trust.covers({"p", "table"}, 100)
    assert not trust.covers({"p"}, 101)


@pytest.mark.parametrize(
    ("agreement_count", "disagreements", "is_refuted"),
    [
        (9, [{"table"}], True),
        (10, [{"p"}], True),
        (10, [{"table"}], False),
        (19, [{"table"}, {"pre"}], True),
        (20, [{"table"}, {"pre"}], False),
    ],
)
def test_disagreement_refutes_source_unless_rare_and_explained(agreement_count, disagreements, is_refuted):
    trust = build_trust(agreement_count)
    for markers in disagreements:
        trust.add_disagreement(markers)
    assert trust.is_refuted == is_refuted


def test_trust_round_trips_through_json():
    trust = Trust(
        10, 1, True, {"p"}, {"pre"}, 100, 3, 50, True, Affixes((1,), (2, 3)), ("noai",), "CC0", {"7": "Ann"}
    )
    assert Trust.from_json(json.loads(json.dumps(trust.to_json()))) == trust
