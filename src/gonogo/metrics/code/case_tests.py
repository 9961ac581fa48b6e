"""Reading a case's tests, in the layouts of HumanEval and MBPP and in our own."""

from dataclasses import dataclass, field
from typing import Any

from gonogo.core import jsonio
from gonogo.core.case import Case
from gonogo.core.errors import CallError
from gonogo.text.code_in_text import MAX_CHARACTERS

MAX_TESTS = 1000
METHOD = "Solution()."
"""What datasets of LeetCode's problems put before an entry point."""
_SHAPES = "an assert statement, {args, expected} or {stdin, stdout}"


class BadTests(CallError):
    """The fault is the case's and not the answer's, so it is an error and not a score."""

    def __init__(self, message: str) -> None:
        super().__init__("tests", message)


@dataclass(frozen=True)
class Call:
    args: list[Any]
    kwargs: dict[str, Any]
    expected: Any


@dataclass(frozen=True)
class Exchange:
    stdin: str
    stdout: str


@dataclass
class CaseTests:
    entry_point: str | None
    source: str = ""
    """The tests that are Python code, after their imports and set-up."""
    calls: list[Call] = field(default_factory=list)
    exchanges: list[Exchange] = field(default_factory=list)


def entry_point_of(case: Case) -> str | None:
    entry_point = case.get("entry_point") or None
    name = entry_point.strip().removeprefix(METHOD) if isinstance(entry_point, str) else ""
    if entry_point is not None and not name.isidentifier():
        raise BadTests(f"`entry_point` must be a function's name, not {entry_point!r:.60}")
    return name or None


def tests_of(case: Case) -> CaseTests:
    tests = CaseTests(entry_point_of(case))
    items = [(key, item) for key in ("test", "test_list", "tests") for item in _listed(case.get(key))]
    if len(items) > MAX_TESTS:
        raise BadTests(f"the case has {len(items):,} tests; the most is {MAX_TESTS:,}")
    code = []
    for key, item in items:
        if isinstance(item, str):
            code.append(item)
        elif _has_keys(item, {"args", "expected"}) or _has_keys(item, {"kwargs", "expected"}, "args"):
            tests.calls.append(_call(item))
        elif _has_keys(item, {"stdout"}, "stdin"):
            tests.exchanges.append(Exchange(*(_stream(item.get(name, "")) for name in ("stdin", "stdout"))))
        else:
            raise BadTests(f"each item of `{key}` must be {_SHAPES}, not {jsonio.as_text(item):.60}")
    if code:
        setup = [str(item) for key in ("test_imports", "test_setup_code") for item in _listed(case.get(key))]
        tests.source = "\n".join(each.rstrip() for each in setup + code).replace("\r\n", "\n").replace("\r", "\n")
    if len(tests.source) > 10 * MAX_CHARACTERS:
        raise BadTests(f"the tests have {len(tests.source):,} characters; the most is {10 * MAX_CHARACTERS:,}")
    if not (code or tests.calls or tests.exchanges):
        raise BadTests("the case's tests are empty")
    return tests


def prompt_of(case: Case) -> str:
    """The text that may hold a signature, imports and helpers."""
    given = case.metadata.get("prompt") or case.input
    if isinstance(given, list) and given and isinstance(given[-1], dict):
        given = given[-1].get("content")
    elif isinstance(given, dict):
        given = given.get("prompt")
    return given if isinstance(given, str) and len(given) <= MAX_CHARACTERS else ""


def _listed(value: object) -> list[Any]:
    """A table's cell holds a list as JSON."""
    value = jsonio.parsed(value)
    items = value if isinstance(value, list) else [value]
    return [item for item in items if item is not None and not (isinstance(item, str) and not item.strip())]


def _has_keys(item: object, required: set[str], *optional: str) -> bool:
    return isinstance(item, dict) and required <= item.keys() <= {*required, *optional}


def _call(item: dict[str, Any]) -> Call:
    args, kwargs = item.get("args", []), item.get("kwargs", {})
    if not isinstance(args, list) or not isinstance(kwargs, dict):
        raise BadTests("a test's `args` must be a list, with an item for each argument, and its `kwargs` an object")
    return Call(*jsonio.plain([args, kwargs, item["expected"]]))


def _stream(value: object) -> str:
    return "".join(f"{jsonio.as_text(line)}\n" for line in value) if isinstance(value, list) else jsonio.as_text(value)
