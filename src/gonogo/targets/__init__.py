"""The systems under test."""

from collections.abc import Mapping
from pathlib import Path

from gonogo.core.errors import InputError, suggest
from gonogo.core.registry import Registry
from gonogo.targets.base import Request, Target

__all__ = ["TARGETS", "Request", "Target", "build_target"]

TARGETS = Registry(
    "target",
    {
        "function": "gonogo.targets.function:FunctionTarget",
        "http": "gonogo.targets.http:HttpTarget",
        "command": "gonogo.targets.command:CommandTarget",
        "model": "gonogo.targets.model:ModelTarget",
        "recorded": "gonogo.targets.recorded:RecordedTarget",
        "scripted": "gonogo.targets.scripted:ScriptedTarget",
    },
)


def build_target(spec: object, folder: Path) -> Target:
    """A target from what a suite says. In a mapping, the key that names a kind of target decides which it is."""
    if isinstance(spec, Target):
        return spec
    if isinstance(spec, str) and spec.startswith(("http://", "https://")):
        spec = {"http": spec}
    elif callable(spec) or (isinstance(spec, str) and ":" in spec):
        spec = {"function": spec}
    if isinstance(spec, str) and spec in TARGETS:
        kind, spec = spec, {}
    elif isinstance(spec, Mapping) and spec:
        kind = next((key for key in map(str, spec) if key in TARGETS), "")
        if not kind:
            first = str(next(iter(spec)))
            raise InputError("no key says what kind of target this is", suggest(first, TARGETS.names()), path=(first,))
    else:
        fix = "Write module:function, `recorded`, {model: provider/name}, {http: URL} or {command: [program, ...]}."
        raise InputError(f"{spec!r:.60} is not a target", fix)
    target: Target = TARGETS.load(kind).build(spec, folder)
    return target
