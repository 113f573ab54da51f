"""Classifies the dates that a page displays as publication dates, edit dates or part of the prose."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from turbohtml import Element

from blogcrawl.extraction.fields.byline import MAX_LINE_LENGTH, Line
from blogcrawl.extraction.fields.dates import is_ambiguous, iter_dates, parse_date

MAX_CONTEXT_LENGTH = 40  # The other characters in a line that is only a byline.
MAX_LABEL_LENGTH = 32

EDIT_LABEL = re.compile(
    r"updat|modif|edited|revis|aktualis|geändert|bearbeitet|actualiz|atualiz|aggiorn|mise? à jour"
    r"|bijgewerkt|güncel|обновл|измен|оновл|更新|修改|编辑于|수정|lastmod|changed"
)
_NON_PUBLICATION_LABEL = re.compile(rf"{EDIT_LABEL.pattern}|reviewed|generated|built|©|copyright")
_PUBLICATION_LABEL = re.compile(
    r"publi|pubdate|posted|creat|veröffentl|erschienen|mise? en ligne|erstellt|опублик|发[表布]|投稿"
)
_MAX_DATE_PART_LENGTH = 8
_SENTENCE_START = re.compile(r"^(?!(?i:by|von|par|por|written)\b)[^\W\d]+ (?:[\w'’]+ )*[a-z]+ $")
_DATELINE_LOCATION = re.compile(r"(?:[^\W\d]+(?:[ /-][^\W\d]+)?, ?(?:den |le )?)?\(?")
_DATELINE_END = re.compile(r"$|\)|\s?[(|–—„“\"-]|[.:] [A-ZÄÖÜ]")


@dataclass(frozen=True, slots=True)
class DateReader:
    """Reads dates from lines. `language` and `month` are as for `iter_dates`."""

    language: str
    month: int | None = None
    allows_ambiguous: bool = True  # Whether to accept a date such as 11.03.17.

    def parse(self, value: str | None) -> str | None:
        """Return the result of `parse_date`, unless it is an ambiguous date that is not allowed."""
        if not value or not (date := parse_date(value, self.language, self.month)):
            return None
        if self.allows_ambiguous:
            return date
        matches = iter_dates(value[:MAX_LINE_LENGTH], self.language, self.month)
        return None if any(not self._accepts_match(match) for match, _ in matches) else date

    def iter_publication_dates(self, line: Line) -> Iterator[str | None]:
        """Yield candidates from the line's date elements, which are more precise, and then from its text."""
        edit_texts: list[str] = []
        for element, names, text in line.iter_parts():
            if element.tag.endswith("time") or "date" in names or "time" in names or "publish" in names:
                label = (line.text.partition(text)[0] if text else "") or line.label
                if _is_edit_label(label) or _is_edit_class(names + (element.attr("title") or "").lower()):
                    edit_texts.append(text)
                elif text not in edit_texts and not _is_edit_label(text) and not _is_prose(line, text, label):
                    yield self.parse(get_timestamp(element))
                    # In the line's text, the date may be joined to the adjacent element's words.
                    if text != line.text and not any(edit_text in text for edit_text in edit_texts):
                        yield self.parse(text)
        has_date = False
        for match, date, label in self._iter_labelled_dates(line):
            has_date = True
            is_edit = _is_edit_label(label) or any(match[0] in edit_text for edit_text in edit_texts)
            if not is_edit and not _is_prose(line, match[0], label):
                yield date
        if not has_date and not edit_texts:
            yield self._parse_split_date(line)

    def iter_edit_dates(self, line: Line) -> Iterator[str]:
        """Yield the line's dates that follow a label such as "Updated"."""
        max_context_length = MAX_CONTEXT_LENGTH * (1 if line.is_in_body else 3)
        for match, date, label in self._iter_labelled_dates(line):
            if (
                EDIT_LABEL.search(_get_last_label(label))
                and len(line.text) - len(match[0]) <= max_context_length
            ):
                yield date

    def parse_dateline(self, text: str) -> str | None:
        """Return the date that starts a paragraph, alone or after a location: "Leeds, 4 March 2021 – ..."."""
        for match, date in iter_dates(text[:50], self.language, self.month):
            location = text[: match.start()]
            is_dateline = _DATELINE_LOCATION.fullmatch(location) and _DATELINE_END.match(text, match.end())
            if is_dateline and not _is_edit_label(location) and self._accepts_match(match):
                return date
        return None

    def _accepts_match(self, match: re.Match[str]) -> bool:
        return self.allows_ambiguous or not is_ambiguous(match, self.language)

    def _iter_labelled_dates(self, line: Line) -> Iterator[tuple[re.Match[str], str, str]]:
        """Yield each date in the line's text, with its match and the text since the previous date."""
        start = 0
        for match, date in iter_dates(line.text, self.language, self.month):
            if self._accepts_match(match):
                yield match, date, line.text[start : match.start()] or line.label
            start = match.end()

    def _parse_split_date(self, line: Line) -> str | None:
        """Return a date whose day, month and year are separate elements, as in a calendar icon."""
        if len(line.text) > MAX_CONTEXT_LENGTH or not any(map(str.isdigit, line.text)):
            return None
        table = line.table
        inlines = (span[0] for span in table.inline_spans[line.row][-3:])
        blocks = (table.elements[row] for row in islice(table.iter_path(line.row), 4))
        for element in (*inlines, *blocks):
            names = (element.attr("class") or "").lower()
            is_marked = element.tag == "time" or "date" in names or "calendar" in names
            if (is_marked or len(line.text) <= _MAX_DATE_PART_LENGTH) and not _is_edit_class(names):
                strings = list(islice(element.stripped_strings, 8))
                if len(text := " ".join(strings)) <= MAX_CONTEXT_LENGTH and not _is_edit_label(text):
                    texts = (
                        text,
                        _join_named_parts(element),
                        "/".join(strings) * (is_marked and len(strings) <= 3),
                    )
                    if date := next(filter(None, map(self.parse, texts)), None):
                        return date
        return None


