"""Anthropic's Messages API."""

import re
from collections import defaultdict
from typing import Any
from urllib.parse import SplitResult

from gonogo.core import jsonio
from gonogo.core.output import Output, Usage, split_reasoning
from gonogo.providers.complaint import ErrorInReply
from gonogo.providers.endings import NoAnswer, cut_by
from gonogo.providers.http import HttpProvider
from gonogo.providers.model import Ask, Message
from gonogo.providers.openai import known_usage
from gonogo.providers.replay import is_parts
from gonogo.providers.schemas import for_anthropic
from gonogo.providers.streaming import Assembly

VERSION = "2026-10-21"
VERSION_WITH_SAMPLING = "2023-06-01"
"""The last that has temperature, top_p and top_k. It is asked for when the user sets one of them."""
MAX_TOKENS = 4096
"""The API insists on a cap, and every model takes this one."""

_SAMPLING = frozenset({"temperature", "top_p", "top_k"})
_RENAMED = {"max_completion_tokens": "max_tokens", "stop": "stop_sequences"}
_DATA_URL = re.compile(r"data:([^;,]+);base64,")


class MessageStream(Assembly):
    def __init__(self) -> None:
        self._reply: dict[str, Any] = {}
        self._usage: dict[str, Any] = {}
        self._blocks: dict[int, dict[str, Any]] = {}
        self._pieces: defaultdict[tuple[int, str], list[str]] = defaultdict(list)
        self._stopped = False

    def add(self, event: Any) -> bool:
        kind = event["type"]
        if kind in ("message_start", "message_delta"):
            self._reply |= event.get("message") or event["delta"]
            # The counts are totals so far, and null where they have not changed.
            counts = event.get("message", event).get("usage") or {}
            self._usage |= {key: value for key, value in counts.items() if value is not None}
        elif kind == "content_block_start":
            block = self._blocks[event["index"]] = event["content_block"]
            return any(map(block.get, ("text", "thinking", "name")))
        elif kind == "content_block_delta":
            for key in filter(event["delta"].get, ("text", "thinking", "partial_json")):
                self._pieces[event["index"], key].append(event["delta"][key])
                return True
        self._stopped |= kind == "message_stop"
        return False

    def whole(self) -> Any:
        if not (self._stopped and self._reply.get("stop_reason")):
            raise ValueError("the stream ended before the reply did")
        for (index, key), pieces in self._pieces.items():
            block = self._blocks[index]
            block["input" if key == "partial_json" else key] = block.get(key, "") + "".join(pieces)
        return self._reply | {"content": list(self._blocks.values()), "usage": self._usage}


class Anthropic(HttpProvider):
    default_url = "https://api.anthropic.com/v1"
    key_variable = "ANTHROPIC_API_KEY"
    path = "/messages"
    assembly = MessageStream
    lacks = _SAMPLING | {"seed", "logprobs", "top_logprobs"}

    def address(self) -> SplitResult:
        """Anthropic's own SDK takes the address without /v1, so both forms are about."""
        url = super().address()
        return url._replace(path=url.path.rstrip("/").removesuffix(self.path).removesuffix("/v1") + "/v1")

    def authorization(self) -> dict[str, str]:
        version = VERSION if _SAMPLING.isdisjoint(self.options.params) else VERSION_WITH_SAMPLING
        headers = {"anthropic-version": version, **(super().authorization() if self.login else {})}
        return headers | {"x-api-key": self.key} if self.key else headers

    def body(self, ask: Ask) -> dict[str, Any]:
        body = {_RENAMED.get(name, name): value for name, value in self.parameters(ask).items()}
        budget = self.section("thinking").get("budget_tokens")
        body.setdefault("max_tokens", MAX_TOKENS + (budget if isinstance(budget, int) else 0))
        system, messages = _conversation(ask.messages)
        if system:
            body["system"] = _simplest([*_blocks(body.get("system")), *system])
        if ask.schema:
            ours = {"format": {"type": "json_schema", "schema": for_anthropic(ask.schema)}}
            body["output_config"] = ours | self.section("output_config")
        if ask.tools:
            body["tools"] = [
                {"input_schema" if key == "parameters" else key: value for key, value in tool.items()}
                for tool in ask.tools
            ]
        if isinstance(body.get("stop_sequences"), str):
            body["stop_sequences"] = [body["stop_sequences"]]
        if "tool_choice" in body:
            body["tool_choice"] = _tool_choice(body["tool_choice"])
        return body | {"model": self.name, "messages": messages}

    def sets_format(self) -> bool:
        return "format" in self.section("output_config")

    def parse(self, body: Any) -> Output:
        if body.get("error"):
            raise ErrorInReply(body["error"])
        blocks, stop = body["content"], body.get("stop_reason")
        if not (blocks or stop):
            raise NoAnswer("the message has no content, and no reason for that")
        text, inline, closed = split_reasoning("".join(block["text"] for block in blocks if block["type"] == "text"))
        thoughts = [block["thinking"] for block in blocks if block["type"] == "thinking"]
        calls = [block for block in blocks if block["type"] == "tool_use"]
        return Output.model_validate(
            {
                "text": text,
                "reasoning": "\n\n".join(filter(None, [*thoughts, inline])) or None,
                "tool_calls": [{"id": c.get("id"), "name": c["name"], "arguments": c.get("input", {})} for c in calls],
                "usage": _usage(body.get("usage")),
                "model": body.get("model"),
                "cut": cut_by(stop) or (None if closed else "truncated"),
                "finish_reason": stop,
            }
        )


