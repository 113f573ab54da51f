import pytest

from blogcrawl.extraction.entry import SourceEntry
from blogcrawl.extraction.fields.tags import find_tags
from blogcrawl.extraction.page import Page

URL = "https://kiln.example/firing/"
TAG_LINKS = '<a href="/tag/raku/">Raku</a> <a href="/category/glazes/">glazes</a>'
OTHER_LINKS = '<a rel="tag" href="/tag/clay/">Clay</a> <a rel="tag" href="/tag/wheel/">Wheel</a>'

SOURCES = {
    "rel": {"below": '<p><a rel="tag" href="/r">Raku</a>, <a rel="category tag" href="/g">glazes</a></p>'},
    "URL pattern": {"byline": f"<p>{TAG_LINKS}</p>"},
    "after the article": {"outside": f"<p>{TAG_LINKS}</p>"},
    "list class": {
        "below": '<p class="tags"><a href="/tags/">Tags</a><a href="/r">#Raku</a><a href="/g">glazes,</a></p>'
    },
    "icon and count": {
        "below": '<p><a href="/tag/raku/">🏷️ Raku</a> <a href="/tag/glazes/">glazes<sup>6</sup></a></p>'
    },
    "unlinked": {"byline": '<div><div class="post-category">Raku</div><div class="tag">glazes</div></div>'},
    "Open Graph": {
        "head": '<meta property="article:tag" content="Raku"><meta property="article:tag" content="glazes">'
        '<meta property="article:section" content="posts">'
    },
    "JSON-LD": {"json_ld": {"@type": "BlogPosting", "keywords": "Raku, glazes"}},
    "metadata and links": {
        "head": '<meta property="article:tag" content="Raku">',
        "below": f"<p>{TAG_LINKS}</p>",
    },
    "entry": {"entry": SourceEntry(tags=("Raku\x1b", "glazes", "raku"))},
    "rather than the entry": {"below": f"<p>{TAG_LINKS}</p>", "entry": SourceEntry(tags=("Clay",))},
    "metadata box in a sidebar": {
        "outside": f'<div class="sidebar"><p class="post-meta">{TAG_LINKS}</p></div>'
    },
}
FALSE_CANDIDATES = {
    "sidebar": {"outside": f'<div class="sidebar"><p>{OTHER_LINKS}</p></div>'},
    "cloud in the article": {"below": f'<div class="tagcloud">{OTHER_LINKS}</div>'},
    "menu": {"above": f"<nav>{OTHER_LINKS}</nav>"},
    "site footer": {"outside": f"<footer>{OTHER_LINKS}</footer>"},
    "related post": {"below": f'<div class="related-posts">{OTHER_LINKS}</div>'},
    "another article": {"outside": f"<article><h2>Throwing</h2>{OTHER_LINKS}</article>"},
    "link in prose": {"body": '<p>See <a href="/tag/clay/">my notes</a>.</p>'},
    "another site": {"below": '<p><a href="https://code.example/releases/tag/v2">v2</a></p>'},
    "highlighted code": {"body": '<pre><span class="tag">div</span></pre>'},
    "site keywords": {"head": '<meta name="keywords" content="pottery, blog">'},
}


@pytest.mark.parametrize("source", SOURCES)
def test_find_tags_reads_each_source_in_sorted_order(build_region, source):
    assert find_tags(*build_region(url=URL, **SOURCES[source])) == ["glazes", "Raku"]


@pytest.mark.parametrize("candidate", FALSE_CANDIDATES)
def test_find_tags_ignores_links_that_are_not_the_posts(build_region, candidate):
    parts = FALSE_CANDIDATES[candidate]
    assert find_tags(*build_region(url=URL, **parts)) == []
    assert find_tags(*build_region(url=URL, byline=f"<p>{TAG_LINKS}</p>", **parts)) == ["glazes", "Raku"]


def test_find_tags_names_post_class_slugs_from_sidebar_links():
    page = Page(
        '<div class="hentry category-glazes"><p>It cracked.</p></div><div class="sidebar">'
        '<a href="/category/glazes/">Glazes & Slips</a><a href="/category/clay/">Clay</a></div>'
    )
    assert find_tags(page, None, page.table.text_rows[:1]) == ["Glazes & Slips"]


def test_find_tags_keeps_names_that_differ_only_in_symbols(build_region):
    assert find_tags(*build_region(entry=SourceEntry(tags=("C++", "C", "C#", "🔥")))) == [
        "C",
        "C#",
        "C++",
        "🔥",
    ]
