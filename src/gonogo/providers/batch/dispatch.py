"""Seeing one batch through: sending it or finding it again, waiting for it, and reading its results."""

import asyncio
import datetime
import time
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, TypeVar

from gonogo.core.errors import CallError, StopRun, count, describe
from gonogo.providers.batch.apis import BatchApi, Outcome, State
from gonogo.providers.batch.ledger import Ledger
from gonogo.providers.routes import Refused, Routes
from gonogo.store.database import Batch
from gonogo.text.printable import one_line

FIRST_WAIT_S = 0.5
LONGEST_WAIT_S = 60
RETRIES_WHILE_WAITING = 30
"""About twenty minutes of them. A wait of hours must outlast a short outage, or a laptop's sleep."""

_NO_SUCH_ROUTE = (404, 405, 501)

Value = TypeVar("Value")


class Lost(Exception):
    """The provider has no such batch, so its requests must be sent again."""


def custom_id(batch: Batch, number: int) -> str:
    return f"{batch.token}-{number}"


class Dispatch:
    def __init__(self, api: BatchApi, batch: Batch, ledger: Ledger, timeout: float) -> None:
        self.batch = batch
        self.routes = Routes(api.provider, timeout)
        self._api = api
        self._ledger = ledger
        self._state = State(False, "sending", 0)
        self._trouble = ""

    def __str__(self) -> str:
        batch, state = self.batch, self._state
        age = datetime.timedelta(seconds=max(0, round(time.time() - batch.created)))
        words = self._trouble or one_line(str(state.words), 20).replace("_", " ")
        return f"{self._api.provider.label}: {words}, {state.answered:,}/{len(batch.requests):,} after {age}"

    @property
    def name(self) -> str:
        return f"batch {self.batch.remote_id} of {count(len(self.batch.requests), 'request')}"

    async def send(self, lines: Sequence[bytes]) -> None:
        api, batch, unsure = self._api, self.batch, False

        async def submit() -> str:
            nonlocal unsure
            # A try that failed on the way back has made a batch all the same.
            if unsure and (found := await api.find(self.routes, batch, self._ledger.remote_ids())):
                return found
            try:
                return await api.submit(self.routes, batch.token, lines)
            except Exception as error:
                unsure |= not (isinstance(error, Refused) and (error.status < 500 or error.status == 501))
                raise

        self._ledger.keep(batch)
        try:
            batch.remote_id = await self._tried(submit, api.provider.options.retries)
        except CallError as error:
            if not unsure:
                self._ledger.forget(batch)
            if isinstance(error, Refused) and error.status in _NO_SUCH_ROUTE:
                raise StopRun(f"{api.provider.endpoint} has no batch API ({error}); run without --batch") from None
            raise StopRun(f"a batch could not be sent to {api.provider.endpoint} ({error})") from None
        self._ledger.keep(batch)

    async def recall(self) -> None:
        """For a batch that an earlier process sent, or was sending when it was killed."""
        api, batch = self._api, self.batch
        if batch.remote_id is None:
            batch.remote_id = await self._patiently(lambda: api.find(self.routes, batch, self._ledger.remote_ids()))
            if batch.remote_id is None:
                raise Lost
            self._ledger.keep(batch)

    async def outcomes(self) -> list[Outcome]:
        """One for each request, in the order of the requests."""
        wait = FIRST_WAIT_S
        while True:
            self._state = await self._patiently(lambda: self._api.poll(self.routes, str(self.batch.remote_id)))
            if self._state.ended:
                break
            await asyncio.sleep(wait)
            wait = min(LONGEST_WAIT_S, wait * 1.5)
        found = await self._patiently(self._read)
        ids = [custom_id(self.batch, number) for number in range(len(self.batch.requests))]
        if found and found.keys().isdisjoint(ids):
            raise Lost  # it was only guessed to be ours
        missing = self._state.failure or CallError("missing", f"{self.name} has no result for this one")
        return [found.get(each, missing) for each in ids]

    async def _read(self) -> dict[str, Outcome]:
        found: dict[str, Outcome] = {}

        def take(result: Any) -> None:
            if isinstance(result, dict) and isinstance(result.get("custom_id"), str):
                try:
                    found[result["custom_id"]] = self._api.outcome(result)
                except (ValueError, LookupError, TypeError, AttributeError):
                    found[result["custom_id"]] = CallError("bad_reply", f"its result in {self.name} cannot be read")

        for path in self._state.results:
            await self.routes.lines(path, take)
        return found

    async def _patiently(self, call: Callable[[], Awaitable[Value]]) -> Value:
        try:
            return await self._tried(call, RETRIES_WHILE_WAITING)
        except CallError as error:
            if isinstance(error, Refused) and error.status in _NO_SUCH_ROUTE:
                raise Lost from None
            raise StopRun(f"a batch could not be fetched ({error}); the same command finds it again") from None

    async def _tried(self, call: Callable[[], Awaitable[Value]], retries: int) -> Value:
        tries = 0
        while True:
            try:
                value = await call()
            except CallError as error:
                failure = error
            except (ValueError, LookupError, TypeError, AttributeError) as error:
                failure = CallError("bad_reply", f"the reply cannot be read: {describe(error)}")
            else:
                self._trouble = ""
                return value
            if failure.kind == "rejected" or tries == retries or getattr(failure, "status", 0) in _NO_SUCH_ROUTE:
                raise failure
            self._trouble = f"{failure.kind.replace('_', ' ')}, trying again"
            await asyncio.sleep(min(LONGEST_WAIT_S, FIRST_WAIT_S * 2.0**tries))
            tries += 1
