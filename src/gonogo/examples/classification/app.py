"""A stand-in for your classifier. It routes a support ticket by counting keywords."""

from typing import Any

KEYWORDS = {
    "billing": ("charge", "invoice", "pay", "price", "receipt", "card"),
    "delivery": ("parcel", "deliver", "arriv", "courier", "tracking", "ship"),
    "returns": ("return", "exchange", "refund", "send back", "wrong size"),
    "account": ("password", "log in", "account", "email", "profile"),
}


def answer(ticket: str) -> dict[str, Any]:
    """The bare label will do too. With a `confidence`, the report shows how far it can be trusted."""
    hits = {label: sum(word in ticket.lower() for word in words) for label, words in KEYWORDS.items()}
    label = max(hits, key=lambda each: hits[each])
    confidence = (hits[label] + 0.1) / (sum(hits.values()) + 0.1 * len(hits))
    return {"label": label, "confidence": round(confidence, 2)}
