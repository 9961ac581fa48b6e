"""Doing without what a model refuses, one field at a time. Only our own choices may go, never the user's."""

import dataclasses
from collections.abc import Collection, Mapping
from typing import Any

from gonogo.providers.complaint import Complaint
from gonogo.providers.model import Ask

SCHEMA = "json_schema"
JSON_MODE = "json_object"
OLD_CAP = "max_tokens"

_FORMAT_WORDS = ("response_format", "format", "output_config", "schema", "grammar", "structured", SCHEMA, JSON_MODE)
_NOT_KNOWN = r"unsupported|not supported|not support|unrecognized|unknown|not permitted|deprecated|instead"


def without(ask: Ask, refused: Collection[str], json_mode: Mapping[str, Any]) -> tuple[Ask, list[str]]:
    """The request less what is refused, and the names of what it lost. A schema gives way to `json_mode`."""
    dropped = [name for name in ask.defaults if name in refused]
    defaults, schema = {name: value for name, value in ask.defaults.items() if name not in refused}, ask.schema
    if schema and SCHEMA in refused and not ask.needs_schema:
        schema = None
        dropped += [SCHEMA, JSON_MODE] if JSON_MODE in refused else [SCHEMA]
        defaults |= {} if JSON_MODE in refused else json_mode
    return dataclasses.replace(ask, defaults=defaults, schema=schema), sorted(dropped)


def culprit(complaint: Complaint, sent: Ask, json_mode: Mapping[str, Any]) -> str | None:
    """The choice of ours that the complaint is about."""
    for name in sent.defaults:
        if name not in json_mode and complaint.names(name):
            return name
    if complaint.names(*_FORMAT_WORDS) or complaint.says(r"json[ _](?:mode|object|schema)|response.format"):
        if sent.schema and not sent.needs_schema:
            return SCHEMA
        if not json_mode.keys().isdisjoint(sent.defaults):
            return JSON_MODE
    return None


def refuses_old_cap(complaint: Complaint) -> bool:
    """The name, and not the value: a server that finds the cap too high may ignore it under the new name."""
    return complaint.names(OLD_CAP) and complaint.says(_NOT_KNOWN) and not complaint.says("unsupported.value")
