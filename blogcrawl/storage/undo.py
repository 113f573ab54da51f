"""Reverts the post records that one run has committed, for when its output has been lost."""

from sqlite3 import Connection

from blogcrawl.storage.frontier_entry import UrlStatus

# The tables are temporary, so they last only for this connection.
_START_STATEMENTS = (
    "CREATE TEMP TABLE written_posts (id TEXT PRIMARY KEY)",
    "CREATE TEMP TABLE replaced_posts AS SELECT * FROM posts WHERE 0",
    """CREATE TEMP TRIGGER record_written_post BEFORE INSERT ON posts
    WHEN NOT EXISTS (SELECT 1 FROM posts WHERE id = new.id AND revision = new.revision)
        AND NOT EXISTS (SELECT 1 FROM written_posts WHERE id = new.id)
    BEGIN
        INSERT INTO written_posts VALUES (new.id);
        INSERT INTO replaced_posts SELECT * FROM posts WHERE id = new.id;
    END""",
)


def start_undo_log(database: Connection) -> None:
    """From now on, record each post that gets a new revision, together with its previous record."""
    for statement in _START_STATEMENTS:
        database.execute(statement)


def undo_written_posts(database: Connection) -> None:
    """Restore the records from before `start_undo_log`, and queue the URLs of the affected posts."""
    database.execute("DROP TRIGGER record_written_post")
    database.execute("DELETE FROM posts WHERE id IN written_posts")
    database.execute("INSERT INTO posts SELECT * FROM replaced_posts")
    database.execute(
        """UPDATE urls SET status = ?, validators = NULL, post_id = (SELECT id FROM posts WHERE id = post_id)
        WHERE post_id IN written_posts""",
        [UrlStatus.PENDING],
    )
