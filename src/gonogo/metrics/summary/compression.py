"""How much shorter than its source is the summary, and how much of it is copied?"""

from typing import ClassVar, Self

from pydantic import NonNegativeFloat, PositiveFloat, model_validator

from gonogo.core.case import Case
from gonogo.core.errors import count
from gonogo.core.output import Output
from gonogo.core.score import Scale, Score
from gonogo.metrics.base import Scores
from gonogo.metrics.summary.source import EMPTY, OfSummary
from gonogo.text import normalize
from gonogo.text.support import words

COPIED_RUN = 5
"""Words in a row. Names and set phrases are mostly shorter."""


class Compression(OfSummary):
    """The summary's words as a share of the source's, with whether that is `in_bounds`, and how much is `copied`."""

    version = f"1+normalize{normalize.VERSION}"
    inline = True
    scale = Scale(high=None, better=None)
    parts: ClassVar = {"": scale, "in_bounds": Scale(), "copied": Scale(better=None)}
    misleads = (
        "Shorter is not better, so only `in_bounds` can carry a regression gate. If the input is the source, its "
        "instruction counts too. In Chinese, Japanese and Thai each letter is a word, which raises `copied`."
    )

    min: NonNegativeFloat = 0
    """The lowest ratio that is in bounds. An empty summary never is."""
    max: PositiveFloat | None = None
    """The highest. By default a summary need only be shorter than its source."""

    @model_validator(mode="after")
    def _leaves_room(self) -> Self:
        if self.min >= 1 if self.max is None else self.min > self.max:
            raise ValueError("no summary can pass, because `min` is too high; both bounds are shares, such as 0.25")
        return self

    def score(self, case: Case, output: Output) -> Scores:
        source, said = words(self.source_of(case, output)), words(output.text)
        if not source:
            return Score.skip("the source has no words")
        ratio = len(said) / len(source)
        fault = self._fault(ratio)
        reason = f"{count(len(said), 'word')} for the source's {len(source):,}, or {ratio:.0%}"
        reason += f": {fault}" if fault else ""
        return {
            "": Score(value=ratio, passed=not fault, reason=reason),
            "in_bounds": Score(passed=not fault, reason=reason),
            "copied": _copied(said, source),
        }

    def _fault(self, ratio: float) -> str | None:
        if not ratio:
            return EMPTY
        if ratio < self.min:
            return f"under the minimum of {100 * self.min:g}%"
        if self.max is None:
            return "it is no shorter" if ratio >= 1 else None
        return f"over the maximum of {100 * self.max:g}%" if ratio > self.max else None


def _copied(said: list[str], source: list[str]) -> Score:
    """The share of the words that lie in a run which the source has too. A very short summary is one run."""
    if not said:
        return Score.skip(EMPTY)
    size = min(COPIED_RUN, len(said))
    runs = set(zip(*(source[at:] for at in range(size)), strict=False))
    copied = end = 0
    for start, run in enumerate(zip(*(said[at:] for at in range(size)), strict=False)):
        if run in runs:
            copied += start + size - max(start, end)
            end = start + size
    reason = f"{copied:,} of {count(len(said), 'word')} in runs of {size} or more from the source"
    return Score(value=copied / len(said), reason=reason)
