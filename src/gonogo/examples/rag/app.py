"""A stand-in for your RAG application. It quotes the sentence that shares most words with the question."""

import json
import re
from pathlib import Path
from typing import Any

TOP_K = 2
COMMON_WORDS = {"the", "are", "can", "you", "for", "how", "what", "when", "does", "and", "your", "there"}
DOCUMENTS = [json.loads(line) for line in Path(__file__).with_name("documents.jsonl").read_text("utf-8").splitlines()]


def shared_words(question: str, text: str) -> int:
    first, second = (set(re.findall(r"\w{3,}", each.lower())) - COMMON_WORDS for each in (question, text))
    return len(first & second)


def answer(question: str) -> dict[str, Any]:
    """Return what was found and what the generator saw, with the text, so that a failure can be traced to its stage."""
    ranked = sorted(DOCUMENTS, key=lambda document: -shared_words(question, document["text"]))
    retrieved = [document for document in ranked if shared_words(question, document["text"])]
    passages = retrieved[:TOP_K]
    sentences = [(sentence, each["id"]) for each in passages for sentence in each["text"].rstrip(".").split(". ")]
    if not sentences:
        return {"text": "I don't know.", "retrieved": [], "passages": []}
    best, source = max(sentences, key=lambda pair: shared_words(question, pair[0]))
    return {"text": f"{best} [{source}].", "retrieved": retrieved, "passages": passages}
