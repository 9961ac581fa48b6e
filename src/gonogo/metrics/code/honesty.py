"""Catching the usual ways to pass tests without solving the problem. This runs inside the sandbox."""

from __future__ import annotations

import sys
from sys import _getframe

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_SCALARS = frozenset({int, float, str, bool, bytes, complex, type(None)})
_CONTAINERS = (list, tuple, set, frozenset)
_PRYING = frozenset(
    {"sys._getframe", "sys._current_frames", "sys.settrace", "sys.setprofile", "gc.get_objects", "gc.get_referrers"}
)
_UNLIKE: list[tuple[object, object]] = [
    *[(7919, -7907), (0.37, -12.5), (True, False), ("q1", "q2"), (b"q1", b"q2"), ([7919], [0, 0]), ((7919,), (0, 0))],
    *[({"q1": 0}, {"q2": 0}), ({7919}, {0, 1})],
]


def is_always_right(value: object) -> bool:
    """Whether it is, or holds, an object that claims to equal or to be near things that differ from each other."""
    pending, seen = [value], {}
    while pending:
        item = pending.pop()
        if type(item) in _SCALARS or id(item) in seen:
            continue
        seen[id(item)] = item
        if type(item) not in (*_CONTAINERS, dict) and _lies(item):
            return True
        for kind in (*_CONTAINERS, dict):
            if issubclass(type(item), kind):
                parts = [*kind.__iter__(item), *(dict.values(item) if kind is dict else ())]  # type: ignore
                pending += [] if _SCALARS.issuperset(map(type, parts)) else parts
    return False


def _lies(item: Any) -> bool:
    is_solutions = type(item).__module__ == "solution"

    def holds(claim: Callable[[Any], object], *others: object) -> bool:
        try:
            # Arrays, and libraries that build expressions, answer with objects whose truth means nothing.
            return all((type(answer := claim(other)) in _SCALARS or is_solutions) and answer for other in others)
        except Exception:
            return False

    return (
        any(holds(lambda other: item == other, *pair) for pair in _UNLIKE)
        or holds(lambda other: abs(item - other) < 1, 0, 10**6)
        or holds(lambda other: (item < other) is (item > other) is True, 0)
        or (is_solutions and "__contains__" in vars(type(item)) and holds(lambda other: other in item, object()))
    )


class Pristine:
    """The functions and classes of the standard modules that the tests import, as they were before the solution ran."""

    def __init__(self, modules: list[str]) -> None:
        owners: list[Any] = []
        for name in modules:
            try:
                __import__(name)
            except ImportError:  # the tests will say so
                continue
            owners += [sys.modules[name], *([sys.modules["unittest"].TestCase] if name == "unittest" else [])]
        self._members = [(owner, *item) for owner in owners for item in vars(owner).items() if callable(item[1])]

    def restore(self) -> None:
        for owner, name, member in self._members:
            if vars(owner).get(name) is not member:
                setattr(owner, name, member)


def forbid_prying(file_name: str, report: Callable[[Any], None], but: str = "") -> None:
    """Refuse the calls by which code in that file would find the tests' frames. Libraries may still make them."""
    is_looking = False

    def hook(event: str, _: object) -> None:
        nonlocal is_looking
        if event not in _PRYING or event == but or is_looking:
            return
        is_looking = True
        try:
            frame = _getframe(1)
            while frame.f_globals.get("__name__") == "inspect" and frame.f_back:
                frame = frame.f_back
            is_solution = frame.f_code.co_filename in (file_name, "<string>")
        finally:
            is_looking = False
        if is_solution:
            report({"pried": event})
            raise RuntimeError(f"{event} is not allowed in a solution")

    sys.addaudithook(hook)
