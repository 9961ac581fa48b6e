"""Does the answer say what the case expects, in whatever words?"""

from collections.abc import Sequence

from gonogo.core.case import Case
from gonogo.core.errors import CallError, count
from gonogo.core.output import Output
from gonogo.core.score import Scale, Score
from gonogo.judges.question import Ruling, unsure
from gonogo.metrics.base import Metric, Scores
from gonogo.metrics.claims import findings, material
from gonogo.metrics.claims.verified import Verified
from gonogo.metrics.claims.verifier import Finding, Verifier, not_too_long, not_too_many
from gonogo.text.printable import quoted

MAX_REFERENCES = 25

_EMPTY = "the answer is empty"


def references_of(case: Case) -> list[str]:
    references = list(dict.fromkeys(map(not_too_long, case.references)))
    if len(references) > MAX_REFERENCES:
        raise CallError("too_long", f"the case has {len(references):,} references, and the limit is {MAX_REFERENCES}")
    return references


async def facts_of(reference: str, question: str, verifier: Verifier) -> list[str]:
    """A reference in which no claim is found is one fact, so that it cannot be met by saying nothing."""
    return await verifier.split(reference, question) or [reference]


class Equivalence(Verified, Metric):
    """1 if the answer says what one of the references says, in whatever words."""

    version = material.VERSION
    needs = ("reference",)
    misleads = (
        "A right answer that no reference gives scores 0, and what an answer adds is not checked. The local model "
        "reads English only, and knows few other names for a thing."
    )

    async def score(self, case: Case, output: Output) -> Score:
        if not output.text.strip():
            return Score(passed=False, reason=_EMPTY)
        found = await self.the_verifier.matches(references_of(case), output.text, material.question_of(case, output))
        if isinstance(found.original, Ruling):
            return found.original.score(found.supported)
        if found.label == "unsure":
            return unsure(found.reason)
        verb = {"supported": "says", "contradicted": "contradicts"}.get(found.label, "does not say")
        return Score(
            passed=found.supported, reason=f"{verb} {quoted(found.claim)}", evidence=findings.evidence([found])
        )


class FactCoverage(Verified, Metric):
    """The share of the facts in `must_include` that the answer states, in whatever words; it passes if it has all."""

    version = material.VERSION
    needs = ("must_include",)
    misleads = (
        "What else the answer says is not checked, so a long answer does better. The local model reads English only."
    )

    async def score(self, case: Case, output: Output) -> Score:
        facts = not_too_many([not_too_long(fact) for fact in dict.fromkeys(case.must_include) if fact.strip()])
        if not facts:
            return Score.skip("the facts of must_include are blank")
        if not output.text.strip():
            return Score(passed=False, reason=_EMPTY)
        found = await self.the_verifier.covers(facts, output.text, material.question_of(case, output))
        return findings.share(found, "fact", "stated")


class AnswerCorrectness(Verified, Metric):
    """The share of the closest reference's facts that the answer states, or 0 if it contradicts one of them."""

    version = material.VERSION
    needs = ("reference",)
    parts = {"": Scale(), "coverage": Scale(), "contradiction": Scale(better="lower")}
    misleads = (
        "Each fact of the reference counts alike, so a wordy reference lowers the score of a short right answer. A "
        "false claim on which the reference is silent costs nothing."
    )

    async def score(self, case: Case, output: Output) -> Scores:
        if not output.text.strip():
            nothing = Score(passed=False, reason=_EMPTY)
            return {"": nothing, "coverage": nothing, "contradiction": Score.skip(_EMPTY)}
        verifier, question = self.the_verifier, material.question_of(case, output)
        tried = []
        for reference in references_of(case):
            tried.append(await verifier.covers(await facts_of(reference, question, verifier), output.text, question))
            if all(each.supported for each in tried[-1]):
                break
        found = max(tried, key=_closeness)
        if doubt := findings.only_doubt(found):
            return doubt
        covered = findings.share(found, "fact", "stated")
        against = [each for each in found if each.label == "contradicted"]
        reason = (
            f"contradicts {quoted(against[0].claim)}" if against else f"contradicts none of {count(len(found), 'fact')}"
        )
        contradiction = Score(value=float(bool(against)), passed=not against, reason=reason)
        return {
            "": covered.model_copy(update={"value": 0.0}) if against else covered,
            "coverage": covered.model_copy(update={"evidence": None}),
            "contradiction": findings.unless_in_doubt(found, contradiction),
        }


def _closeness(found: Sequence[Finding]) -> tuple[bool, float, float]:
    """A reference that the answer may yet meet in full comes before one that it is known not to."""
    covered = sum(each.supported for each in found) / len(found)
    contradicted = any(each.label == "contradicted" for each in found)
    return not any(each.wrong for each in found), 0.0 if contradicted else covered, covered
