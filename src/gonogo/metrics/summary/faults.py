"""From the faults of a summary to a score."""

from collections.abc import Sequence

from gonogo.core.score import Score
from gonogo.metrics.summary.alignment import Fault
from gonogo.text.printable import one_line, quoted

MOST_SHOWN = 10
NO_CLAIM = "it makes no claim to check"


def any_of(faults: Sequence[Fault], otherwise: str) -> Score:
    """1 if there is a fault, so that the mean is the share of summaries that have one."""
    if not faults:
        return Score(value=0, passed=True, reason=otherwise)
    first = faults[0]
    reason = f"{quoted(first.summary) if first.summary else 'it'} {first.problem}"
    reason += f"; the source has {quoted(first.source)}" if first.source else ""
    reason += f" (and {len(faults) - 1} more)" if len(faults) > 1 else ""
    evidence = [{key: one_line(text) for key, text in vars(each).items() if text} for each in faults[:MOST_SHOWN]]
    return Score(value=1, passed=False, reason=reason, evidence=evidence)
