"""The worst pages in a training report, and the report of `--base`."""

import json

from lxml import html
from training_corpora import write_corpus

from blogcrawl import extract, load_model
from blogcrawl.training.config import TrainingConfig
from blogcrawl.training.corrections.run import correct_base_model
from blogcrawl.training.report.terminal import print_correction_report
from blogcrawl.training.run import TrainingJob, train_models

PARAGRAPHS = [
    f"Paragraph {word} goes on for a good while, and then it goes on some more." for word in "abcde"
]
MARKUP_TEXT = "<script>alert(1)</script> and <img src=x> are only text in this paragraph of the post."


def build_record(url, paragraphs, expected_paragraphs):
    body = "".join(f"<p>{text.replace('<', '&lt;')}</p>" for text in paragraphs)
    page = (
        f"<title>Day one</title><article><h1>Day one</h1><time>2024-05-01</time><div>{body}</div></article>"
    )
    return {"url": url, "html": page, "title": "Day one", "text": "\n\n".join(expected_paragraphs)}


def test_worst_page_is_listed_with_its_wrong_text_marked_and_escaped(tmp_path):
    records = [build_record(f"https://{name}.example/", PARAGRAPHS, PARAGRAPHS) for name in "abc"]
    records.append(
        build_record("https://d.example/", [*PARAGRAPHS, MARKUP_TEXT], ["Not in the page.", *PARAGRAPHS])
    )
    corpus_path = write_corpus(tmp_path / "<b>.jsonl", records)
    report = train_models(
        TrainingJob([corpus_path], [TrainingConfig("heuristic")], tmp_path, 2, process_count=1)
    )
    assert [page["url"] for page in report["models"]["heuristic"]["worst_pages"]] == ["https://d.example/"]
    page = html.parse(tmp_path / "report.html")
    [extra_text], [missing] = (
        page.xpath(f"//*[@class='{name}']//mark/text()") for name in ("actual", "expected")
    )
    assert extra_text.endswith(MARKUP_TEXT[1:]) and missing.strip() == "Not in the page."
    assert not page.xpath("//script | //img") and "<b>.jsonl" in page.xpath("//th/text()")[-6]


def test_base_report_names_a_correction_that_could_not_be_generalised(tmp_path, capsys):
    paragraphs = [*PARAGRAPHS[:2], MARKUP_TEXT, *PARAGRAPHS[2:]]
    record = build_record("https://a.example/2024/05/day-one/", paragraphs, PARAGRAPHS)
    report = correct_base_model(load_model(), [write_corpus(tmp_path / "a.jsonl", [record])], tmp_path)
    assert extract(record["html"], record["url"], tmp_path / "stacked.model").text == record["text"]
    [page] = json.loads((tmp_path / "report.json").read_text())["pages"]
    assert (page["was_correct"], page["is_reproduced"]) == (False, True)
    assert page["corrections"] == [
        {"text": MARKUP_TEXT, "predicted": "Post", "annotated": "Junk", "generalised": False}
    ]
    assert html.parse(tmp_path / "report.html").xpath("//mark/text()") == [MARKUP_TEXT]
    print_correction_report(report)
    assert "line 1: could not generalise Junk for '<script>" in capsys.readouterr().out


def test_base_accepts_a_corpus_of_only_pages_that_are_not_posts(tmp_path):
    record = build_record("https://a.example/2024/05/day-one/", PARAGRAPHS, []) | {"kind": "listing"}
    assert extract(record["html"], record["url"]).is_post
    correct_base_model(load_model(), [write_corpus(tmp_path / "a.jsonl", [record])], tmp_path)
    assert not extract(record["html"], record["url"], tmp_path / "stacked.model").is_post
