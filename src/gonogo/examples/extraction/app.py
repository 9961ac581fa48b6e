"""A stand-in for your extractor. It reads an invoice's fields with patterns."""

import re
from typing import Any


def first(pattern: str, text: str) -> str | None:
    match = re.search(pattern, text)
    return match[1] if match else None


def answer(text: str) -> dict[str, Any]:
    """Return the object, or its JSON as text. A field that the text does not give is None, and not a guess."""
    total = first(r"(?:USD|EUR|GBP) (\d[\d,]*(?:\.\d\d)?)", text)
    return {
        "invoice": first(r"\b(INV-\d+)", text),
        "vendor": first(r"(?:[Ff]rom|by) ((?:[A-Z][a-z]+ ?)+\b)(?<! )", text),
        "total": float(total.replace(",", "")) if total else None,
        "currency": first(r"\b(USD|EUR|GBP)\b", text),
        "due": first(r"[Dd]ue\D{1,12}(\d{4}-\d\d-\d\d)", text),
    }
