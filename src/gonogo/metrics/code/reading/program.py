"""The Python code of a reply, for checks that only read it, and the scores that they give."""

import ast
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from gonogo.core.case import Case
from gonogo.core.errors import CallError
from gonogo.core.score import Score
from gonogo.metrics.code.case_tests import METHOD, prompt_of
from gonogo.text.code_fences import python_blocks
from gonogo.text.code_in_text import MAX_CHARACTERS, parse, parsed, python_in, stub_in
from gonogo.text.code_wrappers import unwrapped
from gonogo.text.printable import one_line

SHOWN = 20


class Finding(NamedTuple):
    line: int
    name: str
    message: str


@dataclass(frozen=True)
class Program:
    code: str
    tree: ast.Module
    given: frozenset[int]
    """The lines that came from the prompt, for which the reply is not to blame."""

    def own(self, findings: Iterable[Finding]) -> list[Finding]:
        return sorted({each for each in findings if each.line not in self.given})


def program_in(case: Case, reply: str) -> Program | Score:
    """Or a skip, since a reply that has no code must not pass for clean code."""
    check_length(reply)
    reply, name = unwrapped(reply), case.get("entry_point")
    name = name.strip().removeprefix(METHOD) if isinstance(name, str) else None
    stub = stub_in(prompt_of(case), name)
    wanted = [name] if name else [stub.name] if stub else []
    blocks = [] if wanted or parsed(reply) else [textwrap.dedent(block) for block in python_blocks(reply)]
    code = "\n".join(filter(parsed, blocks)) or python_in(reply, wanted, stub)
    try:
        tree = parse(code)
    except SyntaxError as error:
        return Score.skip(f"the reply holds no valid Python: {one_line(error.msg, 120)} (line {error.lineno})")
    from_prompt = {line.strip() for line in stub.source.split("\n")} if stub else set()
    from_prompt = {line for line in from_prompt if line not in reply}
    given = frozenset(number for number, line in enumerate(code.split("\n"), 1) if line.strip() in from_prompt)
    if not any(_does_something(node) and node.lineno not in given for node in _statements(tree)):
        return Score.skip("the reply holds no Python code")
    return Program(code, tree, given)


def check_length(reply: str) -> None:
    if len(reply) > MAX_CHARACTERS:
        raise CallError("too_long", f"the reply has more than {MAX_CHARACTERS:,} characters")


def too_deep() -> CallError:
    return CallError("too_long", "the code is nested too deeply to be checked")


def verdict(findings: list[Finding], if_none: str, **more: Any) -> Score:
    """It passes if there are no findings. They quote no code, which may hold a secret."""
    said = [f"{one_line(each.message, 200)} (line {each.line})" for each in findings[:3]]
    said += [f"and {len(findings) - 3} more"] * (len(findings) > 3)
    evidence = {key: value for key, value in ({"findings": listed(findings)} | more).items() if value}
    return Score(passed=not findings, reason="; ".join(said) or if_none, evidence=evidence or None)


def listed(findings: list[Finding]) -> list[dict[str, Any]]:
    return [
        {"line": each.line, "name": one_line(each.name, 80), "message": one_line(each.message, 200)}
        for each in findings[:SHOWN]
    ]


def _statements(tree: ast.Module) -> Iterable[ast.stmt]:
    return (node for node in ast.walk(tree) if isinstance(node, ast.stmt))


def _does_something(node: ast.stmt) -> bool:
    """A word, a number, JSON and "Answer: no" are all valid Python."""
    if isinstance(node, ast.Expr):
        return any(isinstance(each, ast.Call | ast.Yield | ast.YieldFrom) for each in ast.walk(node))
    return not isinstance(node, ast.Pass) and not (isinstance(node, ast.AnnAssign) and node.value is None)
