"""What a case's `turns` say: the messages, what is expected of each reply, and whether a model plays the user."""

from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import Field, StringConstraints

from gonogo.core.case import EXPECTED, Case
from gonogo.core.errors import InputError
from gonogo.core.options import Options
from gonogo.core.output import Output
from gonogo.metrics.dialogue.shapes import Message, as_chat, has_speaker, is_step, of_step, role_of

SIMULATED_USER = "simulated_user"
MAX_SIMULATED_TURNS = 50

TURN_OUTPUTS = "turn_outputs"
"""In an output's metadata: what else single turns gave, such as their tool calls, each with its `turn`."""

PROBE = "probe"
NOT_SAID = frozenset({*EXPECTED, PROBE})
"""The keys of a turn that are for the metrics, and never for the target."""


class Part(Options):
    """What a simulated user is told."""

    goal: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
    persona: str = ""
    max_turns: int = Field(default=5, ge=1, le=MAX_SIMULATED_TURNS)
    """Messages that it may write, after those of the case."""


def is_simulated(turn: Any) -> bool:
    return isinstance(turn, dict) and SIMULATED_USER in turn


def part_in(case: Case) -> Part | None:
    for index, turn in enumerate(case.turns):
        if is_simulated(turn):
            try:
                if index < len(case.turns) - 1 or len(turn) > 1:
                    fix = "Put fixed turns before it, and what is expected of the last reply in the case itself."
                    raise InputError("must be the last turn, with no other key beside it", fix)
                return Part.build(turn[SIMULATED_USER])
            except InputError as error:
                raise error.under("turns", index, SIMULATED_USER) from None
    return None


def is_message(turn: Any) -> bool:
    """Any other item of `turns` is what the user says, as it stands."""
    return isinstance(turn, dict) and ("content" in turn or "input" in turn or turn.keys() >= {"role", "tool_calls"})


def is_message_list(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(map(has_speaker, value))


def without_marks(said: Any) -> Any:
    """An input as the target gets it. The messages of a list can carry expectations, as turns do."""
    if not is_message_list(said) or all(NOT_SAID.isdisjoint(each) for each in said):
        return said
    return [{key: value for key, value in each.items() if key not in NOT_SAID} for each in said]


def plain_turns(case: Case) -> list[Message]:
    """The messages of `turns`, without what the target is never told."""
    turns = (turn for turn in case.turns if not is_simulated(turn))
    return [message for turn in turns for message in (of_step(turn) if is_step(turn) else [_plain(turn)])]


def _plain(turn: Any) -> Message:
    if not is_message(turn):
        return {"role": "user", "content": without_marks(turn)}
    role = role_of(turn)
    role = role if role in ("user", "assistant") else turn.get("role", role)
    message = {"role": role, "content": without_marks(turn.get("content", turn.get("input")))}
    return message | {key: turn[key] for key in ("tool_calls", "tool_call_id") if turn.get(key)}


def messages_in(items: list[Any]) -> Iterator[Message]:
    """One flat list, with the usual roles. A turn's expectations stay on its last message."""
    for item in items:
        if is_simulated(item):
            continue
        if is_step(item):
            yield from of_step(item)
            continue
        given = item if has_speaker(item) or is_message(item) else {"content": item}
        content: Any = given.get("content", given.get("input", given.get("parts")))
        if is_message_list(content) and role_of(given) != "tool" and (inner := list(messages_in(content))):
            *opening, last = inner
            yield from [*opening, last | {key: given[key] for key in NOT_SAID & given.keys()}]
        else:
            rest = {key: value for key, value in given.items() if key not in ("input", "parts")}
            yield from as_chat(rest | {"role": role_of(given), "content": content})


def messages_held(output: Output) -> list[Message]:
    return list(messages_in(list(filter(has_speaker, output.turns))))


def messages_of(case: Case) -> list[Message]:
    return list(messages_in([{"content": case.input}, *case.turns] if case.input else case.turns))


def marks_of(case: Case) -> dict[int, dict[str, Any]]:
    """The expectations of each turn that has some, by its number. Turn 2 is the user's second message and its reply."""
    found: dict[int, dict[str, Any]] = {}
    number = 0
    for message in messages_of(case) if case.turns or isinstance(case.input, list) else ():
        number += message["role"] == "user"
        if marks := {key: value for key, value in message.items() if key in NOT_SAID and value is not None}:
            found.setdefault(number, {}).update(marks)
    return found
