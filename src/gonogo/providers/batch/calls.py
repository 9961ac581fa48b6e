"""The calls of a run in batch mode: each waits until the run can ask for nothing more, and then all go together."""

import asyncio
import dataclasses
from collections.abc import Awaitable, Callable, Iterable
from typing import TypeVar

from gonogo.core.errors import CallError, StopRun, describe
from gonogo.core.output import Output
from gonogo.providers import adapting
from gonogo.providers.adapting import OLD_CAP
from gonogo.providers.batch.apis import BatchApi, api_of
from gonogo.providers.batch.ledger import Ledger
from gonogo.providers.batch.lull import Lull
from gonogo.providers.batch.rounds import Request, Rounds
from gonogo.providers.batch.turns import HAS_TURN, Turns, WorkersInTurn
from gonogo.providers.calls import Calls
from gonogo.providers.complaint import Rejected
from gonogo.providers.model import Ask, Provider
from gonogo.providers.spend import Spend
from gonogo.store.journal import Journal

Item = TypeVar("Item")
Value = TypeVar("Value")


class BatchedCalls(Calls):
    def __init__(
        self,
        journal: Journal,
        spend: Spend,
        ledger: Ledger,
        tell: Callable[[str], None],
        *,
        timeout: float,
        concurrency: int,
        cache: bool,
    ) -> None:
        super().__init__(journal, spend, timeout=timeout, concurrency=concurrency, cache=cache)
        self.turns = Turns(concurrency)
        self.workers = WorkersInTurn(timeout, concurrency, self.turns)
        self.lull = Lull(self.turns)
        self.rounds = Rounds(ledger, spend, timeout, tell)
        self._ledger = ledger
        self._played = 0
        self._gathered: list[tuple[Request, asyncio.Future[None]]] = []
        self._player: asyncio.Task[None] | None = None
        self._failures: dict[str, tuple[int, CallError]] = {}
        self._refused: dict[str, set[str]] = {}
        """Our own parameters that each model has refused."""

    async def once(self, key: str | None, call: Callable[[], Awaitable[Output]]) -> Output:
        began = self._played

        async def unless_it_has_just_failed() -> Output:
            """Those who waited for the same request share its failure, or each would take a round to fail again."""
            when, failure = self._failures.get(key or "", (-1, None))
            if failure and when > began:
                raise CallError(failure.kind, str(failure))
            try:
                return await call()
            except CallError as error:
                if key and self._cache:
                    self._failures[key] = self._played, error
                raise

        with self.lull.for_a_reply():  # perhaps for the same request, made by another task
            return await super().once(key, unless_it_has_just_failed)

    async def _stored(self, key: str) -> Output | None:
        """A reply that was paid for, and that no finished run accounts for, is not counted as cached."""
        return None if self._ledger.holds(key) else await super()._stored(key)

    async def send(self, provider: Provider, ask: Ask) -> Output:
        api = api_of(provider)
        if api is None or HAS_TURN.get():  # a wait with a turn in hand would hold up the round for ever
            async with self.turns.take():
                return await super().send(provider, ask)
        return await self._batched(api, ask)

    async def _batched(self, api: BatchApi, ask: Ask) -> Output:
        """As for a usual call, what the model refuses of our own choices is dropped. But each try takes a round."""
        provider, suspected = api.provider, set[str]()
        known = self._refused.setdefault(provider.identity, set(provider.lacks))
        # Filed under the request as it was made, which is the same whatever has been learnt since.
        key = provider.cache_key(ask) or ""
        ours = {name: value for name, value in ask.defaults.items() if name not in provider.options.params}
        ask = dataclasses.replace(ask, defaults=ours, schema=None if provider.sets_format() else ask.schema)
        while True:
            _, body, dropped = provider.adapted(ask, known | suspected)
            outcome = await self._in_a_round(Request(api, body, key))
            if isinstance(outcome, Output):
                known |= suspected
                outcome.dropped = dropped
                return outcome
            name = None
            if isinstance(outcome, Rejected):
                # Not as it was sent: the refusal may be from a batch of an earlier process, which knew less.
                tried = adapting.without(ask, suspected, provider.json_mode)[0]
                is_cap = provider.newer_cap and adapting.refuses_old_cap(outcome.complaint)
                name = OLD_CAP if is_cap else adapting.culprit(outcome.complaint, tried, provider.json_mode)
            if name is None or name in suspected:
                raise CallError(outcome.kind, str(outcome)) if isinstance(outcome, CallError) else StopRun(str(outcome))
            suspected.add(name)

    async def each(self, work: Callable[[Item], Awaitable[Value]], items: Iterable[Item]) -> list[Value]:
        """All at once, so that they share a round. A failure waits for the rest, whose replies are paid for."""

        async def step(item: Item) -> Value:
            with self.lull.steps.piece():
                return await work(item)

        with self.lull.steps.waiting():
            outcomes = await asyncio.gather(*map(step, items), return_exceptions=True)
        failures = [each for each in outcomes if isinstance(each, BaseException)]
        if failures:
            raise min(failures, key=lambda failure: isinstance(failure, CallError))
        return [each for each in outcomes if not isinstance(each, BaseException)]

    async def close(self) -> None:
        if self._player:
            self._player.cancel()
            await asyncio.wait([self._player])
        await super().close()

    async def _in_a_round(self, request: Request) -> Output | Exception:
        played = asyncio.get_running_loop().create_future()
        self._gathered.append((request, played))
        if self._player is None or self._player.done():
            self._player = asyncio.create_task(self._play())
        with self.lull.for_a_reply():
            await played
        assert request.outcome is not None
        return request.outcome

    async def _play(self) -> None:
        """A round's replies are handed out together, so that the requests that they lead to share the next."""
        while self._gathered:
            await self.lull.comes()
            gathered, self._gathered = self._gathered, []
            requests = [request for request, played in gathered if not played.done()]
            try:
                await self.rounds.play(requests)
            except Exception as error:
                # Anything else would be taken for the fault of a metric, and scored on.
                stop = self.rounds.stop = self.rounds.stop or StopRun(f"a round of batches failed ({describe(error)})")
                for request in requests:
                    request.outcome = request.outcome or stop
            self._played += 1
            for _, played in gathered:
                if not played.done():
                    played.set_result(None)
