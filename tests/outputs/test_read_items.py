"""Items that our exporters write are read back with their types, whatever the format."""

import pytest
from scrapy.settings import Settings

from blogcrawl.extensions.feed_settings import parse_feeds
from blogcrawl.extensions.feedexport import SETTINGS, open_exporters
from blogcrawl.storage.database import StorageError
from blogcrawl.storage.output_reader import read_items

POST = {
    "id": "0012",
    "title": "=SUM(A1)",
    "text": '\'-quoted\n\n"caf\u00e9", <b> & ]]> ' * 3,
    "author": None,
    "confidence": 0.5,
    "revision": 1,
    "tags": ["a, b", "=c"],
    "links": [],
    "comments": [{"author": None, "published": "2024-01-01", "text": "Thanks"}],
    "deleted": False,
}
DELETION = POST | {"text": "", "revision": 2, "deleted": True, "tags": []}
FORMATS = ["jsonl", "json", "csv", "xml"]


def export_items(path, items, **settings):
    settings = Settings(SETTINGS | {"FEEDS": {str(path): {}}} | settings)
    with open_exporters(parse_feeds(settings, {}), settings) as export_item:
        for item in items:
            export_item(item)
    return path


@pytest.mark.parametrize("compression", ["", ".gz", ".zst", ".bz2", ".xz"])
@pytest.mark.parametrize("output_format", FORMATS)
def test_items_round_trip(tmp_path, output_format, compression):
    path = export_items(tmp_path / f"posts.{output_format}{compression}", [POST, DELETION])
    assert list(read_items(path)) == [POST, DELETION]


@pytest.mark.parametrize("output_format", FORMATS)
def test_indented_output_larger_than_the_read_buffer_round_trips(tmp_path, output_format):
    items = [POST | {"text": "word " * size} for size in (1, 40_000, 3, 13_000, 1)]
    assert (
        list(read_items(export_items(tmp_path / f"a.{output_format}", items, FEED_EXPORT_INDENT=2))) == items
    )


@pytest.mark.parametrize("suffix", [*FORMATS, "jsonl.gz", "jsonl.zst", "csv.gz"])
def test_incomplete_last_item_is_skipped(tmp_path, suffix):
    start_size = export_items(tmp_path / f"first.{suffix}", [POST]).stat().st_size
    path = export_items(tmp_path / f"posts.{suffix}", [POST, DELETION])
    content = path.read_bytes()
    for size in range(start_size + 2, len(content) - 20):
        path.write_bytes(content[:size])
        assert list(read_items(path)) == [POST], size


@pytest.mark.parametrize("suffix", [*FORMATS, "jsonl.gz", "jsonl.zst"])
def test_damage_before_the_last_item_is_an_error_that_names_the_file(tmp_path, suffix):
    path = export_items(tmp_path / f"posts.{suffix}", [POST] * 4)
    content = path.read_bytes()
    middle = len(content) // 2 if suffix.count(".") else content.index(b"0012", len(content) // 3)
    path.write_bytes(content[:middle] + b'\n"<\n"\n' + content[middle:])
    with pytest.raises(StorageError, match=path.name):
        list(read_items(path))


def test_xml_omits_invalid_characters_in_lists_too(tmp_path):
    item = {"title": "a\x08\ufffe", "tags": ["b\x01"]}
    assert list(read_items(export_items(tmp_path / "a.xml", [item]))) == [{"title": "a", "tags": ["b"]}]
