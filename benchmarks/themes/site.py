"""One blog to build: its engine, theme and settings, and what its author wrote."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

from .posts import Writer


@dataclass
class Site:
    engine: str
    theme: str
    language: str
    options: list[str]  # Any of: feed, sitemap, untitled, signoff, dated (URLs hold the date), query (?p=).

    def __post_init__(self) -> None:
        self.name = f"{self.engine}-{self.theme}-{self.language}".replace("_", "-")
        self.url = f"https://{self.name}.example"
        self.writer = Writer(self.name, self.language)
        self.title, self.author = self.writer.phrases["site"], self.writer.pick("authors")
        self.posts = self.writer.generate_posts(
            untitled=self.has_option("untitled"), signoff=self.has_option("signoff")
        )
        self.pages = self.writer.generate_pages()

    def has_option(self, option: str) -> bool:
        return option in self.options


def write_file(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def run_offline(directory: Path, *command: str | Path) -> None:
    """Run an engine with no network, because themes make requests, and keep its output in build.log."""
    offline = ["unshare", "--map-root-user", "--net"]
    with (directory / "build.log").open("ab") as log:
        subprocess.run([*offline, *command], cwd=directory, stdout=log, stderr=log, check=True)
