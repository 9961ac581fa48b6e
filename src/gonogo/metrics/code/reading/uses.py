"""What each name in a program stands for, through imports and aliases."""

import ast
import builtins
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from gonogo.metrics.code.reading.library import CALLED

Dotted = tuple[str, ...]
"""Such as ("os", "path", "join"). CALLED stands for the result of a call."""
Meanings = frozenset[Dotted | None]
"""None stands for anything that cannot be told from the source."""

_UNKNOWN: Meanings = frozenset([None])
_BUILT_IN: dict[str, Dotted] = {
    **{name: ("builtins", name) for name in vars(builtins) if name[0] != "_" or name == "__import__"},
    "__builtins__": ("builtins",),
}
_LONGEST, _MOST_MEANINGS = 12, 32
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_LITERALS: dict[type, str] = {
    **{ast.List: "list", ast.ListComp: "list", ast.Dict: "dict", ast.DictComp: "dict", ast.Tuple: "tuple"},
    **{ast.Set: "set", ast.SetComp: "set", ast.JoinedStr: "str"},
}


class Use(NamedTuple):
    path: Dotted
    node: ast.expr | ast.alias
    is_certain: bool
    """False if the name may also stand for something else."""
    modules: int = 0
    """Of an import: how many of the path's first steps must be modules."""
    keywords: tuple[str, ...] = ()


@dataclass(eq=False)
class _Scope:
    outer: "_Scope | None"
    node: ast.AST
    bound: "defaultdict[str, list[Dotted | ast.expr | None]]" = field(default_factory=lambda: defaultdict(list))
    shared: set[str] = field(default_factory=set)
    """Declared `global` or `nonlocal`."""


def uses_in(tree: ast.Module) -> list[Use]:
    """Every import, and every mention of something imported or built in. Raises RecursionError on endless chains."""
    return list(_Resolver(tree).uses())


def written(path: Dotted) -> str:
    return ".".join(path[1:] if path[0] == "builtins" and path[1:] else path).replace(f".{CALLED}", CALLED)


def text_of(node: ast.expr) -> str | None:
    """The value of a text constant, or of a sum of them."""
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        left, right = text_of(node.left), text_of(node.right)
        return None if left is None or right is None else left + right
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None


