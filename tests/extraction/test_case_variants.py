"""Other markup for the kinds of fault in tests/cases, through `extract` and in each layout."""

import pytest
from layouts import LAYOUTS, build_html, build_paragraphs

from blogcrawl import extract

PHRASE = "The keeper answers letters within a month."
VARIANTS = {
    "ARIA tabs": '<div><div role="tablist"><button role="tab">Lock</button>'
    '<button role="tab">Weir</button></div>'
    f'<div role="tabpanel"><p>The lock is open.</p></div><div role="tabpanel" hidden><p>{PHRASE}</p>'
    "</div></div>",
    "tabs hidden by a class": '<div class="tab-content"><div class="tab-pane active">'
    "<p>The lock is open.</p></div>"
    f'<div class="tab-pane fade"><p>{PHRASE}</p></div></div>',
    "details": f"<details><summary>Who keeps it?</summary><p>{PHRASE}</p></details>",
    "accordion with a bare button": '<button class="accordion">Who keeps it?</button>'
    f'<div class="panel" hidden>{PHRASE}</div>',
    "accordion heading": f'<h4><button aria-expanded="false"><span>{PHRASE}</span></button></h4>'
    "<div hidden>Yes, he does.</div>",
    "accordion question": f'<div class="faq"><button aria-expanded="false" aria-controls="a">{PHRASE}'
    '</button><div id="a" hidden><p>Yes, he does.</p></div></div>',
    "inline spoiler": f'<p>Click for more. <span id="more" style="display:none">{PHRASE}</span></p>',
    "quoted tweet": '<blockquote class="twitter-tweet">'
    f'<p>{PHRASE}</p>Ann (@ann) <a href="//s.example/1">May 4</a></blockquote>',
    "embed in a figure": '<figure class="wp-block-embed is-type-rich"><div><blockquote>'
    f"<p>{PHRASE}</p></blockquote></div></figure>",
    "sidenote": f'<p>The lock is old.<aside class="sidenote">{PHRASE}</aside></p>',
    "endnotes": f'<section class="footnotes"><ol><li id="fn1"><a href="//a.example">{PHRASE}</a></li>'
    "</ol></section>",
    "footnote aside": f'<aside role="doc-footnote" id="n1" hidden><p>{PHRASE}</p></aside>',
    "footnote in an attribute": f'<p>It is old.<sup class="footnote" data-footnote="{PHRASE}">1</sup></p>',
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("name", VARIANTS)
def test_authored_block_is_in_the_text_once(name, layout):
    post = extract(
        build_html(build_paragraphs("opening") + VARIANTS[name] + build_paragraphs("closing"), layout=layout)
    )
    assert post.text.count(PHRASE) == 1


REFERENCE = '<p>It is old.<sup><a href="#n1">1</a></sup></p>'
TEX = r"\frac{a_1}{b}"
CODE = "a = 1\nif a:\n    b = 2"
PLACEHOLDER = "data:image/gif;base64,R0lGOD"


def extract_block(html, layout=None):
    body = build_paragraphs("opening") + html + build_paragraphs("closing")
    return extract(build_html(body, layout=layout or next(iter(LAYOUTS))), "https://a.example/post/")


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("It is <em><button>green oak</button></em>", "It is green oak"),
        ('It is oak<span role="note">Or elm.</span> and heavy.', "oak Or elm. and heavy"),
        ("It is oak<d-footnote>Or elm.</d-footnote> and heavy.", "oak Or elm. and heavy"),
        ('It is oak<small class="note">Or elm.</small> and heavy.', "oak Or elm. and heavy"),
        ('It is oak<a class="footnote" href="#" title="Or elm.">1</a> and heavy.', "Or elm. and heavy"),
        ('The force is <img src="/3.png" alt="F = kx"> here.', "is F = kx here"),
        ('It is <img src="/3.png" alt="the gate that we call x^2 for short"> here.', "It is here"),
        ("It lasts 2<sup>2<sup>3</sup></sup> cycles.", "2^(2³) cycles"),
        ('It lasts 10<span class="sup">6</span> cycles.', "10⁶ cycles"),
        ("It lasts <b>10</b><i><span><sup>6</sup></span></i> cycles.", "10⁶ cycles"),
        ('It was built in 1990<a class="footnote-anchor" href="#n2">2</a>.', "1990 2."),
        ('<style>.poem { white-space: pre-line }</style><span class="poem">cold\nslow</span>', "cold\nslow"),
        (f'Read on.<span style="display:none"><br>{PHRASE}</span>', PHRASE),
    ],
)
def test_inline_markup_gives_the_rendered_text(html, expected):
    assert expected in extract_block(f"<p>{html}</p>").text


