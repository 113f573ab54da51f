"""Crawls synthetic blogs on loopback, and prints memory, rate and pace. Linux only.

    python -m benchmarks.scale [SCENARIO ...] [--fraction 0.1]

Rates are requests per second of the crawler's CPU, corrected for how the machine's speed drifts in the run.
"""

import argparse
import asyncio
import json
import os
import random
import socket
import subprocess
import sys
import tempfile
import time
from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass, field, replace
from ipaddress import IPv4Address
from itertools import pairwise
from pathlib import Path
from statistics import mean, median

FIRST_HOST = IPv4Address("127.1.0.1")
SITEMAP_SIZE = 50_000
WORDS = """the a of and to in that with for on we it was had not but from river garden morning letter bread
window engine winter market bridge story kitchen harbour lantern meadow walked mended found carried
wondered painted measured quiet narrow early patient heavy curious""".split()
MENU = "".join(f'<li><a href="/tag/{word}/">{word}</a></li>' for word in WORDS[17:23])
SIDEBAR = "".join(
    f'<li><a href="https://{word}.example/{n}/">{word} {n}</a></li>' for word in WORDS for n in range(3)
)
PADDING = f"<aside><ul>{SIDEBAR}</ul></aside><script>{random.Random(0).randbytes(50_000).hex()}</script>"


@dataclass(frozen=True)
class Scenario:
    blogs: int
    posts: int
    latency: float = 0
    is_polite: bool = False
    is_padded: bool = False  # Pages have the size and the link count of real ones.
    is_uniform: bool = False  # Every post has the same title and no date.

    def scale(self, fraction: float) -> Scenario:
        if self.blogs == 1:
            return replace(self, posts=round(self.posts * fraction))
        return replace(self, blogs=round(self.blogs * fraction))


SCENARIOS = {
    "blogs": Scenario(blogs=10_000, posts=3, is_padded=True),
    "archive": Scenario(blogs=1, posts=100_000),
    "same-title": Scenario(blogs=1, posts=6_000, is_uniform=True),
    "open-blogs": Scenario(blogs=512, posts=16, is_padded=True),
    "latency": Scenario(blogs=500, posts=40, latency=0.1, is_polite=True),
}


def build_page(title: str, main: str) -> str:
    return f"""<!doctype html><html lang="en"><meta charset="utf-8"><title>{title} | Notes</title>
<header><a href="/">Notes</a><nav><ul>{MENU}</ul></nav></header><main>{main}</main>
<footer>All rights reserved.</footer></html>"""


def build_post(host: str, number: int, *, is_uniform: bool = False) -> str:
    generator = random.Random(f"{host} {number}")

    def generate_words(count: int) -> str:
        return " ".join(generator.choices(WORDS, k=count)).capitalize()

    title = "Untitled" if is_uniform else generate_words(6)
    text = "".join(f"<p>{generate_words(25)}. {generate_words(30)}.</p>" for _ in range(10))
    header = f"<h1>{title}</h1>" + '<time datetime="2024-05-06">6 May 2024</time>' * (not is_uniform)
    return build_page(
        title, f'<article class="post">{header}<div class="entry-content">{text}</div></article>'
    )


@dataclass
class BlogServer:
    """Every 127.x.y.z address is a blog with a sitemap index, a few tag pages and numbered posts."""

    scenario: Scenario
    arrivals: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    requests: int = 0

    def get_content(self, host: str, path: str) -> tuple[str, str] | None:
        count = self.scenario.posts
        match path.strip("/").split("/"):
            case [""] | ["tag", _]:
                links = (f'<li><a href="/posts/{n}/">Post {n}</a></li>' for n in range(min(count, 10)))
                return "text/html", build_page("Latest", f"<ul>{''.join(links)}</ul>")
            case ["posts", number]:
                return "text/html", build_post(host, int(number), is_uniform=self.scenario.is_uniform)
            case ["robots.txt"]:
                return "text/plain", f"User-agent: *\nDisallow: /admin/\nSitemap: http://{host}/sitemap.xml\n"
            case ["sitemap.xml"]:
                starts = range(0, count, SITEMAP_SIZE)
                parts = (f"<sitemap><loc>http://{host}/sitemaps/{n}</loc></sitemap>" for n in starts)
                return "application/xml", f"<sitemapindex>{''.join(parts)}</sitemapindex>"
            case ["sitemaps", start]:
                numbers = range(int(start), min(count, int(start) + SITEMAP_SIZE))
                urls = (f"<url><loc>http://{host}/posts/{n}/</loc></url>" for n in numbers)
                return "application/xml", f"<urlset>{''.join(urls)}</urlset>"
        return None

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        host = "{}:{}".format(*writer.get_extra_info("sockname"))
        try:
            while request := await reader.readuntil(b"\r\n\r\n"):
                self.requests += 1
                self.arrivals[host].append(time.monotonic())
                content = self.get_content(host, request.split()[1].decode())
                content_type, body = content or ("text/plain", "Not found")
                if self.scenario.is_padded:
                    body = body.replace("<footer>", f"{PADDING}<footer>")
                await asyncio.sleep(self.scenario.latency)
                head = (
                    f"HTTP/1.1 {'200 OK' if content else '404 Not Found'}\r\nContent-Type: {content_type}\r\n"
                )
                writer.write(f"{head}Content-Length: {len(body)}\r\n\r\n{body}".encode())
        except OSError, EOFError:
            writer.close()


