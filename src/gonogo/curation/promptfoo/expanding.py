"""The configuration's tests, each with its defaults, and one for each combination of its variables."""

import itertools
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from gonogo.core import files, jsonio
from gonogo.core.errors import InputError
from gonogo.curation.promptfoo import sources
from gonogo.curation.promptfoo.filling import filled, is_template_of
from gonogo.curation.promptfoo.notes import NotCarried, Notes
from gonogo.curation.promptfoo.sheets import read_sheet
from gonogo.curation.promptfoo.sources import DATA, FILE, Node

MAX_CASES = 100_000

_NESTED_VARIABLES = 5
_MEDIA = re.compile(r"(?i)\.(pdf|png|jpe?g|gif|webp|bmp|tiff?|svg|avif|heic|ico|mp[34]|wav|ogg|flac|m4a|webm|mov)$")
_KEYS = {"description", "vars", "assert", "metadata", "options", "threshold", "providerOutput"}
_OPTIONS = {"prefix", "suffix", "provider", "disableVarExpansion", "disableDefaultAsserts"}
_OPTIONS |= {"transform", "postprocess", "transformVars"}
_FIXES = {
    "provider": "The case goes to the suite's target. Give it a suite of its own.",
    "providers": "The case goes to the suite's target. Tag it, and run with --tags.",
    "prompts": "The case runs with every prompt. Tag it, and run with --tags.",
    "assertScoringFunction": "Every assertion must pass here. Write it as a Python metric.",
    "rubricPrompt": "The judge gets gonogo's prompt. Put what matters into the `criterion`.",
    "storeOutputAs": "Cases are independent here. Write a conversation as one case with `turns`.",
}


@dataclass(frozen=True)
class Test:
    id: str
    layers: list[Node]
    """What it inherits, and then itself."""
    variables: dict[str, Any]
    group: str | None = None

    @property
    def node(self) -> Node:
        return self.layers[-1]

    def setting(self, key: str) -> Node:
        return next((each[key] for each in self.layers[::-1] if each[key].value is not None), self.node[key])

    def option(self, key: str) -> Node:
        given = [layer["options"][key] for layer in self.layers[::-1]]
        return next((each for each in given if each.value is not None), given[0])

    def metadata(self) -> dict[str, Any]:
        return {key: value for layer in self.layers for key, value in layer["metadata"].mapping().items()}

    def assertions(self) -> list[Node]:
        layers = self.layers[1:] if self.option("disableDefaultAsserts").value else self.layers
        return [each for layer in layers for each in layer["assert"].items()]


def tests_of(config: Node, notes: Notes) -> list[Test]:
    folder = config.file.parent
    found: list[Test] = []
    taken: set[str] = set()
    for number, layers in enumerate(_layered(config, notes), 1):
        test = Test(_id(layers[-1], number, taken, notes), layers, {})
        with notes.attempt(test.node, f"the test {test.id}"):
            if test.option("transformVars"):
                raise NotCarried("`transformVars` is code that makes its variables", "Write the variables out.")
            combinations = _combinations(test, folder, MAX_CASES - len(found))
            notes.refuse_keys([combinations, test.metadata(), test.node["description"].value])
            notes.refuse_keys(
                [test.setting("providerOutput").value, *(test.option(k).value for k in ("prefix", "suffix"))]
            )
            for index, variables in enumerate(combinations, 1):
                one = replace(test, id=f"{test.id}.{index}", group=test.id) if len(combinations) > 1 else test
                found.append(replace(one, variables=_with_nested(one, variables, notes)))
                _list_the_rest(one, notes)
    return found


def _layered(config: Node, notes: Notes) -> Iterator[list[Node]]:
    folder = config.file.parent
    default = config["defaultTest"].loaded(folder)
    yield from ([default, test] for test in _listed(config["tests"], folder, notes))
    for scenario in _listed(config["scenarios"], folder, notes):
        tests = list(_listed(scenario["tests"], folder, notes))
        for shared in _listed(scenario["config"], folder, notes):
            yield from ([default, shared, test] for test in tests) if scenario["tests"] else [[default, shared]]
    if not config["tests"] and not config["scenarios"] and default:
        yield [replace(default, value={}), default]


