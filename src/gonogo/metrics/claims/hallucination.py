"""Faithfulness's findings, counted as errors and by kind."""

from collections.abc import Sequence

from gonogo.core.case import Case
from gonogo.core.errors import count
from gonogo.core.output import Output
from gonogo.core.score import Scale, Score
from gonogo.metrics.base import Scores
from gonogo.metrics.claims import findings, material
from gonogo.metrics.claims.faithfulness import OfAnswer
from gonogo.metrics.claims.verifier import Finding
from gonogo.text.printable import quoted

WEIGHTS = {"minor": 0.1, "major": 0.5, "critical": 1.0}

_RATE = Scale(better="lower")
_COUNT = Scale(high=None, better=None)


class Hallucination(OfAnswer):
    """1 if the answer fails strict faithfulness, so that its mean is the share of answers that hallucinate."""

    version = material.VERSION
    scale = _RATE
    parts = dict.fromkeys(["", "share", "intrinsic", "extrinsic", "weighted", "critical"], _RATE) | {
        "claims": _COUNT,
        "wrong_claims": _COUNT,
    }
    misleads = (
        "A true claim that the context lacks counts as a hallucination. The mean of `share` weighs each answer alike; "
        "for the rate over all claims, divide the mean of `wrong_claims` by that of `claims`. Abstentions are skipped."
    )

    async def score(self, case: Case, output: Output) -> Scores:
        verifier = self.the_verifier
        if isinstance(found := await self.checked(case, output, verifier), Score):
            return found
        if doubt := findings.only_doubt(found):
            return doubt
        _, faithful = verifier.overall(found)
        # An unsure claim is not supported, and is not known to be contradicted.
        wrong = [each for each in found if not each.supported]
        intrinsic = _share([each for each in wrong if each.label == "contradicted"], found, "contradicted")
        scores = {
            "": Score(
                value=float(not faithful),
                passed=faithful,
                reason=findings.summary(found),
                evidence=findings.evidence(wrong) or None,
            ),
            "share": _share(wrong, found, "not supported"),
            "intrinsic": findings.unless_in_doubt(found, intrinsic),
            "extrinsic": _share([each for each in wrong if each.label != "contradicted"], found, "not in the context"),
            "claims": Score(value=len(found), reason=count(len(found), "claim")),
            "wrong_claims": Score(value=len(wrong), reason=f"{count(len(wrong), 'claim')} not supported"),
        }
        # Clean answers are skipped too, or they alone would make the mean.
        if not (verifier.grades_severity and all(each.severity for each in found)):
            return scores | dict.fromkeys(["weighted", "critical"], Score.skip("this verifier gives no severity"))
        return scores | _by_severity(wrong, len(found))


def _share(some: Sequence[Finding], found: Sequence[Finding], how: str) -> Score:
    reason = f"{len(some)} of {count(len(found), 'claim')} {how}" + (f": {quoted(some[0].claim)}" if some else "")
    return Score(value=len(some) / len(found), passed=not some, reason=reason)


def _by_severity(wrong: Sequence[Finding], claims: int) -> dict[str, Score]:
    graded = {severity: [each for each in wrong if each.severity == severity] for severity in WEIGHTS}
    weight = sum(WEIGHTS[severity] * len(some) for severity, some in graded.items())
    tally = ", ".join(f"{len(some)} {severity}" for severity, some in graded.items())
    critical = graded["critical"]
    reason = f"critical, and not supported: {quoted(critical[0].claim)}" if critical else "no critical hallucination"
    return {
        "weighted": Score(value=weight / claims, reason=f"{tally}, in {count(claims, 'claim')}"),
        "critical": Score(value=float(bool(critical)), passed=not critical, reason=reason),
    }
