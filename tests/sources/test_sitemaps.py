import gzip
from datetime import UTC, datetime

import pytest

from blogcrawl.sources import xml
from blogcrawl.sources.sitemaps import SitemapEntry, is_truncated, parse_sitemap
from blogcrawl.sources.xml import DocumentLimitError

URL = "https://a.example/blog/sitemap.xml"
START_TAG = '<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:image="urn:image">'
SITEMAP = f"""<?xml version="1.0" encoding="UTF-8"?>{START_TAG}
<url><loc> https://a.example/one </loc><lastmod>2024-05-06T07:00:00+02:00</lastmod>
     <image:image><image:loc>https://a.example/one.png</image:loc></image:image></url>
<url><loc><![CDATA[two?a=1&b=2]]></loc><lastmod>soon</lastmod></url>
<url><loc>/three?a=1&copy=2&amp;c=3</loc><lastmod>2024-05-07</lastmod></url>
<url><loc>file:///notes</loc></url><url/>
</urlset>"""
ENTRIES = [
    SitemapEntry("https://a.example/one", datetime(2024, 5, 6, 5, tzinfo=UTC)),
    SitemapEntry("https://a.example/blog/two?a=1&b=2"),
    SitemapEntry("https://a.example/three?a=1&copy=2&c=3", datetime(2024, 5, 7, tzinfo=UTC)),
]


def parse_urls(text):
    return [entry.url for entry in parse_sitemap(text.encode(), URL)]


@pytest.mark.parametrize(
    "body",
    [
        SITEMAP.encode(),
        SITEMAP.encode("utf-8-sig"),
        SITEMAP.encode("utf-16"),
        gzip.compress(SITEMAP.encode()),
        b"\n<b>Warning</b>: headers already sent\n" + SITEMAP.encode() + b"<!-- cached --> junk",
        SITEMAP.replace(START_TAG, "<urlset>").encode(),
        SITEMAP.removesuffix("</urlset>").encode(),
    ],
    ids=["plain", "bom", "utf-16", "gzip", "surrounding output", "no namespace", "truncated"],
)
def test_parse_sitemap_gives_same_entries_for_every_serialization(body):
    assert list(parse_sitemap(body, URL)) == ENTRIES


def test_sitemap_index_entries_are_marked_as_sitemaps():
    body = b"<sitemapindex><sitemap><loc>posts.xml</loc></sitemap></sitemapindex>"
    assert list(parse_sitemap(body, URL)) == [SitemapEntry("https://a.example/blog/posts.xml", None, True)]


def test_text_sitemap_gives_one_url_per_line():
    text = "\ufeffhttps://a.example/1\r\n\r\nnoise\r\nhttps://a.example/2"
    assert parse_urls(text) == ["https://a.example/1", "https://a.example/2"]


@pytest.mark.parametrize("text", ["", "Not found", f"<!doctype html><html><pre>{SITEMAP}", "<rss></rss>"])
def test_other_document_gives_no_entries(text):
    assert parse_urls(text) == []


def test_declared_entity_is_expanded():
    doctype = '<!DOCTYPE urlset [<!ENTITY home "https://a.example">]>'
    assert parse_urls(f"{doctype}<urlset><url><loc>&home;/1</loc></url></urlset>") == ["https://a.example/1"]


def test_external_entity_is_not_read(tmp_path):
    (tmp_path / "file").write_text("private")
    doctype = f'<!DOCTYPE urlset [<!ENTITY e SYSTEM "{(tmp_path / "file").as_uri()}">]>'
    assert "private" not in str(parse_urls(f"{doctype}<urlset><url><loc>/1&e;</loc></url></urlset>"))


def test_exponential_entity_expansion_raises_limit_error():
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    with pytest.raises(DocumentLimitError, match="entity"):
        parse_urls(
            f'<!DOCTYPE urlset [<!ENTITY e0 "ha">{entities}]><urlset><url><loc>&e10;</loc></url></urlset>'
        )


def test_deep_nesting_raises_limit_error():
    with pytest.raises(DocumentLimitError, match="nesting"):
        parse_urls("<urlset>" + "<a>" * 5000 + "</a>" * 5000 + "</urlset>")


def test_gzip_larger_than_limit_raises_limit_error(monkeypatch):
    monkeypatch.setattr(xml, "MAX_DOCUMENT_BYTES", 2**20)
    with pytest.raises(DocumentLimitError, match="larger than 1 MiB"):
        list(parse_sitemap(gzip.compress(b" " * 2**22), URL))


@pytest.mark.parametrize("fault", [b"caf\xe9", b"&#8;", b"a < b", b"a <b c", b"<br>", b"\x00", b"&nbsp;"])
def test_malformed_entry_does_not_corrupt_later_urls(fault):
    entries = b"".join(
        b"<url><loc>/?blog=1&amp;p=%d</loc><name>%s</name></url>" % (n, fault) for n in range(6)
    )
    urls = [entry.url for entry in parse_sitemap(b"<urlset>%s</urlset>" % entries, URL)]
    assert urls == [f"https://a.example/?blog=1&p={n}" for n in range(6)]


@pytest.mark.parametrize("text", ["<urlset><url><loc>{}</loc></url></urlset>", "{}\n"])
@pytest.mark.parametrize("host", ["a.example", "www.a.example"])
def test_url_without_scheme_takes_scheme_of_sitemap(text, host):
    assert parse_urls(text.format(f"{host}/one")) == [f"https://{host}/one"]


def test_feed_is_read_as_sitemap():
    feed = """<feed xmlns="http://www.w3.org/2005/Atom"><link rel="prev-archive" href="/2023.xml"/>
        <entry><link href="/one"/><updated>2024-05-06T05:00:00Z</updated></entry></feed>"""
    older_page = SitemapEntry("https://a.example/2023.xml", is_sitemap=True)
    assert list(parse_sitemap(feed.encode(), URL)) == [ENTRIES[0], older_page]


def test_truncated_sitemap_is_detected_and_gives_only_complete_entries():
    text = SITEMAP[: SITEMAP.index("ree?a=1")]
    assert parse_urls(text) == [entry.url for entry in ENTRIES[:2]]
    assert is_truncated(text.encode())
    assert is_truncated(gzip.compress(SITEMAP.encode())[:-20])
    assert not any(map(is_truncated, [SITEMAP.encode(), b"<urlset />", b"https://a.example/1"]))


def test_gzip_file_is_read_across_members_and_its_truncation_is_detected():
    urls = [f"https://a.example/{number * 7919}" for number in range(500)]
    members = [
        gzip.compress("".join(f"{url}\n" for url in half).encode()) for half in (urls[:250], urls[250:])
    ]
    body = b"".join(members)
    for suffix in (b"", b"<!-- cached -->"):
        assert [entry.url for entry in parse_sitemap(body + suffix, "https://a.example/s.txt.gz")] == urls
    assert (is_truncated(body), is_truncated(body[:-200])) == (False, True)
