import gzip
from dataclasses import replace
from io import BytesIO
from pathlib import Path

import pytest
from archives import build_record
from filelock import FileLock
from warcio import ArchiveIterator

from blogcrawl.extraction.entry import SourceEntry
from blogcrawl.extraction.selectors import Selectors
from blogcrawl.processing.document import Document, Source
from blogcrawl.storage.database import StorageError
from blogcrawl.warc import metadata as metadata_module
from blogcrawl.warc.index import WarcIndex
from blogcrawl.warc.metadata import CrawlMetadata
from blogcrawl.warc.reader import ReadError, read_archive
from blogcrawl.warc.writer import WarcWriter, remove_posts

HEADERS = {"content-type": "text/html", "x-robots-tag": "other: none\nnoai", "tdm-reservation": "1"}
ENTRY = SourceEntry("Title", "<p>Caf\u00e9</p>", "Author", "2024-05-01", tags=("a", "b"), guid="tag:1")
PAGE = Document("https://a.example/post", "2024-05-06T07:08:09+00:00", b"<p>First</p>", HEADERS)
SECOND_PAGE = replace(PAGE, url=PAGE.url + "/2/", body=b"<p>Second</p>")
DOCUMENTS = {
    "page": replace(PAGE, entry=ENTRY, in_sitemap=True, site_opt_outs=("ai-train=no",)),
    "continued": replace(PAGE, continuations=(SECOND_PAGE,)),
    "feed": replace(PAGE, body=b"", source=Source.FEED, entry=ENTRY),
    "api": replace(PAGE, body=b"", source=Source.API, entry=replace(ENTRY, html="")),
    "browser": replace(PAGE, url="https://a.example/#/post", source=Source.BROWSER),
}
METADATA = CrawlMetadata("abc", "https://a.example/", 2, Selectors(body="p"), is_sample=True)


def write_posts(directory, documents_by_id, metadata=METADATA):
    writer = WarcWriter(directory)
    for post_id, document in documents_by_id.items():
        writer.write_post(document, replace(metadata, post_id=post_id))
    writer.close()
    return writer.path


def read_file(path):
    return list(read_archive(BytesIO(path.read_bytes()), path.name))


def test_documents_of_every_source_round_trip(tmp_path):
    results = read_file(write_posts(tmp_path, DOCUMENTS))
    assert {result.metadata.post_id: result.document for result in results} == DOCUMENTS
    assert results[0].metadata == replace(METADATA, post_id="page")


def test_file_is_valid_warc_without_secret_headers(tmp_path):
    headers = HEADERS | {"set-cookie": "session=secret", "content-encoding": "gzip"}
    data = write_posts(
        tmp_path, {"page": replace(PAGE, headers=headers), "feed": DOCUMENTS["feed"]}
    ).read_bytes()
    assert b"secret" not in gzip.decompress(data)
    records = ArchiveIterator(BytesIO(data), check_digests="raise")
    contents = {record.rec_type: record.content_stream().read() for record in records}
    assert list(contents) == ["warcinfo", "metadata", "response", "resource"]
    assert (contents["response"], contents["resource"]) == (PAGE.body, ENTRY.html.encode())


def test_version_1_metadata_is_read():
    [path] = (Path(__file__).parents[1] / "fixtures/version1/warc").glob("*.warc.gz")
    results = read_file(path)
    assert len({result.metadata.post_id for result in results}) == 9
    assert sum(bool(result.document.entry and result.document.entry.title) for result in results) == 3


def test_newer_metadata_version_is_reported(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(metadata_module, "METADATA_VERSION", 99)
        path = write_posts(tmp_path, {"page": PAGE})
    assert "version 99" in read_file(path)[0].message


def test_post_with_a_missing_continuation_is_reported_and_skipped(tmp_path):
    path = write_posts(tmp_path, {"continued": DOCUMENTS["continued"]})
    path.write_bytes(path.read_bytes()[:-50])
    assert {type(result) for result in read_file(path)} == {ReadError}


def test_incomplete_record_is_removed_only_after_its_writer_has_ended(tmp_path):
    path = write_posts(tmp_path, {"page": PAGE})
    complete = path.read_bytes()
    path.write_bytes(complete + build_record(PAGE.url, PAGE.body)[:200])
    with FileLock(f"{path}.lock"):
        WarcWriter(tmp_path)
        assert path.read_bytes() != complete
        with pytest.raises(StorageError, match=path.name):
            remove_posts(tmp_path, lambda _: True)
    Path(f"{path}.lock").touch()  # A killed writer leaves its lock file.
    WarcWriter(tmp_path)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [complete]


def test_index_finds_the_latest_revision(tmp_path):
    write_posts(tmp_path, DOCUMENTS)
    write_posts(tmp_path, {"feed": SECOND_PAGE}, replace(METADATA, revision=3))
    write_posts(tmp_path, {"feed": PAGE}, replace(METADATA, revision=1))
    index = WarcIndex([tmp_path])
    assert {post_id: index.find_post(post_id).document for post_id in DOCUMENTS} == DOCUMENTS | {
        "feed": SECOND_PAGE
    }
    assert index.find_post("unknown") is None


def test_remove_posts_removes_all_records_of_the_selected_posts(tmp_path):
    path = write_posts(tmp_path, DOCUMENTS)
    assert remove_posts(tmp_path, lambda metadata: metadata.post_id in ("continued", "browser")) == 2
    assert [result.metadata.post_id for result in read_file(path)] == ["page", "feed", "api"]
    assert SECOND_PAGE.body not in gzip.decompress(path.read_bytes())
