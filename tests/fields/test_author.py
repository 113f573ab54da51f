import json

import pytest

from blogcrawl.extraction.entry import SourceEntry
from blogcrawl.extraction.fields.author import find_author


def build_json_ld(author, *others):
    objects = [{"@type": "BlogPosting", "author": author}, *others]
    return f'<script type="application/ld+json">{json.dumps(objects)}</script>'


SOURCES = {
    "JSON-LD": {"head": build_json_ld({"@type": "Person", "name": "Ida Roos"})},
    "JSON-LD reference": {"head": build_json_ld({"@id": "#ida"}, {"@id": "#ida", "name": "Ida Roos"})},
    "JSON-LD name parts": {"head": build_json_ld({"givenName": "Ida", "familyName": "Roos"})},
    "control characters": {"head": build_json_ld("Ida\x1b \x00Roos\x9b")},
    "test ID": {"byline": '<div><a data-testid="authorName" href="/@ida">Ida Roos</a></div>'},
    "data attribute": {"byline": '<div><a data-cy="post-author" href="/u/4">Ida Roos</a></div>'},
    "microdata": {"byline": '<div itemprop="author"><meta itemprop="name" content="Ida Roos"></div>'},
    "link preview": {
        "head": '<meta name="twitter:label1" content="Written by">'
        '<meta name="twitter:data1" content="Ida Roos">'
    },
    "site title": {"head": "<title>Firing day - Blog by Ida Roos</title>"},
    "entry": {"entry": SourceEntry(author="Ida\x07 Roos")},
    "rather than the entry": {"byline": "<p>By Ida Roos</p>", "entry": SourceEntry(author="Pavel Orr")},
    "rather than the publisher": {
        "json_ld": {"@type": "Article", "author": "Pots Ltd", "publisher": {"name": "Pots Ltd"}},
        "byline": "<p>By Ida Roos</p>",
    },
    "meta": {"head": '<meta name="author" content="By Ida Roos">'},
    "rel": {"byline": '<p>Filed in pots by <a rel="author" href="/ida">Ida Roos</a></p>'},
    "author's page": {"byline": '<p><a href="/author/ida/">Ida Roos</a> 4 March 2021</p>'},
    "hCard": {
        "below": '<p><span class="post-author vcard">Posted by <span class="fn">Ida Roos</span></span></p>'
    },
    "plain": {"byline": "<p>By Ida Roos on March 4, 2021</p>"},
    "after the date": {"byline": "<p>Veröffentlicht am 4. März 2021 von Ida Roos | 3 Kommentare</p>"},
    "label": {"byline": "<p>作者：Ida Roos</p>"},
    "start of the body": {"body": "<p>Written by Ida Roos</p>"},
    "author's box": {"outside": '<div><h3>About the author</h3><p><a rel="author">Ida Roos</a></p></div>'},
    "lone surrogate": {"head": build_json_ld("Ida Roos \ud83c")},
    "rather than the site": {
        "head": '<meta property="og:site_name" content="Kiln Log"><meta name="author" content="Kiln Log">',
        "byline": '<p class="byline">Ida Roos</p>',
    },
}
FALSE_CANDIDATES = {
    "By": {"byline": '<p><span class="byline">By</span></p>'},
    "job title": {"byline": '<p class="author">Staff Writer</p>'},
    "footnote": {"body": '<ol><li id="fn:1"><p>See Pavel Orr</p></li></ol>'},
    "date": {"byline": '<p class="byline">March 4, 2021</p>'},
    "weekday and date": {"byline": '<p class="byline">Thursday, March 4, 2021</p>'},
    "profile URL": {"head": '<meta property="article:author" content="https://social.example/ida">'},
    "e-mail address": {"head": '<meta name="author" content="ida@kiln.example">'},
    "commenter": {"outside": '<ol id="comments"><li><cite class="fn">Pavel Orr</cite> Nice!</li></ol>'},
    "theme's developer": {"outside": '<footer>Theme by <a rel="author" href="/x">Pavel Orr</a></footer>'},
    "photographer": {"byline": "<figure><figcaption>Photo by Pavel Orr</figcaption></figure>"},
    "picture credit": {"byline": "<p>Cover image created by Pavel Orr</p>"},
    "sentence": {"body": "<p>By Friday the clay was dry.</p><p>Start it by calling</p>"},
    "quoted person": {"body": '<blockquote>Centre it. <cite class="author">Pavel Orr</cite></blockquote>'},
    "a book's author": {"body": '<div class="post-body"><p>Author: Pavel Orr</p></div>'},
    "later section": {"outside": "<div><h3>Also here</h3><p>Glazes</p><p>By Pavel Orr</p></div>"},
    "reply": {"outside": '<div class="responses"><p class="author">Pavel Orr</p></div>'},
    "malformed JSON-LD": {"head": build_json_ld([None, 7, {"name": {"x": 1}}, {"@id": ["a"]}])},
}


@pytest.mark.parametrize("source", SOURCES)
def test_find_author_reads_each_source(build_region, source):
    assert find_author(*build_region(**SOURCES[source])) == "Ida Roos"


@pytest.mark.parametrize("candidate", FALSE_CANDIDATES)
def test_find_author_ignores_other_names(build_region, candidate):
    parts = FALSE_CANDIDATES[candidate]
    assert find_author(*build_region(**parts)) is None
    assert find_author(*build_region(**parts, below="<p>Posted by Ida Roos</p>")) == "Ida Roos"


@pytest.mark.parametrize(
    "suffix",
    [
        " Add a comment",
        " 3 Comments",
        " (Leeds)",
        " Sept. 9",
        " 9 September",
        ", Staff Writer",
        " el 4 de marzo de 2021",
    ],
)
def test_find_author_omits_words_after_name(build_region, suffix):
    assert find_author(*build_region(byline=f"<p>By Ida Roos{suffix}</p>")) == "Ida Roos"


@pytest.mark.parametrize("name", ["Von Brank", "Ida (I. M.) van Roos", "Wei Zhang (张伟)"])
def test_find_author_keeps_a_declared_name_whole(build_region, name):
    assert find_author(*build_region(head=build_json_ld(name))) == name


def test_find_author_joins_several_names_with_commas(build_region):
    links = '<p>By <a rel="author">Ida Roos</a> and <a rel="author">Pavel Orr</a></p>'
    assert find_author(*build_region(byline=links)) == "Ida Roos, Pavel Orr"
    assert (
        find_author(*build_region(head=build_json_ld(["Ida Roos", {"name": "Pavel Orr"}])))
        == "Ida Roos, Pavel Orr"
    )


@pytest.mark.parametrize(
    "name",
    [
        "Byron de la Mare",
        "Avery O'Dell-Park",
        "Nour el Din",
        "April May",
        "kiln42",
        "Margit (Gitta) Orr",
        "林知远",
        "Вера Лозовая",
    ],
)
def test_find_author_keeps_unusual_names_whole(build_region, name):
    assert find_author(*build_region(byline=f"<p>Posted by {name} at 9:30</p>")) == name
    assert find_author(*build_region(head=build_json_ld(name))) == name


def test_find_author_keeps_article_inside_marked_name(build_region):
    byline = '<p>Publicado por <a rel="author">Jorge el alfarero</a> el lunes</p>'
    assert find_author(*build_region(byline=byline)) == "Jorge el alfarero"
