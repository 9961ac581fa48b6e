"""What a process group and its folder use at this moment."""

# pathlib is slow to import.
# ruff: noqa: PTH101, PTH104, PTH106, PTH108, PTH112, PTH114, PTH123, PTH208

import ctypes
import os
import sys

from gonogo.sandbox.inside.confinement import libc

_PAGE = os.sysconf("SC_PAGE_SIZE")
_TICKS = os.sysconf("SC_CLK_TCK")
_ENTRY = 4096
"""What an empty file or folder counts as."""


class Usage:
    def __init__(self, leader: int, *, alone: bool = False) -> None:
        self.tasks = self.memory = 0
        self.seconds = self.queued_seconds = 0.0
        self.members = [leader] if alone or sys.platform != "linux" else _members(leader)
        for pid in self.members:
            try:
                self._add(pid)
            except (OSError, IndexError):  # it has just ended
                continue

    def _add(self, pid: int) -> None:
        if sys.platform == "darwin":
            info = (ctypes.c_uint64 * 12)()  # rusage_info_v0; times are in nanoseconds or in larger units
            if libc.proc_pid_rusage(pid, 0, info) == 0:
                self.seconds, self.memory = (info[2] + info[3]) / 1e9, info[9]
            return
        fields = _read(f"/proc/{pid}/stat").rpartition(b")")[2].split()
        self.seconds += sum(map(int, fields[11:15])) / _TICKS
        self.tasks += int(fields[17])
        self.memory += int(fields[21]) * _PAGE
        self.queued_seconds = max(self.queued_seconds, int(_read(f"/proc/{pid}/schedstat").split()[1]) / 1e9)

    def unlinked_bytes(self) -> int:
        """Of files that are open but in no folder."""
        sizes: dict[int, int] = {}
        for pid in self.members:
            try:
                with os.scandir(f"/proc/{pid}/fd") as entries:
                    sizes |= {info.st_ino: info.st_size for info in map(os.stat, entries) if not info.st_nlink}
            except OSError:
                continue
        return sum(sizes.values())


def is_member(pid: int, group: int) -> bool:
    try:
        return os.getpgid(pid) == group
    except OSError:
        return False


def _members(group: int) -> list[int]:
    return [int(name) for name in os.listdir("/proc") if name.isdigit() and is_member(int(name), group)]


def _read(path: str) -> bytes:
    with open(path, "rb", buffering=0) as file:
        return file.read()


def holds_more_than(folder: str, most: int) -> bool:
    """A folder that cannot be read, by its mode or its depth, could hide any amount."""
    pending = [folder]
    while pending and most >= 0:
        try:
            with os.scandir(pending.pop()) as entries:
                for entry in entries:
                    try:
                        most -= max(entry.stat(follow_symlinks=False).st_size, _ENTRY)
                    except FileNotFoundError:
                        continue
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            return True
    return most < 0


def empty(folder: str) -> None:
    """Whatever its modes and its depth: what lies deeper is moved up, so that no path grows long."""
    while names := os.listdir(folder):
        for name in names:
            path = f"{folder}/{name}"
            if not _open_up(path):
                os.unlink(path)
                continue
            for inner in os.listdir(path):
                _open_up(f"{path}/{inner}")
                os.rename(f"{path}/{inner}", f"{folder}/{os.urandom(8).hex()}")
            os.rmdir(path)


def _open_up(path: str) -> bool:
    is_folder = os.path.isdir(path) and not os.path.islink(path)
    if is_folder:
        os.chmod(path, 0o700)
    return is_folder
