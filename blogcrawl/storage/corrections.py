"""The corrections that each blog is extracted with, and the command that applies new ones."""

import json
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from sqlite3 import Connection
from typing import NamedTuple


class CrawlCommand(NamedTuple):
    """The latest crawl's arguments, without any that may contain a secret or that suit one run only."""

    directory: Path
    arguments: list[str]  # They follow "crawl blogs".
    model: str | None


def replace_corrections(
    database: Connection, directory: Path, blog_keys: Collection[str], sites: Mapping[str, Sequence[str]]
) -> None:
    """Store `sites`, which has JSON by blog key, as fitted to the annotations in `directory`, and commit.

    Any other of `blog_keys` loses the corrections that came from the same directory.
    """
    source = str(directory.resolve())
    with database:
        delete = "DELETE FROM corrections WHERE blog_key = ? AND directory = ?"
        database.executemany(delete, [(key, source) for key in blog_keys])
        rows = [(key, source, json.dumps(list(values))) for key, values in sites.items()]
        database.executemany("REPLACE INTO corrections VALUES (?, ?, ?)", rows)


def load_corrections(database: Connection, blog_key: str) -> tuple[str, ...]:
    """Return the value of `ExtractionConfig.corrections` for a blog."""
    rows = database.execute(
        "SELECT sites FROM corrections WHERE blog_key = ? ORDER BY rowid DESC", [blog_key]
    )
    return tuple(site for [sites] in rows for site in json.loads(sites))


def save_command(database: Connection, command: CrawlCommand) -> None:
    """Replace the stored command, and commit."""
    values = {"directory": str(command.directory), "arguments": command.arguments, "model": command.model}
    with database:
        database.execute("REPLACE INTO properties VALUES ('command', ?)", [json.dumps(values)])


def load_command(database: Connection) -> CrawlCommand | None:
    """Return the stored command, or None if no crawl of this release has used the state."""
    if not (row := database.execute("SELECT value FROM properties WHERE name = 'command'").fetchone()):
        return None
    values = json.loads(row[0])
    return CrawlCommand(Path(values["directory"]), values["arguments"], values["model"])
