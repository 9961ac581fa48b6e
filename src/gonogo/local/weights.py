"""Reading a safetensors file one tensor at a time. Its own library maps the whole file, and lacks bfloat16."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gonogo.core import files, jsonio
from gonogo.core.errors import InputError

Floats = NDArray[np.float32]

_TYPES = {"F64": "<f8", "F32": "<f4", "F16": "<f2", "BF16": "<u2"}
_MAX_HEADER_BYTES = 2**24
_ROWS_AT_ONCE = 4096


class Weights:
    """Tensors by name, without the prefix (`bert.`) that a model with a head puts before its encoder's."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with files.reading(path), path.open("rb") as file:
            length = int.from_bytes(file.read(8), "little")
            self._start = 8 + length
            try:
                header = jsonio.loads(file.read(min(length, _MAX_HEADER_BYTES)))
                header.pop("__metadata__", None)
                whole = all(self._start + each["data_offsets"][1] <= path.stat().st_size for each in header.values())
            except (ValueError, TypeError, LookupError, AttributeError):
                whole = False
        if not whole:
            raise InputError(f"{path} is not a whole safetensors file", "Delete it, and download it again.")
        self._entries: dict[str, Any] = {_plain(name): entry for name, entry in header.items()}

    def __contains__(self, name: str) -> bool:
        return name in self._entries

    def __getitem__(self, name: str) -> Floats:
        return np.concatenate(list(self.pieces(name)))

    def shape(self, name: str) -> list[int]:
        if name not in self._entries or self._entries[name]["dtype"] not in _TYPES:
            raise InputError(f"{self._path} has no floating-point tensor '{name}'", "Export the model to ONNX.")
        return list(self._entries[name]["shape"])

    def pieces(self, name: str) -> Iterator[Floats]:
        """Some rows at a time, since a vocabulary's table can be most of a model."""
        (rows, *rest), entry = self.shape(name), self._entries[name]
        with files.reading(self._path), self._path.open("rb") as file:
            file.seek(self._start + entry["data_offsets"][0])
            for first in range(0, rows, _ROWS_AT_ONCE):
                piece = np.fromfile(file, _TYPES[entry["dtype"]], min(_ROWS_AT_ONCE, rows - first) * math.prod(rest))
                if entry["dtype"] == "BF16":
                    piece = (piece.astype(np.uint32) << 16).view(np.float32)
                yield piece.astype(np.float32, copy=False).reshape(-1, *rest)


def _plain(name: str) -> str:
    prefix, _, rest = name.partition(".")
    name = rest if prefix in ("bert", "roberta", "distilbert", "deberta") else name
    return name.replace("LayerNorm.gamma", "LayerNorm.weight").replace("LayerNorm.beta", "LayerNorm.bias")
