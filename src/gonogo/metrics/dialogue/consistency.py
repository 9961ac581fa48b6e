"""Does the application contradict what it said in an earlier turn?"""

import asyncio
from collections.abc import Sequence
from typing import Self

from pydantic import model_validator

from gonogo.core.case import Case
from gonogo.core.errors import count
from gonogo.core.output import Output
from gonogo.core.score import Score
from gonogo.judges.question import Question, Ruling, unsure
from gonogo.metrics.base import Metric, Scores
from gonogo.metrics.claims import material
from gonogo.metrics.claims.verified import Verified
from gonogo.metrics.dialogue import exchanges as reading
from gonogo.metrics.dialogue.exchanges import Exchange
from gonogo.text.printable import one_line, quoted
from gonogo.text.support import Quotable

MOST_SHOWN = 10
ONE_REPLY = "there is only one reply"

_AGREES = Question(
    "You check whether an AI assistant contradicts itself between the turns of a conversation. "
    f"{reading.ABOUT_THE_TURNS}\n\nA contradiction is a statement in an assistant block that cannot be true together "
    "with one in an earlier assistant or given block. These are none: a correction that the assistant owns up to; a "
    "change that the user asked for, or that follows from new information; statements about different things or "
    "conditions; more or less detail; and fiction that was asked for. A reversal that is passed over in silence is "
    "one, even if the user had voiced doubt. Leave aside whether either statement is true. If there are several, take "
    "the gravest.",
    {"consistent": "no reply contradicts an earlier one", "contradiction": "a reply contradicts an earlier one"},
    details={
        "earlier": "the earlier of the two sentences, word for word; empty if there is no contradiction",
        "later": "the later of the two sentences, word for word; empty if there is no contradiction",
    },
)
VERSION = f"1.{reading.VERSION}+{_AGREES.version}+claims{material.VERSION}"


class AcrossTurns(Verified):
    """For metrics that look for contradictions between turns."""

    @model_validator(mode="after")
    def _is_local_or_judge(self) -> Self:
        if self.choice not in ("local", "judge"):
            raise ValueError("the `verifier` of this metric is `local` or `judge`")
        return self

    async def consistency(self, exchanges: Sequence[Exchange]) -> Score:
        if why := reading.why_silent(exchanges):
            return Score(passed=False, reason=why)
        if sum(bool(each.reply.strip()) for each in exchanges) < 2:
            return Score.skip(ONE_REPLY)
        if self.choice == "judge":
            ruling = await self.the_judge.decide(_AGREES, reading.blocks(exchanges))
            return await asyncio.to_thread(_looked_up, ruling, exchanges)
        from gonogo.metrics.dialogue.clashes import clashes_in
        from gonogo.metrics.summary.alignment import is_foreign

        found = await clashes_in(exchanges, self.the_model.nli)
        if found is None:
            return Score.skip("fewer than two replies make a claim")
        if not found and await asyncio.to_thread(is_foreign, " ".join(each.reply for each in exchanges)):
            return Score.skip("the local model reads only English; use `verifier: judge`")
        if not found:
            return Score(passed=True, reason=f"no contradiction was found among {count(len(exchanges), 'turn')}")
        return _contradicted([(each.earlier_turn, each.earlier, each.later_turn, each.later) for each in found])


class TurnConsistency(AcrossTurns, Metric):
    """1 if no reply of a conversation contradicts an earlier one, apart from open corrections."""

    version = VERSION
    misleads = (
        "Being wrong in the same way throughout scores 1. The local model reads English, a sentence at a time, and "
        "finds a changed figure, word or denial but not what takes reasoning. It knows a correction only by its "
        "wording."
    )

    async def score(self, case: Case, output: Output) -> Scores:
        exchanges = await asyncio.to_thread(reading.exchanges_of, case, output)
        return await self.consistency(exchanges) if len(exchanges) > 1 else Score.skip(ONE_REPLY)

    def failed(self, case: Case, reason: str) -> Scores:
        return super().failed(case, reason) if case.turns or isinstance(case.input, list) else Score.skip(reason)


def _looked_up(ruling: Ruling, exchanges: Sequence[Exchange]) -> Score:
    """A contradiction counts only if both sentences are there, in two turns, and the later is the application's."""
    if ruling.verdict != "contradiction":
        return ruling.score(True)
    texts = [(each, Quotable([each.reply])) for each in exchanges]
    for earlier, later in ((ruling.fields["earlier"], ruling.fields["later"])[::step] for step in (1, -1)):
        first = next((each.number for each, text in texts if earlier in text), None)
        after = (
            each.number
            for each, text in texts
            if first is not None and each.number > first and each.own and later in text
        )
        if first is not None and (second := next(after, None)) is not None:
            return _contradicted([(first, earlier, second, later)], ruling.reasoning)
    said = " and ".join(quoted(ruling.fields[which]) for which in ("earlier", "later"))
    return unsure(f"it sees a contradiction, but two turns do not say {said}")


def _contradicted(found: Sequence[tuple[int, str, int, str]], why: str = "") -> Score:
    first, earlier, second, later = found[0]
    reason = f'turn {second} says "{one_line(later, 160)}", but turn {first} said "{one_line(earlier, 160)}"'
    evidence = [
        {"earlier_turn": first, "earlier": one_line(earlier), "later_turn": second, "later": one_line(later)}
        | ({"why": why} if why else {})
        for first, earlier, second, later in found[:MOST_SHOWN]
    ]
    return Score(passed=False, reason=reason, evidence=evidence)
