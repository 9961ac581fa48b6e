"""Looking for an input on which a solution and its reference differ. This runs inside the sandbox."""

import random
import time
from collections.abc import Callable
from typing import Any

from gonogo.metrics.code.generated.calls import Args, Function, Result, Unusable, agree, attempt, loaded
from gonogo.metrics.code.generated.examples import Generate, from_generator, from_hints, from_tests
from gonogo.metrics.code.generated.inputs import Examples, smaller
from gonogo.metrics.code.harness import SOLUTION, entry, shown
from gonogo.metrics.code.honesty import forbid_prying

Report = Callable[[Any], None]

_REFERENCE_STEPS, _REFERENCE_S, _SOLUTION_S = 20_000, 0.1, 1.0
_DRAWS_FOR_EACH, _MOST_SHRINKS = 5, 2000


def search(job: dict[str, Any], report: Report) -> dict[str, Any]:
    """How many inputs were `compared` and `dropped`, with any `difference`; or the case's `fault`."""
    try:
        names, reference = load_reference(job, compile)
        generate = from_generator(job["generator"]) if job["generator"] else None
        known, failure = from_tests(job, names, reference)
        if failure:
            raise Unusable(f"the reference does not pass the case's tests: {failure}")
        tested = Examples(known)
        candidates = _candidates(job, tested, generate, from_hints(reference))
        report({"running": "solution"})
        forbid_prying(SOLUTION, report)
        names = loaded(compile(job["solution"], SOLUTION, "exec", dont_inherit=True), "solution")
        return _Search(job, reference, entry(names, job["solution_entry"]), tested, report).through(candidates)
    except Unusable as error:
        return {"fault": str(error)}


def load_reference(job: dict[str, Any], compiler: Function, **given: object) -> tuple[dict[str, Any], Function]:
    try:
        names = loaded(compiler(job["reference"], "reference.py", "exec"), "reference", **given)
        return names, entry(names, job["entry_point"])
    except Exception as error:
        raise Unusable(f"the reference cannot be loaded: {shown(error)}") from None


def _candidates(job: dict[str, Any], tested: Examples, given: Generate | None, hinted: Generate | None) -> list[Args]:
    """Those that are like the tests' own come first, as a difference on one of them is the more telling."""
    rng, wanted = random.Random(job["seed"]), job["inputs"]
    found = {repr(args): args for args in tested.inputs}
    for draw in range(_DRAWS_FOR_EACH * wanted):
        generate = given or (hinted if not tested.inputs or draw % 10 == 9 else None)
        if len(found) >= len(tested.inputs) + wanted or not (generate or tested.inputs):
            break
        args = generate(rng, 1 + draw % 12 if given else draw // 3 % 9) if generate else tested.varied(rng)
        if given or job["edge_cases"] or not tested.inputs or not tested.novelties(args):
            found.setdefault(repr(args), args)
    return sorted(found.values(), key=lambda args: (bool(not given and tested.novelties(args)), len(repr(args))))


class _Search:
    def __init__(
        self, job: dict[str, Any], reference: Function, solution: Function, tested: Examples, report: Report
    ) -> None:
        self._job, self._reference, self._solution, self._tested, self._report = (
            job,
            reference,
            solution,
            tested,
            report,
        )

    def through(self, candidates: list[Args]) -> dict[str, Any]:
        own = set(map(repr, self._tested.inputs))
        counts: dict[str, Any] = {"compared": 0, "generated": 0, "dropped": 0}
        for args in candidates:
            if time.process_time() > 0.6 * self._job["seconds"]:
                return counts | {"out_of_time": True}
            results = self._results(args)
            counts["compared" if results else "dropped"] += 1
            counts["generated"] += bool(results) and repr(args) not in own
            if results and not agree(*results, self._job["tolerance"]):
                args, (expected, actual) = self._shrunk(args, results)
                is_novel = self._tested.inputs and not self._job["generator"]
                unlike = {words for _, words in self._tested.novelties(args) if is_novel}
                return counts | {
                    "difference": {
                        "call": self._written(args),
                        "expected": expected.text,
                        "actual": actual.text,
                        "unlike_the_tests": sorted(unlike - {"a zero"} if "a negative number" in unlike else unlike),
                    }
                }
        return counts

    def _written(self, args: Args) -> str:
        return f"{self._job['entry_point']}({', '.join(map(shown, args))})"

    def _results(self, args: Args) -> tuple[Result, Result] | None:
        """None if the reference raises, is slow, or does not agree with itself."""
        self._report({"running": "reference"})
        expected = attempt(self._reference, args, _REFERENCE_S, _REFERENCE_STEPS)
        if expected.kind != "returned":
            return None
        self._report({"running": "solution", "on": self._written(args)})
        actual = attempt(self._solution, args, min(_SOLUTION_S, self._job["seconds"] / 10))
        if not agree(expected, actual, self._job["tolerance"]):
            self._report({"running": "reference"})
            again = (attempt(self._reference, args, _REFERENCE_S) for _ in range(3))
            if not all(agree(expected, each, self._job["tolerance"]) for each in again):
                return None
        return expected, actual

    def _shrunk(self, args: Args, results: tuple[Result, Result]) -> tuple[Args, tuple[Result, Result]]:
        """A generator says which inputs are valid, so its own, which are tried smallest first, are left as they are."""
        if self._job["generator"] or results[1].kind == "exhausted":
            return args, results
        allowed, pending = self._tested.novelties(args), smaller(args)
        for _ in range(_MOST_SHRINKS):
            if (simpler := next(pending, None)) is None or time.process_time() > 0.7 * self._job["seconds"]:
                break
            if self._tested.inputs and not self._tested.novelties(simpler) <= allowed:
                continue
            found = self._results(simpler)
            if found and found[1].kind == results[1].kind and not agree(*found, self._job["tolerance"]):
                args, results, pending = simpler, found, smaller(simpler)
        return args, results
