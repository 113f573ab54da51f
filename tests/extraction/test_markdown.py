"""A post's Markdown."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from blogcrawl.extraction.markdown.blocks import to_markdown
from blogcrawl.extraction.page import Page

URL = "https://towpath.example/2024/mill/"


def get_markdown(html):
    page = Page(html, URL)
    return to_markdown(page, page.table.has_content.nonzero()[0])


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ("<h2>The <em>way</em></h2>", "## The *way*"),
        (
            '<p>See <a href="../locks/"><b>the </b>locks</a>.</p>',
            "See [**the** locks](https://towpath.example/2024/locks/).",
        ),
        (
            '<p><a href="/big"><img src="a b.png" alt="Weir"></a></p>',
            f"[![Weir]({URL}a%20b.png)](https://towpath.example/big)",
        ),
        ('<ol start="3"><li>One<ul><li>Deep</li></ul></li><li>Two</li></ol>', "3. One\n\n   - Deep\n4. Two"),
        ("<blockquote><p>Mud.</p><p>More<br>mud.</p></blockquote>", "> Mud.\n>\n> More\\\n> mud."),
        ('<pre><code class="language-python">if x:\n  ```</code></pre>', "````python\nif x:\n  ```\n````"),
        ("<p>Type <code>a_*b</code> now</p>", "Type `a_*b` now"),
        ("<table><tr><th><th>Km<tr><td>a|b<td>3</table>", "|  | Km |\n| --- | --- |\n| a\\|b | 3 |"),
        ('<p><a href="javascript:go()">Go</a> on</p>', "Go on"),
        (
            '<p><a href="a"><img src="1"></a><img src="2"><a href="b"><img src="3"></a></p>',
            f"[![]({URL}1)]({URL}a)![]({URL}2)[![]({URL}3)]({URL}b)",
        ),
        ('<p><img src="blank.gif" data-original="weir"></p>', f"![]({URL}weir)"),
        ('<p><img srcset="weir 480w, wide 960w"></p>', f"![]({URL}weir)"),
        ('<p><img src="data:,"><noscript><img src="weir"></noscript></p>', f"![]({URL}weir)"),
        (
            "<ol><li>One</li><ul><li>Deep<li>Deeper</ul><li>Two</ol>",
            "1. One\n\n   - Deep\n   - Deeper\n2. Two",
        ),
        ("<ul>No item</ul>", "- No item"),
        (
            "<table><tr><th colspan=2>Lock<th>Km<tr><td rowspan=2>Mill<td>up<td>3<tr><td>down<td>4</table>",
            "| Lock |  | Km |\n| --- | --- | --- |\n| Mill | up | 3 |\n|  | down | 4 |",
        ),
        ("<p><span><b>Tow</b></span><strong><b>path</b></strong> <i>one</i></p>", "**Towpath** *one*"),
        ("<p>Run <code>ls</code><code> -l </code>now</p>", "Run `ls -l` now"),
        (
            '<table><tr><td class="code-line">if wet:<tr><td class="code-line">  wait()</table>',
            "```\nif wet:\n  wait()\n```",
        ),
    ],
)
def test_html_structure_becomes_markdown(html, markdown):
    assert get_markdown(html) == markdown


@pytest.mark.parametrize(
    "text",
    ["&lt;script&gt;x&lt;/script&gt;", "# one", "1. two", "- *three* _four_", "[a](b) ![c](d)", "&amp;amp;"],
)
def test_markdown_syntax_in_text_is_escaped(text):
    assert MarkdownIt().render(get_markdown(f"<p>{text}</p>")) == f"<p>{text}</p>\n"


def test_huge_colspan_gives_bounded_output():
    assert len(get_markdown("<table><tr><td colspan=9999999>Lock<tr><td>up<td>down</table>")) < 1000


def test_lists_nested_past_the_limit_keep_their_text():
    assert get_markdown("<ul><li>Deep</li>" * 600).count("Deep") == 600


@pytest.mark.parametrize(
    "html",
    [
        '<img src="/placeholder.png" data-srcset="weir 600w, wide 900w">',
        '<img src="data:," data-actualsrc="weir">',
        '<picture><source srcset="weir 1x"><img alt=""></picture>',
        '<figure><span></span><noscript><img src="weir"></noscript></figure>',
        '<button class="lightbox"><span class="u-sr-only">Open</span><img data-src="weir"></button>',
    ],
)
def test_deferred_image_has_its_final_url(html):
    assert get_markdown(html) == f"![]({URL}weir)"


def build_katex(tex):
    annotation = (
        f'<math><semantics><mi>x</mi><annotation encoding="application/x-tex">{tex}</annotation></math>'
    )
    return f'<span class="katex"><span class="katex-mathml">{annotation}</span><span>x</span></span>'


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (r"So $\arg\max_{c_s} *$ and _x_", r"So $\arg\max_{c_s} *$ and \_x\_"),
        ("$$\na_{1} \\\\ % note\n[b]\n$$", r"$$a_{1} \\ [b]$$"),
        (r"\(a_{1}\) and \[b^*\]", "$a_{1}$ and $$b^*$$"),
        (r"\begin{align}a &amp;= b_{1}\end{align}", r"$$\begin{align}a &= b_{1}\end{align}$$"),
        ('<script src="mathjax.js"></script><p>$a*b$ costs $5 or *$6', r"$a*b$ costs $5 or \*$6"),
        ("From $5 *or* $6", r"From $5 \*or\* $6"),
        (build_katex(r"\sqrt{1 - \beta_t}"), r"$\sqrt{1 - \beta_t}$"),
        (f'<span class="katex-display">{build_katex("a_{1}")}</span>', "$$a_{1}$$"),
        ('<p><script type="math/tex; mode=display">a_{1}</script>', "$$a_{1}$$"),
        ('<math alttext="a_{1}"><mi>a</mi></math>', "$a_{1}$"),
        ('<img class="latex" src="a.png" alt="a_{1}">', "$a_{1}$"),
        ('<div data-latex="a_{1}"></div>', "$$a_{1}$$"),
        ('<span class="math inline">a^*</span>', "$a^*$"),
        ("<code>$a_{1}$</code>", "`$a_{1}$`"),
        (r"<table><tr><td>$|a_1|$<td>b<td>c</table>", "| $\\|a_1\\|$ | b | c |\n| --- | --- | --- |"),
    ],
)
def test_tex_is_written_unescaped_between_dollar_signs(html, expected):
    assert get_markdown(html) == expected


def test_mathml_without_tex_keeps_its_structure():
    assert get_markdown("<math><msqrt><mfrac><mi>a</mi><mi>b</mi></mfrac></msqrt></math>") == "√(a/b)"


def test_emphasis_that_ends_in_punctuation_before_a_letter_is_rendered():
    assert MarkdownIt().renderInline(get_markdown("<b>注意。</b>雨")) == "<strong>注意</strong>。雨"


def test_split_lines_give_the_same_markdown():
    page = Page("<p><b>one<br>two</b><br><br>three</p>")
    split_page, _ = page.split_lines(page.table.text_rows)
    assert to_markdown(split_page, split_page.table.text_rows) == "**one**\\\n**two**\n\nthree"


TOKENS = [
    *r"$ $$ \( \) \ \a_b &lt;x-y&gt; &lt; &gt; ` [ ] (//e.example) ! | # a".split(),
    *"<code> </code> <b> </b> <span> </span> <br> <p> <table><td>1<td>2<td> <h2>".split(),
    " ",
]


@settings(max_examples=1000, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(TOKENS), max_size=14).map("".join))
def test_text_never_becomes_html_or_a_link(html):
    rendered = MarkdownIt().enable("table").render(get_markdown(html))
    assert not any(markup in rendered for markup in ("<x-y", "<a", "<img"))
