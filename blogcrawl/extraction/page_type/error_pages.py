"""Rules for pages that are never posts: errors, bot challenges, login prompts, attachments and products."""

import re

from blogcrawl.extraction.page import Page
from blogcrawl.extraction.page_type.features import PageContent, get_body_classes
from blogcrawl.extraction.page_type.links import has_site_navigation
from blogcrawl.extraction.rejection import Rejection

MAX_NOTICE_LENGTH = 700  # In characters. A longer body is never classified as an error.
_MAX_CHALLENGE_LENGTH = 2000  # A bot challenge can have a long explanation.
_MAX_BLANK_PAGE_LENGTH = 200

# These match whole titles, because a post's title can start with the same words.
_TITLES = {
    Rejection.NOT_FOUND: r"(?:oops\W*|error\W*|sorry\W*)*(?:404\W*(?:error)?\W*)?"
    r"(?:(?:this |that |the )?(?:page|post|file)? ?(?:was |is )?"
    r"(?:not found|(?:can.?t|cannot|could ?n.t|could not) be found|does ?n.t exist|does not exist)"
    r"|we (?:could|can) ?(?:n.?t|not) find .{0,20}page|nothing (?:found|here)|no results found"
    r"|(?:seite )?nicht gefunden|(?:a )?p[aá]gina n(?:o|ão|on) (?:foi )?(?:encontrada|trovata)"
    r"|page (?:introuvable|non trouvée)|pagina niet gevonden|sayfa bulunamadı|nie znaleziono strony"
    r"|страница не найдена|页面(?:不存在|未找到|没有?找到)|ページが見つかりません\w*|(?<=404))\W*(?:404)?",
    Rejection.BOT_CHALLENGE: r"just a moment|one moment,? please|attention required|access denied"
    r"|(?:403 )?forbidden|are you a (?:robot|human)|making sure you.re not a bot"
    r"|(?:\w+ )?security (?:check|checkpoint)|one more step|ddos-guard|captcha|(?:429 )?too many requests"
    r"|database error|(?:under )?maintenance",
    Rejection.LOGIN: r"(?:please )?(?:log|sign) ?in(?: required)?|password (?:required|protected)",
}
_PHRASES = {
    Rejection.NOT_FOUND: r"page (?:that )?you(?: (?:are|were)|.re) looking for|page you requested"
    r"|url was not found",
    Rejection.BOT_CHALLENGE: r"you(?: (?:are|were)|.re) (?:not )?(?:a )?(?:human|bot|robot)"
    r"|checking your browser|request is being verified|enable javascript and cookies"
    r"|establishing a database connection",
}
_TITLE_PATTERNS = {reason: re.compile(rf"(?i)(?:{pattern})\W*") for reason, pattern in _TITLES.items()}
_PHRASE_PATTERNS = {reason: re.compile(f"(?i){pattern}") for reason, pattern in _PHRASES.items()}
_TITLE_SEPARATOR = re.compile(r"\s+[-–—|·‹›»]\s+")
_SCRIPT_REQUEST = re.compile(
    r"(?i)(?:enable|requires?|needs?|turn on) javascript|javascript is (?:required|disabled)"
)
# The word for a robot is much the same in most languages.
_ROBOT_WORD = re.compile(
    r"(?i)\b(?:ro)?bot(?:er|s)?\b|\brobô|captcha|\b(?:ро)?бот|机器人|機器人|人机|ロボット|로봇"
)
_MOUNT_POINTS = "#app, #root, #__next, #__nuxt, app-root"  # Where JavaScript frameworks render a page.
_CHALLENGE_ELEMENTS = ", ".join(
    f"script[src*={word} i], link[href*={word} i], form[action*={word} i], script[id*={word} i], "
    f"div[class*={word} i]"
    for word in ("captcha", "challenge", "turnstile", "anubis", "ddos")
)
_CLOUDFLARE_CHALLENGE_VARIABLE = "_cf_chl_opt"


