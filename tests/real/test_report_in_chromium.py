"""Opens the page of `blogcrawl status --html` in Chromium."""

import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from playwright.sync_api import expect, sync_playwright

from blogcrawl.storage.database import open_database
from blogcrawl.storage.posts import restore_post

MARKUP = '</a></td></table><script>throw 1</script><img src=x onerror="throw 2">{{ 7 * 7 }}'
POST_COUNTS = {"https://a.example/": 10, "https://b.example/": 2, "https://c.example/": 9}


def check_report(report_path):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        errors, requested_urls = [], []
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: requested_urls.append(request.url))
        page.goto(report_path.as_uri())

        blogs = page.locator("#blogs summary")
        ascending_urls = sorted(POST_COUNTS, key=POST_COUNTS.get)
        for expected_urls in (ascending_urls, ascending_urls[::-1]):
            page.get_by_role("button", name="Posts").click()
            expect(blogs).to_have_text(expected_urls)
        blogs.first.click()
        expect(page.get_by_role("link").first).to_have_text(MARKUP)
        expect(page.locator("code").first).to_have_text("blogcrawl annotate https://a.example/0")
        assert page.locator('#months [title="2024-03: 21"] i').bounding_box()["height"] > 100
        assert (errors, requested_urls) == ([], [report_path.as_uri()])


def test_report_sorts_numerically_and_shows_markup_as_text(tmp_path):
    state_path, report_path = tmp_path / "posts.jsonl.state", tmp_path / "report.html"
    with closing(open_database(state_path)) as database, database:
        for blog, post_count in POST_COUNTS.items():
            for index in range(post_count):
                item = {"url": f"{blog}{index}", "blog": blog, "title": MARKUP, "published": "2024-03-09"}
                restore_post(database, item | {"confidence": (index + 1) / 20})
    subprocess.run(
        [sys.executable, "-m", "blogcrawl", "status", state_path, "--html", report_path], check=True
    )
    with ThreadPoolExecutor() as pool:  # Playwright cannot share a thread with pytest-twisted's event loop.
        pool.submit(check_report, report_path).result()
