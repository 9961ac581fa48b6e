"""The seccomp filters, as classic BPF. A system call that they do not list fails with ENOSYS."""

import functools
import platform
import struct
import sys
from typing import Any

from gonogo.sandbox.syscalls import ARCHITECTURES, GUARDED, HARMLESS, numbers

Code = list[tuple[int, int, int, int]]

_LOAD, _AND, _IF_EQUAL, _RETURN = 0x20, 0x54, 0x15, 0x06
_ALLOW, _ASK_WARDEN, _KILL = 0x7FFF0000, 0x7FC00000, 0x80000000
_PRETEND, _EPERM, _EACCES, _ENOTTY, _ENOSYS = (0x50000 | errno for errno in (0, 1, 13, 25, 38))
_NEW_NAMESPACES, _CLONE_THREAD = 0x7E020000, 0x10000
_WATCHED = {
    **dict.fromkeys(("clone", "fork", "vfork"), "start"),
    **dict.fromkeys(("kill", "tkill", "tgkill"), "signal"),
    **dict.fromkeys(("connect", "sendto"), "network"),
}
# Landlock does not guard a file's mode, owner or times. To fail would break shutil.copy, so these do nothing.
_METADATA = ("chmod", "fchmod", "fchmodat", "chown", "fchown", "lchown", "fchownat", "utime", "utimes", "utimensat")


def is_supported() -> bool:
    return sys.platform == "linux" and platform.machine() in ARCHITECTURES and sys.maxsize > 2**32


@functools.cache
def filters() -> dict[str, Any]:
    """What `inside.confinement` installs, and what the warden needs to read its questions."""
    machine = platform.machine()
    known = numbers(HARMLESS + GUARDED, machine)

    def program(rules: dict[str, Code], otherwise: int) -> bytes:
        code = [(_LOAD, 0, 0, 4), (_IF_EQUAL, 1, 0, ARCHITECTURES[machine]), *_give(_KILL), (_LOAD, 0, 0, 0)]
        for name, rule in rules.items():
            if name in known:
                code += [(_IF_EQUAL, 0, len(rule), known[name]), *rule]
        return b"".join(struct.pack("HBBI", *step) for step in code + _give(otherwise))

    threads_only = {"clone": _by_argument(0, [_CLONE_THREAD], _ALLOW, _EPERM, mask=_CLONE_THREAD)}
    return {
        "watching": program(_watched(_ASK_WARDEN), _ALLOW),
        "refusing": program(_watched(_EPERM) | threads_only, _ALLOW),
        "allowing": program(dict.fromkeys(numbers(HARMLESS, machine), _give(_ALLOW)) | _guarded(), _ENOSYS),
        "watched": {known[name]: kind for name, kind in _WATCHED.items() if name in known},
        "seccomp": known["seccomp"],
        "capset": known["capset"],
    }


def _watched(action: int) -> dict[str, Code]:
    # `send` is `sendto` without an address, which asyncio needs. Both halves of the pointer must be zero.
    high_half = [(_LOAD, 0, 0, _offset(4) + 4), (_IF_EQUAL, 1, 0, 0), *_give(action)]
    return dict.fromkeys(_WATCHED, _give(action)) | {"sendto": high_half + _by_argument(4, [0], _ALLOW, action)}


def _guarded() -> dict[str, Code]:
    return {
        **dict.fromkeys(_WATCHED, _give(_ALLOW)),
        "clone": _by_argument(0, [0], _ALLOW, _EPERM, mask=_NEW_NAMESPACES),
        # An internet socket can be made but not used. urllib3 makes and binds one on import, which is no offence.
        # Only TCP and UDP: other protocols can connect, and other levels can send packets, through options.
        "socket": _unless(0, [2, 10], _EACCES)
        + _unless(1, [1, 2], _EACCES, 0xF)
        + _by_argument(2, [0, 6, 17], _ALLOW, _EACCES),
        "setsockopt": _by_argument(1, [1, 6], _ALLOW, _EPERM),
        "bind": _give(_EACCES),
        "listen": _give(_EACCES),
        "socketpair": _by_argument(1, [1], _ALLOW, _EACCES, mask=0xF),  # streams only
        # Landlock before Linux 6.2 lets O_TRUNC empty a file that is not opened for writing.
        "open": _by_argument(1, [0o1000, 0o1003], _EACCES, _ALLOW, mask=0o1003),
        "openat": _by_argument(2, [0o1000, 0o1003], _EACCES, _ALLOW, mask=0o1003),
        "ioctl": _by_argument(1, [0x541B, 0x5421, 0x5450, 0x5451], _ALLOW, _ENOTTY),  # FIONREAD, FIONBIO, FIO(N)CLEX
        "fcntl": _by_argument(1, [8, 15, 1024], _EPERM, _ALLOW),  # F_SETOWN(_EX) and F_SETLEASE reach other processes
        "prctl": _by_argument(0, [15, 16], _ALLOW, _EPERM),  # a thread's name
        "prlimit64": _by_argument(0, [0], _ALLOW, _EPERM),
        # Nothing leaves the process group, so that one signal ends it all.
        **dict.fromkeys(("setsid", "setpgid", "listxattr", "llistxattr", "flistxattr", *_METADATA), _give(_PRETEND)),
    }


def _give(action: int) -> Code:
    return [(_RETURN, 0, 0, action)]


def _offset(argument: int) -> int:
    return 16 + 8 * argument


def _unless(argument: int, values: list[int], action: int, mask: int = 0xFFFFFFFF) -> Code:
    """Give the action unless the argument has one of the values; else go on."""
    tests = [(_IF_EQUAL, len(values) - index, 0, value) for index, value in enumerate(values)]
    return [(_LOAD, 0, 0, _offset(argument)), (_AND, 0, 0, mask), *tests, *_give(action)]


def _by_argument(argument: int, values: list[int], then: int, otherwise: int, mask: int = 0xFFFFFFFF) -> Code:
    return _unless(argument, values, otherwise, mask) + _give(then)
