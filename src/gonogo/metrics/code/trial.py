"""One reply against one case's tests."""

import ast
import json
import math
import re
from dataclasses import replace
from typing import Any

from gonogo.core.case import Case
from gonogo.metrics.code import harness
from gonogo.metrics.code.assertions import Assertions
from gonogo.metrics.code.case_tests import BadTests, Call, Exchange, prompt_of, tests_of
from gonogo.metrics.code.demonstration import without_demonstration
from gonogo.metrics.code.harness import SOLUTION, TESTS
from gonogo.metrics.code.outcomes import Outcome, mishap, violation
from gonogo.sandbox import Finished, Limits, Sandbox
from gonogo.sandbox.inside.program import FILE_NAME
from gonogo.text.code_in_text import names_bound, names_used, parse, python_in, stub_in

FLOAT_TOLERANCE = 1e-6


class Trial:
    """Making one reads the tests and finds the code, which takes CPU time but runs nothing."""

    def __init__(self, case: Case, reply: str) -> None:
        self._tests = tests = tests_of(case)
        self._assertions = assertions = Assertions(tests.source) if tests.source else None
        wanted = [tests.entry_point] if tests.entry_point else assertions.wanted if assertions else []
        needs_function = bool(tests.calls or (assertions and "check" in assertions.runners))
        stub = stub_in(prompt_of(case), tests.entry_point) if assertions or tests.calls else None
        if stub and not tests.entry_point:
            wanted, stub = ([stub.name], stub) if needs_function else (wanted, stub if stub.name in wanted else None)
        self.code = python_in(reply, wanted, stub)
        """What runs."""
        self._entry_point = tests.entry_point or (stub.name if stub else None)
        self._unfit = None
        self._job: dict[str, Any] = {}
        try:
            tree = parse(self.code)
        except SyntaxError as error:
            self._unfit = Outcome("compile_error", error.msg, line=error.lineno)
            tree = ast.Module([], [])
        if assertions:  # whatever the reply, since tests that cannot be compiled are an error
            self._job = assertions.for_harness(wanted, stub.preamble if stub else "", names_bound(tree))
        if self._unfit:
            return
        if needs_function and not self._entry_point:
            self._entry_point = main_function(tree)
        if not tree.body or (needs_function and not self._entry_point):
            self._unfit = Outcome("missing_symbol", f"the reply holds no {'function' if tree.body else 'code'}")
        elif assertions and assertions.needs_a_builtin and not names_bound(tree).intersection(wanted):
            self._unfit = Outcome("missing_symbol", f"the code does not define {' or '.join(wanted)}")
        elif not tests.exchanges:
            functions = [self._entry_point] if self._entry_point else wanted
            self.code = without_demonstration(self.code, tree, functions, assertions.free if assertions else ())

    async def outcome(self, sandbox: Sandbox, limits: Limits) -> Outcome:
        """That of the first test to fail."""
        failure = self._unfit
        if not failure and self._assertions:
            failure = await self._run_assertions(self._assertions, sandbox, limits)
        if not failure and self._tests.calls:
            failure = await self._run_calls(self._tests.calls, sandbox, limits)
        for exchange in self._tests.exchanges:
            failure = failure or await self._run_exchange(exchange, sandbox, limits)
        return failure or Outcome("passed")

    async def _run_assertions(self, assertions: Assertions, sandbox: Sandbox, limits: Limits) -> Outcome | None:
        job = self._job | {"solution": self.code, "entry_point": self._entry_point}
        finished = await sandbox.call(harness.run_assertions, job, limits=limits)
        said = {key: value for report in finished.reports for key, value in report.items()}
        raised = finished.raised
        frames = raised.frames if raised else []
        line = next((line for file, line in reversed(frames) if file == TESTS), said.get("line"))
        test = assertions.statement_at(line) if line else None
        if found := violation(finished, limits):
            return found.during(None if finished.returned else test)
        if "always_right" in said:
            return Outcome("wrong_answer", "it gave an object that claims to match anything", test)
        if finished.returned and not finished.exceeded:
            if not finished.value:
                raise BadTests(
                    "the tests checked nothing: they need an assert, a `check(candidate)` or a test function"
                )
            return None
        files = {file for file, _ in frames}
        if raised and TESTS in files and SOLUTION not in files:
            if raised.type == "ModuleNotFoundError":
                raise BadTests(f"the tests import {raised.name}, which is not installed")
            if "AssertionError" in raised.bases or raised.type == "Failed":  # the second is pytest's
                words = set(re.findall(r"\w+", test or ""))
                notes = [f"{name} = {text}" for name, text in said.get("variables", {}).items() if name in words]
                values = said.get("values", {})
                detail = "; ".join(filter(None, [*notes, raised.message]))
                return Outcome("wrong_answer", detail, test, values.get("expected"), values.get("actual"))
        return mishap(finished, limits, SOLUTION).during(test)

    async def _run_calls(self, calls: list[Call], sandbox: Sandbox, limits: Limits) -> Outcome | None:
        job = {"solution": self.code, "entry_point": self._entry_point, "calls": [(c.args, c.kwargs) for c in calls]}
        finished = await sandbox.call(harness.run_calls, job, limits=limits)
        results = [report for report in finished.reports if "json" in report]
        is_calling = len(results) < min(len(calls), sum("calling" in report for report in finished.reports))
        unfinished = self._written(calls[len(results)]) if is_calling else None
        if found := violation(finished, limits):
            return found.during(unfinished)
        for call, result in zip(calls, results, strict=False):
            if not _is_expected(result["json"], call.expected):
                return Outcome("wrong_answer", "", self._written(call), harness.shown(call.expected), result["shown"])
        if len(results) == len(calls) and finished.returned and not finished.exceeded:
            return None
        return mishap(finished, limits, SOLUTION).during(unfinished)

    async def _run_exchange(self, exchange: Exchange, sandbox: Sandbox, limits: Limits) -> Outcome | None:
        limits = replace(limits, output=max(limits.output, 2 * len(exchange.stdout.encode())))
        finished = await sandbox.run(self.code, stdin=exchange.stdin, limits=limits)
        failure = violation(finished, limits) or _wrong_exchange(exchange, finished, limits)
        return failure.during(f"stdin {harness.shown(exchange.stdin)}") if failure else None

    def _written(self, call: Call) -> str:
        arguments = [*map(repr, call.args), *(f"{name}={value!r}" for name, value in call.kwargs.items())]
        return f"{self._entry_point}({', '.join(arguments)})"


