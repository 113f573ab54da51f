import pytest

from blogcrawl.extraction.fields.paywall import is_truncated

OFFER = '<p>続きは会員限定です。</p><a href="/join">登録</a>'
LONG_TEXT = f"<p>{'The kiln is lit and the glaze runs. ' * 60}</p>"
PAID_ARTICLE = {"@type": "Article", "isAccessibleForFree": "False"}


@pytest.mark.parametrize(
    "parts",
    [
        {"body": LONG_TEXT, "below": f'<aside class="gh-post-upgrade-cta">{OFFER}</aside>'},
        {"below": f'<div data-testid="paywall">{OFFER}</div>'},
        {"body": LONG_TEXT, "below": f'<div class="article-Paywall">{OFFER}</div>'},
        {"outside": f'<section class="members-only">{OFFER}</section>'},
        {"json_ld": PAID_ARTICLE},
        {"json_ld": PAID_ARTICLE | {"wordCount": 2000}, "body": LONG_TEXT},
    ],
)
def test_is_truncated_detects_teaser(build_body, parts):
    assert is_truncated(*build_body(**parts))


@pytest.mark.parametrize(
    "parts",
    [
        {"body": "<p>This post is about paywalls, and is for subscribers only in jest.</p>"},
        {"below": f'<div class="newsletter-signup">{OFFER}</div>'},
        {"below": f'<div class="paywall" hidden>{OFFER}</div>'},
        {"outside": f'<div class="sidebar"><div class="members-only">{OFFER}</div></div>'},
        {"body": f'<div class="paywall">{LONG_TEXT}<a href="/a">Source</a></div>'},
        {"byline": f'<div class="paywall">{OFFER}</div>', "body": LONG_TEXT},
        {"json_ld": PAID_ARTICLE, "body": LONG_TEXT},
        {"json_ld": PAID_ARTICLE | {"wordCount": "20"}},
    ],
)
def test_is_truncated_is_false_for_complete_text(build_body, parts):
    assert not is_truncated(*build_body(**parts))
