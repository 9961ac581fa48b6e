"""Running untrusted Python code. `find_sandbox()` gives a `Sandbox` that has passed its self-test."""

from gonogo.sandbox.choice import find_sandbox
from gonogo.sandbox.job import Finished, Limits, Raised, SandboxFailure
from gonogo.sandbox.running import Sandbox

__all__ = ["Finished", "Limits", "Raised", "Sandbox", "SandboxFailure", "find_sandbox"]
