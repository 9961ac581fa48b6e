import re
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from gonogo.cli import estimate
from gonogo.cli import options as o
from gonogo.cli.output import Destinations

_NAME_AND_OPTIONS = re.compile(r"(.+?)(?::(\w+=.*))?", re.DOTALL)


def command(
    file: Annotated[str, Argument(metavar="FILE", help="Cases that have an `output`; or a run to score again.")],
    metric: Annotated[
        list[str] | None, Option("--metric", "-m", metavar="METRIC[:option=value,...]", help="Repeat it for more.")
    ] = None,
    suite: Annotated[Path | None, Option(metavar="FILE", help="Use this suite's metrics and judge too.")] = None,
    preset: Annotated[str | None, Option(metavar="NAME", help="Use this preset's metrics too.")] = None,
    thresholds: Annotated[str | None, Option(metavar="FILE", help="What `gonogo calibrate` wrote.")] = None,
    judge: o.Judge = None,
    judge_url: o.JudgeUrl = None,
    columns: o.Map = None,
    baseline: o.Baseline = None,
    tags: o.Tags = None,
    split: o.Split = None,
    ids: o.Ids = None,
    sample: o.Sample = None,
    seed: o.Seed = None,
    concurrency: o.Concurrency = None,
    timeout: o.Timeout = None,
    max_cost: o.MaxCost = None,
    batch: o.Batch = None,
    dry_run: o.DryRun = False,
    max_errors: o.MaxErrors = None,
    tolerance: o.Tolerance = None,
    by: o.By = None,
    as_json: o.Json = False,
    strict: o.Strict = False,
    html: o.Html = None,
    junit: o.Junit = None,
    markdown: o.Markdown = None,
    out: o.Out = None,
    store: o.Store = None,
) -> None:
    """Score recorded outputs, or a stored run again. No target is called."""
    from gonogo.cli.progress import showing_progress
    from gonogo.metrics import build_metric
    from gonogo.suite.loading import load_suite
    from gonogo.suite.stored import estimate_scoring, score

    destinations = Destinations(as_json, strict, html, junit, markdown, out)
    settings = o.given(
        columns=o.pairs(columns),
        preset=preset,
        thresholds=thresholds,
        judge=o.judge(judge, judge_url),
        tags=o.items(tags),
        split=o.items(split),
        ids=o.items(ids),
        sample=sample,
        seed=seed,
        concurrency=concurrency,
        timeout=timeout,
        max_cost=max_cost,
        batch=batch,
        max_errors=max_errors,
        tolerance=tolerance,
        slices=o.items(by),
    )
    with showing_progress() as progress:
        metrics = []
        if suite:
            loaded = load_suite(suite)
            metrics = list(loaded.metrics.values())
            settings = {key: getattr(loaded.settings, key) for key in ("judge", "preset", "scorecard")} | settings
            if loaded.settings.thresholds:
                settings.setdefault("thresholds", str(loaded.folder / loaded.settings.thresholds))
        metrics += [build_metric(parse_metric(text)) for text in metric or ()]
        if dry_run:
            estimated = estimate_scoring(file, metrics, baseline=baseline, store=store, **settings)
        else:
            report = score(file, metrics, baseline=baseline, store=store, progress=progress, **settings)
    if dry_run:
        estimate.deliver(estimated, as_json)
    destinations.deliver([report])


def parse_metric(text: str) -> object:
    """`name:option=value,option=value`. A comma ends a value only if an `option=` follows it."""
    from gonogo.metrics import metric_class

    match = _NAME_AND_OPTIONS.fullmatch(text)
    if match is None or match[2] is None:
        return text
    fields = metric_class(match[1]).model_fields
    options = {}
    for setting in re.split(r",\s*(?=[A-Za-z_]\w*=)", match[2]):
        key, _, value = setting.partition("=")
        is_text = key in fields and fields[key].annotation in (str, str | None)
        options[key] = value if is_text else _as_json(value)
    return {match[1]: options}


def _as_json(text: str) -> Any:
    from gonogo.core import jsonio

    try:
        value = jsonio.loads(text)
    except ValueError:
        return text
    # 1.10 might be meant as text; an option that wants a number reads it from the text just as well.
    return text if isinstance(value, float) and str(value) != text else value
