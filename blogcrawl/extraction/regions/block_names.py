"""The conventional names of blocks in and around a post's body."""

import re
from enum import IntFlag, auto
from functools import lru_cache, reduce
from operator import or_

from blogcrawl.extraction.fields.paywall import NOTICE_NAME_PATTERN


class BlockName(IntFlag):
    """The type of a block according to its class names, ID or role."""

    FOOTNOTES = auto()
    CONTINUATION = auto()  # The part of a post below "Read more", in a container of its own.
    EMBEDDED_POST = auto()
    PANEL = auto()  # A tab, a fold, a callout, a gallery or a recipe.
    COOKIE_NOTICE = auto()
    PAGE_LINKS = auto()
    BYLINE = auto()
    CAPTION = auto()
    SIGN_OFF = auto()
    SCREEN_SIZE = auto()  # Displayed on some sizes of screen only.
    AUTHORED = auto()  # An accordion, tabs, a callout or a set of instructions, which only an editor inserts.
    PAYWALL = auto()  # Possibly a notice in place of withheld text.


_PATTERNS = {
    BlockName.FOOTNOTES: r"(?:foot|end)-?notes?|bibliography",
    BlockName.CONTINUATION: r"(?:entry|asset|post)[-_]?(?:body[-_])?(?:more|extended)(?![-_\w])",
    BlockName.EMBEDDED_POST: r"(?<!\S)(?:twitter-|static-|react-)?(?:tweet|toot)"
    r"(?:-(?:theme|blockquote))?(?!\S)"
    r"|instagram-media|(?:bluesky|mastodon|fediverse|tiktok|reddit|social|fb)-(?:embed|post)"
    r"|embed(?:ded)?-(?:post|tweet|twitter|bluesky|mastodon)|text-post-media",
    BlockName.PANEL | BlockName.AUTHORED: r"(?:mui)?accordion|spoiler|how-to-steps"
    r"|toggle[-_](?:card|inner|content)"
    r"|recipes?-?(?:ingredient|instruction)|tab(?:s|-?panel?|bed)(?![a-z])|admonition|callout",
    BlockName.PANEL: r"tab(?:list)?(?![a-z])|gallery|recipe",
    BlockName.PAYWALL: NOTICE_NAME_PATTERN,
    BlockName.COOKIE_NOTICE: r"cookie[-_]?(?:notice|banner|consent|bar|law|popup)|gdpr",
    BlockName.PAGE_LINKS: r"page-links|post-nav-links|link-pages",
    BlockName.BYLINE: r"(?:date|time|author|published|posted|submitted)(?![a-z])",
    BlockName.CAPTION: r"caption|credit",
    BlockName.SIGN_OFF: r"sign-?off|signature",
    BlockName.SCREEN_SIZE: r"hid(?:den|e)|mobile|desktop|tablet|variant|visible|d-none|only|clone",
}
_PATTERN = re.compile("(?<![a-z])(?:" + "|".join(f"({pattern})" for pattern in _PATTERNS.values()) + ")")
_VALUE_BY_GROUP = (0, *map(int, _PATTERNS))


@lru_cache(maxsize=8192)
def get_block_names(class_names: str) -> int:
    """Return the union of the `BlockName` flags that `class_names` has."""
    return reduce(or_, map(_get_name_flags, class_names.split()), 0)


@lru_cache(maxsize=32768)
def _get_name_flags(name: str) -> int:
    return reduce(
        or_, [_VALUE_BY_GROUP[match.lastindex or 0] for match in _PATTERN.finditer(name.lower())], 0
    )
