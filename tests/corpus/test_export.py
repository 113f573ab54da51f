"""Revisions, filters, the summary and file safety of `blogcrawl export`."""

import gzip
import shutil
from pathlib import Path

import pytest
from corpus_items import build_item, write_items
from rich.progress import Progress

from blogcrawl.corpus.export import ExportConfig, export_corpus
from blogcrawl.corpus.filters import DropReason, Filters
from blogcrawl.storage.database import StorageError, open_database
from blogcrawl.storage.output_reader import read_items

LATER = "2026-02-01T00:00:00+00:00"
VERSION1_OUTPUTS = sorted(Path(__file__).parent.parent.glob("fixtures/version1/**/*.jsonl"))


def run_export(input_paths, output_path, **options):
    return export_corpus(ExportConfig(input_paths, output_path, **options), Progress(disable=True))


def export_items(directory, items, **options):
    summary = run_export([write_items(directory / "in.jsonl", items)], directory / "out.jsonl", **options)
    return list(read_items(directory / "out.jsonl")), summary


def read_files(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


@pytest.mark.parametrize("order", [1, -1])
def test_export_selects_latest_revision_in_any_input_order(tmp_path, order):
    first = write_items(tmp_path / "1.jsonl", [build_item("a"), build_item("b"), build_item("c")])
    second = write_items(tmp_path / "2.jsonl", [build_item("a", revision=2, text="edited"), build_item("b")])
    (compressed := tmp_path / "2.jsonl.gz").write_bytes(gzip.compress(second.read_bytes()))
    summary = run_export([first, compressed][::order], tmp_path / "out.jsonl")
    items = {item["title"]: item for item in read_items(tmp_path / "out.jsonl")}
    assert (len(items), items["Title a"]["text"]) == (3, "edited")
    assert (summary.item_count, summary.post_count, summary.drop_counts[DropReason.SUPERSEDED]) == (5, 3, 2)


def test_export_prefers_later_fetch_when_revision_numbers_restart(tmp_path):
    revisions = [build_item("a"), build_item("a", revision=2), build_item("a", text="new", fetched_at=LATER)]
    assert [item["text"] for item in export_items(tmp_path, revisions)[0]] == ["new"]


def test_export_omits_deleted_post_unless_it_returned_or_is_requested(tmp_path):
    deletion = {"revision": 2, "deleted": True, "text": ""}
    items = [
        build_item("a"),
        build_item("a", **deletion),
        build_item("b", **deletion),
        build_item("b", revision=3),
    ]
    assert [item["title"] for item in export_items(tmp_path, items)[0]] == ["Title b"]
    exported, _ = export_items(tmp_path, items, filters=Filters(keep_deleted=True))
    assert [item["deleted"] for item in exported] == [True, False]


def test_filter_does_not_fall_back_to_earlier_revision(tmp_path):
    items = [build_item("a"), build_item("a", revision=2, opt_outs=["noai"])]
    assert export_items(tmp_path, items, filters=Filters(exclude_opt_outs=True))[0] == []


def test_export_reads_version1_outputs(tmp_path):
    summary = run_export(VERSION1_OUTPUTS, tmp_path / "out.parquet", dedupe=True)
    expected_ids = {item["id"] for path in VERSION1_OUTPUTS for item in read_items(path)}
    assert summary.post_count == len(expected_ids) > 0


def test_command_applies_and_counts_every_filter(cli_runner):
    accepted = {"tags": ["Canals"], "language": "pt"}
    changes = [
        {"published": "2020-01-01T00:30:00+09:00"},
        {"published": "2024-12-31T23:30:00-08:00", "text": "運河の道を歩いて水車まで", "language": "en"},
        {"deleted": True},
        {"blog": "https://other.example/"},
        {"language": "de"},
        {"published": None},
        {"published": "2019-12-31"},
        {"published": "2025-01-01"},
        {"tags": ["Mills"]},
        {"confidence": 0.49},
        {"text": "Only four words here."},
        {"opt_outs": ["noai"]},
    ]
    write_items(
        cli_runner.directory / "in.jsonl", [build_item(n, **accepted | c) for n, c in enumerate(changes)]
    )
    options = (
        "--blog www.towpath.example --language EN,pt-BR --since 2020-01-01 --until 2024/12/31 --tag canals"
    )
    options += " --min-confidence 0.5 --min-words 5 --exclude-opt-outs --dedupe"
    lines = cli_runner.run("export", "in.jsonl", "-o", "out.jsonl", *options.split()).stdout.splitlines()
    assert [item["title"] for item in cli_runner.read_items(name="out.jsonl")] == ["Title 0", "Title 1"]
    assert lines == [
        "Items read: 12",
        *(f"  removed ({reason.value}): 1" for reason in list(DropReason)[1:-1]),
        "  removed (--dedupe): 0",
        "Posts written to out.jsonl: 2",
        "  with an opt-out: 0",
    ]


def test_summary_counts_exported_posts_with_opt_outs(tmp_path):
    assert export_items(tmp_path, [build_item("a", opt_outs=["noai"]), build_item("b")])[1].opt_out_count == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [("--since 01/02/2024", "2024-01-31"), ("--min-confidence 80", "from 0 to 1"), ("--dedup-", "--dedupe?")],
)
def test_command_rejects_invalid_option(cli_runner, options, message):
    assert message in cli_runner.run("export", "in.jsonl", "-o", "out.csv", *options.split(), code=2).stderr


