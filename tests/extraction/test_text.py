"""A single page's title and text, through `extract`."""

import pickle
import re
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from layouts import LAYOUTS, build_html, build_paragraphs, build_sentence

from blogcrawl import extract

every_layout = pytest.mark.parametrize("layout", LAYOUTS)
OPENING, CLOSING = build_paragraphs("opening"), build_paragraphs("closing")
KATEX = (
    '<span class="katex"><span class="katex-mathml"><math><semantics><mi>E</mi><annotation>E</annotation>'
    '</semantics></math></span><span class="katex-html" aria-hidden="true">E</span></span>'
)
CODE = "def area(r):\n    return 3 * r\n\n\tdone"
AUTHORED = {
    "list": ("<ul><li>Boots</li><li>Map<ul><li>Old</li></ul></li></ul>", "Boots\nMap\nOld"),
    "links": (
        '<ol><li><a href="//a.example">Locks</a><li><a href="//b.example">Weirs</a></ol>',
        "Locks\nWeirs",
    ),
    "caption": ('<figure><img src="a.png"><figcaption>The weir</figcaption></figure>', "The weir"),
    "table": ("<table><tr><th>Day<th>Km<tr><td>Mon<td>12</table>", "Day\tKm\nMon\t12"),
    "wrapped table": (
        '<div class="k9"><div><table><tr><td>Mon<td class="comment">wet</table></div></div>',
        "Mon\twet",
    ),
    "streamed": (
        '<div hidden id="S:1"><p>It rained all the way home.</p></div>',
        "It rained all the way home.",
    ),
    "breaks": ("<p>one<br>two<br><br>three</p>", "one\ntwo\n\nthree"),
    "inline": (
        '<p><span class="drop">O</span>nce un<b>bear</b>ably\n <i>cold</i></p>',
        "Once unbearably cold",
    ),
    "ruby": ("<p><ruby>水車<rt>すいしゃ</rt></ruby>を<b>見た</b>。</p>", "水車を見た。"),
    "formula": (f"<p>So {KATEX} is conserved.</p>", "So E is conserved."),
    "h1": ("<h1>The way back</h1>", "The way back"),
    "anchor": (
        '<h2 id="related-work">Related work<a class="headerlink" href="#r">¶</a></h2>',
        "Related work",
    ),
    "refrain": ("<p>Row on, row on.</p><p>Row on, row on.</p>", "Row on, row on.\n\nRow on, row on."),
    "heading in its anchor": ('<h2><a class="anchor-link" href="#a">Next</a></h2>', "Next"),
    "section": (
        '<div id="social-media"><h2>Social media</h2><p>I left.</p></div>',
        "Social media\n\nI left.",
    ),
    "like a byline": ("<p>Written on the night train</p>", "Written on the night train"),
    "empty cell": ("<table><tr><td>1<td><td>3</table>", "1\t\t3"),
    "lines marked as numbered": (
        '<pre><span class="line-number">x\n</span><span class="line-number">}</span></pre>',
        "x\n}",
    ),
    "unselectable numbers": (
        '<pre><button>Copy</button><span style="user-select:none">1</span>go()</pre>',
        "go()",
    ),
    "copy label": ("<figure><div><span>COPY</span></div><pre>go()</pre></figure>", "go()"),
    "pasted code": ("<p><code>if x:<br>&nbsp;&nbsp;go()</code></p>", "if x:\n  go()"),
    "code": (f"<pre><code>{CODE}\n</code></pre>", CODE),
    "code by line": ("<pre><div>if x:</div><div>  go()</div></pre>", "if x:\n  go()"),
    "numbered code": (
        '<pre><span class="ln">1</span>if x:\n<span class="ln">2</span>  go()</pre>',
        "if x:\n  go()",
    ),
    "code table": ("<table><tr><td><pre>1\n2</pre><td><pre>if x:\n  go()</pre></table>", "if x:\n  go()"),
    "code in cells": (
        '<table><tr><td class="blob-code">if x:<tr><td class="blob-code">  go()</table>',
        "if x:\n  go()",
    ),
}
BOILERPLATE = {
    "share": '<div class="sharedaddy"><h3>Share this:</h3><ul><li><a href="/s">LEAK</a></li></ul></div>',
    "related": '<div class="related-posts"><h3>Related</h3><a href="/o">LEAK by the canal</a></div>',
    "comment": f'<ul><li class="comment">{build_paragraphs("LEAK", 3)}</li></ul>',
    "form": "<form><p>LEAK: get new posts by email</p><button>Join</button></form>",
    "hidden": '<div style="display:none">LEAK</div><p><span hidden>LEAK</span></p>',
    "script": "<script>LEAK()</script><style>.LEAK{}</style><noscript>LEAK</noscript>",
    "tags": '<p>Tags: <a href="/t">LEAK</a></p>',
}
COMMENTS = (
    f'<div id="comments"><h2>Comments</h2><div class="comment">{build_paragraphs("LEAK", 4)}</div></div>'
)
COOKIES = '<div class="cookie-notice"><p>LEAK: this site uses cookies to improve your experience.</p></div>'


