"""The annotation page, used in Chromium."""

import html
import re
import shlex
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import wraps

from playwright.sync_api import expect, sync_playwright

SAMPLE_URL = "https://slow-loaf.example/why-my-rye-was-gummy/"
ADVERT = "The walks in these notes are also collected in a book, which the village shop will gladly sell you."

expect.set_options(timeout=30_000)


class Session:
    """A browser, and the `annotate` process that was started last."""

    def __init__(self, cli_runner, browser):
        self.cli_runner, self.browser, self.script_errors = cli_runner, browser, []

    def start_annotate(self, *arguments):
        self.process = self.cli_runner.start("annotate", "--no-browser", *arguments, "-s", "DOWNLOAD_DELAY=0")
        self.url = re.search(r"http\S+", self.process.stdout.readline() or self.process.stderr.read())[0]
        return self.open_tab()

    def open_tab(self):
        tab = self.browser.new_page()
        tab.on("pageerror", lambda error: self.script_errors.append(error))
        tab.goto(self.url)
        tab.wait_for_selector(".leaf[data-label]")
        return tab

    def stop_annotate(self):
        self.process.terminate()
        return self.cli_runner.wait_for_exit(self.process).stdout


@contextmanager
def open_session(cli_runner):
    with sync_playwright() as playwright:
        session = Session(cli_runner, playwright.chromium.launch(executable_path=shutil.which("chromium")))
        yield session
        assert not session.script_errors


def run_in_own_thread(test):
    """Playwright cannot share a thread with the event loop of pytest-twisted."""

    @wraps(test)
    def run_test(**fixtures):
        with ThreadPoolExecutor() as pool:
            pool.submit(test, **fixtures).result()

    return run_test


def find_node(tab, text):
    return tab.locator(".leaf", has_text=text).first


def press_keys(tab, *keys):
    for key in keys:
        tab.keyboard.press(key)


@run_in_own_thread
def test_clicks_and_keys_edit_undo_and_redo(cli_runner):
    with open_session(cli_runner) as session:
        tab = session.start_annotate(SAMPLE_URL)
        result = tab.locator("#result-text")
        find_node(tab, "Bake until").click()
        expect(result).not_to_contain_text("Bake until")
        expect(result).to_contain_text("linen towel")
        press_keys(tab, "ArrowLeft")
        expect(result).not_to_contain_text("linen towel")
        expect(tab.locator("#selector")).to_have_text("div.entry-content > ul")
        expect(tab.locator("#features")).to_contain_text("numchildren3")
        for redo_key in ("Control+Shift+Z", "Control+y"):
            press_keys(tab, "Control+z")
            expect(tab.locator("[data-difference]")).to_have_count(0)
            press_keys(tab, redo_key)
            expect(tab.locator("[data-difference='stacked: Post']")).to_have_count(3)

        press_keys(tab, "x")
        expect(tab.locator("#verdict")).to_contain_text("This page is not a post.")
        expect(result).to_be_empty()
        tab.click("#togglePageType")
        expect(tab.locator("[data-difference]")).to_have_count(3)

        press_keys(tab, "End", "Shift+ArrowUp", "Space")
        for offset in (-1, -2):
            expect(tab.locator(".leaf").nth(offset)).to_have_attribute("data-label", "Post")
        press_keys(tab, "Home", "ArrowDown", "t", "Escape", "PageDown")
        expect(tab.locator(".leaf").nth(1)).to_have_attribute("data-label", "Title")
        expect(tab.locator("#page")).not_to_have_js_property("scrollTop", 0)


