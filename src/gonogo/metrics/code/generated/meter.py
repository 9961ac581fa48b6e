"""Charging for the work that compiled built-ins do within one line. This runs inside the sandbox."""

import ast
import heapq
import math
import re
from collections import Counter, deque
from collections.abc import Callable, Collection
from types import BuiltinMethodType, CodeType
from typing import Any

METER = "_gonogo_meter"

_SEQUENCES = (list, tuple, str, bytes, deque)
_SIZED: tuple[type[Collection[Any]], ...] = (
    *_SEQUENCES,
    set,
    frozenset,
    dict,
    range,
    type({}.keys()),
    type({}.values()),
    type({}.items()),
)
_READERS = (
    sum,
    min,
    max,
    any,
    all,
    sorted,
    list,
    tuple,
    set,
    frozenset,
    dict,
    deque,
    Counter,
    map,
    filter,
    zip,
    heapq.heapify,
)
_READER_IDS = frozenset(map(id, _READERS))  # what is called may not be hashable
_READING_MODULES = ("statistics", "re", "math", "json", "copy", "itertools", "_functools", "numpy")
_OVER_ITSELF = {"count", "index", "remove", "copy", "reverse", "sort"}
_OVER_ARGUMENTS = {"join", "extend", "update", "union", "intersection", "difference", "fromkeys"}


class Meter:
    """A search is charged as if it found nothing."""

    def __init__(self) -> None:
        self.items = 0.0

    def scanned(self, value: object) -> object:
        self.items += len(value) if isinstance(value, _SEQUENCES) else 0
        return value

    def combined(self, value: object) -> object:
        """Not text, which CPython mostly extends in place."""
        self.items += len(value) if isinstance(value, list | tuple | set | frozenset | dict) else 0
        return value

    def called(self, function: Any) -> Any:
        """Other functions are handed back as they are, since `super` and `locals` look at their caller."""
        if (cost := _cost_of(function)) is None:
            return function

        def metered(*args: Any, **kwargs: Any) -> Any:
            self.items += cost(args)
            return function(*args, **kwargs)

        return metered


def _cost_of(function: Any) -> Callable[[tuple[Any, ...]], float] | None:
    owner, name = (function.__self__, function.__name__) if isinstance(function, BuiltinMethodType) else (None, "")
    if function is sorted or (name == "sort" and isinstance(owner, list)):
        return lambda args: (size := _length(args or (owner,))) * math.log2(size + 1)
    if isinstance(owner, list) and name in ("insert", "pop"):
        return lambda args: _shifted(owner, args[0]) if args and isinstance(args[0], int) else 0
    if id(function) in _READER_IDS or name in _OVER_ARGUMENTS or isinstance(owner, re.Pattern):
        return _length
    if isinstance(owner, str):
        return None if name in ("startswith", "endswith") else lambda args: len(owner)
    if name in _OVER_ITSELF and isinstance(owner, _SEQUENCES if name != "copy" else _SIZED):
        return lambda args: _length((owner,))
    return _length if str(getattr(function, "__module__", "")).partition(".")[0] in _READING_MODULES else None


def _length(args: tuple[Any, ...]) -> int:
    return sum(len(each) for each in args if isinstance(each, _SIZED))


def _shifted(items: list[Any], index: int) -> int:
    return max(0, len(items) - index) if index >= 0 else -index


def metered_code(source: str, file_name: str, mode: str) -> CodeType:
    tree = ast.fix_missing_locations(_Rewriter().visit(ast.parse(source, file_name)))
    code: CodeType = compile(tree, file_name, mode, dont_inherit=True)
    return code


def _through(method: str, node: ast.expr) -> ast.expr:
    return ast.copy_location(ast.Call(ast.Attribute(ast.Name(METER, ast.Load()), method, ast.Load()), [node], []), node)


class _Rewriter(ast.NodeTransformer):
    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        self.generic_visit(node)
        for index, relation in enumerate(node.ops):
            if isinstance(relation, ast.In | ast.NotIn):
                node.comparators[index] = _through("scanned", node.comparators[index])
        return node

    def visit_Subscript(self, node: ast.Subscript) -> ast.expr:
        self.generic_visit(node)
        is_copy = isinstance(node.slice, ast.Slice) and isinstance(node.ctx, ast.Load)
        return _through("scanned", node) if is_copy else node

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        return _through("combined", node)

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        node.func = _through("called", node.func)
        return node

    def visit_match_case(self, node: ast.match_case) -> ast.AST:
        node.body = [self.visit(each) for each in node.body]  # a pattern can hold no call
        return node
