"""Does the summary have what matters?"""

from typing import Annotated, Any, Self

from pydantic import WithJsonSchema, model_validator

from gonogo.core import jsonio
from gonogo.core.case import Case
from gonogo.core.output import Output
from gonogo.core.score import MetricInfo, Score
from gonogo.judges.question import unsure
from gonogo.metrics.claims import findings, material
from gonogo.metrics.claims.reference import facts_of, references_of
from gonogo.metrics.claims.verified import Verified
from gonogo.metrics.claims.verifier import Verifier, not_too_long, not_too_many
from gonogo.metrics.summary import questions
from gonogo.metrics.summary.by_words import ByWords
from gonogo.metrics.summary.source import OfSummary


def listed(case: Case, field: str) -> list[str]:
    """A list in the case's metadata. A spreadsheet's cell holds it as JSON, or with a line for each item."""
    given = jsonio.parsed(case.get(field))
    items = given.splitlines() if isinstance(given, str) else given if isinstance(given, list) else [given]
    texts = (_wording(item).strip() for item in items if item is not None)
    return list(dict.fromkeys(filter(None, texts)))


def _wording(item: object) -> str:
    """Of an object, such as {"id": "k1", "point": "...", "weight": 2}, the longest text."""
    texts = [each for each in item.values() if isinstance(each, str)] if isinstance(item, dict) else []
    return max(texts, key=len) if texts else jsonio.as_text(item)


class KeyPoints(Verified, OfSummary):
    """The share of the key points that the output states: the case's own, else the reference's, else the source's."""

    version = f"1+{material.VERSION}"
    withheld = ("key_points",)
    needs = ("key_points|must_include|reference",)
    misleads = (
        "A longer summary does better, and a copy of the source best, so gate `compression` too. Every point counts "
        "alike. Only a judge can draw points from the source. `rules` misses a paraphrase, and is met by the right "
        "words in a wrong sentence. The local model reads English only."
    )

    verifier: Annotated[Any, WithJsonSchema({"type": "string"})] = None
    """`rules`, which looks for most of a point's words and all of its figures; or `judge`, `local`, `cascade` or your
    own `module:function`, as for `faithfulness`. By default the judge if there is one, else local."""

    @model_validator(mode="after")
    def _options_fit(self) -> Self:
        if self.verifier != "rules":
            Verified._options_fit(self)  # type: ignore[operator]
        elif self.model is not None or self.judge is not None:
            raise ValueError("`rules` uses no `model` and no `judge`")
        return self

    @property
    def choice(self) -> str:
        return "rules" if self.verifier == "rules" else super().choice

    @property
    def the_verifier(self) -> Verifier:
        return ByWords() if self.choice == "rules" else super().the_verifier

    def info(self) -> MetricInfo:
        info = super().info()
        if self.asks_judge:
            return info.model_copy(update={"version": f"{info.version}+{questions.KEY_POINTS.version}"})
        return info.model_copy(update={"method": "rule"}) if self.choice == "rules" else info

    def lacks(self, case: Case) -> str | None:
        if _given(case) or case.references:
            return None
        return super().lacks(case) if self.asks_judge else "the case has no key_points, must_include or reference"

    async def score(self, case: Case, output: Output) -> Score:
        if not output.text.strip():
            return Score(passed=False, reason="the output is empty")
        verifier, tried = self.the_verifier, []
        for points in await self._points(case, output):
            if not points:
                return unsure("it lists no key point of the source")
            checkable = not_too_many(list(map(not_too_long, points)))
            tried.append(await verifier.covers(checkable, output.text, ""))
        best = max(tried, key=lambda found: sum(each.supported for each in found) / len(found))
        return findings.share(best, "key point", "stated")

    async def _points(self, case: Case, output: Output) -> list[list[str]]:
        """Lists of points, any one of which will do. The judge that draws them never sees the summary."""
        if points := _given(case):
            return [points]
        if references := references_of(case):
            return [await facts_of(each, "", self.the_verifier) for each in references]
        written = await self.the_judge.write(questions.KEY_POINTS, {"source": self.source_of(case, output)})
        return [list(dict.fromkeys(filter(None, map(str.strip, written.points))))[: questions.MOST_POINTS]]


def _given(case: Case) -> list[str]:
    return listed(case, "key_points") or listed(case, "must_include")
