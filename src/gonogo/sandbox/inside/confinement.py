"""What a program's process gives up, for good, before it runs anything untrusted."""

from __future__ import annotations

import ctypes
import os
import resource
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

PR_SET_PDEATHSIG, PR_SET_DUMPABLE, PR_SET_CHILD_SUBREAPER, PR_SET_NO_NEW_PRIVS = 1, 4, 36, 38
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_DIR, _MAKE_DEVICES = 1, 2, 4, 8, 1 << 6 | 1 << 11
_RIGHTS_BY_ABI = {1: 13, 2: 14, 3: 15, 4: 15}
_NEW_LISTENER = 8
_UNUSED_ADDRESSES = 4 * 2**30

libc = ctypes.CDLL(None, use_errno=True)


def native(function: Any, *arguments: object) -> int:
    """Call into the C library, and raise as Python would."""
    result: int = function(*[ctypes.c_long(each) if isinstance(each, int) else each for each in arguments])
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def prctl(option: int, value: int) -> None:
    if sys.platform == "linux":
        native(libc.prctl, option, value, 0, 0, 0)


def confine(settings: dict[str, Any], limits: dict[str, Any], hand_over: Callable[[int], object]) -> None:
    """`hand_over` takes the descriptor on which the warden is asked about forks, signals and connections."""
    if filters := settings.get("filters"):
        prctl(PR_SET_NO_NEW_PRIVS, 1)
        if "landlock" in settings:
            _restrict_files(settings["landlock"])
        native(libc.syscall, filters["capset"], _packed((0x20080522, 4), (0, 4)), bytes(24))  # root keeps no powers
        try:
            listener = _install(filters, "watching", _NEW_LISTENER)
        except OSError:  # only one filter of a process may have a listener, and WSL uses it
            _install(filters, "refusing")
        else:
            hand_over(listener)
            os.close(listener)
        _install(filters, "allowing")
    if settings.get("no_children"):
        _lower(resource.RLIMIT_NPROC, 0)
    _lower(resource.RLIMIT_CORE, 0)
    _lower(resource.RLIMIT_NOFILE, 256)
    _lower(resource.RLIMIT_CPU, int(limits["seconds"]) + 2)  # in case the warden's own count comes too late
    _lower(resource.RLIMIT_FSIZE, limits["disk"] + 1)
    if sys.platform == "linux":  # macOS refuses or ignores these, and relies on the warden's count
        _lower(resource.RLIMIT_DATA, limits["memory"])
        _lower(resource.RLIMIT_AS, limits["memory"] + _UNUSED_ADDRESSES)


def _lower(kind: int, value: int) -> None:
    ceiling = resource.getrlimit(kind)[1]
    value = value if ceiling == resource.RLIM_INFINITY else min(value, ceiling)
    resource.setrlimit(kind, (value, value))


def _packed(*fields: tuple[int, int]) -> bytes:
    """A C structure, from each field's value and size."""
    return b"".join([value.to_bytes(size, sys.byteorder) for value, size in fields])


def _install(filters: dict[str, Any], name: str, flags: int = 0) -> int:
    code = ctypes.create_string_buffer(filters[name])
    program = _packed((len(filters[name]) // 8, 8), (ctypes.addressof(code), 8))
    return native(libc.syscall, filters["seccomp"], 1, flags, program)


def _restrict_files(readable: list[str]) -> None:
    """Landlock: read these, write in the working directory, and touch nothing else."""
    try:
        abi = native(libc.syscall, _CREATE_RULESET, 0, 0, 1)
    except OSError as error:
        raise OSError(f"Landlock is not enabled in this kernel ({error.strerror})") from None
    everything = (1 << _RIGHTS_BY_ABI.get(abi, 16)) - 1
    ruleset = native(libc.syscall, _CREATE_RULESET, _packed((everything, 8)), 8, 0)
    rights = {path: _EXECUTE | _READ_FILE | _READ_DIR * os.path.isdir(path) for path in readable}  # noqa: PTH112
    rights |= dict.fromkeys(("/dev/zero", "/dev/random", "/dev/urandom"), _READ_FILE)
    rights |= {"/dev/null": _READ_FILE | _WRITE_FILE, ".": everything & ~_MAKE_DEVICES}
    for path, allowed in rights.items():
        descriptor = os.open(path, os.O_PATH)
        native(libc.syscall, _ADD_RULE, ruleset, 1, _packed((allowed, 8), (descriptor, 4)), 0)
        os.close(descriptor)
    native(libc.syscall, _RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)