def build_text(seed, count=2):
    return "\n\n".join(build_sentence(f"{seed} {index}") for index in range(count))


@every_layout
@pytest.mark.parametrize("kind", AUTHORED)
def test_authored_markup_keeps_its_text_and_spacing(kind, layout):
    html, text = AUTHORED[kind]
    post = extract(build_html(OPENING + html + CLOSING, layout=layout))
    assert (post.title, post.is_post) == ("A walk to the mill", True)
    assert post.text == f"{build_text('opening')}\n\n{text}\n\n{build_text('closing')}"


@every_layout
@pytest.mark.parametrize("closing_markup", ["<p>See you.</p>", AUTHORED["links"][0], AUTHORED["caption"][0]])
def test_short_last_block_is_kept(closing_markup, layout):
    assert extract(build_html(OPENING + closing_markup, layout=layout)).text.endswith(
        ("See you.", "Weirs", "The weir")
    )


@every_layout
@pytest.mark.parametrize("kind", BOILERPLATE)
def test_boilerplate_inside_the_body_is_omitted(kind, layout):
    assert extract(build_html(OPENING + BOILERPLATE[kind], layout=layout)).text == build_text("opening")


@every_layout
@pytest.mark.parametrize(
    "text", ["Back next week.", "今日は雨でした。", "Сегодня шёл дождь.", "عدت إلى البيت."]
)
def test_short_post_beside_long_comments_is_extracted_alone(text, layout):
    post = extract(
        build_html(f"<p>{text}</p>", layout=layout, after=COMMENTS + COOKIES),
        "https://t.example/2024/03/mill/",
    )
    assert (post.text, post.is_post) == (text, True)


def test_page_truncated_in_its_head_is_rejected():
    html = build_html("<p>Mud.</p>", head='<meta charset="utf-8">').encode()
    assert not any(extract(html[:end]).is_post for end in range(html.index(b"<body")))


def test_body_with_only_an_image_is_a_post():
    post = extract(
        build_html('<p><img src="heron.jpg" alt=""></p>'), "https://towpath.example/2024/03/heron/"
    )
    assert (post.text, post.is_post) == ("", True)


@every_layout
def test_body_split_around_adverts_is_complete(layout):
    parts = f'<div class="part">{OPENING}</div><div class="ad-slot">Advertisement</div>'
    parts += f'<div class="part">{CLOSING}</div>'
    assert (
        extract(build_html(parts, layout=layout)).text
        == f"{build_text('opening')}\n\n{build_text('closing')}"
    )


def test_duplicate_for_another_screen_size_is_omitted():
    body = f'<div class="only-desktop">{OPENING}</div><div class="only-mobile">{OPENING}</div>{CLOSING}'
    assert extract(build_html(body)).text == f"{build_text('opening')}\n\n{build_text('closing')}"


@every_layout
@pytest.mark.parametrize(
    "name", ["sidebar-right", "tag-social", "has-comments", "sidebar", "sticky-nav", "ads"]
)
def test_wrapper_with_a_boilerplate_class_keeps_its_post(name, layout):
    html = build_html(OPENING, layout=layout).replace("</header>", f'</header><div class="{name}">', 1)
    assert extract(html.replace("<aside>", "</div><aside>")).text == build_text("opening")


@every_layout
@pytest.mark.parametrize(
    "title", ["Locks: a guide", "Mud - and more mud", "運河の話", "404 ways to get lost"]
)
def test_heading_with_a_separator_is_the_complete_title(title, layout):
    post = extract(build_html(OPENING, title=title, layout=layout))
    assert (post.title, post.is_post) == (title, True)


def test_title_element_without_a_heading_omits_the_site_name():
    assert (
        extract(f"<title>Locks: a long guide | Towpath</title><div>{OPENING}</div>").title
        == "Locks: a long guide"
    )


@pytest.mark.parametrize("title", ["Обзор: Санкт-Петербург", "Walking in Kent - part 2"])
def test_title_element_is_not_truncated_at_a_dash(title):
    assert extract(f"<title>{title}</title><div>{OPENING}</div>").title == title


def test_site_name_heading_is_not_the_title():
    html = f'<title>Towpath</title><h1><a href="/">Towpath</a></h1><div class="post-body">{OPENING}</div>'
    assert extract(html).title == ""


def test_kicker_in_the_heading_is_omitted_from_the_title():
    head = '<meta property="og:title" content="The mill reopens">'
    title = "<span>Local news</span> <span>The mill reopens</span>"
    assert extract(build_html(OPENING, title=title, head=head)).title == "The mill reopens"


