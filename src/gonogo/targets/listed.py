"""The files that a target `depends_on`."""

from collections.abc import Iterable
from pathlib import Path

from gonogo.core import files
from gonogo.core.errors import InputError


def listed_files(patterns: list[str], folder: Path) -> list[Path]:
    listed: set[Path] = set()
    for index, pattern in enumerate(patterns):
        path = folder / pattern
        matches = [path] if path.exists() or Path(pattern).is_absolute() else folder.glob(pattern)
        found = {file for match in matches for file in files.files_in(match)}
        if not found:
            raise InputError(f"no file matches '{pattern}' in {folder.resolve()}", path=("depends_on", index))
        listed |= found
    return sorted(listed)


def hashes_of(listed: Iterable[Path], folder: Path) -> dict[str, str]:
    """By names that are the same in every checkout."""
    return {file.as_posix().removeprefix(f"{folder.as_posix()}/"): files.hash_of(file) for file in listed}
