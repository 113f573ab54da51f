"""Each export format, read back with an independent reader."""

import csv
import json
import sqlite3
from compression import gzip, zstd
from contextlib import closing
from datetime import UTC, datetime
from html import unescape

import pyarrow.parquet as pq
import pytest
import yaml
from corpus_items import build_item
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from blogcrawl.corpus.records import build_record
from blogcrawl.corpus.writers import select_writer
from blogcrawl.schema import ITEM_FIELDS

FIELD_NAMES = [field.name for field in ITEM_FIELDS]
MARKUP = st.text(st.sampled_from([*"\\`*_[]()<>!#+-=|~&;:.1a \t\n\"'{}%$\x85\u2028😀"]), max_size=30)


def write_corpus(path, items):
    select_writer(path)(map(build_record, items), path)
    return path


def test_parquet_schema_does_not_depend_on_values(tmp_path):
    corpora = [[], [{"url": "https://a.example/1"}], [build_item("a", author="Ann", markdown="*a*")]]
    schemas = [
        pq.read_schema(write_corpus(tmp_path / f"{n}.parquet", items)) for n, items in enumerate(corpora)
    ]
    assert schemas[0].names == [name.replace("media", "media_urls") for name in FIELD_NAMES]
    assert schemas[0] == schemas[1] == schemas[2]


def test_parquet_has_utc_timestamps(tmp_path):
    values = ["2024-03-09", "2024-03-09T10:00:00", "2024-03-09T10:00:00+02:00", "2024-03", None]
    path = write_corpus(tmp_path / "out.parquet", [build_item(v, published=v) for v in values])
    expected = [datetime(2024, 3, day, hour, tzinfo=UTC) for day, hour in [(9, 0), (9, 10), (9, 8), (1, 0)]]
    assert pq.read_table(path)["published"].to_pylist() == [*expected, None]


def test_parquet_keeps_lists_and_comments(tmp_path):
    comment = {"author": None, "published": "2024-03-10", "text": "Boots!"}
    path = write_corpus(
        tmp_path / "out.parquet", [build_item("a", media=["https://a.example/1"], comments=[comment])]
    )
    [row] = pq.read_table(path).to_pylist()
    assert (row["media_urls"], row["tags"]) == (["https://a.example/1"], [])
    assert row["comments"] == [comment | {"published": datetime(2024, 3, 10, tzinfo=UTC)}]


@pytest.mark.parametrize(
    ("suffix", "decompress"), [("", bytes), (".gz", gzip.decompress), (".zst", zstd.decompress)]
)
def test_json_lines_keep_every_value(tmp_path, suffix, decompress):
    item = build_item("a", text="水\u2028é", added_by_pipeline=[1])
    [line] = decompress(write_corpus(tmp_path / f"out.jsonl{suffix}", [item]).read_bytes()).splitlines()
    assert json.loads(line).items() >= (item | {"deleted": False}).items()


def test_csv_escapes_formulas(tmp_path):
    path = write_corpus(tmp_path / "out.csv", [build_item("a", title="=1+1", text='a,"b"\nc', author="@ann")])
    with path.open(newline="") as file:
        [row] = csv.DictReader(file)
    assert list(row) == FIELD_NAMES
    assert (row["title"], row["text"], row["author"]) == ("'=1+1", 'a,"b"\nc', "'@ann")


@pytest.mark.parametrize(
    ("query", "expected"), [("cafe", ["a"]), ("किताब", ["b"]), ("कि", []), ("title:b", ["b"])]
)
def test_sqlite_has_full_text_index(tmp_path, query, expected):
    items = [
        build_item("a", title="a", text="The café'); DROP TABLE posts"),
        build_item("b", title="b", text="नई किताब"),
    ]
    with closing(sqlite3.connect(write_corpus(tmp_path / "out.sqlite", items))) as database:
        assert [title for [title] in database.execute("SELECT title FROM posts_fts(?)", [query])] == expected


@settings(derandomize=True, deadline=None, max_examples=150)
@given(title=MARKUP, text=MARKUP)
@example(title="a\n---\nlayout: x", text="<script>alert(1)</script>\n\n    [a](javascript:b)\n\n1. c\n===")
def test_markdown_keeps_crawled_text_as_text(tmp_path_factory, title, text):
    directory = write_corpus(
        tmp_path_factory.mktemp("markdown") / "out", [build_item("a", title=title, text=text)]
    )
    [path] = directory.rglob("*.md")
    _, front_matter, body = path.read_bytes().decode().split("---\n", 2)
    assert yaml.safe_load(front_matter)["title"] == title
    html = MarkdownIt().render(body)
    for tag in ("<p>", "</p>", "<br />"):
        html = html.replace(tag, "")
    assert "<" not in html
    assert unescape(html).split() == text.split()


def test_markdown_file_names_are_safe_and_distinct(tmp_path):
    items = [
        build_item("a", title="../../$(reboot) " + "長" * 300, blog="https://a.example/../../", id="../../x"),
        build_item("b", title="", published=None, id="X"),
        build_item("c", title="", published=None, id="x", markdown="**bold**"),
    ]
    directory = write_corpus(tmp_path / "out", items)
    paths = sorted(tmp_path.rglob("*.md"))
    assert len({path.name.lower() for path in paths}) == 3
    assert all(path.parent.parent == directory and path.stem.replace("-", "").isalnum() for path in paths)
    assert sum(path.read_text().endswith("\n**bold**\n") for path in paths) == 1
