"""Reads and writes annotations: NAME.html, with its Title and Post node IDs in NAME.title and NAME.post.

NAME.url may contain the URL of the page, and NAME.blog that of its blog.
"""

from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from blogcrawl.extraction.corrections.labels import expand_page, transfer_labels
from blogcrawl.extraction.html.table import POST, TITLE, IntArray
from blogcrawl.extraction.page import Page
from blogcrawl.training.files import TrainingError, parse_url, read_bytes, read_text
from blogcrawl.training.node_ids import ListedNode, format_nodes, label_listed_rows, read_nodes, validate_ids

LABEL_SUFFIXES = {POST: ".post", TITLE: ".title"}  # Title is last, so it wins if both list a node.
SUFFIXES = (".html", ".url", ".blog", *LABEL_SUFFIXES.values())


@dataclass(frozen=True, eq=False)
class Annotation:
    """A result of `expand_page`, with a label for each row. A page that is all Junk is not a post."""

    page: Page
    labels: IntArray
    blog_url: str | None = None

    @property
    def is_post(self) -> bool:
        """Whether any row is Title or Post."""
        return bool(np.isin(self.labels, (TITLE, POST)).any())

    def unparse_page(self) -> Annotation:
        """Return a copy whose page is parsed again on demand, and until then takes a tenth of the memory."""
        return replace(self, page=copy(self.page))


def is_annotated(path: Path) -> bool:
    """Return whether `path`, which is NAME.html, has a file of labels."""
    return any(path.with_suffix(suffix).exists() for suffix in LABEL_SUFFIXES.values())


def find_annotated_pages(files: Iterable[Path]) -> set[Path]:
    """Return each NAME.html that any of `files` belongs to, whether or not it exists."""
    return {file.with_suffix(".html") for file in files if file.suffix in (".html", *LABEL_SUFFIXES.values())}


def load_annotation(path: Path) -> Annotation:
    """Return the annotation of NAME.html at `path`, on the expanded page. Raise TrainingError if invalid."""
    files = {label: path.with_suffix(suffix) for label, suffix in LABEL_SUFFIXES.items()}
    for file in (path, *files.values()):
        if not file.exists():
            raise TrainingError(f"{file} is missing: a page needs NAME.html, NAME.title and NAME.post.")
    url, blog_url = (read_url_file(path.with_suffix(suffix)) for suffix in (".url", ".blog"))
    page = Page(read_bytes(path), url)
    if page.rejection:
        raise TrainingError(f"{path}: the page is {page.rejection}.")
    page = expand_page(page)
    versions, node_lists = zip(*(read_nodes(file, label) for label, file in files.items()), strict=True)
    nodes = [node for node_list in node_lists for node in node_list]
    if max(versions) == 1:
        return Annotation(page, _migrate_version1(page, nodes), blog_url)
    validate_ids(nodes, len(page.node_ids))
    return Annotation(page, label_listed_rows(page, nodes), blog_url)


def read_annotation(path: Path) -> tuple[Page, IntArray]:
    """Return the page at `path` with the table that classifiers see, and the labels of that table."""
    annotation = load_annotation(path)
    page = annotation.page.with_table_options(expanded=None)
    labels = transfer_labels(annotation.page.table, annotation.labels, page.table)
    if annotation.is_post and not labels.any():
        labels[0] = POST  # No visible text is labelled, which differs from a page that is not a post.
    return page, labels


def read_url_file(path: Path) -> str | None:
    """Return the URL in the file at `path`, or None if there is no such file."""
    return parse_url(read_text(path), path) if path.exists() else None


def write_annotation(path: Path, annotation: Annotation) -> None:
    """Replace the annotation at `path`, which is NAME.html."""
    page = annotation.page
    contents = {".html": encode_page(page)}
    for suffix, url in ((".url", page.url), (".blog", annotation.blog_url)):
        if url:
            contents[suffix] = f"{url}\n".encode(errors="replace")
    for label, suffix in LABEL_SUFFIXES.items():
        rows = np.flatnonzero((annotation.labels == label) & page.table.has_content)
        contents[suffix] = format_nodes(page, rows.tolist()).encode(errors="replace")
    # No file is replaced until all have been written.
    for suffix, content in contents.items():
        path.with_suffix(f"{suffix}.part").write_bytes(content)
    for suffix in contents:
        path.with_suffix(f"{suffix}.part").replace(path.with_suffix(suffix))


def encode_page(page: Page) -> bytes:
    """Return the source of `page`. Text gets a byte order mark, which overrides a declared charset."""
    html = page.html
    return html if isinstance(html, bytes) else html.removeprefix("\ufeff").encode("utf-8-sig", "replace")


def _migrate_version1(page: Page, nodes: Sequence[ListedNode]) -> IntArray:
    from blogcrawl.extraction.version1.labels import count_elements, migrate_labels  # Imports lxml.

    validate_ids(nodes, count_elements(page.html))
    ids = {label: [node.id for node in nodes if node.label == label] for label in LABEL_SUFFIXES}
    table = page.with_table_options(expanded="html").table  # Version 1 did not split lines.
    old_labels = migrate_labels(page.html, ids, table)
    labels = transfer_labels(table, old_labels, page.table)
    labels[0] = old_labels[0]
    return labels
