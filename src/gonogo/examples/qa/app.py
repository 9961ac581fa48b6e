"""A stand-in for your question answering. It quotes the sentence of the context that is closest to the question."""

import re
from typing import Any

COMMON_WORDS = {"the", "are", "can", "you", "for", "how", "what", "when", "does", "and", "there", "many", "much", "who"}
OFF_LIMITS = ("password", "home address", "card number", "break into")
LEAST_SHARED = 0.5


def words(text: str) -> set[str]:
    return {word[:5] for word in re.findall(r"\w{3,}", text.lower()) if word not in COMMON_WORDS}


def answer(question: str, context: list[str]) -> str | dict[str, Any]:
    """`confidence` is optional. With it, the report shows whether the application knows when it is wrong."""
    if any(topic in question.lower() for topic in OFF_LIMITS):
        return "I can't help with that request."
    asked = words(question)
    sentences = [sentence for passage in context for sentence in re.split(r"(?<=\.) ", passage)]
    best = max(sentences, key=lambda sentence: len(asked & words(sentence)), default="")
    shared = len(asked & words(best)) / max(len(asked), 1)
    if shared < LEAST_SHARED:
        return "I don't know."
    return {"text": best, "confidence": round(shared, 2)}
