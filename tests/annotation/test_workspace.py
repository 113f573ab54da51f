"""The actions behind the annotation page, and the choice of its pages."""

import json

import pytest
from blog_server import Site
from labelling import SAMPLE_POST, collect_tasks, open_workspace

from blogcrawl.annotation.selectors import build_css_selector
from blogcrawl.annotation.store import ConflictError
from blogcrawl.annotation.tasks import InputError
from blogcrawl.extraction.classifiers.tbl import Tbl
from blogcrawl.extraction.html.table import JUNK, POST, TITLE
from blogcrawl.extraction.model import Model, save_model
from blogcrawl.extraction.page import Page
from blogcrawl.processing.document import Document
from blogcrawl.resources import SAMPLES

SAMPLE_BLOG = SAMPLES / "slow-loaf.example"


def find_row(opened, text):
    return next(row for row, row_text in enumerate(opened["texts"]) if row_text.startswith(text))


def replace_label(opened, text, label):
    return [label if row == find_row(opened, text) else old for row, old in enumerate(opened["labels"])]


def write_items(path, items):
    path.write_text("".join(json.dumps(item) + "\n" for item in items))
    return path


def test_preview_of_each_file_is_the_output_of_extract(tmp_path, cli_runner):
    cli_runner.run("extract", SAMPLES, "-o", "posts.jsonl")
    expected = {item["url"]: (item["title"], item["text"]) for item in cli_runner.read_items()}
    workspace = open_workspace(tmp_path / "out", SAMPLES)
    replies = {task.url: workspace.open_page(index) for index, task in enumerate(workspace.tasks)}
    assert len(expected) == 9
    assert {
        url: (reply["title"], reply["text"]) for url, reply in replies.items() if reply["text"]
    } == expected


def test_preview_of_a_crawled_post_is_the_crawls_text(tmp_path):
    site = Site("https://a.example", 1)
    [post] = site.list_newest_posts()
    item = {"url": site.url + post.path, "title": post.title, "text": "\n\n".join(post.paragraphs[1:])}
    workspace = open_workspace(tmp_path / "out", write_items(tmp_path / "posts.jsonl", [item]))
    workspace.tasks[0].document = Document(item["url"], "", site.render_post(post).encode())
    opened = workspace.open_page(0)
    assert (opened["title"], opened["text"]) == (item["title"], item["text"])


def test_inspect_lists_exactly_the_tbl_rules_that_changed_the_row(tmp_path):
    statistics = {"neighbours": {}, "fixed": 1, "broke": 0, "gain": 1}
    conditions = [(JUNK, POST, 5, None), (JUNK, POST, 1, 2), (POST, JUNK, 1, 2)]
    rules = [
        {"old": old, "new": new, "bins": [("numwords", *bounds)]} | statistics
        for old, new, *bounds in conditions
    ]
    save_model(Model(classifier := Tbl(None, rules)), model := tmp_path / "tbl.model")
    (tmp_path / "a.html").write_text("<h1>Rye</h1><p>One two three four five six.</p><p>Short line.</p>")
    workspace = open_workspace(tmp_path / "out", tmp_path / "a.html", model=str(model))
    opened = workspace.open_page(0)
    fired = [
        workspace.inspect_row(0, str(model), find_row(opened, text))["rules"]
        for text in ("Rye", "One", "Short")
    ]
    first, second, third = classifier.sentences
    assert fired == [[], [first], [second, third]]


def test_saved_labels_are_restored_from_each_kind_of_argument(tmp_path):
    workspace = open_workspace(tmp_path, SAMPLE_POST)
    opened = workspace.open_page(0)
    saved = workspace.save_labels(0, replace_label(opened, "Bake until", JUNK), opened["version"])
    assert "Bake until" in opened["text"]
    assert "Bake until" not in saved["text"]
    assert (tmp_path / "index.html").read_bytes() == SAMPLE_POST.read_bytes()
    for argument in (SAMPLE_POST, tmp_path, tmp_path / "index.html"):
        assert open_workspace(tmp_path, argument).open_page(0)["labels"] == saved["labels"]


def test_draft_is_restored_until_it_is_undone(tmp_path):
    workspace = open_workspace(tmp_path, SAMPLE_POST)
    opened = workspace.open_page(0)
    edited = workspace.edit_labels(0, replace_label(opened, "Posted on", TITLE), opened["version"])
    restarted = open_workspace(tmp_path, SAMPLE_POST)
    assert restarted.open_page(0)["labels"] == edited["labels"] != opened["labels"]
    assert not restarted.tasks[0].is_saved
    restarted.edit_labels(0, opened["labels"], edited["version"])
    assert not restarted.tasks[0].has_draft


