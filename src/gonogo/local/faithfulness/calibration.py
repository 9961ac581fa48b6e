"""From the signals of a claim to a probability, and from the claims' probabilities to the answer's."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from gonogo.local.faithfulness.reading import Reading

THRESHOLD = 0.5


class Signals(NamedTuple):
    constant: float
    entailed: float
    """The model's log odds."""
    contradicted: float
    new_words: float
    """How many of the claim's words no source has, over the square root of how many it has."""
    new_values: float
    personal: float


# Printed by `python benchmarks/faithfulness.py --fit`.
WEIGHTS = Signals(constant=0.89, entailed=0.29, contradicted=-0.06, new_words=-0.94, new_values=-0.4, personal=-1.45)

_SUREST = 7.0
_RULED_OUT = -1.0
"""The highest log odds of a claim that a rule finds wrong. It is chosen, not fitted."""


def signals(reading: Reading, entailed: float, contradicted: float) -> Signals:
    return Signals(
        constant=1.0,
        entailed=_log_odds(entailed),
        contradicted=_log_odds(contradicted),
        new_words=len(reading.new_words) / math.sqrt(max(1, reading.words)),
        new_values=math.log2(1 + len(reading.new_figures) + len(reading.new_names)),
        personal=float(reading.personal),
    )


def ceiling(reading: Reading) -> float:
    """The log odds that the claim cannot pass, whatever the model says."""
    broken = reading.denial or reading.rival or reading.unknown or reading.overstated or not reading.premises
    return _RULED_OUT if broken and not reading.verbatim else math.inf


def probability(reading: Reading, entailed: float, contradicted: float) -> float:
    score = sum(weight * each for weight, each in zip(WEIGHTS, signals(reading, entailed, contradicted), strict=True))
    return 1 / (1 + math.exp(-min(score, ceiling(reading))))


def pooled(probabilities: Sequence[float]) -> float:
    return min(probabilities)


def _log_odds(probability: float) -> float:
    return max(-_SUREST, min(_SUREST, math.log(max(probability, 1e-9) / max(1 - probability, 1e-9))))
