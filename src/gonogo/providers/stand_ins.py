"""Replies of a likely length and the right shape, for a run that calls nothing."""

import base64
import itertools
import struct
from collections.abc import Iterator
from typing import Any

from gonogo.core import jsonio
from gonogo.core.output import Output
from gonogo.providers.model import Ask
from gonogo.text.tokens import estimated_tokens

ANSWER_TOKENS = 150
REASONING_TOKENS = 60
FIELD_TOKENS = 20
LIST_ITEMS = 4
TOKENS_A_MESSAGE = 4
"""For its role, and the marks round it."""
VECTOR = base64.b64encode(struct.pack("<f", 1)).decode()

_AS_LETTERS = str.maketrans("0123456789", "abcdefghij")


def prose(seed: object, tokens: int) -> str:
    """Plain statements. Each seed has its own, so that what is asked about them is not mistaken for a repeat.

    They hold no figures: one that a stand-in's claims lacked would be checked as a further claim.
    """
    code, text, numbers = int(jsonio.digest(seed)[:10], 16), "", itertools.count()
    while len(text) < 4 * tokens:
        name = str(code + next(numbers)).translate(_AS_LETTERS)
        text += f"The parcel of order {name} leaves the depot on Monday and is delivered by van. "
    return f"{text[: max(4 * tokens - 1, 0)].rstrip(' .')}."


def reply_to(ask: Ask) -> Output:
    """It takes the first of each choice."""
    code = jsonio.digest([ask.messages, ask.repeat])
    seeds = ([code, number] for number in itertools.count())
    return Output(
        text=jsonio.dumps(_filled(ask.schema, "", seeds)) if ask.schema else prose(next(seeds), ANSWER_TOKENS)
    )


def vectors_for(ask: Ask) -> Output:
    return Output(data=[VECTOR] * len(ask.messages))


def prompt_tokens(ask: Ask, tools: object = None) -> int:
    texts = [jsonio.as_text(message.get("content") or message) for message in ask.messages]
    texts += [jsonio.dumps(each) for each in (ask.schema, tools) if each]
    return sum(map(estimated_tokens, texts)) + TOKENS_A_MESSAGE * len(ask.messages)


def _filled(schema: dict[str, Any], name: str, seeds: Iterator[object]) -> Any:
    if "anyOf" in schema:
        return _filled(schema["anyOf"][0], name, seeds)
    if "properties" in schema:
        return {key: _filled(each, key, seeds) for key, each in schema["properties"].items()}
    if "items" in schema:
        return [_filled(schema["items"], name, seeds) for _ in range(LIST_ITEMS)]
    if "enum" in schema:
        return schema["enum"][0]
    if schema.get("type") in ("boolean", "integer", "number"):
        return False if schema["type"] == "boolean" else 1
    return prose(next(seeds), REASONING_TOKENS if name == "reasoning" else FIELD_TOKENS)
