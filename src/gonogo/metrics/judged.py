"""What every metric that may ask a judge has in common."""

from pathlib import Path
from typing import ClassVar, Self

from pydantic import PrivateAttr

from gonogo.core.errors import InputError
from gonogo.core.score import MetricInfo
from gonogo.judges.judge import Judge
from gonogo.judges.options import JudgeOptions, NamedJudge
from gonogo.metrics.patient import Patient
from gonogo.providers.model import Provider

HOW_TO_NAME_A_JUDGE = "Name one with `judge: {model: provider/name}` in the suite, or with --judge provider/name."


class Judged(Patient):
    method = "judge"
    suite_only: ClassVar[tuple[str, ...]] = ("judge",)

    judge: NamedJudge | None = None
    """A judge for this metric alone, in place of the suite's."""

    _judge: Judge | None = PrivateAttr(default=None)

    @property
    def has_judge(self) -> bool:
        return self._judge is not None

    @property
    def asks_judge(self) -> bool:
        """Override it in a metric that can do without one."""
        return True

    @property
    def the_judge(self) -> Judge:
        if self._judge is None:
            raise InputError(f"the metric {self.name} needs a judge", HOW_TO_NAME_A_JUDGE)
        return self._judge

    def prepare(self, folder: Path) -> None:
        if self.judge is not None:
            self._judge = Judge(self.judge.resolved(folder))

    def with_judge(self, judge: JudgeOptions) -> Self:
        if self.judge is not None:
            return self
        bound = self.model_copy()
        bound._judge = Judge(judge)
        return bound

    def providers(self) -> list[Provider]:
        return self.the_judge.providers() if self.asks_judge else []

    def info(self) -> MetricInfo:
        info = super(Judged, self.model_copy(update={"judge": None})).info()
        if not (self.asks_judge and self._judge):
            return info
        return info.model_copy(update={"method": "judge", "judge": self._judge.identity})
