"""What a judge sees of a case and an output: who said what, and never reasoning, a model's name or people's labels."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from gonogo.core import jsonio
from gonogo.core.case import Case
from gonogo.core.output import Output, split_reasoning
from gonogo.text.stance.voice import said

VERSION = "1"

ABOUT_THE_TURNS = (
    "The request block holds the user's last message. If there was more to the conversation, its other messages are "
    "in blocks such as turn_1_user and turn_2_assistant, in the order in which they were sent."
)

# A role is part of a block's name, so it is never taken from the data as it is.
_ROLES = {
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "ai", "model"), "assistant"),
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("tool", "function"), "tool"),
}
_THOUGHTS = ("thinking", "redacted_thinking", "reasoning")
_TOOL_PARTS = ("tool_use", "tool_result", "tool_call", "function_call", "function_call_output")


class Turn(NamedTuple):
    role: str
    """`reply` for what the application itself said; `assistant` for what the case put in its mouth."""
    text: str


class Transcript(NamedTuple):
    before: list[Turn]
    reply: str
    """The application's last reply; "" if it says nothing."""

    @property
    def request(self) -> str:
        return next((turn.text for turn in reversed(self.before) if turn.role == "user"), "")

    def history(self) -> dict[str, str]:
        """The blocks that lead up to the last reply."""
        return blocks_of([Turn("assistant", each.text) if each.role == "reply" else each for each in self.before])

    def blocks(self, every_reply: bool = False) -> dict[str, str]:
        return (blocks_of(self.before) if every_reply else self.history()) | {"reply": self.reply}


def blocks_of(turns: Sequence[Turn]) -> dict[str, str]:
    """A block for each message, so that no text can pose as another speaker."""
    request = max((number for number, turn in enumerate(turns, 1) if turn.role == "user"), default=0)
    return {
        "request" if number == request else f"turn_{number}_{turn.role}": turn.text
        for number, turn in enumerate(turns, 1)
    }


def transcript_of(case: Case, output: Output) -> Transcript:
    given = [*_turns(case.input), *(turn for each in case.turns for turn in _turns(each, scripted=True))]
    while given and given[-1].role == "assistant":  # it is an expectation, or the reply over again
        given.pop()
    supplied = set(given)
    held = [
        Turn("reply", turn.text) if turn.role == "assistant" and turn not in supplied else turn
        for each in output.turns
        if _is_message(each)
        for turn in _turns(each)
    ]
    turns = held if any(turn.role == "user" for turn in held) else given + held
    reply = output.text
    if not reply and output.data is not None:
        reply = jsonio.as_text(output.data)
    if turns and turns[-1].role in ("reply", "assistant") and reply.strip() in ("", turns[-1].text.strip()):
        reply = turns.pop().text
    says_something = said(reply) and reply.strip() not in ("null", "{}")
    return Transcript([turn for turn in turns if turn.text.strip()], reply if says_something else "")


def why_silent(output: Output) -> str:
    return f"the provider {output.cut} the reply, and left no text" if output.cut else "the output is empty"


def _is_message(value: Any) -> bool:
    return isinstance(value, dict) and isinstance(value.get("role"), str) and ("content" in value or "parts" in value)


def _is_conversation(value: Any) -> bool:
    return isinstance(value, list) and any(map(_is_message, value))


def _turns(value: Any, scripted: bool = False) -> Iterator[Turn]:
    """`scripted` is for an item of a case's `turns`, which may leave out its role."""
    if _is_conversation(value):
        for each in value:
            if not isinstance(each, dict) or _is_message(each):  # other items are calls and reasoning
                yield from _turns(each)
    elif _is_message(value) or (scripted and isinstance(value, dict) and ("content" in value or "input" in value)):
        content = value.get("content", value.get("input", value.get("parts")))
        role = _ROLES.get(str(value.get("role", "user")).lower(), "other")
        if _is_conversation(content):  # the engine's first turn, where the input is a message list
            yield from _turns(content)
        else:
            text = _text(content)
            yield Turn(role, split_reasoning(text)[0] if role == "assistant" else text)
    elif value not in (None, "", [], {}):
        yield Turn("user", _text(value))


def _text(content: Any) -> str:
    if isinstance(content, list) and any(map(_is_part, content)):
        return "\n".join(filter(None, map(_part, content)))
    return "" if content is None else jsonio.as_text(content)


def _is_part(value: Any) -> bool:
    if not isinstance(value, dict):
        return False
    kind = str(value.get("type", ""))
    is_media = kind.removeprefix("input_").removesuffix("_url") in ("image", "audio", "video", "file", "document")
    is_text = "text" in value and (kind.endswith("text") or value.keys() <= {"text", "thought"})
    return is_text or is_media or kind in _THOUGHTS + _TOOL_PARTS


def _part(part: Any) -> str:
    if not _is_part(part):
        return jsonio.as_text(part)
    if part.get("type") in _THOUGHTS or part.get("thought"):
        return ""
    if part.get("type") in _TOOL_PARTS:  # its ids would tell which provider wrote it
        return jsonio.as_text({key: value for key, value in part.items() if not key.endswith("id")})
    return jsonio.as_text(part["text"]) if "text" in part else f"[{part['type']}, which is not shown]"
