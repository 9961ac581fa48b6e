"""A conversation as numbered turns, each a message of the user and what came back, however it was stored."""

from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from gonogo.core import jsonio
from gonogo.core.case import Case
from gonogo.core.errors import CallError
from gonogo.core.output import Output, ToolCall, split_reasoning
from gonogo.metrics.dialogue.script import TURN_OUTPUTS, messages_held, messages_of
from gonogo.metrics.dialogue.shapes import Message, has_failed
from gonogo.text.stance.voice import said

VERSION = "1"
MAX_TURNS = 500

ALL_RECORDED = "all_turns_recorded"
"""In an output's metadata: the replies that stand in the case were the application's too."""

_OF_PARTS = frozenset(
    {"type", "text", "image", "document", "reasoningContent", "inlineData", "inline_data", "fileData"}
)

ABOUT_THE_TURNS = (
    "The conversation is in blocks, in the order in which it took place: user_1 is the user's first message, "
    "assistant_1 the reply to it, and so on. A system block holds the assistant's instructions. A block such as "
    "given_1 was put into the assistant's mouth by others: it is what had been said, but is not itself judged."
)


@dataclass
class Exchange:
    number: int
    """From 1. What comes before the user has said anything is turn 0."""
    request: str = ""
    reply: str = ""
    own: bool = True
    """False if the case supplied the reply."""
    was_asked: bool = False
    """False if it is not known what came back: a record may lack it, or have two messages of the user in a row."""
    messages: list[Message] = field(default_factory=list)
    """The messages of this turn, the reply's included."""
    details: dict[str, Any] = field(default_factory=dict)

    @property
    def output(self) -> Output:
        return Output.model_validate({"tool_calls": _calls_in(self.messages), **self.details, "text": self.reply})

    @property
    def is_answered(self) -> bool:
        return any(message["role"] == "assistant" for message in self.messages)

    @property
    def is_silent(self) -> bool:
        if self.details.get("cut") in ("refused", "filtered") or said(self.reply):
            return False
        return not (self.details.get("tool_calls") or _calls_in(self.messages))


def exchanges_of(case: Case, output: Output) -> list[Exchange]:
    given = messages_of(case)
    held = messages_held(output)
    in_case = [] if output.metadata.get(ALL_RECORDED) else grouped(given)
    supplied = {each.number: each.reply for each in in_case if each.is_answered}
    if not any(each["role"] == "user" for each in held):
        while given and given[-1]["role"] == "assistant":  # an expectation, or the reply over again
            given.pop()
        held = _woven(given, held)
    found = grouped(held) or [Exchange(1)]
    if len(found) > MAX_TURNS:
        raise CallError("too_long", f"the conversation has {len(found):,} turns, and the limit is {MAX_TURNS}")
    text = output.text or ("" if output.data is None else jsonio.as_text(output.data))
    if output.turns and len(found) > 1 and not found[-1].is_answered and found[-2].reply.strip() == text.strip():
        found.pop()  # the user had the last word
    last = found[-1]
    if text.strip() and text.strip() not in last.reply:
        last.reply = f"{last.reply}\n\n{text}".strip()
    last.was_asked = True
    for each in found[:-1]:
        each.was_asked = each.is_answered
        each.own = supplied.get(each.number) != each.reply
    stored = output.metadata.get(TURN_OUTPUTS)
    details = {each.get("turn"): each for each in stored if isinstance(each, dict)} if isinstance(stored, list) else {}
    for each in found:
        each.details = details.get(each.number, {})
    if not last.details:
        last.details = output.model_dump(include={"cut", "data", "passages", "retrieved", "confidence"})
        if output.tool_calls and (len(found) == 1 or last.is_silent):
            last.details["tool_calls"] = output.tool_calls
    return found


def _woven(given: list[Message], held: list[Message]) -> list[Message]:
    """An output's `turns` may hold only the application's side, with one reply for each message of the user."""
    asked = [each for each in given if each["role"] != "system"]
    sides = [{each["role"] for each in side} for side in (asked, held)]
    if len(held) == len(asked) and sides == [{"user"}, {"assistant"}]:
        opening = [each for each in given if each["role"] == "system"]
        return [*opening, *(each for pair in zip(asked, held, strict=True) for each in pair)]
    return given + held


def grouped(messages: Sequence[Message]) -> list[Exchange]:
    """A turn 0 is there only if the application spoke first."""
    found = [Exchange(0)]
    for message in messages:
        if message["role"] == "user":
            found.append(Exchange(len(found), text_of(message["content"])))
        found[-1].messages.append(message)
    for each in found:
        replies = (text_of(message["content"]) for message in each.messages if message["role"] == "assistant")
        each.reply = "\n\n".join(filter(None, (split_reasoning(text)[0] for text in replies)))
    if not found[0].reply and len(found) > 1:
        found[1].messages[:0] = found[0].messages
    return found if found[0].reply or (len(found) == 1 and found[0].is_answered) else found[1:]


def text_of(content: Any) -> str:
    """Of a list of parts, only what a reader would see."""
    if isinstance(content, list) and all(isinstance(part, dict) and part.keys() & _OF_PARTS for part in content):
        return "\n".join(jsonio.as_text(part["text"]) for part in content if "text" in part and not part.get("thought"))
    return "" if content is None else jsonio.as_text(content)


def _calls_in(messages: Sequence[Message]) -> list[ToolCall]:
    """A result belongs to the call with its id, or else to the first unanswered one of its name, or of any."""
    calls: list[ToolCall] = []
    waiting: defaultdict[tuple[str, str], deque[ToolCall]] = defaultdict(deque)
    answered: set[int] = set()
    for message in messages:
        if message["role"] == "assistant" and message.get("tool_calls"):
            for call in Output.model_validate({"tool_calls": message["tool_calls"]}).tool_calls:
                calls.append(call)
                for key in (("tool_call_id", str((call.model_extra or {}).get("id"))), ("name", call.name), ("", "")):
                    waiting[key].append(call)
        elif message["role"] == "tool":
            named = ((key, str(message[key])) for key in ("tool_call_id", "name") if message.get(key))
            queue = waiting[next(named, ("", ""))]
            while queue and id(queue[0]) in answered:
                queue.popleft()
            if queue:
                answered.add(id(queue[0]))
                _give_result(queue[0], message)
    return calls


def _give_result(call: ToolCall, message: Message) -> None:
    content = message["content"]
    is_text = isinstance(content, list) and content and all(_is_text_part(part) for part in content)
    call.result = text_of(content) if is_text else content
    if has_failed(message):
        call.error = text_of(content) or "the tool failed"


def _is_text_part(part: Any) -> bool:
    return isinstance(part, dict) and "text" in part and part.keys() <= {"type", "text"}


def calls_of(exchanges: Sequence[Exchange]) -> list[ToolCall]:
    return [call for each in exchanges for call in _calls_in(each.messages)]


def why_silent(exchanges: Sequence[Exchange]) -> str | None:
    for each in exchanges:
        if each.own and each.was_asked and each.is_silent:
            return f"turn {each.number}: the reply is empty"
    return None


def blocks(exchanges: Sequence[Exchange]) -> dict[str, str]:
    """For a judge: a block for each message, so that no text can pose as another speaker."""
    system = [text_of(m["content"]) for each in exchanges for m in each.messages if m["role"] == "system"]
    found = {"system": "\n\n".join(system)} if system else {}
    for each in exchanges:
        if each.number:
            found[f"user_{each.number}"] = each.request
        if each.was_asked:
            found[f"{'assistant' if each.own else 'given'}_{each.number}"] = each.reply or "(no text)"
    return found
