"""The folder for what is made once on this machine and used by every project."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path

from gonogo.core.errors import InputError


def cache_folder() -> Path:
    if setting := os.environ.get("GONOGO_CACHE"):
        return Path(setting).expanduser().absolute()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "gonogo"


def made_once(name: str, make: Callable[[Path], None]) -> Path:
    """The cache's folder of that name, which `make` fills if it is not there. It appears whole or not at all."""
    from filelock import FileLock

    folder = cache_folder() / name
    if folder.is_dir():
        return folder
    draft = folder.with_name(f"{folder.name}.draft")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_name(f"{folder.name}.lock")):
            if folder.is_dir():  # another process made it while this one waited
                return folder
            shutil.rmtree(draft, ignore_errors=True)  # left by one that was killed
            draft.mkdir()
            try:
                make(draft)
                for path in draft.iterdir():
                    with path.open("r+b") as file:
                        os.fsync(file.fileno())
                draft.rename(folder)
            finally:
                shutil.rmtree(draft, ignore_errors=True)
    except OSError as error:
        fix = "Make room, or set GONOGO_CACHE to another folder."
        raise InputError(f"cannot write to {folder.parent}: {error.strerror or error}", fix) from None
    return folder
