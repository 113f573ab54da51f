"""Reads a user's own thresholds and templates for TBL from a TOML file."""

import re
import tomllib
from collections.abc import Collection
from difflib import get_close_matches
from pathlib import Path

from blogcrawl.extraction.classifiers.tbl import NEIGHBOURS
from blogcrawl.training.config import RuleTemplate, Thresholds
from blogcrawl.training.files import TrainingError, read_text

VERSION = 1
MAX_TEMPLATE_COUNT = 1000
MAX_THRESHOLD_COUNT = 100


def read_tbl_setup(path: Path, feature_names: Collection[str]) -> tuple[list[RuleTemplate], Thresholds]:
    """Return the templates and the thresholds in `path`. Raise TrainingError if the file is invalid."""
    source = read_text(path)
    try:
        setup = {
            _validate_name(key, ["version", "templates", "thresholds"]): value
            for key, value in tomllib.loads(source).items()
        }
        if str(setup.get("version", VERSION)) != str(VERSION):
            raise ValueError(f"this release reads only version {VERSION} of the format")
        templates, thresholds = setup.get("templates", []), setup.get("thresholds", {})
        if not isinstance(templates, list) or len(templates) > MAX_TEMPLATE_COUNT:
            raise ValueError(f"`templates` must be a list of up to {MAX_TEMPLATE_COUNT}")
        if not isinstance(thresholds, dict) or not (templates or thresholds):
            raise ValueError("it needs a list `templates` or a table `[thresholds]`")
        return (
            [_parse_template(template, [*feature_names, *NEIGHBOURS]) for template in templates],
            {
                _validate_name(name, feature_names): _validate_thresholds(name, values)
                for name, values in thresholds.items()
            },
        )
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise TrainingError(f"{path} is not valid TOML: {error}.") from None
    except ValueError as error:
        raise TrainingError(f"{path}: {error}.") from None


def _parse_template(template: object, valid_names: Collection[str]) -> RuleTemplate:
    if not isinstance(template, str | list) or not (names := re.findall(r"\w+", str(template))):
        raise ValueError('each template must name features, as in "numwords numlinks"')
    return list(dict.fromkeys(_validate_name(name, valid_names) for name in names))


def _validate_thresholds(name: str, values: object) -> list[float]:
    if (
        not isinstance(values, list)
        or not 0 < len(values) <= MAX_THRESHOLD_COUNT
        or not all(type(value) in (int, float) and 0 <= value < 1e9 for value in values)
    ):
        raise ValueError(
            f"{name} needs a list of 1 to {MAX_THRESHOLD_COUNT} numbers from 0 up, as in [0, 15, 100]"
        )
    if values != sorted(set(values)):  # This also detects decimal commas.
        raise ValueError(f"the thresholds of {name} must increase, and decimals are written as in 0.5")
    return values


def _validate_name(name: str, valid_names: Collection[str]) -> str:
    if name.lower() == "templates" and "templates" not in valid_names:
        raise ValueError("`templates` must come before the line [thresholds]")
    if name.lower() not in valid_names:
        suggestions = get_close_matches(name.lower(), valid_names, n=1) or valid_names
        raise ValueError(
            f"{name[:40]!r} is unknown, or not among the chosen features; try {', '.join(suggestions)}"
        )
    return name.lower()
