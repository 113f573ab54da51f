"""Separates a person's name from the other words of a byline."""

import re
from functools import lru_cache
from itertools import islice

from blogcrawl.extraction.fields.dates import iter_dates
from blogcrawl.extraction.fields.months_and_calendars import is_month_name
from blogcrawl.extraction.html.whitespace import normalize_line

MAX_NAME_WORDS = 5
MAX_TEXT_LENGTH = 200

_VERB = (
    "(?:(?:(?:view|see|read) )?(?:all |more )?(?:articles|posts)"
    "|written|posted|published|submitted|created|words|story|text|geschrieben|verfasst|veröffentlicht"
    "|publiziert|erstellt|gepostet|gespeichert|artikel|beitrag|escrito|publicado|postado"
    "|écrit|publié|scritto|pubblicato|geschreven)"
)
_BY_WORDS = "by|von|por|par|door|av|przez|от"
_BY = rf"(?:{_BY_WORDS})(?:\s|:|$|(?-i:(?=[A-Z][a-z])(?<=By)))"
_LABEL = (
    r"(?:authors?|auteure?|autor(?:in|a|e|en)?|text|автор|yazar|作者|著者|投稿者|文|글쓴이|작성자)\s?[:：/]"
    r"|投稿者 "
)
_JOB_TITLE = (
    "(?:editor|writer|reporter|correspondent|contributor|columnist|founder|co-founder|ceo|cto|director"
    "|manager|engineer|analyst|redakteur(?:in)?)"
)
_NAME_INTRODUCTION = re.compile(
    rf"(?:^|[|·•,.\d/–—-]\s?|\b{_VERB}\s){_BY}|(?<![a-z])(?:{_LABEL})", re.IGNORECASE
)
# Matches, in lower case, every text that _NAME_INTRODUCTION matches.
_INTRODUCTION_HINT = re.compile(
    rf"by|(?:{_BY_WORDS})\b|aut[eho]|автор|[作著稿]者|(?:text|yazar|[文이자])\s?[:：/]"
)
_PREFIX = re.compile(
    rf"[^\w@]*(?:(?:{_VERB}\s)?{_BY}|{_LABEL}|(?:about )?(?:the )?author\b)?\s*", re.IGNORECASE
)
_NAME_END = re.compile(
    # A nickname in parentheses is part of the name only if a surname follows it.
    rf"[|·•\n]|（(?![^（）]{{1,12}}）\w{{1,4}} $)"
    rf"|\((?![^\d()]{{1,24}}\) (?:[a-z]{{2,3}} )*[^\W\da-z][^\W\d]+(?:$|[ ,]))"
    r"|\s[-–—/@:]\s"
    rf"|(?:^|\s)(?:on|at|in|under|am|um|em|op|(?i:{_VERB}|(?:last )?updated|reviewed))\s"
    r"|\sel (?: *$|\d|día|lunes|martes|miércoles|jueves|viernes|sábado|domingo)"
    r"|\s(?i:(?:leave a|add a|no|\d+) (?:comment|repl)|\d+ min)"
    rf"|,(?:\s[\w&-]+){{0,3}}\s(?i:{_JOB_TITLE})\b"
)
_INVALID_NAME = re.compile(
    r"https?:|www\.|@|[{}<>!?:]|\d\d[./-]\d|\d\s|\.author|^(?:unknown|anonymous|null|none|undefined)$"
    r"|^(?:tag|category|topic|date|month|year)$|書いた人"
    rf"|^(?:(?:contributing|staff|guest|senior) )?{_JOB_TITLE}$",
    re.IGNORECASE,
)
_ALIAS = re.compile(rf" \((?!(?i:{_JOB_TITLE}))[^\W\d]{{1,24}}\)")
_MEDIA_CREDIT = re.compile(r"\b(?:photo|foto|image|picture|illustration|vector|theme)", re.IGNORECASE)
_WEEKDAY = re.compile(r"[\w.-]+, ")  # One word and a comma before a date, in any language.
_DAY_WITHOUT_YEAR = re.compile(r"\s(?=(\w+)\.? \d\d?(?!\d)|\d\d?(?:st|nd|rd|th|\.)? (\w+))")
_NAME_SEPARATOR = re.compile(r"[,;&、]| (?:and|und|et|y|e|и) ")


def may_introduce_name(line: str) -> bool:
    """Return whether `find_text_after_by` may find a name in `line`. This test is several times as fast."""
    return _INTRODUCTION_HINT.search(line.lower()) is not None


def find_text_after_by(line: str, is_in_body: bool) -> str | None:
    """Return the text after "By" or "Author:", unless it continues a sentence ("By then it was late")."""
    match = _NAME_INTRODUCTION.search(line) if may_introduce_name(line) else None
    if not match or _MEDIA_CREDIT.search(line, 0, match.end()):
        return None
    remainder = line[match.end() :].lstrip(" :")
    name = parse_name(remainder) or ""
    if is_in_body and not any(iter_dates(line)) and (match.start() or name.islower()):
        return None
    return None if " " in name and (name[0].islower() or name.split()[-1].islower()) else remainder


def parse_name(text: str) -> str | None:
    """Return the name or names at the start of `text`, without a leading "By", or None if there is none."""
    return _parse_short_name(text[:MAX_TEXT_LENGTH])


@lru_cache(maxsize=1024)  # A blog has few authors.
def _parse_short_name(text: str) -> str | None:
    line = "\n".join(map(normalize_line, text.strip().split("\n")))
    text = _PREFIX.sub("", line, count=1)
    for match, _ in islice(iter_dates(text), 1):
        if _WEEKDAY.fullmatch(line, 0, len(line) - len(text) + match.start()):
            return None
        text = text[: match.start()]
    text = _NAME_END.split(_remove_partial_date(text) + " ", maxsplit=1)[0]
    name = " ".join(text.split()).strip(" ,;:-–—/")
    if _INVALID_NAME.search(name) or not any(map(str.isalpha, name)):
        return None
    return name if all(len(each.split()) <= MAX_NAME_WORDS for each in _NAME_SEPARATOR.split(name)) else None


def parse_declared_name(text: str) -> str | None:
    """Return `parse_name(text)` where "Von Brank" is a name, and not German for "by Brank"."""
    return text if text.startswith("Von ") and text[4:].isalpha() else parse_marked_name(text)


def parse_marked_name(text: str) -> str | None:
    """Return `parse_name(text)` for a text that is marked as a name, which keeps an alias in parentheses."""
    name = parse_name(text)
    return text if name and text.startswith(name) and _ALIAS.fullmatch(text, len(name)) else name


def _remove_partial_date(text: str) -> str:
    """Cut `text` at a month and day. Blogs omit the year of a recent date."""
    matches = (match for match in _DAY_WITHOUT_YEAR.finditer(text) if is_month_name(match[1] or match[2]))
    return next((text[: match.start()] for match in matches), text)
