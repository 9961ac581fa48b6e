"""From the signals of a claim to the probability that it is supported."""

import math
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


# Printed by `python benchmarks/faithfulness.py --fit`.
WEIGHTS = Signals(
    constant=1.44, entailed=0.2, contradicted=-0.1, scattered=-1.34, new_phrase=-0.88, new_values=-0.76, personal=-1.94
)

_SUREST = 7.0
# These are chosen, not fitted.
CONTRADICTED = 0.5
_RULED_OUT = -3.5
_SUSPECT = -0.3


def signals(reading: Reading, entailed: float, contradicted: float) -> Signals:
    return Signals(
        constant=1.0,
        entailed=_log_odds(entailed),
        contradicted=_log_odds(contradicted),
        scattered=reading.scattered,
        new_phrase=math.log1p(reading.new_phrase),
        new_values=math.log2(1 + len(reading.new_figures) + len(reading.new_names)),
        personal=float(reading.personal),
    )


def ceiling(reading: Reading, entailed: float, contradicted: float) -> float:
    """The highest log odds that the claim can have, so that no sum of small signs passes what one check rejects."""
    if reading.verbatim:
        return math.inf
    if reading.denial or reading.unknown or not reading.premises:
        return _RULED_OUT
    # Where the model has seen only a part of the sources, the support may be in the rest.
    least, most = (0.1, CONTRADICTED) if reading.sees_all else (0.01, 0.8)
    rejected = entailed < least or contradicted >= most
    return _SUSPECT if rejected or reading.rival or reading.overstated else math.inf


def probability(reading: Reading, entailed: float, contradicted: float) -> float:
    score = sum(weight * each for weight, each in zip(WEIGHTS, signals(reading, entailed, contradicted), strict=True))
    return 1 / (1 + math.exp(-min(score, ceiling(reading, entailed, contradicted))))


def _log_odds(probability: float) -> float:
    return max(-_SUREST, min(_SUREST, math.log(max(probability, 1e-9) / max(1 - probability, 1e-9))))
