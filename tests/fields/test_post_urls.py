import pytest

from blogcrawl.extraction.entry import SourceEntry
from blogcrawl.extraction.fields.license import find_license
from blogcrawl.extraction.fields.links import find_lead_image, find_links, find_media, resolve_url
from blogcrawl.extraction.page import Page

LICENSE_URL = "https://creativecommons.org/licenses/by/4.0/"


@pytest.mark.parametrize(
    ("reference", "expected"),
    [
        ("/a/b.html", "https://kiln.example/a/b.html"),
        ("/a/../b", "https://kiln.example/b"),
        ("../x?y=1#z", "https://kiln.example/2021/x?y=1#z"),
        ("//cdn.example/a b\x1b.png", "https://cdn.example/a%20b%1B.png"),
        (" https://other.example/ ", "https://other.example/"),
        ("javascript:alert(1)", None),
        ("mailto:ida@kiln.example", None),
        ("data:image/png;base64,AA", None),
        ("http://", None),
        ("//[", None),
        (7, None),
    ],
)
def test_resolve_url_returns_only_absolute_http_urls(reference, expected):
    assert resolve_url(Page("", "https://kiln.example/2021/firing/"), reference) == expected


def test_resolve_url_rejects_relative_reference_without_base():
    assert resolve_url(Page(""), "/a") is None


def test_find_links_returns_distinct_body_links_in_order(build_body):
    body = (
        '<p><a href="/b">B</a> <a href="https://a.example/">A</a> <a href="/b">B</a> <a href="#note">1</a> '
        '<a href="/2021/firing/#top">top</a></p><a href="/card"><div>A card</div></a>'
    )
    assert find_links(*build_body(body=body, below='<p><a href="/next">Next</a></p>')) == [
        "https://kiln.example/b",
        "https://a.example/",
        "https://kiln.example/card",
    ]


def test_find_media_returns_images_video_audio_and_embeds(build_body):
    body = (
        '<p><img data-src="/1.jpg" src="data:,">'
        '<img class="emoji" src="/e.png"><img width="1" src="/t.gif"></p>'
        '<video><source src="/2.mp4"></video><audio src="/3.mp3"></audio><iframe src="/4"></iframe>'
    )
    expected = [f"https://kiln.example/{name}" for name in ("1.jpg", "2.mp4", "3.mp3", "4")]
    assert find_media(*build_body(body=body, above='<img src="/logo.png">')) == expected


@pytest.mark.parametrize(
    "parts",
    [
        {"head": '<meta property="og:image" content="/lead.jpg">', "body": '<img src="/other.jpg">'},
        {"json_ld": [{"@type": "Article", "image": {"@id": "#i"}}, {"@id": "#i", "url": "/lead.jpg"}]},
        {"head": '<meta property="og:image" content="data:,">', "body": '<img src="/lead.jpg">'},
        {"body": '<video poster="/lead.jpg" src="/v.mp4"></video>'},
    ],
)
def test_find_lead_image_prefers_metadata_to_body(build_body, parts):
    assert find_lead_image(*build_body(**parts)) == "https://kiln.example/lead.jpg"


@pytest.mark.parametrize(
    "parts",
    [
        {"head": f'<link rel="license" href="{LICENSE_URL}">'},
        {"json_ld": {"@type": "BlogPosting", "license": LICENSE_URL}},
        {"outside": f'<footer>Text under <a href="{LICENSE_URL}">CC BY</a></footer>'},
        {"headers": {"link": f'</api>; rel="alternate", <{LICENSE_URL}>; rel="license"'}},
        {"site_opt_outs": [f"rsl-license={LICENSE_URL}"]},
        {"entry": SourceEntry(license=LICENSE_URL)},
    ],
)
def test_find_license_reads_each_source(build_body, parts):
    assert find_license(*build_body(**parts)) == LICENSE_URL


@pytest.mark.parametrize(
    "parts",
    [
        {
            "body": f'<figure><figcaption><a rel="license" href="{LICENSE_URL}">CC BY</a>'
            "</figcaption></figure>"
        },
        {"body": f'<p>I read about <a href="{LICENSE_URL}">a licence</a>.</p>'},
        {"outside": f'<footer>Theme under <a rel="license" href="{LICENSE_URL}">CC BY</a></footer>'},
        {"json_ld": {"@type": "BlogPosting", "license": "All rights reserved"}},
    ],
)
def test_find_license_ignores_credits_mentions_and_names(build_body, parts):
    assert find_license(*build_body(**parts)) is None
