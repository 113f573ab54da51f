"""`scrapy train`, from its arguments to the files that it writes."""

import json
import re
import shutil

import numpy as np
import pytest
from lxml import html

from blogcrawl import extract, load_model
from blogcrawl.extraction.classifiers import CLASSIFIERS
from blogcrawl.extraction.html.table import JUNK, POST, TITLE
from blogcrawl.extraction.page import Page
from blogcrawl.resources import get_data_directory
from blogcrawl.training.annotations import Annotation, write_annotation
from blogcrawl.training.corpus import BUNDLED_CORPUS


def read_shipped_models():
    return {path: path.read_bytes() for path in get_data_directory("models").iterdir()}


def test_default_run_compares_all_models_and_keeps_the_shipped_files(cli_runner):
    shipped_models = read_shipped_models()
    stdout = cli_runner.run("train", "--folds", "2", "--jobs", "1").stdout
    output_directory = cli_runner.directory / "output/models"
    report = json.loads((output_directory / "report.json").read_text())
    assert list(report["models"]) == list(CLASSIFIERS) and report["sites"] == 10
    for name, result in report["models"].items():
        assert load_model(output_directory / f"{name}.model").name == name
        assert result["scores"]["pages"] == 10 and result["ms_per_page"] > 0
        assert list(result["scores_by_corpus"].values()) == [result["scores"]]
        assert result["scores"]["text_f1"] <= report["models"][report["best_model"]]["scores"]["text_f1"]
        assert re.search(rf"{name} +Junk .* {result['scores']['text_f1']:.3f}", stdout)
    assert f"BLOGCRAWL_MODEL=output/models/{report['best_model']}.model" in stdout
    assert "use the shipped region and page type models" in stdout
    page = html.parse(output_directory / "report.html")
    assert page.xpath("//*[@class='verdict']/text()")[0].startswith(
        f"The best model is {report['best_model']}"
    )
    assert len(page.xpath("//table[@class='heat']//td")) == 11 * 10
    assert report["models"]["tbl"]["details"]["rules"][0] in page.xpath("//li/text()")
    assert page.xpath("//polyline") and not page.xpath("//*[@src or @href] | //script")
    assert read_shipped_models() == shipped_models


def test_process_count_does_not_change_the_models(cli_runner):
    for count in "12":
        cli_runner.run(
            "train", BUNDLED_CORPUS, "--model", "SVM, tbl", "--folds", 0, "--jobs", count, "--out", count
        )
    for name in ("tbl.model", "svm.model"):
        first, second = ((cli_runner.directory / count / name).read_bytes() for count in "12")
        assert first == second


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--modle", "tbl"], "Did you mean --model?"),
        (["--model", "tbl,smv"], "Did you mean svm?"),
        (["few", "--base", "staked"], "Did you mean stacked?"),
        (["--folds", "1"], "2 or more"),
        (["nowhere"], "There is no file or directory nowhere"),
        (["few"], "few: too few sites for 5 folds"),
        (["few", "--out", "few/bees.html/x"], "Cannot write few/bees.html/x"),
    ],
)
def test_invalid_argument_exits_with_code_2_and_a_message(cli_runner, arguments, message):
    (cli_runner.directory / "few").mkdir()
    for file in BUNDLED_CORPUS.glob("bees.*"):
        shutil.copy(file, cli_runner.directory / "few")
    assert message in cli_runner.run("train", *arguments, "--jobs", "1", code=2).stderr


def test_sigterm_deletes_the_cache_and_writes_no_model(cli_runner):
    (temporary_directory := cli_runner.directory / "temporary").mkdir()
    cli_runner.environment["TMPDIR"] = str(temporary_directory)
    process = cli_runner.start("train", "--variants", "--jobs", "2", "--out", "out")
    assert any(line.startswith("Fitting") for line in process.stderr)
    process.terminate()
    assert "Interrupted.\n" in cli_runner.wait_for_exit(process, code=130).stderr
    assert not [*temporary_directory.iterdir(), *(cli_runner.directory / "out").iterdir()]


def test_base_corrects_a_model_for_the_annotated_blog_only(cli_runner):
    def build_page(number):
        story = (
            f"<p>Story {number} goes on for a good while, as stories do, and then it goes on some more.</p>"
        )
        return f"<h1>Day {number}</h1><main>{story * 6}</main><div class='verse'><p>Line {number}</p></div>"

    for number in (1, 2):
        page = Page(build_page(number), f"https://a.example/{number}")
        labels = np.array([{"Day": TITLE, "Lin": POST}.get(text[:3], JUNK) for text in page.table.texts])
        write_annotation(cli_runner.directory / f"{number}.html", Annotation(page, labels))
    stdout = cli_runner.run("train", ".", "--base", "tbl", "--out", "out").stdout
    assert "Annotated pages: 2, of which 2 are now extracted as annotated." in stdout
    model_path = cli_runner.directory / "out/tbl.model"
    assert extract(build_page(3), "https://a.example/3", model_path).text == "Line 3"
    base_text = extract(build_page(3), model="tbl").text
    assert extract(build_page(3), "https://b.example/3", model_path).text == base_text != "Line 3"
