"""Version 1's rules for single elements. Stored hashes and IDs depend on them, so they must not change."""

import re
from collections.abc import Iterable
from functools import lru_cache

from lxml.etree import _Element

NONE, PERIPHERY, COMMENTS, CONTENT, BOILERPLATE, BODY, CODE_LINE, LINE_NUMBER, GENERATED = range(9)

HEADING_TAGS = frozenset(["h1", "h2", "h3", "h4", "h5", "h6"])
BLOCK_TAGS = HEADING_TAGS.union(
    """
    address article aside blockquote body button caption center dd details dialog dir div dl dt fieldset
    figcaption figure footer form header hgroup hr html legend li listing main menu nav ol p pre search
    section summary table tbody td tfoot th thead tr ul xmp
    """.split()
)
MEDIA_TAGS = frozenset(["img", "iframe", "video", "audio", "object", "embed", "canvas"])
UNRENDERED_TAGS = frozenset(
    """
    annotation annotation-xml audio canvas datalist iframe input link meta noembed noframes noscript object
    rp rt script select style svg template textarea title video
    """.split()
)
_HINT_PATTERNS = {
    GENERATED: r"sr-only|screen-reader-text|visually-?hidden|katex-mathml|mathjax_preview"
    r"|material-(?:icon|symbol).*|(?:in|out)put_prompt|jp-(?:in|out)putprompt",
    LINE_NUMBER: r"lnt?|linenos?|linenodiv|(?:.*-)?(?:line-?numbers?|ln-numbers|nums|gutter)",
    CODE_LINE: r"blob-code|code-?line|crayon-pre|number\d+",
    BODY: r"(?:entry|post|article|story|blog|markdown|e)[-_]*(?:content|body|text|entry)|.*-post-content",
    CONTENT: r"(?:main-|site-|page-)?content|h?entry|post",
    COMMENTS: r"comments?(?:[-_]?(?:list|area|section|body))?|disqus_thread",
    PERIPHERY: r"(?:(?:site|page|main|global)[-_]*)?footer|colophon|contentinfo"
    r"|(?:(?:site|main|blog)-)?sidebar"
    r"|widget-area|modal|offcanvas|navigation|dialog|(?:.*[-_])?(?:(?:sub|mega)?menu|nav|navbar|dropdown)",
    BOILERPLATE: r"(?:.*[-_])?(?:shar(?:e|ing|edaddy|ethis)|social|addthis|addtoany|likes?|related(?:posts)?"
    r"|yarpp|newsletter|subscri(?:be|ption)|signup|comments|respond|ads?|adsbygoogle|advert(?:isement)?|promo"
    r"|cookies?|consent|toc|table-?of-?contents|tags|labels|categories|byline|meta|breadcrumbs?|pagination"
    r"|pager|navigation|copyright|author-?(?:bio|box|info)|reading-?time)(?:[-_].*)?",
}
_DESCRIPTOR_CLASS = re.compile(r"(?:tag|category|has|no|with|without|is|status|format)[-_]")
_HIDING_STYLE = re.compile(r"(?i)display\s*:\s*none")
_PREFORMATTING_STYLE = re.compile(r"(?i)white-space\s*:\s*pre\s*(?:;|$)|^(?=.*pre-wrap).*monospace")


def inspect_block(element: _Element) -> tuple[int, bool, bool]:
    """Return the block's hint, whether it is preformatted, and whether it starts the post's content."""
    tag, names, hint = element.tag, "", NONE
    for attribute, value in element.items():
        if attribute in ("class", "role", "itemprop"):
            names += value + " "
            hint = max(hint, _get_hint(value))
        elif attribute == "id":
            id_hint = _get_hint(value)
            is_slug = _is_heading_slug(element, value) if id_hint else tag == "section"
            if not is_slug and tag not in HEADING_TAGS:
                names += f"#{value} "
                hint = id_hint if hint < id_hint <= BODY else hint
    if hint == LINE_NUMBER:
        hint = GENERATED if _has_only_digits(element) else NONE
    if tag == "body" or (hint == COMMENTS and tag in ("p", "td", "th")):
        hint = NONE
    is_styled = _PREFORMATTING_STYLE.search(element.get("style", "")) is not None
    is_content = hint == BODY or tag in ("article", "blockquote") or names.startswith("post ")
    return hint, is_styled or tag in ("pre", "xmp", "listing") or hint == CODE_LINE, is_content


def is_omitted_inline(element: _Element) -> bool:
    """Return whether the text of an inline element is omitted."""
    hint, style = _get_hint(element.get("class", "")), element.get("style", "")
    is_fragment_link = element.get("href", "").startswith("#")
    return bool(
        hint == GENERATED
        or (is_fragment_link and (element.text or "").strip() in ("#", "¶", "§", "🔗", "\u200b"))
        or ((hint == LINE_NUMBER or "user-select" in style) and _has_only_digits(element))
        or _HIDING_STYLE.search(style)
        or "hidden" in element.attrib
    )


def find_wrappers(root: _Element) -> tuple[set[_Element], set[_Element]]:
    """Return the ancestors of possible titles, and the ancestors of those and of long paragraphs."""
    titles, paragraphs, page_title = [], [], ""
    for element in root.iter("title", "main", "h1", "h2", "h3", "p", "br"):
        if element.tag in ("p", "br"):
            if len(element.text or element.tail or "") > 200:
                paragraphs.append(element)
        elif element.tag == "title":
            page_title = page_title or (element.text or "")[:500]
        else:
            text = ((element[0].text if len(element) else element.text) or "").strip()
            if element.tag in ("main", "h1") or (len(text) > 3 and text in page_title):
                titles.append(element)
    return collect_ancestors(titles), collect_ancestors(titles + paragraphs)


def collect_ancestors(elements: Iterable[_Element]) -> set[_Element]:
    """Return `elements` and their ancestors."""
    return {ancestor for element in elements for ancestor in (element, *element.iterancestors())}


@lru_cache(maxsize=8192)
def _get_hint(names: str) -> int:
    candidates = [name.lower() for name in names.split() if not _DESCRIPTOR_CLASS.match(name)]
    return max(
        (
            next((hint for hint, pattern in _HINT_PATTERNS.items() if re.fullmatch(pattern, name)), NONE)
            for name in candidates
        ),
        default=NONE,
    )


def _has_only_digits(element: _Element) -> bool:
    return all(text.isspace() or "".join(text.split()).isdigit() for text in element.itertext())


def _is_heading_slug(element: _Element, element_id: str) -> bool:
    heading = next((child for child in element[:2] if child.tag in HEADING_TAGS), None)
    words = [] if heading is None else (heading.text or "").lower().split()
    return element_id != "comments" and bool(words) and element_id.lower().endswith("-".join(words))
