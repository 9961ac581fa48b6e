"""The ways in which providers write down a message, all read as OpenAI's chat messages.

A call that is overlooked passes every check for forbidden ones, and a result that is taken for the user's message
shifts the number of every later turn.
"""

from typing import Any

Message = dict[str, Any]

_ROLES = {"human": "user", "ai": "assistant", "model": "assistant", "developer": "system", "function": "tool"}
_LANGCHAIN = ("human", "ai", "system", "tool")
_CALL_TYPES = ("tool_use", "server_tool_use", "mcp_tool_use", "tool_call", "tool-call")
_CALL_KEYS = ("functionCall", "function_call", "toolUse")
_RESULT_TYPES = ("tool_result", "mcp_tool_result", "tool-result")
_RESULT_KEYS = ("functionResponse", "function_response", "toolResult")
_IDS = ("call_id", "tool_call_id", "tool_use_id", "toolUseId", "toolCallId", "id")


def role_of(message: Message) -> str:
    named = message["type"] if message.get("type") in _LANGCHAIN else "user"
    role = str(message.get("role", named)).lower()
    return _ROLES.get(role, role)


def has_speaker(item: Any) -> bool:
    if not isinstance(item, dict):
        return False
    return "role" in item or (item.get("type") in _LANGCHAIN and "content" in item) or is_step(item)


def is_step(item: Any) -> bool:
    """An item of OpenAI's Responses API that has no role: a call, its output, or reasoning."""
    if not isinstance(item, dict) or "role" in item or not isinstance(kind := item.get("type"), str):
        return False
    if kind == "reasoning":
        return "summary" in item
    return kind.endswith(("_call", "_call_output")) and ("call_id" in item or item.keys() >= {"id", "status"})


def of_step(item: Message) -> list[Message]:
    if item["type"] == "reasoning":
        return []
    if item["type"].endswith("_output"):
        return [_result(item)]
    call = _call({"name": item["type"].removesuffix("_call"), "arguments": item.get("action")} | item)
    return [{"role": "assistant", "content": None, "tool_calls": [call]}]


def as_chat(message: Message) -> list[Message]:
    """A message with a usual `role` and a `content`, with its calls in `tool_calls` and each result on its own."""
    content = message["content"]
    calls, results, rest = [], [], []
    for part in content if isinstance(content, list) else ():
        if message["role"] == "assistant" and (call := _inside(part, _CALL_TYPES, _CALL_KEYS)):
            calls.append(_call(call))
        elif result := _inside(part, _RESULT_TYPES, _RESULT_KEYS):
            results.append(_result(result))
        elif isinstance(part, dict) and part.get("type") == "refusal":
            rest.append({"type": "text", "text": part.get("refusal") or ""})
        else:
            rest.append(part)
    if isinstance(content, list):
        message = message | {"content": rest}
    if message["role"] != "assistant":
        if results and not rest:  # the last of them keeps any expectations
            return [*results[:-1], message | results[-1]]
        return [*results, message]
    if isinstance(message.get("function_call"), dict):
        calls.append(_call(message["function_call"]))
    if calls and not message.get("tool_calls"):
        message = message | {"tool_calls": calls}
    if not content and isinstance(message.get("refusal"), str):
        message = message | {"content": message["refusal"]}
    return [message, *results]


def has_failed(result: Message) -> bool:
    return result.get("is_error") is True or result.get("isError") is True or result.get("status") == "error"


def _inside(part: Any, types: tuple[str, ...], keys: tuple[str, ...]) -> Message | None:
    if not isinstance(part, dict):
        return None
    if part.get("type") in types:
        return part
    return next((part[key] for key in keys if isinstance(part.get(key), dict)), None)


def _call(given: Message) -> Message:
    call = {
        "id": _first(given, *_IDS),
        "name": _first(given, "name", "toolName"),
        "arguments": _first(given, "arguments", "args", "input"),
        "result": given.get("output"),
    }
    return {key: value for key, value in call.items() if value is not None}


def _result(given: Message) -> Message:
    about = {
        "tool_call_id": _first(given, *_IDS),
        "name": _first(given, "name", "toolName"),
        "is_error": has_failed(given),
    }
    content = _first(given, "content", "output", "response", "result")
    return {"role": "tool", "content": content} | {key: value for key, value in about.items() if value}


def _first(given: Message, *keys: str) -> Any:
    return next((given[key] for key in keys if given.get(key) is not None), None)
