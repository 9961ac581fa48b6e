"""From the signals of a claim to the probability that it is supported."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from gonogo.local.faithfulness.reading import Reading

THRESHOLD = 0.5


class Signals(NamedTuple):
    constant: float
    entailed: float
    """The model's log odds."""
    contradicted: float
    scattered: float
    new_phrase: float
    new_values: float
    personal: float
    second_opinion: float
    """How far a second model's log odds lie above the first's. 0 if it was not asked."""


# Printed by `python benchmarks/faithfulness.py --fit`.
WEIGHTS = Signals(
    constant=1.6,
    entailed=0.24,
    contradicted=-0.1,
    scattered=-1.01,
    new_phrase=-0.83,
    new_values=-0.73,
    personal=-1.85,
    second_opinion=0.12,
)

_SUREST = 7.0
# These are chosen, not fitted.
CONTRADICTED = 0.5
_RULED_OUT = -3.5
_SUSPECT = -0.3
_SUMMED_UP = 0.1


@dataclass(frozen=True)
class Judged:
    reading: Reading
    entailed: float
    contradicted: float
    entailed_for_second: float | None = None
    """By the second model, if it was asked."""


def signals(judged: Judged) -> Signals:
    reading, least = judged.reading, _SUMMED_UP * judged.reading.sums_up
    first = _log_odds(max(judged.entailed, least))
    second = first if judged.entailed_for_second is None else _log_odds(max(judged.entailed_for_second, least))
    return Signals(
        constant=1.0,
        entailed=first,
        contradicted=_log_odds(judged.contradicted),
        scattered=reading.scattered,
        new_phrase=math.log1p(reading.new_phrase),
        new_values=math.log2(1 + len(reading.new_figures) + len(reading.new_names)),
        personal=float(reading.personal),
        second_opinion=second - first,
    )


def is_ruled_out(reading: Reading) -> bool:
    return bool(reading.denial or reading.unknown or not reading.premises)


def ceiling(judged: Judged) -> float:
    """The highest log odds that the claim can have, so that no sum of small signs passes what one check rejects."""
    reading = judged.reading
    if reading.verbatim:
        return math.inf
    if is_ruled_out(reading):
        return _RULED_OUT
    # Where the model has seen only a part of the sources, the support may be in the rest.
    least, most = (0.1, CONTRADICTED) if reading.sees_all else (0.01, 0.8)
    rejected = (judged.entailed < least and not reading.sums_up) or judged.contradicted >= most
    return _SUSPECT if rejected or reading.rival or reading.overstated else math.inf


def probability(judged: Judged) -> float:
    score = sum(weight * each for weight, each in zip(WEIGHTS, signals(judged), strict=True))
    return 1 / (1 + math.exp(-min(score, ceiling(judged))))


def _log_odds(probability: float) -> float:
    return max(-_SUREST, min(_SUREST, math.log(max(probability, 1e-9) / max(1 - probability, 1e-9))))
