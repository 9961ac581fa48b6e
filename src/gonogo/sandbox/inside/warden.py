"""The process that starts a program, holds it to its limits, and clears up after it, even if gonogo is gone.

The warden counts, because the kernel's own limits hold for each process apart, and that on processes spares root.
"""

# pathlib and contextlib are slow to import.
# ruff: noqa: PTH102, PTH103, PTH106, PTH108, PTH110, PTH112, PTH120, PTH123, SIM105

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
import _socket
import ctypes
import os
import select
import sys
import time

from gonogo.sandbox.inside.confinement import (
    PR_SET_CHILD_SUBREAPER,
    PR_SET_DUMPABLE,
    PR_SET_PDEATHSIG,
    confine,
    libc,
    native,
    prctl,
)
from gonogo.sandbox.inside.program import REPORTS, run
from gonogo.sandbox.inside.usage import Usage, empty, holds_more_than, is_member
from gonogo.sandbox.inside.wire import as_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, NoReturn

TICK_S = 0.025
_LIFELINE, _HANDSHAKE = 0, REPORTS + 1
_RECEIVE, _RESPOND = 0xC0502100, 0xC0182101  # SECCOMP_IOCTL_NOTIF_RECV and _SEND
_EPERM, _ESRCH, _EAGAIN, _ENETUNREACH = 1, 3, 11, 101


def main(request: dict[str, Any], load: Callable[[Any], Any]) -> NoReturn:
    folder = request["folder"]
    is_ours = not os.path.isdir(folder)
    if is_ours:
        os.mkdir(folder, 0o700)
    warden = Warden(request)
    try:
        os.chdir(folder)
        for name, content in request["files"].items():
            os.makedirs(os.path.dirname(name) or ".", exist_ok=True)
            with open(name, "wb") as file:
                file.write(content)
        prctl(PR_SET_CHILD_SUBREAPER, 1)
        is_program = not warden.start()
        answer = b"" if is_program else warden.watch()
    except Exception as error:
        is_program, answer = False, as_json({"failure": str(error)}).encode()
    if is_program:
        run(request, load)
    warden.end_all()
    if is_ours:
        empty(folder)
        os.rmdir(folder)
    for each in request["scratch"]:
        empty(each)
    rest = memoryview(len(answer).to_bytes(8, "big") + answer)
    try:
        while rest:
            rest = rest[os.write(1, rest) :]
    finally:
        os._exit(bool(rest))


