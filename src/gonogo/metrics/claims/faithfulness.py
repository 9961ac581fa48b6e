"""Does the context bear out what the answer says?"""

from collections.abc import Mapping, Sequence
from typing import Literal

from gonogo.core.case import Case
from gonogo.core.errors import count
from gonogo.core.output import Output
from gonogo.core.score import Scale, Score
from gonogo.judges.question import unsure
from gonogo.metrics.base import Metric, Scores
from gonogo.metrics.claims import documents, findings, material
from gonogo.metrics.claims.verified import Verified
from gonogo.metrics.claims.verifier import Finding, Source, Verifier
from gonogo.text.printable import one_line, quoted


class OfAnswer(Verified, Metric):
    """Checks the answer's own claims."""

    second_opinion = True

    source: documents.Fields = []
    """The case's fields that hold the text to check against, of `context`, `attachment` and `input`, as for a
    summary. The input counts only where there is no other. By default the passages and tools' results are used."""

    def lacks(self, case: Case) -> str | None:
        return documents.why_none(case, self.source) if self.source else super().lacks(case)

    def context_of(self, case: Case, output: Output) -> list[Source] | None:
        seen = material.context_of(case, output)
        if not self.source:
            return seen
        given = documents.documents_of(case, output, self.source)
        texts = {each.text for each in given}
        return given + [each for each in seen or [] if each.text not in texts and "context" in self.source]

    async def checked(self, case: Case, output: Output, verifier: Verifier) -> list[Finding] | Score:
        """A finding for each claim of the answer, or the skip that says why there is none."""
        if (context := self.context_of(case, output)) is None:
            return Score.skip(material.NO_CONTEXT)
        asks = not (self.source and documents.is_input(context[:1], case))
        question = material.question_of(case, output) if asks else ""
        claims = await material.claims_in(output.text, question, verifier)
        return claims if isinstance(claims, Score) else await verifier.check(claims, context, question)


class Faithfulness(OfAnswer):
    """How far the passages and tools' results support the answer's claims."""

    version = material.VERSION
    parts = {"": Scale(), "self_consistent": Scale()}
    misleads = (
        "Faithful is not true or useful: copying a wrong passage scores 1, and an abstention is skipped. A judge gives "
        "the share of supported claims and the local model a graded score, so the two cannot be compared. The local "
        "model reads English only."
    )

    mode: Literal["strict", "lenient"] = "strict"
    """`strict` counts a claim only if the context supports it; `lenient` unless the context contradicts it."""

    def scales(self) -> Mapping[str, Scale]:
        return self.parts if self.choice in ("local", "cascade") else {"": Scale()}

    async def score(self, case: Case, output: Output) -> Scores:
        verifier = self.the_verifier
        if isinstance(found := await self.checked(case, output, verifier), Score):
            return found
        if not self.context_of(case, output):
            reason = f"nothing was retrieved, yet it makes {count(len(found), 'claim')}: {quoted(found[0].claim)}"
            own = Score(passed=False, reason=reason, evidence=findings.evidence(found))
        else:
            own = _lenient(found) if self.mode == "lenient" else findings.scored(found, *verifier.overall(found))
        if "self_consistent" not in self.scales():
            return {"": own}
        return {"": own, "self_consistent": _consistent(await self.the_model.at_odds([each.claim for each in found]))}


def _lenient(found: Sequence[Finding]) -> Score:
    against = [each for each in found if each.label == "contradicted"]
    doubts = [each for each in found if each.label == "unsure"]
    if doubts and not against:
        return unsure(quoted(doubts[0].claim), findings.evidence(found))
    reason = findings.summary(found) + ("" if against else "; none is contradicted")
    value = 1 - (len(against) + len(doubts)) / len(found)
    return Score(value=value, passed=not against, reason=reason, evidence=findings.evidence(found))


def _consistent(pairs: Sequence[tuple[str, str]]) -> Score:
    if not pairs:
        return Score(passed=True, reason="no claim was found to contradict another")
    shown = [[one_line(claim, 200) for claim in pair] for pair in pairs[:10]]
    return Score(passed=False, reason=f"it says both {' and '.join(map(quoted, pairs[0]))}", evidence=shown)
