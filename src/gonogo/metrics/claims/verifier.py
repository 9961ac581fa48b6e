"""What checks claims, and what it finds."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, NamedTuple

from gonogo.core.errors import CallError
from gonogo.text.claims import split_claims

MAX_CHARACTERS = 50_000
"""Of a text that is split into claims, or that is one."""
MAX_CLAIMS = 200
UNQUOTED = "the judge's quotation"
"""How the reason begins for a claim that fails only for want of a real quotation."""

Label = Literal["supported", "contradicted", "unsupported", "unsure"]
Severity = Literal["minor", "major", "critical"]


class Source(NamedTuple):
    """A text that claims are checked against, with what the evidence calls it."""

    name: str
    text: str


@dataclass(frozen=True)
class Finding:
    claim: str
    label: Label
    reason: str = ""
    evidence: str = ""
    """The words of the source that decide it."""
    source: str = ""
    probability: float | None = None
    """That the claim is supported."""
    severity: Severity | None = None
    """How much harm the claim does if it is false."""
    span: tuple[int, int] | None = None
    """Where the evidence starts and ends in the source."""
    doubtful: bool = False
    """True if a second opinion is worth paying for."""
    original: Any = field(default=None, compare=False, repr=False)
    """For the verifier that made it."""

    @property
    def supported(self) -> bool:
        return self.label == "supported"

    @property
    def wrong(self) -> bool:
        return self.label in ("contradicted", "unsupported")


class Verifier(ABC):
    """Stateless. Work that two metrics of one attempt both ask for is done once."""

    grades_severity: ClassVar[bool] = False

    @property
    @abstractmethod
    def version(self) -> str:
        """It changes whenever the same claims could get other findings."""

    async def split(self, text: str, question: str) -> list[str]:
        return await claims_by_rule(text, question)

    @abstractmethod
    async def check(
        self, claims: Sequence[str], sources: Sequence[Source], question: str, taken_from: str = ""
    ) -> list[Finding]:
        """Exactly one finding for each claim. `taken_from` is their text, for claims that do not stand alone."""

    async def covers(self, facts: Sequence[str], answer: str, question: str) -> list[Finding]:
        """Does the answer state each fact? A fact may be a bare name or figure, which the question gives a meaning."""
        return await self.check(facts, [Source("", answer)], question)

    async def matches(self, references: Sequence[str], answer: str, question: str) -> Finding:
        """Does the answer say what one of the references says? The finding's claim is the closest of them."""
        return min(await self.covers(references, answer, question), key=best_first)

    def overall(self, findings: Sequence[Finding]) -> tuple[float, bool]:
        """The score of a text with these claims, and whether it passes."""
        supported = sum(each.supported for each in findings)
        return supported / len(findings), supported == len(findings)


def best_first(finding: Finding) -> tuple[int, float]:
    return ("supported", "unsure", "contradicted", "unsupported").index(finding.label), -(finding.probability or 0)


async def claims_by_rule(text: str, question: str) -> list[str]:
    return not_too_many(await asyncio.to_thread(split_claims, not_too_long(text), question))


def not_too_long(text: str) -> str:
    if len(text) > MAX_CHARACTERS:
        raise CallError("too_long", f"a text has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}")
    return text


def not_too_many(claims: list[str]) -> list[str]:
    if len(claims) > MAX_CLAIMS:
        raise CallError("too_long", f"there are {len(claims):,} claims to check, and the limit is {MAX_CLAIMS}")
    return claims
