"""promptfoo's prompts, which are Nunjucks, as a target's, which are Jinja. They are parsed, and never rendered."""

import contextlib
import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import jinja2
from jinja2 import nodes

from gonogo.core import files, jsonio
from gonogo.core.errors import InputError
from gonogo.core.yaml_file import YamlFile
from gonogo.curation.promptfoo import sources
from gonogo.curation.promptfoo.expanding import Test
from gonogo.curation.promptfoo.filling import as_javascript, filled
from gonogo.curation.promptfoo.notes import NotCarried, Notes
from gonogo.curation.promptfoo.sources import FILE, Node

_RESERVED = ("context", "attachment", "history", "metadata", "input")
"""A target gives these names their own meaning. `input` is last, since the others are read from it."""
_PLAIN = (nodes.Output, nodes.TemplateData, nodes.Name, nodes.Getattr)
_LOGIC = (
    nodes.If,
    nodes.For,
    nodes.Assign,
    nodes.CondExpr,
    nodes.Compare,
    nodes.Operand,
    nodes.Not,
    nodes.And,
    nodes.Or,
)
_VALUES = (nodes.Const, nodes.Getitem, nodes.Tuple, nodes.List, nodes.Filter, nodes.Concat)
_FILTERS = {"upper", "lower", "trim", "title", "capitalize", "join", "length", "first", "last", "replace", "safe"}
_FILTERS |= {"default", "tojson"}
_FILE_NAME = re.compile(r"[^\s{]+\.(txt|md|j2|jsonl?|ya?ml|csv|[cm]?[jt]s|py|rb|sh)(:[\w.]+)?")
_REWRITE = "Write it as Jinja, in the file that the suite's `prompt_file` names."


@dataclass(frozen=True)
class Prompt:
    node: Node
    options: dict[str, str]
    """The target's `system` and `prompt`."""
    inputs: dict[str, Any] = field(default_factory=dict)
    """Each case's input, by its id, where that is not just its variables."""
    has_context: bool = False
    """The variable `context` is the case's own, and so not in its input."""


def prompts_of(config: Node, tests: list[Test], notes: Notes) -> list[Prompt]:
    given = config["prompts"].followed()
    if isinstance(given.value, dict):  # path: label
        given = replace(given, value=list(given.value))
    found = []
    for item in given.items() or [replace(given, value="{{prompt}}")]:
        with notes.attempt(item, "a prompt"):
            if isinstance(item.value, dict):
                if item["config"]:
                    why = "a prompt has no settings of its own"
                    notes.add("not_carried", item["config"], "config", why, "Put them in the target's `params`.")
                item = item["raw"] or item["id"]
            for each in list(_read(item, config.file.parent)):
                with notes.attempt(each, "a prompt"):
                    notes.refuse_keys(each.value)
                    found.append(_prompt(each, tests, notes))
    return found


def _read(node: Node, folder: Path) -> Iterator[Node]:
    text = node.value
    if not isinstance(text, str):
        raise node.error("a prompt must be text, or name a file")
    if re.match(r"exec:|(portkey|langfuse|helicone)://", text):
        raise NotCarried("it comes from a program or a service", _REWRITE)
    if not (text.startswith(FILE) or _FILE_NAME.fullmatch(text)):
        yield node
        return
    if sources.is_code(text):
        raise NotCarried("it is code, which is never run", _REWRITE)
    for path in node.matches(folder):
        if path.suffix not in (".txt", ".md", ".j2", *sources.DATA):
            raise NotCarried(f"prompts are not read from {path.name}", _REWRITE)
        content = files.read_text(path)
        if path.suffix == ".txt":
            yield from (
                Node(part.strip(), path) for part in re.split(r"(?m)^[ \t]*---[ \t]*$", content) if part.strip()
            )
        else:
            yield Node(jsonio.dumps(sources.read(path).value) if path.suffix in (".yaml", ".yml") else content, path)


def _messages(node: Node) -> list[dict[str, str]] | None:
    text, data = node.value.strip(), jsonio.parsed(node.value)
    if text.startswith("- role:"):
        with contextlib.suppress(InputError):
            data = YamlFile(node.file, text).data
    elif not (text.startswith("[") and '"role"' in text):
        return None
    if isinstance(data, list) and all(map(_is_message, data)):
        return data
    raise NotCarried("its messages are not a plain list of roles and texts", _REWRITE)


def _is_message(item: object) -> bool:
    return isinstance(item, dict) and item.keys() == {"role", "content"} and isinstance(item["content"], str)