def _join_named_parts(element: Element) -> str | None:
    """Return the texts of the descendants that are named "year", "month" and "day", in that order."""
    parts = [element.select_one(f'[class*="{name}"]') for name in ("year", "month", "day")]
    texts = [part.text.strip() for part in parts if part]
    return "-".join(["20" * (len(texts[0]) == 2) + texts[0], *texts[1:]]) if len(texts) == 3 else None


def get_timestamp(element: Element) -> str | None:
    """Return the attribute that may hold the exact time of a displayed date such as "2 days ago"."""
    return (
        element.attr("datetime")
        or element.attr("content")
        or element.attr("data-date")
        or element.attr("title")
    )


def has_publication_label(line: Line) -> bool:
    """Return whether the line, or its label, starts with a word such as "Posted"."""
    return bool(_PUBLICATION_LABEL.match(line.text.lower()) or _PUBLICATION_LABEL.match(line.label.lower()))


def _get_last_label(text: str) -> str:
    """Return the end of the text before a date, from after its last word such as "published"."""
    return _PUBLICATION_LABEL.split(text[-MAX_LABEL_LENGTH:].lower())[-1]


def _is_edit_label(text: str) -> bool:
    return bool(_NON_PUBLICATION_LABEL.search(_get_last_label(text)))


def _is_edit_class(names: str) -> bool:
    """Return whether `names` mark an edit date. Themes also add hAtom's `updated` to their only date."""
    other_names = " ".join(name for name in names.split() if name != "updated")
    is_edit = _NON_PUBLICATION_LABEL.search(other_names if "date" in other_names else names)
    return bool(is_edit) and not _PUBLICATION_LABEL.search(names)


def _is_prose(line: Line, date_text: str, label: str) -> bool:
    context_length = len(line.text) - len(date_text)
    if not line.is_in_body:
        return context_length > 3 * MAX_CONTEXT_LENGTH
    if _PUBLICATION_LABEL.search(label[-MAX_LABEL_LENGTH:].lower()):
        return False
    return context_length > MAX_CONTEXT_LENGTH or _SENTENCE_START.match(label) is not None
