"""Whitespace normalisation that follows a browser's rendering."""

import re

# Represents <br> in raw text. It is unambiguous, because the parser never emits NUL.
LINE_BREAK = "\0"
_BLANK_CHARACTERS = " \t\n\r\f\xa0\u3000\u200b\u200d\ufeff"
# C0 and C1 controls other than NUL and whitespace, lone surrogates, and two noncharacters that XML forbids.
_CONTROL_CHARACTER = re.compile("[\x01-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff]")
_WHITESPACE_CONTROL = re.compile("[\x0b-\x0d\x1c-\x1f\x85]")


def normalize_whitespace(raw_text: str, is_preformatted: bool = False) -> str:
    """Return `raw_text` as it is rendered, without control characters other than newline and tab.

    Each LINE_BREAK becomes a newline. Other whitespace is collapsed, unless `is_preformatted` is true.
    """
    if is_preformatted:
        text = _WHITESPACE_CONTROL.sub(" ", _CONTROL_CHARACTER.sub("", raw_text))
        lines = text.replace(LINE_BREAK, "\n").replace("\xa0", " ").split("\n")
        return "\n".join(map(str.rstrip, lines)).strip("\n")
    text = raw_text.strip(_BLANK_CHARACTERS)
    if text.isprintable() and "  " not in text:
        return text
    if LINE_BREAK not in text:
        return normalize_line(text)
    lines = _CONTROL_CHARACTER.sub("", text).split(LINE_BREAK)
    paragraphs = "\n".join(map(_normalize_indented_line, lines)).split("\n\n")
    return "\n\n".join(filter(None, map(str.strip, paragraphs)))


def normalize_line(text: str) -> str:
    """Return `text` as one line with single spaces and no control characters. Use it for metadata too."""
    line = " ".join(text.split())
    if line.isprintable():
        return line
    return " ".join(_CONTROL_CHARACTER.sub("", line).replace(LINE_BREAK, " ").split())


def _normalize_indented_line(line: str) -> str:
    """Keep an indent of two or more no-break spaces, which marks code that was pasted without <pre>."""
    words = line.split()
    indent = line.count("\xa0", 0, line.find(words[0])) if words else 0
    return " " * (indent if indent > 1 else 0) + " ".join(words)
