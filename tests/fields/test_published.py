import json

import numpy as np
import pytest

from blogcrawl.extraction.entry import SourceEntry
from blogcrawl.extraction.fields.modified import find_modification_date
from blogcrawl.extraction.fields.published import find_publication_date
from blogcrawl.extraction.page import Page


def find_date(page, title_row, body_rows):
    return find_publication_date(page, title_row, body_rows).value


def build_json_ld(kind, **fields):
    return (
        f'<script type="application/ld+json">{json.dumps({"@graph": [{"@type": kind, **fields}]})}</script>'
    )


SOURCES = {
    "JSON-LD": {"head": build_json_ld("BlogPosting", dateModified="2022-09-09", datePublished="2021-03-04")},
    "broken JSON-LD": {
        "head": '<script type="application/ld+json">{"datePublished": "2021-03-04",}</script>'
    },
    "Open Graph": {"head": '<meta property="article:published_time" content="2021-03-04">'},
    "Dublin Core": {"head": '<meta name="DC.date.issued" content="2021-03-04">'},
    "microdata": {"byline": '<meta itemprop="datePublished" content="2021-03-04">'},
    "time": {"byline": '<p><time datetime="2021-03-04">two years ago</time></p>'},
    "hAtom": {"below": '<p><abbr class="published" title="2021-03-04">9:30</abbr></p>'},
    "hAtom's lone date": {"byline": '<p><span class="entry-date updated">4 March 2021</span></p>'},
    "byline": {"byline": "<p>Ida Roos · March 4, 2021 · 5 min read</p>"},
    "above the title": {"above": "<h2>Thursday, March 04, 2021</h2>"},
    "split over inline elements": {
        "byline": '<div class="post-date"><span>Mar</span><span>4</span><span>2021</span></div>'
    },
    "split over blocks": {"byline": '<div class="date"><div>4</div><div>Mar</div><div>2021</div></div>'},
    "JSON in an attribute": {
        "outside": "<div data-props='{&quot;publishedAt&quot;:&quot;2021-03-04&quot;}'></div>"
    },
    "entry": {"entry": SourceEntry(published="2021-03-04")},
    "order from the entry": {"byline": "<p>4/3/2021</p>", "entry": SourceEntry(published="2021-03-05")},
    "first publication": {
        "byline": "<p>9 September 2022</p>",
        "below": "<p>This post was originally published on 4 March 2021</p>",
    },
    "order from a timestamp": {"byline": "<p>04-03-2021</p>", "head": "<!-- 2021-03-04 09:30 -->"},
    "start of the body": {"body": "<p><em>4 March 2021</em></p>"},
    "the post's footer": {"below": "<footer>Posted on 4 March 2021</footer>"},
    "URL": {"url": "https://kiln.example/2021/03/04/firing/"},
    "order from the URL": {
        "byline": "<p>3/4/2021</p>",
        "url": "https://kiln.example/2021/03/firing.html",
    },
    "the day before in UTC": {
        "head": build_json_ld("BlogPosting", datePublished="2021-03-03T23:30:00Z"),
        "url": "https://kiln.example/2021/03/04/firing/",
    },
    "edit first": {"byline": "<p>Updated 9 Sep 2022, first published 4 Mar 2021</p>"},
    "edit's element first": {
        "byline": '<p><time class="updated">2022-09-09</time> <time>2021-03-04</time></p>'
    },
    "a page with questions": {"head": build_json_ld(["WebPage", "FAQPage"], datePublished="2021-03-04")},
    "microdata in a sidebar": {
        "outside": '<aside><time itemprop="datePublished" datetime="2021-03-04">Thursday</time></aside>'
    },
    "joined to other words": {"below": '<p><a>12 likes</a><a class="date">March 4, 2021</a></p>'},
    "dateline": {"body": f"<p>LEEDS, March 4, 2021 (Pots) - {'The kiln is lit. ' * 20}</p>"},
    "a paragraph's first line": {"body": f"<p>4 March 2021<br><br>{'The kiln is lit. ' * 20}</p>"},
    "the post's own sidebar": {"byline": '<div class="side sidebar"><p>4 March 2021</p></div>'},
    "labelled, far above": {"above": "<p>Published 4 March 2021</p>" + "<p>Share</p>" * 9},
    "rather than the site's rebuild": {
        "head": build_json_ld("Article", datePublished="Sep 09, 2022"),
        "byline": "<p>March 4, 2021</p>",
    },
    "rather than the previous day in another time zone": {
        "head": build_json_ld("Article", datePublished="2021-03-04"),
        "byline": "<p>March 3, 2021</p>",
    },
    "JSON-LD in CDATA": {
        "head": '<script type="application/ld+json">//<![CDATA[\n'
        '{"@type": "Article", "datePublished": {"@value": "2021-03-04"},}\n//]]></script>'
    },
    "named parts": {
        "byline": '<div class="date"><b class="day">04</b><b class="month">03</b><b class="year">21</b></div>'
    },
    "marked date rather than that of a rebuild": {
        "head": build_json_ld("Article", datePublished="2022-01-01"),
        "below": '<time pubdate datetime="2021-03-04">Last spring</time>',
    },
    "URL rather than an event in the body": {
        "url": "https://kiln.example/2021/03/04/firing/",
        "body": "<p>October 15, 2015</p>",
    },
}
FALSE_CANDIDATES = {
    "comment": {"below": '<ol class="comments"><li><time datetime="2022-09-09">9 Sep</time> Nice!</li></ol>'},
    "comment's microdata": {
        "above": '<div itemscope itemtype="https://schema.org/Comment">'
        '<meta itemprop="datePublished" content="2022-09-09"></div>'
    },
    "comment's JSON-LD": {"outside": build_json_ld("Comment", datePublished="2022-09-09")},
    "listing's JSON-LD": {"outside": build_json_ld("CollectionPage", datePublished="2022-09-09")},
    "edit": {"byline": '<p>Last updated: <time datetime="2022-09-09">September 9, 2022</time></p>'},
    "edit's label in another row": {"byline": "<dl><dt>Updated</dt><dd>September 9, 2022</dd></dl>"},
    "edit in Chinese": {"byline": "<p>更新于 2022-09-09</p>"},
    "edit's meta": {"head": '<meta property="article:modified_time" content="2022-09-09">'},
    "footer": {"outside": "<footer><p>9 September 2022</p></footer>"},
    "footer by class": {"outside": "<div><div class='footer'>9 September 2022</div></div>"},
    "today's date": {"above": '<header class="site-header">Friday 9 September 2022</header>'},
    "next post": {"below": '<div class="post-next"><a href="/b">Glazes</a> 9 September 2022</div>'},
    "prose": {"body": "<p>We had ordered the bricks on 9 September 2020, long before there was a shed.</p>"},
    "short sentence": {"body": "<p>The fair opens on 9 September 2022.</p>"},
    "a date as the subject": {"body": f"<p>9 September 2020 was wet. {'We stayed in. ' * 20}</p>"},
    "edit as a dateline": {"body": f"<p>Updated, 9 September 2022: {'It cracked. ' * 20}</p>"},
    "opening quotation": {"body": "<blockquote><p>Lit!</p><p>9 September 2020</p></blockquote>"},
    "caption": {"byline": "<figure><figcaption>The shed, 9 September 2020</figcaption></figure>"},
    "facts of a book": {"body": '<div class="post-body"><p>Published: 9 September 1998</p></div>'},
    "site's header": {"above": "<header><p>Friday 9 September 2022</p></header>"},
    "top bar": {"above": '<div id="top-bar">Friday 9 September 2022</div>'},
    "later section": {"outside": "<div><h3>Also here</h3><p>Glazes</p><p>9 September 2022</p></div>"},
    "reply": {"outside": '<ul class="replies"><li>9 September 2022</li></ul>'},
    "day or month": {"byline": "<p>09/10/2022</p>"},
    "month alone": {"url": "https://kiln.example/2022/09/firing/"},
}


