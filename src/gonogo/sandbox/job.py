"""What a program may use, and what became of it."""

from dataclasses import dataclass, field
from typing import Any, Literal

from gonogo.core.errors import CallError

MB = 2**20

Limit = Literal["time", "memory", "processes", "disk", "output"]


class SandboxFailure(CallError):
    """The sandbox itself went wrong. That says nothing about the program, so it becomes an error and not a score."""

    def __init__(self, message: str) -> None:
        super().__init__("sandbox", message)


@dataclass(frozen=True)
class Limits:
    """Each holds for the program and all of its children together."""

    seconds: float = 10
    """Of CPU time."""
    memory: int = 1024 * MB
    processes: int = 32
    """Processes and threads that are alive at once."""
    disk: int = 64 * MB
    """Beyond the files and the input that it is given."""
    output: int = 8 * MB
    """Standard output, standard error and reports."""

    @property
    def wall_seconds(self) -> float:
        """The backstop for a program that sleeps. Time spent queueing for a core does not count."""
        return 2 * self.seconds + 1


@dataclass(frozen=True)
class Raised:
    """An exception that nothing caught."""

    type: str
    message: str
    bases: list[str]
    """The names of its class and of those that it inherits from."""
    frames: list[tuple[str, int]]
    """The file and line of the last few calls, outermost first."""
    name: str | None = None
    """What a NameError, an AttributeError or an ImportError did not find."""
    outside: str | None = None
    """The path that an OSError was about, if it lies outside the program's folder."""

    def __str__(self) -> str:
        return f"{self.type}: {self.message}" if self.message else self.type


@dataclass(frozen=True)
class Finished:
    """All of its text and data comes from untrusted code."""

    status: int
    """The exit status, or minus the signal that ended it."""
    stdout: str
    stderr: str
    cpu_seconds: float
    exceeded: Limit | None = None
    """The limit that it ran into."""
    refused: list[str] = field(default_factory=list)
    """What it tried and was denied: `network`, `signal` (to another's process) or `report` (writing one itself)."""
    raised: Raised | None = None
    returned: bool = False
    """Whether it ran to its end. A program that exits, with whatever status, has not."""
    value: Any = None
    """What the function returned."""
    reports: list[Any] = field(default_factory=list)
    """What the function reported on its way. These survive a timeout or a crash."""
