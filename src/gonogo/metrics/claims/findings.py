"""From findings to a score, with its reason and evidence."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from gonogo.core.errors import count
from gonogo.core.score import Score
from gonogo.judges.question import unsure
from gonogo.metrics.claims.verifier import UNQUOTED, Finding
from gonogo.text.printable import one_line, quoted

MOST_SHOWN = 60
_ROOM = 9000
"""Characters of text in one score's evidence."""

_WORST_FIRST = ("contradicted", "unsupported", "unsure", "supported")


def scored(
    findings: Sequence[Finding], value: float, passed: bool, noun: str = "claim", held: str = "supported"
) -> Score:
    """An unsure finding never counts as supported. If nothing but such findings fails the text, there is no score."""
    if not passed and (doubt := only_doubt(findings)):
        return doubt
    return Score(value=value, passed=passed, reason=summary(findings, noun, held), evidence=evidence(findings))


def share(findings: Sequence[Finding], noun: str, held: str = "supported") -> Score:
    supported = sum(each.supported for each in findings)
    return scored(findings, supported / len(findings), supported == len(findings), noun, held)


def only_doubt(findings: Sequence[Finding]) -> Score | None:
    doubts = [each for each in findings if each.label == "unsure"]
    if not doubts or any(each.wrong for each in findings):
        return None
    return unsure(f"{quoted(doubts[0].claim)} {one_line(doubts[0].reason, 200)}".strip(), evidence(findings))


def unless_in_doubt(findings: Sequence[Finding], contradiction: Score) -> Score:
    """For a score of contradictions: that there is none is not known while a claim is in doubt."""
    doubts = [each for each in findings if each.label == "unsure"]
    if contradiction.passed and doubts:
        return unsure(f"whether {quoted(doubts[0].claim)} is contradicted")
    return contradiction


def summary(findings: Sequence[Finding], noun: str = "claim", held: str = "supported") -> str:
    tally = Counter(each.label for each in findings)
    said = f"{tally['supported']} of {count(len(findings), noun)} {held}"
    worst = min(findings, key=_worst_first)
    if worst.supported:
        return said
    label = f"not {held}" if worst.label == "unsupported" else worst.label
    against = f", against {quoted(worst.evidence)}" if worst.label == "contradicted" and worst.evidence else ""
    unquoted = sum(each.reason.startswith(UNQUOTED) for each in findings)
    aside = f" ({UNQUOTED} for {unquoted} is not there)" if unquoted else ""
    own = "" if worst.reason.startswith(UNQUOTED) else one_line(worst.reason, 160).rstrip(".")
    return f"{said}{aside}; {label}: {quoted(worst.claim)}{f' ({own})' if own else ''}{against}"


def evidence(findings: Sequence[Finding]) -> list[dict[str, Any]]:
    """In the text's order. If there are too many to show, the worst."""
    shown = findings if len(findings) <= MOST_SHOWN else sorted(findings, key=_worst_first)[:MOST_SHOWN]
    return [_entry(each, min(400, _ROOM // (3 * len(shown)))) for each in shown]


def _worst_first(finding: Finding) -> tuple[int, float]:
    return _WORST_FIRST.index(finding.label), finding.probability or 0


def _entry(finding: Finding, width: int) -> dict[str, Any]:
    entry = {
        "claim": one_line(finding.claim, width),
        "label": finding.label,
        "probability": None if finding.probability is None else round(finding.probability, 3),
        "severity": finding.severity if finding.wrong else None,
        "evidence": one_line(finding.evidence, width),
        "source": one_line(finding.source, 40),
        "span": finding.span,
        "reason": one_line(finding.reason, width),
    }
    return {key: value for key, value in entry.items() if value not in (None, "")}
