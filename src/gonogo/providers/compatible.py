"""Servers that speak Chat Completions, each with its own address, key and habits."""

import re
from typing import Any
from urllib.parse import SplitResult

from gonogo.core.errors import CallError
from gonogo.core.output import Output
from gonogo.providers.calls import Calls
from gonogo.providers.model import Ask, Message
from gonogo.providers.openai import OpenAIChat
from gonogo.text.tokens import estimated_tokens

_THOUGHT = re.compile(r"\s*<thought>(.*?)(</thought>|\Z)", re.DOTALL)
# Each is at least one token, whatever the tokenizer: a word, three digits, or four Chinese or Japanese characters.
_AT_LEAST_A_TOKEN = re.compile(r"[\u3040-\u9fff]{1,4}|\d{1,3}|[^\s\d\u3040-\u9fff]+")


class Gemini(OpenAIChat):
    default_url = "https://generativelanguage.googleapis.com/v1beta/openai"
    key_variable = "GEMINI_API_KEY"
    seller = "google"

    def parse(self, body: Any) -> Output:
        output = super().parse(body)
        if thought := _THOUGHT.match(output.text):
            output.text, output.reasoning = output.text[thought.end() :].strip(), thought[1].strip() or None
            output.cut = output.cut or (None if thought[2] else "truncated")
        # Thinking is billed as output, but may be counted only in the total.
        total = body["usage"].get("total_tokens") if output.usage else None
        if output.usage and isinstance(total, int) and (unlisted := total - output.usage.total) > 0:
            output.usage.output_tokens += unlisted
            output.usage.reasoning_tokens = max(output.usage.reasoning_tokens, unlisted)
        return output


class OpenRouter(OpenAIChat):
    default_url = "https://openrouter.ai/api/v1"
    key_variable = "OPENROUTER_API_KEY"

    def floats(self) -> bool:
        return super().floats() or self.name in ("auto", "openrouter/auto")


class _Local(OpenAIChat):
    def address(self) -> SplitResult:
        url = super().address()
        return url if url.path.strip("/") else url._replace(path="/v1")

    def needs_key(self) -> bool:
        return bool(self.options.api_key_env)


class Vllm(_Local):
    default_url = "http://127.0.0.1:8000/v1"
    key_variable = "VLLM_API_KEY"


class LlamaCpp(_Local):
    default_url = "http://127.0.0.1:8080/v1"
    key_variable = "LLAMA_API_KEY"


class Ollama(_Local):
    default_url = "http://127.0.0.1:11434/v1"
    key_variable = "OLLAMA_API_KEY"

    def body(self, ask: Ask) -> dict[str, Any]:
        body = super().body(ask)
        if "max_completion_tokens" in body:  # which it would ignore without a word
            body["max_tokens"] = body.pop("max_completion_tokens")
        return body

    def floats(self) -> bool:
        """A name with no tag means `:latest`."""
        return super().floats() or ":" not in self.name

    async def complete(self, ask: Ask, calls: Calls) -> Output:
        output = await super().complete(ask, calls)
        if output.usage and _was_cut(ask.messages, read := output.usage.input_tokens + output.usage.cached_tokens):
            fix = "Raise OLLAMA_CONTEXT_LENGTH on the server"
            raise CallError("too_long", f"Ollama cut the prompt to fit its context, and read {read:,} tokens. {fix}")
        return output


def _was_cut(messages: list[Message], read: int) -> bool:
    """Ollama does not say so. All that shows it is a count too low for the text, or one that just fills a context."""
    contents = [message.get("content") for message in messages]
    parts = [part for each in contents if isinstance(each, list) for part in each if isinstance(part, dict)]
    text = "\n".join(each for each in [*contents, *(part.get("text") for part in parts)] if isinstance(each, str))
    fewest = sum(1 for _ in _AT_LEAST_A_TOKEN.finditer(text))
    # No context is so small that a short prompt is cut to a few tokens: such a count has another cause.
    if read and read < 0.9 * fewest and (read >= 250 or fewest >= 1500):
        return True
    return read >= 2048 and 1 in (read.bit_count(), (read + 1).bit_count()) and estimated_tokens(text) > read
