"""Installs Debian's WordPress for one site, serves it on loopback and mirrors it to `directory`/public."""

import http.client
import json
import re
import shutil
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from html import unescape
from pathlib import Path

from .site import Site, run_offline, write_file

MODULE_DIRECTORY = Path(__file__).parent
LOCALES = {"en": "", "de": "de_DE", "es": "es_ES", "ru": "ru_RU", "ja": "ja", "zh": "zh_CN"}
NON_PAGE_URL = re.compile(r"wp-(admin|content|includes|json|login|comments)|xmlrpc|rest_route|\.xsl|\{")


def build_wordpress(site: Site, directory: Path, tools: Path) -> None:
    shutil.copytree("/usr/share/wordpress", directory / "www", ignore=shutil.ignore_patterns(".htaccess"))
    shutil.copy(MODULE_DIRECTORY / "wp-config.php", directory / "www")
    write_file(directory / "site.json", json.dumps(serialize_site(site)))
    database = ["--no-defaults", f"--datadir={directory}/data", "--innodb-log-file-size=4M"]
    subprocess.run(["mariadb-install-db", *database], check=True, capture_output=True)
    server = [
        "mariadbd",
        *database,
        f"--socket={directory}/db.sock",
        "--skip-networking",
        "--skip-grant-tables",
    ]
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    with (
        run_server("php", "-S", f"127.0.0.1:{port}", "-t", f"{directory}/www", f"{directory}/www/index.php"),
        run_server(*server, "--user=root"),
    ):
        wait_until((directory / "db.sock").exists)
        run_offline(directory, "php", MODULE_DIRECTORY / "publish.php")
        mirror_site(site, port, directory / "public")


def serialize_site(site: Site) -> dict:
    """Return the input of publish.php."""
    writer = site.writer
    entries = [
        vars(entry)
        | {"html": entry.html, "date": str(entry.date)}
        | {
            "comments": writer.generate_list(
                lambda: writer.generate_paragraph().replace("*", ""), 0, 4 * bool(entry.tags)
            )
        }
        for entry in site.posts + site.pages
    ]
    permalinks = "/%year%/%monthnum%/%postname%/" if site.has_option("dated") else "/%postname%/"
    return {key: getattr(site, key) for key in ("url", "title", "author", "theme")} | {
        "locale": LOCALES[site.language],
        "permalinks": "" if site.has_option("query") else permalinks,
        "entries": entries,
    }


@contextmanager
def run_server(*command: str) -> Iterator[None]:
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            yield
        finally:
            process.terminate()


def wait_until(is_ready: Callable[[], bool]) -> None:
    deadline = time.monotonic() + 60
    while not is_ready():
        if time.monotonic() > deadline:
            raise TimeoutError("MariaDB did not start")
        time.sleep(0.2)


def mirror_site(site: Site, port: int, public: Path) -> None:
    queue = ["", "robots.txt", *(["wp-sitemap.xml"] if site.has_option("sitemap") else [])]
    for path in queue:
        connection = http.client.HTTPConnection("127.0.0.1", port)
        connection.request("GET", "/" + path, headers={"Host": site.url.removeprefix("https://")})
        response = connection.getresponse()
        body = response.read().decode()
        if response.status != 200:
            continue
        suffix = ".html" if "html" in response.headers["Content-Type"] else ".xml"
        if not path or path.endswith("/"):
            write_file(public / f"{path}index{suffix}", body)
        else:
            write_file(public / (path + ".html" * (suffix == ".html")), body)
        for link in map(unescape, re.findall(re.escape(site.url) + r"/((?:&#038;|[^\s\"'<#])*)", body)):
            # A query on a pretty URL needs no file: `replay` responds with the page itself.
            is_excluded = "/?" in link or ("sitemap" in link and not site.has_option("sitemap"))
            if not is_excluded and link not in queue and not NON_PAGE_URL.search(link):
                queue.append(link)
        if site.has_option("feed") and path in ("feed/", "?feed=rss2"):
            queue += [f"{path}{'&' if '?' in path else '?'}paged={number}" for number in (2, 3)]
