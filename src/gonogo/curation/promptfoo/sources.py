"""The configuration's files, as values that know their place."""

import glob
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from gonogo.core import files, jsonio
from gonogo.core.errors import InputError, KeyPath, Problem
from gonogo.core.yaml_file import YamlFile

FILE = "file://"
DATA = (".yaml", ".yml", ".json")
CODE = (".js", ".cjs", ".mjs", ".ts", ".cts", ".mts", ".py", ".rb", ".go", ".sh")


@dataclass(frozen=True)
class Node:
    value: Any
    file: Path
    root: Any = None
    """The whole file, which a `$ref` points into."""
    lines: YamlFile | None = None
    line: int | None = None
    path: KeyPath = ()

    @property
    def where(self) -> str:
        if self.lines:
            return self.lines.where(self.path)
        return f"{self.file}:{self.line}" if self.line else str(Problem("", "", str(self.file), self.path))

    def __getitem__(self, key: str) -> "Node":
        return replace(self, value=self.mapping().get(key), path=(*self.path, key))

    def __bool__(self) -> bool:
        return self.value not in (None, "", [], {})

    def mapping(self) -> dict[str, Any]:
        if self.value is not None and not isinstance(self.value, dict):
            raise self.error("expected a mapping of keys to values")
        return self.value or {}

    def items(self) -> list["Node"]:
        """Of a list, with each `$ref` followed. A lone value is a list of one."""
        node = self.followed()
        if not isinstance(node.value, list):
            return [] if node.value is None else [node]
        return [replace(node, value=item, path=(*node.path, index)).followed() for index, item in enumerate(node.value)]

    def followed(self) -> "Node":
        node = self
        beside: dict[str, Any] = {}
        for _ in range(jsonio.MAX_DEPTH):
            if not (isinstance(node.value, dict) and isinstance(node.value.get("$ref"), str)):
                return replace(node, value=node.value | beside) if beside and isinstance(node.value, dict) else node
            beside = {key: value for key, value in node.value.items() if key != "$ref"} | beside
            node = node._pointed_at(node.value["$ref"])
        raise self.error("this $ref leads back to itself")

    def _pointed_at(self, reference: str) -> "Node":
        name, _, pointer = reference.removeprefix(FILE).partition("#")
        if "://" in name:
            raise self.error("this $ref is an address, and nothing is fetched", "Save it as a file, and name that.")
        node = read(self.file.parent / name) if name else replace(self, value=self.root, path=())
        for step in pointer.split("/")[1:]:
            key: Any = step.replace("~1", "/").replace("~0", "~")
            try:
                key = int(key) if isinstance(node.value, list) else key
                node = replace(node, value=node.value[key], path=(*node.path, key))
            except (LookupError, TypeError, ValueError):
                raise self.error(f"the $ref {reference!r:.80} leads nowhere") from None
        return node

    def loaded(self, folder: Path) -> "Node":
        """The data of the file that this names, if it names one; else itself."""
        if isinstance(self.value, str) and self.value.startswith(FILE) and self.value.endswith(DATA):
            return read(self.matches(folder)[0])
        return self.followed()

    def matches(self, folder: Path) -> list[Path]:
        """The files that this path or glob names. Devices and pipes are never among them."""
        pattern = str(self.value).removeprefix(FILE)
        found = [folder / name for name in (pattern, *sorted(glob.glob(pattern, root_dir=folder, recursive=True)))]  # noqa: PTH207
        with files.reading(found[0]):
            found = [path for path in dict.fromkeys(found) if path.is_file()]
        if not found:
            raise self.error(f"there is no file {folder / pattern}", "Paths start at the configuration's folder.")
        return found

    def error(self, message: str, fix: str = "") -> InputError:
        return InputError(message, fix, self.where)


def read(path: Path) -> Node:
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a file")
    text = files.read_text(path)
    if path.suffix.lower() == ".json":
        try:
            data = jsonio.loads(text)
            return Node(data, path, data)
        except ValueError:  # promptfoo reads JSON as YAML, which allows more
            pass
    lines = YamlFile(path, text)
    data = jsonio.plain(lines.data)
    return Node(data, path, data, lines)


def read_lines(path: Path) -> Iterator[Node]:
    for where, value in files.json_lines(path):
        if isinstance(value, Problem):
            raise InputError.of([value])
        yield Node(value, path, value, line=int(where.rpartition(":")[2]))


def is_code(name: str) -> bool:
    """Also with a function's name after it, as in checks.py:main."""
    return name.startswith(("package:", "exec:")) or name.endswith(CODE) or name.rpartition(":")[0].endswith(CODE)


def texts_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from texts_in(item)
