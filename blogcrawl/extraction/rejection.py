"""The reasons for which a page yields no post."""

from enum import StrEnum


class Rejection(StrEnum):
    """The values are public: they appear in `Post.rejection` and in the `blogcrawl/dropped/` stats."""

    LISTING = "listing"
    NOT_FOUND = "not found"
    BOT_CHALLENGE = "bot wall"
    LOGIN = "login"
    NEEDS_JAVASCRIPT = "needs JavaScript"
    EMPTY = "empty"
    ATTACHMENT = "attachment"
    PRODUCT = "product"
    NOT_A_POST = "not a post"
    TOO_LARGE = "too large"
