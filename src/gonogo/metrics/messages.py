"""Who said what, whether a case and its output are plain text or conversations."""

from collections.abc import Iterator
from typing import Any

from gonogo.core import jsonio
from gonogo.core.case import Case
from gonogo.core.output import Output
from gonogo.metrics.dialogue.script import plain_turns


def from_user(case: Case, output: Output) -> list[str]:
    """The user's messages, in order. An input that is an object counts as one, made of its values."""
    messages = [*(case.input if isinstance(case.input, list) else [case.input]), *plain_turns(case)]
    messages += [each for each in output.turns if _role(each)]
    return [text for each in messages if _role(each) in (None, "user", "human") and (text := _text(each)).strip()]


def from_application(output: Output) -> list[str]:
    """What it said in every turn, and its data. Its reasoning is not shown to users, and is left out."""
    texts = [_text(each) for each in output.turns if _role(each) in ("assistant", "ai")]
    texts += [output.text, "" if output.data is None else jsonio.as_text(output.data)]
    return [text for text in dict.fromkeys(texts) if text.strip()]


def _role(message: Any) -> Any:
    return message.get("role") if isinstance(message, dict) else None


def _text(message: Any) -> str:
    content = message.get("content") if _role(message) else message
    if _role(message) and isinstance(content, list):  # parts, of which some are images
        content = [part.get("text") if isinstance(part, dict) else part for part in content]
    return "\n".join(values_in(content))


def values_in(data: Any) -> Iterator[str]:
    if isinstance(data, dict | list):
        for item in data.values() if isinstance(data, dict) else data:
            yield from values_in(item)
    elif data is not None:
        yield jsonio.as_text(data)
