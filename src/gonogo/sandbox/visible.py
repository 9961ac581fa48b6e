"""The files that a program may read: the interpreter, its installed libraries, and the system's."""

import functools
import os
import site
import sys
import sysconfig
from pathlib import Path

# Not all of /usr, since /usr/src/app is where container images keep the user's project.
_SYSTEM = (
    *("/usr/bin", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/usr/share/zoneinfo"),
    *("/bin", "/lib", "/lib64", "/etc/ld.so.cache", "/etc/alternatives", "/nix/store"),
)


def interpreter() -> str:
    """The real file: a virtual environment's link to it may lie in the user's project."""
    return os.path.realpath(getattr(sys, "_base_executable", None) or sys.executable)


@functools.cache
def libraries() -> list[str]:
    """The folders of installed packages. Their .pth files are not followed, so editable installs stay hidden."""
    folders = [*([site.getusersitepackages()] if site.ENABLE_USER_SITE else []), *site.getsitepackages()]
    return list(dict.fromkeys(os.path.realpath(folder) for folder in folders if os.access(folder, os.R_OK)))


@functools.cache
def readable() -> list[str]:
    """Never a whole prefix: after `python -m venv .` that is the project."""
    base = Path(sys.base_prefix)
    own = [str(base / "lib"), str(base / sys.platlibdir), sysconfig.get_path("stdlib"), interpreter(), *libraries()]
    found = {path for path in (*_SYSTEM, *own, *map(os.path.realpath, own)) if os.access(path, os.F_OK)}
    return sorted(path for path in found if found.isdisjoint(map(str, Path(path).parents)))


def environment() -> dict[str, str]:
    """Nothing of the user's. A fixed hash seed makes the order of sets, and so the scores, repeatable."""
    settings = {"PATH": "/usr/bin:/bin", "USER": "sandbox", "TZ": "UTC", "PYTHONHASHSEED": "0"}
    settings |= {"PYTHONUTF8": "1", "LC_ALL": "C.UTF-8", "MALLOC_ARENA_MAX": "2"}
    # Numerical libraries would start a thread a core, and so meet the limits on a large machine only.
    settings |= dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS"), "1")
    if "LD_LIBRARY_PATH" in os.environ:  # the interpreter may need it to find its own library
        settings["LD_LIBRARY_PATH"] = str(Path(sys.base_prefix) / "lib")
    return settings
