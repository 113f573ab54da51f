"""The text of a table's rows, before any classifier selects among them."""

import pytest

from blogcrawl.extraction.page import Page
from blogcrawl.extraction.text import join_rows

PROSE = (
    "We walked along the towpath until the light failed, and counted herons by the old mill. " * 2 + "End."
)
POWER = "<msup><mn>10</mn><mn>6</mn></msup>"


def get_text(html):
    table = Page(html).table
    return join_rows(table, table.text_rows)


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("10<sup>6</sup> and 10<sup>\u22123</sup> m<sup>2</sup>", "10⁶ and 10⁻³ m²"),
        ("2<sup>n+1</sup>, (a+b)<sup>2</sup>, 2<sup>N</sup>, 4<sup>0.5</sup>", "2ⁿ⁺¹, (a+b)², 2^N, 4^(0.5)"),
        ("<b>10</b><b><sup><i>9</i></sup></b>", "10⁹"),
        ('10<span style="vertical-align: super">9</span>', "10⁹"),
        ("the 21<sup>st</sup> lock<sup>[1]</sup>", "the 21st lock[1]"),
        ('in 2019<sup><a href="#fn1">1</a></sup>', "in 2019 1"),
        ("CO<sub>2</sub>, 101<sub>2</sub>, log<sub>2</sub>8", "CO2, 101₂, log₂8"),
        (f"<math>{POWER}<mo>+</mo><mfrac><mn>1</mn><mn>2</mn></mfrac></math>", "10⁶+1/2"),
        (
            f'<span class="katex"><span class="katex-mathml"><math>{POWER}</math></span>106</span>',
            "10⁶",
        ),
    ],
)
def test_exponent_does_not_merge_with_its_base(html, expected):
    assert get_text(html) == expected


@pytest.mark.parametrize(
    "html",
    [
        '<img class="latex" src="a.png" alt="x^2">',
        '<img class="mwe-math-fallback-image-inline" src="a.svg" alt="x^2">',
        '<img src="//tex.example/svg.latex?x^2" alt="x^2">',
        '<img src="a.png" alt="$x^2$">',
        '<img src="/latex.php?latex=x%5E2&amp;bg=fff">',
        '<img src="/cgi-bin/mimetex.cgi?x^2">',
        '<span data-tex="x^2"></span>',
        '<span class="ql-formula" data-value="x^2"></span>',
        '<span class="math" data-expr="x^2"><svg></svg></span>',
        '<span class=latex-inline data-attrs=\'{"expression": "x^2"}\'></span>',
        '<span class="MathJax_Preview">x</span><span class="MathJax">x2</span>'
        '<script type="math/tex">x^2</script>',
    ],
)
def test_formula_without_rendered_text_gives_its_source_once(html):
    assert get_text(f"<p>So {html} grows.") == "So x^2 grows."


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ('<img src="formula-1.jpg" alt="A car">Go', "Go"),
        ('Rain <img class="wp-smiley emoji" src="1.svg" alt="☔">', "Rain ☔"),
        ('<p>A lock<span class="marginnote">Built in 1790.</span>stands', "A lock Built in 1790. stands"),
        ('<p>A lock<small class="footnote" hidden>Built in 1790</small>.', "A lock Built in 1790."),
        ('(<span class="fn">Ann Miller</span>)', "(Ann Miller)"),
        ("<p>A <button>weir</button> is a dam.", "A weir is a dam."),
        ("<h3><button>Is it deep?</button></h3>", "Is it deep?"),
        ('<p>A <span class="tooltip">weir<span class="tooltiptext">Hover</span></span>.', "A weir."),
        ('<p>A weir<span role="tooltip">Hover</span>.', "A weir."),
        ('<h2>Locks<a href="#locks"><span>#</span></a></h2>', "Locks"),
        ('<a href="big.jpg"><img src="a.jpg"><span class="enlarge">Click</span></a>Weir', "Weir"),
        ('<figure><img src="a.jpg"><div class="zoom-label">Zoom</div></figure>Weir', "Weir"),
        ('<p>Our <span class="zoom">Zoom</span> call', "Our Zoom call"),
        ('<div class=tweet data-attrs=\'{"full_text": "Caf\\u00e9 shut"}\'></div>', "Café shut"),
        ('<div style="white-space: pre-line"><p><i>one\n two</i>\nthree</p></div>', "one\ntwo\nthree"),
        ("<p>a\x1b[31m\x08b\ud800 \x9bc</p><pre>d\x07e</pre>", "a[31mb c\n\nde"),
    ],
)
def test_row_has_the_authors_text_and_no_interface_text(html, expected):
    assert get_text(html) == expected


