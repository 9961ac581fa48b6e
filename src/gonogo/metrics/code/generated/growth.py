"""How a function's time and memory grow with the size of its input."""

import math
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from pydantic import model_validator

from gonogo.core.case import Case
from gonogo.core.output import Output
from gonogo.core.score import Scale, Score
from gonogo.metrics.base import Metric, Scores
from gonogo.metrics.code.generated.measuring import measure
from gonogo.metrics.code.generated.task import NO_INPUTS, OnGeneratedInputs, reference_of
from gonogo.text.printable import one_line

Bound = Literal["1", "log n", "n", "n log n", "n^2", "n^3"]

MARGIN = 0.45
"""By how much an exponent may pass its bound: more than a logarithm adds, and less than a square root."""
_LEAST = {"time": 16, "space": 1024}  # less than this is overhead, whose ratios mean nothing
_BOUNDS: dict[str, Callable[[int], float]] = {
    "1": lambda n: 1,
    "log n": math.log2,
    "n": lambda n: n,
    "n log n": lambda n: n * math.log2(n),
    "n^2": lambda n: n**2,
    "n^3": lambda n: n**3,
}
_EXPONENT = Scale(low=0, high=None, better="lower")
_COLUMNS = {"time": 1, "space": 2}


class CodeGrowth(OnGeneratedInputs, Metric):
    """Whether the function's steps and memory grow no faster with its input than a bound, or than the reference's."""

    needs = ("input_generator|test|test_list|tests|entry_point|canonical_solution",)
    parts = {"": Scale(), "time": _EXPONENT, "space": _EXPONENT}
    misleads = (
        "It does not look at the answers, so wrong code may be quick. Random inputs are seldom the worst case. Work "
        "inside compiled libraries, regular expressions and huge integers is not counted, nor is a factor of log n."
    )

    time: Bound | None = None
    """The most that the steps may grow. With neither bound, the reference's steps are the bound."""
    space: Bound | None = None
    """The most that the peak of memory may grow, the input apart."""

    @model_validator(mode="after")
    def _has_no_threshold(self) -> "CodeGrowth":
        if self.threshold is not None:
            raise ValueError("give `time` or `space` a bound instead of a threshold")
        return self

    def lacks(self, case: Case) -> str | None:
        return None if reference_of(case) else super().lacks(case)

    async def score(self, case: Case, output: Output) -> Scores:
        has_bound = self.time or self.space
        found = await self._run(measure, case, output.text, None if has_bound else reference_of(case))
        if isinstance(found, Score):
            return {"": found} | dict.fromkeys(_COLUMNS, Score.skip(found.reason or ""))
        if not found:
            return Score.skip(f"{NO_INPUTS}, with a collection, a text or an integer among the arguments")
        own = found["solution"]
        if not _can_tell(own):
            why = one_line(own.get("error", "it is too slow even on the smallest inputs"), 200)
            return Score.skip(f"it could not be measured: {why}; an `input_generator` can give it valid inputs")
        growths = {part: _growth(own, part) for part in _COLUMNS}
        scores = {part: Score(value=each.exponent, reason=f"it grows as {each}") for part, each in growths.items()}
        limits = {
            part: (_between(growths[part].sizes, _BOUNDS[bound]), f"the bound is {bound}")
            for part, bound in (("time", self.time), ("space", self.space))
            if bound
        }
        if "reference" in found and _can_tell(found["reference"]):
            theirs = _growth(found["reference"], "time")
            limits["time"] = (theirs.exponent, f"the reference's as {theirs}")
        if not limits:
            why = "the reference could not be measured" if "reference" in found else "the case has no reference"
            return scores | {"": Score.skip(f"there is no bound: {why}, and `time` and `space` are not set")}
        over = {part: each for part, each in limits.items() if growths[part].exponent > each[0] + MARGIN}
        said = (f"its {part} grows as {growths[part]}, and {words}" for part, (_, words) in (over or limits).items())
        evidence = {
            who: [dict(zip(("size", "steps", "bytes"), each, strict=True)) for each in _points(series)[-4:]]
            for who, series in found.items()
        }
        return scores | {"": Score(passed=not over, reason="; ".join(said), evidence=evidence)}


class Growth(NamedTuple):
    exponent: float
    sizes: tuple[int, int]

    def __str__(self) -> str:
        return f"n^{self.exponent:.1f} up to size {self.sizes[1]:,}"


def _can_tell(series: dict[str, Any]) -> bool:
    return "error" not in series and len(series["points"]) > 1


def _points(series: dict[str, Any]) -> list[list[int]]:
    return [*series["points"], *([series["cut"]] if "cut" in series else [])]


def _growth(series: dict[str, Any], part: str) -> Growth:
    """From a quarter of the largest size up to it. A call that was cut short counts if even its part grew faster."""
    found = []
    for points in [series["points"], _points(series)] if part == "time" else [series["points"]]:
        amounts = {point[0]: max(point[_COLUMNS[part]], _LEAST[part]) for point in points}
        sizes = points[-3:][0][0], points[-1][0]
        found.append(Growth(round(max(0.0, _between(sizes, amounts.__getitem__)), 2), sizes))
    return max(found)


def _between(sizes: tuple[int, int], amount: Callable[[int], float]) -> float:
    small, large = sizes
    return math.log(amount(large) / amount(small), large / small)
