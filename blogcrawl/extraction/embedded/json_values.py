"""Finds the JSON values in a page's scripts, whichever framework wrote them."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

type JsonObject = dict[str, Any]

_DECODER = json.JSONDecoder(strict=False)
# The start of a JSON object, array or string that is a whole script, an assigned value or an argument.
_VALUE_START = re.compile(r'[\n=(:,]\s{0,16}+(?=\{\s*"|\[\s*["{\[\d]|")')
_PROPERTY_NAME = re.compile(r'\b(\w++)"?\s*[:=]\s*$')
_MAX_FAILURE_COUNT = 32  # Each failure costs time linear in the script's length.
_MIN_NESTED_LENGTH = 200


def decode_json_string(escaped_text: str) -> str:
    """Return the value of a JSON string literal that is given without its quotes, or "" if it is invalid."""
    try:
        return str(_DECODER.decode(f'"{escaped_text}"'))
    except ValueError:
        return ""


def iter_objects(
    values: list[Any], is_scope: Callable[[JsonObject], object]
) -> Iterator[tuple[JsonObject, JsonObject]]:
    """Yield each object in `values`, at any depth, including those that are serialised inside strings.

    Each comes with the innermost object that is or contains it and satisfies `is_scope`, or else itself.
    """
    pending: list[tuple[Any, JsonObject | None]] = [(value, None) for value in values]
    for value, scope in pending:
        children: Iterable[Any] = ()
        if isinstance(value, dict):
            scope = value if is_scope(value) else scope
            yield value, scope or value
            children = value.values()
        elif isinstance(value, list):
            is_flattened = bool(value) and isinstance(value[0], list | dict) and str in map(type, value)
            children = _resolve_references(value) if is_flattened else value
        elif isinstance(value, str) and len(value) > _MIN_NESTED_LENGTH and '{"' in value:
            children = (nested for nested in decode_values(value) if not isinstance(nested, str))
        pending += ((child, scope) for child in children)


def decode_values(script: str) -> list[Any]:
    """Return the outermost JSON values in `script`.

    The string properties of JavaScript object literals, whose names have no quotes, are returned as objects.
    """
    script = "\n" + script.strip()  # A search for a newline is faster than one for `^`.
    values: list[Any] = []
    properties: dict[str, Any] = {}
    position = failure_count = 0
    while failure_count < _MAX_FAILURE_COUNT and (match := _VALUE_START.search(script, position)):
        try:
            value, position = _DECODER.raw_decode(script, match.end())
        except ValueError, RecursionError:
            position, failure_count = match.end() + 1, failure_count + 1
            continue
        prefix = script[max(match.end() - 32, 0) : match.end()]
        if isinstance(value, str) and (name := _PROPERTY_NAME.search(prefix)):
            if name[1] in properties:  # A repeated name starts the next object.
                values.append(properties)
                properties = {}
            properties[name[1]] = value
        else:
            values.append(value)
    return [*values, properties]


def _resolve_references(items: list[Any]) -> Iterator[Any]:
    """In a flattened payload, such as that of Nuxt 3, an object's values are indexes into one array."""
    for item in items:
        if isinstance(item, dict):
            yield {
                key: items[value]
                if type(value) is int and 0 <= value < len(items) and isinstance(items[value], str)
                else value
                for key, value in item.items()
            }
        else:
            yield item
