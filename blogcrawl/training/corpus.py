"""Reads corpora: JSON Lines files of pages with their text, and pages that are annotated with node IDs."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from blogcrawl.extraction.entry import SourceEntry
from blogcrawl.processing.document import Document
from blogcrawl.resources import PACKAGE
from blogcrawl.training.annotations import find_annotated_pages
from blogcrawl.training.files import TrainingError, parse_url
from blogcrawl.training.json_lines import is_json_lines, read_records

BUNDLED_CORPUS = PACKAGE / "training" / "bundled_corpus"
IS_POST_BY_KIND: dict[str, bool | None] = {"article": True, "post": True, "unknown": None} | dict.fromkeys(
    ["listing", "collection", "product", "service", "forum", "documentation", "other"], False
)


@dataclass(frozen=True, slots=True)
class CorpusPage:
    """A page, and what its corpus states about it.

    If `annotation_path` is set, the other files have not been read yet: `label_page` fills in the rest.
    """

    name: str  # The file, and the line if there is one.
    corpus: str  # The file or directory that results are grouped by.
    document: Document
    is_post: bool | None = None  # None if unknown.
    title: str | None = None
    text: str | None = None
    must_have: Sequence[str] = ()
    must_not_have: Sequence[str] = ()
    blog_url: str | None = None  # Set if the corpus contains the page's whole blog.
    annotation_path: Path | None = None


def read_corpora(paths: Sequence[Path]) -> Iterator[CorpusPage]:
    """Yield the pages of the files and directories `paths`, whose order and repetitions do not matter.

    Raise TrainingError at the first invalid file or line.
    """
    files = {file.resolve(): file for path in paths for file in _list_corpus_files(path)}
    for file in sorted(files.values(), key=lambda file: (file.name, file)):
        if file.suffix.lower() == ".html":
            yield CorpusPage(str(file), str(file.parent), Document("", ""), annotation_path=file)
        else:
            yield from (parse_record(record, name, str(file)) for name, record in read_records(file))


def parse_record(record: Mapping[str, Any], name: str, corpus: str) -> CorpusPage:
    """Return the page of a JSON Lines `record`. Raise a TrainingError that starts with `name` if invalid."""
    fields = {key.strip().lower(): value for key, value in record.items() if value is not None}
    try:
        _validate_fields(fields)
        is_post, entry = _parse_kind(fields.get("kind", "")), _parse_entry(fields.get("entry"))
    except ValueError as error:
        raise TrainingError(f"{name}: {error}") from None
    url, blog_url = (parse_url(fields.get(key, ""), f"{name}: `{key}`") for key in ("url", "blog"))
    if blog_url and not url:
        raise TrainingError(f"{name}: a page with a `blog` needs a `url`.")
    document = Document(
        url or "",
        "",
        fields["html"].encode(errors="replace"),
        {"content-type": "text/html; charset=utf-8"},
        entry=entry,
        in_sitemap=fields.get("in_sitemap", False),
    )
    if is_post is False:
        return CorpusPage(name, corpus, document, is_post, blog_url=blog_url)
    snippets = fields.get("must_have", ()), fields.get("must_not_have", ())
    return CorpusPage(
        name, corpus, document, is_post, fields.get("title"), fields.get("text"), *snippets, blog_url
    )


def _validate_fields(fields: Mapping[str, Any]) -> None:
    if "html" not in fields:
        raise ValueError("`html` is missing.")
    for key in ("html", "url", "kind", "title", "text", "blog"):
        if not isinstance(fields.get(key, ""), str):
            raise ValueError(f"`{key}` must be a string.")
    for key in ("must_have", "must_not_have"):
        snippets = fields.get(key, [])
        if not isinstance(snippets, list) or not all(isinstance(snippet, str) for snippet in snippets):
            raise ValueError(f"`{key}` must be a list of strings.")
    if not isinstance(fields.get("in_sitemap", False), bool):
        raise ValueError("`in_sitemap` must be true or false.")


def _parse_kind(text: str) -> bool | None:
    if (kind := text.strip().lower() or "article") not in IS_POST_BY_KIND:
        raise ValueError(f"`kind` is {kind[:40]!r}; expected one of {', '.join(IS_POST_BY_KIND)}.")
    return IS_POST_BY_KIND[kind]


def _parse_entry(value: object) -> SourceEntry | None:
    if value is None:
        return None
    if isinstance(value, dict):
        title, html, published = (value.get(key) or "" for key in ("title", "html", "published"))
        if all(isinstance(text, str) for text in (title, html, published)):
            is_summary = bool(value.get("is_summary"))
            return SourceEntry(title, html, published=published or None, is_summary=is_summary)
    raise ValueError("`entry` must be an object whose `title`, `html` and `published` are strings.")


def _list_corpus_files(path: Path) -> Iterable[Path]:
    if not path.exists():
        raise TrainingError(f"There is no file or directory {path}.")
    if not path.is_dir():
        return [path]
    try:
        children = [child for child in path.iterdir() if not child.name.startswith(".")]
    except OSError as error:
        raise TrainingError(f"{path} cannot be read: {error.strerror}.") from None
    if files := [*filter(is_json_lines, children), *find_annotated_pages(children)]:
        return files
    raise TrainingError(f"{path} contains no .jsonl file, and no NAME.html with NAME.title and NAME.post.")
