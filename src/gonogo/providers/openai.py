"""OpenAI's Chat Completions API, as OpenAI and the compatible servers speak it."""

from typing import Any

from gonogo.core.errors import InputError
from gonogo.core.output import Output, Usage, split_reasoning
from gonogo.providers.http import HttpProvider
from gonogo.providers.model import Ask, ModelOptions

# Servers invent their own words for a normal ending, so only the known bad ones are flagged.
_CUT = {"length": "truncated", "max_tokens": "truncated", "content_filter": "filtered", "safety": "filtered"}


class OpenAIChat(HttpProvider):
    default_url = "https://api.openai.com/v1"
    key_variable = "OPENAI_API_KEY"
    path = "/chat/completions"

    def __init__(self, options: ModelOptions) -> None:
        super().__init__(options)
        for name in ("model", "messages", "stream"):
            if options.params.get(name):
                raise InputError("cannot be set as a parameter", path=("params", name))

    def body(self, ask: Ask) -> dict[str, Any]:
        ours = dict(ask.defaults)
        if ask.schema:
            named = {"name": "reply", "schema": ask.schema, "strict": True}
            ours["response_format"] = {"type": "json_schema", "json_schema": named}
        return {**ours, **self.options.params, "model": self.name, "messages": ask.messages}

    def parse(self, body: Any) -> Output:
        return parse_completion(body)


def parse_completion(body: Any) -> Output:
    choice = body["choices"][0]
    message = choice["message"]
    finish = choice.get("finish_reason")
    if choice.get("error") or finish == "error":
        raise ValueError("the server failed while it was answering")
    content = message.get("content") or ""
    if isinstance(content, list):
        content = "".join(part.get("text", "") for part in content if part.get("type", "text") == "text")
    text, thoughts, closed = split_reasoning(content)
    cut = "refused" if message.get("refusal") else _CUT.get(str(finish).lower()) or (None if closed else "truncated")
    reasoning = message.get("reasoning") or message.get("reasoning_content") or thoughts
    if message.get("content") is None and not (cut or reasoning or message.get("tool_calls")):
        raise ValueError("the message has no content, and no reason for that")
    return Output.model_validate(
        {
            "text": text or message.get("refusal") or "",
            "reasoning": reasoning,
            "tool_calls": message.get("tool_calls") or [],
            "logprobs": (choice.get("logprobs") or {}).get("content"),
            "usage": _usage(body.get("usage")),
            "model": body.get("model"),
            "cut": cut,
            "finish_reason": finish,
        }
    )


def _usage(reported: object) -> Usage | None:
    """Counts that are absent, malformed or all zero are unknown, which must not spoil a good answer."""
    try:
        usage = Usage.model_validate(reported) if reported else None
    except ValueError:
        return None
    return usage if usage and usage.total else None
