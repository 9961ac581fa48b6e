"""The local model first, and the judge for what it is in doubt about."""

from collections.abc import Awaitable, Callable, Sequence

from gonogo.metrics.claims.verifier import Finding, Source, Verifier


class Cascade(Verifier):
    """Its score is the share of supported claims, since the judge's findings have no probability."""

    def __init__(self, first: Verifier, second: Verifier) -> None:
        self._first = first
        self._second = second

    @property
    def version(self) -> str:
        return f"{self._first.version}+{self._second.version}"

    async def check(
        self, claims: Sequence[str], sources: Sequence[Source], question: str, taken_from: str = ""
    ) -> list[Finding]:
        found = await self._first.check(claims, sources, question)
        # Claims that were split by rule keep their pronouns, so the judge needs the ones that it is not asked about.
        around = taken_from or "\n".join(claims)
        return await _revised(found, lambda doubts: self._second.check(doubts, sources, question, around))

    async def covers(self, facts: Sequence[str], answer: str, question: str) -> list[Finding]:
        found = await self._first.covers(facts, answer, question)
        return await _revised(found, lambda doubts: self._second.covers(doubts, answer, question))

    async def matches(self, references: Sequence[str], answer: str, question: str) -> Finding:
        found = await self._first.matches(references, answer, question)
        return await self._second.matches(references, answer, question) if found.doubtful else found


async def _revised(found: list[Finding], ask: Callable[[list[str]], Awaitable[list[Finding]]]) -> list[Finding]:
    doubts = [each.claim for each in found if each.doubtful]
    second = iter(await ask(doubts) if doubts else [])
    return [next(second) if each.doubtful else each for each in found]
