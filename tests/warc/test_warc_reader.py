import gzip
import random
import zlib
from compression import zstd
from io import BytesIO

import brotli
import pytest
from archives import build_record, build_wacz
from warcio import ArchiveIterator

from blogcrawl.extraction.page import MAX_PAGE_BYTES
from blogcrawl.warc.reader import MAX_WACZ_DEPTH, ArchivedDocument, ReadError, read_archive, resolve_revisits
from blogcrawl.warc.revisits import RevisitResolver

URL = "https://a.example/post"
BODIES = [
    b"<p>" + random.Random(seed).randbytes(size).hex().encode()
    for seed, size in enumerate([300, 90_000, 300])
]
BODY, LARGE_BODY, _ = BODIES


def read_bodies(data, name="a.warc"):
    """Return the bodies, and the number of errors."""
    results = list(read_archive(BytesIO(data), name))
    bodies = [result.document.body for result in results if isinstance(result, ArchivedDocument)]
    return bodies, sum(isinstance(result, ReadError) for result in results)


def build_three_records(is_gzip):
    return [build_record(f"{URL}{index}", body, gzip=is_gzip) for index, body in enumerate(BODIES)]


def encode_chunked(body):
    return b"5\r\n%s\r\n%x\r\n%s\r\n0\r\n\r\n" % (body[:5], len(body) - 5, body[5:])


def build_revisit(response_record, reference_header, url=URL):
    source_header = {"WARC-Refers-To": "WARC-Record-ID"}.get(reference_header, reference_header)
    reference = next(ArchiveIterator(BytesIO(response_record))).rec_headers[source_header]
    options = {"record_type": "revisit", "date": "2024-02-02T00:00:00Z", reference_header: reference}
    return build_record(url, b"", **options)


def test_archive_is_read_in_each_compression():
    plain = build_three_records(is_gzip=False)
    for parts in (
        plain,
        build_three_records(True),
        [gzip.compress(b"".join(plain))],
        map(zstd.compress, plain),
    ):
        assert read_bodies(b"".join(parts)) == (BODIES, 0)


@pytest.mark.parametrize(
    ("payload", "headers"),
    [
        (encode_chunked(BODY), {"Transfer-Encoding": "chunked"}),
        (encode_chunked(gzip.compress(BODY)), {"transfer-encoding": "Chunked", "content-encoding": "GZIP"}),
        (gzip.compress(BODY[:99]) + gzip.compress(BODY[99:]), {"Content-Encoding": "gzip"}),
        (zlib.compress(BODY), {"Content-Encoding": "deflate"}),
        (zlib.compress(BODY, wbits=-15), {"Content-Encoding": "Deflate"}),
        (brotli.compress(BODY), {"Content-Encoding": "br"}),
        (zstd.compress(BODY[:99]) + zstd.compress(BODY[99:]), {"Content-Encoding": "zstd"}),
        (BODY, {"Content-Encoding": "gzip", "Transfer-Encoding": "chunked"}),
        (BODY, {"Content-Encoding": "utf-8", "Content-Length": str(len(BODY))}),
    ],
    ids=lambda value: str(value) if isinstance(value, dict) else "",
)
def test_payload_is_decoded_in_each_coding(payload, headers):
    assert read_bodies(build_record(URL, payload, headers)) == ([BODY], 0)


def test_206_with_the_whole_range_is_read():
    headers = {"Content-Range": f"bytes 0-{len(BODY) - 1}/{len(BODY)}"}
    assert read_bodies(build_record(URL, BODY, headers, status="206 Partial Content")) == ([BODY], 0)


def test_error_responses_and_images_are_skipped_silently():
    records = [
        build_record(URL, BODY, status="404 Not Found"),
        build_record(URL, BODY, {"Content-Type": "image/png"}),
    ]
    assert read_bodies(b"".join(records)) == ([], 0)