def detect_error_page(page: Page, content: PageContent) -> Rejection | None:
    """Return the reason for which `page` cannot be a post, whatever else its blog contains, or None."""
    body_classes = get_body_classes(page)
    if "error404" in body_classes:
        return Rejection.NOT_FOUND
    body_length = page.table.char_counts[content.body_rows].sum()
    if body_length < MAX_NOTICE_LENGTH:
        # A short post can quote an error message, but an error page has no date.
        reason = None if content.is_dated else _match_wording(page, content)
        if reason := reason or _detect_password_prompt(page, content):
            return reason
    if body_length < _MAX_CHALLENGE_LENGTH and not content.is_dated and _is_challenge(page):
        return Rejection.BOT_CHALLENGE
    if body_length < _MAX_BLANK_PAGE_LENGTH and (reason := _detect_blank_page(page)):
        return reason
    if page.entry:
        return None
    if "attachment" in body_classes or "attachment_id=" in (page.url or ""):
        return Rejection.ATTACHMENT
    if "single-product" in body_classes or page.structured_data.meta.get("og:type", "").startswith("product"):
        return Rejection.PRODUCT
    return None


def _match_wording(page: Page, content: PageContent) -> Rejection | None:
    table = page.table
    headings = [text for tag, text in zip(table.tags, table.texts, strict=True) if tag == "h1"]
    for title in [*_TITLE_SEPARATOR.split(page.structured_data.title[:300]), content.title, *headings]:
        for reason, pattern in _TITLE_PATTERNS.items():
            if len(title) < 120 and pattern.fullmatch(title):
                return reason
    text = " ".join(table.texts[row] for row in content.body_rows.tolist())
    return next((reason for reason, pattern in _PHRASE_PATTERNS.items() if pattern.search(text)), None)


def _is_challenge(page: Page) -> bool:
    """Detect a challenge in any language. It is served in front of the site, so it has none of its links."""
    if has_site_navigation(page):
        return False
    scripts = page.document.select("script")
    if page.document.select_one(_CHALLENGE_ELEMENTS) or any(
        _CLOUDFLARE_CHALLENGE_VARIABLE in script.text for script in scripts
    ):
        return True
    is_interstitial = "noindex" in page.structured_data.meta.get("robots", "") or page.document.select_one(
        "progress, meta[http-equiv=refresh i]"
    )
    text = " ".join([page.structured_data.title, *page.table.texts])
    return bool(is_interstitial and _ROBOT_WORD.search(text))


def _detect_password_prompt(page: Page, content: PageContent) -> Rejection | None:
    """Detect a password form in place of the body. Many pages also have one in a sidebar."""
    fields = page.document.select("input[type=password]")
    if not fields:
        return None
    if any(field.attr("name") == "post_password" for field in fields):  # WordPress, in every theme.
        return Rejection.LOGIN
    # A page that a script decrypts has the field without a form.
    table, forms = page.table, {field.closest("form") or field.parent for field in fields}
    start = (content.title_row or 0) + 1
    rows = [row for row in range(start, min(start + 10, len(table))) if table.elements[row] in forms]
    other_rows = content.body_rows[~table.mask_subtrees(*rows)[content.body_rows]]
    return Rejection.LOGIN if rows and not table.char_counts[other_rows].any() else None


def _detect_blank_page(page: Page) -> Rejection | None:
    table = page.table
    char_count = table.char_counts.sum()
    if char_count >= _MAX_BLANK_PAGE_LENGTH or table.media_counts.any():
        return None
    is_empty_application = (
        char_count < 20 and not page.document.select_one("a[href]") and page.document.select_one("script")
    )
    mount_point = page.document.select_one(_MOUNT_POINTS)
    has_empty_mount_point = (
        mount_point and len(mount_point.text.strip()) < 20 and page.document.select_one("script")
    )
    if is_empty_application or has_empty_mount_point or _SCRIPT_REQUEST.search(" ".join(table.texts)):
        return Rejection.NEEDS_JAVASCRIPT
    if char_count:
        return None
    return Rejection.NEEDS_JAVASCRIPT if page.document.select_one("script") else Rejection.EMPTY
