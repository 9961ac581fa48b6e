"""What the metrics of generated inputs share: reading the case, and telling whose fault a failure is."""

import asyncio
import re
from collections.abc import Callable
from typing import Any

from gonogo.core.case import Case
from gonogo.core.score import Score
from gonogo.metrics.code.assertions import Assertions
from gonogo.metrics.code.case_tests import BadTests, CaseTests, entry_point_of, prompt_of, tests_of
from gonogo.metrics.code.demonstration import without_demonstration
from gonogo.metrics.code.harness import SOLUTION
from gonogo.metrics.code.outcomes import Outcome, mishap, violation
from gonogo.metrics.code.reading.program import check_length
from gonogo.metrics.code.running import Sandboxed
from gonogo.metrics.code.trial import main_function
from gonogo.text.code_in_text import MAX_CHARACTERS, names_bound, parse, python_in, stub_in
from gonogo.text.printable import one_line

NO_INPUTS = "there is nothing to make inputs from: give the case tests, an `input_generator`, or type hints"
_TESTS = ("test", "test_list", "tests")


class OnGeneratedInputs(Sandboxed):
    seed: int = 0
    """Another gives other inputs."""

    async def _run(
        self, function: Callable[[Any, Any], Any], case: Case, reply: str, reference: str | None, **options: object
    ) -> dict[str, Any] | Score:
        """What the function returned, or the failing score of a solution that kept it from returning."""
        job = await asyncio.to_thread(_job, case, reply, reference)
        if isinstance(job, Outcome):
            return _failure(job)
        job |= options | {"seed": self.seed, "seconds": self.timeout}
        finished = await self.sandbox.call(function, job, limits=self.limits)
        last: dict[str, str] = next((each for each in reversed(finished.reports) if "running" in each), {})
        broken = violation(finished, self.limits)
        if finished.returned and not broken:
            if "fault" in finished.value:
                raise BadTests(one_line(finished.value["fault"]))
            return dict(finished.value)
        broken = broken or mishap(finished, self.limits, SOLUTION)
        if last.get("running") != "solution" and not finished.returned:
            raise BadTests(f"the reference, the tests or the generator failed: {one_line(broken.detail)}")
        return _failure(broken.during(None if finished.returned else last.get("on")))


def reference_of(case: Case) -> str | None:
    """The reference solution, if the case has one. An answer in words, or a SQL query, is none."""
    given = case.get("canonical_solution") or (case.get("code") if case.has("test_list") else None)  # MBPP's
    if isinstance(given, str) and given.strip():
        return given
    return next((each for each in case.references if re.search(r"\b(?:def \w+ ?\(|lambda\b|return\b)", each)), None)


def _failure(outcome: Outcome) -> Score:
    return Score(passed=False, reason=outcome.reason, evidence=outcome.evidence())


def _job(case: Case, reply: str, reference: str | None) -> dict[str, Any] | Outcome:
    check_length(reply)
    tests = tests_of(case) if any(map(case.has, _TESTS)) else CaseTests(entry_point_of(case))
    assertions = Assertions(tests.source) if tests.source else None
    stub = stub_in(prompt_of(case), tests.entry_point)
    name = tests.entry_point or (stub.name if stub else None)
    wanted = [name] if name else assertions.wanted if assertions else []
    generator = case.get("input_generator") or ""
    if not isinstance(generator, str):
        raise BadTests("`input_generator` must be Python code, as text")
    if reference is not None:
        if len(reference) > MAX_CHARACTERS:
            raise BadTests(f"the reference has more than {MAX_CHARACTERS:,} characters")
        reference = python_in(reference, wanted, stub)
        try:
            name = name or _function_in(reference, wanted)
            parse(reference)
        except SyntaxError as error:
            raise BadTests(f"the reference is not valid Python: {error.msg} (line {error.lineno})") from None
        if not name:
            raise BadTests("the reference defines no function")
    solution = python_in(reply, [name] if name else wanted, stub)
    try:
        own_name = _function_in(solution, [name] if name else wanted)
    except SyntaxError as error:
        return Outcome("compile_error", error.msg, line=error.lineno)
    if not own_name:
        return Outcome("missing_symbol", "the reply holds no function")
    return {
        "solution": without_demonstration(solution, parse(solution), [own_name]),
        "reference": reference,
        "entry_point": name or own_name,
        # If nothing told the model what to call its function, any name will do.
        "solution_entry": (name or own_name) if wanted else own_name,
        "tests": tests.source,
        "runners": assertions.runners if assertions else [],
        "calls": [(call.args, call.kwargs) for call in tests.calls],
        "generator": generator,
    }


def _function_in(source: str, wanted: list[str]) -> str | None:
    tree = parse(source)
    defined = names_bound(tree)
    named = [name for name in wanted if name in defined]
    main = main_function(tree)
    return named[0] if named and main not in named else main
