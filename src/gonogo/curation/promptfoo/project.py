"""The files that an import writes, and its account of them."""

import os
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from gonogo.core import files, jsonio
from gonogo.core.case import Case
from gonogo.core.errors import InputError
from gonogo.curation.promptfoo import sources
from gonogo.curation.promptfoo.checks import JUDGED, Checks
from gonogo.curation.promptfoo.expanding import Test, tests_of
from gonogo.curation.promptfoo.notes import NotCarried, Note, Notes
from gonogo.curation.promptfoo.prompts import Prompt, prompts_of
from gonogo.curation.promptfoo.providers import ECHO, label_of, model_of, providers_in
from gonogo.curation.promptfoo.sources import Node
from gonogo.datasets import shapes
from gonogo.datasets.formats import json_file, yaml_file

CHECKED, UNCHECKED = "checked", "unchecked"

_READ = {"description", "prompts", "providers", "targets", "tests", "defaultTest", "scenarios", "evaluateOptions"}
_HARMLESS = {"$schema", "assertionTemplates", "definitions"}
_FIXES = {
    "env": "Set the variables in your environment.",
    "redteam": "See `gonogo redteam`.",
    "outputPath": "Use --report, --junit or --out.",
    "derivedMetrics": "Write each as a Python metric.",
    "extensions": "Do that work in the target.",
}
_RUN_OPTIONS = {"repeat": "repeats", "maxConcurrency": "concurrency"}
_OWN_TARGET, _OWN_PROMPT = "app:answer", "prompt.txt"


@dataclass(frozen=True)
class Imported:
    files: list[str]
    cases: int
    assertions: dict[str, int]
    """How many are `exact`, `approximated` and `not_carried`, counted once for each case."""
    approximated: list[Note]
    not_carried: list[Note]
    unchecked: list[dict[str, str]]
    """The `id` and `where` of each case that has no assertion."""
    needs: list[str]
    """What must be done before the suite can run."""

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def import_promptfoo(path: str | os.PathLike[str], folder: str | os.PathLike[str] = ".") -> Imported:
    """Write a promptfoo configuration's tests as cases and a suite, and say what did not carry over."""
    path, folder = Path(path), Path(folder)
    if sources.is_code(path.name):
        raise InputError(f"{path} is code, which is never run", "Save the configuration as YAML or JSON.")
    config = sources.read(path)
    if not isinstance(config.value, dict) or config.value.keys().isdisjoint({"tests", "scenarios", "defaultTest"}):
        raise InputError("has no `tests`", "Name a promptfoo configuration, such as promptfooconfig.yaml.", str(path))
    notes = Notes(config)
    tests = tests_of(config, notes)
    if not tests:
        lost = [f"{note.where}: {note.why}. {note.fix}" for note in notes.of_kind("not_carried")[:3]]
        raise InputError(f"no test of {path} can be imported", " ".join(lost))

    needs: list[str] = []
    target, provider = _target(config, tests, notes, needs)
    checks = Checks(path.parent, notes, provider["transform"] if provider else None)
    expected = {test.id: checks.fields_for(test) for test in tests}
    unchecked = [test for test in tests if not (expected[test.id]["metrics"] or expected[test.id]["tags"])]
    if is_partial := not all(fields["metrics"] for fields in expected.values()):
        for fields in expected.values():
            fields["tags"] = [CHECKED, *fields["tags"]] if fields["metrics"] else fields["tags"] or [UNCHECKED]
    settings = _judge(checks, target, config, notes, needs) | _settings(config, notes) | _gates(checks, is_partial)

    contents: dict[str, str] = {}
    for number, prompt in enumerate(_prompts(config, tests, target, notes, needs), 1):
        ending = f".prompt-{number}" if number > 1 else ""
        cases = "".join(_line(test, prompt, expected[test.id], target == "recorded") for test in tests)
        dataset = next((name for name, text in contents.items() if text == cases), f"cases{ending}.jsonl")
        suite = {"dataset": dataset, "target": _with_prompt(target, prompt, notes)} | settings
        contents |= {dataset: cases, f"gonogo{ending}.yaml": yaml_file.dumps(suite)}
    if taken := [name for name in contents if os.path.lexists(folder / name)]:
        raise InputError(f"{folder / taken[0]} exists already, and nothing was written", "Name a new folder.")
    for name, text in contents.items():
        files.write_atomically(folder / name, [text])
    return Imported(
        files=list(contents),
        cases=len(tests),
        assertions={"exact": checks.exact, "approximated": checks.approximated, "not_carried": checks.lost},
        approximated=notes.of_kind("approximated"),
        not_carried=notes.of_kind("not_carried"),
        unchecked=[{"id": test.id, "where": test.node.where} for test in unchecked],
        needs=needs,
    )


