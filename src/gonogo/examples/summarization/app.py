"""A stand-in for your summariser. It keeps the first sentence, and the one that is most typical of the rest."""

import re
from collections import Counter


def words(text: str) -> list[str]:
    return re.findall(r"\w{5,}|\d+", text.lower())


def answer(text: str) -> str:
    """Here the source is the input. To take it from the case's `context` or `attachment`, add that parameter."""
    first, *rest = re.split(r"(?<=[.!?]) ", text)
    counts = Counter(words(text))
    typical = max(rest, key=lambda sentence: sum(counts[word] for word in words(sentence)), default="")
    return f"{first} {typical}".strip()
