"""Do the summary and its source give the same answers?"""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Literal

from pydantic import Field

from gonogo.core import jsonio
from gonogo.core.case import Case
from gonogo.core.errors import count
from gonogo.core.output import Output
from gonogo.core.score import Scale, Score
from gonogo.judges import session
from gonogo.judges.question import Ruling, unsure
from gonogo.metrics.base import Scores
from gonogo.metrics.claims.verifier import not_too_long
from gonogo.metrics.judged import Judged
from gonogo.metrics.summary import alignment, faults, questions
from gonogo.metrics.summary.source import EMPTY, OfSummary
from gonogo.text.printable import one_line, quoted
from gonogo.text.support import Quotable, words

_OF_SUMMARY = "the facts that it states, in every part of it"
_OF_SOURCE = "only what a good summary of it would have to tell the reader"
_ASKED = (questions.asking(0, _OF_SUMMARY + _OF_SOURCE), questions.ANSWER, questions.SAME_ANSWER)


@dataclass(frozen=True)
class _Exchange:
    question: str
    expected: str
    """The answer of the text that the question was written from."""
    got: str
    outcome: Literal["same", "different", "unanswered", "unsure"]


class QaConsistency(Judged, OfSummary):
    """The share of questions about the summary that the source answers alike; `coverage` is the same the other way."""

    version = f"1+{jsonio.digest([each.version for each in _ASKED])[:8]}"
    parts: ClassVar = {"": Scale(), "coverage": Scale()}
    misleads = (
        "A fact that no question touches is not checked, and a few questions make a coarse score. A short summary is "
        "consistent easily and covers little, so read both. The judge must be able to take the whole source at once."
    )

    questions: int = Field(default=5, ge=1, le=12)
    """The most questions in each direction."""

    async def score(self, case: Case, output: Output) -> Scores:
        summary, source = not_too_long(output.text), self.source_of(case, output)
        if not await asyncio.to_thread(alignment.claims_of, summary):
            why = faults.NO_CLAIM if summary.strip() else EMPTY
            return {"": Score.skip(why), "coverage": Score(passed=False, reason=why)}
        ways = [(summary, source, _OF_SUMMARY), (source, summary, _OF_SOURCE)]
        outward, inward = await session.each(lambda way: self._quiz(*way), ways)
        compared = await self._compared([*outward, *inward])
        return {
            "": _share(compared[: len(outward)], "summary", "source"),
            "coverage": _share(compared[len(outward) :], "source", "summary"),
        }

    async def _quiz(self, asked_of: str, answered_from: str, about: str) -> list[_Exchange]:
        """The answerer sees neither the other text nor the answers that it gave."""
        written = await self.the_judge.write(questions.asking(self.questions, about), {"text": asked_of})
        pairs = list({pair.question.strip(): pair.answer.strip() for pair in written.pairs}.items())[: self.questions]
        asked = [question for question, _ in pairs]
        rulings = await self.the_judge.decide_each(questions.ANSWER, {"text": answered_from}, "question", asked)
        quotable = await asyncio.to_thread(Quotable, [answered_from])
        return [_exchange(*pair, ruling, quotable) for pair, ruling in zip(pairs, rulings, strict=True)]

    async def _compared(self, exchanges: list[_Exchange]) -> list[_Exchange]:
        """The judge is asked only about answers that differ in their words."""
        open_at = [at for at, each in enumerate(exchanges) if each.outcome == "different"]
        pairs = [
            jsonio.dumps({"question": each.question, "answers": [each.expected, each.got]})
            for each in map(exchanges.__getitem__, open_at)
        ]
        rulings = await self.the_judge.decide_each(questions.SAME_ANSWER, {}, "pair", pairs)
        for at, ruling in zip(open_at, rulings, strict=True):
            if ruling.verdict != "different":
                exchanges[at] = replace(exchanges[at], outcome="unsure" if ruling.unsure else "same")
        return exchanges


def _exchange(question: str, expected: str, ruling: Ruling, text: Quotable) -> _Exchange:
    if ruling.unsure:
        return _Exchange(question, expected, "", "unsure")
    got, excerpts = ruling.fields["answer"].strip(), list(filter(words, ruling.fields["quotation"].splitlines()))
    if not (ruling.verdict == "answered" and got and excerpts and all(each in text for each in excerpts)):
        return _Exchange(question, expected, "", "unanswered")
    return _Exchange(question, expected, got, "same" if words(got) == words(expected) != [] else "different")


def _share(exchanges: Sequence[_Exchange], asked_of: str, answered_from: str) -> Score:
    if not exchanges:
        return unsure(f"it wrote no question about the {asked_of}")
    evidence = [
        {
            "question": one_line(each.question, 160),
            asked_of: one_line(each.expected, 120),
            answered_from: one_line(each.got, 120),
            "outcome": each.outcome,
        }
        for each in exchanges
    ]
    same = sum(each.outcome == "same" for each in exchanges)
    reason = f"the {answered_from} gives the {asked_of}'s answer to {same} of {count(len(exchanges), 'question')}"
    wrong = [each for outcome in ("different", "unanswered") for each in exchanges if each.outcome == outcome]
    if wrong:
        first = wrong[0]
        got = f"says {quoted(first.got)}" if first.got else "has no answer"
        reason += (
            f"; to {quoted(first.question)} the {asked_of} says {quoted(first.expected)}, and the {answered_from} {got}"
        )
    elif same < len(exchanges):
        return unsure(quoted(next(each.question for each in exchanges if each.outcome == "unsure")), evidence)
    return Score(value=same / len(exchanges), passed=not wrong, reason=reason, evidence=evidence)
