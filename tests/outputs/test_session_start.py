"""A run that cannot start changes no file."""

import sqlite3
from contextlib import closing

import pytest

from blogcrawl.storage.lock import lock_state

OVERWRITE = ["-O", "posts.jsonl"]
CONTENT = '{"note": "user data"}\n'


@pytest.fixture
def output_path(cli_runner):
    (path := cli_runner.directory / "posts.jsonl").write_text(CONTENT)
    return path


@pytest.mark.parametrize(
    ("arguments", "expected_text"),
    [
        (("-a", "seeds=missing.txt"), "missing.txt"),
        (("-a", "maxposts=1"), "max_posts"),
        (("-a", "state=seeds.txt"), "not a database"),
        (("-a", "state=posts.jsonl"), "both an output and the state"),
        (("-a", "warc=seeds.txt/pages"), "seeds.txt"),
        (("-s", "BLOGCRAWL_MODEL=no.model"), "no.model"),
        (("-s", "blogcrawl_modle=x"), "BLOGCRAWL_MODEL"),
        (("-s", "DOWNLOAD_DELAY=x"), "DOWNLOAD_DELAY"),
        (("-O", "seeds.txt/a.jsonl"), "Cannot write the output"),
        (("-O", "%(missing)s.jsonl"), "placeholder 'missing'"),
    ],
)
def test_invalid_argument_does_not_truncate_the_output(
    blog, cli_runner, output_path, arguments, expected_text
):
    assert expected_text in cli_runner.crawl(blog(1), *arguments, output=OVERWRITE, code=2).stderr
    assert output_path.read_text() == CONTENT


def test_locked_state_does_not_truncate_the_output(blog, cli_runner, output_path):
    lock = lock_state(cli_runner.directory / "posts.jsonl.state")
    assert "already running" in cli_runner.crawl(blog(1), output=OVERWRITE, code=4).stderr
    lock.release()
    assert output_path.read_text() == CONTENT


def test_uncompressed_file_with_a_compressed_name_is_not_modified(blog, cli_runner, output_path):
    path = output_path.rename(output_path.with_name("posts.jsonl.gz"))
    assert "not valid .gz" in cli_runner.crawl(blog(1), output=["-o", path.name], code=2).stderr
    assert path.read_text() == CONTENT


def test_state_of_a_newer_version_is_rejected(blog, cli_runner):
    site = blog(1)
    cli_runner.crawl(site)
    with closing(sqlite3.connect(cli_runner.directory / "posts.jsonl.state")) as database:
        database.execute("PRAGMA user_version = 99")
    assert "version 99" in cli_runner.crawl(site, code=2).stderr


def test_sample_posts_are_replaced_and_never_added_to_other_blogs(blog, cli_runner):
    site, sample_command = blog(2), ["crawl", "blogs", "-o", "posts.jsonl"]
    cli_runner.run(*sample_command)
    assert len(cli_runner.read_items()) > 5
    cli_runner.crawl(site)
    assert "contains other blogs" in cli_runner.run(*sample_command, code=2).stderr
    assert cli_runner.read_urls() == site.post_urls