def open_loopback_listener() -> socket.socket:
    """Return one socket for all of 127.0.0.0/8, which no other interface can reach."""
    listener = socket.socket()
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, b"lo")
    listener.bind(("", 0))
    return listener


def read_scheduler_seconds(pid: int) -> tuple[float, float]:
    """Return the seconds that the process has run, and those that it has waited in the run queue."""
    running, waiting, _ = Path(f"/proc/{pid}/schedstat").read_text().split()
    return int(running) / 1e9, int(waiting) / 1e9


def time_reference_work() -> float:
    """Return the CPU time of a fixed workload, which rises when other processes slow the cores down."""
    started = time.thread_time()
    for number in range(10):
        build_post("reference", number)
    return time.thread_time() - started


def compute_quarter_rates(progress: list[tuple[int, float, float]]) -> list[int]:
    """`progress` holds (requests served, CPU seconds, reference seconds), sampled through the crawl."""
    served, cpu, reference = zip(*progress, strict=True)
    # Every blog starts with cheap requests, so the first and last tenths are not representative.
    indexes = [bisect_left(served, served[-1] * (0.1 + 0.2 * quarter)) for quarter in range(5)]
    return [
        round((served[b] - served[a]) / (cpu[b] - cpu[a]) * mean(reference[a:b]) / mean(reference))
        for a, b in pairwise(indexes)
        if cpu[b] > cpu[a]
    ]


async def measure_crawl(scenario: Scenario, directory: Path) -> dict[str, object]:
    blogs, listener = BlogServer(scenario), open_loopback_listener()
    server = await asyncio.start_server(blogs.serve, sock=listener, backlog=4096)
    port = listener.getsockname()[1]
    seeds, output = directory / "blogs.txt", directory / "posts.jsonl"
    seeds.write_text("".join(f"http://{FIRST_HOST + n}:{port}/\n" for n in range(scenario.blogs)))
    command = [sys.executable, "-m", "blogcrawl", "crawl", "blogs", "-a", f"seeds={seeds}", "-o", str(output)]
    command += [
        "--logfile",
        str(directory / "log"),
        *([] if scenario.is_polite else ["-s", "DOWNLOAD_DELAY=0"]),
    ]

    started, progress = time.monotonic(), []
    crawler = subprocess.Popen(command, env=os.environ | {"no_proxy": "*"}, stdout=subprocess.DEVNULL)
    while not (ended := os.wait4(crawler.pid, os.WNOHANG))[0]:
        running, waiting = read_scheduler_seconds(crawler.pid)
        progress.append((blogs.requests, running, time_reference_work()))
        await asyncio.sleep(0.2)
    wall_seconds, usage = time.monotonic() - started, ended[2]
    crawler.returncode = os.waitstatus_to_exitcode(ended[1])
    server.close()
    if crawler.returncode:
        sys.exit(f"the crawl failed:\n{(directory / 'log').read_text()[-2000:]}")

    gaps = [b - a for times in blogs.arrivals.values() for a, b in pairwise(times)]
    with output.open("rb") as items:
        return {
            "posts": f"{sum(1 for _ in items)} of {scenario.blogs * scenario.posts}",
            "requests": blogs.requests,
            "peak_mb": usage.ru_maxrss // 1024,
            "wall_s": round(wall_seconds),
            "cpu_s": round(usage.ru_utime + usage.ru_stime),
            "busy_share": round((running + waiting) / wall_seconds, 2),
            "requests_per_cpu_s_by_quarter": compute_quarter_rates(progress),
            "median_gap_per_host_s": round(median(gaps), 3),
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("scenarios", nargs="*", choices=SCENARIOS, help="default: all")
    parser.add_argument("--fraction", type=float, default=1, help="of the full size")
    options = parser.parse_args()
    for name in options.scenarios or SCENARIOS:
        with tempfile.TemporaryDirectory() as directory:
            result = asyncio.run(measure_crawl(SCENARIOS[name].scale(options.fraction), Path(directory)))
        print(name, json.dumps(result), flush=True)


if __name__ == "__main__":
    main()
