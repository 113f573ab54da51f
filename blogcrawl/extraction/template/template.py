"""A blog's template, its stored form, and its application to a page."""

import json
from dataclasses import dataclass
from typing import Any, Self

from blogcrawl.extraction.fields.title import find_metadata_title
from blogcrawl.extraction.html.table import IntArray
from blogcrawl.extraction.html.whitespace import normalize_line
from blogcrawl.extraction.page import Page
from blogcrawl.extraction.regions.body import Body
from blogcrawl.extraction.regions.continuations import build_body
from blogcrawl.extraction.regions.conventions import apply_conventions
from blogcrawl.extraction.regions.model import RegionModel
from blogcrawl.extraction.regions.prediction import get_undated_heading
from blogcrawl.extraction.regions.region import PostRegion
from blogcrawl.extraction.regions.selection import get_content_rows
from blogcrawl.extraction.regions.suspects import find_junk_suspects
from blogcrawl.extraction.template.lines import remove_junk_lines
from blogcrawl.extraction.template.parts import label_parts
from blogcrawl.extraction.template.paths import NodePath, build_step, locate_rows, locate_titles

VERSION = 2
# A page that lacks its title, or whose body is mostly removed, differs from the sample in an unknown way.
_ANOMALY_CONFIDENCE = 0.5
_MIN_KEPT_SHARE = 0.1


@dataclass(frozen=True)
class Template:
    """The position of the title and the body in a blog's layout, and the junk that recurs in the body."""

    body: NodePath
    title: NodePath | None = None
    title_affixes: tuple[str, str] = ("", "")  # The text that <title> has before and after the post's title.
    stable_names: frozenset[str] = frozenset()  # The class names that part keys use.
    junk_parts: frozenset[str] = frozenset()  # See `parts` for the keys.
    kept_parts: frozenset[str] = frozenset()  # Parts that are named like junk but are the author's.
    junk_lines: frozenset[str] = frozenset()  # See `lines` for the keys.
    confidence: float = 1.0  # The probability that a page that fits is extracted perfectly.

    def to_json(self) -> str:
        """Return the stored form. Equal templates give equal strings."""
        values = {
            "version": VERSION,
            "body": self.body.to_json(),
            "title": self.title and self.title.to_json(),
            "title_affixes": list(self.title_affixes),
            "stable_names": sorted(self.stable_names),
            "junk_parts": sorted(self.junk_parts),
            "kept_parts": sorted(self.kept_parts),
            "junk_lines": sorted(self.junk_lines),
            "confidence": self.confidence,
        }
        return json.dumps(values)

    @classmethod
    def from_json(cls, source: str) -> Self:
        """Read a template of version 1 or 2. Raise ValueError if it is malformed."""
        try:
            values = json.loads(source)
            if (version := values["version"]) == 1:
                values |= {"stable_names": values["stable_marks"], "junk_lines": []}
            elif version != VERSION:
                raise ValueError(f"a template has version {version!r}; this release reads 1 and {VERSION}.")
            if not 0 <= (confidence := values["confidence"]) <= 1:
                raise ValueError(f"a template has the confidence {confidence!r}; expected 0 to 1.")
            prefix, suffix = _read_strings(values, "title_affixes")
            names = ("stable_names", "junk_parts", "kept_parts", "junk_lines")
            stable_names, junk_parts, kept_parts, junk_lines = (
                frozenset(_read_strings(values, name)) for name in names
            )
            title = None if values["title"] is None else NodePath.from_json(values["title"])
            body = NodePath.from_json(values["body"])
        except (KeyError, TypeError) as error:
            raise ValueError(f"a template has a missing or malformed key: {error}") from error
        return cls(
            body, title, (prefix, suffix), stable_names, junk_parts, kept_parts, junk_lines, confidence
        )

    def apply(self, page: Page, model: RegionModel) -> PostRegion | None:
        """Return the post of `page`, or None if the page does not fit. The node classifier is not used."""
        table = page.table
        if not (containers := locate_rows(table, self.body)):
            return None
        title_rows = locate_titles(page, self.title)
        if len(title_rows) > 1 and len(containers) > 1:  # The page is a listing.
            return None
        # An <h1> that the author put in the body may match too, but it comes later.
        title_row = title_rows[0] if title_rows else None
        body = build_body(table, containers)
        rows = self._select_rows(body, title_row, model)
        if not len(rows) and title_row is None:
            return None
        is_mostly_removed = (
            table.char_counts[rows].sum() < _MIN_KEPT_SHARE * table.char_counts[body.mask].sum()
        )
        is_anomalous = is_mostly_removed or (self.title is not None and title_row is None)
        confidence = min(self.confidence, _ANOMALY_CONFIDENCE) if is_anomalous else self.confidence
        region = PostRegion(page, self._get_title(page, title_row), title_row, rows, confidence, True)
        return remove_junk_lines(region, self.junk_lines) if self.junk_lines else region

    def apply_to_fragment(self, page: Page, model: RegionModel) -> PostRegion:
        """Return the post of a page that is only a body, without the parts that `apply` removes."""
        table = page.table
        container = table.tags.index("body") if "body" in table.tags else 0
        rows = self._select_rows(Body(table, [container]), None, model)
        title = normalize_line(page.entry.title) if page.entry else ""
        return remove_junk_lines(PostRegion(page, title, None, rows, self.confidence, True), self.junk_lines)

    def _select_rows(self, body: Body, title_row: int | None, model: RegionModel) -> IntArray:
        is_suspect = body.is_suspect.copy()
        for row in is_suspect.nonzero()[0].tolist() if self.kept_parts else ():
            is_suspect[row] = build_step(body.table, row, self.stable_names) not in self.kept_parts
        is_junk = find_junk_suspects(body, model.suspect, is_suspect)
        is_junk = apply_conventions(body, is_junk)
        if self.junk_parts:
            label_parts(body, title_row, is_junk, self.junk_parts, self.stable_names)
            is_junk = body.table.sum_paths(is_junk) > 0
        return get_content_rows(body, body.mask & ~is_junk, title_row)

    def _get_title(self, page: Page, title_row: int | None) -> str:
        if title_row is not None:
            return get_undated_heading(page, title_row)
        if self.title:
            return ""
        prefix, suffix = self.title_affixes
        if prefix or suffix:
            return page.structured_data.title.removeprefix(prefix).removesuffix(suffix)
        return find_metadata_title(page)


def _read_strings(values: dict[str, Any], name: str) -> list[str]:
    strings = values[name]
    if not isinstance(strings, list) or not all(isinstance(string, str) for string in strings):
        raise ValueError(f"a template has {name} = {strings!r}; expected a list of strings.")
    return strings