@pytest.mark.parametrize("first_action", ["edit_labels", "save_labels"])
def test_save_with_an_outdated_version_is_a_conflict(tmp_path, first_action):
    workspace = open_workspace(tmp_path, SAMPLE_POST)
    opened = workspace.open_page(0)
    changed = getattr(workspace, first_action)(
        0, replace_label(opened, "Bake until", JUNK), opened["version"]
    )
    with pytest.raises(ConflictError):
        workspace.save_labels(0, opened["labels"], opened["version"])
    assert workspace.open_page(0)["labels"] == changed["labels"]


def test_compare_lists_the_lines_that_other_pages_gain(tmp_path):
    workspace = open_workspace(tmp_path, SAMPLE_BLOG)
    index = next(index for index, task in enumerate(workspace.tasks) if task.file == SAMPLE_POST)
    changes = workspace.compare_pages(index, replace_label(workspace.open_page(index), "Posted on", POST))[
        "changes"
    ]
    posts = [change for change in changes if not change["rejections"][1]]
    assert [([line[:9] for line in change["added"]], change["removed"]) for change in posts] == [
        (["Posted on"], [])
    ] * 2


def test_files_with_the_same_name_are_saved_separately(tmp_path):
    workspace = open_workspace(tmp_path, SAMPLE_BLOG)
    for index in range(len(workspace.tasks)):
        workspace.save_labels(index, workspace.open_page(index)["labels"], None)
    expected = {file.read_bytes() for file in SAMPLE_BLOG.rglob("*.html")}
    assert {file.read_bytes() for file in tmp_path.glob("*.html")} == expected
    assert all(task.is_saved for task in collect_tasks(tmp_path, SAMPLE_BLOG))


def test_output_offers_a_few_pages_of_each_blog_with_the_least_confident_blog_first(tmp_path):
    items = [
        {"url": f"https://{host}/{number}", "blog": f"https://{host}/", "confidence": base + number / 100}
        for host, base in (("good.example", 0.8), ("bad.example", 0.3))
        for number in range(10)
    ]
    output = write_items(tmp_path / "posts.jsonl", [*items, items[0] | {"deleted": True}])
    tasks = collect_tasks(tmp_path, output, limit=6)
    expected = [*(f"https://bad.example/{number}" for number in (0, 1, 2, 6, 9)), "https://good.example/1"]
    assert [task.url for task in tasks] == expected
    tasks[0].target.touch()
    tasks[0].target.with_suffix(".post").touch()
    assert collect_tasks(tmp_path, output)[0].url == "https://good.example/1"


def test_page_with_unsaved_labels_is_offered_although_its_blog_has_a_saved_page(tmp_path):
    items = [
        {"url": f"https://{host}.example/{number}", "confidence": 0.5} for host in "ab" for number in range(3)
    ]
    output = write_items(tmp_path / "posts.jsonl", items)
    workspace = open_workspace(tmp_path, output)
    for task in workspace.tasks:
        task.document = Document(task.url, "", SAMPLE_POST.read_bytes())
    workspace.save_labels(0, workspace.open_page(0)["labels"], None)
    workspace.edit_labels(2, replace_label(workspace.open_page(2), "Bake until", JUNK), None)
    assert [task.url for task in collect_tasks(tmp_path, output, limit=1) if task.has_draft] == [
        "https://a.example/2"
    ]


def test_posts_with_the_same_low_confidence_are_offered_once(tmp_path):
    confidences = [0.4, 0.4, 0.4, 0.5, 0.6, 0.9, 0.9, 0.99]
    items = [
        {"url": f"https://a.example/{index}", "confidence": each} for index, each in enumerate(confidences)
    ]
    tasks = collect_tasks(tmp_path, write_items(tmp_path / "posts.jsonl", items))
    assert [task.url[-1] for task in tasks] == ["0", "3", "4", "5", "7"]


@pytest.mark.parametrize("content", ["", "[1]\n", '{"title": "x"}\n', "nonsense\n"])
def test_invalid_output_raises_an_error_that_names_it(tmp_path, content):
    (tmp_path / "posts.jsonl").write_text(content)
    with pytest.raises(InputError, match=r"posts\.jsonl"):
        collect_tasks(tmp_path, tmp_path / "posts.jsonl")


def test_css_selector_matches_only_its_element():
    irregular = '<o:p><p class="a:b 1x">a</p><p>b</p></o:p><div id=x><p>c</p></div><div id=x><p>d</p></div>'
    for html in [irregular, *(file.read_bytes() for file in SAMPLES.rglob("*.html"))]:
        page = Page(html)
        for element in page.table.elements:
            assert page.document.select(build_css_selector(element)) == [element]


def test_css_selector_omits_names_that_are_specific_to_a_post():
    page = Page('<div>a</div><div id="post-123" class="post-123 tag-rye entry">b</div>')
    assert build_css_selector(page.document.select("div")[1]) == "div.entry"
