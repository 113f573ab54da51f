"""The migration of a state from version 1. tests/test_version1.py crawls with the result."""

import multiprocessing
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from blogcrawl.storage import migrations
from blogcrawl.storage.database import StorageError, open_database
from blogcrawl.storage.frontier import Frontier
from blogcrawl.storage.posts import find_post

FIXTURE = Path(__file__).parent.parent / "fixtures" / "version1" / "finished" / "posts.jsonl.state"


@pytest.fixture
def state_path(tmp_path):
    return Path(shutil.copy(FIXTURE, tmp_path))


def dump_database(path):
    with closing(sqlite3.connect(path)) as database:
        return list(database.iterdump()), database.execute("PRAGMA user_version").fetchone()


def migrate_until_killed(path):
    migrations.save_post = lambda *_: os._exit(9)
    open_database(path)


def test_kill_during_migration_leaves_version1_intact(state_path):
    expected = dump_database(state_path)
    process = multiprocessing.get_context("spawn").Process(target=migrate_until_killed, args=[state_path])
    process.start()
    process.join()
    assert (process.exitcode, dump_database(state_path)) == (9, expected)
    with closing(open_database(state_path)) as database:
        assert database.execute("SELECT count() FROM posts WHERE url != ''").fetchone() == (9,)


def test_read_only_open_does_not_migrate_the_file(state_path):
    expected = dump_database(state_path)
    with closing(open_database(state_path, is_read_only=True)) as database:
        assert database.execute("SELECT count() FROM urls WHERE outcome = 'post'").fetchone() == (9,)
    assert dump_database(state_path) == expected


def test_url_with_session_id_keeps_its_post(state_path):
    with closing(sqlite3.connect(state_path)) as database, database:
        blog_id, key, url, post_id = database.execute(
            "SELECT blog, key, url, post FROM addresses WHERE outcome = 'post'"
        ).fetchone()
        database.execute(
            "UPDATE addresses SET key = key || ?2, url = url || ?2 WHERE post = ?1",
            [post_id, ";jsessionid=AB"],
        )
    with closing(open_database(state_path)) as database:
        assert (Frontier(database, blog_id).get(key).post_id, find_post(database, post_id).url) == (
            post_id,
            url,
        )


def test_corrupt_version1_state_is_refused_unchanged(state_path):
    with closing(sqlite3.connect(state_path)) as database, database:
        database.execute("UPDATE addresses SET status = 'unknown'")
    expected = dump_database(state_path)
    with pytest.raises(StorageError, match="corrupt"):
        open_database(state_path)
    assert dump_database(state_path) == expected
