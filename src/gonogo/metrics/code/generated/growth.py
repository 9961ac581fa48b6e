"""How a function's time and memory grow with the size of its input."""

import math
from collections.abc import Callable
from typing import Any, Literal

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
_LEAST_BYTES = 2048  # below this, the peak is the measuring's own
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
        own, theirs = _span(found["solution"]), _span(found.get("reference", {"points": []}))
        if not own:
            why = one_line(found["solution"].get("error", "it is too slow even on the smallest input"), 200)
            return Score.skip(f"it could not be measured: {why}; an `input_generator` can give it valid inputs")
        exponents = {part: _exponent(own, part) for part in _COLUMNS}
        scores = {part: Score(value=value, reason=f"it grows as n^{value:.1f}") for part, value in exponents.items()}
        (small, *_), (large, *_) = own
        limits = {
            part: (math.log(_BOUNDS[bound](large) / _BOUNDS[bound](small), large / small), f"the bound is {bound}")
            for part, bound in (("time", self.time), ("space", self.space))
            if bound
        }
        if theirs:
            limits["time"] = (limit := _exponent(theirs, "time"), f"the reference's grows as n^{limit:.1f}")
        if not limits:
            why = "the reference could not be measured" if "reference" in found else "the case has no reference"
            return scores | {"": Score.skip(f"there is no bound: {why}, and `time` and `space` are not set")}
        over = {part: each for part, each in limits.items() if exponents[part] > each[0] + MARGIN}
        reason = "; ".join(
            f"its {part} grows as n^{exponents[part]:.1f} up to size {large:,}, and {words}"
            for part, (_, words) in (over or limits).items()
        )
        evidence = {
            who: [dict(zip(("size", "steps", "bytes"), each, strict=True)) for each in _points(series)]
            for who, series in found.items()
        }
        return scores | {"": Score(passed=not over, reason=reason, evidence=evidence)}


def _points(series: dict[str, Any]) -> list[list[int]]:
    return [*series["points"], *([series["cut"]] if "cut" in series else [])]


def _span(series: dict[str, Any]) -> tuple[list[int], list[int]] | None:
    """The largest size and one a quarter of it. A call that was cut short counts if even its part shows more growth."""
    spans = [(points[-3:][0], points[-1]) for points in (series["points"], _points(series)) if len(points) > 1]
    return max(spans, key=lambda span: _exponent(span, "time"), default=None)


def _exponent(span: tuple[list[int], list[int]], part: str) -> float:
    small, large = (max(point[_COLUMNS[part]], _LEAST_BYTES if part == "space" else 1) for point in span)
    return round(max(0.0, math.log(large / small, span[1][0] / span[0][0])), 2)