class Warden:
    def __init__(self, request: dict[str, Any]) -> None:
        self._request = request
        self._limits = request["limits"]
        self._pid = 0
        self._status: int | None = None
        self._exceeded: str | None = None
        self._refused: set[str] = set()
        self._listener: int | None = None
        self._started = self._at_most = 1
        """How many tasks there have been, and how many there can be now."""
        self._has_signalled = self._is_over = False
        self._cpu_seconds = self._queued_seconds = 0.0

    def start(self) -> int:
        """Fork. Like `os.fork`, this returns 0 in the program's process, which is confined by then."""
        with open(".stdin", "wb") as file:  # not a pipe: contest programs ask for their input's size
            file.write(self._request["stdin"])
        stdin = os.open(".stdin", os.O_RDONLY)
        os.unlink(".stdin")
        (out, stdout), (err, stderr) = os.pipe(), os.pipe()
        # Sockets, because a pipe could be opened for reading through /proc.
        (reports, theirs), (handshake, far_end) = _socket.socketpair(), _socket.socketpair()
        given = [stdin, stdout, stderr, theirs.detach(), far_end.detach()]
        self._streams = {out: bytearray(), err: bytearray(), reports.detach(): bytearray()}
        self._pid = os.fork()
        if not self._pid:
            handshake.close()
            self._become_program(given)
            return 0
        for descriptor in given:
            os.close(descriptor)
        said = b""
        while (message := handshake.recvmsg(1000, 64))[0]:
            said += message[0]
            for _, _, data in message[1]:
                self._listener = int.from_bytes(data[:4], sys.byteorder)
        if said.lstrip(b".") != b"ready":
            raise OSError(said.lstrip(b".").decode(errors="replace") or "the program's process died as it was set up")
        return self._pid

    def _become_program(self, given: list[int]) -> None:
        for number, descriptor in enumerate(given):  # each is higher than its number, and than those before it
            os.dup2(descriptor, number, inheritable=number < REPORTS)
        channel = _socket.socket(fileno=_HANDSHAKE)

        def hand_over(listener: int) -> None:
            channel.sendmsg([b"."], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, listener.to_bytes(4, sys.byteorder))])

        try:
            os.closerange(_HANDSHAKE + 1, 256)
            os.setsid()
            prctl(PR_SET_PDEATHSIG, _signal.SIGKILL)
            prctl(PR_SET_DUMPABLE, 1)
            confine(self._request["confinement"], self._limits, hand_over)
        except BaseException as error:
            os.write(_HANDSHAKE, str(error).encode())
            os._exit(1)
        os.write(_HANDSHAKE, b"ready")
        channel.close()

    def watch(self) -> bytes:
        """The answer for gonogo: a line of JSON, then the three streams."""
        woken, wake = os.pipe()
        for descriptor in (wake, *self._streams):
            os.set_blocking(descriptor, False)
        _signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
        _signal.signal(_signal.SIGCHLD, lambda *_: None)
        poll = select.poll()
        for descriptor in (_LIFELINE, woken, *self._streams, *filter(None, [self._listener])):
            poll.register(descriptor, select.POLLIN)
        began = measured = time.monotonic()
        while self._reap(os.WNOHANG) and self._status is None and not self._exceeded:
            for descriptor, events in poll.poll(1000 * TICK_S):
                if descriptor == _LIFELINE:
                    raise OSError("it was stopped, because the program got no time on a core")
                if descriptor == woken:
                    os.read(woken, 4096)
                elif descriptor == self._listener and events & select.POLLIN:
                    self._decide(descriptor)
                elif descriptor == self._listener or not self._collect(descriptor):
                    poll.unregister(descriptor)
            if (now := time.monotonic()) - measured >= TICK_S:
                self._measure(now - began)
                measured = time.monotonic()
        self.end_all()
        return self._answer()

    def end_all(self) -> None:
        if not self._pid or self._is_over:
            return
        self._is_over = True
        try:
            os.killpg(self._pid, _signal.SIGKILL)
        except OSError:  # none is left
            pass
        while self._reap(0):
            pass

    def _reap(self, options: int) -> bool:
        """Collect the processes that have ended, orphans included. False if there are no more."""
        try:
            while (ended := os.wait4(-self._pid, options))[0]:
                self._cpu_seconds += ended[2].ru_utime + ended[2].ru_stime
                if ended[0] == self._pid:
                    self._status = os.waitstatus_to_exitcode(ended[1])
        except ChildProcessError:
            return False
        return True

    def _collect(self, descriptor: int) -> bool:
        """False at the end of the stream, or of the limit."""
        room = self._limits["output"] - sum(map(len, self._streams.values()))
        try:
            data = os.read(descriptor, 65536)
        except OSError:
            return False
        self._streams[descriptor] += data[:room]
        if len(data) > room:
            self._exceeded = self._exceeded or "output"
        return 0 < len(data) <= room

    def _measure(self, elapsed: float) -> None:
        limits = self._limits
        usage = Usage(self._pid, alone=self._listener is not None and self._started == 1)
        self._queued_seconds = max(self._queued_seconds, usage.queued_seconds)
        over = {
            "processes": usage.tasks > limits["processes"],
            "memory": usage.memory > limits["memory"],
            "disk": holds_more_than(".", limits["disk"] - usage.unlinked_bytes()),
            "time": self._cpu_seconds + usage.seconds > limits["seconds"]
            or elapsed - self._queued_seconds > limits["wall_seconds"],
        }
        self._exceeded = self._exceeded or next((limit for limit in over if over[limit]), None)

    def _decide(self, listener: int) -> None:
        """Answer the filter's question. Only the call's number and first argument count, and those cannot change."""
        question = (ctypes.c_int32 * 20)()
        try:
            native(libc.ioctl, listener, _RECEIVE, question)
            errno = self._objection(self._request["confinement"]["filters"]["watched"][question[4]], question[8])
            response = (ctypes.c_int32 * 6)(question[0], question[1], 0, 0, -errno, not errno)
            native(libc.ioctl, listener, _RESPOND, response)
        except (FileNotFoundError, InterruptedError):  # the asker has died, or will ask again
            return

    def _objection(self, kind: str, target: int) -> int:
        if kind == "start":
            self._started += 1
            if self._at_most >= self._limits["processes"]:
                self._at_most = Usage(self._pid).tasks
            self._at_most += 1
            if self._at_most <= self._limits["processes"]:
                return 0
            self._exceeded = self._exceeded or "processes"
            return _EAGAIN
        if kind == "signal":
            if target in (0, -self._pid) or (target > 0 and is_member(target, self._pid)):
                self._has_signalled = True
                return 0
            is_gone = target > 0 and not os.path.exists(f"/proc/{target}")
            if self._started > 1 and (is_gone or is_member(-target, self._pid)):  # a child, or the group it asked for
                return _ESRCH
        self._refused.add(kind)
        return _EPERM if kind == "signal" else _ENETUNREACH

    def _answer(self) -> bytes:
        for descriptor in self._streams:
            while self._collect(descriptor):
                pass
        if not self._exceeded and holds_more_than(".", self._limits["disk"]):
            self._exceeded = "disk"
        if not self._exceeded and self._status in (-_signal.SIGKILL, -_signal.SIGXCPU):
            if self._cpu_seconds >= self._limits["seconds"]:
                self._exceeded = "time"
            elif self._listener is not None and not self._has_signalled:
                raise OSError("something outside killed the program; the machine may be short of memory")
        out, err, reports = self._streams.values()
        facts: dict[str, Any] = {"status": self._status, "exceeded": self._exceeded, "refused": sorted(self._refused)}
        facts |= {"cpu_seconds": self._cpu_seconds, "stdout": len(out), "stderr": len(err)}
        return b"".join([as_json(facts).encode(), b"\n", out, err, reports])
