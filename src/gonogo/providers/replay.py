"""Earlier tool calls and their results, from any shape that a dataset may have to that of Chat Completions."""

from collections import deque
from typing import Any

from gonogo.core import jsonio
from gonogo.core.errors import InputError
from gonogo.core.output import ToolCall
from gonogo.providers.model import Message


def replayed(messages: list[Message]) -> list[Message]:
    """Calls get ids where they have none, and a result with no id answers the oldest call that has no result."""
    found: list[Message] = []
    waiting: deque[str] = deque()
    for message in messages:
        if given := message.get("tool_calls"):
            calls = [_call(each) for each in (given if isinstance(given, list) else [given])]
            sent = [_as_sent(call, f"call{len(found):03}{number:02}") for number, call in enumerate(calls)]
            # What is in the API's own shape is left just as it is.
            sent = given if isinstance(given, list) and all(map(_is_native, given)) else sent
            found.append(message | {"tool_calls": sent})
            waiting.clear()
            for call, each in zip(calls, sent, strict=True):
                if (result := call.error or call.result) is None:
                    waiting.append(each["id"])
                else:
                    found.append({"role": "tool", "tool_call_id": each["id"], "content": jsonio.as_text(result)})
        elif message["role"] == "tool":
            answered = message.get("tool_call_id") or (waiting[0] if waiting else None)
            if answered is None:
                raise InputError("a `tool` message follows no tool call", "Give the message before it `tool_calls`.")
            if answered in waiting:
                waiting.remove(answered)
            content = message.get("content", "")
            content = content if is_parts(content) else jsonio.as_text(content)
            found.append(message | {"tool_call_id": answered, "content": content})
        else:
            found.append(message)
    return found


def is_parts(content: object) -> bool:
    """Whether it is a list of texts and images, and not data that happens to be a list."""
    if not (isinstance(content, list) and content):
        return False
    return all(isinstance(part, dict) and isinstance(part.get("type"), str) and _holds_part(part) for part in content)


def _holds_part(part: dict[str, Any]) -> bool:
    return not part.keys().isdisjoint((part["type"], "text", "source", "image_url", "input", "tool_use_id", "file_id"))


def _call(given: object) -> ToolCall:
    try:
        return ToolCall.model_validate(given)
    except ValueError:
        raise InputError(f"{given!r:.60} is not a tool call", "Write it as {name: ..., arguments: ...}.") from None


def _is_native(call: object) -> bool:
    if not (isinstance(call, dict) and "id" in call and "type" in call and isinstance(call.get("function"), dict)):
        return False
    return isinstance(call["function"].get("arguments"), str) and "result" not in call and "error" not in call


def _as_sent(call: ToolCall, spare_id: str) -> dict[str, Any]:
    others = call.model_extra or {}
    function = {"name": call.name, "arguments": jsonio.as_text({} if call.arguments is None else call.arguments)}
    sent = {"id": str(others.get("id") or spare_id), "type": "function", "function": function}
    # Gemini wants its thought signature back.
    return sent | {"extra_content": others["extra_content"]} if "extra_content" in others else sent
