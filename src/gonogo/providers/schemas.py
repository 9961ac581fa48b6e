"""A JSON Schema as each API will take it."""

from collections.abc import Iterator
from typing import Any

from gonogo.core import jsonio

_NOT_STRICT = frozenset({"allOf", "oneOf", "not", "if", "dependentRequired", "dependentSchemas", "patternProperties"})
_NAMED_PARTS = ("properties", "$defs", "definitions")
_LISTED_PARTS = ("anyOf", "allOf", "oneOf")
_KEPT_BY_ANTHROPIC = frozenset({"type", "enum", "const", "description", "title", "required", "$ref"})
_FORMATS = ("date-time", "time", "date", "duration", "email", "hostname", "uri", "ipv4", "ipv6", "uuid")


def openai_format(schema: dict[str, Any]) -> dict[str, Any]:
    """OpenAI refuses to be strict about a schema with optional or open parts, but still takes it as a guide."""
    return {"name": "reply", "schema": schema, "strict": all(map(_is_strict, _parts(schema)))}


def for_anthropic(schema: Any) -> Any:
    """Objects are closed, and the bounds that Anthropic refuses become part of the description."""
    if not isinstance(schema, dict):
        return schema
    kept: dict[str, Any] = {}
    described = {}
    for key, value in schema.items():
        if key in _NAMED_PARTS:
            kept[key] = {name: for_anthropic(part) for name, part in value.items()}
        elif key in _LISTED_PARTS:
            kept["anyOf" if key == "oneOf" else key] = [for_anthropic(part) for part in value]
        elif key == "items":
            kept[key] = for_anthropic(value)
        elif key in _KEPT_BY_ANTHROPIC or value in {"format": _FORMATS, "minItems": (0, 1)}.get(key, ()):
            kept[key] = value
        elif key not in ("$schema", "additionalProperties"):
            described[key] = value
    if _is_object(schema):
        # Closing a map would leave `{}` as its only value. Better that the API refuses it.
        others = schema.get("additionalProperties")
        kept["additionalProperties"] = others if isinstance(others, dict) else False
    if described:
        kept["description"] = f"{kept.get('description', '')}\n\n{jsonio.dumps(described)}".lstrip()
    return kept


def _is_strict(schema: dict[str, Any]) -> bool:
    complete = set(schema.get("required", ())) == set(schema.get("properties", ()))
    closed = not _is_object(schema) or (schema.get("additionalProperties") is False and complete)
    return closed and _NOT_STRICT.isdisjoint(schema)


def _is_object(schema: dict[str, Any]) -> bool:
    kind = schema.get("type")
    return "properties" in schema or "object" in (kind if isinstance(kind, list) else [kind])


def _parts(schema: Any) -> Iterator[dict[str, Any]]:
    if isinstance(schema, dict):
        yield schema
        named = [part for key in _NAMED_PARTS for part in schema.get(key, {}).values()]
        for part in [schema.get("items"), *named, *(part for key in _LISTED_PARTS for part in schema.get(key, ()))]:
            yield from _parts(part)
