"""What the metrics of one attempt share, also in a run for which the engine makes no session."""

import contextlib
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from gonogo.core import jsonio
from gonogo.core.workers import Workers
from gonogo.judges import session

_TIMEOUT_S = 120
"""Without a session, the run's own `timeout` is not known here."""

Value = TypeVar("Value")


async def once(key: list[Any], work: Callable[[], Awaitable[Value]]) -> Value:
    shared = _session()
    return await (shared.shared(jsonio.digest(key), work) if shared else work())


async def in_time(work: Callable[[], Any], owner: str, *, threaded: bool) -> Any:
    if shared := _session():
        return await shared.calls.workers.call(work, owner, threaded=threaded)
    with contextlib.closing(Workers(_TIMEOUT_S, 1)) as workers:
        return await workers.call(work, owner, threaded=threaded)


def _session() -> session.Session | None:
    try:
        return session.current().session
    except LookupError:
        return None
