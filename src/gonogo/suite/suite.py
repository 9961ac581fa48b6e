"""A suite: a dataset, a target, metrics and gates. YAML and Python build the same object."""

import contextlib
import copy
import dataclasses
import os
from collections.abc import Callable, Coroutine, Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from gonogo.analysis.findings import Policy
from gonogo.analysis.gates import Budget, Gate, Regression, build_gate
from gonogo.core.errors import InputError, Problem, suggest
from gonogo.core.run import Run, RunInfo
from gonogo.datasets import Source
from gonogo.engine.job import Progress
from gonogo.engine.sync import wait_for
from gonogo.metrics import BaseMetric, build_metric
from gonogo.reports.report import Report
from gonogo.store.database import Store
from gonogo.suite import runs
from gonogo.suite.planning import carry_out, plan_run
from gonogo.suite.settings import Settings

if TYPE_CHECKING:
    from gonogo.suite.estimate import Estimate

PARTS = ("dataset", "target", "metrics", "gates", "baseline")

Built = TypeVar("Built")
Folder = str | os.PathLike[str]


class Suite:
    """Takes the keys of a suite file, with Python objects where the file has their names.

    `dataset` is a path or an iterable of dicts. Relative paths start at `folder`. Runs are stored in `store`, by
    default `.gonogo` in the working directory.
    """

    def __init__(
        self,
        dataset: Source,
        target: object = "recorded",
        metrics: Iterable[object] = (),
        gates: Iterable[object] = (),
        baseline: runs.RunName | None = None,
        *,
        folder: Folder = ".",
        store: Folder | None = None,
        **settings: Any,
    ) -> None:
        self.folder = Path(folder)
        self.store = store
        self.file: Path | None = None
        self.baseline = baseline
        self.dataset: Source = self.folder / dataset if isinstance(dataset, str | os.PathLike) else dataset
        if isinstance(dataset, Iterator):
            self.dataset = list(dataset)  # a suite can be run twice
        self.target = target
        self.locate: Callable[[InputError], InputError] = lambda error: error
        """Gives problems their place in the suite's file."""
        problems: list[Problem] = []
        self.settings = Settings()
        with _collecting(problems):
            self.settings = _settings(settings, self.folder)
        built = _each(metrics, "metrics", lambda spec: build_metric(spec, self.folder), problems)
        self._gates = _each(gates, "gates", build_gate, problems)
        self.metrics: dict[str, BaseMetric] = {}
        for index, metric in enumerate(built):
            if self.metrics.setdefault(metric.name, metric) is not metric:
                fix = "Give one of them a `name`."
                problems.append(Problem(f"two metrics are called '{metric.name}'", fix, path=("metrics", index)))
        for name in (name for gate in self._gates if isinstance(gate, Budget) for name in gate.metrics_named()):
            self.metrics.setdefault(name, build_metric(name))
        if problems:
            raise InputError.of(problems)

    def __repr__(self) -> str:
        return f"<Suite {self.name}: {', '.join(self.metrics)}>"

    @property
    def name(self) -> str:
        return self.settings.name or (Path(os.path.relpath(self.file)).as_posix() if self.file else "")

    @property
    def gates(self) -> list[Gate]:
        default = {"tolerance": self.settings.tolerance}
        return [
            g.model_copy(update=default) if isinstance(g, Regression) and "tolerance" not in g.model_fields_set else g
            for g in self._gates
        ]

    @property
    def baseline_file(self) -> Path | None:
        """Where the suite keeps its baseline, if it names a file."""
        if isinstance(self.baseline, str | os.PathLike) and Path(self.baseline).suffix:
            return self.folder / self.baseline
        return None

    def policy(self, run: RunInfo | None = None, baseline: Run | None = None) -> Policy:
        """How to judge a run. A preset's gates depend on which of its metrics the two runs have."""
        settings, file, gates = self.settings, str(self.file) if self.file else None, self.gates
        if settings.preset and run:
            from gonogo.suite.presets.expanding import gates_of

            gates = gates_of(self, run.metrics, baseline.info if baseline else None)
        return Policy(
            gates, settings.overrides, settings.tolerance, settings.max_errors, settings.slices, self.metrics, file
        )

    def run(
        self,
        *,
        baseline: runs.RunName | None = None,
        resume: bool = False,
        progress: Progress | None = None,
        **settings: Any,
    ) -> Report:
        """Run it, and judge the run. `settings` replace the suite's for this run, and may be keys of `select`.

        With `resume`, the suite's latest run is continued: only its missing and errored attempts are made.
        """
        suite = self.replace(**settings)
        return wait_for(suite._start(baseline, resume, progress or Progress()))

    async def arun(
        self,
        *,
        baseline: runs.RunName | None = None,
        resume: bool = False,
        progress: Progress | None = None,
        **settings: Any,
    ) -> Report:
        """`run`, on the caller's event loop."""
        return await self.replace(**settings)._start(baseline, resume, progress or Progress())

    def estimate(self, *, baseline: runs.RunName | None = None, **settings: Any) -> "Estimate":
        """The calls, tokens and cost of `run`, for the target and the judges. Nothing is called or stored."""
        from gonogo.suite.estimate import estimate

        return estimate(self.replace(**settings), baseline)

    def replace(self, **settings: Any) -> "Suite":
        """A copy with another `target`, `store` or settings."""
        suite = copy.copy(self)
        suite.store = settings.pop("store", None) or self.store
        suite.target = settings.pop("target", self.target)
        current = self.settings.model_dump(exclude_defaults=True, exclude={"judge"})
        current["judge"] = self.settings.judge
        narrowed = {key: settings.pop(key) for key in type(self.settings.select).model_fields if key in settings}
        suite.settings = _settings(current | {"select": current.get("select", {}) | narrowed} | settings, self.folder)
        return suite

    def _with_parts(self, metrics: Mapping[str, BaseMetric], gates: Iterable[Gate], **settings: Any) -> "Suite":
        suite = self.replace(**settings)
        suite.metrics, suite._gates = dict(metrics), list(gates)
        return suite

    def _start(
        self, baseline_name: runs.RunName | None, resume: bool, progress: Progress
    ) -> Coroutine[Any, Any, Report]:
        """The checks and the imports happen here, in the caller's thread; the calls, in the returned coroutine."""
        store, baseline, missing = Store(self.store), None, None
        if baseline_name is None and self.baseline_file and not self.baseline_file.exists():
            missing = str(self.baseline_file)
        elif (name := baseline_name or self.baseline_file or self.baseline) is not None:
            baseline = runs.find_run(name, store)
        job = plan_run(self, baseline, store, progress.warnings)
        policy = dataclasses.replace(self.policy(job.info, baseline), missing_baseline=missing)
        earlier = runs.resumable(job.info, store) if resume else None
        if resume:
            news = f"Resuming run {earlier.id}." if earlier else "There is nothing to resume, so this is a new run."
            progress.warnings.append(news)
        job = dataclasses.replace(job, info=earlier or runs.start(job.info, self.folder, store))
        return carry_out(job, policy, store, progress)


def _settings(given: Mapping[str, Any], folder: Path) -> Settings:
    try:
        settings = Settings.build(given)
    except InputError as error:
        keys = [*PARTS, *Settings.model_fields]
        raise InputError.of(
            dataclasses.replace(p, fix=suggest(str(p.path[0]), keys)) if p.path and p.path[0] not in keys else p
            for p in error.problems
        ) from None
    try:
        return settings.model_copy(update={"judge": settings.judge.resolved(folder)}) if settings.judge else settings
    except InputError as error:
        raise error.under("judge") from None


def _each(specs: object, key: str, build: Callable[[object], Built], problems: list[Problem]) -> list[Built]:
    listed = (
        specs if isinstance(specs, Iterable) and not isinstance(specs, str | Mapping | BaseMetric | Gate) else [specs]
    )
    built = []
    for index, spec in enumerate(listed):
        with _collecting(problems, key, index):
            built.append(build(spec))
    return built


@contextlib.contextmanager
def _collecting(problems: list[Problem], *path: str | int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        problems += error.under(*path).problems
