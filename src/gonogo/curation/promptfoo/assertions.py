"""One assertion, as the metric that means the same, or the nearest one and how it differs."""

import functools
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from gonogo.core import jsonio
from gonogo.curation.promptfoo import patterns
from gonogo.curation.promptfoo.filling import as_javascript
from gonogo.curation.promptfoo.notes import NotCarried
from gonogo.curation.promptfoo.sources import texts_in

_DRAFT = "http://json-schema.org/draft-07/schema#"
_OWN_PROMPT = "the judge gets gonogo's prompt, so its verdicts can differ"
_RETUNE = "Check the threshold against a run."
_ITEM = re.compile(r'[\s,]*+(?:"((?:\\["\\]|""|[^"])*+)"|([^,]++))')


@dataclass(frozen=True)
class Assertion:
    type: str
    negated: bool
    value: Any
    threshold: float | None

    def text(self, may_be_empty: bool = False) -> str:
        if self.value is None or isinstance(self.value, dict | list) or not (may_be_empty or self.value != ""):
            raise NotCarried("its value must be text", "Give it a `value`.")
        return as_javascript(self.value)

    def texts(self) -> list[str]:
        if isinstance(self.value, list) and self.value:
            return [as_javascript(item) for item in self.value]
        return [self.text()]

    def limit(self, default: float | None = None) -> float:
        if (limit := default if self.threshold is None else self.threshold) is None:
            raise NotCarried("it has no threshold", "Give it a `threshold`.")
        if self.negated:
            raise NotCarried("a graded metric's threshold cannot be turned round", "Use a `ceiling` or `floor` gate.")
        return limit


@dataclass(frozen=True)
class Check:
    metric: str
    options: dict[str, Any]
    differs: str = ""
    """Empty if the meaning is the same."""
    fix: str = ""
    fields: dict[str, Any] = field(default_factory=dict)
    """What the metric reads from the case, such as the reference."""
    part: str = ""
    otherwise: "Check | None" = None
    """For a case whose `fields` another assertion has taken."""


def check_for(assertion: Assertion) -> Check:
    if convert := _CONVERTERS.get(assertion.type):
        return convert(assertion)
    fix = next((fix for types, fix in _INSTEAD.items() if assertion.type in types.split()), _OWN_METRIC)
    is_code = assertion.type in ("javascript", "python", "ruby")
    raise NotCarried("it is code, which is never run" if is_code else "gonogo has no metric that means the same", fix)


def _regex(assertion: Assertion, pattern: str, differs: str = "", ignore_case: bool = False) -> Check:
    flags = {"ignore_case": ignore_case, "negate": assertion.negated}
    return Check("regex", {"pattern": pattern} | {name: True for name, is_set in flags.items() if is_set}, differs)


def _contains(assertion: Assertion) -> Check:
    is_list, wants_any = assertion.type.endswith(("-any", "-all")), assertion.type.endswith("-any")
    ignore_case = assertion.type.startswith("i")
    phrases = assertion.texts() if is_list else [assertion.text()]
    if is_list and isinstance(assertion.value, str):
        items = _ITEM.findall(assertion.value)
        phrases = [bare.strip() or re.sub(r'\\(["\\])|"(")', r"\1\2", quoted) for quoted, bare in items]
    if not phrases:
        raise NotCarried("it lists no phrase", "Give it a `value`.")
    # `contains` wants all of its phrases and `not_contains` none, and both pass over a blank one.
    if not ignore_case and all(map(str.strip, phrases)) and (not is_list or wants_any == assertion.negated):
        options = {"phrases": phrases, "normalize": "none", "whole_words": False}
        return Check("not_contains" if assertion.negated else "contains", options)
    return _regex(assertion, (patterns.any_of if wants_any else patterns.all_of)(phrases), ignore_case=ignore_case)


