"""The meaning of the class names, IDs and ARIA roles that many blogs share."""

import re
from enum import IntEnum
from functools import lru_cache


class Hint(IntEnum):
    """What an element's names suggest that it contains. If they suggest several, the highest applies."""

    NONE = 0
    PERIPHERY = 1  # The site's menus, sidebars, dialogs and footer.
    COMMENTS = 2
    CONTENT = 3  # A wrapper of the post, which may also contain its title and comments.
    BOILERPLATE = 4  # What engines and plug-ins insert into the post's container.
    BODY = 5  # The post's container.
    CODE_LINE = 6  # Code that a stylesheet preformats, in place of <pre>.
    LINE_NUMBER = 7  # Applies only if the element contains nothing but digits.
    GENERATED = 8  # Text for screen readers, icon ligatures and notebook prompts.


# Any words before a name's keyword. `.*` backtracks much faster to a literal than to a character class.
LEADING_WORDS = r"(?:.*-|.*_|)"
_HINT_PATTERNS = {
    Hint.GENERATED: r"(?:(?!not-)\w+[-_])?(?:sr-only|visually-?hidden)|screen-reader-text"
    r"|katex-mathml|mathjax_preview"
    r"|material-(?:icon|symbol).*|(?:in|out)put_prompt|jp-(?:in|out)putprompt",
    Hint.LINE_NUMBER: r"lnt?|linen[or]s?|linenodiv|(?:.*-|)(?:line-?numbers?|ln-numbers|nums|gutter)",
    Hint.CODE_LINE: r"blob-code|(?:code-?|cm-|codemirror-)line|ql-code-block|crayon-pre|number\d+",
    Hint.BODY: r"(?:entry|post|article|story|blog|markdown|e)[-_]*(?:content|body|text|entry)"
    r"|.*-post-content",
    Hint.CONTENT: r"(?:main-|site-|page-|)content|h?entry|post",
    Hint.COMMENTS: r"comments?(?:[-_]?(?:list|area|section|body))?|disqus_thread",
    Hint.PERIPHERY: r"(?:(?:site|page|main|global)[-_]*|)footer|colophon|contentinfo"
    r"|(?:site-|main-|blog-|)sidebar"
    r"|widget-area|modal|offcanvas|navigation|dialog"
    rf"|{LEADING_WORDS}(?:menu|submenu|megamenu|nav|navbar|dropdown)",
    Hint.BOILERPLATE: rf"{LEADING_WORDS}(?:shar(?:e|ing|edaddy|ethis)|social|addthis|addtoany|likes?"
    r"|related(?:posts)?"
    r"|yarpp|newsletter|subscri(?:be|ption)|signup|comments|respond|ads?|adsbygoogle|advert(?:isement)?|promo"
    r"|cookies?|consent|toc|table-?of-?contents|tags|labels|categories|byline|meta|breadcrumbs?|pagination"
    r"|pager|navigation|copyright|author-?(?:bio|box|info)|reading-?time)(?:[-_].*)?",
}
_HINT_PATTERN = re.compile("|".join(f"({pattern})" for pattern in _HINT_PATTERNS.values()))
_HINT_BY_GROUP = (Hint.NONE, *_HINT_PATTERNS)

# Matches a class that describes the post or the layout (`tag-social`, `has-comments`), not its element.
DESCRIPTOR_CLASS = re.compile(r"(?:tag|category|has|no|with|without|is|status|format)[-_]\S*")


@lru_cache(maxsize=8192)
def get_hint(names: str) -> Hint:
    """Return the highest hint among the whitespace-separated `names`."""
    return max(map(_get_name_hint, names.split() or [""]))


@lru_cache(maxsize=32768)
def _get_name_hint(name: str) -> Hint:
    match = _HINT_PATTERN.fullmatch(name.lower())
    return _HINT_BY_GROUP[match.lastindex or 0 if match and not DESCRIPTOR_CLASS.match(name) else 0]
