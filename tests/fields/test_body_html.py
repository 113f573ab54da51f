import pytest

from blogcrawl.extraction.fields.body_html import serialize_body


@pytest.fixture
def serialize(build_body):
    """Return a function that serialises `body` without the fixed paragraph that follows it."""
    return lambda body: serialize_body(*build_body(body=body, below="<p>Share</p>")).rpartition(
        "<p>The kiln"
    )[0]


@pytest.mark.parametrize(
    "body",
    [
        "<h2>Glaze</h2><p>One <em>thin</em> coat &amp; 1 &lt; 2<br>then wait</p>",
        "<ul><li>ash<ol><li>oak</li></ol></li><li>tin</li></ul>",
        "<blockquote><p>Centre it.</p></blockquote><hr><p>So I did.</p>",
        "<pre><code>if hot:\n    wait()</code></pre>",
        '<table><tbody><tr><td></td><td>6</td></tr><tr><td colspan="2">cone</td></tr></tbody></table>',
        "<p>10<sup>6</sup> and H<sub>2</sub>O</p>",
    ],
)
def test_serialize_body_keeps_structure(serialize, body):
    assert serialize(body) == body


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ('<p id="a" class="b" style="top:0" onclick="f()">Hot<script>f()</script></p>', "<p>Hot</p>"),
        ('<p><a href="javascript:f()">Hot</a></p>', "<p><a>Hot</a></p>"),
        (
            '<p><a href="/a" title="&quot;>">Hot\x1b</a></p>',
            '<p><a href="https://kiln.example/a" title="&quot;&gt;">Hot</a></p>',
        ),
        (
            '<p><img data-src="/a.png" onerror="f()" alt="A"></p>',
            '<p><img src="https://kiln.example/a.png" alt="A"></p>',
        ),
        (
            '<p><iframe src="/v"></iframe></p>',
            '<p><a href="https://kiln.example/v">https://kiln.example/v</a></p>',
        ),
        ("<p>Hot<span hidden>ter</span></p>", "<p>Hot</p>"),
    ],
)
def test_serialize_body_removes_active_content_and_resolves_urls(serialize, body, expected):
    assert serialize(body) == expected