def _listed(node: Node, folder: Path, notes: Notes, within: tuple[Path, ...] = ()) -> Iterator[Node]:
    for item in node.items():
        item = item["path"] if isinstance(item.value, dict) and "path" in item.value else item
        if not isinstance(item.value, str):
            item.mapping()
            yield item
            continue
        with notes.attempt(item, "a source of tests"):
            if sources.is_code(item.value):
                raise NotCarried("it is code, which is never run", "Save its tests as JSON or YAML, and import again.")
            if "://" in item.value.removeprefix(FILE) or re.search(r"\.xlsx?(#|$)", item.value):
                raise NotCarried("it is not a local text file", "Save it as CSV, and import again.")
            for path in item.matches(folder):
                if path.resolve() in within:
                    raise item.error(f"{path} includes itself")
                for each in _read(path, item, notes):
                    yield from _listed(each, folder, notes, (*within, path.resolve()))


def _read(path: Path, named_by: Node, notes: Notes) -> Iterator[Node]:
    ending = path.suffix.lower()
    if ending == ".csv":
        yield from read_sheet(path)
    elif ending == ".jsonl":
        yield from sources.read_lines(path)
    elif ending in DATA:
        yield sources.read(path)
    else:
        notes.add("not_carried", named_by, path.name, "it is not YAML, JSON, JSON Lines or CSV", "Save it as one.")


def _id(node: Node, number: int, taken: set[str], notes: Notes) -> str:
    words = re.findall(r"\w+", notes.masked(str(node["description"].value or "")).lower())
    name = "-".join(words)[:60].rstrip("-") or f"test-{number}"
    while name in taken:
        name += f"-{number}"
    taken.add(name)
    return name


def _combinations(test: Test, folder: Path, room: int) -> list[dict[str, Any]]:
    given: dict[str, Node] = {}
    for layer in test.layers:
        for item in layer["vars"].items():
            held = map(sources.read, item.matches(layer.file.parent)) if isinstance(item.value, str) else [item]
            given |= {name: each[name].followed() for each in held for name in each.mapping()}
    expand = not test.option("disableVarExpansion").value
    choices = [_choices(node, folder, expand) for node in given.values()]
    if math.prod(map(len, choices)) > room:
        raise InputError(f"the tests make more than {MAX_CASES:,} cases", "Shorten the lists.", test.node.where)
    return [dict(zip(given, values, strict=True)) for values in itertools.product(*choices)]


def _choices(node: Node, folder: Path, expand: bool) -> list[Any]:
    """A list that starts with text is a list of alternatives, and any other is one value."""
    is_many = expand and isinstance(node.value, list) and node.value and isinstance(node.value[0], str)
    values: list[Any] = []
    for each in node.items() if is_many else [node]:
        if not isinstance(each.value, str):
            values.append(int(each.value) if isinstance(each.value, float) and each.value.is_integer() else each.value)
        elif each.value.startswith((FILE, "package:")) and (sources.is_code(each.value) or _MEDIA.search(each.value)):
            raise NotCarried(f"its variable {node.path[-1]} comes from code or a media file", "Write the value out.")
        elif each.value.startswith(FILE):
            values += map(_content, each.matches(folder))
        else:
            values.append(each.value.removesuffix("\n"))
    return values


def _content(path: Path) -> str:
    if path.suffix in (".yaml", ".yml"):
        return jsonio.dumps(sources.read(path).value)
    return files.read_text(path).strip()


def _with_nested(test: Test, variables: dict[str, Any], notes: Notes) -> dict[str, Any]:
    variables = dict(variables)
    for _, name in itertools.product(range(_NESTED_VARIABLES), variables):
        if isinstance(text := variables[name], str) and "{" in text:
            try:
                if is_template_of(text, variables):
                    variables[name] = filled(text, variables)
                elif (first := re.search(r"\{\{\s*+([^\W\d]\w*+)\s*+\}\}", text)) and first[1] in variables:
                    variables[name] = text.replace(first[0], filled(first[0], variables), 1)
            except NotCarried as kept:
                why = f"it stays text, where promptfoo evaluates it: {kept.why}"
                notes.add("approximated", test.node["vars"], f"the variable {name}", why, kept.fix, test.id)
    return variables


def _list_the_rest(test: Test, notes: Notes) -> None:
    for layer in test.layers:
        for holder, known in ((layer, _KEYS), (layer["options"], _OPTIONS)):
            for key in (key for key in holder.mapping() if key not in known):
                fix = _FIXES.get(key, "Set it in the suite's target, if it matters.")
                notes.add("not_carried", holder[key], key, "a case has no such setting", fix, test.id)