@pytest.mark.parametrize(
    ("label", "codec", "text"),
    [
        ("windows-1251", "cp1251", "Дождь над рекой."),
        ("iso-8859-1", "cp1252", "Café “open”."),
        ("shift_jis", "cp932", "今日は雨でした。"),
        ("utf-8", "utf-16", "Żuraw."),
    ],
)
def test_bytes_are_decoded_as_a_browser_would(label, codec, text):
    html = build_html(f"<p>{text}</p>", head=f'<meta charset="{label}">').replace("©", "")
    assert extract(html.encode(codec)).text == extract(html).text == text


def test_text_after_the_end_of_the_document_is_read():
    assert extract(f"<html><body></body></html><h1>Mill</h1>{OPENING}").text == build_text("opening")


def test_long_table_and_deep_nesting_keep_their_text():
    rows = "".join(f"<tr><td>{index}</td><td>km</td></tr>" for index in range(5000))
    assert extract(build_html(f"{OPENING}<table>{rows}</table>{CLOSING}")).text.count("\tkm") == 5000
    deep = extract(build_html("<blockquote>" * 1500 + OPENING + "</blockquote>" * 1500))
    assert deep.text == build_text("opening")
    assert deep.markdown.endswith(build_sentence("opening 1"))


def test_page_over_the_size_limit_is_rejected():
    assert extract("x" * (33 << 20)).rejection == "too large"


def test_confidence_is_lower_for_a_page_without_prose():
    sparse_post = extract("<div>Open daily</div><div><a href='/a'>Prices</a> from 3</div><div>Call us</div>")
    assert sparse_post.confidence < 0.5 < extract(build_html(OPENING)).confidence


def test_pickled_post_keeps_its_text_and_markdown():
    post = pickle.loads(pickle.dumps(extract(build_html("<p>Some <b>mud</b>.</p>"))))
    assert (post.text, post.markdown) == ("Some mud.", "Some **mud**.")


def test_the_library_loads_neither_scrapy_nor_scikit_learn():
    script = "import sys, blogcrawl; blogcrawl.extract('<p>x'); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert "turbohtml" in modules.stdout.split()
    assert not {"scrapy", "sklearn", "scipy"} & set(modules.stdout.split())


FRAGMENTS = (
    "<p>|</p>|<div class=entry-content>|</div>|<h1>|</h1>"
    "|<a href='http://[x'>|<a href=/>|</a>|<pre>|<br>|<table>"
    "|<tr>|<td>|<ul>|<ol start=²>|<li>|<b>|<code>|<img src=x>|<nav>"
    "|<title>|</title>|</html>|<blockquote>|1| |mud"
    "|\0|\x1b|\ud800|<sup>|<math>|<noscript>|<template shadowrootmode=open>|<slot>|<frameset>"
    "|<?x?>|<base href=//[>|<link rel=canonical href=//[>"
    "|<script type=application/ld+json>[{}]</script>"
).split("|")


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.sampled_from(FRAGMENTS), max_size=25).map("".join) | st.binary(),
    st.sampled_from([None, "//[", "/a"]),
)
def test_arbitrary_input_gives_a_result_without_control_characters(html, url):
    post = extract(html, url)
    assert 0 <= post.confidence <= 1
    assert not re.search("[\0-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", post.title + post.text + post.markdown)


def test_short_body_with_a_body_class_is_complete():
    body = '<div class="separator"><a href="//a.example/1.jpg"><img src="1.jpg"></a>the end</div>'
    assert (
        extract(build_html(body + '<div><div><a href="//a.example">more</a></div></div>')).text
        == "the end\n\nmore"
    )


@pytest.mark.parametrize(
    ("first_line", "last_line", "is_kept"),
    [
        ("17 May 2024", "Posted by Ines at 10:42", False),
        ("2024年5月17日", "2024-05-17", False),
        ("Back in 1999", "Ines", True),
    ],
)
def test_date_and_byline_in_a_run_of_lines_are_omitted(first_line, last_line, is_kept):
    lines = [first_line, build_sentence(1), build_sentence(2), last_line]
    assert extract(build_html("<br>".join(lines))).text == "\n".join(lines if is_kept else lines[1:-1])


def test_date_in_the_heading_is_omitted_from_the_title():
    html = build_html(OPENING, title="2016/12/26 Mud").replace("<title>2016/12/26 ", "<title>")
    assert extract(html.replace("Mud", "A walk to the mill")).title == "A walk to the mill"


def test_unlinked_site_name_that_starts_the_title_element_is_not_the_title():
    html = '<title>Towpath Diary: The old mill</title><div id="banner"><h1>Towpath Diary</h1></div>'
    assert extract(f'{html}<div><h3 class="title">The old mill</h3>{OPENING}</div>').title == "The old mill"


def test_numbered_comments_that_link_to_themselves_are_not_footnotes():
    comment = f'<div id="c12"><p>{build_sentence("comment")}</p><a href="#c12">#1</a></div>'
    html = build_html(f'{OPENING}<div class="entry_comments">{comment}</div>')
    assert extract(html).text == build_text("opening")
