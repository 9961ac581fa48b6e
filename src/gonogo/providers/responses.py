"""OpenAI's Responses API."""

from collections.abc import Iterator
from typing import Any, ClassVar

from gonogo.core import jsonio
from gonogo.core.output import Output, Usage, split_reasoning
from gonogo.providers.complaint import ErrorInReply
from gonogo.providers.endings import NoAnswer
from gonogo.providers.http import HttpProvider
from gonogo.providers.model import Ask, Message
from gonogo.providers.openai import OpenAIChat, known_usage
from gonogo.providers.replay import is_parts
from gonogo.providers.schemas import openai_format
from gonogo.providers.streaming import Assembly

_ENDINGS = ("response.completed", "response.incomplete", "response.failed")
_CAPS = ("max_tokens", "max_completion_tokens")


class ResponseStream(Assembly):
    def __init__(self) -> None:
        self._reply: Any = None
        self._items: list[Any] = []

    def add(self, event: Any) -> bool:
        kind = event["type"]
        if kind in _ENDINGS:
            self._reply = event["response"] | {"status": event["response"].get("status") or kind.partition(".")[2]}
        elif kind == "response.output_item.done":
            self._items.append(event["item"])
        return bool(kind.endswith(".delta") and event.get("delta"))

    def whole(self) -> Any:
        if self._reply is None:
            raise ValueError("the stream ended before the reply did")
        return self._reply | {"output": self._reply.get("output") or self._items}


class OpenAIResponses(HttpProvider):
    default_url = OpenAIChat.default_url
    key_variable = OpenAIChat.key_variable
    seller = "openai"
    path = "/responses"
    assembly = ResponseStream
    json_mode: ClassVar = {"text": {"format": {"type": "json_object"}}}
    lacks = frozenset({"seed"})
    reserved = (*HttpProvider.reserved, "input", "background")

    def body(self, ask: Ask) -> dict[str, Any]:
        body = {"store": False, **self.parameters(ask), "model": self.name}
        body["input"] = [item for message in ask.messages for item in _items(message)]
        ours = {"format": {"type": "json_schema", **openai_format(ask.schema)}} if ask.schema else {}
        if text := ask.defaults.get("text", ours):
            body["text"] = text | self.section("text")
        if ask.tools:
            # Unlike Chat Completions, this API is strict about a tool's arguments unless it is told not to be.
            body["tools"] = [{"type": "function", "strict": False, **tool} for tool in ask.tools]
        for name in _CAPS:
            if name in body:
                body.setdefault("max_output_tokens", body.pop(name))
        if body.pop("logprobs", False):
            body["include"] = [*(body.get("include") or ()), "message.output_text.logprobs"]
        if isinstance(choice := body.get("tool_choice"), dict) and isinstance(choice.get("function"), dict):
            body["tool_choice"] = {"type": "function", **choice["function"]}
        return body

    def sets_format(self) -> bool:
        return "format" in self.section("text")

    def parse(self, body: Any) -> Output:
        if body.get("error"):
            raise ErrorInReply(body["error"])
        status = body.get("status") or "completed"
        if status not in ("completed", "incomplete"):
            raise NoAnswer(f"the response has the status '{status}'")
        items = body["output"]
        said = [item for item in items if item["type"] == "message"]
        final = [item for item in said if item.get("phase") != "commentary"]
        parts = [part for item in final for part in item["content"]]
        text, inline, closed = split_reasoning("".join(part["text"] for part in parts if part["type"] == "output_text"))
        refusals = [part["refusal"] for part in parts if part["type"] == "refusal"]
        asides = [item for item in items if item["type"] == "reasoning" or item.get("phase") == "commentary"]
        thoughts = [part.get("text") for item in asides for part in item.get("content") or item.get("summary") or ()]
        reason = (body.get("incomplete_details") or {}).get("reason")
        usage, cut = _usage(body.get("usage")), None
        if refusals or reason == "content_filter":
            cut = "refused" if refusals else "filtered"
        elif status == "incomplete" or not closed or self._ran_out(body, usage):
            cut = "truncated"
        elif not items:
            raise NoAnswer("the response has no output, and no reason for that")
        calls = [item for item in items if item["type"] == "function_call"]
        return Output.model_validate(
            {
                "text": text or "".join(refusals),
                "reasoning": "\n\n".join(filter(None, [*thoughts, inline])) or None,
                "tool_calls": [
                    {"id": call.get("call_id"), "name": call["name"], "arguments": call["arguments"]} for call in calls
                ],
                "logprobs": [token for part in parts for token in part.get("logprobs") or ()] or None,
                "usage": usage,
                "model": body.get("model"),
                "cut": cut,
                "finish_reason": reason or status,
            }
        )

    def _ran_out(self, body: Any, usage: Usage | None) -> bool:
        """llama.cpp calls every reply complete, and has no field for saying otherwise."""
        cap = next(filter(None, map(self.options.params.get, ("max_output_tokens", *_CAPS))), None)
        return "incomplete_details" not in body and isinstance(cap, int) and bool(usage and usage.output_tokens >= cap)


def _items(message: Message) -> Iterator[dict[str, Any]]:
    role, content = message["role"], message.get("content")
    if role == "tool":
        yield {"type": "function_call_output", "call_id": message["tool_call_id"], "output": _content(content, role)}
        return
    calls = message.get("tool_calls") or ()
    if content or not calls:
        yield {"type": "message", "role": role, "content": _content(content, role)}
    for call in calls:
        function = call["function"]
        yield {"type": "function_call", "call_id": call["id"], **{key: function[key] for key in ("name", "arguments")}}


def _content(content: Any, role: str) -> Any:
    if not is_parts(content):
        return "" if content is None else jsonio.as_text(content)
    if role == "assistant":
        return "".join(str(part.get("text") or part.get("refusal") or "") for part in content)
    return [_part(part) for part in content]


def _part(part: dict[str, Any]) -> dict[str, Any]:
    kind = part["type"]
    inner = part.get(kind)
    if kind == "text":
        return {"type": "input_text", "text": inner}
    if kind == "image_url":
        image = inner if isinstance(inner, dict) else {"url": inner}
        return {"type": "input_image", "image_url": image.get("url"), "detail": image.get("detail", "auto")}
    return {"type": "input_file", **inner} if kind == "file" and isinstance(inner, dict) else part


def _usage(reported: object) -> Usage | None:
    """The counts mean what those of Chat Completions do."""
    if not isinstance(reported, dict):
        return None
    renamed = {key.replace("input", "prompt").replace("output", "completion"): n for key, n in reported.items()}
    return known_usage(renamed)
