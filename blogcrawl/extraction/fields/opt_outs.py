"""The signals by which a publisher restricts the use of a page. docs/fields.md lists them."""

import re
from collections.abc import Iterator

from turbohtml import parse

from blogcrawl.extraction.page import Page

AGENT_NAME = "blogcrawl"
TDM_RESERVATION = "tdm-reservation"

_ROBOTS_OPT_OUTS = frozenset(["noindex", "nofollow", "noarchive", "noai", "noimageai"])
_NO_STORAGE_DIRECTIVES = frozenset(["noindex", "noarchive"])
# `max-snippet: 20` has the same syntax as `agent: directive`.
_AGENT_PREFIX = re.compile(r"\s*(?!max-|unavailable_after)([a-z*][\w./-]*)\s*:")
_DIRECTIVE = re.compile(r"[\w-]+(?:\s*:\s*\S*)?")
_CONTENT_SIGNAL = re.compile(r"(?<![\w-])(search|ai-input|ai-train)\s*=\s*no\b")
_CONTENT_USAGE = re.compile(r"(?:^|,)\s*([a-z][a-z0-9_.*-]*)=([^,;\s]*)", re.MULTILINE)
_RSL_USAGES = {
    "all": ("ai-train", "ai-input", "ai-index", "search"),
    "ai-all": ("ai-train", "ai-input", "ai-index"),
    **{usage: (usage,) for usage in ("ai-train", "ai-input", "ai-index", "search")},
}


def find_opt_outs(page: Page) -> list[str]:
    """Return the sorted opt-outs in the page's markup, its headers and `page.site_opt_outs`."""
    headers, meta = page.headers or {}, page.structured_data.meta
    opt_outs = {directive for _, directive in _iter_robots_directives(page)} & _ROBOTS_OPT_OUTS
    opt_outs.update(
        page.site_opt_outs,
        parse_content_signal(headers.get("content-signal", "")),
        parse_content_usage(headers.get("content-usage", "")),
        _iter_rsl_opt_outs(page),
    )
    # TDMRep: the meta element overrides the header, which overrides the site's file.
    for value in (headers.get(TDM_RESERVATION, "").strip(), meta.get(TDM_RESERVATION, "").strip()):
        if value == "1":
            opt_outs.add(TDM_RESERVATION)
        elif value == "0":
            opt_outs.discard(TDM_RESERVATION)
    return sorted(opt_outs)


def forbids_storage(page: Page) -> bool:
    """Return whether `noindex`, `noarchive` or `none` is addressed to AGENT_NAME by name."""
    directives = _iter_robots_directives(page)
    return any(agent == AGENT_NAME and directive in _NO_STORAGE_DIRECTIVES for agent, directive in directives)


def forbids_following(page: Page) -> bool:
    """Return whether `nofollow` or `none` is addressed to AGENT_NAME by name."""
    directives = _iter_robots_directives(page)
    return any(agent == AGENT_NAME and directive in ("nofollow", "none") for agent, directive in directives)


def parse_content_signal(value: str) -> list[str]:
    """Return the opt-outs in a Content-Signal value, such as "ai-train=no"."""
    return [f"{usage}=no" for usage in _CONTENT_SIGNAL.findall(value.lower())]


def parse_content_usage(value: str) -> list[str]:
    """Return the opt-outs in a Content-Usage dictionary, such as "train-ai=n". Case is significant."""
    preferences = dict(_CONTENT_USAGE.findall(value))
    return [f"{usage}=n" for usage, preference in preferences.items() if preference == "n"]


def _iter_robots_directives(page: Page) -> Iterator[tuple[str, str]]:
    """Yield the agent ("*" or AGENT_NAME) and the name of each directive that applies to this crawler."""
    meta_values = page.structured_data.meta_values
    values = [("*", value) for value in meta_values.get("robots", ())]
    values += [(AGENT_NAME, value) for value in meta_values.get(AGENT_NAME, ())]
    # A fragment's header describes the feed or the API response, for which WordPress always sends noindex.
    if page.headers and not page.is_fragment:
        values += [("*", value) for value in page.headers.get("x-robots-tag", "").splitlines()]
    for agent, value in values:
        for part in value.lower().split(","):
            if prefix := _AGENT_PREFIX.match(part):
                agent, part = prefix[1].partition("/")[0], part[prefix.end() :]
            if agent in ("*", AGENT_NAME):
                for directive in _DIRECTIVE.findall(part):
                    names = ("noindex", "nofollow") if directive == "none" else (directive,)
                    yield from ((agent, name) for name in names)


def _iter_rsl_opt_outs(page: Page) -> Iterator[str]:
    """Yield each usage that an inline RSL licence prohibits, or omits from a list of permitted usages."""
    for script in page.document.select('script[type="application/rsl+xml" i]'):
        for rule in parse(script.text).select('prohibits[type="usage"], permits[type="usage"]'):
            usages = {usage for name in rule.text.split() for usage in _RSL_USAGES.get(name, ())}
            if rule.tag == "permits":
                usages = set(_RSL_USAGES["all"]) - usages
            yield from (f"{usage}=no" for usage in usages)
