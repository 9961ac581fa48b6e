"""Reading a judge's reply: tolerant of its form, and never of what it means."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from pydantic import ValidationError

from gonogo.core import jsonio
from gonogo.core.errors import count
from gonogo.core.score import UNSURE
from gonogo.judges.prompt import blocks
from gonogo.judges.question import Question, Ruling, Shape, Task, Texts
from gonogo.text.json_in_text import NoJson, json_in_text
from gonogo.text.normalize import fold
from gonogo.text.printable import one_line, quoted

MAX_REASONING = 1500

_HEADING = r"[ \t*#>_-]{0,8}(?:final |my )?verdict[*_]{0,2} ?"
_VERDICT_LAST = re.compile(
    rf"(?i)(?:^|(?<=[\n.!?}}`])){_HEADING}(?:[:=]|:?[*_]{{0,2}}\n{{1,3}})([^\n]{{1,200}})\Z"
    r"|<verdict>([^<]{1,200})</verdict>\Z"
)
_VERDICT_FIRST = re.compile(
    rf"(?i){_HEADING}[:=]([^\n]{{1,200}})\n[\s*#_-]{{0,12}}(?:reason|reasoning|explanation)\W{{1,6}}"
)
_VERDICT_IN_PROSE = re.compile(r"(?i)verdict\W{0,8}(?:(?:is|to|should be)\W{1,8})?(\w{1,40})")
_FORM = re.compile(r"[\s\\\"'*_`]+")
_ECHO = "it only repeats a verdict that stands in the material"


class Unreadable(ValueError):
    """The message says why, in words that the judge can act on."""


def rulings(reply: str, question: Question, texts: Texts, names: Sequence[str]) -> list[Ruling]:
    """One for each name, or one in all if there are no names."""
    reply = reply.strip()
    if not names and (plain := _without_json(reply, question, texts)):
        return [plain]
    value = _own_json(reply, texts)
    if names:
        return [_ruling(each, question) for each in _one_each(value, names)]
    ruling = _ruling(_unwrapped(value, reply, texts), question)
    afterthoughts = map(_label, _VERDICT_IN_PROSE.findall(reply, reply.rfind("}") + 1))
    if any(each != ruling.verdict and each in (*question.verdicts, UNSURE) for each in afterthoughts):
        raise Unreadable("it gives another verdict after the JSON")
    return [ruling]


def written(reply: str, task: Task[Shape], texts: Texts) -> Shape:
    try:
        return task.shape.model_validate(_own_json(reply, texts))
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"])) or "the object"
        raise Unreadable(f"{one_line(where, 80)}: {first['msg'].removeprefix('Value error, ')}") from None


def _without_json(reply: str, question: Question, texts: Texts) -> Ruling | None:
    """A reply that is a bare verdict, or that labels one as its verdict."""
    if labelled := _labelled(reply):
        verdict, reasoning = _verdict(labelled[0], question), labelled[1]
        spellings = [_squashed(f"verdict{sign}{verdict}") for sign in ("", ":", "=", ">")]
        planted = any(each in text for text in (_squashed(t) for _, t in blocks(texts)) for each in spellings)
    elif len(reply) < 100 and _label(reply) in (*question.verdicts, UNSURE):
        verdict, reasoning = _label(reply), ""
        planted = any(len(text) < 100 and _label(text) == verdict for _, text in blocks(texts))
    else:
        return None
    if planted:
        raise Unreadable(_ECHO)
    if question.details or question.grades:
        raise Unreadable("there is no JSON in the reply")
    return Ruling(verdict, one_line(reasoning, MAX_REASONING))


def _labelled(reply: str) -> tuple[str, str] | None:
    """The verdict and the reasoning. A verdict counts if it ends the reply, or opens it and is the only one."""
    last = _VERDICT_LAST.search(reply, max(0, len(reply) - 300))
    if last and "}" not in (said := last[1] or last[2]) and "{" not in said:
        return said, reply[: last.start()]
    first = _VERDICT_FIRST.match(reply)
    if first and "verdict" not in fold(rest := reply[first.end() :]):
        return first[1], rest
    return None


def _unwrapped(value: Any, reply: str, texts: Texts) -> Any:
    """As from {"result": {...}} or [{...}]."""
    inner = list(value.values()) if isinstance(value, dict) else value
    if not (isinstance(inner, list) and len(inner) == 1 and isinstance(inner[0], dict)):
        return value
    if any(_holds(text, inner[0], reply) for _, text in blocks(texts)):
        raise Unreadable(_ECHO)
    return inner[0]


def _own_json(reply: str, texts: Texts) -> Any:
    try:
        value = json_in_text(reply, lenient=True).value
    except NoJson as error:
        raise Unreadable(str(error)) from None
    if value and isinstance(value, dict | list) and any(_holds(text, value, reply) for _, text in blocks(texts)):
        raise Unreadable(_ECHO)
    return value


def _holds(text: str, value: object, reply: str) -> bool:
    """Whether the text has this JSON: as the reply spells its last object, or in any layout."""
    if "{" not in text:
        return False
    last = reply[reply.rfind("{") : reply.rfind("}") + 1]
    spellings = [jsonio.dumps(value), *([last] if _reads_as(last, value) else [])]
    return any(_squashed(spelling) in _squashed(text) for spelling in spellings) or _reads_as(text, value)


def _reads_as(text: str, value: object) -> bool:
    try:
        return bool(json_in_text(text, lenient=True).value == value)
    except NoJson:
        return False


def _one_each(value: Any, names: Sequence[str]) -> list[Any]:
    """By name or by number; from an object, or from a list whose items have an `id`. Never by position."""
    if isinstance(value, dict) and len(value) == 1 and _number_in(next(iter(value))) is None:
        (value,) = value.values()  # wrapped, as in {"verdicts": ...}
    if isinstance(value, list):
        entries = [(item.get("id") if isinstance(item, dict) else None, item) for item in value]
    else:
        entries = list(value.items()) if isinstance(value, dict) else []
    found = {_number_in(key): item for key, item in entries}
    wanted = [_number_in(name) for name in names]
    if len(entries) != len(names) or found.keys() != set(wanted):
        raise Unreadable(f"it must have {count(len(names), 'verdict')}, one for each of {', '.join(names)}")
    return [found[number] for number in wanted]


def _number_in(key: object) -> int | None:
    match = re.fullmatch(r"[A-Za-z_ ]{0,40}(\d{1,6})(?:-[0-9a-f]{12})?", str(key))
    return int(match[1]) if match else None


def _ruling(value: Any, question: Question) -> Ruling:
    if not isinstance(value, Mapping):
        value = {"verdict": value}
    given = {_label(key): item for key, item in value.items()}
    verdict = _verdict(given.get("verdict"), question)
    fields = {name: _words(given.get(name)) for name in question.details}
    fields |= {name: _choice(given.get(name), values, name) for name, values in question.grades.items()}
    return Ruling(verdict, one_line(_words(given.get("reasoning", given.get("reason"))), MAX_REASONING), fields)


def _verdict(given: object, question: Question) -> str:
    if question.ordered and isinstance(given, str):  # "4/5", but never "4/10" on a scale of five
        given = re.sub(rf" ?(?:/|out of|of) ?{len(question.verdicts)}\Z", "", _label(given))
    return _choice(given, [*question.verdicts, UNSURE], "verdict")


def _choice(given: object, allowed: Collection[str], field: str) -> str:
    if given is None:
        raise Unreadable(f'it has no "{field}"')
    if isinstance(given, float) and given.is_integer():
        given = int(given)
    label = _label(jsonio.as_text(given))
    for spelling in (label, label.replace(" ", "_"), label.replace("-", "_")):
        if spelling in allowed:
            return spelling
    raise Unreadable(f"the {field} {quoted(jsonio.as_text(given))} is not one of {', '.join(allowed)}")


def _label(text: str) -> str:
    return fold(text).strip(" \t\n\"'*`").removesuffix(".").strip(" \"'*`")


def _words(value: object) -> str:
    return "" if value is None else jsonio.as_text(value)


def _squashed(text: str) -> str:
    return _FORM.sub("", text).casefold()
