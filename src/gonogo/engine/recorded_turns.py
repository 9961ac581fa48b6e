"""Rows that hold both sides of a conversation which has already taken place."""

from gonogo.core.case import EXPECTED, Case
from gonogo.core.errors import InputError
from gonogo.core.output import Output
from gonogo.metrics.dialogue.exchanges import ALL_RECORDED, calls_of, grouped
from gonogo.metrics.dialogue.script import NOT_SAID, Message, is_simulated, messages_in, messages_of


def as_recorded(case: Case) -> Case:
    """The row with its replies in an `output`. Without one, only the user's side stays, so that two records pair."""
    output = case.output
    if output is not None and output.turns:
        if output.text or output.data is not None:
            return case
        said = list(messages_in([each for each in output.turns if isinstance(each, dict) and "role" in each]))
        replies = [each.reply for each in grouped(said) if each.is_answered]
        return case.model_copy(update={"output": output.model_copy(update={"text": replies[-1]})}) if replies else case
    if not any(each["role"] == "assistant" for each in messages_of(case)):
        return case
    if output is not None:
        marked = output.model_copy(update={"metadata": output.metadata | {ALL_RECORDED: True}})
        return case.model_copy(update={"output": marked})
    if "error.kind" in case.metadata:  # a row of `gonogo export` whose attempt failed: its replies were supplied
        return case
    if messages_of(case)[-1]["role"] == "user" and any(map(case.has, EXPECTED)):
        return case  # what is expected is expected of a reply that is not there
    return _taken_apart(case)


def _taken_apart(case: Case) -> Case:
    messages = messages_of(case)
    last = max(at for at, each in enumerate(messages) if each["role"] in ("assistant", "tool"))
    said = [{key: value for key, value in each.items() if key not in NOT_SAID} for each in messages[: last + 1]]
    exchanges = grouped(said)
    try:
        calls = calls_of(exchanges)
    except ValueError:
        raise InputError("a message's `tool_calls` cannot be read", "Give each call a `name`.") from None
    output = Output(text=exchanges[-1].reply, turns=said, tool_calls=calls)
    asked: list[Message] = []
    for each in messages:
        if each["role"] not in ("assistant", "tool"):
            asked.append(each)
        elif asked:
            asked[-1] = asked[-1] | {key: each[key] for key in each if key in NOT_SAID}
    return case.model_copy(update={"input": "", "turns": [*asked, *filter(is_simulated, case.turns)], "output": output})
