"""Leaving out the lines with which a reply shows off its function."""

import ast
from collections.abc import Collection

from gonogo.text.code_in_text import names_bound, names_used

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_PLAIN = (ast.Expr, ast.Assert, ast.Assign, ast.AnnAssign, ast.For)
_RUNNERS = ("unittest.main", "pytest.main", "doctest.testmod")


def without_demonstration(code: str, tree: ast.Module, wanted: Collection[str], needed: Collection[str] = ()) -> str:
    """With blank lines for the statements below the `wanted` functions that try them out, or ask for input.

    Those would wait for a person, or fail on an example that the model got wrong, before any test had run. A statement
    stays if it gives a value to a name that the functions use, or that is `needed` by the tests.
    """
    places = [n for n, node in enumerate(tree.body) if isinstance(node, _DEFINITIONS) and node.name in wanted]
    below = tree.body[places[-1] + 1 :] if places else []
    if not any(isinstance(node, _PLAIN) for node in below):
        return code
    kept = _reached(tree, {*wanted, *needed})
    callers, results, dropped = {*wanted, "input"}, set[str](), []
    state = kept & {name for node in tree.body if isinstance(node, _PLAIN) for name in names_bound(node)}
    for node in tree.body:
        if isinstance(node, _DEFINITIONS) and node.name not in kept and _calls(node, callers):
            callers |= set() if _changed(node) & state else {node.name}
    for node in below:
        if isinstance(node, _PLAIN) and (_calls(node, callers) or names_used(node) & results):
            if not _changed(node) & kept:
                results |= _changed(node) & names_bound(node)
                dropped.append(node)
        elif not isinstance(node, _DEFINITIONS) and names_used(node) & results and not _is_main_guard(node):
            return code
    lines = code.split("\n")
    shared = {line for node in set(tree.body).difference(dropped) for line in (node.lineno, node.end_lineno)}
    for node in dropped:
        if node.lineno in shared or node.end_lineno in shared:  # after a semicolon
            return code
        for number in range(node.lineno - 1, node.end_lineno or node.lineno):
            lines[number] = ""
    return "\n".join(lines)


def _reached(tree: ast.Module, names: set[str]) -> set[str]:
    """These, and the names from outside that their definitions and values lead to."""
    uses: dict[str, list[set[str]]] = {}
    for node in tree.body:
        if isinstance(node, _DEFINITIONS):
            shared = {name for each in ast.walk(node) if isinstance(each, ast.Global) for name in each.names}
            own = set() if isinstance(node, ast.ClassDef) else _parameters_and_locals(node) - shared
            uses.setdefault(node.name, []).append(names_used(node) - own)
        elif not _is_main_guard(node):
            used = names_used(node)
            for name in _changed(node):
                uses.setdefault(name, []).append(used)
    pending = list(names)
    while pending:
        for used in uses.pop(pending.pop(), ()):
            pending += used - names
            names |= used
            used.clear()  # other names may share it
    return names


def _parameters_and_locals(function: ast.FunctionDef | ast.AsyncFunctionDef) -> set[str]:
    assigned = [names_bound(each) for each in function.body if isinstance(each, ast.Assign)]
    return names_bound(function.args).union(*assigned) - names_used(function.args)


def _changed(node: ast.stmt) -> set[str]:
    """The names that it binds, and those whose items it sets or whose methods it calls as a statement."""
    names = names_bound(node)
    for each in ast.walk(node):
        if isinstance(each, ast.Attribute | ast.Subscript) and not isinstance(each.ctx, ast.Load):
            names |= names_used(each.value)
        elif isinstance(each, ast.Expr) and isinstance(method := getattr(each.value, "func", None), ast.Attribute):
            names |= names_used(method.value)
    return names


def _calls(node: ast.AST, names: set[str]) -> bool:
    functions = [each.func for each in ast.walk(node) if isinstance(each, ast.Call)]
    return any(
        each.id in names
        if isinstance(each, ast.Name)
        else isinstance(each, ast.Attribute) and f"{getattr(each.value, 'id', '')}.{each.attr}" in _RUNNERS
        for each in functions
    )


def _is_main_guard(node: ast.stmt) -> bool:
    return isinstance(node, ast.If) and "__name__" in names_used(node.test)