@pytest.mark.parametrize(
    ("output_name", "duplicates_name", "message"),
    [
        ("in.jsonl", None, "also an input"),
        ("link.jsonl", None, "also an input"),
        ("crawl.jsonl", None, "output or the state"),
        ("state.sqlite", None, "output or the state"),
        ("notes", None, "not written by an export"),
        ("out.xlsx", None, "unsupported extension"),
        ("out.csv", "in.jsonl", "also an input"),
        ("out.jsonl", "out.jsonl", "outside the output"),
    ],
)
def test_export_refuses_unsafe_destination(tmp_path, output_name, duplicates_name, message):
    input_path = write_items(tmp_path / "in.jsonl", [build_item("a")])
    (tmp_path / "link.jsonl").symlink_to(input_path)
    (tmp_path / "notes").mkdir()
    for name in ("crawl.jsonl", "crawl.jsonl.state", "notes/todo.md"):
        shutil.copy(input_path, tmp_path / name)
    open_database(tmp_path / "state.sqlite").close()
    expected = read_files(tmp_path)
    with pytest.raises(StorageError, match=message):
        duplicates_path = duplicates_name and tmp_path / duplicates_name
        run_export([input_path], tmp_path / output_name, dedupe=True, duplicates_path=duplicates_path)
    assert read_files(tmp_path) == expected


@pytest.mark.parametrize("output_name", ["out.parquet", "out.jsonl.gz", "out.sqlite", "out"])
@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"published": "last week"}, "Item 2 of .*last week"),
        ({"text": 7}, "Item 2 of .*text has the type int"),
        ({"id": None, "url": None}, "Item 2 of .*neither"),
        ({"text": "\ud800"}, "cannot hold"),
    ],
)
def test_failed_export_keeps_previous_result(tmp_path, output_name, fields, message):
    input_path = write_items(tmp_path / "in.jsonl", [build_item("old")])
    run_export([input_path], tmp_path / output_name)
    write_items(input_path, [build_item("a"), build_item("b", **fields)])
    expected = read_files(tmp_path)
    with pytest.raises(StorageError, match=message):
        run_export([input_path], tmp_path / output_name)
    assert read_files(tmp_path) == expected


def test_markdown_export_replaces_files_of_previous_export(tmp_path):
    for name in ("old", "new"):
        run_export([write_items(tmp_path / "in.jsonl", [build_item(name)])], tmp_path / "out")
    [path] = (tmp_path / "out").rglob("*.md")
    assert path.name == f"2024-03-09-title-new-{build_item('new')['id']}.md"
