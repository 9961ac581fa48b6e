"""In batch mode thousands of attempts are under way, but what is not batched must still keep to `concurrency`."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable
from contextvars import ContextVar
from typing import Any

from gonogo.core.workers import Workers

HAS_TURN: ContextVar[bool] = ContextVar("has_turn", default=False)


class Turns:
    def __init__(self, concurrency: int) -> None:
        self.wanted = 0
        """Turns that are taken or waited for."""
        self._free = asyncio.Semaphore(concurrency)

    @contextlib.asynccontextmanager
    async def take(self) -> AsyncIterator[None]:
        if HAS_TURN.get():
            yield
            return
        self.wanted += 1
        token = HAS_TURN.set(True)
        try:
            async with self._free:
                yield
        finally:
            HAS_TURN.reset(token)
            self.wanted -= 1


class WorkersInTurn(Workers):
    def __init__(self, timeout: float, concurrency: int, turns: Turns) -> None:
        super().__init__(timeout, concurrency)
        self._turns = turns

    async def call(self, function: Callable[[], Any], owner: str, *, threaded: bool) -> Any:
        async with self._turns.take():  # before the timeout starts
            return await super().call(function, owner, threaded=threaded)
