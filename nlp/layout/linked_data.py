"""The people described in a page's schema.org JSON-LD."""

import json
from collections.abc import Iterator
from typing import Any


def person_properties(script: str) -> Iterator[list[tuple[str, str]]]:
    """Each `Person`'s (property, text) pairs, its name first. A script that is not JSON describes nobody."""
    try:
        pending = [json.loads(script)]
    except (ValueError, RecursionError):
        return
    while pending:
        node = pending.pop()
        if isinstance(node, list):
            pending.extend(reversed(node))
        elif isinstance(node, dict) and "Person" in _listed(node.get("@type")):
            keys = sorted((key for key in node if not key.startswith("@")), key=lambda key: key != "name")
            yield [(key, text) for key in keys for value in _listed(node[key]) if (text := _text_of(value))]
        elif isinstance(node, dict):
            pending.extend(node.values())


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _text_of(value: Any) -> str:
    text = value.get("name") if isinstance(value, dict) else value
    return text.removeprefix("mailto:") if isinstance(text, str) else ""
