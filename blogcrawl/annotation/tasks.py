"""The pages that are offered for annotation, and the blogs that they belong to."""

import re
from dataclasses import dataclass, field
from hashlib import blake2b
from pathlib import Path
from typing import Any

from blogcrawl.processing.document import Document
from blogcrawl.processing.tasks import ExtractionConfig
from blogcrawl.sources.seed_urls import Seed
from blogcrawl.training.annotations import is_annotated
from blogcrawl.urls import compute_url_key

DRAFT_DIRECTORY_NAME = ".drafts"
_MAX_NAME_BYTES = 80


class InputError(Exception):
    """An argument is unusable. The message names it."""


@dataclass(eq=False)
class Blog:
    """The pages of one blog, and how they are extracted."""

    config: ExtractionConfig
    is_crawled: bool = False  # `config` has the templates of a crawl, and the URL of a seed.
    post_urls: list[str] = field(default_factory=list)  # Of the crawl's output.
    tasks: list[Task] = field(default_factory=list)


@dataclass(eq=False)
class Task:
    """A page to annotate. It is read from `file` or from `document`, which is fetched from `seed`."""

    target: Path  # DIRECTORY/NAME.html
    blog: Blog
    url: str | None = None
    file: Path | None = None
    seed: Seed | None = None
    document: Document | None = None
    item: dict[str, Any] | None = None  # The crawl's item for the page.
    crawl_rejection: str | None = None  # Why the crawl wrote nothing for it.

    @property
    def draft(self) -> Path:
        """The annotation that holds unsaved labels."""
        return get_draft_path(self.target)

    @property
    def is_saved(self) -> bool:
        """Whether the output directory has an annotation of the page."""
        return self.target.exists() and is_annotated(self.target)

    @property
    def has_draft(self) -> bool:
        """Whether the page has unsaved labels."""
        return self.draft.exists() and is_annotated(self.draft)

    @property
    def is_available(self) -> bool:
        """Whether the page can be opened without a request."""
        return bool(self.file or self.document or self.is_saved or self.has_draft)


def get_draft_path(target: Path) -> Path:
    """Return the path at which the unsaved labels for `target` are stored."""
    return target.parent / DRAFT_DIRECTORY_NAME / target.name


def build_url_target(url: str, output_directory: Path) -> Path:
    """Return the path at which the page at `url` is saved."""
    key = compute_url_key(url)
    return build_target(key, key.encode(), output_directory)


def build_target(description: str, identity: bytes, output_directory: Path) -> Path:
    """Return a path that is readable through `description`, and unique to `identity`."""
    name = "-".join(re.findall(r"\w+", description)).encode()[:_MAX_NAME_BYTES].decode(errors="ignore")
    return output_directory / f"{name}-{blake2b(identity, digest_size=4).hexdigest()}.html"
