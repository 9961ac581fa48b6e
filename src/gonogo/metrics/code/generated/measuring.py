"""Counting a function's steps and memory at growing sizes of input. This runs inside the sandbox."""

import contextlib
import copy
import io
import random
import sys
import tracemalloc
from types import CodeType
from typing import Any

from gonogo.metrics.code.generated.calls import Args, Exhausted, Function, Steps, Unusable, bounded, finished, loaded
from gonogo.metrics.code.generated.examples import Generate, from_generator, from_hints, from_tests
from gonogo.metrics.code.generated.inputs import Examples
from gonogo.metrics.code.generated.meter import METER, Meter, metered_code
from gonogo.metrics.code.generated.search import Report, load_reference
from gonogo.metrics.code.harness import SOLUTION, entry, shown
from gonogo.metrics.code.honesty import forbid_prying

SIZES = [2**power for power in range(1, 12)]
_MOST_LINES, _DRAWS = 40_000, 3
_FRAME_BYTES = 100  # tracemalloc does not see the stack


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
        forbid_prying(SOLUTION, report, but="sys.settrace")  # Python itself calls that when a count is stopped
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
    """`points` of size, steps and bytes, at the worst of a few inputs; the size that was `cut` short; any `error`."""
    metered, plain = (compiler(source, file_name, "exec") for compiler in (metered_code, compile))
    seconds = job["seconds"] / 10

    def fresh(code: CodeType, **given: object) -> Function:
        """A new module for each call, so that no cache carries over."""
        function: Function = entry(loaded(code, file_name.removesuffix(".py"), **given), name)
        return function

    found: dict[str, Any] = {"points": []}
    for size in SIZES:
        measured = []
        for draw in range(_DRAWS):
            args = generate(random.Random(f"{job['seed']} {size} {draw}"), size)
            meter, steps = Meter(), Steps(_MOST_LINES)
            function, meter.items = fresh(metered, **{METER: meter}), 0
            try:
                _count(function, copy.deepcopy(args), seconds, steps)
            except Exhausted:
                return {"points": found["points"], "cut": [size, steps.lines + round(meter.items), None]}
            except Exception as error:
                found["error"] = f"{shown(error)} at size {size}"
            else:
                measured.append((steps.lines + round(meter.items), steps.deepest, args))
        if measured:
            most, depth, args = max(measured, key=lambda each: each[0])
            found = {"points": [*found["points"], [size, most, _peak(fresh(plain), args) + _FRAME_BYTES * depth]]}
    return found


def _count(function: Function, args: Args, seconds: float, steps: Steps) -> None:
    with bounded(seconds, steps):
        finished(function(*args))
        if sys.gettrace() != steps.on_call:  # it caught the stop, or switched the counting off
            steps.lines = max(steps.lines, _MOST_LINES)
            raise Exhausted


def _peak(function: Function, args: Args) -> int:
    tracemalloc.start()
    try:
        own = copy.deepcopy(args)  # traced, or else a list that shrinks would count as new
        with contextlib.redirect_stdout(io.StringIO()):
            tracemalloc.reset_peak()
            before, _ = tracemalloc.get_traced_memory()
            finished(function(*own))
            return tracemalloc.get_traced_memory()[1] - before
    finally:
        tracemalloc.stop()
