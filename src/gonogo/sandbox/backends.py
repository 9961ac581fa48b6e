"""The ways to start the warden in isolation."""

import os
import secrets
import shutil
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gonogo.sandbox import seccomp, visible
from gonogo.sandbox.job import MB, Limits, SandboxFailure

IMAGE = f"docker.io/library/python:{sys.version_info.major}.{sys.version_info.minor}-slim"
_FOLDER = "/sandbox"


@dataclass(frozen=True)
class Launch:
    python: list[str]
    """The command that starts the interpreter."""
    environment: dict[str, str]
    folder: str
    """The program's own. The warden makes and removes it, unless it is there already."""
    libraries: list[str] = field(default_factory=visible.libraries)
    confinement: dict[str, Any] = field(default_factory=dict)
    """What the program's process does to itself; see `inside.confinement`."""
    scratch: Sequence[str] = ()
    """The folders that a program can write to and that outlast it, for the warden to empty."""

    @property
    def is_reusable(self) -> bool:
        """Only under the filters is it certain that the warden can end all that a program started."""
        return "filters" in self.confinement


Backend = Callable[[Limits, Sequence[str]], Launch]
"""Given the limits, and further paths that may be read. Raises SandboxFailure if it is plainly not there."""


def bubblewrap(limits: Limits, readable: Sequence[str]) -> Launch:
    command = [_program("bwrap"), "--unshare-all", "--die-with-parent", "--as-pid-1", "--cap-drop", "ALL"]
    command += ["--hostname", "sandbox", "--proc", "/proc", "--dev", "/dev"]
    scratch = (_FOLDER, "/dev/shm")
    for folder in scratch:  # in whole megabytes, so that jobs with small inputs can share an interpreter
        command += ["--size", str((limits.disk // MB + 2) * MB), "--tmpfs", folder]
    for path in (*visible.readable(), *readable):
        command += ["--ro-bind", path, path]
    command += ["--remount-ro", "/proc", "--remount-ro", "/dev", "--remount-ro", "/", "--chdir", _FOLDER]
    command.append(visible.interpreter())
    return Launch(command, visible.environment(), _FOLDER, confinement={"filters": _filters()}, scratch=scratch)


def landlock(limits: Limits, readable: Sequence[str]) -> Launch:
    folder = _new_folder()
    confinement = {"filters": _filters(), "landlock": [*visible.readable(), *readable]}
    return Launch([visible.interpreter()], visible.environment(), folder, confinement=confinement)


def container(runtime: str) -> Backend:
    def launch(limits: Limits, readable: Sequence[str]) -> Launch:
        command = [_program(runtime), "run", "--rm", "--interactive", "--pull=never", "--network=none", "--read-only"]
        command += ["--cap-drop=ALL", "--security-opt=no-new-privileges", "--user=65534:65534", "--log-driver=none"]
        command += [f"--pids-limit={2 * limits.processes + 2}", f"--memory={2 * limits.memory + limits.disk}"]
        command += [f"--tmpfs={_FOLDER}:rw,mode=1777,size={limits.disk + MB}"]
        command += [f"--volume={path}:{path}:ro" for path in readable]
        settings = visible.environment()
        command += [f"--env={name}={value}" for name, value in settings.items() if not name.endswith("PATH")]
        command += [os.environ.get("GONOGO_SANDBOX_IMAGE") or IMAGE, "python3"]
        # The client needs the user's environment to find its engine, and hands none of it on.
        return Launch(command, dict(os.environ), _FOLDER, libraries=[], confinement={"own_libraries": True})

    return launch


def sandbox_exec(limits: Limits, readable: Sequence[str]) -> Launch:
    folder = _new_folder()
    system = ["/System", "/usr/share", "/private/var/db/dyld", "/dev/urandom", "/dev/random", "/dev/zero"]
    homebrew = [f"{prefix}/{part}" for prefix in ("/opt/homebrew", "/usr/local") for part in ("Cellar", "opt")]
    paths = [*visible.readable(), *readable, os.path.realpath(sys.base_prefix), *system, *homebrew]
    profile = (
        "(version 1) (deny default) (allow process-fork process-exec sysctl-read file-read-metadata)"
        " (allow signal process-info* (target same-sandbox))"
        ' (allow file-read* (literal "/") '
        + " ".join(f'(subpath (param "R{index}"))' for index in range(len(paths)))
        + ') (allow file-read* file-write* (literal "/dev/null") (subpath (param "FOLDER")))'
    )
    command = [_program("sandbox-exec"), "-p", profile, "-D", f"FOLDER={folder}"]
    command += [word for index, path in enumerate(paths) for word in ("-D", f"R{index}={path}")]
    command.append(visible.interpreter())
    return Launch(command, visible.environment(), folder, confinement={"no_children": True})


def unconfined(limits: Limits, readable: Sequence[str]) -> Launch:
    """The limits, a folder and an empty environment, but no walls."""
    if not hasattr(os, "fork"):
        raise SandboxFailure("on Windows, code runs only in a container or under WSL")
    folder = _new_folder()
    return Launch([visible.interpreter()], visible.environment(), folder)


BACKENDS: dict[str, Backend] = {
    "bubblewrap": bubblewrap,
    "landlock": landlock,
    "sandbox-exec": sandbox_exec,
    "podman": container("podman"),
    "docker": container("docker"),
}


def for_this_system() -> list[str]:
    own = {"linux": ["bubblewrap", "landlock"], "darwin": ["sandbox-exec"]}
    return [*own.get(sys.platform, []), "podman", "docker"]


def _program(name: str) -> str:
    if path := shutil.which(name):
        return path
    raise SandboxFailure(f"{name} is not on PATH")


def _filters() -> dict[str, Any]:
    if not seccomp.is_supported():
        raise SandboxFailure("it needs Linux on x86-64 or AArch64")
    return seccomp.filters()


def _new_folder() -> str:
    return str(Path(tempfile.gettempdir()).resolve() / f"gonogo-sandbox-{secrets.token_hex(8)}")
