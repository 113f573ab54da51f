import numpy as np
import pytest
from labelling import build_annotation

from blogcrawl.extraction.html.table import JUNK, POST, TITLE
from blogcrawl.extraction.page import Page
from blogcrawl.training.annotations import (
    Annotation,
    load_annotation,
    read_annotation,
    write_annotation,
)
from blogcrawl.training.files import TrainingError

# IDs: html 0, head 1, meta 2, body 3, script 4, h1 5, a 6, div 7, p 8, b 9, font 10, hr 11, footer 12.
HTML = """<html><head><meta charset="windows-1251"></head><body><!-- no ID --><script>x()</script>
<h1><a href="/">Café notes</a></h1>
<div>Loose start.<p>A paragraph with <b>bold</b> words.</p><font>Old markup<hr>goes on.</font></div>
<footer>Small print</footer></body></html>"""
BODY = ["Loose start.", "A paragraph with bold words.", "Old markup", "goes on."]


@pytest.fixture
def write_files(tmp_path):
    def write_annotation_files(title, post):
        (tmp_path / "a.b.html").write_text(HTML, "utf-8-sig")
        for suffix, content in {"title": title, "post": post}.items():
            if content is not None:
                (tmp_path / f"a.b.{suffix}").write_bytes(content)
        return tmp_path / "a.b.html"

    return write_annotation_files


def select_texts(page, labels, label):
    return [text for text, actual in zip(page.table.texts, labels, strict=True) if text and actual == label]


@pytest.mark.parametrize(
    ("title", "post", "body"),
    [
        (b"5", b"7 8", BODY),
        (b"6", b"7 8 9 10 11", BODY),
        (b"5 6", b"5 6 7 8", BODY),
        (b"5", b"8", BODY[1:2]),
        (b"5", b"7", BODY[:1] + BODY[2:]),
        (b"5", b"10", BODY[2:]),
        (b"5", b"9 4", []),
    ],
)
def test_version1_id_labels_the_text_of_its_element(write_files, title, post, body):
    page, labels = read_annotation(write_files(title, post))
    assert select_texts(page, labels, TITLE) == ["Café notes"]
    assert select_texts(page, labels, POST) == body


@pytest.mark.parametrize(
    "post",
    [b"7\r\n\r\n8\r\n", b"7,8,", b'"7";"8"', b"[7, 8]", b"\xef\xbb\xbf7 # div\n8", "7\t8".encode("utf-16")],
)
def test_ids_are_read_with_any_separator_and_encoding(write_files, post):
    assert select_texts(*read_annotation(write_files(b"5", post)), POST) == BODY


@pytest.mark.parametrize(
    ("post", "message"),
    [
        (b"7\n13", r"a\.b\.post, line 2: ID 13 is not in the page"),
        (b"-1", r"a\.b\.post, line 1: '-1' is not an ID"),
        (b"9" * 5000, "is not an ID"),
        (b"# blogcrawl node IDs, version 3\n7", r"a\.b\.post is in another version"),
        (None, r"a\.b\.post is missing"),
    ],
)
def test_invalid_ids_raise_an_error_that_names_the_file(write_files, post, message):
    with pytest.raises(TrainingError, match=message):
        read_annotation(write_files(b"5", post))


def test_written_annotation_is_read_back(tmp_path):
    html = HTML.replace("Loose start.", "<b>Heading</b>").replace("goes on.", "goes on at some length.")
    table = Page(html).table
    labels = np.array(
        [JUNK if "print" in text else TITLE if text == "Heading" else POST for text in table.texts]
    )
    write_annotation(tmp_path / "a.html", Annotation(Page(html, "https://a.example/café"), labels))
    page, read = read_annotation(tmp_path / "a.html")
    assert (page.url, page.table.texts) == ("https://a.example/café", table.texts)
    assert read.tolist() == (labels * table.has_content).tolist()


def test_single_lines_and_collapsed_text_are_read_back(tmp_path):
    html = (
        "\ufeff<!doctype html><p>4 May<br>It rained.<br><b>Ann</b></p><footer><p>One.</p><p>Two.</p></footer>"
    )
    annotation = build_annotation(html, None, "4 May", ["It rained.", "Two."], "https://a.example/blog/")
    write_annotation(tmp_path / "a.html", annotation)
    loaded = load_annotation(tmp_path / "a.html")
    assert (loaded.labels.tolist(), loaded.blog_url) == (annotation.labels.tolist(), annotation.blog_url)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("<nav>", "<i></i>" * 7 + "<nav>"),
        ("<nav><i></i><i></i><i></i>", "<nav>"),
        ("It rained. We walked.", "It rained.</p><p>We walked."),
        ("Rain</p><p>It", "Rain It"),
    ],
    ids=["higher IDs", "lower IDs", "split row", "merged rows"],
)
def test_same_text_is_labelled_if_a_later_release_builds_other_rows(tmp_path, old, new):
    html = (
        "<nav><i></i><i></i><i></i><p>Rain</p><p>Home</p><p>About</p><p>Archive</p></nav><h1>Notes # 1</h1>"
        "<p>Rain</p><p>It rained. We walked.</p><p>Share</p><p>The end.</p><p>Rain</p>"
    )
    annotation = build_annotation(html, None, "Notes # 1", ["It rained. We walked.", "The end."])
    annotation.labels[annotation.page.table.texts.index("Notes # 1") + 1] = POST
    write_annotation(path := tmp_path / "a.html", annotation)
    path.write_text(html.replace(old, new))
    loaded = load_annotation(path)
    assert select_texts(loaded.page, loaded.labels, TITLE) == ["Notes # 1"]
    assert " ".join(select_texts(loaded.page, loaded.labels, POST)) == "Rain It rained. We walked. The end."
    assert select_texts(loaded.page, loaded.labels, JUNK) == [
        "Rain",
        "Home",
        "About",
        "Archive",
        "Share",
        "Rain",
    ]


def test_id_decides_if_a_later_release_writes_the_text_differently(tmp_path):
    write_annotation(path := tmp_path / "a.html", build_annotation("<p>a<p>x^2<p>b", None, None, ["x^2"]))
    path.write_text("<p>a<p>x²<p>b")
    assert select_texts(*read_annotation(path), POST) == ["x²"]


def test_version2_id_without_text_labels_its_row(write_files):
    page = Page(HTML)
    node_id = page.node_ids[page.document.select_one("p")]
    path = write_files(b"", b"# blogcrawl node IDs, version 2\n%d" % node_id)
    assert select_texts(*read_annotation(path), POST) == BODY[1:2]