def _conversation(messages: list[Message]) -> tuple[list[Any], list[Message]]:
    """The system prompt, and the turns. Results are the user's, and those of parallel calls share one turn."""
    system: list[Any] = []
    turns: list[Message] = []
    for message in messages:
        role, blocks = message["role"], _blocks(message.get("content"))
        if role in ("system", "developer"):
            system += blocks
            continue
        if role == "tool":
            result = {"type": "tool_result", "tool_use_id": _id(message["tool_call_id"])}
            role, blocks = "user", [result | {"content": _simplest(blocks)} if blocks else result]
        blocks += [_tool_use(call) for call in message.get("tool_calls") or ()]
        if turns and turns[-1]["role"] == role:
            turns[-1]["content"] += blocks
        elif blocks or role == "user":  # the API refuses an empty turn; only the user's is left for it to refuse
            turns.append({"role": role, "content": blocks})
    return system, [turn | {"content": _simplest(turn["content"])} for turn in turns]


def _blocks(content: Any) -> list[Any]:
    if is_parts(content):
        return [_block(part) for part in content]
    return [] if content in (None, "") else [{"type": "text", "text": jsonio.as_text(content)}]


def _block(part: dict[str, Any]) -> dict[str, Any]:
    inner = part.get(part["type"])
    if part["type"] == "image_url":
        return {"type": "image", "source": _source(inner.get("url") if isinstance(inner, dict) else inner)}
    if part["type"] == "file" and isinstance(inner, dict) and "file_data" in inner:
        return {"type": "document", "source": _source(inner["file_data"])}
    return part


def _source(url: object) -> dict[str, Any]:
    if isinstance(url, str) and (match := _DATA_URL.match(url)):
        return {"type": "base64", "media_type": match[1], "data": url[match.end() :]}
    return {"type": "url", "url": url}


def _simplest(blocks: list[Any]) -> Any:
    return blocks[0]["text"] if len(blocks) == 1 and blocks[0].keys() == {"type", "text"} else blocks or ""


def _tool_use(call: dict[str, Any]) -> dict[str, Any]:
    arguments = jsonio.parsed(call["function"]["arguments"] or "{}")
    given = arguments if isinstance(arguments, dict) else {"arguments": arguments}  # it must be an object
    return {"type": "tool_use", "id": _id(call["id"]), "name": call["function"]["name"], "input": given}


def _id(given: object) -> str:
    """Other APIs allow more characters."""
    return re.sub(r"[^A-Za-z0-9_-]", "_", str(given))


def _tool_choice(choice: Any) -> Any:
    if isinstance(choice, str):
        return {"type": "any" if choice == "required" else choice}
    named = isinstance(choice, dict) and isinstance(choice.get("function"), dict)
    return {"type": "tool", **choice["function"]} if named else choice


def _usage(reported: Any) -> Usage | None:
    """Anthropic's `input_tokens` leaves out what was written to the cache, as well as what was read from it."""
    try:
        written = reported.get("cache_creation_input_tokens") or 0
        counts = {
            "input_tokens": reported["input_tokens"] + written,
            "output_tokens": reported["output_tokens"],
            "cached_tokens": reported.get("cache_read_input_tokens") or 0,
            "cache_write_tokens": written,
            "cache_write_1h_tokens": (reported.get("cache_creation") or {}).get("ephemeral_1h_input_tokens") or 0,
            "reasoning_tokens": (reported.get("output_tokens_details") or {}).get("thinking_tokens") or 0,
        }
    except (LookupError, TypeError, AttributeError):
        return None
    return known_usage(counts)