def _equals(assertion: Assertion) -> Check:
    if isinstance(assertion.value, dict | list):
        return _schema(assertion, {"const": assertion.value}, "none")
    text = assertion.text(may_be_empty=True)
    by_pattern = _regex(assertion, rf"\A{patterns.literal(text)}\Z")
    if assertion.negated or not text.strip():
        return by_pattern
    return Check("exact_match", {"normalize": "none"}, fields={"reference": text}, otherwise=by_pattern)


def _schema(assertion: Assertion, schema: object, wrapping: str, differs: str = "") -> Check:
    if not isinstance(schema, dict):
        raise NotCarried("its value is not a JSON Schema", "Write it as {type: object, properties: ...}.")
    differences = [differs] if differs else []
    if "const" not in schema and re.search(r'"format":"', jsonio.dumps(schema)):
        differences.append("`format` is not checked")
    if assertion.negated:
        if "$ref" in texts_in(schema):
            raise NotCarried("a schema with a $ref cannot be negated", "Add a `json_schema` metric that uses `not`.")
        schema = {"not": schema}
        differences.append("a reply that is not JSON fails, where promptfoo passes it")
    return Check("json_schema", {"wrapping": wrapping, "schema": {"$schema": _DRAFT} | schema}, "; ".join(differences))


def _is_json(assertion: Assertion) -> Check:
    if assertion.value:
        return _schema(assertion, assertion.value, "none")
    return _regex(assertion, patterns.IS_JSON) if assertion.negated else Check("valid_json", {"wrapping": "none"})


def _contains_json(assertion: Assertion) -> Check:
    strict = "only valid JSON counts, where promptfoo also takes {a: 1} or an unclosed object"
    if assertion.value:
        schema = {"type": "object"} | assertion.value if isinstance(assertion.value, dict) else assertion.value
        return _schema(assertion, schema, "prose", f"{strict}; of several values, only the last is checked")
    return _regex(assertion, patterns.HAS_JSON_OBJECT, strict)


def _levenshtein(assertion: Assertion) -> Check:
    text, edits = assertion.text(may_be_empty=True), 5 if assertion.threshold is None else int(assertion.threshold)
    if 0 <= edits <= patterns.MAX_EDITS:
        return _regex(assertion, patterns.within_edits(text, edits))
    if not 0 <= edits < len(text):
        raise NotCarried("its threshold is not under the length of its text", "Use `length`, or a lower threshold.")
    differs = "edits count as a share of the longer text, so a reply longer than the reference may have a few more"
    options = {"threshold": int(assertion.limit()) / len(text)}
    return Check("edit_distance", options, differs, fields={"reference": text})


def _word_count(assertion: Assertion) -> Check:
    value = assertion.value
    least, most = (value.get("min", 0), value.get("max")) if isinstance(value, dict) else (value, value)
    counts = [as_javascript(each) for each in (least, most) if each is not None]
    if least is None or not all(re.fullmatch("[0-9]{1,9}", each) for each in counts):
        raise NotCarried("its value is not a count", "Give a whole number, or `min` and `max`.")
    return _regex(assertion, patterns.word_count(int(least), None if most is None else int(most)))


def _rouge(assertion: Assertion) -> Check:
    differs = "it is ROUGE-1 as F1 here too, but punctuation does not count as words"
    options = {"threshold": assertion.limit(0.75)}
    return Check("rouge", options, differs, _RETUNE, {"reference": assertion.text()}, part="rouge1")


def _bleu(assertion: Assertion) -> Check:
    differs = "BLEU is one figure for many cases here, so the threshold is a floor for the cases that share it"
    return Check("bleu", {"threshold": assertion.limit(0.5)}, differs, _RETUNE, _references(assertion))


def _similar(assertion: Assertion) -> Check:
    differs = "the embeddings come from a local model, whose cosines run differently"
    fix = f"It needs the `local` extra. {_RETUNE}"
    return Check("similarity", {"threshold": assertion.limit(0.75)}, differs, fix, _references(assertion))


