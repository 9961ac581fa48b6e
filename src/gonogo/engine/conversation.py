"""Putting a case to a target, one turn after another."""

from collections.abc import Iterator
from typing import Any

from gonogo.core.case import Case
from gonogo.core.output import Output, Usage
from gonogo.providers.calls import Calls
from gonogo.targets import Request, Target


def script_of(case: Case) -> list[tuple[str, Any]]:
    """The role and content of `input`, if there is one, and of each of `turns` up to the user's last."""
    if not case.turns:
        return [("user", case.input)]
    return [(message["role"], message["content"]) for message in _script(case)]


def _script(case: Case) -> list[dict[str, Any]]:
    script = list(_messages(case))
    while script and script[-1]["role"] != "user":
        script.pop()
    return script


def _messages(case: Case) -> Iterator[dict[str, Any]]:
    if case.input:
        yield {"role": "user", "content": case.input}
    for turn in case.turns:
        if isinstance(turn, dict) and ("content" in turn or "input" in turn or turn.keys() >= {"role", "tool_calls"}):
            message = {"role": turn.get("role", "user"), "content": turn.get("content", turn.get("input"))}
            yield message | {key: turn[key] for key in ("tool_calls", "tool_call_id") if turn.get(key)}
        else:
            yield {"role": "user", "content": turn}


async def converse(target: Target, case: Case, repeat: int, calls: Calls) -> Output:
    """The last answer, with the transcript, and the tool calls and measurements of the whole conversation."""
    if not case.turns or not target.live:
        return await target.answer(Request(case, case.input, repeat), calls)
    history: list[dict[str, Any]] = []
    outputs: list[Output] = []
    script = _script(case)
    for message, following in zip(script, [*script[1:], {"role": ""}], strict=True):
        said = [message]
        # A reply that the case supplies is not asked for.
        if message["role"] == "user" and following["role"] != "assistant":
            outputs.append(await target.answer(Request(case, message["content"], repeat, tuple(history)), calls))
            said.append({"role": "assistant", "content": outputs[-1].text})
        history += said
    waited = _total([output.first_token for output in outputs])
    return outputs[-1].model_copy(
        update={
            "turns": history,
            "tool_calls": [call for output in outputs for call in output.tool_calls],
            "latency": _total([output.latency for output in outputs]),
            "first_token": waited and waited / len(outputs),
            "dropped": sorted({name for output in outputs for name in output.dropped}),
            "cost": _total([output.cost for output in outputs]),
            "usage": _total_usage([output.usage for output in outputs]),
            "cached": all(output.cached for output in outputs),
        }
    )


def _total(values: list[float | None]) -> float | None:
    return None if None in values else sum(filter(None, values))


def _total_usage(usages: list[Usage | None]) -> Usage | None:
    if None in usages:
        return None
    return Usage.model_validate({key: sum(getattr(each, key) for each in usages) for key in Usage.model_fields})
