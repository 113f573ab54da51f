"""The requests that Chromium makes while it renders a page."""

from unittest.mock import AsyncMock

import pytest
from mock_server import FetchSpider, build_redirect, build_robots_route, fetch_urls, get_body, provide_servers
from scrapy.utils.defer import deferred_f_from_coro_f

from blogcrawl.middlewares.failures import FailureReason
from blogcrawl.middlewares.rendering.settings import build_rendering_settings

LOAD_TEXT = "fetch('%s').then(r => r.text()).then(text => document.body.append(text), () => {});"


@pytest.fixture
def serve(monkeypatch):
    monkeypatch.setattr(FetchSpider, "meta", {"render": AsyncMock(return_value=True)})
    yield from provide_servers(monkeypatch)


def build_page(script, markup=""):
    return 200, {"Content-Type": "text/html"}, f"<body>{markup}<script>{script}</script>".encode()


def build_text(text, content_type="text/plain"):
    return 200, {"Content-Type": content_type, "Access-Control-Allow-Origin": "*"}, text.encode()


async def render_urls(*urls, **settings):
    return await fetch_urls(*urls, inspect=get_body, **build_rendering_settings() | settings)


@deferred_f_from_coro_f
async def test_subrequests_obey_robots_txt_and_the_delay_and_omit_media(serve):
    markup = """<img src=/a.png><video src=/a.mp4 autoplay></video><iframe src=/frame></iframe>
        <link rel=stylesheet href=/a.css><link rel=prefetch href=/next><script src=/app.js></script>
        <style>@font-face {font-family: a; src: url(/a.woff2)} body {font-family: a}</style>"""
    routes = build_robots_route("User-agent: *\nDisallow: /private\nCrawl-delay: 0.3") | {
        "/": build_page(LOAD_TEXT % "/private" + LOAD_TEXT % "/moved", markup),
        "/app.js": build_text(
            "fetch('/route' + location.hash.slice(1)).then(r => r.text())"
            ".then(text => setTimeout(() => document.body.append(text), 100))",
            "text/javascript",
        ),
        "/route/a": build_text("First café"),
        "/route/b": build_text("Second post"),
        "/moved": build_redirect("/private"),
    }
    server = serve(routes)
    first, second = await render_urls(server.url + "/#/a", server.url + "/#/b")
    assert "First café" in first.decode() and b"Second post" not in first
    assert b"Second post" in second
    assert set(server.paths) == set(routes)
    assert server.paths.count("/app.js") == 1
    assert min(server.intervals) >= 0.3
    assert all(request.headers["User-Agent"].startswith("blogcrawl/") for request in server.requests)


@deferred_f_from_coro_f
async def test_page_cannot_reach_another_private_host_even_if_it_is_a_seed(serve):
    other = serve({"*": build_text("internal")}, ip_address="127.0.0.2")
    connections = []
    other.verify_request = lambda *_: connections.append(1) or True
    script = f"""{LOAD_TEXT % other.url}{LOAD_TEXT % "/moved"}
        new WebSocket('{other.url.replace("http", "ws")}'); new EventSource('{other.url}');
        navigator.sendBeacon('{other.url}'); window.open('{other.url}');
        new Worker(URL.createObjectURL(new Blob([`fetch('{other.url}')`])));
        setTimeout(() => location = '{other.url}', 200);"""
    markup = f"<p>Own text<link rel=preconnect href={other.url}><script src={other.url}></script>"
    server = serve({"/": build_page(script, markup), "/moved": build_redirect(other.url)})
    [body] = await render_urls(server.url + "/", seeds=[server.url, other.url])
    assert b"Own text" in body and b"internal" not in body
    assert connections == []


@deferred_f_from_coro_f
async def test_failed_data_or_endless_script_is_a_failure_and_polling_is_not(serve):
    routes = {
        "/0": build_page(LOAD_TEXT % "/data"),
        "/data": (503, {}, b""),
        "/1": build_page("while (true);"),
        "/2": build_page("setInterval(() => fetch('/poll?' + Math.random()), 20)", "<p>Polling"),
    }
    results = await render_urls(*serve(routes).build_urls(3), DOWNLOAD_TIMEOUT=10)
    assert results[:2] == [FailureReason.RENDERING] * 2
    assert b"Polling" in results[2]
