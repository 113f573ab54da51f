"""The features of a row's ancestors. Model files depend on their meaning."""

import pytest

from blogcrawl.extraction.classifiers.features import compute_node_features
from blogcrawl.extraction.classifiers.structure import add_structure_features
from blogcrawl.extraction.page import Page

PROSE = "has enough words in it to count as a paragraph of prose."
HTML = f"""<title>Heading</title><p>Banner</p>
<article><header><h1>Heading</h1></header>
<div class="entry-content"><p>First {PROSE}<p>Second {PROSE}<ul><li>Item</ul><pre>Code</pre></div></article>
<div class="share"><p>Share {PROSE}</div>"""


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("inperiphery", "Share"),
        ("inbody", "First Second Item Code"),
        ("missedbodyshare", "Banner Heading Share"),
        ("incore", "First Second Item Code"),
        ("coredistance", "Banner Heading Share"),
        ("inarticle", "Heading First Second Item Code"),
        ("besidetitle", "Heading First Second Item Code"),
        ("isbesttitle", "Heading"),
        ("beforetitle", "Banner"),
        ("inheader", "Heading"),
        ("inlist", "Item"),
        ("ininset", "Code"),
    ],
)
def test_feature_is_nonzero_on_the_documented_rows(name, expected):
    page = Page(HTML)
    values = add_structure_features(page.table, compute_node_features(page))[name]
    texts = [text for text, value in zip(page.table.texts, values, strict=True) if text and value]
    assert [text.split()[0] for text in texts] == expected.split()
