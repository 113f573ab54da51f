"""Recognises sentences, bylines and dates by their wording."""

import re

SENTENCE_ENDINGS = (".", "!", "?", "。", "！", "？", "।", "؟", "…", '."', ".”", ".)")
# The first words of a byline or of a list of tags.
LABEL_PATTERN = re.compile(
    r"(?:posted|published|written|filed|tagged|submitted|updated)"
    r" (?:by|on|in|at|under|with|from):? (?!the |a |my )"
    r"|(?:tags?|labels?|categor(?:y|ies|ias?|ías?)|etiquetas|kategorien?|schlagw\w+|теги|метки|标签|分类|タグ"
    r"|投稿者) ?[:：]|share (?:this|on)\b",
    re.IGNORECASE,
)
COMMENTS_HEADING = re.compile(
    r"\d* ?(?:[ck]omm?ent|trackback|коммент|コメント|トラックバック|评论|評論|댓글)\w* ?[:(\d)]*$",
    re.IGNORECASE,
)
NUMBER_PATTERN = re.compile(r"\d+")
_DATE_PATTERN = re.compile(r"(?:19|20)\d\d|\d+[./-]\d+[./-]\d+")
_MAX_DATE_LINE_LENGTH = 100


def is_date_line(text: str) -> bool:
    """Return whether `text` is short, has a date, and is not a sentence."""
    is_line = len(text) < _MAX_DATE_LINE_LENGTH and not text.endswith((".", "!", "?", ":"))
    return is_line and _DATE_PATTERN.search(text) is not None
