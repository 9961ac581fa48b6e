"""Rows that hold both sides of a conversation which has already taken place."""

from collections.abc import Sequence
from typing import Any

from gonogo.core import jsonio
from gonogo.core.case import EXPECTED, Case
from gonogo.core.errors import InputError
from gonogo.core.output import Output, ToolCall
from gonogo.metrics.dialogue.exchanges import ALL_RECORDED, Exchange, calls_of, grouped, text_of
from gonogo.metrics.dialogue.script import (
    NOT_SAID,
    is_message_list,
    is_simulated,
    messages_held,
    messages_in,
    messages_of,
)
from gonogo.metrics.dialogue.shapes import Message, is_step

_SAID = frozenset({"content", "parts", "tool_calls", "function_call", "refusal"})


def as_recorded(case: Case) -> Case:
    """The row with its replies in an `output`. Without one, only the user's side stays, so that two records pair."""
    messages = messages_of(case)
    if case.output is not None:
        try:
            output = _completed(_unwrapped(case.output, messages), messages, states_calls(case))
        except InputError:  # the tool metrics object to calls that are left in `turns`, and the others need none
            output = case.output.model_copy(update={"turns": case.output.turns or messages})
        return case if output is case.output else case.model_copy(update={"output": output})
    if not any(each["role"] == "assistant" for each in messages):
        return case
    if "error.kind" in case.metadata:  # a row of `gonogo export` whose attempt failed: its replies were supplied
        return case
    if messages[-1]["role"] == "user" and any(map(case.has, EXPECTED)):
        return case  # what is expected is expected of a reply that is not there
    return _taken_apart(case)


def states_calls(case: Case) -> bool:
    return any(each is not None and "tool_calls" in each.model_fields_set for each in (case, case.output))


def _completed(output: Output, given: Sequence[Message], has_calls: bool) -> Output:
    if output.turns:
        return _with_what_its_turns_hold(output, given)
    if not any(each["role"] == "assistant" for each in given):
        return output
    update: dict[str, Any] = {"metadata": output.metadata | {ALL_RECORDED: True}}
    # Messages that stop short of the reply are what the application was given, and so are their calls.
    if given[-1]["role"] == "assistant" and not (output.tool_calls or has_calls):
        update["tool_calls"] = _calls(grouped(given))
    return output.model_copy(update=update)


def _unwrapped(output: Output, asked: Sequence[Message]) -> Output:
    """An `output` that is a provider's message, or several, says what they say. They stay its `data`."""
    items = _items_in(output.data)
    if not is_message_list(items) or not all(is_step(each) or each.keys() & _SAID for each in items):
        return output
    if output.model_fields_set != {"text", "data"} or output.text != jsonio.as_text(output.data):
        return output
    said = list(messages_in(items))
    requests = [text_of(each["content"]) for each in said if each["role"] == "user"]
    known = {text_of(each["content"]) for each in asked if each["role"] == "user"}
    if requests and known and known.isdisjoint(requests):
        return output  # a conversation of others, which the application was asked to write or to read out of a text
    if not (exchanges := [each for each in grouped(said) if each.is_answered]):
        return output
    update: dict[str, Any] = {"text": exchanges[-1].reply}
    if requests:
        update["turns"] = said
    elif calls := _calls(exchanges):
        update["tool_calls"] = calls
    return output.model_copy(update=update)


def _items_in(data: Any) -> Any:
    if not isinstance(data, dict):
        return data
    if data.get("object") == "chat.completion" and isinstance(choices := data.get("choices"), list):
        return [each.get("message") for each in choices[:1] if isinstance(each, dict)]
    if data.get("object") == "response":
        return data.get("output")
    return [data] if "role" in data else data.get("messages")


def _with_what_its_turns_hold(output: Output, given: Sequence[Message]) -> Output:
    exchanges = [each for each in grouped(messages_held(output)) if each.is_answered]
    update: dict[str, Any] = {}
    if exchanges and not output.text and output.data is None:
        update["text"] = exchanges[-1].reply
    if "tool_calls" not in output.model_fields_set:
        supplied = {each.number for each in grouped(given)[:-1] if each.is_answered}
        update["tool_calls"] = _calls([each for each in exchanges if each.number not in supplied])
    return output.model_copy(update=update)


def _calls(exchanges: Sequence[Exchange]) -> list[ToolCall]:
    try:
        return calls_of(exchanges)
    except ValueError:
        raise InputError("a message's `tool_calls` cannot be read", "Give each call a `name`.") from None


def _taken_apart(case: Case) -> Case:
    messages = messages_of(case)
    last = max(at for at, each in enumerate(messages) if each["role"] in ("assistant", "tool"))
    said = [{key: value for key, value in each.items() if key not in NOT_SAID} for each in messages[: last + 1]]
    exchanges = grouped(said)
    output = Output(text=exchanges[-1].reply if exchanges else "", turns=said, tool_calls=_calls(exchanges))
    asked: list[Message] = []
    for each in messages:
        if each["role"] not in ("assistant", "tool"):
            asked.append(each)
        elif asked:
            asked[-1] = asked[-1] | {key: each[key] for key in each if key in NOT_SAID}
    return case.model_copy(update={"input": "", "turns": [*asked, *filter(is_simulated, case.turns)], "output": output})
