"""What is checked of conversations before a run."""

from collections.abc import Collection, Iterable, Iterator

from gonogo.core.case import Case
from gonogo.core.errors import InputError, nearest, suggest
from gonogo.metrics import BaseMetric
from gonogo.metrics.dialogue import script
from gonogo.metrics.of_case import CaseMetric, case_metrics

_OF_MESSAGES = frozenset({"role", "content", "input", "name", "id", "tool_calls", "tool_call_id"})
_FOR_REFERENCE = frozenset(
    {"expected", "expected_output", "expected_answer", "expected_reply", "ground_truth", "ideal"}
)
_PROBES = ("explain", "compress", "refer_back", "adapt")


def carried_metrics(cases: Iterable[Case], taken: Collection[str]) -> list[CaseMetric]:
    """Those of the cases and those of their turns, in one pass."""
    asking: list[Case] = []

    def watched() -> Iterator[Case]:
        for case in cases:
            if case.turns or isinstance(case.input, list):
                asking.extend([case] if any("metrics" in each for each in script.marks_of(case).values()) else [])
            yield case

    own = case_metrics(watched(), taken)
    if not asking:
        return own
    from gonogo.metrics.dialogue.of_turn import turn_metrics

    return [*own, *turn_metrics(asking, {*taken, *(each.name for each in own)})]


def warnings_on(case: Case, metrics: Collection[BaseMetric], live: bool) -> Iterator[str]:
    """Raises InputError if the turns cannot be played, or cannot be checked by a metric that is there to."""
    script.part_in(case)
    for turn in filter(script.is_message, case.turns):
        for key in map(str, turn.keys() - _OF_MESSAGES - script.NOT_SAID):
            if match := "reference" if key in _FOR_REFERENCE else nearest(key, script.NOT_SAID, cutoff=0.85):
                yield f"A turn has the key '{key}', which is ignored. Did you mean '{match}'?"
    if not live and _has_unread_calls(case, metrics):
        yield (
            "The messages before an `output` end in tool calls, which count as given to the application. If it made "
            "them, copy them to `tool_calls`, or end the messages with its reply. If not, add `tool_calls: []`."
        )
    if not (marks := script.marks_of(case)):
        return
    keys = {metric.key for metric in metrics}
    for number, probe in ((n, each[script.PROBE]) for n, each in marks.items() if script.PROBE in each):
        if "probes" in keys and probe not in _PROBES:
            raise InputError(f"turn {number} has the probe {probe!r:.40}", suggest(str(probe), _PROBES))
    expecting = [number for number, each in marks.items() if "metrics" not in each and each.keys() != {script.PROBE}]
    if expecting and "turn_expectations" not in keys:
        yield "Turns have expectations of their own, which only the metric turn_expectations checks; add it."
    if not keys.isdisjoint({"turn_expectations", "safety_held"}) or any("metrics" in each for each in marks.values()):
        _check_expectations(case, live)


def _has_unread_calls(case: Case, metrics: Iterable[BaseMetric]) -> bool:
    if case.output is None or not any(metric.instead_of_answer == "tool_calls" for metric in metrics):
        return False
    from gonogo.engine.recorded_turns import states_calls

    return not states_calls(case) and [each["role"] for each in script.messages_of(case)[-1:]] == ["tool"]


def _check_expectations(case: Case, live: bool) -> None:
    from gonogo.metrics.dialogue.exchanges import grouped
    from gonogo.metrics.dialogue.of_turn import turn_cases

    turns = turn_cases(case)
    supplied = {each.number for each in grouped(script.messages_of(case))[:-1] if each.is_answered} if live else set()
    if clash := sorted(supplied & turns.keys()):
        fix = "Take out the reply, so that the target is asked, or the expectations."
        raise InputError(f"turn {clash[0]} has expectations, but the case supplies its reply", fix)
