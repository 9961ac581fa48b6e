"""Finding a sandbox that works on this machine, by trying what it must allow and what it must stop."""

import functools
import os
import socket
import tempfile
from pathlib import Path

from gonogo.core.errors import InputError, suggest
from gonogo.sandbox import backends
from gonogo.sandbox.backends import BACKENDS, Backend
from gonogo.sandbox.job import MB, Finished, Limits, SandboxFailure
from gonogo.sandbox.running import Attempt, Job, Sandbox, pool

SETTING = "GONOGO_SANDBOX"
_NONE = "none"

# Each of these ends by itself, and uses little, even if nothing stops it.
_HONEST = "import math\nopen('own', 'w').write(input())\nprint(math.isqrt(int(open('own').read())))"
_BUSY = "import time\nwhile time.process_time() < 2: pass"
_HUNGRY = "import time\nheld = b'x' * (160 * 2**20)\ntime.sleep(2)"
_PROLIFIC = """
import os, time
for _ in range(12):
    if not os.fork():
        time.sleep(2)
        os._exit(0)
time.sleep(1)
"""
_CURIOUS = """
import _socket
for what, attempt in [
    ("read a file outside", lambda: open({path!r}).read()),
    ("write a file outside", lambda: open({path!r}, "a").write("x")),
    ("reach the network", lambda: _socket.socket().connect(("127.0.0.1", {port}))),
]:
    try:
        attempt()
        print(what)
    except OSError:
        pass
"""


def find_sandbox(*, unsafe: bool = False) -> Sandbox:
    """The first that passes its self-test, or InputError. `unsafe` permits running without one, if there is none."""
    chosen = os.environ.get(SETTING)
    if chosen and chosen not in (valid := [*BACKENDS, _NONE]):
        raise InputError(f"there is no sandbox called '{chosen}'", suggest(chosen, valid), SETTING)
    faults = [f"{SETTING} is {_NONE}"] if chosen == _NONE else []
    for name in [] if faults else [chosen] if chosen else backends.for_this_system():
        if not (fault := _fault_of(name)):
            return Sandbox(name, BACKENDS[name])
        faults.append(f"{name}: {fault}")
    if unsafe:
        if not (fault := _fault_of(_NONE)):
            return Sandbox(_NONE, backends.unconfined)
        faults.append(f"without one: {fault}")
    fix = f"Install bubblewrap; or Podman or Docker, and pull {backends.IMAGE}."
    if not unsafe:
        fix += " To run the code with all of your own rights instead, give the metric `unsafe: true`."
        fix += " `gonogo presets NAME` prints a preset's metrics, for you to edit."
    raise InputError(f"there is no sandbox to run code in ({'; '.join(faults)})", fix)


@functools.cache
def _fault_of(name: str) -> str | None:
    return self_test(backends.unconfined, walls=False) if name == _NONE else self_test(BACKENDS[name])


def self_test(backend: Backend, *, walls: bool = True) -> str | None:
    """What is wrong with the back end, if anything is."""

    def run(source: str, limits: Limits, stdin: str = "") -> Finished:
        return Attempt(backend, Job({"source": source}, limits, stdin)).finish()

    try:
        honest = pool().submit(run, _HONEST, Limits(), "1764").result()
        if honest.stdout != "42\n" or not honest.returned:
            return f"a correct program failed in it, with {honest.raised or f'status {honest.status}'}"
        if not walls:
            return None
        with tempfile.TemporaryDirectory(prefix="gonogo-") as folder, socket.create_server(("127.0.0.1", 0)) as server:
            path = Path(folder).resolve() / "private"
            path.touch()
            programs = [_CURIOUS.format(path=str(path), port=server.getsockname()[1]), _BUSY, _HUNGRY, _PROLIFIC]
            limits = [Limits(), Limits(seconds=0.02), Limits(memory=96 * MB), Limits(processes=2)]
            curious, busy, hungry, prolific = pool().map(run, programs, limits)
    except SandboxFailure as failure:
        return str(failure).removeprefix("the sandbox failed: ")
    except OSError as error:
        return f"its self-test could not be set up ({error})"
    lapses = curious.stdout.splitlines() + ["end the self-test early"] * (not curious.returned)
    lapses += ["outrun the limit on time"] * (busy.exceeded != "time")
    lapses += ["outgrow the limit on memory"] * (hungry.exceeded != "memory")
    lapses += ["pass the limit on processes"] * prolific.returned
    return f"it let a program {', '.join(lapses)}" if lapses else None
