"""Claims checked on this machine. Importing it loads numpy, so only a metric that uses it does."""

import asyncio
from collections.abc import Iterator, Sequence

from gonogo.core.errors import InputError, StopRun
from gonogo.judges import session
from gonogo.local import faithfulness
from gonogo.local.model import shared
from gonogo.local.nli import Nli, nli
from gonogo.metrics.claims import short_answers
from gonogo.metrics.claims.short_answers import Answer, is_short
from gonogo.metrics.claims.verifier import Finding, Source, Verifier, best_first, not_too_long


class ByModel(Verifier):
    def __init__(self, name: str | None, *, second_opinion: bool = False) -> None:
        self._name = name or faithfulness.DEFAULT_MODEL
        self._wants_second = second_opinion and name is None

    @property
    def nli(self) -> Nli:
        """The first use downloads it, or raises InputError."""
        return nli(self._name)

    @property
    def _second(self) -> Nli | None:
        return second if self._wants_second and isinstance(second := _second_model(), Nli) else None

    @property
    def version(self) -> str:
        models = "+".join(each.identity for each in (self.nli, self._second) if each)
        return f"local{faithfulness.VERSION}.{short_answers.VERSION}+{models}"

    def warnings(self, metric: str) -> Iterator[str]:
        if self._wants_second and isinstance(error := _second_model(), InputError):
            yield (
                f"The metric {metric} goes without its second model, so it is less accurate, and is not compared with "
                f"runs that had it: {error}"
            )

    @property
    def in_place_of(self) -> str | None:
        """The model that the thresholds were made for, if this is another."""
        name, _, commit = faithfulness.DEFAULT_MODEL.partition("@")
        return None if self.nli.source.commit == commit else name

    def get_ready(self) -> None:
        """Loads the weights, so that a model which cannot run is found before any target is paid for."""
        try:
            for model in filter(None, (self.nli, self._second)):
                model.probabilities([("a", "a")])
        except StopRun as error:
            raise InputError(str(error)) from None

    async def check(
        self, claims: Sequence[str], sources: Sequence[Source], question: str, taken_from: str = ""
    ) -> list[Finding]:
        passages = [source.text for source in sources]
        found = await session.once(
            ["local", self._name, self._wants_second, list(claims), passages, question],
            lambda: faithfulness.check_claims(claims, passages, question, self._name, self._second),
        )
        return [_finding(each, sources) for each in found]

    async def covers(self, facts: Sequence[str], answer: str, question: str) -> list[Finding]:
        read = await asyncio.to_thread(Answer, not_too_long(answer), question)
        bare = [fact for fact in facts if is_short(fact) or (is_short(answer) and len(fact) <= short_answers.WINDOW)]
        others = [fact for fact in facts if fact not in bare]
        found = {fact: await read.states(fact, self.nli) for fact in bare}
        found.update(zip(others, await self.check(others, [Source("", answer)], question), strict=True))
        return [found[fact] for fact in facts]

    async def matches(self, references: Sequence[str], answer: str, question: str) -> Finding:
        read = await asyncio.to_thread(Answer, not_too_long(answer), question)
        tried = []
        for reference in references:
            if len(reference) <= short_answers.WINDOW:
                tried.append(await read.states(reference, self.nli, alone=True))
            else:  # it is as far from the answer as its worst claim is
                claims = await self.split(reference, question) or [reference]
                tried.append(max(await self.covers(claims, answer, question), key=best_first))
            if tried[-1].supported and not tried[-1].doubtful:
                return tried[-1]
        return min(tried, key=best_first)

    def overall(self, findings: Sequence[Finding]) -> tuple[float, bool]:
        return faithfulness.answer_score([each.original for each in findings])

    async def at_odds(self, claims: Sequence[str]) -> list[tuple[str, str]]:
        """The pairs of claims that contradict each other."""
        found = await faithfulness.self_contradictions(claims, self._name)
        return [(claims[each.first], claims[each.second]) for each in found]


@shared
def _second_model() -> Nli | InputError:
    """A machine that has only the first model, and no network, can still do the check."""
    try:
        return nli(faithfulness.SECOND_MODEL)
    except InputError as error:
        return error


def _finding(found: faithfulness.Finding, sources: Sequence[Source]) -> Finding:
    span = found.evidence
    name, text = sources[span.passage] if span else ("", "")
    return Finding(
        found.claim,
        found.label,
        found.reason,
        evidence=text[span.start : span.end] if span else "",
        source=name,
        span=(span.start, span.end) if span else None,
        probability=found.probability,
        doubtful=bool(sources) and faithfulness.is_doubtful(found),
        original=found,
    )