def _target(config: Node, tests: list[Test], notes: Notes, needs: list[str]) -> tuple[Any, Node | None]:
    recorded = [test for test in tests if test.setting("providerOutput")]
    if len(recorded) == len(tests):
        return "recorded", None
    for test in recorded:
        why, fix = "other tests have none, so the target is asked", "Give such cases a suite with `target: recorded`."
        notes.add("not_carried", test.setting("providerOutput"), "providerOutput", why, fix, test.id)
    chosen: tuple[Any, Node] | None = None
    providers = providers_in(config["providers"] or config["targets"], config.file.parent)
    for provider in providers:
        with notes.attempt(provider, label_of(provider)):
            if chosen:
                raise NotCarried("a suite has one target", "Copy the suite for it, and use `gonogo compare`.")
            chosen = (ECHO if provider["id"].value == "echo" else model_of(provider, config, notes)), provider
    if chosen is None:
        needs.append(f"Set the suite's `target`, or write {_OWN_TARGET}, which gets each case's variables as a dict.")
        return _OWN_TARGET, next(iter(providers), None)
    target, provider = chosen
    for key in (key for key in provider.mapping() if key not in ("id", "label", "config")):
        notes.add("not_carried", provider[key], key, "a target has no such setting", _FIXES.get(key, "Do without it."))
    if target is not ECHO and "temperature" not in target.get("params", {}):
        why = "it sets no temperature, for which promptfoo sends 0 to many models, and gonogo nothing"
        notes.add("approximated", provider, label_of(provider), why, "Set `params: {temperature: 0}` if you want it.")
    return chosen


def _prompts(config: Node, tests: list[Test], target: Any, notes: Notes, needs: list[str]) -> list[Prompt]:
    if isinstance(target, str):
        if config["prompts"]:
            why, fix = "only a model takes a prompt", "Cases hold the variables; build the prompt in your target."
            notes.add("not_carried", config["prompts"], "prompts", why, fix)
        return [Prompt(config, {})]
    if prompts := prompts_of(config, tests, notes):
        return prompts
    needs.append("Write the prompt" + (" in the target's `body`." if target is ECHO else f" in {_OWN_PROMPT}."))
    return [Prompt(config, {"prompt_file": _OWN_PROMPT})]


def _with_prompt(target: Any, prompt: Prompt, notes: Notes) -> Any:
    if (
        target is not ECHO or "prompt_file" in prompt.options
    ):  # which a command refuses, rather than echo something else
        return target if isinstance(target, str) else target | prompt.options
    if prompt.options.keys() != {"prompt"}:
        notes.add("approximated", prompt.node, "a prompt", "`echo` gives back the last message, and not all as JSON")
    # A lone expression would be sent as a value of its own type, and not as text.
    return ECHO | {"body": {"text": "{{ '' }}" + prompt.options.get("prompt", "{{ input[-1].content }}")}}


def _judge(checks: Checks, target: Any, config: Node, notes: Notes, needs: list[str]) -> dict[str, Any]:
    judge = None
    named = {node.where: node for node in checks.graders if node}
    for grader in (each for node in named.values() for each in providers_in(node, config.file.parent)):
        with notes.attempt(grader, label_of(grader)):
            model = {key: value for key, value in model_of(grader, config, notes).items() if key != "tools"}
            if (judge := judge or model) != model:
                raise NotCarried("the suite's judge grades every case", "Give a metric of the suite its own `judge`.")
    if judge is None and checks.graders:
        if isinstance(target, dict) and "model" in target:
            judge = {key: target[key] for key in ("model", "base_url", "api_key_env") if key in target}
            why = "gonogo has no default one, so the target's model judges its own answers"
            notes.add("approximated", config, "the grader", why, "Name another model as the suite's `judge`.")
        else:
            needs.append("Add `judge: {model: provider/NAME}` to the suite, for its model-graded assertions.")
    return {"judge": judge} if judge else {}


def _settings(config: Node, notes: Notes) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    for key in (key for key in config.mapping() if key not in _READ | _HARMLESS):
        notes.add("not_carried", config[key], key, "a suite has no such setting", _FIXES.get(key, "Do without it."))
    options = config["evaluateOptions"]
    for key, value in options.mapping().items():
        if key in _RUN_OPTIONS and type(value) is int and value > 0:
            settings[_RUN_OPTIONS[key]] = value
        else:
            notes.add("not_carried", options[key], key, "it has no counterpart", "See `gonogo run --help`.")
    return settings


def _gates(checks: Checks, is_partial: bool) -> dict[str, Any]:
    """As in promptfoo, one failed assertion fails the run."""
    must_pass: dict[str, Any] = {"tags": [CHECKED]} if is_partial else {}
    if not {*JUDGED, "similarity", "rouge", "latency", "cost"}.isdisjoint(checks.kinds.values()):
        must_pass["metrics"] = list(checks.gated)  # by default it takes the rule-based ones, with all their parts
    gates = [{"must_pass": must_pass}] if checks.gated else []
    gates += [{"floor": {"metric": "bleu", "min": low, "tags": [tag]}} for tag, low in checks.bleu_floors.items()]
    metrics = [{"bleu": {"ignore_case": True}}] if checks.bleu_floors else [] if gates else ["latency"]
    return {key: value for key, value in (("metrics", metrics), ("gates", gates)) if value}


def _line(test: Test, prompt: Prompt, expected: dict[str, Any], is_recorded: bool) -> str:
    fields = {"id": test.id, "group": test.group, "input": prompt.inputs.get(test.id, test.variables), **expected}
    if description := test.node["description"]:
        fields["notes"] = jsonio.as_text(description.value)
    if prompt.has_context:
        fields["context"] = [test.variables["context"]]
    if is_recorded:
        fields["output"] = {"text": jsonio.as_text(test.setting("providerOutput").value)}
    return json_file.dumps(shapes.nested(Case.model_validate(fields | {"metadata": test.metadata()}))) + "\n"
