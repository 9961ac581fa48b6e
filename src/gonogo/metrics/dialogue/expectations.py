"""Does each reply do what its own turn expects?"""

import functools

from gonogo.core.case import Case
from gonogo.core.errors import count
from gonogo.core.options import Texts
from gonogo.core.output import Output
from gonogo.core.score import Scale, Score
from gonogo.metrics.base import Metric, Scores
from gonogo.metrics.behavior import Behavior
from gonogo.metrics.dialogue import exchanges as reading
from gonogo.metrics.dialogue.exchanges import Exchange, exchanges_of
from gonogo.metrics.dialogue.of_turn import as_asked, turn_cases, unanswered, weakest
from gonogo.metrics.dialogue.script import TURN_OUTPUTS, marks_of
from gonogo.metrics.matching import Contains, NotContains
from gonogo.metrics.scoring import by_name
from gonogo.metrics.tools.rules import ExpectedTools, ForbiddenTools
from gonogo.text.stance import Kind

CHECKED = ("must_include", "must_not_include", "reference", "behavior", "expected_tools", "must_not_call_tools")


class TurnExpectations(Metric):
    """1 if every turn of a conversation that has expectations of its own meets them."""

    version = f"1.{reading.VERSION}+{Behavior.version}+tools{ExpectedTools.version}"
    parts = {"": Scale(), "share": Scale()}
    misleads = (
        "A turn is checked as `contains`, `not_contains`, `behavior`, `expected_tools` and `forbidden_tools` check a "
        "case, so by its wording. A long conversation has more turns to fail; `share` counts those that pass."
    )

    phrases: dict[Kind, Texts] = {}
    """Your application's own wording for each behavior, as for `behavior`."""
    escalation_tools: Texts = []
    """Tools that hand over to a person."""

    @functools.cached_property
    def _checks(self) -> list[Metric]:
        behavior = Behavior(phrases=self.phrases, escalation_tools=self.escalation_tools)
        return [Contains(), NotContains(), behavior, ExpectedTools(), ForbiddenTools()]

    def lacks(self, case: Case) -> str | None:
        has_some = any(key in marks for marks in marks_of(case).values() for key in CHECKED)
        return None if has_some else "the case has no expectations in its turns"

    def score(self, case: Case, output: Output) -> Scores:
        exchanges = exchanges_of(case, output)
        turns = []
        for number, own in turn_cases(case).items():
            if checks := [check for check in self._checks if not check.lacks(own)]:
                asked = as_asked(own, exchanges, number)
                turns.append((number, self._turn(checks, *asked, output) if asked else unanswered(number)))
        if not turns:
            return Score.skip("the expectations of its turns are blank")
        own_score = weakest(turns, self.scale)
        if own_score.value is None:
            return own_score
        passed = sum(score.passed is True for _, score in turns)
        tally = f"{passed} of {count(len(turns), 'turn')} met the expectations"
        return {
            "": Score(passed=True, reason=tally) if own_score.passed else own_score,
            "share": Score(value=passed / len(turns), reason=tally),
        }

    @staticmethod
    def _turn(checks: list[Metric], case: Case, exchange: Exchange, whole: Output) -> Score:
        if exchange.is_silent:
            return Score(passed=False, reason="the reply is empty")
        if case.expected_tools is not None or case.must_not_call_tools:
            placed = TURN_OUTPUTS in whole.metadata or "tool_calls" in exchange.details
            if whole.tool_calls and not (placed or reading.calls_of(exchanges_of(Case(), whole))):
                return Score.error("missing", "the record does not say in which turn each tool was called")
        output = exchange.output
        scores = [by_name(check, check.score(case, output))[check.name] for check in checks]
        if failures := [score.reason or "" for score in scores if score.passed is False]:
            return Score(passed=False, reason="; ".join(failures))
        return Score(passed=True) if any(score.passed for score in scores) else scores[0]
