"""Putting a question to a judge: re-asks, votes, a panel and a cascade."""

import dataclasses
import functools
import statistics
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, TypeVar

from gonogo.core import callables, jsonio
from gonogo.core.errors import CallError
from gonogo.core.output import Output
from gonogo.core.score import UNSURE
from gonogo.judges import prompt, reading, session
from gonogo.judges.options import JudgeOptions
from gonogo.judges.question import VERSION, Question, Ruling, Shape, Task, Texts
from gonogo.providers.function import FunctionProvider
from gonogo.providers.model import Ask, Provider
from gonogo.text.tokens import estimated_tokens

MAX_ITEMS = 25
"""Verdicts in one reply. Judges grow careless over long lists."""
VOTING_TEMPERATURE = 0.7
"""At 0, every vote would be the same vote."""

_CUT = {
    "truncated": "its reply was cut off; raise `max_tokens` in the judge's `params`, or its server's context size",
    "filtered": "the provider's content filter stopped its reply",
    "refused": "it refused to answer",
}

Value = TypeVar("Value")


class Judge:
    """Stateless. Whatever goes wrong is a CallError, which becomes an error and never a score.

    Its kinds are those of any call, and `malformed`, `truncated`, `refused`, `filtered` and `too_long`.
    """

    def __init__(self, options: JudgeOptions) -> None:
        self.options = options
        self._panel = [Judge(member) for member in options.panel]
        self._stronger = Judge(options.escalate_to) if options.escalate_to else None

    @functools.cached_property
    def _provider(self) -> Provider:
        options = self.options
        if options.function is not None:
            return FunctionProvider(options.function, options.version, options.price)
        return Provider.named(options)

    def providers(self) -> list[Provider]:
        """Raises InputError if one cannot be used, as for want of a key."""
        others = [*self._panel, *filter(None, [self._stronger])]
        return ([] if self._panel else [self._provider]) + [each for other in others for each in other.providers()]

    @functools.cached_property
    def identity(self) -> dict[str, Any]:
        """What decides its verdicts, for a run to record. The address does not: it differs between machines."""
        options, function = self.options, self.options.function
        found = {
            "model": options.model,
            "function": function and callables.name_of(function),
            "version": function and (options.version or callables.code_hash(function)[:8]),
            "params": jsonio.plain(options.params),
            "votes": options.votes > 1 and options.votes,
            "panel": [member.identity for member in self._panel],
            "escalate_to": self._stronger and self._stronger.identity,
        }
        return {key: value for key, value in found.items() if value}

    async def decide(self, question: Question, texts: Texts) -> Ruling:
        return (await self._decide(question, texts, "", [""]))[0]

    async def decide_each(self, question: Question, texts: Texts, noun: str, items: Sequence[str]) -> list[Ruling]:
        """Exactly one ruling for each item. The judge sees them after the texts, as `noun_1`, `noun_2` and so on."""
        batches = [items[start : start + MAX_ITEMS] for start in range(0, len(items), MAX_ITEMS)]
        decided = await session.each(functools.partial(self._decide, question, texts, noun), batches)
        return [ruling for batch in decided for ruling in batch]

    async def write(self, task: Task[Shape], texts: Texts) -> Shape:
        """There is nothing to vote on, so a panel leaves it to its first member."""
        if self._panel:
            return await self._panel[0].write(task, texts)
        return await self._ask(prompt.for_task(task, texts), lambda reply: reading.written(reply, task, texts), None)

    async def _decide(self, question: Question, texts: Texts, noun: str, items: Sequence[str]) -> list[Ruling]:
        shown = {**texts, noun: items} if noun else texts
        names = [name for name, _ in prompt.blocks({noun: items})] if noun else []

        async def vote(number: int) -> list[Ruling]:
            if self._panel:
                return await self._panel[number]._decide(question, texts, noun, items)
            ask = prompt.for_question(question, shown, names)
            read = functools.partial(reading.rulings, question=question, texts=shown, names=names)
            return await self._ask(ask, read, number if self.options.votes > 1 else None)

        rulings = await _settled(vote, len(self._panel) or self.options.votes, question)
        doubts = [index for index, ruling in enumerate(rulings) if ruling.unsure]
        if self._stronger and doubts:
            second = await self._stronger._decide(question, texts, noun, [items[index] for index in doubts])
            for index, ruling in zip(doubts, second, strict=True):
                votes = [*(rulings[index].votes or [UNSURE]), *(ruling.votes or [ruling.verdict])]
                rulings[index] = dataclasses.replace(ruling, votes=votes)
        return rulings

    async def _ask(self, ask: Ask, read: Callable[[str], Value], vote: int | None) -> Value:
        defaults = {"temperature": 0 if vote is None else VOTING_TEMPERATURE, "seed": 1 + (vote or 0)}
        ask = dataclasses.replace(ask, repeat=vote or 0, defaults=defaults)
        (shared, replies), provider = session.current(), self._provider

        async def under(key: str | None) -> Value:
            output = await shared.calls.once(key, lambda: self._until_readable(ask, read))
            if output.cached:
                shared.count(output)
                replies.append(output.text)
            return read(output.text)

        async def once() -> Value:
            key = provider.cache_key(ask)
            try:
                return await under(key)
            except reading.Unreadable:  # cached when replies were read in another way
                return await under(jsonio.digest([key, VERSION]))

        try:
            tokens, most = (
                sum(estimated_tokens(each["content"]) for each in ask.messages),
                self.options.max_input_tokens,
            )
            if tokens > most:
                raise CallError("too_long", f"the prompt has about {tokens:,} tokens; `max_input_tokens` is {most:,}")
            return await shared.shared(jsonio.digest([provider.identity, ask.messages, vote]), once)
        except CallError as error:
            raise CallError(error.kind, f"the judge {provider.label}: {error}") from None

    async def _until_readable(self, ask: Ask, read: Callable[[str], object]) -> Output:
        """Only a reply that can be read is returned, and so cached: under the first request, which is what recurs."""
        shared, replies = session.current()
        for _ in range(1 + self.options.reasks):
            output = await self._provider.send(ask, shared.calls)
            shared.count(output)
            replies.append(output.text)
            if output.cut:
                raise CallError(output.cut, _CUT[output.cut])
            try:
                read(output.text)
            except reading.Unreadable as error:
                problem = str(error)
                ask = prompt.again(ask, problem)
            else:
                return output
        raise CallError("malformed", f"its reply cannot be used: {problem}")


