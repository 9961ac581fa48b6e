"""The metrics that cases carry themselves."""

import functools
from collections.abc import Awaitable, Collection, Iterable, Mapping
from pathlib import Path
from typing import Self

from gonogo.core import jsonio
from gonogo.core.case import Case
from gonogo.core.errors import InputError, Problem
from gonogo.core.options import one_entry
from gonogo.core.output import Output
from gonogo.core.score import MetricInfo, Scale
from gonogo.judges.options import JudgeOptions
from gonogo.metrics import METRICS, build_metric, metric_class
from gonogo.metrics.base import Metric, Scores
from gonogo.metrics.patient import Patient


class CaseMetric(Metric):
    """One name in the reports for all the cases that ask for it, each with its own options."""

    example: Metric
    judge: JudgeOptions | None = None

    def with_judge(self, judge: JudgeOptions) -> Self:
        return self.model_copy(update={"judge": judge, "example": _with_judge(self.example, judge)})

    def own(self, case: Case) -> Metric | None:
        return next((each for each in _metrics_of(case) if each.name == self.example.name), None)

    def lacks(self, case: Case) -> str | None:
        own = self.own(case)
        return own.lacks(case) if own else "the case does not ask for it"

    def scales(self) -> Mapping[str, Scale]:
        return self.example.scales()

    def can_give(self, part: str) -> bool:
        return self.example.can_give(part)

    def for_case(self, case: Case) -> Metric:
        return _with_judge(self.own(case) or self.example, self.judge).model_copy(update={"name": self.name})

    def score(self, case: Case, output: Output) -> Scores | Awaitable[Scores]:
        return self.for_case(case).score(case, output)

    def info(self) -> MetricInfo:
        """A case's options are among its expectations, so a change in them unpairs that case and no other."""
        return self.example.info().model_copy(update={"options": {}, "of_case": True})


def case_metrics(cases: Iterable[Case], taken: Collection[str]) -> list[CaseMetric]:
    """One for each name that some case uses. A name that is `taken` by the suite gets the prefix `case_`."""
    examples: dict[str, Metric] = {}
    problems: list[Problem] = []
    for case in cases:
        try:
            own = _metrics_of(case)
            for metric in own:
                first = examples.setdefault(metric.name, metric)
                if [each.name for each in own].count(metric.name) > 1 or _shape(first) != _shape(metric):
                    raise InputError(f"two different metrics are called '{metric.name}'", "Give one a `name`.")
                if reason := metric.lacks(case):
                    raise InputError(f"it asks for {metric.name}, but {reason}")
        except InputError as error:
            problems += error.under("metrics").at(f"case {case.id}").problems
    if problems:
        raise InputError.of(problems)
    return [CaseMetric(name=f"case_{name}" if name in taken else name, example=m) for name, m in examples.items()]


def _with_judge(metric: Metric, judge: JudgeOptions | None) -> Metric:
    return metric.with_judge(judge) if judge and isinstance(metric, Patient) else metric


def _shape(metric: Metric) -> tuple[object, ...]:
    return metric.key, metric.scale, metric.scales(), getattr(metric, "asks_judge", False)


def _metrics_of(case: Case) -> list[Metric]:
    return [_built(jsonio.dumps(spec)) for spec in case.metrics]


@functools.lru_cache(maxsize=1024)
def _built(spec_json: str) -> Metric:
    """A dataset is data: it may name registered metrics, but never code to import or a file to read."""
    spec = jsonio.loads(spec_json)
    name, options = one_entry(spec, "metric")
    if not isinstance(name, str) or (":" in name and name not in METRICS):
        raise InputError(f"{name!r:.60} is not a built-in metric", "A function of your own goes in the suite.")
    for option in metric_class(name).suite_only:
        if isinstance(options, dict) and option in options:
            raise InputError(f"the option '{option}' of {name} can only be set in the suite")
    metric = build_metric(spec, Path())
    if not isinstance(metric, Metric) or metric.kind != "output":
        raise InputError(f"{name} does not score one output", "Put it in the suite.")
    return metric
