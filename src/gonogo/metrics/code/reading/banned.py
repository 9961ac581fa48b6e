"""Calls and imports that a team does not allow."""

import fnmatch
import re

from pydantic import Field, field_validator

from gonogo.core.case import Case
from gonogo.core.options import Texts
from gonogo.core.output import Output
from gonogo.core.score import Score
from gonogo.metrics.base import Metric
from gonogo.metrics.code.reading.library import CALLED
from gonogo.metrics.code.reading.program import Finding, program_in, too_deep, verdict
from gonogo.metrics.code.reading.uses import Dotted, uses_in, written

_SAME_MODULE = {"posix": "os", "nt": "os", "_socket": "socket", "_pickle": "pickle", "_ctypes": "ctypes"}


class NoBannedCalls(Metric):
    """Whether the Python code avoids the banned functions and modules, under whatever alias."""

    misleads = (
        "It reads the code, so a name that is worked out while it runs gets by. It is a check of habits, and no "
        "substitute for a sandbox."
    )

    banned: Texts = Field(
        default=[
            *("eval", "exec", "os.system", "os.popen", "os.exec*", "os.spawn*", "os.posix_spawn*", "subprocess"),
            *("pty", "ctypes", "socket", "pickle.load*", "marshal.load*", "shutil.rmtree"),
        ],
        min_length=1,
    )
    """Built-ins, modules and dotted names, with `*` for any letters. A module's members are banned with it."""
    allowed: Texts = []
    """Exceptions to `banned`, written in the same way."""

    @field_validator("banned", "allowed")
    @classmethod
    def _are_names(cls, names: list[str]) -> list[str]:
        for name in names:
            if not re.fullmatch(r"[\w*]+(?:\.[\w*]+)*", name):
                raise ValueError(f"{name!r:.60} is not a name such as eval, subprocess or os.exec*")
        return names

    def score(self, case: Case, output: Output) -> Score:
        program = program_in(case, output.text)
        if isinstance(program, Score):
            return program
        try:
            uses = uses_in(program.tree)
        except RecursionError:
            raise too_deep() from None
        banned = {path for path in {use.path for use in uses} if self._is_banned(path)}
        # Of `subprocess` and `subprocess.run` on one line, the second says more.
        longest = {
            (use.node.lineno, use.node.col_offset): use
            for use in sorted(uses, key=lambda use: (len(use.path), use.path))
            if use.path in banned
        }
        findings = (
            Finding(line, written(use.path), f"it {'imports' if use.modules else 'uses'} {written(use.path)}")
            for (line, _), use in longest.items()
        )
        return verdict(program.own(findings), "nothing banned is used")

    def _is_banned(self, path: Dotted) -> bool:
        steps = [_SAME_MODULE.get(path[0], path[0]), *(step for step in path[1:] if step != CALLED)]
        if not any(_matches(steps, name) for name in self.banned):
            return False
        # To use an allowed member, the code must be able to name its module.
        return not any(_matches(steps, name) or name.startswith(f"{'.'.join(steps)}.") for name in self.allowed)


def _matches(steps: list[str], name: str) -> bool:
    """A dotted name may start anywhere, since `shutil.os.system` is `os.system`."""
    parts = name.split(".")
    starts = range(len(steps) - len(parts) + 1) if parts[1:] else range(min(len(steps), 1 + (steps[0] == "builtins")))
    return any(all(map(fnmatch.fnmatchcase, steps[start:], parts)) for start in starts)
