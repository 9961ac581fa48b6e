"""The databases that a suite offers its cases."""

from pathlib import Path

from gonogo.core import files, jsonio
from gonogo.core.errors import InputError, suggest
from gonogo.metrics.code.case_tests import BadTests

MAX_SCRIPT_BYTES = 64 * 2**20
_SUFFIXES = (".sql", ".db", ".sqlite3", ".sqlite")
"""Of two files with one name, the later kind wins."""


class Fixtures:
    """A case chooses among the files found here by name, so that nothing it says is ever used as a path."""

    def __init__(self, path: Path) -> None:
        self.is_folder = path.is_dir()
        found = [path]
        if self.is_folder:
            inside = (file for file in files.files_in(path) if file.resolve().is_relative_to(path.resolve()))
            found = sorted((file for file in inside if file.suffix in _SUFFIXES), key=_precedence)
            if not found:
                raise InputError(f"there is no fixture in {path}", f"Their names end in {', '.join(_SUFFIXES)}.")
        self._by_name = {file.stem: file.resolve() for file in found}
        self.digest = jsonio.digest({name: files.hash_of(file) for name, file in self._by_name.items()})
        self._scripts = {file for file in self._by_name.values() if _is_script(file)}

    def named(self, name: object) -> Path:
        if not self.is_folder:
            return next(iter(self._by_name.values()))
        if not isinstance(name, str) or name not in self._by_name:
            raise BadTests(f"there is no fixture called {name!r:.60}. {suggest(str(name)[:60], self._by_name)}")
        return self._by_name[name]

    def is_script(self, file: Path) -> bool:
        return file in self._scripts


def _precedence(file: Path) -> tuple[int, Path]:
    return _SUFFIXES.index(file.suffix), file


def _is_script(file: Path) -> bool:
    with files.reading(file), file.open("rb") as content:
        is_script = content.read(16) != b"SQLite format 3\0"
    log = file.with_name(f"{file.name}-wal")
    if log.exists() and log.stat().st_size:
        raise InputError(f"{file} has changes that are still in {log.name}", "Close the program that has it open.")
    if is_script and file.suffix != ".sql":
        raise InputError(f"{file} is not a SQLite database", "A script's name must end in .sql.")
    if is_script and file.stat().st_size > MAX_SCRIPT_BYTES:
        raise InputError(f"{file} is larger than {MAX_SCRIPT_BYTES >> 20} MB", "Load it into a database file.")
    return is_script
