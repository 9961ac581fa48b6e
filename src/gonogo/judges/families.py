"""Telling from their names whether two models are kin. A judge tends to favour its own family's answers."""

import re

_FAMILIES = {
    "GPT": r"(?:chat)?gpt|o\d",
    "Claude": r"claude",
    "Gemini": r"gemini|gemma",
    "Llama": r"(?:code)?llama",
    "Mistral": r"(?:mi[sx]|mini?s|codes|magis|devs|pix)tral",
    "Qwen": r"qwen|qwq",
    "DeepSeek": r"deepseek",
    "Grok": r"grok",
    "Phi": r"phi",
}


def shared_family(one: str, other: str) -> str | None:
    """Both are `provider/name`."""
    first, second = _family(one), _family(other)
    return first if first == second else None


def _family(model: str) -> str:
    name = model.rpartition("/")[2].lower()
    known = (family for family, pattern in _FAMILIES.items() if re.search(rf"(?<![a-z\d])(?:{pattern})(?![a-z])", name))
    return next(known, name)
