"""Describes the running crawl as a command, which `annotate` prints for applying corrections."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings

from blogcrawl.spider_arguments import PARSERS
from blogcrawl.storage.corrections import CrawlCommand
from blogcrawl.storage.outputs import Output

_SINGLE_RUN_ARGUMENTS = ("annotations", "full", "reextract", "max_posts")
_NUMBER_OR_BOOLEAN = re.compile(r"(?i)true|false|\d{1,5}(\.\d+)?")
_SECRET_NAME = re.compile(r"PASS|SECRET|TOKEN|KEY")


def describe_command(
    raw_arguments: Mapping[str, Any], settings: BaseSettings, outputs: Sequence[Output]
) -> CrawlCommand:
    """Return the crawl's command. A placeholder replaces each value that may contain a secret."""
    arguments = []
    for name, value in raw_arguments.items():
        if name in PARSERS and name not in _SINGLE_RUN_ARGUMENTS and value is not None:
            is_safe = name != "seeds" or (isinstance(value, str | Path) and _is_safe_seeds(str(value)))
            arguments += ["-a", f"{name}={value if is_safe else 'SEEDS'}"]
    for name, value in settings.items():
        if settings.getpriority(name) == SETTINGS_PRIORITIES["cmdline"] and isinstance(value, str):
            is_safe = name in ("BLOGCRAWL_MODEL", "LOG_LEVEL") or (
                bool(_NUMBER_OR_BOOLEAN.fullmatch(value)) and not _SECRET_NAME.search(str(name))
            )
            if name != "BLOGCRAWL_WARC_DIR":
                arguments += ["-s", f"{name}={value if is_safe else 'VALUE'}"]
    for output in outputs:
        target = "OUTPUT" if not output.path else str(output.path)
        arguments += [
            "-o",
            target if f".{output.format}" in Path(target).suffixes else f"{target}:{output.format}",
        ]
    return CrawlCommand(Path.cwd(), arguments, settings.get("BLOGCRAWL_MODEL"))


def _is_safe_seeds(seeds: str) -> bool:
    return Path(seeds).is_file() or not re.search(r"[^/]@|\?", seeds)
