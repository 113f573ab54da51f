"""Writes TeX into Markdown, between `$` or `$$` and without Markdown's escapes."""

import re

from turbohtml import Document

from blogcrawl.extraction.html.whitespace import normalize_line

# Bounded repetition keeps the search linear where a delimiter is never closed.
TEX_IN_TEXT = re.compile(
    r"\$\$(?P<display>[^$]++)\$\$"
    r"|\\\[(?P<bracketed>(?:[^\\]|\\[^\[\]]|\\\\\[)++)\\\]"
    r"|(?P<environment>\\begin\{(?P<name>\w{1,20}\*?)\}(?:(?!\\begin\{(?P=name)\})[^$]){1,4000}?\\end\{(?P=name)\})"
    r"|\\\((?P<parenthesized>(?:[^\\]|\\[^()])++)\\\)"
    r"|(?<!\\)\$(?P<inline>(?:[^$\\\0]|\\.){1,1000}+)\$(?![0-9])"
)
_TEX_SYNTAX = re.compile(r"\\[a-zA-Z]|[\^_]\{|\w[\^_]\w")
_RENDERER = re.compile(r"(?i)mathjax|katex")
_COMMENT = re.compile(r"(?<!\\)%[^\n]*\n")
# A space is insignificant in TeX, and stops a renderer without math support from reading HTML or a link.
_BEFORE_ACTIVE_SYNTAX = re.compile(r"<(?=[^\s])|\](?=[(\[:])|&(?=#?\w+;)")


def loads_math_renderer(document: Document) -> bool:
    """Return whether the page includes MathJax or KaTeX, which makes its dollar signs delimiters."""
    return any(
        _RENDERER.search(element.attr("src") or element.attr("href") or element.text[:500])
        for element in document.select("script") + document.select("link")
    )


def convert_match(match: re.Match[str], has_renderer: bool) -> str | None:
    """Return Markdown for a match of TEX_IN_TEXT, or None if it is prose, such as two prices."""
    tex = match["inline"]
    if tex is None:
        display_tex = match["display"] or match["bracketed"] or match["environment"]
        return write_formula(display_tex or match["parenthesized"], is_display=bool(display_tex))
    is_padded = tex[0].isspace() or tex[-1].isspace()
    is_price = tex[0].isdigit() and is_padded and "\\" not in tex
    is_tex = (
        not is_price if has_renderer else bool(_TEX_SYNTAX.search(tex)) and (not is_padded or "\\" in tex)
    )
    return write_formula(tex.removeprefix("latex "), is_display=False) if is_tex else None


def write_formula(tex: str, *, is_display: bool) -> str:
    """Return `tex` on one line between delimiters, with no sequence that is active Markdown or HTML."""
    tex = _BEFORE_ACTIVE_SYNTAX.sub(r"\g<0> ", normalize_line(_COMMENT.sub(" ", tex)))
    # A backtick could pair with that of a later code span, and a final backslash would escape the delimiter.
    tex = tex.replace("`", r"\grave{}") + "{}" * tex.endswith("\\")
    delimiter = "$$" if is_display else "$"
    return delimiter + tex + delimiter if tex else ""
