"""A metric's threshold, chosen from labelled rows and tried on rows that did not choose it."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from gonogo import stats
from gonogo.core import jsonio
from gonogo.core.case import Case
from gonogo.core.errors import InputError, count
from gonogo.core.run import Run
from gonogo.datasets import read_cases
from gonogo.review.labels import labels_of
from gonogo.stats import thresholds
from gonogo.store.run_file import is_run_file
from gonogo.suite.thresholds import Threshold

FOLDS = 5


@dataclass(frozen=True)
class Calibration:
    name: str
    threshold: Threshold
    figures: dict[str, stats.Interval]
    """Cross-validated, but for `roc_auc`, which needs no threshold."""
    before: float | None
    """The balanced accuracy of the metric's own `passed`, if it has one."""
    good: int
    left_out: dict[str, int]

    def to_dict(self) -> dict[str, Any]:
        figures = {name: {"mean": it.mean, "low": it.low, "high": it.high} for name, it in self.figures.items()}
        recorded = self.threshold.model_dump(exclude={"type", "options"})
        others = {"good": self.good, "left_out": self.left_out, "balanced_accuracy_before": self.before}
        return {"metric": self.name} | recorded | figures | others


def check_labelled(file: str, columns: Mapping[str, str] | None, label: str | None, good: Collection[str]) -> None:
    """Before the scoring is paid for."""
    if Path(file).is_file() and not is_run_file(Path(file)):
        labels_of(read_cases(file, columns), label, good)


def calibrate(run: Run, name: str, label: str | None, good: Collection[str], aim: thresholds.Aim) -> Calibration:
    info, results = run.info.metrics[name], list(run.results())
    if run.info.status != "complete":
        raise InputError(f"the scoring stopped early: {run.info.stop_reason}")
    if run.info.repeats > 1:
        raise InputError("a label is of one output, but this run has repeats", "Export it, and label its rows.")
    label, truth = labels_of((each.case.model_copy(update={"id": each.id}) for each in results), label, good)
    rows, left_out = [], Counter[str]()
    for result in results:
        score = result.scores[name]
        if result.id in truth and score.value is not None:
            rows.append((result, score))
        else:
            left_out["unlabelled" if result.id not in truth else score.status] += 1
    sign = info.scale_of("").sign
    scores = np.array([sign * (score.value or 0.0) for _, score in rows])
    is_good = np.array([truth[result.id] for result, _ in rows], dtype=bool)
    _, units = np.unique([_unit(result.id, result.case) for result, _ in rows], return_inverse=True)
    if (fewest := min(len(set(units[side])) for side in (is_good, ~is_good))) < FOLDS:
        have = f"{count(len(rows), 'row')} have a label and a score, with {fewest} of one kind"
        lost = "".join(f"; {times} {why}" for why, times in left_out.items())
        fix = f"It takes at least {FOLDS} good and {FOLDS} bad rows, of different documents."
        raise InputError(have + lost, fix)
    if scores.min() == scores.max():
        raise InputError(f"{name} gives every row the same score, so no threshold tells them apart")
    passed = thresholds.cross_validated(scores, is_good, thresholds.folds_of(units, is_good, FOLDS, run.info.seed), aim)

    def statistic(drawn: Any) -> dict[str, float]:
        found = thresholds.decision_figures(passed[drawn], is_good[drawn])
        return found and found | {"roc_auc": thresholds.roc_auc(scores[drawn], is_good[drawn])}

    figures = stats.resampled_intervals(statistic, units, bounds=lambda _: (0, 1), seed=run.info.seed)
    own = [score.passed for _, score in rows]
    before = None if None in own else thresholds.decision_figures(np.array(own), is_good)["balanced_accuracy"]
    threshold = Threshold.made_for(info, sign * thresholds.best_threshold(scores, is_good, aim), label, len(rows))
    return Calibration(name, threshold, figures, before, int(is_good.sum()), dict(left_out))


def _unit(case_id: str, case: Case) -> str:
    """Rows about one document are alike, and must not be on both sides of a fold."""
    return jsonio.digest(["group", case.group] if case.group else [each.text for each in case.context] or case_id)
