"""Scoring single turns: each becomes a case and an output of its own, which any metric can read."""

import statistics
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from gonogo.core.case import EXPECTED, Case
from gonogo.core.errors import InputError, count
from gonogo.core.options import validated
from gonogo.core.output import Output
from gonogo.core.score import Scale, Score
from gonogo.judges import session
from gonogo.metrics.base import Metric, Scores
from gonogo.metrics.dialogue.exchanges import Exchange, exchanges_of
from gonogo.metrics.dialogue.script import marks_of
from gonogo.metrics.of_case import CaseMetric, case_metrics
from gonogo.metrics.patient import Patient
from gonogo.metrics.scoring import score_one

MOST_SHOWN = 20


def turn_cases(case: Case) -> dict[int, Case]:
    """For each turn that has expectations, the case with those in place of its own. Raises InputError."""
    found = {}
    for number, marks in marks_of(case).items():
        if expected := {key: value for key, value in marks.items() if key in EXPECTED}:
            try:
                own = validated(Case, expected)
            except InputError as error:
                raise error.under(f"turn {number}") from None
            fields = {key: getattr(own, key) for key in EXPECTED}
            found[number] = case.model_copy(update=fields | {"id": f"{case.id}, turn {number}", "turns": []})
    return found


def as_asked(case: Case, exchanges: Sequence[Exchange], number: int) -> tuple[Case, Exchange] | None:
    """The turn's case with the conversation so far as its input; None if its reply is not known."""
    said = []
    for each in exchanges:
        said += [{"role": "user", "content": each.request}] if each.number else []
        if each.number == number and each.was_asked:
            return case.model_copy(update={"input": said if len(said) > 1 else each.request}), each
        said.append({"role": "assistant", "content": each.reply})
    return None


def unanswered(number: int) -> Score:
    return Score.error("missing", f"the record holds no reply to turn {number}")


def weakest(scores: Sequence[tuple[int, Score]], scale: Scale) -> Score:
    """One score for several turns. One that could not be scored leaves it open, unless another has failed."""
    scored = [(number, each) for number, each in scores if each.value is not None]
    failed = [(number, each) for number, each in scored if each.passed is False]
    open_ = [(number, each) for number, each in scores if each.value is None and each.kind]
    if not failed and (open_ or not scored):
        number, first = (open_ or scores)[0]
        return first.model_copy(update={"reason": f"turn {number}: {first.reason}"})
    number, worst = min(failed or scored, key=lambda pair: scale.sign * (pair[1].value or 0))
    values = [each.value or 0 for _, each in scored]
    value = min(values, key=lambda each: scale.sign * each) if scale.better else statistics.fmean(values)
    passed = None if all(each.passed is None for _, each in scored) else not failed
    others = f" (and {count(len(failed) - 1, 'more failure')})" if len(failed) > 1 else ""
    shown = [{"turn": at, "value": each.value, "reason": each.reason} for at, each in (failed or scored)[:MOST_SHOWN]]
    reason = f"turn {number}: {worst.reason or worst.value}{others}"
    return Score(value=value, passed=passed, reason=reason, evidence=shown if len(shown) > 1 else worst.evidence)


class TurnMetric(CaseMetric, Patient):
    """One name in the reports for all the turns that ask for a metric. A case's weakest turn decides."""

    def _asking(self, case: Case) -> dict[int, Case]:
        asks = any("metrics" in marks for marks in marks_of(case).values())
        return {number: each for number, each in turn_cases(case).items() if self.own(each)} if asks else {}

    def lacks(self, case: Case) -> str | None:
        return None if self._asking(case) else "no turn asks for it"

    def scales(self) -> Mapping[str, Scale]:
        return self.example.scales() or {"": self.example.scale}

    def for_case(self, case: Case) -> Metric:
        return self

    async def score(self, case: Case, output: Output) -> Scores:
        exchanges, workers = exchanges_of(case, output), session.current().session.calls.workers
        parts: dict[str, list[tuple[int, Score]]] = {}
        for number, own in self._asking(case).items():
            if (asked := as_asked(own, exchanges, number)) is None:
                return unanswered(number)
            metric = super().for_case(own)
            for name, score in (await score_one(metric, asked[0], asked[1].output, None, workers)).items():
                parts.setdefault(name.partition(".")[2], []).append((number, score))
        return {part: weakest(scores, self.scales().get(part, self.example.scale)) for part, scores in parts.items()}


def turn_metrics(cases: Iterable[Case], taken: Collection[str]) -> list[CaseMetric]:
    """One for each name that some turn's `metrics` use, with the prefix `turn_`."""
    found: list[CaseMetric] = []
    for each in case_metrics(_turns_with_metrics(cases), ()):
        name = f"turn_{each.name}"
        if name in taken:
            raise InputError(
                f"the turns' {each.name} and another metric are both called '{name}'", "Give one a `name`."
            )
        found.append(TurnMetric(name=name, example=each.example))
    return found


def _turns_with_metrics(cases: Iterable[Case]) -> Iterator[Case]:
    for case in cases:
        try:
            if any("metrics" in marks for marks in marks_of(case).values()):
                yield from turn_cases(case).values()
        except InputError as error:
            raise error.at(f"case {case.id}") from None
