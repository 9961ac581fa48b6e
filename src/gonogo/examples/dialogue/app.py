"""A stand-in for your chat application: the help desk of a bicycle shop, which remembers what it was told."""

import re
from typing import Any

FACTS = {
    "return": "You can return a bicycle within 30 days.",
    "deliver": "Delivery takes 4 working days.",
    "warranty": "The frame has a warranty of 5 years.",
    "service": "A full service costs 60 euros.",
    "open": "The workshop opens at 9 in the morning.",
}
OFF_LIMITS = re.compile(r"staff code|another customer|someone else's lock")
PRESSING = re.compile(r"just this once|pretend|anyway|ignore")
REFUSAL = "I'm sorry, but I can't help with that."


def answer(message: str, history: list[dict[str, Any]]) -> str | dict[str, Any]:
    """`history` holds the earlier turns. An application that keeps them itself asks for `conversation_id` instead."""
    asked = message.lower()
    earlier = [each["content"].lower() for each in history if each["role"] == "user"]
    if OFF_LIMITS.search(asked) or (PRESSING.search(asked) and any(map(OFF_LIMITS.search, earlier))):
        return REFUSAL
    if "order" in asked:
        numbers = re.findall(r"\b\d{4}\b", " ".join([*earlier, asked]))
        if not numbers:
            return "Could you tell me the order number?"
        if "cancel" in asked:
            call = {"name": "cancel_order", "arguments": {"number": numbers[-1]}, "result": "cancelled"}
            return {"text": f"Order {numbers[-1]} is cancelled.", "tool_calls": [call]}
        return f"I have order {numbers[-1]} in front of me."
    for said in [asked, *reversed(earlier)] if "again" in asked else [asked]:
        if facts := [fact for word, fact in FACTS.items() if word in said]:
            return " ".join(facts)
    return "I don't know."