@pytest.mark.parametrize(
    "html",
    [
        '<pre><span id="a">if x:</span><span id="b">  go()</span></pre>',
        '<pre><code><span class="code-line">if x:</span><span class="code-line">  go()</span></code></pre>',
        '<pre><span data-line="1">if x:</span><span data-line="2">  go()</span></pre>',
        '<pre><span class="k">if</span><span> x:\n  go</span><span>()</span></pre>',
        '<pre><span class="copy-button">Kopieren</span><code class="lang-py">if x:\n  go()</code></pre>',
        '<pre><div class="language-id">python</div><code>if x:\n  go()</code></pre>',
        '<div><span class="lang">py</span>\n<pre>if x:\n  go()</pre></div>',
        '<div><div><span class="code-lang">py</span></div><div><pre>if x:\n  go()</pre></div></div>',
        '<pre>if <span><span class="twoslash-popup-container"><div>x: int</div></span>x</span>'
        ":\n  go()</pre>",
        "<table><tr><td><pre>1\n2</pre><td><div><pre>if x:\n  go()</pre></div></table>",
        "<div><div><i>1</i><i>2</i></div><pre>if x:\n  go()</pre><div>Copy code</div></div>",
        '<div><div>Go</div><div><pre><code class="language-go">if x:\n  go()</code></pre></div></div>',
        '<pre><span class="q"> 9: </span>if x:\n<span class="q">10: </span>  go()</pre>',
        '<pre><span class="lineno">1</span>if x:\n<span class="lineno">2</span>  go()</pre>',
    ],
)
def test_code_has_its_lines_and_no_labels(html):
    assert get_text(html) == "if x:\n  go()"


@pytest.mark.parametrize("separator", [" + ", "\n", " apple\n"])
def test_highlighted_numbers_are_not_line_numbers(separator):
    html = f'<pre><span class="mi">1</span>{separator}<span class="mi">2</span></pre>'
    assert get_text(html) == f"1{separator}2"


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (f"<body><noscript><article><p>{PROSE}</p></article></noscript>", PROSE),
        (f"<p>{PROSE}</p><noscript><p>{PROSE}</p></noscript>", PROSE),
        (f"<p>Mud</p><noscript><p>Please enable JavaScript. {PROSE}</p></noscript>", "Mud"),
        (
            '<x-post><template shadowrootmode="closed"><h1><slot name="t">Untitled</slot></h1><slot></slot>'
            '<slot name="u">End</slot></template><p>Mud</p><b slot="t">Mill</b>'
            '<i slot="v">Unused</i></x-post>',
            "Mill\n\nMud\n\nEnd",
        ),
        ('Mud<svg><template shadowrootmode="open">', "Mud"),
        ("<p>Mud</p><template><p>Inert</p></template>", "Mud"),
        (
            '<main><!--$?--><template id="B:0"></template><!--$-->Wait<!--/$-->ing<!--/$--><p>End</main>'
            '<div hidden id="S:0"><template id="P:1"></template><p>Rain</p></div>'
            '<div hidden id="S:1">Mud</div>',
            "Mud\n\nRain\n\nEnd",
        ),
        ('<main><template id="B:0"></template><p>End</main><div hidden id="S:0">Mud</div>', "Mud\n\nEnd"),
    ],
)
def test_deferred_content_appears_once_in_its_final_position(html, expected):
    assert get_text(html) == expected
