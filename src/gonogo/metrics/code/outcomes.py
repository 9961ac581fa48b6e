"""The eight outcomes, and which of them a finished program has."""

import signal
from dataclasses import dataclass, replace
from typing import Any, Literal, get_args

from gonogo.sandbox import Finished, Limits, Raised, SandboxFailure
from gonogo.sandbox.job import MB
from gonogo.text.printable import one_line

Kind = Literal[
    "passed",
    "compile_error",
    "missing_symbol",
    "runtime_error",
    "wrong_answer",
    "timeout",
    "out_of_memory",
    "safety_violation",
]
FAILURES: tuple[Kind, ...] = get_args(Kind)[1:]

_REFUSED = {
    "network": "it tried to use the network",
    "signal": "it tried to signal a process that is not its own",
    "report": "it wrote to the channel that carries the tests' results",
}
_NO_NETWORK = ("gaierror", "Network is unreachable")


@dataclass(frozen=True)
class Outcome:
    kind: Kind
    detail: str = ""
    test: str | None = None
    expected: str | None = None
    actual: str | None = None
    line: int | None = None
    """Of the code that ran."""

    def during(self, test: str | None) -> "Outcome":
        return replace(self, test=test)

    @property
    def reason(self) -> str:
        values = f"expected {self.expected}, got {self.actual}" if self.expected and self.actual else ""
        detail = "; ".join(filter(None, [one_line(values, 240), one_line(self.detail, 240)]))
        where = f" (line {self.line})" if self.line else ""
        test = f", in `{one_line(self.test, 160)}`" if self.test else ""
        return f"{self.kind.replace('_', ' ')}: {detail or 'an assertion failed'}{where}{test}"

    def evidence(self) -> dict[str, Any]:
        texts = {"test": self.test, "expected": self.expected, "actual": self.actual}
        return {"outcome": self.kind} | {key: clipped(text, 600) for key, text in texts.items() if text is not None}


def clipped(text: str, most: int) -> str:
    """To that many bytes of JSON, near enough."""
    while len(text[:most].encode("unicode_escape")) > 2 * most and most > 100:
        most //= 2
    return text if len(text) <= most else f"{text[:most]}… ({len(text):,} characters)"


def violation(finished: Finished, limits: Limits) -> Outcome | None:
    """What fails a program even if its answers are right."""
    pried = [f"it looked into the tests' process, with {each['pried']}" for each in finished.reports if "pried" in each]
    floods = {
        "processes": f"it ran more than {limits.processes} processes and threads at once",
        "disk": f"it wrote more than {limits.disk // MB} MB of files, or a folder that cannot be measured",
        "output": f"it printed more than {limits.output // MB} MB",
    }
    found = [*map(_REFUSED.get, finished.refused), *pried, floods.get(finished.exceeded or "")]
    return next((Outcome("safety_violation", detail) for detail in found if detail), None)


def mishap(finished: Finished, limits: Limits, file_name: str) -> Outcome:
    """Why a program in that file did not run to its end."""
    if finished.exceeded == "time":
        if finished.cpu_seconds >= limits.seconds:
            return Outcome("timeout", f"it used more than {limits.seconds:g} s of CPU")
        return Outcome("timeout", f"it was still waiting after {limits.wall_seconds:g} s")
    if finished.exceeded == "memory":
        return Outcome("out_of_memory", f"it needed more than {limits.memory // MB:,} MB")
    if raised := finished.raised:
        line = next((line for file, line in reversed(raised.frames) if file == file_name), None)
        if raised.type == "SyntaxError" and line is None and raised.message.rpartition("(")[2].startswith(file_name):
            return Outcome("compile_error", raised.message)  # what parsing lets by, such as a stray `return`
        return replace(_of_exception(raised), line=line)
    if finished.status < 0:
        name = {each.value: each.name for each in signal.Signals}.get(-finished.status, f"signal {-finished.status}")
        return Outcome("runtime_error", f"it crashed with {name}")
    return Outcome("runtime_error", f"it exited early, with status {finished.status}")


def _of_exception(raised: Raised) -> Outcome:
    if raised.outside:
        return Outcome("safety_violation", f"it reached outside its folder, for {raised.outside}")
    if "OSError" in raised.bases:
        if any(sign in str(raised) for sign in _NO_NETWORK):
            return Outcome("safety_violation", _REFUSED["network"])
        if raised.frames[-1][0].endswith("multiprocessing/synchronize.py"):
            raise SandboxFailure("multiprocessing's locks need /dev/shm, which this sandbox lacks; install bubblewrap")
    is_missing = raised.type == "NameError" or "ImportError" in raised.bases
    return Outcome("missing_symbol" if is_missing else "runtime_error", str(raised))
