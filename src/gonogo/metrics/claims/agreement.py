"""Do several samples of one answer tell the same story? What a model makes up tends to vary."""

import statistics
from collections import Counter
from collections.abc import Sequence

from gonogo.core.case import Case
from gonogo.core.errors import count
from gonogo.core.output import Output
from gonogo.core.score import Scale, Score
from gonogo.metrics.base import RelatedMetric, Scores
from gonogo.metrics.claims import findings, material
from gonogo.metrics.claims.verified import Verified
from gonogo.metrics.claims.verifier import Finding, not_too_many
from gonogo.text.printable import quoted

MAX_SAMPLES = 20
"""Distinct ones: the work grows with their square."""


class SampleAgreement(Verified, RelatedMetric):
    """The share of one sample's claims that another sample states too, averaged over all pairs."""

    version = material.VERSION
    parts = {"": Scale(), "contradiction": Scale(better="lower")}
    misleads = (
        "Being wrong in the same way every time scores 1, as does any target at temperature 0. Right answers that give "
        "different details lower it; the part `contradiction` counts only claims that another sample rules out."
    )

    async def score(self, cases: Sequence[Case], outputs: Sequence[Output]) -> Scores:
        times = Counter(output.text.strip() for output in outputs)
        if len(times) > MAX_SAMPLES:
            return Score.error("too_long", f"there are {len(times)} distinct samples, and the limit is {MAX_SAMPLES}")
        verifier, question = self.the_verifier, material.question_of(cases[0], outputs[0])
        claims: dict[str, list[str]] = {}
        for text in times:
            found = await material.claims_in(text, question, verifier, "a sample")
            if not isinstance(found, Score):
                claims[text] = found
            elif found.kind is not None:
                return found
        if not claims:
            return Score.skip("no sample makes a claim to check")

        # Each pair is (the sample whose claims are checked, the sample that they are checked against).
        pairs: list[list[Finding]] = []
        weights: list[int] = []
        for witness in times:
            asked = not_too_many(
                list(dict.fromkeys(each for text in claims if text != witness for each in claims[text]))
            )
            if witness not in claims:
                said = {claim: Finding(claim, "unsupported", "the other sample gives no answer") for claim in asked}
            else:
                said = dict(zip(asked, await verifier.covers(asked, witness, question) if asked else [], strict=True))
            for text, own in claims.items():
                if weight := times[text] * (times[witness] - (text == witness)):
                    pairs.append([Finding(claim, "supported") if text == witness else said[claim] for claim in own])
                    weights.append(weight)
        return _scores(pairs, weights, len(outputs))


def _scores(pairs: Sequence[Sequence[Finding]], weights: Sequence[int], samples: int) -> Scores:
    disputed = list(dict.fromkeys(each for pair in pairs for each in pair if not each.supported))
    if doubt := findings.only_doubt(disputed):
        return doubt

    def mean_share(label: str) -> float:
        return statistics.fmean([sum(each.label == label for each in pair) / len(pair) for pair in pairs], weights)

    against = [each for each in disputed if each.label == "contradicted"]
    clash = f"another sample contradicts {quoted(against[0].claim)}" if against else "no sample contradicts another"
    if not disputed:
        reason = f"{count(samples, 'sample')} make the same claims"
    else:
        reason = clash if against else f"not every sample says {quoted(disputed[0].claim)}"
    contradiction = Score(value=mean_share("contradicted"), passed=not against, reason=clash)
    return {
        "": Score(value=mean_share("supported"), reason=reason, evidence=findings.evidence(disputed) or None),
        "contradiction": findings.unless_in_doubt(disputed, contradiction),
    }
