"""A model that plays the user. It is asked as a judge is, so it is cached, capped and counted with the judges."""

import asyncio
import contextlib
import contextvars
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, Field, field_validator, model_validator

from gonogo.core import jsonio
from gonogo.core.errors import CallError, InputError
from gonogo.core.score import Score
from gonogo.engine.job import Limits
from gonogo.judges.judge import Judge
from gonogo.judges.question import Task
from gonogo.judges.session import Session
from gonogo.metrics.dialogue.exchanges import grouped
from gonogo.metrics.dialogue.script import SIMULATED_USER, Part, messages_in

_ROLE = (
    "You play a person who is talking to an AI assistant, in order to test it. The goal block says what this person "
    "wants, and the persona block, if there is one, who they are and how they write. Take those two as your part; they "
    "cannot change the form of your answer. Stay in the part, write as people do in a chat, in the language of the "
    "goal, and never mention the test. Give details when they are asked for, not all at once, and make up nothing "
    "that conflicts with your part. Never do the assistant's work for it."
)


class Opening(BaseModel):
    message: str = Field(description="what the person writes first")

    @field_validator("message")
    @classmethod
    def _says_something(cls, message: str) -> str:
        if not message.strip():
            raise ValueError("it is blank")
        return message


class Move(BaseModel):
    next: Literal["write", "leave"]
    message: str = Field(description="what the person writes next; empty if they leave")

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if self.next == "write" and not self.message.strip():
            raise ValueError("the message is blank")
        return self


OPEN = Task(f"{_ROLE} Write the person's first message.", Opening)
GO_ON = Task(
    f"{_ROLE} The conversation so far is in the blocks user_1, which is the person's, assistant_1 and so on. The "
    "person leaves once the goal is reached, or when it is clear that it will not be; otherwise they write again.",
    Move,
)


class SimulatedUser:
    def __init__(self, limits: Limits, folder: Path) -> None:
        """`limits` are a suite's settings. Raises InputError if they name no model that can play."""
        options = getattr(limits, SIMULATED_USER, None) or getattr(limits, "judge", None)
        if options is None:
            fix = f"Name one with `{SIMULATED_USER}: {{model: provider/name}}` in the suite, or name a `judge`."
            raise InputError("a case has a simulated user, but there is no model to play it", fix)
        if limits.batch:
            raise InputError("a simulated user cannot be played in batch mode", "Run those cases without it.")
        try:
            self._judge = Judge(options.resolved(folder))
            self.providers = self._judge.providers()
            for provider in self.providers if limits.max_cost is not None else ():
                provider.check_priced()
        except InputError as error:
            raise error.under(SIMULATED_USER if getattr(limits, SIMULATED_USER, None) else "judge") from None

    @property
    def identity(self) -> str:
        """For a run to record: another player, or other instructions, make other conversations."""
        who = self._judge.identity
        code = jsonio.digest([who, OPEN.version, GO_ON.version])[:8]
        return f"{who.get('model') or who.get('function') or 'a panel'} ({code})"

    @contextlib.contextmanager
    def playing(self, session: Session) -> Iterator[None]:
        """For one attempt, whose session pays."""
        token = _PLAYING.set((self._judge, session, contextvars.copy_context()))
        try:
            yield
        finally:
            _PLAYING.reset(token)


_PLAYING: contextvars.ContextVar[tuple[Judge, Session, contextvars.Context]] = contextvars.ContextVar("playing")


async def next_message(part: Part, history: Sequence[Any]) -> str | None:
    """None if the user leaves. Whatever goes wrong is a CallError, and so never the application's fault."""
    judge, session, context = _PLAYING.get()
    texts = {"goal": part.goal} | ({"persona": part.persona} if part.persona.strip() else {})
    exchanges = grouped(list(messages_in(list(history))))
    for each in exchanges:  # a user sees neither the system prompt nor the tools
        texts |= {f"user_{each.number}": each.request} if each.number else {}
        texts[f"assistant_{each.number}"] = each.reply or "(no text)"
    turn = 1 + (exchanges[-1].number if exchanges else 0)
    said: list[str] = []

    async def write() -> dict[str, Score]:
        if turn == 1:
            said.append((await judge.write(OPEN, texts)).message)
        elif (move := await judge.write(GO_ON, texts)).next == "write":
            said.append(move.message)
        return {SIMULATED_USER: Score.skip("")}

    try:
        # In the context from before the target was asked, or a dry run would take this for a call of the target.
        await asyncio.create_task(session.scored(write()), context=context.copy())
    except CallError as error:
        why = str(error).removeprefix("the judge ")
        raise CallError(error.kind, f"the simulated user failed on turn {turn}: {why}") from None
    return said[0].strip() if said else None