def _prompt(node: Node, tests: list[Test], notes: Notes) -> Prompt:
    messages = _messages(node) or [{"role": "user", "content": node.value}]
    roles = [message["role"] for message in messages]
    inputs: dict[str, Any]
    if roles not in (["user"], ["system", "user"]):
        inputs = {t.id: [each | {"content": filled(each["content"], t.variables)} for each in messages] for t in tests}
        why = "it has several turns, so it is written into each case's input, and an edit to it makes them new cases"
        notes.add("approximated", node, "a prompt", why, "To compare prompts, move the examples into `system`.")
        return Prompt(node, {}, inputs)

    templates = {"prompt" if each["role"] == "user" else "system": each["content"] for each in messages}
    ends = [end for end in ("prefix", "suffix") if any(test.option(end) for test in tests)]
    before, after = (f"{{{{ prompt_{end} }}}}" * (end in ends) for end in ("prefix", "suffix"))
    templates["prompt"] = before + templates["prompt"] + after
    has_context = _only_prints_the_context(" ".join(templates.values()), tests)
    options, needed = {}, []
    for key, template in templates.items():
        options[key], paths = _as_jinja(template, node, tests, notes)
        options[key] = options[key].replace(_alias("context"), "") if has_context else options[key]
        needed += paths
    inputs = {}
    for test in tests:
        around = {f"prompt_{end}": filled(as_javascript(test.option(end).value), test.variables) for end in ends}
        inputs[test.id] = functools.reduce(_with_blank, sorted(needed, key=len, reverse=True), test.variables) | around
        if has_context:
            del inputs[test.id]["context"]
    return Prompt(node, options, inputs, has_context)


def _only_prints_the_context(template: str, tests: list[Test]) -> bool:
    """A case's context is a list of passages, which prints as its one text but filters as a list."""
    rest, places = re.subn(r"\{\{\s*context\s*\}\}", "", template)
    is_text = all(isinstance(text := test.variables.get("context"), str) and text.strip() for test in tests)
    return bool(places) and is_text and not re.search(r"\{[{%][^{}]*\bcontext\b", rest)


def _alias(name: str) -> str:
    return f"{{% set {name} = input.{name} %}}"


def _as_jinja(template: str, node: Node, tests: list[Test], notes: Notes) -> tuple[str, list[list[str]]]:
    """With the keys that lead to each value that it cannot do without."""
    template = re.sub(r"\|\s*+dump(?=\s*+\}\})", "| tojson", template)
    try:
        tree = jinja2.Environment(autoescape=True).parse(template)
        parts = list(tree.find_all(nodes.Node))
    except (jinja2.TemplateSyntaxError, RecursionError) as error:
        raise NotCarried(f"it is not valid Jinja ({error})", _REWRITE) from None
    for part in parts:
        if not isinstance(part, _PLAIN + _LOGIC + _VALUES) or (
            isinstance(part, nodes.Getattr) and part.attr == "length"
        ):
            raise NotCarried("it uses calls, arithmetic, includes or JavaScript's properties", _REWRITE)
        if isinstance(part, nodes.Filter) and part.name not in _FILTERS:
            raise NotCarried(f"it uses the filter {part.name}", _REWRITE)

    known = {name for test in tests for name in test.variables}
    names = [part for part in parts if isinstance(part, nodes.Name)]
    local = {"loop", *(part.name for part in names if part.ctx != "load")} - known
    used = list(dict.fromkeys(part.name for part in names if part.name not in local))
    if hidden := {"env", "_conversation"}.intersection(used) - known:
        raise NotCarried(f"it uses promptfoo's `{min(hidden)}`", _REWRITE)
    if not all(isinstance(part, _PLAIN) for part in parts):
        why = "its logic and filters now run as Jinja, where an empty list is false and a missing key is an error"
        notes.add("approximated", node, "a prompt", why, "Read what one case sends.")
    for name in (
        each.name for part in tree.find_all(nodes.Output) for each in part.nodes if isinstance(each, nodes.Name)
    ):
        for test in (test for test in tests if isinstance(test.variables.get(name), dict | list)):
            why = "a list or an object is printed as JSON, and not as JavaScript prints it"
            notes.add("approximated", node, f"the variable {name}", why, case=test.id)

    optional = {getattr(part.node, "name", "") for part in tree.find_all(nodes.Filter) if part.name == "default"}
    aliases = "".join(_alias(name) for name in _RESERVED if name in used)
    ending = "\n" * template.endswith("\n")  # Jinja drops the last line break
    printed = [_keys_of(each) for part in tree.find_all(nodes.Output) for each in part.nodes]
    paths = [[name] for name in used] + [keys for keys in printed if len(keys) > 1 and keys[0] in used]
    return aliases + template + ending, [keys for keys in paths if keys[0] not in optional]


def _keys_of(part: nodes.Node) -> list[str]:
    if isinstance(part, nodes.Getattr):
        return [*_keys_of(part.node), part.attr]
    return [part.name if isinstance(part, nodes.Name) else ""]


def _with_blank(value: Any, keys: list[str]) -> Any:
    """promptfoo prints nothing for a value that a test lacks, where Jinja would refuse the case."""
    if not keys or not isinstance(value, dict):
        return value
    return value | {keys[0]: _with_blank(value.get(keys[0], {} if keys[1:] else ""), keys[1:])}
