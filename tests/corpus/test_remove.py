"""`blogcrawl remove`, on the files of real crawls."""

import gzip
import json
import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from blog_server import redirect
from corpus_items import BLOG, build_item, write_items

from blogcrawl.corpus.removal import remove_url
from blogcrawl.corpus.rewriting import remove_items
from blogcrawl.storage.checkpoints import CheckpointStore
from blogcrawl.storage.corrections import replace_corrections
from blogcrawl.storage.database import StorageError, open_database
from blogcrawl.storage.files import detect_format, open_compressed
from blogcrawl.storage.lock import lock_state
from blogcrawl.storage.output_reader import read_items
from blogcrawl.urls import compute_url_key

SECRET = "Zanzibar"
WARC = ("-a", "warc=pages")


def publish_secret(site):
    post = site.publish()
    post.title, post.paragraphs[0] = f"A week in {SECRET}", f"We sailed to {SECRET}. {post.paragraphs[0]}"
    return post


def find_files_with_secret(directory):
    def read_bytes(path):
        return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()

    paths = [path for path in directory.rglob("*") if path.is_file() and not path.name.endswith(".tmp")]
    return sorted(path.suffix for path in paths if SECRET.encode() in read_bytes(path))


def test_removed_post_is_erased_everywhere_and_not_crawled_again(cli_runner, blog):
    site = blog(posts=4)
    post = publish_secret(site)
    outputs = ("-o", "posts.jsonl", "-o", "posts.csv")
    cli_runner.crawl(site, *WARC, output=outputs)
    post.paragraphs.append("A paragraph that was added in a second revision of the post.")
    cli_runner.crawl(site, *WARC, output=outputs)
    assert set(find_files_with_secret(cli_runner.directory)) == {".csv", ".gz", ".jsonl", ".state"}

    result = cli_runner.run("remove", f"{site.url}{post.path}?utm_source=mail", "posts.jsonl")
    assert "posts.csv: 2" in result.stdout
    assert find_files_with_secret(cli_runner.directory) == []

    site.publish()
    expected_urls = [url for url in site.post_urls if url != site.url + post.path]
    for options in (outputs, ("-O", "posts.jsonl", "-O", "posts.csv")):
        cli_runner.crawl(site, *WARC, "-a", "full=true", output=options)
        assert cli_runner.read_urls() == expected_urls
        assert post.path not in site.requests
        assert find_files_with_secret(cli_runner.directory) == []

    cli_runner.run("remove", "--undo", site.url + post.path, "posts.jsonl")
    cli_runner.crawl(site, "-a", "full=true", output=outputs)
    assert cli_runner.read_urls() == site.post_urls


def test_removed_blog_gets_no_requests(cli_runner, blog):
    removed, retained = blog(posts=2), blog(posts=2)
    publish_secret(removed)
    output = ("-o", "posts.jsonl.gz", "-a", "state=blogs.state")
    cli_runner.crawl([removed, retained], *WARC, output=output)
    cli_runner.run("remove", removed.url, "--state", "blogs.state")
    assert find_files_with_secret(cli_runner.directory) == []

    retained.publish()
    cli_runner.crawl([removed, retained], output=output)
    assert removed.requests == []
    assert (
        sorted(item["url"] for item in read_items(cli_runner.directory / "posts.jsonl.gz"))
        == retained.post_urls
    )
    assert list(cli_runner.read_status("blogs.state")) == [retained.home]


def test_moved_post_is_removed_by_its_new_url(cli_runner, blog):
    site = blog(posts=3)
    post = publish_secret(site)
    cli_runner.crawl(site)
    site.routes[post.path] = redirect("/posts/moved/")
    site.posts["/posts/moved/"], post.path = site.posts.pop(post.path), "/posts/moved/"
    cli_runner.crawl(site)
    cli_runner.run("remove", site.url + post.path, "posts.jsonl")
    cli_runner.crawl(site, "-a", "full=true")
    assert find_files_with_secret(cli_runner.directory) == []
    assert len(cli_runner.read_items()) == 3


def test_kill_at_any_point_loses_nothing_and_rerun_completes(cli_runner, blog):
    site = blog(posts=2)
    url = site.url + publish_secret(site).path
    cli_runner.directory = directory = cli_runner.directory / "crawl"
    directory.mkdir()
    cli_runner.crawl(site, *WARC)
    original = cli_runner.read_items()
    expected = [item for item in original if item["url"] != url]
    script = Path(__file__).with_name("kill_removal.py")
    subprocess.run([sys.executable, script, url, directory], env=cli_runner.environment, check=True)

    was_rewritten = set()
    for copy in directory.parent.glob("crawl-killed-*"):
        output_path, state_path = copy / "posts.jsonl", copy / "posts.jsonl.state"
        items = list(read_items(output_path))
        assert items in (original, expected)
        was_rewritten.add(items == expected)
        with closing(open_database(state_path)) as database:  # A crawl refuses an output that does not match.
            assert CheckpointStore(database, state_path).load()[output_path].matches_file(output_path)
        assert remove_url(url, state_path, [])
        assert list(read_items(output_path)) == expected
        assert find_files_with_secret(copy) == list(copy.rglob("*.tmp")) == []
    assert was_rewritten == {False, True}