def main_function(tree: ast.Module) -> str | None:
    """Where nothing names the function: the first that no other calls."""
    functions = [node for node in tree.body if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)]
    functions = [node for node in functions if not re.match(r"main$|test", node.name)] or functions
    helpers = {name for node in functions for name in names_used(node) - {node.name}}
    return next((node.name for node in functions if node.name not in helpers), functions[0].name if functions else None)


def _is_expected(text: str | None, expected: Any) -> bool:
    try:
        return text is not None and _same(json.loads(text), expected)
    except (ValueError, RecursionError, OverflowError):
        return False


def _same(actual: Any, expected: Any) -> bool:
    if isinstance(expected, float) and isinstance(actual, int | float):
        return math.isclose(actual, expected, rel_tol=FLOAT_TOLERANCE, abs_tol=0 if expected else FLOAT_TOLERANCE**2)
    if isinstance(expected, list) and isinstance(actual, list):
        return len(actual) == len(expected) and all(map(_same, actual, expected))
    if isinstance(expected, dict) and isinstance(actual, dict):
        return actual.keys() == expected.keys() and all(_same(actual[key], expected[key]) for key in expected)
    return bool(actual == expected)


def _wrong_exchange(exchange: Exchange, finished: Finished, limits: Limits) -> Outcome | None:
    """A script may end by exiting with 0: its output is what counts."""
    if finished.status or finished.exceeded:
        return mishap(finished, limits, FILE_NAME)
    expected, actual = (
        [line.rstrip() for line in text.rstrip().split("\n")] for text in (exchange.stdout, finished.stdout)
    )
    if expected == actual:
        return None
    same = next((n for n, (a, b) in enumerate(zip(expected, actual, strict=False)) if a != b), None)
    start = min(len(expected), len(actual)) if same is None else same
    wanted, got = [harness.shown("\n".join(lines[start:])) for lines in (expected, actual)]
    return Outcome("wrong_answer", f"from line {start + 1} of the output" if start else "", None, wanted, got)
