"""Parses robots.txt into groups as RFC 9309 specifies. Protego matches the paths.

Protego's own parser ends a group at any unknown record, discards such records, and matches user agents by
prefix.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress

from protego import Protego

MAX_PARSED_SIZE = 500 * 1024  # Section 2.5.
# Section 2.2.4 allows leniency, so common misspellings and a missing colon are accepted.
_RECORD = re.compile(r"\s*(user[ -]?agent|crawl[ -]?delay|[\w-]+)(?:\s*:|\s|$)(.*)", re.IGNORECASE)
_DISALLOW = re.compile(r"di[sa]+l+[oa]w")
_PRODUCT_TOKEN = re.compile(r"\*$|\*(?=\s)|[\w-]+")

type _Record = tuple[str, str]  # The name, in lower case and without separators, and the value.


class PathRules:
    """Allow and Disallow rules. The longest matching pattern decides."""

    def __init__(self, rules: Iterable[_Record]) -> None:
        lines = (f"{name}: {pattern}" for name, pattern in rules)
        self._parser = Protego.parse("\n".join(["user-agent: *", *lines]))

    def is_allowed(self, url: str) -> bool:
        """Return whether the rules allow a request for `url`."""
        return self._parser.can_fetch(url, "*")


class PathPattern:
    """One path pattern in the syntax of robots.txt, with `*` and `$`."""

    def __init__(self, pattern: str) -> None:
        self._rules = PathRules([("disallow", "".join(pattern.split()))])

    def matches(self, url: str) -> bool:
        """Return whether the path of `url` matches the pattern."""
        return not self._rules.is_allowed(url)


class RobotsFile:
    """A parsed robots.txt. The methods take a product token in lower case."""

    def __init__(self, content: bytes) -> None:
        self.sitemaps: list[str] = []
        self._global_records: list[_Record] = []  # Those before the first group.
        # For each product token: its groups, each with the index of the first record after the token's line.
        self._groups: dict[str, list[tuple[list[_Record], int]]] = defaultdict(list)
        self._rules: dict[str, PathRules] = {}
        if len(content) > MAX_PARSED_SIZE:
            content = content[:MAX_PARSED_SIZE].rpartition(b"\n")[0]
        group, has_rules, tokens = self._global_records, True, set[str]()
        for line in content.removeprefix(b"\xef\xbb\xbf").splitlines():
            if not (match := _RECORD.match(line.decode(errors="replace").partition("#")[0])):
                continue
            name, value = match[1].lower().replace("-", "").replace(" ", ""), match[2].strip()
            if name == "useragent":
                if has_rules:  # Section 2.2.4: other records do not end a group.
                    group, has_rules, tokens = [], False, set()
                if (token := parse_product_token(value)) not in tokens:
                    tokens.add(token)
                    self._groups[token].append((group, len(group)))
            elif name in ("sitemap", "sitemaps"):
                self.sitemaps.append(value)
            else:
                name = "disallow" if _DISALLOW.fullmatch(name) else name
                has_rules |= name in ("allow", "disallow")
                group.append((name, value))

    def is_allowed(self, url: str, product_token: str) -> bool:
        """Return whether the rules allow a request for `url`."""
        token = product_token if product_token in self._groups else "*"
        if token not in self._rules:
            records = self._get_records(token)
            self._rules[token] = PathRules(record for record in records if record[0] in ("allow", "disallow"))
        return self._rules[token].is_allowed(url)

    def get_crawl_delay(self, product_token: str) -> float:
        """Return the longest valid Crawl-delay in seconds, or 0."""
        delays = [0.0]
        for value in self.get_values("Crawl-delay", product_token):
            with suppress(ValueError):
                delays.append(float(value))
        return max(filter(math.isfinite, delays))

    def get_values(self, name: str, product_token: str) -> list[str]:
        """Return the values of the records called `name` that apply to the crawler or precede all groups."""
        key = name.lower().replace("-", "")
        records = self._global_records + self._get_records(product_token)
        return [value for record_name, value in records if record_name == key]

    def _get_records(self, product_token: str) -> list[_Record]:
        groups = self._groups.get(product_token) or self._groups.get("*", [])
        return [record for group, start_index in groups for record in group[start_index:]]


def parse_product_token(user_agent: str) -> str:
    """Return the lower-case name at the start of `user_agent`: "blogcrawl" for "BlogCrawl/0.1"."""
    match = _PRODUCT_TOKEN.search(user_agent)
    return match[0].lower() if match else ""