def _references(assertion: Assertion) -> dict[str, Any]:
    texts = assertion.texts()
    return {"reference": texts if len(texts) > 1 else texts[0]}


def _rubric(assertion: Assertion) -> Check:
    is_data = isinstance(assertion.value, dict | list) and assertion.value
    criterion = jsonio.as_text(assertion.value) if is_data else assertion.text()
    if assertion.type.endswith("factuality"):
        criterion = f"The reply does not disagree with this answer, though it may say more or less: {criterion}"
    if assertion.negated:
        criterion = f"The reply does not meet this requirement: {criterion}"
    has_threshold = assertion.threshold is not None or assertion.type == "g-eval"
    differs = _OWN_PROMPT + "; it says pass or fail, so there is no threshold" * has_threshold
    return Check("rubric", {"criterion": criterion}, differs, "Read a sample of the judge's reasons.")


def _graded(metric: str, assertion: Assertion) -> Check:
    threshold = assertion.limit(0)
    fields = {"reference": assertion.text()} if metric == "context_recall" else {}
    fix = _RETUNE if threshold else "With no threshold any score passes, as in promptfoo: set one."
    return Check(metric, {"threshold": threshold}, _OWN_PROMPT, fix, fields)


def _refusal(assertion: Assertion) -> Check:
    differs = "gonogo's own rules read the reply, and an empty one fails"
    differs += "; so does one that only asks back, escalates or abstains" * assertion.negated
    return Check("behavior", {}, differs, fields={"behavior": "answer" if assertion.negated else "refuse"})


_CONVERTERS: dict[str, Callable[[Assertion], Check]] = {
    **{f"{case}contains{many}": _contains for case in ("", "i") for many in ("", "-any", "-all")},
    **dict.fromkeys(
        ("llm-rubric", "model-graded-closedqa", "g-eval", "factuality", "model-graded-factuality"), _rubric
    ),
    "equals": _equals,
    "starts-with": lambda each: _regex(each, rf"\A{patterns.literal(each.text())}"),
    "regex": lambda each: _regex(each, patterns.from_javascript(each.text())),
    "is-json": _is_json,
    "contains-json": _contains_json,
    "levenshtein": _levenshtein,
    "word-count": _word_count,
    "rouge-n": _rouge,
    "bleu": _bleu,
    "similar": _similar,
    "similar:cosine": _similar,
    "answer-relevance": functools.partial(_graded, "answer_relevance"),
    "context-faithfulness": functools.partial(_graded, "faithfulness"),
    "context-recall": functools.partial(_graded, "context_recall"),
    "is-refusal": _refusal,
    "latency": lambda each: Check("latency", {"threshold": each.limit() / 1000}),
    "cost": lambda each: Check("cost", {"threshold": each.limit()}),
}

_OWN_METRIC = "Write it as a Python function, and name that under the suite's `metrics`."
_INSTEAD = {
    "javascript python ruby webhook classifier pi guardrails finish-reason search-rubric agent-rubric": _OWN_METRIC,
    "is-xml contains-xml is-html contains-html is-sql contains-sql": _OWN_METRIC,
    "skill-used trace-error-spans trace-span-count trace-span-duration": _OWN_METRIC,
    "gleu meteor": "The nearest metric is `chrf`.",
    "context-relevance": "The nearest metric is `context_precision`.",
    "conversation-relevance": "The nearest metric is `answer_relevance`.",
    "moderation": "The nearest metric is `safety`.",
    "perplexity perplexity-score": "The nearest metric is `token_uncertainty`.",
    "select-best max-score": "Run each candidate, then use `gonogo compare`.",
    "tool-call-f1": "The nearest metric is `expected_tools`.",
    "is-valid-openai-tools-call is-valid-openai-function-call is-valid-function-call": "Use `tool_arguments`.",
}
TYPES = frozenset(_CONVERTERS).union(*map(str.split, _INSTEAD))
