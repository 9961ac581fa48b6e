"""promptfoo's CSV: a column is a variable, unless its name starts with two underscores."""

import csv
import io
import itertools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from gonogo.core import files
from gonogo.core.errors import InputError
from gonogo.core.yaml_file import bare_value
from gonogo.curation.promptfoo.assertions import TYPES
from gonogo.curation.promptfoo.sources import FILE, Node, is_code

_TYPED = re.compile(r"((?:not-)?([a-z][a-z0-9-]*))(?:\((\d+(?:\.\d+)?)\))?(?::(.*))?", re.DOTALL)
_OTHER_NAMES = {"fn": "javascript", "eval": "javascript", "grade": "llm-rubric"}
_GRADED = ("answer-relevance", "context-faithfulness", "context-recall", "cost", "latency", "levenshtein", "rouge-n")
_THRESHOLDS = dict.fromkeys(_GRADED, 0.75) | {"similar": 0.8}
"""In a cell, only these take a threshold, and their defaults are not those of YAML."""


def read_sheet(path: Path) -> Iterator[Node]:
    reader = csv.reader(io.StringIO(files.read_text(path), newline=""))
    before = csv.field_size_limit(files.MAX_TEXT_BYTES)
    try:
        rows = [(row, reader.line_num) for row in reader]
    except csv.Error as error:
        raise InputError(f"is not valid CSV ({error})", where=f"{path}:{reader.line_num}") from None
    finally:
        csv.field_size_limit(before)
    for (_, ended), (row, _) in itertools.pairwise(rows):
        names = [name.strip() for name in rows[0][0]]
        if row and len(row) != len(names):
            fix = "Put quotes around a cell that holds a comma."
            raise InputError(f"the row has {len(row)} cells, and the header {len(names)}", fix, f"{path}:{ended + 1}")
        if row:
            yield Node(_test(dict(zip(names, row, strict=True))), path, line=ended + 1)


def _test(row: dict[str, str]) -> dict[str, Any]:
    test: dict[str, Any] = {"vars": {}, "options": {}, "metadata": {}}
    test["assert"] = [
        _assertion(cell.strip()) for n, cell in row.items() if n.startswith("__expected") and cell.strip()
    ]
    for name, cell in row.items():
        special = name.removeprefix("__") if name.startswith("__") else ""
        if special in ("prefix", "suffix"):
            test["options"] |= {special: cell} if cell else {}
        elif special in ("description", "providerOutput", "threshold"):
            test |= {special: bare_value(cell.strip()) if special == "threshold" else cell} if cell else {}
        elif special == "metric":
            test["assert"] = [each | {"metric": cell} for each in test["assert"]]
        elif special.startswith("metadata"):
            if (key := special.partition(":")[2]) and cell.strip():
                items = [item.strip().replace("\\,", ",") for item in re.split(r"(?<!\\),", cell)]
                test["metadata"][key.removesuffix("[]")] = items if key.endswith("[]") else cell
        elif setting := re.fullmatch(r"config:__expected([1-9]\d{0,3})?:threshold", special):
            for each in test["assert"][int(setting[1] or 1) - 1 :][:1] if cell.strip() else ():
                each["threshold"] = bare_value(cell.strip())
        elif not special.startswith(("expected", "config:")):
            test["vars"][name] = cell
    return test


def _assertion(cell: str) -> dict[str, Any]:
    """A cell that names no type is the whole expected reply."""
    if cell.startswith(FILE) and is_code(cell):
        return {"type": "python" if ".py" in cell else "javascript", "value": cell}
    match = _TYPED.fullmatch(cell)
    if match and match[1] in _OTHER_NAMES and match[4] is not None:
        return {"type": _OTHER_NAMES[match[1]], "value": match[4].strip()}
    if not match or match[2] not in TYPES:
        return {"type": "equals", "value": cell}
    assertion: dict[str, Any] = {"type": match[1], "value": match[4] and match[4].strip()}
    if match[2] in _THRESHOLDS:
        assertion["threshold"] = float(match[3] or _THRESHOLDS[match[2]])
    return assertion
