"""Times `scrapy extract` on one core and on two."""

import shutil
from io import BytesIO
from itertools import product
from pathlib import Path
from urllib.parse import quote

from saved_blogs import load_blogs
from warcio import StatusAndHeaders, WARCWriter

from benchmarks.subprocesses import BLOGCRAWL, measure_wall_and_cpu


def time_saved_pages(work_directory: Path) -> None:
    """Time all the saved blogs' pages, once and then under five host names each."""
    saved, posts = work_directory / "saved", work_directory / "saved.jsonl"
    for write, copies in product((_write_warc, _write_mirror), (1, 5)):
        saved.mkdir(exist_ok=True)
        pages = {
            f"{blog.name}-{copy}.example/{name}": body
            for blog, copy in product(load_blogs(), range(copies))
            for name, body in blog.files.items()
            if name.endswith(".html")
        }
        write(pages, saved)
        one, two = (
            measure_wall_and_cpu(*BLOGCRAWL, "extract", saved, "-O", posts, "--jobs", n)[0] for n in (1, 2)
        )
        label = f"{write.__name__.removeprefix('_write_')}, {len(pages)} pages"
        print(f"scrapy extract, {label}: {one:.1f} s on one core, {two:.1f} s on two ({one / two:.2f}x)")
        shutil.rmtree(saved)


def _write_mirror(pages: dict[str, bytes], directory: Path) -> None:
    for url_path, body in pages.items():
        (directory / url_path).parent.mkdir(parents=True, exist_ok=True)
        (directory / url_path).write_bytes(body)


def _write_warc(pages: dict[str, bytes], directory: Path) -> None:
    with (directory / "pages.warc.gz").open("wb") as file:
        writer = WARCWriter(file)
        for url_path, body in pages.items():
            headers = StatusAndHeaders("200 OK", [("Content-Type", "text/html")], "HTTP/1.1")
            url = f"https://{quote(url_path)}"
            writer.write_record(
                writer.create_warc_record(url, "response", BytesIO(body), http_headers=headers)
            )
