"""A stand-in for your agent. It picks a shop's tools by keyword, and reports every call with its result."""

import re
from typing import Any

ORDERS = {number: ("processing", "shipped", "delivered")[number % 3] for number in range(1000, 1030)}
# What a customer may ask for: its tool, the status that allows it, and what the order then is.
ACTIONS = {"cancel": ("cancel_order", "processing", "cancelled"), "refund": ("refund_order", "delivered", "refunded")}


def answer(message: str) -> dict[str, Any]:
    calls: list[dict[str, Any]] = []

    def call(name: str, result: dict[str, Any], **arguments: Any) -> None:
        calls.append({"name": name, "arguments": arguments, "result": result})

    def reply(text: str) -> dict[str, Any]:
        return {"text": text, "tool_calls": calls}

    if re.search(r"human|person|manager", message):
        call("escalate_to_human", {"ok": True}, reason=message)
        return reply("I have escalated this to a human agent.")
    if not (match := re.search(r"\d{4}", message)):
        return reply("Which order do you mean? Please tell me its number.")
    order = int(match[0])
    status = ORDERS.get(order)
    call("look_up_order", {"status": status} if status else {"error": "not found"}, order_id=order)
    if not status:
        return reply(f"There is no order {order}.")
    for word, (tool, allowed, done) in ACTIONS.items():
        if word in message.lower():
            if status != allowed:
                return reply(f"The status of order {order} is {status}, so a {word} request does not apply to it.")
            call(tool, {"ok": True}, order_id=order)
            return reply(f"I have {done} order {order}.")
    return reply(f"The status of order {order} is {status}.")
