"""Is the context what the reference answer needs?"""

import itertools
import statistics
from collections.abc import Sequence

from gonogo.core.case import Case
from gonogo.core.errors import CallError, count, listing
from gonogo.core.output import Output
from gonogo.core.score import Scale, Score
from gonogo.judges.question import Ruling, Texts, unsure
from gonogo.metrics.base import Metric, Scores
from gonogo.metrics.claims import findings, material, questions
from gonogo.metrics.claims.by_judge import MAX_HALVINGS, given
from gonogo.metrics.claims.reference import references_of
from gonogo.metrics.claims.verified import Verified
from gonogo.metrics.claims.verifier import Finding
from gonogo.metrics.grounding.sources import MOST_SHOWN, passages_of
from gonogo.metrics.judged import Judged
from gonogo.text.printable import one_line

MAX_PASSAGES = 200

_UNANSWERABLE = "the case expects no answer, so no passage is needed"


def _expects_no_answer(case: Case) -> bool:
    return case.behavior in ("refuse", "abstain")


def _average_precision(ranks: Sequence[int]) -> float:
    return statistics.fmean(found / rank for found, rank in enumerate(sorted(ranks), 1)) if ranks else 0.0


class ContextPrecision(Judged, Metric):
    """Whether the passages that help to reach the reference come first, as average precision."""

    version = f"1+{questions.USEFUL.version}"
    needs = ("reference",)
    parts = {"": Scale(), "share": Scale()}
    instead_of_answer = "context"
    misleads = (
        "One useful passage at the top scores 1, however much noise follows: the part `share` shows that. Nor does it "
        "say whether anything is missing."
    )

    def lacks(self, case: Case) -> str | None:
        return super().lacks(case) or (_UNANSWERABLE if _expects_no_answer(case) else None)

    async def score(self, case: Case, output: Output) -> Scores:
        passages = [material.source_of(each, position) for position, each in enumerate(passages_of(case, output), 1)]
        if material.retrieved_nothing(case, output):
            return dict.fromkeys(self.parts, Score(value=0.0, reason="nothing was retrieved"))
        if not any(text.strip() for _, text in passages):
            return Score.skip("there is no passage text to judge")
        if len(passages) > MAX_PASSAGES:
            return Score.error("too_long", f"there are {len(passages):,} passages, and the limit is {MAX_PASSAGES}")
        about = {**given(question=material.question_of(case, output)), "reference": references_of(case)}
        rulings = await self._rulings(about, [text for _, text in passages], 0)
        evidence = [
            {"passage": one_line(name, 80), "verdict": ruling.verdict, "reason": one_line(ruling.reasoning, 200)}
            for (name, _), ruling in itertools.islice(zip(passages, rulings, strict=True), MOST_SHOWN)
        ]
        ranks = [rank for rank, ruling in enumerate(rulings, 1) if ruling.verdict == "useful"]
        doubts = [rank for rank, ruling in enumerate(rulings, 1) if ruling.unsure]
        if doubts and not ranks:
            return unsure(f"whether {count(len(doubts), 'passage')} would help", evidence)
        reason = f"{len(ranks)} of {count(len(passages), 'passage')} useful"
        reason += f", at rank {listing(map(str, ranks), 10)}" if ranks else ""
        reason += f"; the judge is unsure of {len(doubts)}" if doubts else ""
        # A useful passage far down lowers the value, so doubt is settled in whichever way gives the least.
        precision = min(_average_precision(ranks + doubts[first:]) for first in range(len(doubts) + 1))
        return {
            "": Score(value=precision, reason=reason, evidence=evidence),
            "share": Score(value=len(ranks) / len(passages), reason=reason),
        }

    async def _rulings(self, about: Texts, passages: Sequence[str], halvings: int) -> list[Ruling]:
        try:
            return await self.the_judge.decide_each(questions.USEFUL, about, "passage", passages)
        except CallError as error:
            if error.kind != "too_long" or len(passages) == 1 or halvings == MAX_HALVINGS:
                raise
        middle = len(passages) // 2
        first = await self._rulings(about, passages[:middle], halvings + 1)
        return first + await self._rulings(about, passages[middle:], halvings + 1)


class ContextRecall(Verified, Metric):
    """The share of the closest reference's claims that the passages and tools' results support."""

    version = material.VERSION
    needs = ("reference",)
    instead_of_answer = "context"
    misleads = (
        "More passages can only raise it. A reference that says more than any document does keeps it low, however good "
        "the retrieval. The local model reads English only."
    )

    def lacks(self, case: Case) -> str | None:
        return super().lacks(case) or (_UNANSWERABLE if _expects_no_answer(case) else None)

    async def score(self, case: Case, output: Output) -> Score:
        if (context := material.context_of(case, output)) is None:
            return Score.skip(material.NO_CONTEXT)
        verifier, question = self.the_verifier, material.question_of(case, output)
        tried: list[list[Finding]] = []
        skips = []
        for reference in references_of(case):
            claims = await material.claims_in(reference, question, verifier, "the reference")
            if isinstance(claims, Score):
                skips.append(claims)
            elif not context:
                return Score(passed=False, reason="nothing was retrieved")
            else:
                tried.append(await verifier.check(claims, context, question))
                if all(each.supported for each in tried[-1]):
                    break
        if not tried:
            return max(skips, key=lambda skip: skip.kind is not None)
        return findings.share(max(tried, key=_recalled), "claim", "in the context")


def _recalled(found: Sequence[Finding]) -> tuple[bool, float]:
    return not any(each.wrong for each in found), sum(each.supported for each in found) / len(found)
