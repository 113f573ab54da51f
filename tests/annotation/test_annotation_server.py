"""The HTTP server and the `annotate` command."""

import http.client
import json
import re
import shlex
import threading
from contextlib import contextmanager

import pytest
from labelling import SAMPLE_POST, open_workspace

from blogcrawl.annotation.server import AnnotationServer
from blogcrawl.extraction.html.table import JUNK
from blogcrawl.training.annotations import load_annotation
from blogcrawl.training.node_ids import get_row_ids

FIRST_PAGE = {"page": 0}


@pytest.fixture
def server(tmp_path):
    with AnnotationServer(open_workspace(tmp_path, SAMPLE_POST)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def send_request(url, arguments=None, headers=None):
    _, _, host, path = url.split("/", 3)
    connection = http.client.HTTPConnection(host)
    body = None if arguments is None else json.dumps(arguments)
    connection.request(
        "POST" if body else "GET", f"/{path}", body, {"Content-Type": "application/json"} | (headers or {})
    )
    response = connection.getresponse()
    return response.status, response.read().decode(), response.headers


def call_action(url, action, **arguments):
    status, body, _ = send_request(url + action, arguments)
    assert status == 200, body
    return json.loads(body)


@contextmanager
def run_annotate(cli_runner, *arguments):
    """Yields the process, with the URL that it serves as `url`. Afterwards it has `result`."""
    process = cli_runner.start("annotate", "--no-browser", *arguments, "-s", "DOWNLOAD_DELAY=0")
    process.url = re.search(r"http\S+", process.stdout.readline() or process.stderr.read())[0]
    yield process
    process.terminate()
    process.result = cli_runner.wait_for_exit(process)


def test_server_listens_on_loopback_and_serves_only_its_own_files(server):
    status, _, headers = send_request(server.url)
    assert (server.server_address[0], status) == ("127.0.0.1", 200)
    assert "default-src 'none'" in headers["Content-Security-Policy"]
    assert "Access-Control-Allow-Origin" not in headers
    assert send_request(server.url + "../server.py")[0] == 404
    assert send_request(server.url + "_get_page", FIRST_PAGE)[0] == 404


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Host": "other.example", "Origin": "http://other.example"},
        {"Content-Type": "text/plain"},
    ],
)
def test_request_from_another_site_can_neither_read_nor_save(server, tmp_path, headers):
    arguments = {"page": 0, "labels": call_action(server.url, "open_page", page=0)["labels"], "version": None}
    assert send_request(server.url + "open_page", FIRST_PAGE, headers)[0] in (400, 403)
    assert send_request(server.url + "save_labels", arguments, headers)[0] in (400, 403)
    assert not list(tmp_path.iterdir())
    assert send_request(server.url + "save_labels", arguments)[0] == 200


def test_request_without_the_secret_is_forbidden(server):
    url = server.url.replace(f"{server.secret}/", "")
    assert (
        {send_request(url + path, FIRST_PAGE)[0] for path in ("open_page", "other/open")}
        == {send_request(url)[0]}
        == {403}
    )


@pytest.mark.parametrize("arguments", [{"page": 7, "labels": []}, {"page": 0, "labels": [9]}, {"page": 0}])
def test_malformed_save_writes_nothing(server, tmp_path, arguments):
    assert send_request(server.url + "save_labels", arguments | {"version": None})[0] == 400
    assert not list(tmp_path.iterdir())


def test_fetched_page_reads_back_with_the_charset_of_its_header(cli_runner, blog, tmp_path):
    site, html = blog(0), "<meta charset=windows-1252><h1>Хлеб</h1><p>Ржаной хлеб.</p>"
    site.routes["/post"] = (200, {"Content-Type": "text/html; charset=koi8-r"}, html.encode("koi8-r"))
    with run_annotate(cli_runner, f"{site.url}/gone", f"{site.url}/post") as process:
        opened = call_action(process.url, "open_page", page=0)
        call_action(
            process.url, "save_labels", page=0, labels=opened["predictedLabels"], version=opened["version"]
        )
    assert "/gone: HTTP 404" in process.result.stderr
    annotation = load_annotation(next(tmp_path.glob("annotations/*.html")))
    page, labels = annotation.page, annotation.labels
    assert "Ржаной хлеб." in page.table.texts
    assert (page.table.texts, get_row_ids(page)) == (opened["texts"], opened["ids"])
    assert (labels.tolist(), page.url) == (opened["predictedLabels"], f"{site.url}/post")


def test_printed_command_applies_corrections_made_on_archived_pages(cli_runner, blog):
    site = blog(6, feed=False)
    for post in site.list_newest_posts():
        post.footer = "<p>Written on the road.</p>"
    cli_runner.crawl(site, "-a", "warc=archive", "-a", "markdown=true")
    site.requests.clear()
    with run_annotate(cli_runner, "posts.jsonl") as process:
        opened = call_action(process.url, "open_page", page=0)
        labels = opened["labels"]
        labels[row := opened["texts"].index("Written on the road.")] = max(labels)
        assert opened["storedLabels"][row] == JUNK
        call_action(process.url, "save_labels", page=0, labels=labels, version=opened["version"])
    assert site.requests == []
    cli_runner.run(*shlex.split(process.result.stdout.splitlines()[-1])[1:])
    revisions = [item for item in cli_runner.read_items() if item["revision"] == 2]
    assert sorted(item["url"] for item in revisions) == site.post_urls
    assert all(item["markdown"].strip().endswith("Written on the road.") for item in revisions)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["missing.html"], "neither a file"), ([SAMPLE_POST, "--modle"], "Did you mean --model")],
)
def test_invalid_argument_gives_a_usage_error(cli_runner, arguments, message):
    assert message in cli_runner.run("annotate", *arguments, code=2).stderr