async def _settled(vote: Callable[[int], Awaitable[list[Ruling]]], votes: int, question: Question) -> list[Ruling]:
    """A vote that failed is overlooked only where it could not have changed the verdict."""
    if votes == 1:
        return list(await vote(0))

    async def tried(number: int) -> list[Ruling] | CallError:
        try:
            return await vote(number)
        except CallError as error:
            return error

    outcomes = await session.each(tried, range(votes))
    cast = [outcome for outcome in outcomes if not isinstance(outcome, CallError)]
    failure = next((outcome for outcome in outcomes if isinstance(outcome, CallError)), None)
    settled = [_majority(each, votes) for each in zip(*cast, strict=True)]
    if failure and (not cast or None in settled):
        raise failure
    return [ruling or _split(each, question) for ruling, each in zip(settled, zip(*cast, strict=True), strict=True)]


def _majority(rulings: Sequence[Ruling], votes: int) -> Ruling | None:
    verdict, times = Counter(ruling.verdict for ruling in rulings).most_common(1)[0]
    return _as_one(rulings, verdict) if 2 * times > votes else None


def _split(rulings: Sequence[Ruling], question: Question) -> Ruling:
    steps = list(question.verdicts)
    given = [steps.index(ruling.verdict) for ruling in rulings if not ruling.unsure]
    if question.ordered and 2 * len(given) > len(rulings):
        return _as_one(rulings, steps[statistics.median_low(given)])
    verdicts = [ruling.verdict for ruling in rulings]
    return Ruling(UNSURE, f"no verdict has more than half of the votes ({', '.join(verdicts)})", votes=verdicts)


def _as_one(rulings: Sequence[Ruling], verdict: str) -> Ruling:
    speaker = next(ruling for ruling in rulings if ruling.verdict == verdict)
    return dataclasses.replace(speaker, votes=[ruling.verdict for ruling in rulings])
