"""Rewriting tests that are Python code, so that a failure shows its values and a solution cannot bend them."""

import ast
import builtins
import marshal
import sys
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from gonogo.metrics.code.case_tests import BadTests
from gonogo.metrics.code.harness import APART, TESTS, WITNESS
from gonogo.text.code_in_text import compiled, names_bound, names_used, parse, parsed

_BUILTINS = frozenset(name for name in vars(builtins) if not name.startswith("_"))
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_RELATIONS: dict[type, str] = {
    **{ast.Eq: "", ast.Is: "", ast.NotEq: "not ", ast.IsNot: "not ", ast.In: "one of ", ast.NotIn: "none of "},
    **{ast.Lt: "< ", ast.LtE: "<= ", ast.Gt: "> ", ast.GtE: ">= "},
}


class Assertions:
    """A case's test code. `runners` are what it defines but never calls: `check`, and test functions and classes."""

    def __init__(self, source: str) -> None:
        try:
            self._tree = parse(source)
        except SyntaxError as error:
            raise BadTests(f"the tests are not valid Python: {error.msg} (line {error.lineno})") from None
        self._lines = source.split("\n")
        self._tree.body = list(_as_if_main(self._tree.body))
        self._spans = [
            (node.lineno, node.end_lineno or node.lineno)
            for node in ast.walk(self._tree)
            if isinstance(node, ast.stmt) and not hasattr(node, "body")
        ]
        used = names_used(self._tree)
        self.free = used - names_bound(self._tree)
        self._accepts_anything = "ANY" in source  # mock.ANY, which is meant to equal everything
        self.runners = [name for node in self._tree.body if (name := _runner(node, used))]
        called = {_name_called(node) for node in ast.walk(self._tree) if isinstance(node, ast.Call)} & self.free
        self.wanted = sorted(called - _BUILTINS or called)
        """What the solution must define. If the tests call only built-in names, such as `sum`, then one of those."""
        imports = _imported(self._tree)
        self.needs_a_builtin = bool(called) and self.free <= _BUILTINS and not (self.runners or imports)
        """Whether the solution can only be a function with a built-in's name."""
        self._libraries = [name for name in imports if name.partition(".")[0] in sys.stdlib_module_names]

    def for_harness(self, wanted: Collection[str], preamble: str, taken: Collection[str]) -> dict[str, Any]:
        """The argument of `harness.run_assertions`, apart from the solution, which has `taken` those names.

        It uses up the tree.
        """
        helpers = (_helpers(preamble) & self.free) - set(wanted)
        own = {node.name for node in ast.walk(self._tree) if isinstance(node, _FUNCTIONS)}
        rewriter = _Rewriter((self.free & _BUILTINS) - {*wanted, "super"} | helpers, own)
        try:
            tree = rewriter.visit(self._tree)
            renamed = _set_apart(tree, set(taken) - set(wanted))
            code = compiled(ast.fix_missing_locations(tree), TESTS)
        except (SyntaxError, RecursionError) as error:
            raise BadTests(f"the tests cannot be compiled: {error}") from None
        return {
            "tests": marshal.dumps(code),
            "runners": [name + APART * (name in renamed) for name in self.runners],
            "libraries": self._libraries,
            "helpers": sorted(helpers),
            "preamble": preamble if helpers else "",
            "accepts_anything": self._accepts_anything,
        }

    def statement_at(self, line: int) -> str:
        start, end = next((span for span in self._spans if span[0] <= line <= span[1]), (line, line))
        return " ".join(each.strip() for each in self._lines[start - 1 : end])


