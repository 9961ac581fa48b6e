"""The parts of a program that allow for an API's absence, or that are meant for another system or version."""

import ast
import re

from gonogo.metrics.code.reading.uses import text_of

_ABSENCE = {"ImportError", "ModuleNotFoundError", "AttributeError", "TypeError"}
_ANYTHING = {"Exception", "BaseException"}
_CONDITION = re.compile(
    r"(?i:version|platform|windows|win32|darwin|linux|macos|posix|pypy|^_?(?:py\d|has_|have_)"
    r"|implementation|available|installed)"
    r"|^(?:TYPE_CHECKING|hasattr|find_spec|nt|system|_?(?:IS_|WIN)\w*)$"
)
_LEAVING = (ast.Return, ast.Raise, ast.Continue)


def guarded_nodes(tree: ast.Module) -> set[ast.AST]:
    roots: list[ast.AST] = []
    is_lazy = any(isinstance(node, ast.ImportFrom) and node.module == "__future__" for node in tree.body)
    for node in ast.walk(tree):
        if isinstance(node, ast.Try):
            caught = [_words(each.type) if each.type else _ANYTHING for each in node.handlers]
            if any(words & _ABSENCE for words in caught):
                roots += [*node.body, *node.handlers, *node.orelse]
            elif any(words & _ANYTHING for words in caught):
                # Wrapping everything in `except Exception` is a habit, and no sign that a name was in doubt.
                roots += [each for each in node.body if isinstance(each, ast.Import | ast.ImportFrom)]
        elif isinstance(node, ast.With):
            words = set().union(*(_words(item.context_expr) for item in node.items))
            roots += node.body if words & _ABSENCE else []
        elif isinstance(node, ast.If | ast.IfExp) and _is_condition(node.test):
            roots.append(node)
        elif is_lazy:  # annotations may then name what only type checkers have
            roots += filter(None, [getattr(node, "annotation", None), getattr(node, "returns", None)])
        if isinstance(body := getattr(node, "body", None), list):
            exits = (n for n, each in enumerate(body) if _leaves_on_condition(each))
            roots += body[next(exits, len(body)) :]
    guarded: set[ast.AST] = set()
    while roots:
        if (node := roots.pop()) not in guarded:
            guarded.add(node)
            roots += ast.iter_child_nodes(node)
    return guarded


def own_attributes(tree: ast.Module) -> set[str]:
    """Those that the program sets, or asks about, on any object."""
    names = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            names.add(node.attr)
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and len(node.args) > 1:
            asks = node.func.id in ("hasattr", "setattr") or (node.func.id == "getattr" and node.args[2:])
            names.add((asks and text_of(node.args[1])) or "")
    return names


def _leaves_on_condition(node: ast.AST) -> bool:
    return isinstance(node, ast.If) and isinstance(node.body[-1], _LEAVING) and _is_condition(node.test)


def _is_condition(test: ast.expr) -> bool:
    return any(_CONDITION.search(word) for word in _words(test))


def _words(node: ast.expr) -> set[str]:
    found = (getattr(each, key, None) for each in ast.walk(node) for key in ("id", "attr", "value"))
    return {word for word in found if isinstance(word, str)}
