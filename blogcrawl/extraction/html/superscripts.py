"""Plain-text forms of superscripts and subscripts, without which 10<sup>6</sup> would read as 106."""

_SUPERSCRIPTS = dict(
    zip(
        "0123456789+-\u2212\u2013=()abcdefghijklmnoprstuvwxyzT ",
        "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻᵀ ",
        strict=True,
    )
)
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def to_superscript(text: str) -> str:
    """Return `text` in Unicode superscripts, or after a caret if it has a character without one."""
    if _SUPERSCRIPTS.keys() >= set(text):
        return "".join(map(_SUPERSCRIPTS.__getitem__, text))
    if not any(map(str.isalnum, text)):  # A prime or an asterisk is unambiguous as it is.
        return text
    return f"^{text}" if text.isalnum() else f"^({text})"


def to_subscript(text: str) -> str:
    """Return `text` with its digits in Unicode subscripts."""
    return text.translate(_SUBSCRIPTS)
