"""Calls and imports that a team does not allow."""

import functools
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
            *(
                "asyncio.create_subprocess_*",
                "pty",
                "ctypes",
                "socket",
                "pickle.load*",
                "marshal.load*",
                "shutil.rmtree",
            ),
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
        name = ".".join([_SAME_MODULE.get(path[0], path[0]), *(step for step in path[1:] if step != CALLED)])
        if not _pattern(*self.banned).search(name):
            return False
        # To use an allowed member, the code must be able to name its module.
        leads_to_allowed = any(each.startswith(f"{name}.") for each in self.allowed)
        return not (leads_to_allowed or (self.allowed and _pattern(*self.allowed).search(name)))


@functools.lru_cache(maxsize=64)
def _pattern(*names: str) -> re.Pattern[str]:
    """A dotted name may start anywhere, since `shutil.os.system` is `os.system`."""
    starts = (r"(?<!\w)" if "." in name else r"^(?:builtins\.)?" for name in names)
    words = (re.escape(name).replace(r"\*", r"\w*") for name in names)
    return re.compile("|".join(rf"{start}{word}(?!\w)" for start, word in zip(starts, words, strict=True)))
