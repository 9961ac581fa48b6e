"""Puts the model's view of each claim together with what its text shows."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from gonogo.local.faithfulness import calibration
from gonogo.local.faithfulness.calibration import Judged
from gonogo.local.faithfulness.reading import Reader, Reading, Span
from gonogo.local.nli import BASE, CONTRADICT, ENTAIL, ZERO_SHOT, Nli, TooLong, nli
from gonogo.text.printable import one_line

DEFAULT_MODEL = BASE
SECOND_MODEL = ZERO_SHOT
"""It errs in other places than the first, but cannot tell a contradiction from silence."""
MAX_CLAIMS = 300
MAX_CLAIM_CHARACTERS = 60_000
"""Of all the claims together."""

_OVERRULES = 0.8
"""How sure the second look, at the closest evidence alone, must be to set the first aside."""
_DOUBTFUL = (0.25, 0.75)

Label = Literal["supported", "contradicted", "unsupported"]


@dataclass(frozen=True)
class Finding:
    claim: str
    label: Label
    probability: float
    """That the sources support the claim. It is calibrated for `DEFAULT_MODEL`."""
    evidence: Span | None
    """The closest sentence or field. None if the sources share no word with the claim."""
    reason: str


async def check_claims(
    claims: Sequence[str],
    passages: Sequence[str],
    question: str = "",
    model: str = DEFAULT_MODEL,
    second: Nli | None = None,
) -> list[Finding]:
    """A finding for each claim, in order. A first claim such as "Paris" or "No" is read as the question's answer."""
    if not claims:
        return []
    judged = await judge_claims(claims, passages, question, await asyncio.to_thread(nli, model))
    if second:
        judged = await with_second_opinion(judged, second)
    return [
        min((finding_of(claim, piece) for piece in pieces), key=lambda finding: finding.probability)
        for claim, pieces in zip(claims, judged, strict=True)
    ]


def answer_score(findings: Sequence[Finding], threshold: float = calibration.THRESHOLD) -> tuple[float, bool]:
    """The probability that the whole answer is faithful, which is that of its weakest claim, and whether it passes."""
    if not findings:
        raise ValueError("an answer with no claims has no score")
    value = min(finding.probability for finding in findings)
    return value, value >= threshold


def is_doubtful(finding: Finding) -> bool:
    """Whether the claim is worth a judge's time."""
    return _DOUBTFUL[0] < finding.probability < _DOUBTFUL[1]


def refuse_too_many(claims: Sequence[str]) -> None:
    if len(claims) > MAX_CLAIMS:
        raise TooLong(f"there are {len(claims):,} claims, and the local check takes {MAX_CLAIMS}")
    if (size := sum(map(len, claims))) > MAX_CLAIM_CHARACTERS:
        raise TooLong(f"the claims have {size:,} characters, and the local check takes {MAX_CLAIM_CHARACTERS:,}")


async def judge_claims(claims: Sequence[str], passages: Sequence[str], question: str, model: Nli) -> list[list[Judged]]:
    refuse_too_many(claims)
    read = await asyncio.to_thread(
        lambda: Reader(passages, question, model.count_tokens, model.max_tokens).read(claims)
    )
    readings = [reading for pieces in read for reading in pieces]
    views = [(float(reading.verbatim or reading.worked_out), 0.0) for reading in readings]
    for look in range(2):
        asked = [at for at, each in enumerate(readings) if views[at][0] < 0.5 and look < len(each.premises)]
        if asked:
            rows = await model.judge([(readings[at].premises[look], readings[at].hypothesis) for at in asked])
            for at, row in zip(asked, rows, strict=True):
                if not look or row[ENTAIL] >= _OVERRULES:
                    views[at] = (float(row[ENTAIL]), float(row[CONTRADICT]))
    in_order = iter(views)
    return [[Judged(reading, *next(in_order)) for reading in pieces] for pieces in read]


async def with_second_opinion(judged: list[list[Judged]], model: Nli) -> list[list[Judged]]:
    """Only the weakest claim gets one, since that decides the answer."""
    weakest = min((each for pieces in judged for each in pieces), key=calibration.probability)
    reading = weakest.reading
    if reading.verbatim or reading.worked_out or calibration.is_ruled_out(reading):
        return judged
    pair = (reading.premises[0], reading.hypothesis)
    if sum(map(model.count_tokens, pair)) > model.max_tokens:
        return judged
    revised = replace(weakest, entailed_for_second=float((await model.judge([pair]))[0][ENTAIL]))
    return [[revised if each is weakest else each for each in pieces] for pieces in judged]


def finding_of(claim: str, judged: Judged) -> Finding:
    reading = judged.reading
    probability = calibration.probability(judged)
    label: Label
    if probability >= calibration.THRESHOLD:
        label, reason = "supported", "word for word in the source" if reading.verbatim else "follows from the source"
    else:
        label, reason = _fault(
            reading, contradicted=judged.contradicted >= calibration.CONTRADICTED and reading.evidence is not None
        )
    return Finding(claim, label, probability, reading.evidence, one_line(reason, 200))


def _fault(reading: Reading, *, contradicted: bool) -> tuple[Label, str]:
    """The most exact reason that there is."""
    label: Label = "contradicted" if contradicted else "unsupported"
    if not reading.premises:
        return "unsupported", "the sources are empty"
    if reading.unknown:
        return "unsupported", f"the source leaves '{reading.unknown}' empty"
    if new := (reading.new_figures + reading.new_names)[:3]:
        instead = f", which say {reading.rival}" if reading.rival and contradicted else ""
        return label, f"{', '.join(new)} {'is' if len(new) == 1 else 'are'} not in the sources{instead}"
    if reading.denial:
        return "contradicted", reading.denial
    if reading.overstated and (reading.overstated.certainty or not contradicted):
        return "unsupported", str(reading.overstated)
    if contradicted:
        return label, "the source says otherwise"
    if reading.new_words:
        return label, f"the sources do not say this, and lack the words: {', '.join(reading.new_words[:6])}"
    return label, "the sources have these words, but do not say this"
