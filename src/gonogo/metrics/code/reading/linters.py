"""What bandit and radon say of the code."""

import functools
import io
import threading
from pathlib import Path
from typing import Any, Literal

from pydantic import field_validator

from gonogo.core import extras
from gonogo.core.case import Case
from gonogo.core.errors import InputError
from gonogo.core.options import Texts
from gonogo.core.output import Output
from gonogo.core.score import Scale, Score
from gonogo.metrics.base import Metric
from gonogo.metrics.code.reading.program import SHOWN, Finding, Program, listed, program_in, too_deep, verdict
from gonogo.text.printable import one_line

_SEVERITIES = ("low", "medium", "high")
_QUOTING_A_SECRET = ("B105", "B106", "B107")
_LOADING = threading.Lock()


class CodeSecurity(Metric):
    """Whether bandit finds no security flaw in the Python code. A `# nosec` comment silences nothing."""

    misleads = (
        "bandit knows risky calls and patterns, not where data comes from: it flags harmless uses, and misses flaws of "
        "logic. It rates hard-coded passwords low. Its rules change between its versions."
    )

    severity: Literal["low", "medium", "high"] = "medium"
    """The least severity that fails. Lesser findings are in the evidence."""
    ignore: Texts = ["B101"]
    """The ids of bandit's tests to leave out. B101 is any `assert`."""

    @field_validator("ignore")
    @classmethod
    def _in_upper_case(cls, ids: list[str]) -> list[str]:
        return [each.upper() for each in ids]

    def prepare(self, folder: Path) -> None:
        extras.require("code", f"the metric {self.key}")
        for each in self.ignore:
            if not (each[:1] == "B" and each[1:].isdigit()):
                raise InputError(f"{each!r:.60} is not the id of a bandit test", "Write it as B101.", path=("ignore",))

    def score(self, case: Case, output: Output) -> Score:
        program = program_in(case, output.text)
        if isinstance(program, Score):
            return program
        failing: list[Finding] = []
        lesser: list[Finding] = []
        for issue in _issues(program):
            if issue.test_id not in self.ignore:
                severity = issue.severity.lower()
                text = issue.text.partition(":")[0] if issue.test_id in _QUOTING_A_SECRET else issue.text
                fails = _SEVERITIES.index(severity) >= _SEVERITIES.index(self.severity)
                finding = Finding(issue.lineno, issue.test_id, f"{issue.test_id}, {severity}: {text.rstrip('.')}")
                (failing if fails else lesser).append(finding)
        if_none = f"bandit found nothing of {self.severity} severity or more"
        return verdict(program.own(failing), if_none, lesser=listed(program.own(lesser)))


def _issues(program: Program) -> list[Any]:
    """Below bandit's manager, which obeys comments and encoding lines, and passes a file that it failed to read."""
    with _LOADING:
        from bandit.core import meta_ast, metrics, node_visitor  # type: ignore[import-untyped]

        tests = _bandit_tests()
    counts, name = metrics.Metrics(), "./reply.py"
    counts.begin(name)
    source = io.BytesIO(program.code.encode(errors="replace"))
    visitor = node_visitor.BanditNodeVisitor(name, source, meta_ast.BanditMetaAst(), tests, False, {}, counts)
    visitor.tester.report_error = _raise
    try:
        visitor.generic_visit(program.tree)
    except RecursionError:
        raise too_deep() from None
    return list(visitor.tester.results)


def _raise(test: str, context: object, error: Exception) -> None:
    raise error


@functools.cache
def _bandit_tests() -> Any:
    from bandit.core import config, test_set

    return test_set.BanditTestSet(config.BanditConfig())


class CodeComplexity(Metric):
    """The cyclomatic complexity of the Python code's most branching function, as radon counts it."""

    scale = Scale(low=1, high=None, better="lower")
    misleads = "Code that leaves out cases, or is wrong, is simpler. Splitting one function in two lowers it."

    def prepare(self, folder: Path) -> None:
        extras.require("code", f"the metric {self.key}")

    def score(self, case: Case, output: Output) -> Score:
        from radon.visitors import ComplexityVisitor  # type: ignore[import-untyped]

        program = program_in(case, output.text)
        if isinstance(program, Score):
            return program
        try:
            visitor = ComplexityVisitor.from_ast(program.tree)
        except RecursionError:
            raise too_deep() from None
        found, pending = [], [*visitor.functions, *visitor.classes]
        while pending:
            block = pending.pop()
            if hasattr(block, "methods"):
                pending += [*block.methods, *block.inner_classes]
            elif not program.given.issuperset(range(block.lineno, block.endline + 1)):
                pending += block.closures
                found.append((block.complexity, one_line(block.fullname, 80)))
        found = sorted([*found, (visitor.complexity, "the top level")], key=lambda each: -each[0])
        most, name = found[0]
        evidence = {"functions": [{"name": name, "complexity": value} for value, name in found[:SHOWN]]}
        return Score(value=most, reason=f"{name} has a complexity of {most}", evidence=evidence)
