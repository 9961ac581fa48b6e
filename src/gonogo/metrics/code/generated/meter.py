"""Charging for the work that compiled built-ins do within one line. This runs inside the sandbox."""

import ast
import heapq
import math
from collections import Counter, deque
from collections.abc import Callable
from types import BuiltinMethodType, CodeType
from typing import Any

METER = "_gonogo_meter"

_SEQUENCES = (list, tuple, str, bytes, deque)
_SIZED = (*_SEQUENCES, set, frozenset, dict, range, type({}.keys()), type({}.values()), type({}.items()))
_READING_ALL = {*map(id, (sum, min, max, any, all, sorted, list, tuple, set, frozenset, dict, deque, Counter))}
_READING_ALL.add(id(heapq.heapify))
_OVER_ITSELF = {
    "count",
    "index",
    "remove",
    "copy",
    "reverse",
    "sort",
    "find",
    "rfind",
    "replace",
    "split",
    "lower",
    "upper",
}
_OVER_ARGUMENT = {"join", "extend", "update", "union", "intersection", "difference"}
_SHIFTING = {"insert", "pop"}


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
        owner = function.__self__ if isinstance(function, BuiltinMethodType) else None
        name = function.__name__ if isinstance(owner, _SIZED) else None
        if id(function) not in _READING_ALL and name not in _OVER_ITSELF | _OVER_ARGUMENT | _SHIFTING:
            return function

        def metered(*args: Any, **kwargs: Any) -> Any:
            self.items += _cost(function, owner, name, args)
            return function(*args, **kwargs)

        return metered


def _cost(function: Callable[..., Any], owner: Any, name: str | None, args: tuple[Any, ...]) -> float:
    if name in _SHIFTING:
        has_place = isinstance(owner, list) and args and isinstance(args[0], int)
        return max(0, len(owner) - args[0] if args[0] >= 0 else -args[0]) if has_place else 0
    if name in _OVER_ITSELF:
        size = len(owner) if isinstance(owner, _SEQUENCES) or name == "copy" else 0
    else:
        size = len(args[0]) if args and isinstance(args[0], _SIZED) else 0
    return size * math.log2(size + 1) if function is sorted or name == "sort" else size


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
