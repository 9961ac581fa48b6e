"""Counting a function's steps and memory at growing sizes of input. This runs inside the sandbox."""

import copy
import functools
import random
import sys
import tracemalloc
from typing import Any

from gonogo.metrics.code.generated.calls import Args, Exhausted, Steps, Unusable, bounded, finished, loaded
from gonogo.metrics.code.generated.examples import Generate, from_generator, from_hints, from_tests
from gonogo.metrics.code.generated.inputs import Examples
from gonogo.metrics.code.generated.meter import METER, Meter, metered_code
from gonogo.metrics.code.generated.search import Report, load_reference
from gonogo.metrics.code.harness import SOLUTION, entry, shown
from gonogo.metrics.code.honesty import forbid_prying

SIZES = [2**power for power in range(1, 12)]
_MOST_LINES, _DRAWS = 60_000, 3
_compiled = functools.cache(metered_code)


def measure(job: dict[str, Any], report: Report) -> dict[str, Any]:
    """The measurements of the `solution`, and of the `reference` if there is one; or the case's `fault`."""
    sys.setrecursionlimit(4 * SIZES[-1])
    try:
        found = {}
        if job["reference"]:
            names, function = load_reference(job, compile)
        else:
            report({"running": "solution"})
            names = loaded(compile(job["solution"], SOLUTION, "exec", dont_inherit=True), "solution")
            function = entry(names, job["entry_point"])
        generate = from_generator(job["generator"]) if job["generator"] else _enlarger(job, names, function)
        if generate is None:
            return {}
        if job["reference"]:
            found["reference"] = _series(job, job["reference"], "reference.py", job["entry_point"], generate)
        report({"running": "solution"})
        forbid_prying(SOLUTION, report)
        return found | {"solution": _series(job, job["solution"], SOLUTION, job["solution_entry"], generate)}
    except Unusable as error:
        return {"fault": str(error)}


def _enlarger(job: dict[str, Any], names: dict[str, Any], function: Any) -> Generate | None:
    known, _ = from_tests(job, names, function)
    if not known and (hinted := from_hints(function)):
        known = [hinted(random.Random(seed), 5) for seed in range(10)]
    if not known:
        return None
    enlarge = Examples(known).of_size
    return enlarge if enlarge(random.Random(0), 2) != enlarge(random.Random(0), 3) else None


def _series(job: dict[str, Any], source: str, file_name: str, name: str, generate: Generate) -> dict[str, Any]:
    """`points` of size, steps and bytes, each the worst of a few inputs; the point that was `cut` short; any `error`."""
    found: dict[str, Any] = {"points": []}
    for size in SIZES:
        measured = []
        for draw in range(_DRAWS):
            args = generate(random.Random(f"{job['seed']} {size} {draw}"), size)
            meter = Meter()  # and a new module each time, so that no cache carries over
            names = loaded(_compiled(source, file_name, "exec"), file_name.removesuffix(".py"), **{METER: meter})
            function, meter.items = entry(names, name), 0
            try:
                steps, memory, is_cut = _measured(function, copy.deepcopy(args), job["seconds"] / 10)
            except Exception as error:
                found["error"] = f"{shown(error)} at size {size}"
                continue
            if is_cut:
                return found | {"cut": [size, steps + round(meter.items), memory]}
            measured.append((steps + round(meter.items), memory))
        if measured:
            found["points"].append([size, *map(max, zip(*measured, strict=True))])
    return found


def _measured(function: Any, args: Args, seconds: float) -> tuple[int, int, bool]:
    steps, is_cut = Steps(_MOST_LINES), False
    try:
        with bounded(seconds, steps):
            tracemalloc.start()
            finished(function(*args))
    except Exhausted:
        is_cut = True
    finally:
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
    return steps.lines, peak, is_cut
