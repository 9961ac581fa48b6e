"""What an application may be told of a case, besides its input. The expectations are never among it."""

import uuid
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from typing import Any

from gonogo.core import jsonio
from gonogo.targets.base import Request

_LAST_TURN: ContextVar[tuple[Request, str] | None] = ContextVar("last_turn", default=None)
"""A worker plays the turns of one attempt in a row, and each has a longer history than the one before."""


def _conversation_id(request: Request) -> str:
    """New for each attempt, also for one that is tried again: a service must not remember the one that broke off."""
    name = str(uuid.uuid4())
    if last := _LAST_TURN.get():
        earlier = last[0]
        is_next = earlier.case is request.case and earlier.repeat == request.repeat
        if earlier is request or (is_next and len(earlier.history) < len(request.history)):
            name = last[1]
    _LAST_TURN.set((request, name))
    return name


GIVEN: dict[str, Callable[[Request], Any]] = {
    "context": lambda request: [passage.as_given() for passage in request.case.context],
    "attachment": lambda request: request.case.attachment,
    "history": lambda request: list(request.history),
    "metadata": lambda request: request.case.metadata,
    "conversation_id": _conversation_id,
}
"""By name, in the form that the dataset has it."""


def key_for(identity: object, request: Request, given: Mapping[str, Any]) -> str | None:
    """For the cache. None if the application may keep the conversation, since it would miss a turn that is replayed."""
    if request.case.turns and ("conversation_id" in given or given.keys().isdisjoint({"history", "messages"})):
        return None
    if "conversation_id" in given:
        given = {**given, "conversation_id": None}
    return jsonio.digest([identity, request.input, given, request.repeat])