@pytest.mark.parametrize(
    "html",
    [
        f'<img src="https://tex.example/svg.image?{TEX}">',
        '<img src="https://tex.example/chart?cht=tx&chl=%5Cfrac%7Ba_1%7D%7Bb%7D">',
        f'<img src="/1.png" title="{TEX}">',
        f'<object class="latex-math" data="/1.svg">{TEX}</object>',
        f'<span class="katex-eq">{TEX}</span>',
        f'<code class="language-math">{TEX}</code>',
        f'<mjx-container class="MathJax"><svg><g data-latex="{TEX}"></g></svg></mjx-container>',
    ],
)
def test_formula_is_tex_in_text_and_markdown(html):
    post = extract_block(f"<p>The ratio is {html} at most.</p>")
    assert f"is {TEX} at" in post.text
    assert f"is ${TEX}$ at" in post.markdown


@pytest.mark.parametrize(
    "html",
    [
        "<pre><code>a = 1</code><code>if a:</code><code>    b = 2</code></pre>",
        '<pre><span class="x">a = 1</span><span class="x y">if a:<br>    b = 2</span></pre>',
        f'<pre><code>{CODE}</code><a href="#">Copier</a></pre>',
        f"<pre><code>{CODE}</code><ul><li>1<li>2<li>3</ul></pre>",
        f'<div><div><b>Python</b><b>Kopieren</b></div><pre class="lang-python">{CODE}</pre></div>',
        f'<script src="/gist.js"></script><noscript><pre>{CODE}</pre></noscript>',
    ],
)
def test_code_has_its_lines_and_no_labels(html):
    assert extract_block(html).text == extract_block(f"<pre>{CODE}</pre>").text


@pytest.mark.parametrize(
    "html",
    [
        f'<img src="{PLACEHOLDER}" data-orig-file="/gate.jpg">',
        '<img src="/theme/grey.gif" nitro-lazy-src="/gate.jpg">',
        '<amp-img src="/gate.jpg"></amp-img>',
        '<button><picture><img src="/gate.jpg"></picture></button>',
        '<div role="button"><span>Press enter to zoom</span><div><img src="/gate.jpg"></div></div>',
    ],
)
def test_image_is_in_markdown_without_a_label(html):
    post = extract_block(f"<figure>{html}</figure>")
    assert "![](https://a.example/gate.jpg)" in post.markdown
    assert "Press" not in post.text


@pytest.mark.parametrize(
    "html",
    [
        f'<div class="social-embed"><blockquote><p>{PHRASE}</p></blockquote></div>',
        f'<div class="toggle-card"><h4>Letters</h4><div class="toggle-content"><p>{PHRASE}</p></div></div>',
        f'{REFERENCE}<div hidden><div id="n1"><a href="//b.example">{PHRASE}</a></div></div>',
        f'{REFERENCE}</div><div class="anmerkungen"><p id="n1">{PHRASE}</p>',
    ],
)
def test_closing_block_is_in_the_text(html):
    assert PHRASE in extract(build_html(build_paragraphs("opening") + html)).text


@pytest.mark.parametrize(
    "wrapper",
    [
        "<template>{}</template>",
        '<script type="text/template">{}</script>',
        '<x-a><template shadowroot="open"><x-b><template shadowroot="open"><slot></slot></template>'
        "<slot></slot></x-b></template>{}</x-a>",
        '<!--$?--><template id="app-B:0"></template>Loading<!--/$--><div hidden id="app-S:0">{}</div>',
    ],
)
def test_deferred_body_equals_the_plain_body(wrapper):
    body = build_paragraphs("opening") + build_paragraphs("closing")
    assert extract(build_html(wrapper.format(body))).text == extract(build_html(body)).text