@pytest.mark.parametrize("source", SOURCES)
def test_find_publication_date_reads_each_source(build_region, source):
    assert find_date(*build_region(**SOURCES[source])) == "2021-03-04"


@pytest.mark.parametrize("candidate", FALSE_CANDIDATES)
def test_find_publication_date_ignores_other_dates(build_region, candidate):
    parts = FALSE_CANDIDATES[candidate]
    assert find_date(*build_region(**parts)) is None
    with_date = parts | {"below": "<p>Posted 4 March 2021</p>" + parts.get("below", "")}
    assert find_date(*build_region(**with_date)) == "2021-03-04"


def test_distant_date_is_used_only_if_page_has_no_other(build_region):
    distant = "<p>Share</p>" * 20 + "<p>4 March 2021</p>"
    assert find_date(*build_region(below=distant)) == "2021-03-04"
    assert find_date(*build_region(below=distant + "<p>9 September 2022</p>")) is None


def test_page_without_post_has_no_date():
    assert find_date(Page("<p>4 March 2021</p>"), None, np.array([], dtype=int)) is None


@pytest.mark.parametrize("meta_name", ["article:published_time", "dc.date"])
@pytest.mark.parametrize("visible_date", ["11.03.17", "17.11.03", "11.03.2017"])
def test_ambiguous_visible_date_does_not_override_metadata(build_region, meta_name, visible_date):
    head = f'<meta name="{meta_name}" content="2017-11-03">'
    assert find_date(*build_region(head=head, byline=f'<p class="date">{visible_date}</p>')) == "2017-11-03"


@pytest.mark.parametrize(("source", "expected"), [("URL", False), ("entry", False), ("byline", True)])
def test_is_on_page_is_false_for_url_and_entry(build_region, source, expected):
    assert find_publication_date(*build_region(**SOURCES[source])).is_on_page is expected


@pytest.mark.parametrize(
    "parts",
    [
        {"json_ld": {"@type": "BlogPosting", "dateModified": "2022-09-09"}},
        {"head": '<meta property="article:modified_time" content="2022-09-09">'},
        {"byline": '<p><time class="updated" datetime="2022-09-09">Friday</time></p>'},
        {"byline": "<p>Published 4 March 2021, updated 9 September 2022</p>"},
        {"below": "<dl><dt>Aktualisiert</dt><dd>9. September 2022</dd></dl>"},
        {"entry": SourceEntry(modified="2022-09-09")},
    ],
)
def test_find_modification_date_reads_each_source(build_region, parts):
    assert find_modification_date(*build_region(**parts)) == "2022-09-09"


@pytest.mark.parametrize(
    "parts",
    [
        {"byline": "<p>Published 4 March 2021</p>"},
        {"outside": '<aside><time class="updated" datetime="2022-09-09">Friday</time></aside>'},
        {"body": "<p>The maker updated the kiln on 9 September 2020, and nothing has cracked since.</p>"},
    ],
)
def test_find_modification_date_ignores_other_dates(build_region, parts):
    assert find_modification_date(*build_region(**parts)) is None
