"""Whether sources support an answer's claims, by a local entailment model and by the text itself.

`records` and `hours` spell out what fields imply, `evidence` picks what to read, `reading` and `fields` say what the
text shows, `checking` asks the models, and `calibration` makes one probability of it all.
Any change to a finding, also in `text`, must raise `VERSION`.
"""

from gonogo.local.faithfulness.calibration import THRESHOLD
from gonogo.local.faithfulness.checking import (
    DEFAULT_MODEL,
    SECOND_MODEL,
    Finding,
    Label,
    answer_score,
    check_claims,
    is_doubtful,
)
from gonogo.local.faithfulness.consistency import Contradiction, self_contradictions
from gonogo.local.faithfulness.reading import Span
from gonogo.text.claims import split_claims

__all__ = [
    "DEFAULT_MODEL",
    "SECOND_MODEL",
    "THRESHOLD",
    "VERSION",
    "Contradiction",
    "Finding",
    "Label",
    "Span",
    "answer_score",
    "check_claims",
    "is_doubtful",
    "self_contradictions",
    "split_claims",
]

VERSION = "2"
