"""Putting variables into text as promptfoo would, but with no template engine, so that nothing is evaluated."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from gonogo.core import files, jsonio
from gonogo.curation.promptfoo.notes import NotCarried

_PLACE = re.compile(r"\{\{\s*+([^\W\d]\w*+(?:\.\w++)*+)\s*+(?:\|\s*+(upper|lower|trim|dump|safe)\s*+)?\}\}")
_MARKUP = re.compile(r"\{[{%#]")
_FILTERS: dict[str, Callable[[str], str]] = {"upper": str.upper, "lower": str.lower, "trim": str.strip}


def as_javascript(value: object) -> str:
    """What JavaScript prints for a value."""
    if isinstance(value, list):
        return ",".join(map(as_javascript, value))
    if isinstance(value, dict):
        raise NotCarried("it uses an object as text", "Write the text out.")
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else jsonio.as_text(value)


def filled(text: str, variables: Mapping[str, Any]) -> str:
    if _MARKUP.search(_PLACE.sub("", text)):
        raise NotCarried("it is a template with more than plain variables", "Write the value out for each case.")
    size = 0

    def value_of(place: re.Match[str]) -> str:
        nonlocal size
        keys = place[1].split(".")
        if keys[0] == "env" and "env" not in variables:
            raise NotCarried("it reads the environment", "Write the value out, unless it is a secret.")
        value: Any = variables
        for key in keys:
            if isinstance(value, str | list):
                raise NotCarried(f"{place[1]} is a JavaScript property", "Write the value out for each case.")
            value = value.get(key) if isinstance(value, dict) else None
        shown = jsonio.dumps(value) if place[2] == "dump" else _FILTERS.get(place[2], str)(as_javascript(value))
        if (size := size + len(shown)) > files.MAX_TEXT_BYTES:
            raise NotCarried(f"filled in, it is over {files.MAX_TEXT_BYTES >> 20} MB", "Make it smaller.")
        return shown

    return _PLACE.sub(value_of, text)


def is_template_of(text: str, variables: Mapping[str, Any]) -> bool:
    """promptfoo fills in a variable's own text too, unless that names something unknown."""
    names = re.findall(r"\{\{\s*+([^\W\d]\w*)", text)
    return bool(_MARKUP.search(text)) and all(name in variables or name == "env" for name in names)