class _Resolver:
    """It ignores the order of statements: a name means all that its scope ever binds it to."""

    def __init__(self, tree: ast.Module) -> None:
        self._scope_of: dict[ast.AST, _Scope] = {}
        self._values: dict[ast.AST, ast.expr] = {}
        self._imports: list[Use] = []
        self._starred: list[Dotted] = []
        self._known: dict[object, Meanings] = {}
        pending: list[tuple[ast.AST, _Scope]] = [(tree, _Scope(None, tree))]
        while pending:
            node, scope = pending.pop()
            self._scope_of[node] = scope
            self._bind(node, scope)
            inner = _Scope(scope, node) if isinstance(node, (*_FUNCTIONS, *_COMPREHENSIONS, ast.ClassDef)) else scope
            if isinstance(node, _FUNCTIONS):
                given = node.args
                for each in filter(
                    None, [*given.posonlyargs, *given.args, *given.kwonlyargs, given.vararg, given.kwarg]
                ):
                    inner.bound[each.arg].append(None)
            for child in ast.iter_child_nodes(node):
                is_inside = isinstance(child, ast.stmt) or isinstance(node, _COMPREHENSIONS)
                is_inside = is_inside or (isinstance(node, ast.Lambda) and child is node.body)
                pending.append((child, inner if is_inside else scope))
        for scope in dict.fromkeys(self._scope_of.values()):
            for name in scope.shared & scope.bound.keys():
                values, owner = scope.bound.pop(name), scope
                while owner.outer and name not in owner.bound:
                    owner = owner.outer
                owner.bound[name] += values

    def uses(self) -> Iterator[Use]:
        yield from self._imports
        keywords = {
            node.func: tuple(each.arg for each in node.keywords if each.arg)
            for node in self._scope_of
            if isinstance(node, ast.Call)
        }
        for node in reversed(self._scope_of):  # in the source's order, which keeps chains of aliases shallow
            is_read = isinstance(node, ast.Name | ast.Attribute | ast.Subscript) and isinstance(node.ctx, ast.Load)
            if isinstance(node, ast.expr) and (is_read or isinstance(node, ast.Call)):
                meanings = self._meanings(node)
                for path in meanings:
                    if path and path[-1] != CALLED:
                        yield Use(path, node, len(meanings) == 1, keywords=keywords.get(node, ()))

    def _bind(self, node: ast.AST, scope: _Scope) -> None:
        if isinstance(node, ast.Import | ast.ImportFrom):
            self._bind_import(node, scope)
        elif isinstance(node, ast.Assign):
            for target in node.targets:
                self._pair(target, node.value)
        elif isinstance(node, ast.AnnAssign | ast.NamedExpr) and node.value:
            self._pair(node.target, node.value)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            scope.bound[node.id].append(self._values.get(node))
        elif isinstance(node, ast.Global | ast.Nonlocal):
            scope.shared.update(node.names)
        elif not isinstance(node, ast.alias) and isinstance(
            name := getattr(node, "name", getattr(node, "rest", 0)), str
        ):
            scope.bound[name].append(None)
        if isinstance(node, ast.NamedExpr) and isinstance(scope.node, _COMPREHENSIONS):
            scope.shared.add(node.target.id)

    def _pair(self, target: ast.expr, value: ast.expr) -> None:
        self._values[target] = value
        if isinstance(target, ast.Tuple | ast.List) and isinstance(value, ast.Tuple | ast.List):
            parts = [*target.elts, *value.elts]
            if len(target.elts) == len(value.elts) and not any(isinstance(each, ast.Starred) for each in parts):
                for pair in zip(target.elts, value.elts, strict=True):
                    self._pair(*pair)

    def _bind_import(self, node: ast.Import | ast.ImportFrom, scope: _Scope) -> None:
        for alias in node.names:
            if isinstance(node, ast.Import):
                path = tuple(alias.name.split("."))
                scope.bound[alias.asname or path[0]].append(path if alias.asname else path[:1])
                self._imports.append(Use(path, alias, True, len(path)))
            elif node.level or not node.module:  # from the program's own package
                scope.bound[alias.asname or alias.name].append(None)
                self._starred += [()] * (alias.name == "*")
            else:
                module = tuple(node.module.split("."))
                path = module if alias.name == "*" else (*module, alias.name)
                scope.bound[alias.asname or alias.name].append(path)
                self._starred += [module] * (alias.name == "*")
                self._imports.append(Use(path, alias, True, len(module)))

    def _meanings(self, node: ast.expr) -> Meanings:
        if node not in self._known:
            self._known[node] = frozenset(path if path and len(path) <= _LONGEST else None for path in self._of(node))
        return self._known[node]

    def _of(self, node: ast.expr) -> Meanings:
        if isinstance(node, ast.Name):
            return self._of_name(node.id, self._scope_of[node])
        if isinstance(node, ast.Attribute):
            return frozenset(path and (*path, node.attr) for path in self._meanings(node.value))
        if isinstance(node, ast.NamedExpr):
            return self._meanings(node.value)
        if isinstance(node, ast.IfExp):
            return self._meanings(node.body) | self._meanings(node.orelse) | _UNKNOWN
        if isinstance(node, ast.Subscript) and (key := text_of(node.slice)):
            return frozenset(path and _item(path, key) for path in self._meanings(node.value))
        if isinstance(node, ast.Call):
            return frozenset(each for path in self._meanings(node.func) for each in self._result(path, node))
        kind = "str" if isinstance(node, ast.Constant) and isinstance(node.value, str) else _LITERALS.get(type(node))
        return frozenset([("builtins", kind, CALLED)]) if kind else _UNKNOWN

    def _result(self, function: Dotted | None, call: ast.Call) -> Meanings:
        given = call.args or [each.value for each in call.keywords if each.arg == "name"]
        first, second = [*map(text_of, given[:2]), None, None][:2]
        if function == ("builtins", "getattr") and second:
            found = frozenset(path and (*path, second) for path in self._meanings(given[0]))
            return found | _UNKNOWN if given[2:] else found
        if function == ("builtins", "vars") and given:
            return frozenset(path and (*path, "__dict__") for path in self._meanings(given[0]))
        if function and function[-1] in ("__import__", "import_module") and first and not first.startswith("."):
            has_list = len(given) > 3 or any(each.arg == "fromlist" for each in call.keywords)
            steps = tuple(first.split("."))
            return frozenset([steps] if has_list or function[-1] == "import_module" else [steps[:1]])
        return frozenset([function and (*function, CALLED)])

    def _of_name(self, name: str, start: _Scope) -> Meanings:
        scope: _Scope | None = start
        while scope and (name not in scope.bound or (scope is not start and isinstance(scope.node, ast.ClassDef))):
            scope = scope.outer
        if (scope, name) not in self._known:
            found: set[Dotted | None] = {_BUILT_IN[name]} if name in _BUILT_IN else set()
            self._known[scope, name] = frozenset(found) | _UNKNOWN  # for `eval = eval`, and other circles
            if scope:
                values = scope.bound[name]
                found = {each for each in values if not isinstance(each, ast.expr)}
                found = found.union(*(self._meanings(each) for each in values if isinstance(each, ast.expr)))
            elif self._starred:
                found |= {None, *((*module, name) for module in self._starred[:_MOST_MEANINGS] if module)}
            if len(found) > _MOST_MEANINGS:
                found = {None, *sorted(filter(None, found), key=lambda path: (len(path), path))[:_MOST_MEANINGS]}
            self._known[scope, name] = frozenset(found) or _UNKNOWN
        return self._known[scope, name]


def _item(path: Dotted, key: str) -> Dotted | None:
    if path == ("sys", "modules"):
        return tuple(key.split("."))
    if path[-1] == "__dict__" and len(path) > 1:
        return (*path[:-1], key)
    return (*path, key) if path == ("builtins",) else None
