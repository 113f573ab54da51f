"""Loads exported Parquet in the libraries that the docs name, and runs `blogcrawl.crawl` in a notebook."""

import json
import subprocess
import sys
from datetime import UTC, datetime

import pytest

SPARSE_ITEM = {
    "id": "a",
    "url": "https://a.example/1",
    "text": "Mud.",
    "author": None,
    "published": "2024-03-09",
}
FULL_ITEM = SPARSE_ITEM | {
    "id": "b",
    "author": "Ann",
    "published": "2024-03-09T10:00:00+02:00",
    "tags": ["canals"],
    "media": ["https://a.example/mud.jpg"],
    "comments": [{"author": "Bo", "published": "2024-03-10", "text": "Boots!"}],
}
EXPECTED_TIMES = [datetime(2024, 3, 9, tzinfo=UTC), datetime(2024, 3, 9, 8, tzinfo=UTC)]


@pytest.fixture(scope="module")
def corpus_directory(tmp_path_factory):
    """Two exports, of which the first has only null authors."""
    input_path = tmp_path_factory.mktemp("input") / "posts.jsonl"
    directory = tmp_path_factory.mktemp("corpus")
    for item in (SPARSE_ITEM, FULL_ITEM):
        input_path.write_text(json.dumps(item) + "\n")
        output_path = directory / f"{item['id']}.parquet"
        subprocess.run(
            [sys.executable, "-m", "blogcrawl", "export", input_path, "-o", output_path], check=True
        )
    return directory


def test_pandas_reads_timestamps_and_lists(corpus_directory):
    import pandas as pd

    frame = pd.read_parquet(corpus_directory)
    assert list(pd.to_datetime(frame["published"])) == EXPECTED_TIMES
    assert list(frame["tags"].explode().dropna()) == ["canals"]


def test_duckdb_queries_timestamps_and_comments(corpus_directory):
    import duckdb

    query = """SELECT author, comments[1].text FROM read_parquet(?)
        WHERE published > TIMESTAMPTZ '2024-03-09 07:00:00+00' AND 'canals' IN tags"""
    assert duckdb.execute(query, [f"{corpus_directory}/*.parquet"]).fetchall() == [("Ann", "Boots!")]


def test_hugging_face_loads_files_with_different_null_columns(corpus_directory, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    from datasets import load_dataset

    dataset = load_dataset(
        "parquet", data_files=f"{corpus_directory}/*.parquet", split="train", cache_dir=tmp_path
    )
    assert [(row["author"], row["published"]) for row in dataset] == list(
        zip([None, "Ann"], EXPECTED_TIMES, strict=True)
    )


def test_datatrove_reads_and_writes_documents(corpus_directory, tmp_path):
    from datatrove.pipeline.readers import ParquetReader
    from datatrove.pipeline.writers import JsonlWriter

    documents = list(JsonlWriter(str(tmp_path), compression=None)(ParquetReader(str(corpus_directory))()))
    assert [(d.id, d.text, d.metadata["author"]) for d in documents] == [
        ("a", "Mud.", None),
        ("b", "Mud.", "Ann"),
    ]
    assert documents[1].metadata["media_urls"] == FULL_ITEM["media"]
    assert len((tmp_path / "00000.jsonl").read_text().splitlines()) == 2


def test_crawl_runs_twice_in_notebook(tmp_path):
    import nbformat

    cell = "import blogcrawl; print(len(list(blogcrawl.crawl('https://slow-loaf.example/'))))"
    path = tmp_path / "crawl.ipynb"
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for _ in range(2)]), path)
    subprocess.run([sys.executable, "-m", "jupyter", "execute", "--inplace", path], check=True, timeout=120)
    assert [cell.outputs[0].text for cell in nbformat.read(path, 4).cells] == ["3\n", "3\n"]
