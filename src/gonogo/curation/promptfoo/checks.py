"""A test's assertions, as the metrics and the expectations of one case."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gonogo.core import files, jsonio
from gonogo.core.case import Case
from gonogo.core.errors import InputError, Unavailable
from gonogo.core.yaml_file import YamlFile
from gonogo.curation.promptfoo import sources
from gonogo.curation.promptfoo.assertions import Assertion, Check, check_for
from gonogo.curation.promptfoo.expanding import Test
from gonogo.curation.promptfoo.filling import filled
from gonogo.curation.promptfoo.notes import NotCarried, Notes
from gonogo.curation.promptfoo.sources import DATA, FILE, Node
from gonogo.metrics import build_metric

MAX_ASSERTIONS = 1000
JUDGED = frozenset({"rubric", "answer_relevance", "faithfulness", "context_recall"})

_READ_THE_CONTEXT = ("faithfulness", "context_recall")
_TRANSFORMS = ("transform", "contextTransform")
_ALL_MUST_PASS = "every assertion must pass here, and not only enough of them for this score"


@dataclass
class Checks:
    """Converts test after test, and gathers what the suite must say about them all."""

    folder: Path
    notes: Notes
    transform: Node | None = None
    """The provider's, which changes every reply."""
    kinds: dict[str, str] = field(default_factory=dict)
    """Each name's metric. A name stands for one kind of metric in all cases."""
    gated: dict[str, None] = field(default_factory=dict)
    bleu_floors: dict[str, float] = field(default_factory=dict)
    graders: list[Node] = field(default_factory=list)
    exact: int = 0
    approximated: int = 0
    lost: int = 0
    _usable: set[str] = field(default_factory=set)

    def fields_for(self, test: Test) -> dict[str, Any]:
        self._note_threshold(test.setting("threshold"), test)
        nodes = list(itertools.islice(self._flat(test.assertions(), test, 0), MAX_ASSERTIONS + 1))
        if len(nodes) > MAX_ASSERTIONS:
            raise test.node.error(f"the test has more than {MAX_ASSERTIONS:,} assertions")
        converted = []
        for node in nodes:
            with self.notes.attempt(node, _type_of(node), test.id):
                converted.append((node, self._check(node, test)))
        fields: dict[str, Any] = {"metrics": [], "tags": []}
        before = self.exact + self.approximated
        # Those that cannot do without the reference get the first claim to it.
        for node, check in sorted(converted, key=lambda pair: pair[1].otherwise is not None):
            with self.notes.attempt(node, _type_of(node), test.id):
                self._add(node, check, test, fields)
        self.lost += len(nodes) - (self.exact + self.approximated - before)
        return fields

    def _flat(self, nodes: list[Node], test: Test, depth: int) -> Iterator[Node]:
        for node in nodes:
            if depth > 8:
                raise node.error("assertions are nested more than 8 levels deep")
            if isinstance(node.value, str) and (loaded := node.loaded(self.folder)).file != node.file:
                yield from self._flat(loaded.items(), test, depth + 1)
            elif _type_of(node) == "assert-set":
                self._note_threshold(node["threshold"], test)
                self._note_weight(node, test)
                yield from self._flat(node["assert"].items(), test, depth + 1)
            else:
                yield node

    def _note_threshold(self, threshold: Node, test: Test) -> None:
        if threshold.value is not None:
            fix = "Take out the assertions that may fail, or use a `floor` gate."
            self.notes.add("approximated", threshold, "threshold", _ALL_MUST_PASS, fix, test.id)

    def _note_weight(self, node: Node, test: Test) -> None:
        if node["weight"].value not in (None, 1):
            fix = "Each metric is reported apart; give the important ones their own gates."
            self.notes.add("not_carried", node["weight"], "weight", "there is no blended score", fix, test.id)

    def _check(self, node: Node, test: Test) -> Check:
        kind, threshold = _type_of(node).removeprefix("not-"), node["threshold"].value
        if node["weight"].value == 0:
            raise NotCarried("with weight 0 it never fails", "Add it to the suite's `metrics` to watch it.")
        transforms = [*(node[key] for key in _TRANSFORMS), test.option("transform"), test.option("postprocess")]
        if kind not in ("latency", "cost") and (transform := next(filter(None, [*transforms, self.transform]), None)):
            why = f"it checks what the code at {transform.where} makes of the reply"
            raise NotCarried(why, "Do that in the target or in a Python metric, and add the check again.")
        if threshold is not None and (isinstance(threshold, bool) or not isinstance(threshold, int | float)):
            raise NotCarried("its threshold is not a number", "Write it without quotes.")
        is_code = kind in ("javascript", "python", "ruby")
        value = None if is_code else self._value(node["value"], test, kind in ("is-json", "contains-json"))
        self.notes.refuse_keys([value, node["metric"].value])
        return check_for(Assertion(kind, _type_of(node).startswith("not-"), value, threshold))

    def _value(self, node: Node, test: Test, is_schema: bool = False) -> Any:
        value = node.value
        if isinstance(value, list):
            return [self._value(item, test) if isinstance(item.value, str) else item.value for item in node.items()]
        if isinstance(value, dict) and value.keys() == {"$ref"}:
            return self._value(node.followed(), test, is_schema)
        if not isinstance(value, str):
            return value
        if value.startswith((FILE, "package:")) and sources.is_code(value):
            raise NotCarried("its value comes from code, which is never run", "Write the value out.")
        if value.startswith(FILE):
            path = node.matches(self.folder)[0]
            return sources.read(path).value if path.suffix in DATA else files.read_text(path).strip()
        text = filled(value, test.variables)
        try:
            return jsonio.plain(YamlFile(node.file, text).data) if is_schema else text
        except InputError:
            raise NotCarried("its schema is neither JSON nor YAML", "Mend it, and import again.") from None

    def _add(self, node: Node, check: Check, test: Test, fields: dict[str, Any]) -> None:
        if taken := [key for key, value in check.fields.items() if fields.get(key, value) != value]:
            if check.otherwise is None:
                raise NotCarried(f"a case has one `{taken[0]}`, and another assertion needs it", "Split the test.")
            check = check.otherwise
        if check.metric in _READ_THE_CONTEXT and not passages_in(test):
            raise NotCarried("the test has no `context` variable", "Give the case a `context`, and add the metric.")
        if check.metric == "bleu":  # of a whole run, so no case can carry it
            tag = f"bleu-{check.options['threshold']:g}"
            self.bleu_floors[tag] = check.options["threshold"]
            fields["tags"].append(tag)
        else:
            self._try(check)
            name = self._name(node, check, [options["name"] for each in fields["metrics"] for options in each.values()])
            fields["metrics"].append({check.metric: {"name": name, **check.options}})
            self.gated[f"{name}.{check.part}".rstrip(".")] = None
        fields |= check.fields
        if check.metric in _READ_THE_CONTEXT:
            fields["context"] = passages_in(test)
        if check.metric in JUDGED:
            self.graders.append(node["provider"] or test.option("provider"))
            if node["rubricPrompt"]:
                why = "the judge gets gonogo's prompt"
                self.notes.add("not_carried", node["rubricPrompt"], "rubricPrompt", why, "Edit the metric.", test.id)
        self._note_weight(node, test)
        if check.differs:
            self.notes.add("approximated", node, _type_of(node), check.differs, check.fix, test.id)
        self.approximated += bool(check.differs)
        self.exact += not check.differs

    def _try(self, check: Check) -> None:
        """One metric that cannot be built would stop the whole run."""
        spec = {check.metric: check.options}
        if (key := jsonio.dumps([spec, check.fields])) not in self._usable:
            try:
                metric = build_metric(spec)
                if "reference" in check.fields and (reason := metric.lacks(Case(**check.fields))):
                    raise InputError(reason)
            except Unavailable:
                pass
            except InputError as error:
                raise NotCarried(error.problems[0].message, "Mend it, and import again.") from None
            self._usable.add(key)

    def _name(self, node: Node, check: Check, used: list[str]) -> str:
        first = re.sub(r"\W+", "_", str(node["metric"].value or "")).strip("_") or re.sub(r"\W", "_", _type_of(node))
        first = "case_bleu" if first == "bleu" else first
        names = itertools.chain([first], (f"{first}_{number}" for number in itertools.count(2)))
        return next(
            name for name in names if name not in used and self.kinds.setdefault(name, check.metric) == check.metric
        )


def passages_in(test: Test) -> list[str]:
    context = test.variables.get("context")
    passages: list[Any] = context if isinstance(context, list) else [context]
    return passages if all(isinstance(each, str) and each.strip() for each in passages) else []


def _type_of(node: Node) -> str:
    if not isinstance(node.value, dict) or not isinstance(node.value.get("type"), str):
        raise node.error("an assertion needs a `type`", "Write it as {type: contains, value: ...}.")
    return str(node.value["type"])
