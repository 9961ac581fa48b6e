"""Our requests in pydantic-ai's types, and its responses as outputs."""

from collections.abc import Iterator, Mapping
from typing import Any

from pydantic_ai import messages as m
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.tools import ToolDefinition
from pydantic_ai.usage import RequestUsage

from gonogo.core import jsonio
from gonogo.core.errors import CallError
from gonogo.core.output import Output, Usage, split_reasoning
from gonogo.providers.endings import NoAnswer, cut_by
from gonogo.providers.model import Ask, Message
from gonogo.providers.replay import is_parts

REPLY_TOOL = "structured_reply"
"""For a model that has no other way to keep to a schema. Its arguments are the answer."""


def messages_of(messages: list[Message]) -> list[m.ModelMessage]:
    turns: list[m.ModelMessage] = []
    tool_names: dict[str, str] = {}
    for message in messages:
        role, content = message["role"], message.get("content")
        if role == "assistant":
            calls = [
                m.ToolCallPart(call["function"]["name"], call["function"]["arguments"], call["id"])
                for call in message.get("tool_calls") or ()
            ]
            tool_names |= {call.tool_call_id: call.tool_name for call in calls}
            turns.append(m.ModelResponse([*([m.TextPart(_text(content))] if content or not calls else []), *calls]))
            continue
        part: m.ModelRequestPart
        if role in ("system", "developer"):
            part = m.SystemPromptPart(_text(content))
        elif role == "tool":
            part = m.ToolReturnPart(
                tool_names.get(message["tool_call_id"], ""), _text(content), message["tool_call_id"]
            )
        elif role == "user":
            part = m.UserPromptPart(list(_contents(content)) if is_parts(content) else _text(content))
        else:
            raise CallError("rejected", f"pydantic-ai has no role {role!r:.40}")
        earlier = turns.pop().parts if turns and isinstance(turns[-1], m.ModelRequest) else []
        turns.append(m.ModelRequest([*earlier, part]))
    return turns


def _text(content: Any) -> str:
    if not is_parts(content):
        return "" if content is None else jsonio.as_text(content)
    if any(part["type"] != "text" for part in content):
        raise CallError("rejected", "only a user's message can hold something other than text")
    return "".join(part["text"] for part in content)


def _contents(parts: Any) -> Iterator[m.UserContent]:
    for part in parts:
        if part["type"] == "text":
            yield part["text"]
        elif part["type"] == "image_url":
            url = part["image_url"] if isinstance(part["image_url"], str) else part["image_url"]["url"]
            yield m.BinaryContent.from_data_uri(url) if url.startswith("data:") else m.ImageUrl(url)
        else:
            raise CallError("rejected", f"a part of the type {part['type']!r:.40} cannot be sent through pydantic-ai")


def parameters_of(ask: Ask, profile: Mapping[str, Any]) -> ModelRequestParameters:
    tools = [
        ToolDefinition(
            name=tool["name"], parameters_json_schema=tool["parameters"], description=tool.get("description")
        )
        for tool in ask.tools
    ]
    if not ask.schema:
        return ModelRequestParameters(function_tools=tools)
    native = profile.get("supports_json_schema_output")
    if not native and profile.get("supports_tools", True) and ask.schema.get("type") == "object":
        reply = ToolDefinition(
            name=REPLY_TOOL, parameters_json_schema=ask.schema, description="Gives the reply.", kind="output"
        )
        return ModelRequestParameters(
            function_tools=tools, output_mode="tool", output_tools=[reply], allow_text_output=False
        )
    shape = OutputObjectDefinition(ask.schema, name="reply", strict=None if ask.needs_schema else True)
    return ModelRequestParameters(
        function_tools=tools, output_mode="native" if native else "prompted", output_object=shape
    )


def says_something(event: m.ModelResponseStreamEvent) -> bool:
    if isinstance(event, m.PartStartEvent):
        return bool(getattr(event.part, "content", True))
    return isinstance(event, m.PartDeltaEvent) and bool(getattr(event.delta, "content_delta", True))


def output_of(response: m.ModelResponse, must_end: bool) -> Output:
    """With `must_end`, a response that gives no reason for ending broke off."""
    details = response.provider_details or {}
    # pydantic-ai has no word for some of the servers' own reasons, and passes those off as none.
    reason = details.get("finish_reason") or response.finish_reason
    cut = cut_by(reason) or cut_by(response.finish_reason)
    if not cut and (getattr(response, "state", "complete") != "complete" or (must_end and not reason)):
        raise NoAnswer("the reply broke off")
    calls = [part for part in response.parts if isinstance(part, m.ToolCallPart)]
    replies = [jsonio.as_text(call.args or {}) for call in calls if call.tool_name == REPLY_TOOL]
    if len(replies) > 1:
        raise NoAnswer("the model gave several structured replies")
    text, inline, closed = split_reasoning("".join(p.content for p in response.parts if isinstance(p, m.TextPart)))
    thoughts = [part.content for part in response.parts if isinstance(part, m.ThinkingPart)]
    cut = "refused" if details.get("refusal") else cut or (None if closed else "truncated")
    return Output.model_validate(
        jsonio.plain(
            {
                "text": replies[0] if replies else text or details.get("refusal") or "",
                "reasoning": "\n\n".join(filter(None, [*thoughts, inline])) or None,
                "tool_calls": [
                    {"id": call.tool_call_id, "name": call.tool_name, "arguments": call.args or {}}
                    for call in calls
                    if call.tool_name != REPLY_TOOL
                ],
                "logprobs": details.get("logprobs"),
                "usage": _usage(response.usage),
                "model": response.model_name,
                "cut": cut,
                "finish_reason": reason,
            }
        )
    )


def _usage(usage: RequestUsage) -> Usage | None:
    """Its `input_tokens` include the cached ones. It gives zeros for counts that the server did not report."""
    if not usage.input_tokens or usage.cache_read_tokens > usage.input_tokens:
        return None
    reasoning = getattr(usage, "output_reasoning_tokens", 0) or usage.details.get("reasoning_tokens", 0)
    return Usage(
        input_tokens=usage.input_tokens - usage.cache_read_tokens,
        cached_tokens=usage.cache_read_tokens,
        output_tokens=usage.output_tokens,
        reasoning_tokens=reasoning,
        cache_write_tokens=usage.cache_write_tokens,
        cache_write_1h_tokens=getattr(usage, "cache_write_1h_tokens", 0),
    )
