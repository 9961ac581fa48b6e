"""OpenAI's Chat Completions API, as OpenAI and the compatible servers speak it."""

from collections import defaultdict
from typing import Any, ClassVar

from gonogo.core import jsonio
from gonogo.core.output import Output, Usage, split_reasoning
from gonogo.providers.complaint import ErrorInReply
from gonogo.providers.endings import NoAnswer, cut_by, is_bad
from gonogo.providers.http import HttpProvider
from gonogo.providers.model import Ask
from gonogo.providers.schemas import openai_format
from gonogo.providers.streaming import Assembly

_WRITTEN = ("content", "refusal", "reasoning", "reasoning_content")


class ChatStream(Assembly):
    def __init__(self) -> None:
        self._reply: dict[str, Any] = {}
        self._finish: str | None = None
        self._texts: defaultdict[str, list[str]] = defaultdict(list)
        self._calls: list[dict[str, Any]] = []
        self._by_index: dict[int | None, dict[str, Any]] = {}
        self._logprobs: list[Any] = []

    def add(self, event: Any) -> bool:
        self._reply.update({key: event[key] for key in ("model", "usage") if event.get(key)})
        choice: Any = next((each for each in event.get("choices") or () if not each.get("index")), {})
        if choice.get("error"):
            raise ErrorInReply(choice["error"])
        if choice.get("finish_reason") and not is_bad(self._finish):
            self._finish = choice["finish_reason"]
        self._logprobs += (choice.get("logprobs") or {}).get("content") or ()
        delta = choice.get("delta") or {}
        if isinstance(delta.get("content"), list):
            delta = delta | _from_parts(delta["content"])
        for key in filter(delta.get, _WRITTEN):
            self._texts[key].append(delta[key])
        for piece in delta.get("tool_calls") or ():
            self._add_to_call(piece)
        return any(map(delta.get, (*_WRITTEN, "tool_calls")))

    def _add_to_call(self, piece: dict[str, Any]) -> None:
        """Gemini gives no index, or the same one, so a new id or a second name also starts a call."""
        index, function = piece.get("index"), piece.get("function") or {}
        call = self._by_index.get(index)
        same = call is not None and (
            call.get("id") in (None, piece["id"]) if piece.get("id") else index is not None or not function.get("name")
        )
        if call is None or not same:
            call = self._by_index[index] = {"arguments": []}
            self._calls.append(call)
        call.update({key: value for key, value in piece.items() if value and key not in ("index", "type", "function")})
        if function.get("name"):
            call["name"] = function["name"]
        call["arguments"].append(jsonio.as_text(function.get("arguments") or ""))

    def whole(self) -> Any:
        if self._finish is None:
            raise ValueError("the stream ended before the reply did")
        message: dict[str, Any] = {"content": ""} | {key: "".join(pieces) for key, pieces in self._texts.items()}
        message["tool_calls"] = [call | {"arguments": "".join(call["arguments"])} for call in self._calls]
        choice = {"message": message, "finish_reason": self._finish, "logprobs": {"content": self._logprobs or None}}
        return self._reply | {"choices": [choice]}


class OpenAIChat(HttpProvider):
    default_url = "https://api.openai.com/v1"
    key_variable = "OPENAI_API_KEY"
    path = "/chat/completions"
    assembly = ChatStream
    json_mode: ClassVar = {"response_format": {"type": "json_object"}}
    stream_defaults: ClassVar = {"stream_options": {"include_usage": True}}
    newer_cap = "max_completion_tokens"

    def body(self, ask: Ask) -> dict[str, Any]:
        ours = dict(ask.defaults)
        if ask.schema:
            ours["response_format"] = {"type": "json_schema", "json_schema": openai_format(ask.schema)}
        if ask.tools:
            ours["tools"] = [{"type": "function", "function": tool} for tool in ask.tools]
        return {**ours, **self.options.params, "model": self.name, "messages": ask.messages}

    def sets_format(self) -> bool:
        return "response_format" in self.options.params

    def parse(self, body: Any) -> Output:
        return parse_completion(body)


def parse_completion(body: Any) -> Output:
    if body.get("error"):
        raise ErrorInReply(body["error"])
    choice = body["choices"][0]
    if choice.get("error"):
        raise ErrorInReply(choice["error"])
    finish = choice.get("finish_reason")
    cut = None if finish == "stop" else cut_by(finish)
    message = choice.get("message") or {}  # a filter may leave none
    if isinstance(message.get("content"), list):
        message = message | _from_parts(message["content"])
    text, thoughts, closed = split_reasoning(message.get("content") or "")
    cut = "refused" if message.get("refusal") else cut or (None if closed else "truncated")
    reasoning = message.get("reasoning") or message.get("reasoning_content") or thoughts
    if message.get("content") is None and not (cut or reasoning or message.get("tool_calls")):
        raise NoAnswer("the message has no content, and no reason for that")
    return Output.model_validate(
        {
            "text": text or message.get("refusal") or "",
            "reasoning": reasoning,
            "tool_calls": message.get("tool_calls") or [],
            "logprobs": (choice.get("logprobs") or {}).get("content"),
            "usage": known_usage(body.get("usage")),
            "model": body.get("model"),
            "cut": cut,
            "finish_reason": finish,
        }
    )


def known_usage(reported: object) -> Usage | None:
    """Counts that are absent, malformed or all zero are unknown, which must not spoil a good answer."""
    try:
        usage = Usage.model_validate(reported) if reported else None
    except ValueError:
        return None
    return usage if usage and usage.total else None


def _from_parts(parts: list[Any]) -> dict[str, str]:
    found = {"content": "".join(part.get("text", "") for part in parts if part.get("type", "text") == "text")}
    thinking = [part.get("thinking") or "" for part in parts if part.get("type") == "thinking"]
    thoughts = "".join(each if isinstance(each, str) else _from_parts(each)["content"] for each in thinking)
    return found | {"reasoning": thoughts} if thoughts else found