@pytest.mark.parametrize(
    "build_invalid_record",
    [
        lambda: build_record(URL, b"\x1f\x8b\x08nonsense" * 9, {"Content-Encoding": "gzip"}),
        lambda: build_record(URL, gzip.compress(LARGE_BODY)[:-900], {"Content-Encoding": "gzip"}),
        lambda: build_record(URL, brotli.compress(LARGE_BODY, quality=1)[:-900], {"Content-Encoding": "br"}),
        lambda: build_record(URL, zstd.compress(LARGE_BODY)[:-900], {"Content-Encoding": "zstd"}),
        lambda: build_record(URL, encode_chunked(BODY)[:-90], {"Transfer-Encoding": "chunked"}),
        lambda: build_record(
            URL, gzip.compress(b" " * (MAX_PAGE_BYTES + 1), 1), {"Content-Encoding": "gzip"}
        ),
        lambda: build_record(URL, BODY, **{"WARC-Truncated": "length"}),
        lambda: build_record(URL, BODY[:-1], {"Content-Length": str(len(BODY))}),
        lambda: build_record(
            URL, BODY[:100], {"Content-Range": "bytes 0-99/603"}, status="206 Partial Content"
        ),
        lambda: build_revisit(build_record(URL, "<p>absent"), "WARC-Payload-Digest"),
        lambda: b"no record at all\r\n",
    ],
)
def test_invalid_record_is_reported_and_adjacent_records_are_read(build_invalid_record):
    first, _, last = build_three_records(is_gzip=True)
    assert read_bodies(first + build_invalid_record() + last) == ([BODIES[0], BODIES[2]], 1)


@pytest.mark.parametrize("is_gzip", [True, False])
def test_missing_bytes_affect_only_their_record(is_gzip):
    records, generator = build_three_records(is_gzip), random.Random(1)
    for _ in range(60):
        index = generator.randrange(3)
        offset = generator.randrange(40 if is_gzip else 520, len(records[index]) - 60)
        damaged = records[index][:offset] + records[index][offset + 50 :]
        data = b"".join([*records[:index], damaged, *records[index + 1 :]])
        assert read_bodies(data) == (BODIES[:index] + BODIES[index + 1 :], 1)


@pytest.mark.parametrize("is_gzip", [True, False])
def test_truncated_archive_yields_its_complete_records(is_gzip):
    first, second, _ = build_three_records(is_gzip)
    for size in (150, 700, len(second) // 2, len(second) - 40):
        assert read_bodies(first + second[:size]) == ([BODY], 1)


@pytest.mark.parametrize("reference_header", ["WARC-Payload-Digest", "WARC-Refers-To"])
def test_revisit_gets_the_payload_of_a_response_in_a_later_archive(reference_header):
    response = build_record(URL, gzip.compress(BODY), {"Content-Encoding": "gzip"})
    with RevisitResolver() as revisits:
        for data in (build_revisit(response, reference_header, URL + "-copy"), response):
            list(read_archive(BytesIO(data), "a.warc.gz", revisits))
        [document] = [result.document for result in resolve_revisits(revisits)]
    assert (document.url, document.fetched_at, document.body) == (
        URL + "-copy",
        "2024-02-02T00:00:00+00:00",
        BODY,
    )


def test_nested_wacz_is_read_up_to_the_depth_limit():
    data = build_wacz({"archive/a.warc.gz": b"".join(build_three_records(True)), "pages/pages.jsonl": b"{}"})
    for _ in range(MAX_WACZ_DEPTH):
        assert read_bodies(data, "a.wacz") == (BODIES, 0)
        data = build_wacz({"inner.wacz": data})
    assert read_bodies(data, "a.wacz") == ([], 1)


def test_damaged_inner_wacz_does_not_affect_the_next():
    intact = build_wacz({"a.warc.gz": build_record(URL, BODY)})
    assert read_bodies(build_wacz({"1.wacz": intact[:-30], "2.wacz": intact}), "a.wacz") == ([BODY], 1)
