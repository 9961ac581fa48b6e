"""Running generated code against a case's tests."""

import asyncio
from pathlib import Path
from typing import ClassVar

from pydantic import Field

from gonogo.core.case import Case
from gonogo.core.output import Output
from gonogo.core.score import MetricInfo, Scale, Score
from gonogo.metrics.base import Metric, Scores
from gonogo.metrics.code.outcomes import FAILURES, clipped
from gonogo.metrics.code.trial import Trial
from gonogo.metrics.patient import Patient
from gonogo.sandbox import Limits, Sandbox, find_sandbox
from gonogo.sandbox.job import MB
from gonogo.text.code_in_text import MAX_CHARACTERS

SAVED_CHARACTERS = 6000
_SEVERAL = (
    "the output is a list of samples; give each a row of its own with the problem's id, and join them with "
    "`gonogo dataset convert PROBLEMS NEW --outputs SAMPLES`"
)


class Sandboxed(Patient):
    """The options and the sandbox of a metric that runs code. Mix it in before the kind of metric."""

    suite_only: ClassVar[tuple[str, ...]] = ("unsafe", "memory")
    # Not `test_list`, which MBPP's prompt shows.
    withheld = ("test", "tests", "challenge_test_list", "expected_rows", "canonical_solution", "code")

    timeout: float = Field(default=10, gt=0, le=600)
    """Seconds of CPU time for one program. One that waits is stopped after twice that and a second."""
    memory: int = Field(default=1024, ge=64, le=2**20)
    """Megabytes for one program."""
    unsafe: bool = False
    """If this machine has no sandbox, run the code anyway, with all of your rights, files and network."""

    @property
    def sandbox(self) -> Sandbox:
        return find_sandbox(unsafe=self.unsafe)

    @property
    def limits(self) -> Limits:
        return Limits(seconds=self.timeout, memory=self.memory * MB)

    def prepare(self, folder: Path) -> None:
        find_sandbox(unsafe=self.unsafe)

    def info(self) -> MetricInfo:
        """Without `unsafe`: it does not make runs incomparable, and a run file must not be able to grant it."""
        info = super().info()
        return info.model_copy(update={"options": {k: v for k, v in info.options.items() if k != "unsafe"}})


class CodeTests(Sandboxed, Metric):
    """Whether the Python code in the reply passes the case's tests, run in a sandbox."""

    needs = ("test|test_list|tests",)
    parts = {"": Scale(), **dict.fromkeys(FAILURES, Scale(better="lower"))}
    misleads = (
        "Weak tests pass wrong code, and a model may have seen a public benchmark. Tests that are Python code share "
        "a process with the solution, so code written to defeat this harness can pass them."
    )

    def lacks(self, case: Case) -> str | None:
        lack = super().lacks(case)
        if lack and not case.input and case.output:
            return f"{lack} (to join samples to their problems: gonogo dataset convert PROBLEMS NEW --outputs SAMPLES)"
        return lack

    async def score(self, case: Case, output: Output) -> Scores:
        if isinstance(output.data, list) and output.data and all(isinstance(each, str) for each in output.data):
            return Score.error("several_samples", _SEVERAL)
        if len(output.text) > MAX_CHARACTERS:
            return Score.error("too_long", f"the reply has more than {MAX_CHARACTERS:,} characters")
        trial = await asyncio.to_thread(Trial, case, output.text)
        outcome = await trial.outcome(self.sandbox, self.limits)
        passed = outcome.kind == "passed"
        own = Score(
            passed=passed,
            reason="every test passed" if passed else outcome.reason,
            evidence=outcome.evidence() | {"code": clipped(trial.code, SAVED_CHARACTERS)},
        )
        return {"": own} | {kind: Score(value=float(kind == outcome.kind)) for kind in FAILURES}

    def failed(self, case: Case, reason: str) -> Scores:
        """There was no code, so it had none of the outcomes."""
        return {"": Score(passed=False, reason=reason)} | dict.fromkeys(FAILURES, Score.skip(reason))
