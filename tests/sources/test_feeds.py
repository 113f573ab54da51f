import gzip
import json
import random
from dataclasses import replace

import pytest

from blogcrawl.extraction.entry import SourceComment, SourceEntry
from blogcrawl.sources.feeds import parse_feed

URL = "https://a.example/blog/index.xml"
RSS = """<rss version="2.0" xmlns:atom="http://www.w3.org/2005/Atom" xmlns:m="http://search.yahoo.com/mrss/"
 xmlns:content="http://purl.org/rss/1.0/modules/content/" xmlns:dc="http://purl.org/dc/elements/1.1/"><channel>
<atom:link rel="self" href="index.xml"/><link>/blog/</link>
<item><m:title>A picture</m:title><title>Tea &amp; toast</title><link>one</link>
<dc:creator>Editor</dc:creator><category>Food</category><guid isPermaLink="false">id-1</guid>
<pubDate>Mon, 06 May 2024 07:00:00 GMT</pubDate><description>Short</description>
<content:encoded><![CDATA[<p>Hot &amp; buttered</p>]]></content:encoded></item></channel></rss>"""
RDF = """<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://purl.org/rss/1.0/"
 xmlns:dc="http://purl.org/dc/elements/1.1/"><channel><link>https://a.example/blog/</link></channel>
<item><title>Tea &amp;amp; toast</title><link>https://a.example/blog/one</link><dc:creator>Editor</dc:creator>
<dc:subject>Food</dc:subject><dc:date>2024-05-06T07:00:00Z</dc:date>
<description>&lt;p>Hot &amp;amp; buttered&lt;/p></description></item></rdf:RDF>"""
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom" xml:base="/"><link href="blog/"/>
<author><name>Editor</name></author>
<entry xml:base="blog/"><title type="html">&lt;b>Tea&lt;/b> &amp;amp; toast</title><id>id-1</id>
<link rel="replies" href="one/comments"/><link href="one"/><category term="food" label="Food"/>
<published>2024-05-06T07:00:00Z</published><content type="html">&lt;p>Hot &amp;amp; buttered&lt;/p></content>
</entry></feed>"""
JSON_ITEM = {"id": "id-1", "url": "one", "title": "Tea & toast", "content_html": "<p>Hot &amp; buttered</p>"}
JSON_ITEM |= {"authors": [{"name": "Editor"}], "date_published": "2024-05-06T07:00:00Z", "tags": ["Food"]}
JSON = json.dumps(
    {"version": "https://jsonfeed.org/version/1.1", "home_page_url": "/blog/", "items": [JSON_ITEM, 7]}
)
FORMATS = {"rss": RSS, "rdf": RDF, "atom": ATOM, "json": JSON}
EXPECTED_ENTRY = SourceEntry(
    "Tea & toast",
    "<p>Hot &amp; buttered</p>",
    "Editor",
    "2024-05-06T07:00:00+00:00",
    tags=("Food",),
    guid="id-1",
)


def build_rss(item, channel=""):
    return f"<rss><channel>{channel}<item>{item}</item></channel></rss>"


def build_atom(entry, namespace="http://www.w3.org/2005/Atom"):
    return f'<feed xmlns="{namespace}"><entry>{entry}</entry></feed>'


def parse_entry(text):
    [feed_entry] = parse_feed(text.encode(), URL).entries
    return feed_entry.entry


@pytest.mark.parametrize("name", FORMATS)
def test_parse_feed_gives_same_entry_for_every_format(name):
    feed = parse_feed(FORMATS[name].encode(), URL)
    expected = replace(EXPECTED_ENTRY, guid=None, is_summary=True) if name == "rdf" else EXPECTED_ENTRY
    assert (feed.home_url, feed.next_url) == ("https://a.example/blog/", None)
    assert [(each.url, each.entry) for each in feed.entries] == [("https://a.example/blog/one", expected)]


@pytest.mark.parametrize("comments", [None, (), (SourceComment("Ann", None, "<p>Hi</p>"),)])
def test_source_entry_round_trips_through_json(comments):
    entry = replace(EXPECTED_ENTRY, comments=comments, is_summary=True)
    assert SourceEntry.from_json(json.loads(json.dumps(entry.to_json()))) == entry


@pytest.mark.parametrize(
    "body", [b"", b"<html><body><feed>", b'{"items": []}', b"{", b"<urlset/>", b"<rss/>"]
)
def test_parse_feed_returns_none_for_other_documents(body):
    assert parse_feed(body, URL) is None


@pytest.mark.parametrize(
    ("item", "expected_path"),
    [
        ("<guid>https://a.example/1</guid>", "/1"),
        ("<link>/?p=1&lang=en&copy=2</link>", "/?p=1&lang=en&copy=2"),
        ("<link>a.example/1</link>", "/1"),
        ("<link>//a.example/1</link>", "/1"),
        ("<link>/1</link><guid>https://a.example/?p=1</guid>", "/1"),
        ("<link>/1</link><guid>https://old.example/1</guid>", "/1"),
        (
            '<link>https://burner.example/~r/1</link><f:origLink xmlns:f="http://rssnamespace.org/feedburner/ext/1.0">'
            "https://a.example/1</f:origLink>",
            "/1",
        ),
        ("<link>https://news.example/story</link><guid>https://a.example/1</guid>", "/1"),
        ('<link>https://news.example/story</link><guid isPermaLink="false">https://a.example/1</guid>', "/1"),
        ('<link rel="alternate" href="https://news.example/story"/><link rel="related" href="/1"/>', "/1"),
        ('<link rel="related" href="https://news.example/story"/><link href="/1"/>', "/1"),
        ('<guid isPermaLink="false">https://a.example/1</guid>', None),
        ("<guid>1234</guid><link>javascript:go()</link>", None),
    ],
)
def test_entry_url_is_the_post_on_the_blog(item, expected_path):
    urls = [entry.url for entry in parse_feed(build_rss(item).encode(), URL).entries]
    assert urls == ([f"https://a.example{expected_path}"] if expected_path else [])


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        (b"caf\xe9", "caf\ufffd"),
        (b"a&#8;b", "ab"),
        (b"a < b", "a < b"),
        (b"a <b c", "a <b c"),
        (b"vector<int>", "vector<int>"),
        (b"Caf&eacute; R&D\x0b&nbsp;notes", "Café R&D notes"),
        (b"&#55357;&#xDE00; &#xD800;", "😀 \ufffd"),
    ],
)
def test_malformed_title_is_read_and_does_not_corrupt_later_entries(title, expected):
    items = b"".join(
        b"<item><title>%s</title><link>/?b=1&amp;p=%d</link></item>" % (title, n) for n in range(6)
    )
    feed = parse_feed(b"\n\n<?xml version='1.0'?><rss><channel>%s</channel></rss>" % items, URL)
    assert [(each.entry.title, each.url) for each in feed.entries] == [
        (expected, f"https://a.example/?b=1&p={n}") for n in range(6)
    ]


def test_unescaped_html_in_description_is_kept():
    html = "<p>1 &lt; 2<br><img src=a.png></p>"
    entry = parse_entry(
        build_rss(f"<description>{html}</description><link>/1</link><dc:creator>Ed</dc:creator>")
    )
    assert (entry.html, entry.author) == (html, "Ed")


def test_truncated_entry_is_omitted():
    text = build_rss("<link>/1</link></item><item><link>/2</link><description>First half, second half")
    feed = parse_feed(text[: text.index("second")].encode(), URL)
    assert [entry.url for entry in feed.entries] == ["https://a.example/1"]


@pytest.mark.parametrize(
    ("title", "codec", "declared_label", "http_label"),
    [
        ("朱镕基", "gbk", "gb2312", None),
        ("①番", "cp932", "Shift_JIS", None),
        ("똠방", "cp949", "euc-kr", None),
        ("日本", "iso2022_jp", "ISO-2022-JP", None),
        ("Чай", "cp1251", None, "windows-1251"),
        ("Чай", "cp1251", "utf-8", "windows-1251"),
        ("Чай", "utf-8-sig", "koi8-r", "windows-1251"),
        ("Чай", "utf-16", "utf-16", None),
        ("Чай", "utf-8", "utf-16", None),
        ("Чай", "utf-8", "unknown", "unknown"),
    ],
)
def test_encoding_follows_whatwg_labels_and_rfc_7303_precedence(title, codec, declared_label, http_label):
    declaration = f'<?xml version="1.0" encoding="{declared_label}"?>' if declared_label else ""
    body = (declaration + build_rss(f"<title>{title}</title><link>/1</link>")).encode(codec)
    feed = parse_feed(body, URL, f"text/xml; charset={http_label}" if http_label else "text/xml")
    assert feed.entries[0].entry.title == title


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("<content>1 &lt; 2</content>", "1 &lt; 2"),
        (
            '<content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml"><i/>a<br/>b</div></content>',
            "<i></i>a<br>b",
        ),
    ],
)
def test_atom_content_is_converted_to_html(content, expected):
    assert expected in parse_entry(build_atom(f'<link href="/1"/>{content}')).html


def test_base64_title_is_decoded():
    entry = '<link href="/1"/><title mode="base64">Q2Fmw6k=</title>'
    assert parse_entry(build_atom(entry, "http://purl.org/atom/ns#")).title == "Café"


@pytest.mark.parametrize(("count", "expected"), [("0", ()), ("2", None)])
def test_comments_are_known_only_if_their_count_is_zero(count, expected):
    element = f'<comments xmlns="http://purl.org/rss/1.0/modules/slash/">{count}</comments>'
    assert parse_entry(build_rss(f"<link>/1</link>{element}")).comments == expected


@pytest.mark.parametrize(
    ("channel", "path", "expected_path"),
    [
        ('<link rel="next" href="/rss/2"/>', "/rss", "/rss/2"),
        ('<link rel="prev-archive" href="/rss/2023"/>', "/rss", "/rss/2023"),
        ("<generator>https://wordpress.org/?v=6</generator>", "/?feed=rss2", "/?feed=rss2&paged=2"),
        ("", "/feed/?paged=2", "/feed/?paged=3"),
        ("<generator>Blogger</generator>", "/posts?start-index=26", "/posts?start-index=27"),
    ],
)
def test_next_url_is_linked_or_inferred_from_generator(channel, path, expected_path):
    feed = parse_feed(build_rss("<link>/1</link>", channel).encode(), "https://a.example" + path)
    assert feed.next_url == "https://a.example" + expected_path


@pytest.mark.parametrize("name", FORMATS)
def test_corrupt_feed_never_raises_and_usually_keeps_its_entry(name):
    generator, body, entry_count = random.Random(0), FORMATS[name].encode(), 0
    for _ in range(300):
        index = generator.randrange(len(body))
        corrupt = (
            body[:index]
            + generator.randbytes(generator.randrange(3))
            + body[index + generator.randrange(3) :]
        )
        entry_count += len(feed.entries) if (feed := parse_feed(corrupt, URL)) else 0
    assert entry_count > 150


@pytest.mark.parametrize(
    "links",
    [
        '<link rel="related" href="https://c.example/"/><link rel="related" href="https://a.example/7"/>',
        '<link rel="alternate" href="https://a.example/7"/>',
        "<id>/7</id>",
    ],
)
def test_link_blog_entry_gives_own_post_from_any_of_its_links(links):
    entry = f'<entry><link href="https://b.example/article"/>{links}</entry>'
    body = f'<feed xmlns="http://www.w3.org/2005/Atom">{entry}</feed>'.encode()
    assert parse_feed(body, "https://a.example/feed").entries[0].url == "https://a.example/7"


@pytest.mark.parametrize("text", ["<![CDATA[ a", "<!-- a", "<?php a"])
def test_unterminated_markup_hides_no_later_entry(text):
    items = (f"<item><link>/{number}</link><category>{text}</category></item>" for number in (1, 2))
    feed = parse_feed(f"<rss><channel>{''.join(items)}</channel></rss>".encode(), "https://a.example/feed")
    assert [each.entry.tags for each in feed.entries] == [(text,), (text,)]


def test_gzipped_atom_feed_with_uncommon_constructs_is_read():
    body = b"""<feed xmlns="http://www.w3.org/2005/Atom"><author><name>Feed author</name></author><entry>
        <title>a[b[0]]> c</title><source><author><name>Source author</name></author></source>
        <link href="https://other.example/article"/>
        <link rel="http://www.iana.org/assignments/relation/related" href="/post"/></entry></feed>"""
    [post] = parse_feed(gzip.compress(body), "https://a.example/feed.xml.gz").entries
    assert post.url == "https://a.example/post"
    assert (post.entry.title, post.entry.author) == ("a[b[0]]> c", "Source author")
