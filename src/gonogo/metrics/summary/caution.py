"""Is the summary as careful as its source?"""

import asyncio
from abc import abstractmethod
from collections.abc import Sequence
from typing import ClassVar, Literal, Self

from pydantic import model_validator

from gonogo.core.case import Case
from gonogo.core.output import Output
from gonogo.core.score import MetricInfo, Scale, Score
from gonogo.judges.question import Question, unsure
from gonogo.metrics.claims.by_judge import ByJudge
from gonogo.metrics.claims.verifier import Verifier, not_too_long, not_too_many
from gonogo.metrics.judged import Judged
from gonogo.metrics.summary import alignment, faults, qualifiers, questions
from gonogo.metrics.summary.alignment import Document, Fault
from gonogo.metrics.summary.by_words import ByWords
from gonogo.metrics.summary.key_points import listed
from gonogo.metrics.summary.source import EMPTY, OfSummary
from gonogo.text.printable import one_line, quoted
from gonogo.text.support import Quotable

NOT_ENGLISH = "the rules read only English; use `by: judge`"


class _Caution(Judged, OfSummary):
    scale = Scale(better="lower")
    question: ClassVar[Question]
    """Its last verdict is the fault."""
    problem: ClassVar[str]
    all_clear: ClassVar[str]

    by: Literal["rules", "judge"] = "rules"
    """Who compares the sentences: the built-in `rules`, or a `judge`, which knows more wordings and languages."""

    @model_validator(mode="after")
    def _judge_is_asked(self) -> Self:
        if self.by == "rules" and self.judge is not None:
            raise ValueError("a `judge` is asked only with `by: judge`; add that")
        return self

    @property
    def asks_judge(self) -> bool:
        return self.by == "judge"

    @property
    def _verifier(self) -> Verifier:
        return ByJudge(self.the_judge) if self.asks_judge else ByWords()

    def info(self) -> MetricInfo:
        version = f"{self.version}+{self.question.version if self.asks_judge else alignment.VERSION}"
        return super().info().model_copy(update={"method": "judge" if self.asks_judge else "rule", "version": version})

    @abstractmethod
    def by_rules(self, claims: Sequence[str], source: Document) -> list[Fault]: ...

    async def score(self, case: Case, output: Output) -> Score:
        return self.verdict(*await self.compared(case, output))

    def verdict(self, found: Sequence[Fault], unknown: Score | None) -> Score:
        """What could not be told matters only if nothing else is at fault."""
        return unknown if unknown and not found else faults.any_of(found, self.all_clear)

    async def compared(self, case: Case, output: Output) -> tuple[list[Fault], Score | None]:
        """The faults, and a skip if there may be others."""
        summary, source = output.text, self.source_of(case, output)
        if not (claims := await asyncio.to_thread(alignment.claims_of, summary)):
            return [], Score.skip(faults.NO_CLAIM if summary.strip() else EMPTY)
        if self.asks_judge:
            return await self._by_judge(claims, summary, source)
        if await asyncio.to_thread(lambda: alignment.is_foreign(source) or alignment.is_foreign(summary)):
            return [], Score.skip(NOT_ENGLISH)
        return await asyncio.to_thread(lambda: self.by_rules(claims, Document(source))), None

    async def _by_judge(self, claims: Sequence[str], summary: str, source: str) -> tuple[list[Fault], Score | None]:
        texts = {"source": source, "summary": summary}
        rulings = await self.the_judge.decide_each(self.question, texts, "sentence", claims)
        quotable, (*_, at_fault) = await asyncio.to_thread(Quotable, [source]), self.question.verdicts
        found, doubt = [], None
        for claim, ruling in zip(claims, rulings, strict=True):
            quotation, why = ruling.fields["quotation"].strip(), one_line(ruling.reasoning, 200)
            if ruling.verdict == at_fault and quotation in quotable:
                found.append(Fault(f"{self.problem} ({why})" if why else self.problem, claim, quotation))
            elif ruling.verdict == at_fault:
                doubt = unsure(f"it faults {quoted(claim)}, but its quotation is not in the source")
            elif ruling.unsure:
                doubt = unsure(f"{quoted(claim)} {why}")
        return found, doubt


class OverstatedCertainty(_Caution):
    """1 if a sentence of the summary is surer than its source, as "causes" is beside "may be linked to"."""

    question = questions.OVERSTATED
    problem = "is surer than the source"
    all_clear = "no sentence was found to be surer than the source"
    misleads = (
        "The rules read English, and compare only sentences that share most of their words, so they miss a free "
        "paraphrase. A summary that leaves out every doubtful statement passes."
    )

    def by_rules(self, claims: Sequence[str], source: Document) -> list[Fault]:
        return qualifiers.overstatements(claims, source)


class DroppedCaveats(_Caution):
    """1 if the summary uses a statement without its condition or hedge, or lacks one of the case's `caveats`."""

    withheld = ("caveats",)
    question = questions.DROPPED
    problem = "drops a caveat"
    all_clear = "no caveat was found to be dropped"
    misleads = (
        "The rules know common English wordings, and cannot tell a caveat that matters from one that does not. They "
        "look for a listed caveat by its words, and so fault a paraphrase of it."
    )

    def by_rules(self, claims: Sequence[str], source: Document) -> list[Fault]:
        return qualifiers.dropped_caveats(claims, source)

    def info(self) -> MetricInfo:
        info = super().info()
        if self.asks_judge and not self.has_judge:
            return info
        verifier = self._verifier.version
        return info.model_copy(update={"version": f"{info.version if self.asks_judge else self.version}+{verifier}"})

    async def score(self, case: Case, output: Output) -> Score:
        found, unknown = await self.compared(case, output)
        if not (caveats := not_too_many(list(map(not_too_long, listed(case, "caveats"))))):
            return self.verdict(found, unknown)
        if not output.text.strip():
            return faults.any_of([Fault(f"is empty, and so lacks the caveat {quoted(caveats[0])}")], "")
        if unknown and unknown.kind is None:  # the list can be checked in any language
            unknown = None
        kept = await self._verifier.covers(caveats, output.text, "")
        lost = [Fault(f"lacks the caveat {quoted(each.claim)}") for each in kept if each.wrong]
        doubts = (unsure(quoted(each.claim)) for each in kept if each.label == "unsure")
        return self.verdict(lost + found, unknown or next(doubts, None))
