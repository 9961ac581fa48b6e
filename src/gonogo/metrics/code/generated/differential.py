"""Differential testing against a reference solution."""

from pydantic import Field

from gonogo.core.case import Case
from gonogo.core.errors import count, listing
from gonogo.core.output import Output
from gonogo.core.score import Score
from gonogo.metrics.base import Metric
from gonogo.metrics.code.case_tests import BadTests
from gonogo.metrics.code.generated.search import search
from gonogo.metrics.code.generated.task import NO_INPUTS, OnGeneratedInputs, reference_of
from gonogo.metrics.code.outcomes import clipped
from gonogo.text.printable import one_line


class CodeDifferential(OnGeneratedInputs, Metric):
    """Whether the Python function in the reply gives what the reference solution gives, on generated inputs."""

    needs = ("canonical_solution|reference",)
    misleads = (
        "A difference is not always a bug: the input may be one that the task rules out, several answers may be right, "
        "or the reference may be wrong. Read the counterexample. Finding none does not prove that there is none."
    )

    inputs: int = Field(default=200, ge=1, le=10_000)
    """How many to generate, besides the tests' own."""
    edge_cases: bool = True
    """Whether to try kinds of input that the tests never show, such as an empty list or a negative number."""
    tolerance: float = Field(default=1e-6, ge=0, lt=1)
    """How far a float may be off, as a share of itself."""

    def lacks(self, case: Case) -> str | None:
        return None if reference_of(case) else "the case has no reference solution in Python"

    async def score(self, case: Case, output: Output) -> Score:
        options = {"inputs": self.inputs, "edge_cases": self.edge_cases, "tolerance": self.tolerance}
        found = await self._run(search, case, output.text, reference_of(case), **options)
        if isinstance(found, Score):
            return found
        evidence = {key: found[key] for key in ("compared", "dropped")}
        if difference := found.get("difference"):
            call, expected, actual = (difference[key] for key in ("call", "expected", "actual"))
            reason = f"{one_line(call, 160)}: expected {one_line(expected, 120)}, got {one_line(actual, 120)}"
            if unlike := difference["unlike_the_tests"][:10]:
                reason += f"; no test has {listing(unlike, 3)} there, so check that the task allows it"
            evidence |= difference | {"call": clipped(call, 1000), "unlike_the_tests": unlike}
            return Score(passed=False, reason=reason, evidence=evidence)
        if found["dropped"] and not found["compared"]:
            raise BadTests(f"the reference raised, or was too slow, on each of {count(found['dropped'], 'input')}")
        if not found["generated"]:
            return Score.skip("no input beyond the tests' own could be compared" if found["compared"] else NO_INPUTS)
        early = ", after which the time was up" if found.get("out_of_time") else ""
        reason = f"no difference on {count(found['compared'], 'input')}{early}"
        return Score(passed=True, reason=reason, evidence=evidence)