def _as_if_main(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """What stands under `if __name__ == "__main__"` runs too, but the harness stands in for a runner's `main()`."""
    for node in body:
        is_guard = isinstance(node, ast.If) and "__name__" in names_used(node.test)
        for each in node.body if isinstance(node, ast.If) and is_guard else [node]:
            starts_runner = isinstance(each, ast.Expr | ast.Raise) and any(
                isinstance(part, ast.Attribute) and part.attr == "main" and names_used(part) & {"unittest", "pytest"}
                for part in ast.walk(each)
            )
            if not starts_runner:
                yield each


def _runner(node: ast.stmt, used: set[str]) -> str | None:
    if isinstance(node, ast.ClassDef):
        has_tests = any(isinstance(each, _FUNCTIONS) and each.name.startswith("test") for each in node.body)
        is_case = node.name.startswith("Test") or any("TestCase" in ast.unparse(base) for base in node.bases)
        return node.name if has_tests and is_case else None
    if not isinstance(node, _FUNCTIONS) or node.name in used:
        return None
    if node.name.startswith("test") and len(node.args.args) > len(node.args.defaults):
        raise BadTests(f"{node.name} takes arguments, but pytest's fixtures and parameters are not supported")
    return node.name if node.name == "check" or node.name.startswith("test") else None


def _imported(tree: ast.Module) -> list[str]:
    imports = [node for node in ast.walk(tree) if isinstance(node, ast.Import | ast.ImportFrom)]
    return sorted({getattr(node, "module", None) or each.name for node in imports for each in node.names})


def _set_apart(tree: ast.Module, taken: set[str]) -> set[str]:
    """Rename the tests' functions and imports that would replace the solution's, such as its own helper `check`.

    The two share their other names: set-up code may give the solution a class or a variable.
    """
    definitions: list[ast.FunctionDef | ast.AsyncFunctionDef | ast.alias] = []
    for node in tree.body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            definitions += [each for each in node.names if each.asname or each.name.isidentifier()]
        elif isinstance(node, _FUNCTIONS):
            definitions.append(node)
    names = [getattr(node, "asname", None) or node.name for node in definitions]
    if taken.isdisjoint(names):
        return set()
    bindings = Counter(
        getattr(node, "asname", None) or getattr(node, "name", None) or getattr(node, "arg", getattr(node, "id", None))
        for node in ast.walk(tree)
        if not isinstance(node, ast.keyword) and not isinstance(getattr(node, "ctx", None), ast.Load)
    )
    renamed = {name for name, count in Counter(names).items() if name in taken and bindings[name] == count}
    for name, definition in zip(names, definitions, strict=True):
        if name in renamed:
            setattr(definition, "asname" if isinstance(definition, ast.alias) else "name", name + APART)
    for each in ast.walk(tree):
        if isinstance(each, ast.Name) and each.id in renamed:
            each.id += APART
    return renamed


def _helpers(preamble: str) -> set[str]:
    """The prompt's finished functions. One with no `return` is for the solution to write."""
    tree = parsed(preamble)
    functions = [node for node in (tree.body if tree else ()) if isinstance(node, ast.FunctionDef)]
    return {node.name for node in functions if any(isinstance(each, ast.Return) for each in ast.walk(node))}


def _name_called(call: ast.Call) -> str:
    return call.func.id if isinstance(call.func, ast.Name) else getattr(call.func, "attr", "")


def _witness(method: str, *arguments: ast.expr | str | int) -> ast.Call:
    values = [each if isinstance(each, ast.expr) else ast.Constant(each) for each in arguments]
    return ast.Call(ast.Attribute(ast.Constant(WITNESS), method, ast.Load()), values, [])


def _has_call(node: ast.expr) -> bool:
    return any(isinstance(each, ast.Call) and _name_called(each) not in _BUILTINS for each in ast.walk(node))


@dataclass
class _Rewriter(ast.NodeTransformer):
    protected: Collection[str]
    """Names that keep their meaning for the tests, whatever the solution defines."""
    own: Collection[str]
    """The tests' own functions."""
    is_asserting: bool = False

    def visit_MatchClass(self, node: ast.MatchClass) -> ast.AST:
        return node  # a pattern can hold only names

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return ast.copy_location(_witness("original", node.id), node) if node.id in self.protected else node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        is_ours = isinstance(node.func, ast.Attribute) and getattr(node.func.value, "value", None) == WITNESS
        name = node.func.id if isinstance(node.func, ast.Name) else "super"
        may_be_solution = not (name == "super" or name in self.protected or name in self.own)
        self.generic_visit(node)
        is_vetted = not is_ours and (may_be_solution or self.is_asserting)
        return ast.copy_location(_witness("vetted", node), node) if is_vetted else node

    def visit_Expr(self, node: ast.Expr) -> ast.AST | list[ast.AST]:
        if isinstance(node.value, ast.Call) and _name_called(node.value).lower().startswith("assert"):
            return self._announced(node)
        return self.generic_visit(node)

    def visit_Assert(self, node: ast.Assert) -> list[ast.AST]:
        node.test = _witnessed(node.test)
        return self._announced(node)

    def _announced(self, node: ast.stmt) -> list[ast.AST]:
        self.is_asserting = True
        self.generic_visit(node)
        self.is_asserting = False
        return [ast.copy_location(ast.Expr(_witness("starting", node.lineno)), node), node]


def _witnessed(test: ast.expr) -> ast.expr:
    """The same test, with its actual and expected values shown to the witness."""
    if isinstance(test, ast.Call) and _name_called(test) in ("isclose", "allclose") and len(test.args) >= 2:
        if not any(isinstance(each, ast.Starred) for each in test.args):
            test.args[:2] = _sides(test.args[0], test.args[1], "about ")
            return test
    elif isinstance(test, ast.Compare) and len(test.ops) == 1:
        left, relation = test.left, _RELATIONS[type(test.ops[0])]
        is_distance = isinstance(left, ast.Call) and _name_called(left) in ("abs", "fabs") and relation.startswith("<")
        gap = left.args[0] if isinstance(left, ast.Call) and is_distance and left.args else None
        if isinstance(gap, ast.BinOp) and isinstance(gap.op, ast.Sub):
            gap.left, gap.right = _sides(gap.left, gap.right, "about ")
        else:
            test.left, test.comparators[0] = _sides(left, test.comparators[0], relation)
        return test
    elif isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
        test.operand = _witness("actual", test.operand, "a false value")
        return test
    return _witness("actual", test, "a true value")


def _sides(left: ast.expr, right: ast.expr, relation: str) -> list[ast.expr]:
    if relation in ("", "not ", "about ") and _has_call(right) and not _has_call(left):
        return [_witness("expected", left, relation), _witness("actual", right)]
    return [_witness("actual", left), _witness("expected", right, relation)]
