import asyncio
import gzip
import logging
import random
import signal
import threading
import time
import weakref
import zlib
from compression import zstd
from itertools import repeat

import brotli
import pytest
from mock_server import build_redirect, fetch_urls, get_body
from scrapy.utils.defer import deferred_f_from_coro_f

from blogcrawl.decompression import TruncatedStreamError, decompress
from blogcrawl.extensions.logfilter import sanitize_record
from blogcrawl.middlewares.failures import FailureReason

BODY = b"<p>" + random.Random(0).randbytes(70_000).hex().encode()
ENCODED_BODIES = {
    "gzip": ("gzip", gzip.compress(BODY)),
    "gzip members": ("gzip", gzip.compress(BODY[:99]) + gzip.compress(BODY[99:])),
    "zlib": ("deflate", zlib.compress(BODY)),
    "raw deflate": ("deflate", zlib.compress(BODY, wbits=-15)),
    "brotli": ("br", brotli.compress(BODY, quality=1)),
    "zstd frames": ("zstd", zstd.compress(BODY[:99]) + zstd.compress(BODY[99:])),
}


def stream_slowly(started):
    started.set()
    for _ in range(600):
        yield b"<p>more</p>"
        time.sleep(0.1)


@pytest.mark.parametrize("name", ENCODED_BODIES)
def test_decompress_rejects_a_truncated_stream_and_stops_at_max_size(name):
    coding, data = ENCODED_BODIES[name]
    assert decompress(data, coding, len(BODY)) == BODY
    assert decompress(data, coding, 1000) == BODY[:1001]
    for size in (0, 1, len(data) // 2, len(data) - 1):
        with pytest.raises(TruncatedStreamError):
            decompress(data[:size], coding, len(BODY))


def test_decompress_ignores_trailing_text():
    assert decompress(gzip.compress(BODY) + b"<!-- cached -->", "gzip", len(BODY)) == BODY


@deferred_f_from_coro_f
async def test_truncated_response_is_retried_and_never_returned(serve):
    pairs = [
        ((200, {"Content-Encoding": coding}, data[:-9]), (200, {"Content-Encoding": coding}, data))
        for coding, data in ENCODED_BODIES.values()
    ]
    pairs.append(((200, {"Content-Length": len(BODY)}, BODY[:-9]), (200, {}, BODY)))
    routes = {
        f"/{index}": [truncated, truncated, complete] for index, (truncated, complete) in enumerate(pairs)
    }
    urls = serve(routes).build_urls(len(pairs))
    assert await fetch_urls(*urls, RETRY_TIMES=0) == [FailureReason.TRUNCATED] * len(pairs)
    assert await fetch_urls(*urls, inspect=get_body) == [BODY] * len(pairs)


@deferred_f_from_coro_f
async def test_response_past_a_limit_fails_alone(serve):
    responses = {
        FailureReason.TOO_LARGE: (200, {"Content-Encoding": "gzip"}, gzip.compress(b" " * 2**20)),
        FailureReason.CONTENT_ENCODING: (200, {"Content-Encoding": "gzip"}, BODY[:99]),
        FailureReason.TOO_MANY_REDIRECTS: build_redirect("/2"),
        FailureReason.HTTP_ERROR: (404, {}, b""),
    }
    routes = {f"/{index}": response for index, response in enumerate(responses.values())}
    server = serve(routes | {"/4": (200, {}, b" " * 2**20)})
    results = await fetch_urls(*server.build_urls(6), DOWNLOAD_MAXSIZE=2**16)
    assert results == [*responses, FailureReason.TOO_LARGE, 200]


@deferred_f_from_coro_f
async def test_endless_media_is_stopped_and_documents_are_not(serve):
    responses = [
        (200, {"Content-Type": "audio/mpeg"}, repeat(b"text" * 1000)),
        (200, {"Content-Type": "application/octet-stream"}, repeat(b"ID3\x04\0\0" * 1000)),
        (200, {"Content-Type": "application/octet-stream"}, gzip.compress(b"<urlset/>")),
        (200, {}, "<rss/>".encode("utf-16")),
        (200, {"Content-Type": "text/html"}, b"<p>\0</p>"),
        (302, {"Content-Type": "audio/mpeg", "Location": "/other"}, b"moved"),
    ]
    server = serve({f"/{index}": response for index, response in enumerate(responses)})
    assert await fetch_urls(*server.build_urls(6)) == [FailureReason.MEDIA_TYPE] * 2 + [200] * 4


@pytest.mark.parametrize("framing", ["length", "close", "gzip"])
@deferred_f_from_coro_f
async def test_large_responses_in_memory_stay_within_the_size_budget(serve, framing):
    body = b" " * 3 * 2**20
    headers = {"length": {"Content-Length": len(body)}, "close": {}, "gzip": {"Content-Encoding": "gzip"}}
    route = {"/": (200, headers[framing], gzip.compress(body) if framing == "gzip" else body)}
    urls = [serve(route).url + "/" for _ in range(5)] + [serve().url + "/"]
    live_responses = weakref.WeakSet()

    async def count_live_responses(_crawler, response):
        if response.body == body:
            live_responses.add(response)
            await asyncio.sleep(0.1)
        return len(live_responses)

    settings = {"BLOGCRAWL_SIZE_BUDGET": 7 * 2**20, "CONCURRENT_REQUESTS_PER_DOMAIN": 8}
    counts = await fetch_urls(*urls, inspect=count_live_responses, RESPONSE_MAX_ACTIVE_SIZE=0, **settings)
    assert set(counts) <= {0, 1, 2}


def test_sigterm_cancels_a_slow_download_which_is_repeated_later(serve, blog, cli_runner):
    site, started = blog(2), threading.Event()
    slow_server = serve({"/": (200, {"Content-Type": "text/html"}, stream_slowly(started))})
    process = cli_runner.start_crawl([site, slow_server.url])
    assert started.wait(60)
    process.send_signal(signal.SIGTERM)
    process.wait(timeout=30)  # Half of DOWNLOAD_TIMEOUT.
    cli_runner.wait_for_exit(process, code=3)
    slow_server.routes["/"] = (200, {"Content-Type": "text/html"}, b"<p>empty</p>")
    cli_runner.crawl([site, slow_server.url])
    assert "/" in slow_server.paths


def test_terminal_escapes_in_headers_do_not_reach_the_log(serve, blog, cli_runner):
    escape = "\x1b]0;title\x07\x9b2J"
    headers = {"Content-Encoding": escape, "Content-Type": escape, "Location": f"/{escape}"}
    server = serve({"/robots.txt": (302, headers, b""), "*": (500, headers, b"error")})
    log = cli_runner.crawl([blog(1), server.url], "-L", "DEBUG").stderr
    assert server.url in log
    assert not {"\x1b", "\x07", "\x9b"} & set(log)


def test_log_filter_sanitizes_message_and_traceback():
    error = ValueError("\x1b[2J")
    record = logging.LogRecord(
        "name", logging.ERROR, "", 0, "header %s", ("\x1b[2J",), (ValueError, error, None)
    )
    assert logging.Formatter().format(sanitize_record(record)) == "header \ufffd[2J\nValueError: \ufffd[2J"


def test_short_body_is_reported_without_advice_to_accept_it(blog, cli_runner):
    site = blog(3)
    site.routes["/posts/walk-2/"] = 200, {"Content-Length": 9999, "Connection": "close"}, "<html>"
    log = cli_runner.crawl(site).stderr
    assert "response is truncated" in log
    assert "DOWNLOAD_FAIL_ON_DATALOSS" not in log
