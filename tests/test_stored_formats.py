"""Every format that a release has stored still opens, whole."""

import json
import shutil
from pathlib import Path

import pytest

from blogcrawl import extract
from blogcrawl.extraction.html.table import POST, TITLE
from blogcrawl.resources import SAMPLES
from blogcrawl.training.annotations import read_annotation

FIXTURES = Path(__file__).parent / "fixtures"
ANNOTATED_TEXTS = json.loads((FIXTURES / "version1" / "annotations.json").read_bytes())
STABLE_FIELDS = ("id", "url", "blog", "title", "text", "revision", "content_hash", "fingerprint")
CRAWL_SAMPLES = ("crawl", "blogs", "-o", "posts.jsonl", "-s", "DOWNLOAD_DELAY=0")


@pytest.fixture(params=["version1", "version2"])
def stored_directory(request):
    return FIXTURES / request.param


@pytest.fixture
def stored_items(stored_directory):
    lines = (stored_directory / "finished" / "posts.jsonl").read_bytes().splitlines()
    return [json.loads(line) for line in lines]


def select_stable_fields(items):
    return sorted([item[name] for name in STABLE_FIELDS] for item in items)


@pytest.mark.parametrize("full", ["false", "true"])
def test_crawl_with_finished_state_writes_no_post_again(
    cli_runner, tmp_path, full, stored_directory, stored_items
):
    shutil.copytree(stored_directory / "finished", tmp_path, dirs_exist_ok=True)
    for _ in range(2):
        cli_runner.run(*CRAWL_SAMPLES, "-a", f"full={full}")
        assert cli_runner.read_items() == stored_items


def test_crawl_with_output_and_no_state_writes_no_post_again(
    cli_runner, tmp_path, stored_directory, stored_items
):
    shutil.copy(stored_directory / "finished" / "posts.jsonl", tmp_path)
    (tmp_path / "seeds.txt").write_text("\n".join({item["blog"] for item in stored_items}))
    cli_runner.run(*CRAWL_SAMPLES, "-a", "seeds=seeds.txt")
    assert cli_runner.read_items() == stored_items


def test_status_reads_finished_state(cli_runner, tmp_path, stored_directory, stored_items):
    shutil.copytree(stored_directory / "finished", tmp_path, dirs_exist_ok=True)
    post_counts = {url: status["posts"] for url, status in cli_runner.read_status().items()}
    assert post_counts == {item["blog"]: 3 for item in stored_items}


def test_crawl_with_interrupted_state_writes_each_remaining_post_once(
    cli_runner, tmp_path, stored_directory, stored_items
):
    shutil.copytree(stored_directory / "interrupted", tmp_path, dirs_exist_ok=True)
    cli_runner.run(*CRAWL_SAMPLES)
    assert select_stable_fields(cli_runner.read_items()) == select_stable_fields(stored_items)


def test_extract_of_warc_gives_the_crawled_items(cli_runner, stored_directory, stored_items):
    cli_runner.run("extract", stored_directory / "warc", "-o", "posts.jsonl")
    assert select_stable_fields(cli_runner.read_items()) == select_stable_fields(stored_items)


@pytest.mark.parametrize("name", ["heuristic", "tbl", "svm", "stacked", "corrected"])
def test_model_extracts_the_sample_posts(name, stored_directory, stored_items):
    for item in stored_items:
        path = SAMPLES / item["url"].removeprefix("https://")
        html = (path / "index.html" if path.is_dir() else path).read_bytes()
        post = extract(html, item["url"], stored_directory / "models" / f"{name}.model")
        assert (post.rejection, post.title, post.text) == (None, item["title"], item["text"])


@pytest.mark.parametrize("name", ANNOTATED_TEXTS)
def test_annotation_labels_the_same_text(name, stored_directory):
    page, labels = read_annotation(stored_directory / "annotations" / f"{name}.html")
    for key, label in (("title", TITLE), ("post", POST)):
        texts = [page.table.texts[row] for row in (labels == label).nonzero()[0]]
        assert " ".join(texts).split() == " ".join(ANNOTATED_TEXTS[name][key]).split()
