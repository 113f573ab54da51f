"""Reading the corpus formats, and labelling their pages."""

import json
import random
import shutil

import pytest
from training_corpora import label_corpora, write_corpus

from blogcrawl.extraction.html.table import POST, TITLE
from blogcrawl.training import json_lines
from blogcrawl.training.corpus import BUNDLED_CORPUS
from blogcrawl.training.files import TrainingError

TEXT = "Frost came early and took the last of the beans, in a café garden."
RECORD = {"html": f"<h1>Frost</h1><p>{TEXT}</p><p>Small print</p>", "title": "Frost", "text": TEXT}
LINE = json.dumps(RECORD, ensure_ascii=False).encode()


def get_texts(labelled, label):
    if labelled.labels is None:
        return []
    pairs = zip(labelled.page.table.texts, labelled.labels, strict=True)
    return [text for text, row_label in pairs if text and row_label == label]


@pytest.mark.parametrize("suffix", ["", *json_lines.OPENERS])
def test_json_lines_are_read_plain_or_compressed(tmp_path, suffix):
    with json_lines.OPENERS.get(suffix, open)(tmp_path / f"a.jsonl{suffix}", "wb") as file:
        file.write(b"\xef\xbb\xbf" + LINE + b"\r\n\r\n" + LINE.replace(b'"text"', b'"Text"'))
    pages = label_corpora(tmp_path)
    assert [(get_texts(page, TITLE), get_texts(page, POST)) for page in pages] == [(["Frost"], [TEXT])] * 2


def test_record_is_labelled_from_text_or_snippets_or_has_a_skip_reason(tmp_path):
    snippets = {"text": None, "kind": "unknown", "must_have": ["took the last"], "must_not_have": ["print"]}
    changes = [{"kind": "Listing"}, snippets, {"text": None}, {"text": "Not there at all."}]
    pages = label_corpora(write_corpus(tmp_path / "a.jsonl", [RECORD | each for each in changes]))
    assert [(page.source.is_post, get_texts(page, POST), page.skip_reason) for page in pages] == [
        (False, [], None),
        (None, [TEXT], None),
        (True, [], "it has neither text nor snippets"),
        (True, [], "its text cannot be aligned with the page (0% of it found)"),
    ]
    assert pages[3].source.name.endswith("a.jsonl, line 4")


def test_blog_record_keeps_its_feed_entry_and_sitemap_flag(tmp_path):
    fields = {"url": "a.example/1", "blog": "a.example", "in_sitemap": True, "entry": {"title": "Frost"}}
    [page] = label_corpora(write_corpus(tmp_path / "a.jsonl", [RECORD | fields]))
    document = page.source.document
    assert (page.source.blog_url, document.url) == ("https://a.example", "https://a.example/1")
    assert document.in_sitemap and document.entry.title == "Frost"


def test_formats_mix_and_a_corpus_named_twice_is_read_once(tmp_path):
    (tmp_path / "a.jsonl").write_bytes(LINE)
    for file in BUNDLED_CORPUS.glob("bees*"):
        shutil.copy(file, tmp_path)
    pages = label_corpora(tmp_path, tmp_path / "a.jsonl")
    assert [(page.source.title, page.source.is_post) for page in pages] == [
        ("Frost", True),
        (None, False),
        ("A swarm in the pear tree", True),
    ]


def test_annotation_of_only_a_container_is_skipped_with_advice(tmp_path):
    for suffix, content in {"html": "<div><p>One</p><p>Two</p></div>", "title": "", "post": "2"}.items():
        (tmp_path / f"a.{suffix}").write_text(content)
    [page] = label_corpora(tmp_path)
    assert page.labels is None and "list paragraphs, not their container" in page.skip_reason


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", LINE + b"\n{", r"a\.jsonl, line 2 is not JSON"),
        ("a.jsonl", b"[" * 1_000_000, "line 1 is not JSON"),
        ("a.jsonl", b"[]", "line 1: each line must be a JSON object"),
        ("a.jsonl", b'{"text": "a"}', "line 1: `html` is missing"),
        ("a.jsonl", b'{"html": "", "text": 3}', "`text` must be a string"),
        ("a.jsonl", b'{"html": "", "must_have": "a"}', "`must_have` must be a list"),
        ("a.jsonl", b'{"html": "", "kind": "artcle"}', "expected one of article"),
        ("a.jsonl", b'{"html": "caf\xe9"}', "line 1 is not UTF-8"),
        ("a.jsonl", b'{"html": "", "url": "http://["}', "line 1: `url`: .* is not a URL"),
        ("a.jsonl", b'{"html": "", "blog": "a.example"}', "a page with a `blog` needs a `url`"),
        ("a.jsonl", b'{"html": "", "entry": {"title": 3}}', "`entry` must be an object"),
        ("a.jsonl", b'{"html": "", "in_sitemap": "no"}', "`in_sitemap` must be true or false"),
        ("a.jsonl.zst", LINE, r"a\.jsonl\.zst cannot be read"),
        ("a.post", b"1", r"a\.html is missing"),
        ("a.html", b"<p>", r"a\.post is missing"),
        ("a.txt", b"", r"contains no \.jsonl file"),
    ],
    ids=range(16),
)
def test_invalid_corpus_raises_an_error_that_names_the_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(TrainingError, match=message):
        label_corpora(tmp_path)


def test_line_over_the_size_limit_is_rejected(tmp_path, monkeypatch):
    monkeypatch.setattr(json_lines, "MAX_LINE_BYTES", 50)
    with pytest.raises(TrainingError, match="line 1 is longer than"):
        label_corpora(write_corpus(tmp_path / "a.jsonl", [RECORD]))


def test_corrupted_line_is_read_or_rejected_with_its_location(tmp_path):
    generator, outcomes = random.Random(0), set()
    for _ in range(200):
        offset = generator.randrange(len(LINE))
        insertion = generator.choice([b"", b'"', b"\\ud800", b"\0", b"\xff", b"<div>", b"\n"])
        (tmp_path / "a.jsonl").write_bytes(
            LINE[:offset] + insertion + LINE[offset + generator.randrange(4) :]
        )
        try:
            outcomes.add(len(label_corpora(tmp_path)))
        except TrainingError as error:
            outcomes.add("rejected" if "a.jsonl, line" in str(error) else error)
    assert outcomes == {1, "rejected"}
