"""Vectors for texts, from any server that has OpenAI's embeddings route."""

import asyncio
import base64
import functools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gonogo.core import jsonio
from gonogo.core.errors import CallError, InputError
from gonogo.core.output import Output, Usage
from gonogo.providers.calls import Calls
from gonogo.providers.http import HttpProvider
from gonogo.providers.model import Ask, ModelOptions, Provider
from gonogo.text.tokens import estimated_tokens

MAX_TEXT_TOKENS = 8192
"""OpenAI refuses a longer text, and Ollama would cut it silently."""
MAX_REQUEST_TEXTS = 100
"""Gemini's limit, which is the lowest."""
MAX_REQUEST_TOKENS = 100_000
"""A third of OpenAI's limit, since our count is an estimate."""

_PATH = "/embeddings"
_FLOAT32 = np.dtype("<f4")

Vectors = NDArray[np.float32]


class Embeddings(Provider):
    """The address, key and price are those that the provider of the same name would use for chat."""

    def __init__(self, options: ModelOptions) -> None:
        api = Provider.named(options)
        if not isinstance(api, HttpProvider) or api.path not in ("/chat/completions", "/responses"):
            fix = "Use an OpenAI-compatible one, such as openai/NAME or ollama/NAME."
            raise InputError(f"the provider of {options.model} has no embeddings", fix, path=("model",))
        self.api = api
        self.label, self.endpoint, self.cost_of = api.label, api.endpoint, api.cost_of
        self.identity = jsonio.digest([_PATH, api.identity])

    async def embed(
        self, texts: Sequence[str], calls: Calls, on_reply: Callable[[Output], object] = lambda reply: None
    ) -> Vectors:
        """A row of length 1 for each text. Raises CallError, also for a text that is blank or too long.

        `on_reply` gets each paid reply, and one cached reply for whatever was stored: it is for `Judging.after`.
        """
        try:
            distinct = [_checked(text) for text in dict.fromkeys(texts)]
            stored: list[Output | None] = []
            for batch in _batches(distinct):
                stored += await asyncio.gather(*(_stored(self._key(text), calls) for text in batch))
            found = {text: output.data for text, output in zip(distinct, stored, strict=True) if output}
            if found:
                on_reply(next(filter(None, stored)))
            for batch in _batches([text for text in distinct if text not in found]):
                reply = await self.send(Ask([{"role": "user", "content": text} for text in batch]), calls)
                on_reply(reply)
                found.update(zip(batch, reply.data, strict=True))
                await asyncio.gather(
                    *(_keep(self._key(text), Output(data=found[text], model=reply.model), calls) for text in batch)
                )
            return _stacked([found[text] for text in texts])
        except CallError as error:
            raise CallError(error.kind, f"the embeddings of {self.label}: {error}") from None

    async def complete(self, ask: Ask, calls: Calls) -> Output:
        """The output's `data` is a unit vector for each message, in base64."""
        api, texts = self.api, [message["content"] for message in ask.messages]
        return await calls.endpoint(api.endpoint, api.options.rpm).post(
            api.route(_PATH),
            {**api.options.params, "model": api.name, "input": texts},
            headers=api.headers,
            parse=functools.partial(_parse, len(texts)),
            retries=api.options.retries,
            redact=api.redact,
        )

    def warnings(self) -> Iterable[str]:
        return self.api.warnings()

    def secrets(self) -> list[str]:
        return self.api.secrets()

    def _key(self, text: str) -> str:
        return jsonio.digest([self.identity, text])


class _NotStored(Exception):
    pass


async def _stored(key: str, calls: Calls) -> Output | None:
    async def missing() -> Output:
        raise _NotStored

    try:
        return await calls.once(key, missing)
    except _NotStored:
        return None


async def _keep(key: str, output: Output, calls: Calls) -> None:
    async def ready() -> Output:
        return output

    await calls.once(key, ready)


def _checked(text: str) -> str:
    if not text.strip():
        raise CallError("rejected", "a blank text has no embedding")
    if (tokens := estimated_tokens(text)) > MAX_TEXT_TOKENS:
        raise CallError("too_long", f"a text has about {tokens:,} tokens, and the limit is {MAX_TEXT_TOKENS:,}")
    return text


def _batches(texts: list[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    total = 0
    for text in texts:
        tokens = estimated_tokens(text)
        if len(batch) == MAX_REQUEST_TEXTS or total + tokens > MAX_REQUEST_TOKENS:
            yield batch
            batch, total = [], 0
        batch.append(text)
        total += tokens
    if batch:
        yield batch


def _parse(expected: int, body: Any) -> Output:
    # Gemini leaves out an index of 0.
    by_index = {item.get("index", position): item["embedding"] for position, item in enumerate(body["data"])}
    if len(body["data"]) != expected:
        raise ValueError("there is not one vector for each text")
    vectors = np.array([_numbers(by_index[index]) for index in range(expected)], dtype=np.float64)
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    if vectors.ndim != 2 or not (np.isfinite(lengths) & (lengths > 0)).all():
        raise ValueError("a vector has no direction")
    usage = body.get("usage")
    tokens = usage.get("prompt_tokens") or usage.get("total_tokens") if isinstance(usage, dict) else None
    return Output(
        data=[base64.b64encode(row.tobytes()).decode() for row in (vectors / lengths).astype(_FLOAT32)],
        usage=Usage(input_tokens=tokens, output_tokens=0) if isinstance(tokens, int) and tokens > 0 else None,
        model=body.get("model"),
    )


def _numbers(vector: Any) -> Any:
    return np.frombuffer(base64.b64decode(vector, validate=True), _FLOAT32) if isinstance(vector, str) else vector


def _stacked(encoded: list[str]) -> Vectors:
    if len(set(map(len, encoded))) > 1:
        raise CallError("rejected", "stored vectors and new ones differ in size; run with --no-cache")
    return np.array([_numbers(vector) for vector in encoded] or np.empty((0, 0)), dtype=np.float32)
