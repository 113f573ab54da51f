"""Makes crawled text safe to print."""

import re

# Control characters other than tab and newline, bidirectional overrides, and lone surrogates.
_UNSAFE_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def sanitize_terminal_text(text: str) -> str:
    """Replace each character that a terminal would interpret with U+FFFD."""
    return _UNSAFE_CHARACTERS.sub("\ufffd", text)
