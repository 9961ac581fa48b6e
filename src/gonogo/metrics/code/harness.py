"""What runs a solution inside the sandbox. Every program pays for what this imports, so it imports next to nothing."""

from __future__ import annotations

import builtins
import marshal
import math
import sys

from gonogo.metrics.code.honesty import Pristine, forbid_prying, is_always_right
from gonogo.sandbox.inside.wire import as_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType
    from typing import Any

    Report = Callable[[Any], None]

SOLUTION, TESTS = "solution.py", "tests.py"
WITNESS = "\0witness\0"
"""Stands for the `Witness` among the tests' constants. Under a name, the solution could replace it."""
APART = "'"
"""Ends the name of a function or an import of the tests, if the solution has one of that name too."""

_SHOWN = 300
_BUILTINS = dict(vars(builtins))
_COMPARERS = {"isclose": math.isclose, "fabs": math.fabs}


def run_calls(job: dict[str, Any], report: Report) -> None:
    """Report what each call returns. What it should return never enters the sandbox."""
    function = entry(_load(job["solution"], report), job["entry_point"])
    for args, kwargs in job["calls"]:
        report({"calling": True})
        result = awaited(function(*args, **kwargs))
        if type(result).__module__ == "numpy":
            result = result.tolist()
        try:
            report({"json": as_json(result), "shown": shown(result)})
        except (TypeError, ValueError, RecursionError):
            report({"json": None, "shown": shown(result)})


def run_assertions(job: dict[str, Any], report: Report) -> int:
    """How many checks the tests made. A failure is raised, after a report of the values involved."""
    witness = Witness(report, job["accepts_anything"])
    tests = _with_witness(marshal.loads(job.pop("tests")), witness)
    libraries = Pristine(job["libraries"])
    names = _load(job["solution"], report)
    libraries.restore()
    candidate = entry(names, job["entry_point"]) if job["entry_point"] else None
    if candidate:
        names.setdefault("candidate", candidate)
    if job["helpers"]:
        exec(compile(job["preamble"], "prompt.py", "exec", dont_inherit=True), fresh := dict(names))
        witness.originals |= {name: fresh[name] for name in job["helpers"]}
    try:
        exec(tests, names)
        for name, runner in [(name, names[name]) for name in job["runners"]]:
            if isinstance(runner, type):
                run_class(runner)
            else:
                takes_it = name.removesuffix(APART) == "check" and runner.__code__.co_argcount
                awaited(runner(candidate) if takes_it else runner())
    except AssertionError as error:
        report(witness.testimony(error))
        raise
    return witness.checks


def shown(value: object) -> str:
    try:
        text = repr(value)
    except Exception:
        return f"<{type(value).__name__}>"
    return text if len(text) <= _SHOWN else f"{text[: _SHOWN - 1]}…"


class Witness:
    """The rewritten tests pass their values through this."""

    def __init__(self, report: Report, accepts_anything: bool) -> None:
        self.checks = 0
        self.originals = dict(_BUILTINS)
        self._report = report
        self._accepts_anything = accepts_anything
        self._lines: set[int] = set()
        self._values: dict[str, tuple[str, tuple[object, ...]]] = {}

    def original(self, name: str) -> object:
        return self.originals[name]

    def starting(self, line: int) -> None:
        self.checks += 1
        self._values = {}
        vars(math).update(_COMPARERS)
        if line not in self._lines:  # once only, since it may stand in a long loop
            self._lines.add(line)
            self._report({"line": line})

    def vetted(self, value: object) -> object:
        self.checks += 1
        if not self._accepts_anything and is_always_right(value):
            self._report({"always_right": True})  # in case the tests catch what follows
            self._values["actual"] = "", (value,)
            raise AssertionError
        return value

    def actual(self, value: object, expected: str = "") -> object:
        self._values["actual"] = "", (value,)
        if expected:
            self._values["expected"] = expected, ()
        return self.vetted(value)

    def expected(self, value: object, relation: str) -> object:
        self._values["expected"] = relation, (value,)
        return value if relation.endswith("of ") else self.vetted(value)  # `in` must stay quick on a large set

    def testimony(self, error: AssertionError) -> dict[str, Any]:
        variables, trace = {}, error.__traceback__
        while trace:
            if trace.tb_frame.f_code.co_filename == TESTS:
                variables = trace.tb_frame.f_locals
            trace = trace.tb_next
        plain = [item for item in variables.items() if type(item[1]).__module__ == "builtins" and not callable(item[1])]
        return {
            "values": {key: words + "".join(map(shown, values)) for key, (words, values) in self._values.items()},
            "variables": {name: shown(value) for name, value in plain[-50:] if type(value) is not type(sys)},
        }


def _load(source: str, report: Report) -> dict[str, Any]:
    """As a module, so that what stands under `if __name__ == "__main__"` does not run."""
    module = sys.modules["solution"] = type(sys)("solution")
    vars(module).update(__builtins__=builtins, __file__=SOLUTION)
    code = compile(source, SOLUTION, "exec", dont_inherit=True)
    forbid_prying(SOLUTION, report)
    exec(code, vars(module))
    return vars(module)


def entry(names: dict[str, Any], name: str) -> Any:
    if name in names:
        return names[name]
    if hasattr(names.get("Solution"), name):
        return getattr(names["Solution"](), name)
    raise NameError(f"the code does not define {name}", name=name)


def _with_witness(code: CodeType, witness: Witness) -> CodeType:
    def replaced(constant: object) -> object:
        if isinstance(constant, type(code)):
            return _with_witness(constant, witness)
        return witness if constant == WITNESS else constant

    return code.replace(co_consts=tuple(map(replaced, code.co_consts)))


def awaited(value: Any) -> Any:
    if type(value).__name__ != "coroutine":
        return value
    import asyncio

    return asyncio.run(value)


def run_class(tests: Any) -> None:
    import unittest

    if not issubclass(tests, unittest.TestCase):
        for name in [name for name in vars(tests) if name.startswith("test")]:
            instance = tests()
            if hasattr(instance, "setup_method"):
                instance.setup_method()
            awaited(getattr(instance, name)())
        return
    tests.setUpClass()
    for case in unittest.defaultTestLoader.loadTestsFromTestCase(tests):
        try:
            case.debug()
        except unittest.SkipTest as skip:
            trace = skip.__traceback__
            while trace:
                if trace.tb_frame.f_code.co_filename == SOLUTION:  # a solution may not excuse itself
                    raise
                trace = trace.tb_next
