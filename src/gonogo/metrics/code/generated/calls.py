"""Calling a function within bounds, and comparing what it did. This runs inside the sandbox."""

import contextlib
import copy
import io
import itertools
import math
import re
import signal
import sys
from collections.abc import Callable, Iterator
from types import CodeType, FrameType
from typing import Any, NamedTuple

from gonogo.metrics.code.harness import awaited, shown

Args = tuple[Any, ...]
Function = Callable[..., Any]

_MOST_ITEMS = 100_000
_BY_VALUE = ("decimal", "fractions", "datetime")


class Exhausted(BaseException):
    """The call used up its steps or its time. `except Exception` does not catch it."""


class Unusable(Exception):
    """The case's reference, tests or generator is at fault."""


class Result(NamedTuple):
    kind: str
    """`returned`, `raised` or `exhausted`."""
    text: str
    value: Any = None


class Steps:
    """Counts the lines that run, in the function and in the Python that it calls, and stops it at `most`."""

    def __init__(self, most: float) -> None:
        self.lines = self.deepest = self._depth = 0
        self._most = most
        self._paused: tuple[float, float] | None = None
        """What was left on the timer when an import began. An import happens once, and is not the function's work."""

    def on_call(self, frame: FrameType, event: str, _: object) -> Any:
        if self._paused or frame.f_globals.get("__name__", "").startswith(("gonogo.", "contextlib")):
            return None
        if frame.f_code.co_name == "_find_and_load" and "importlib" in frame.f_code.co_filename:
            self._paused = signal.setitimer(signal.ITIMER_PROF, 0)
            return self._on_import
        self._depth += 1
        self.deepest = max(self.deepest, self._depth)
        return self._on_line

    def _on_import(self, frame: FrameType, event: str, _: object) -> Any:
        if event == "return" and self._paused:
            signal.setitimer(signal.ITIMER_PROF, *self._paused)
            self._paused = None
        return self._on_import

    def _on_line(self, frame: FrameType, event: str, _: object) -> Any:
        self.lines += 1
        self._depth -= event == "return"
        if self.lines > self._most:
            raise Exhausted
        return self._on_line


@contextlib.contextmanager
def bounded(seconds: float, steps: Steps | None = None) -> Iterator[io.StringIO]:
    """It gives what is printed meanwhile."""

    def stop(*_: object) -> None:
        raise Exhausted

    signal.signal(signal.SIGPROF, stop)
    before, sys.stdout = sys.stdout, io.StringIO()
    signal.setitimer(signal.ITIMER_PROF, seconds, 0.1)  # again and again, in case of a bare `except`
    sys.settrace(steps.on_call if steps else None)
    try:
        yield sys.stdout
    finally:
        sys.settrace(None)
        signal.setitimer(signal.ITIMER_PROF, 0)
        sys.stdout = before


def loaded(code: CodeType, name: str, **given: object) -> dict[str, Any]:
    """As a module, so that what stands under `if __name__ == "__main__"` does not run."""
    module = sys.modules[name] = type(sys)(name)
    vars(module).update(given, __builtins__=sys.modules["builtins"])
    exec(code, vars(module))
    if name != "solution":  # which could otherwise import the reference
        del sys.modules[name]
    return vars(module)


def finished(value: object) -> Any:
    """With a coroutine awaited, and a generator run to its end."""
    result = awaited(value)
    return list(itertools.islice(result, _MOST_ITEMS)) if hasattr(type(result), "__next__") else result


def attempt(function: Function, args: Args, seconds: float, steps: float | None = None) -> Result:
    """If it returns None, what counts is what it printed and what it left of its arguments."""
    own = copy.deepcopy(args)
    try:
        with bounded(seconds, Steps(steps) if steps else None) as printed:
            value = finished(function(*own))
        text, effects = shown(value), []
        if value is None:
            effects = [own, printed.getvalue()]
            text += f", leaving {shown(own[0] if len(own) == 1 else own)}" * (shown(own) != shown(args))
            text += f", printing {shown(printed.getvalue())}" * bool(printed.getvalue())
        return Result("returned", text, _plain([value, effects], itertools.count()))
    except Exhausted:
        return Result("exhausted", f"no answer in {seconds:g} s")
    except (Exception, SystemExit) as error:
        return Result("raised", shown(error))


def agree(first: Result, second: Result, tolerance: float) -> bool:
    return first.kind == second.kind == "returned" and _same(first.value, second.value, tolerance)


def _plain(value: Any, items: Iterator[int]) -> Any:
    """Built-in types only, so that an object's own idea of equality has no say."""
    if next(items) > 2 * _MOST_ITEMS:
        raise OverflowError("the result is too large to compare")
    kind = type(value)
    if value is None or kind in (bool, int, float, complex, str, bytes) or kind.__module__ in _BY_VALUE:
        return value
    if kind.__module__ == "numpy":
        return _plain(value.tolist(), items)
    if isinstance(value, dict):
        return {_key(key, items): _plain(item, items) for key, item in value.items()}
    if isinstance(value, set | frozenset):
        return frozenset(_key(item, items) for item in value)
    if isinstance(value, list | tuple):
        return (list if isinstance(value, list) else tuple)([_plain(item, items) for item in value])
    if state := getattr(value, "__dict__", None):
        return kind.__name__, _plain({key: item for key, item in state.items() if key[:2] != "__"}, items)
    return kind.__name__, re.sub(r"(?: at 0x\w+|\b(?:solution|reference)\.)", "", repr(value))


def _key(value: object, items: Iterator[int]) -> object:
    plain = _plain(value, items)
    try:
        hash(plain)
    except TypeError:
        return repr(plain)
    return plain


def _same(a: Any, b: Any, tolerance: float) -> bool:
    if isinstance(a, list | tuple) and type(a) is type(b):
        return len(a) == len(b) and all(_same(*pair, tolerance) for pair in zip(a, b, strict=True))
    if isinstance(a, dict) and isinstance(b, dict):
        return a.keys() == b.keys() and all(_same(a[key], b[key], tolerance) for key in a)
    if a == b or (a != a and b != b):
        return True
    try:
        return float in (type(a), type(b)) and math.isclose(a, b, rel_tol=tolerance, abs_tol=tolerance / 1000)
    except (TypeError, OverflowError):
        return False