def test_remove_opens_version1_state(tmp_path):
    [state_path, *_] = sorted(Path(__file__).parent.parent.glob("fixtures/version1/**/*.jsonl.state"))
    directory = shutil.copytree(state_path.parent, tmp_path / "crawl")
    output_path = directory / state_path.stem
    first, *others = read_items(output_path)
    remove_url(first["url"], directory / state_path.name, [output_path])
    assert list(read_items(output_path)) == others


@pytest.mark.parametrize(
    ("name", "template", "item_template"),
    [
        ("a.jsonl.zst", "{}", '{{"id": "{}", "text": "é\\r\\n<"}}\r\n'),
        ("a.csv.bz2", "\ufeffid,text\r\n{}", '{},"é\r\n<"\r\n'),
        ("a.json", '[{}{{"id": "last"}}]', '{{"id": "{}", "text": "é<"}},'),
        ("a.xml.gz", "<items>{}</items>", "<item><id>{}</id><text>é&lt;</text></item>"),
    ],
)
def test_rewriting_keeps_other_items_in_every_format(tmp_path, name, template, item_template):
    output_format, compression = detect_format(path := tmp_path / name)
    with open_compressed(path, "wb", compression) as file:
        file.write(template.format("".join(map(item_template.format, "abcb"))).encode())
    expected = [item for item in read_items(path) if item["id"] != "b"]
    remove_items(path, output_format, lambda item: item["id"] == "b")
    assert list(read_items(path)) == expected


def test_url_of_both_seed_and_post_removes_only_post_even_when_repeated(tmp_path):
    first = build_item("a")
    items = [first | {"blog": first["url"]}, build_item("b") | {"blog": first["url"]}]
    path = write_items(tmp_path / "posts.jsonl", items)
    for _ in range(2):
        remove_url(first["url"], tmp_path / "posts.jsonl.state", [path])
        assert list(read_items(path)) == items[1:]


def test_corrupt_output_is_refused_unchanged(tmp_path):
    (path := tmp_path / "posts.jsonl").write_text(content := f"{json.dumps(build_item('a'))}\nnot JSON\n")
    with pytest.raises(StorageError, match="line 2"):
        remove_url(BLOG, tmp_path / "posts.jsonl.state", [path])
    assert path.read_text() == content


def test_command_refuses_unknown_url_and_locked_state(cli_runner):
    path = write_items(cli_runner.directory / "posts.jsonl", [build_item("a")])
    assert "nothing was removed" in cli_runner.run("remove", f"{BLOG}b/", path, code=2).stderr
    assert not path.with_name("posts.jsonl.state").exists()
    with lock_state(path.with_name("posts.jsonl.state")):
        cli_runner.run("remove", BLOG, path, code=4)
    assert len(cli_runner.read_items()) == 1


def test_removed_post_stays_excluded_at_a_new_url_until_undo(cli_runner, blog):
    site = blog(posts=4)
    post = publish_secret(site)
    cli_runner.crawl(site)
    removed_url = site.url + post.path
    cli_runner.run("remove", removed_url, "posts.jsonl")
    site.move_post(post.path, "/posts/a-new-slug/")
    cli_runner.crawl(site)
    assert len(cli_runner.read_items()) == 4
    cli_runner.run("remove", removed_url, "posts.jsonl", "--undo")
    cli_runner.crawl(site, "-a", "full=true")
    assert cli_runner.read_urls() == site.post_urls


@pytest.mark.parametrize("suffix", ["jsonl", "json"])
def test_removed_post_is_erased_from_numbered_batches(cli_runner, blog, suffix):
    site = blog(posts=4)
    post = publish_secret(site)
    options = ("-a", "state=blogs.state", "-s", "FEED_EXPORT_BATCH_ITEM_COUNT=2")
    cli_runner.crawl(site, *options, output=("-o", f"posts-%(batch_id)03d.{suffix}"))
    assert f".{suffix}" in find_files_with_secret(cli_runner.directory)

    cli_runner.run("remove", f"{site.url}{post.path}", "--state", "blogs.state")

    assert find_files_with_secret(cli_runner.directory) == []
    assert sum(len(list(read_items(path))) for path in cli_runner.directory.glob("posts-*")) == 4


def test_removed_blog_loses_its_corrections(cli_runner, blog):
    site = blog(posts=2)
    cli_runner.crawl(site)
    with closing(open_database(cli_runner.directory / "posts.jsonl.state")) as database:
        key = compute_url_key(site.home)
        replace_corrections(database, cli_runner.directory, [key], {key: [SECRET]})

    cli_runner.run("remove", site.home, "posts.jsonl")

    assert find_files_with_secret(cli_runner.directory) == []
