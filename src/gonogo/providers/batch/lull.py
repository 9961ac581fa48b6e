"""Telling when a run can ask for nothing more until it has replies."""

import asyncio
import contextlib
import time
from collections import Counter
from collections.abc import Iterator
from contextvars import ContextVar

from gonogo.providers.batch.turns import Turns

CHECK_EVERY_S = 0.02
QUIET_TURNS = 50
"""Of the event loop. What lies between two calls, such as a look in the cache, takes a few."""
PATIENCE_S = 30
"""For a step that shows no sign of life. It may be in a thread, or else stuck behind one that waits for a reply."""

_ATTEMPT: ContextVar[object] = ContextVar("attempt")
_STEP: ContextVar[object] = ContextVar("step")


class _Work:
    """Pieces of work of one size, and which of them wait."""

    def __init__(self, current: ContextVar[object]) -> None:
        self.changes = 0
        self._current = current
        self._open = 0
        self._waiting: Counter[object] = Counter()

    @property
    def all_wait(self) -> bool:
        return len(self._waiting) >= self._open

    @contextlib.contextmanager
    def piece(self) -> Iterator[None]:
        token = self._current.set(object())
        self._open += 1
        try:
            yield
        finally:
            self._current.reset(token)
            self._open -= 1
            self.changes += 1

    @contextlib.contextmanager
    def waiting(self) -> Iterator[None]:
        piece = self._current.get()
        self._waiting[piece] += 1
        self.changes += 1
        try:
            yield
        finally:
            self.changes += 1
            self._waiting[piece] -= 1
            if not self._waiting[piece]:
                del self._waiting[piece]


class Lull:
    """An attempt waits if any of its steps waits for a reply. A step may also wait for other steps."""

    def __init__(self, turns: Turns) -> None:
        self.steps = _Work(_STEP)
        self._attempts = _Work(_ATTEMPT)
        self._turns = turns

    @contextlib.contextmanager
    def attempt(self) -> Iterator[None]:
        with self._attempts.piece(), self.steps.piece():
            yield

    @contextlib.contextmanager
    def for_a_reply(self) -> Iterator[None]:
        with self._attempts.waiting(), self.steps.waiting():
            yield

    async def comes(self) -> None:
        seen, since = -1, 0.0
        while True:
            await asyncio.sleep(CHECK_EVERY_S)
            for _ in range(QUIET_TURNS):
                await asyncio.sleep(0)
            if seen != self.steps.changes or self._turns.wanted or not self._attempts.all_wait:
                seen, since = self.steps.changes, time.monotonic()
            elif self.steps.all_wait or time.monotonic() - since > PATIENCE_S:
                return