@run_in_own_thread
def test_second_tab_gets_a_conflict_and_a_restart_restores_unsaved_labels(cli_runner):
    with open_session(cli_runner) as session:
        first_tab, second_tab = session.start_annotate(SAMPLE_URL), session.open_tab()
        find_node(first_tab, "Bake until").click()
        press_keys(first_tab, "s")
        expect(first_tab.locator("#status")).to_contain_text("Saved annotations")
        press_keys(second_tab, "Enter")
        second_tab.get_by_role("button", name="Load its labels").click()
        expect(find_node(second_tab, "Bake until")).to_have_attribute("data-label", "Junk")

        find_node(second_tab, "Posted on").click()
        expect(second_tab.locator("#status")).to_have_text("Unsaved changes")
        assert "Pages with unsaved labels: 1." in session.stop_annotate()
        press_keys(second_tab, "s")
        expect(second_tab.locator("#status")).to_contain_text("restores your labels")
        tab = session.start_annotate(SAMPLE_URL)
        expect(find_node(tab, "Posted on")).to_have_attribute("data-label", "Post")
        expect(tab.locator("#status")).to_have_text("Unsaved changes were restored")


@run_in_own_thread
def test_correction_shows_on_other_pages_and_reaches_the_corpus(cli_runner, blog):
    site = blog(5, feed=False)
    for post in site.list_newest_posts():
        post.footer = f"<p>{ADVERT}</p>"
    cli_runner.crawl(site)
    with open_session(cli_runner) as session:
        tab = session.start_annotate("posts.jsonl")
        find_node(tab, ADVERT).click()
        expect(tab.locator("#changes ins")).to_have_text([ADVERT] * 4)
        press_keys(tab, "Enter")
        expect(tab.locator("#progress")).to_have_text("Page 2/5")
        expect(tab.locator("#result-text")).to_contain_text(ADVERT)
        cli_runner.run(*shlex.split(session.stop_annotate().splitlines()[-1])[1:])
        assert [item["text"].endswith(ADVERT) for item in cli_runner.read_items()] == [False] * 5 + [True] * 5

        cli_runner.run("status", "posts.jsonl", "--html", "report.html")
        command = re.search(r"<code>(.*?)</code>", (cli_runner.directory / "report.html").read_text())[1]
        tab = session.start_annotate(*shlex.split(html.unescape(command))[2:])
        expect(tab.locator("#result-title")).to_contain_text("Walk number")


@run_in_own_thread
def test_right_to_left_text_and_controls_fit_a_narrow_window(cli_runner, tmp_path):
    (tmp_path / "page.html").write_text("<h1>Python היא שפה</h1><p>Python היא שפת תכנות נפוצה מאוד.</p>")
    with open_session(cli_runner) as session:
        tab = session.start_annotate("page.html")
        tab.set_viewport_size({"width": 800, "height": 600})
        press_keys(tab, "End", "p")
        for element in (tab.locator(".leaf").last, tab.locator("#result-text p").last):
            expect(element).to_have_css("direction", "rtl")
        for element in tab.locator("#progress, #verdict, #status, :is(header, .bar) button:visible").all():
            expect(element).to_be_in_viewport(ratio=1)
            assert element.evaluate("element => element.scrollWidth <= element.clientWidth")


@run_in_own_thread
def test_page_runs_no_script_and_makes_no_request(cli_runner, blog, tmp_path):
    url = (site := blog(0)).url
    (tmp_path / "page.html").write_text(f"""
        <meta http-equiv="refresh" content="0;url={url}/refresh"><link rel="stylesheet" href="{url}/css">
        <script>document.title = "ran"</script><script src="{url}/js"></script>
        <h1 style="background: url({url}/background)">&lt;img src="{url}/title"&gt;</h1>
        <p onclick="document.title = 'ran'"><a href="{url}/link">A link</a><img src="{url}/img"></p>
        <iframe src="{url}/frame"></iframe>{"<div>deep" * 2000}""")
    with open_session(cli_runner) as session:
        tab = session.start_annotate("page.html")
        find_node(tab, "A link").click()
        find_node(tab, "<img src=").click()
        press_keys(tab, "t")
        expect(tab.locator("#result-title")).to_contain_text("<img src=")
        assert tab.title() == "blogcrawl annotate"
    assert not site.requests
