"""Decisions that use the evidence of a blog's other pages."""

import pickle
from dataclasses import replace
from datetime import date, timedelta

import pytest
from page_type_blog import (
    DATE,
    MODEL,
    SITE,
    build_blog,
    build_document,
    build_evidence,
    build_post,
    build_profile,
    profile_document,
    render_article,
    render_page,
)

from blogcrawl.extraction.page_type.evidence import MAX_RECORD_COUNT, BlogEvidence, Verdict
from blogcrawl.processing.blog import extract_blog
from blogcrawl.processing.tasks import ExtractionConfig

CONFIG = ExtractionConfig(SITE)
UNDATED_PAGE = build_document("/visits/", render_article("Visits to the workshop", date=""))


def get_post_urls(documents, **options):
    return {
        result.item["url"] for result in extract_blog(documents, CONFIG, **options) if not result.rejection
    }


@pytest.mark.parametrize("date_html", [DATE, ""], ids=["dated", "undated"])
@pytest.mark.parametrize(
    "permalink",
    ["/{slug}/", "/category/jugs/{slug}/", "/pages/{slug}.html", "/archives/19{number}0", "/?p={number}"],
)
def test_blog_without_a_feed_gives_its_posts_and_not_its_home_or_about_page(permalink, date_html):
    documents = build_blog(permalink, date=date_html)
    about_page = build_document("/about/", render_article("About", date=date_html))
    assert get_post_urls([*documents, about_page]) == {post.url for post in documents[1:]}


@pytest.mark.parametrize("feed_count", [0, 5])
def test_undated_page_in_the_menu_of_a_dated_blog_is_no_post(feed_count):
    documents = build_blog(feed_count=feed_count)
    assert get_post_urls([*documents, UNDATED_PAGE]) == {post.url for post in documents[1:]}


@pytest.mark.parametrize("post_count", [1, 2])
def test_blog_with_very_few_posts_gives_them(post_count):
    assert len(get_post_urls([*build_blog(post_count=post_count), UNDATED_PAGE])) == post_count


@pytest.mark.parametrize("path", ["/termine/{}", "/?date={}", "/{:%Y/%m/%d}/"])
def test_calendar_days_are_never_accepted_as_they_arrive(path):
    evidence, verdicts = build_evidence(build_blog()), set()
    for day in (date(2025, 1, 20) + timedelta(days=offset) for offset in range(15)):
        main = (
            f'<section class="day"><h2>Events</h2><time datetime="{day}">{day}</time><p>Nothing on {day}.</p>'
        )
        verdicts.add(
            evidence.classify(build_profile(path.format(day), render_page("Events", main)), MODEL).verdict
        )
    assert Verdict.NOT_A_POST in verdicts and Verdict.POST not in verdicts


@pytest.mark.parametrize("date_html", [DATE, ""], ids=["dated", "undated"])
def test_notice_at_several_post_urls_is_no_post(date_html):
    documents = build_blog("/posts/{slug}/", date=date_html)
    html = render_page("Ei saatavilla", "<h1>Ei saatavilla</h1><p>Sisältöä ei voi juuri nyt näyttää.</p>")
    notices = [replace(build_post(number, "/posts/{slug}/"), body=html.encode()) for number in range(20, 24)]
    assert get_post_urls([*documents, *notices]) == {post.url for post in documents[1:]}


def test_one_line_post_on_a_blog_of_long_ones_is_a_post():
    html = render_article("Sold out", body='<p><a href="https://market.example/">Thanks!</a></p>')
    assert SITE + "/posts/sold-out/" in get_post_urls(
        [*build_blog("/posts/{slug}/"), build_document("/posts/sold-out/", html)]
    )


def test_extract_blog_keeps_a_known_post_that_it_would_reject():
    assert UNDATED_PAGE.url in get_post_urls(
        [*build_blog(), UNDATED_PAGE], known_post_urls={UNDATED_PAGE.url}
    )


def test_extract_blog_gives_the_same_results_in_any_order():
    documents = [*build_blog(date=""), UNDATED_PAGE]
    forward, backward = extract_blog(documents, CONFIG), extract_blog(documents[::-1], CONFIG)[::-1]
    assert [result.item for result in forward] == [result.item for result in backward]


def test_stored_evidence_decides_a_new_page_as_the_original_does():
    evidence = build_evidence(build_blog("/category/jugs/{slug}/", date=""))
    restored = BlogEvidence.from_bytes(evidence.to_bytes())
    profile = profile_document(build_post(50, "/category/jugs/{slug}/", date=""))
    decision = restored.classify(profile, MODEL, final=True)
    assert decision.verdict is Verdict.POST and decision == evidence.classify(profile, MODEL, final=True)


def test_evidence_of_another_version_reads_as_empty():
    assert (
        len(BlogEvidence.from_bytes(b"\x63" + build_evidence(build_blog(post_count=1)).to_bytes()[1:])) == 0
    )


def test_adding_the_same_pages_again_changes_nothing():
    documents = build_blog(post_count=3)
    evidence = build_evidence(documents)
    stored = evidence.to_bytes()
    evidence.classify(profile_document(documents[-1]), MODEL)
    assert evidence.to_bytes() == stored


def test_full_evidence_stays_bounded_and_keeps_rare_kinds_and_the_page_count():
    evidence = build_evidence([UNDATED_PAGE])
    record = profile_document(build_post(0, "/posts/{slug}/")).get_record().copy()
    for url_hash in range(3 * MAX_RECORD_COUNT):
        record["url"] = url_hash
        evidence.add_record(record)
    assert len(evidence) == MAX_RECORD_COUNT
    assert evidence.find_record(profile_document(UNDATED_PAGE).get_record()) is not None
    assert evidence.records["page_count"].sum() == pytest.approx(3 * MAX_RECORD_COUNT + 1, rel=1e-3)


def test_uncertain_page_is_deferred_unless_the_decision_is_final():
    model = replace(MODEL, thresholds=MODEL.thresholds._replace(defer_min=0, defer_max=1))
    evidence, profile = BlogEvidence(), profile_document(build_post(1))
    assert evidence.classify(profile, model).verdict is Verdict.DEFER
    assert evidence.classify(profile, model, final=True).verdict is Verdict.POST


def test_error_page_is_rejected_at_once_and_is_not_evidence():
    evidence = BlogEvidence()
    decision = evidence.classify(build_profile("/posts/jugs/", "<h1>404</h1>", in_feed=True), MODEL)
    assert (decision.verdict, decision.rejection, len(evidence)) == (Verdict.NOT_A_POST, "not found", 0)


@pytest.mark.parametrize("html", [render_article(), "<h1>404</h1>"], ids=["post", "error"])
def test_profile_survives_pickle(html):
    profile = build_profile("/jugs/", html)
    assert profile == pickle.loads(pickle.dumps(profile))
