"""A source's rows as checked cases with unique ids."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from gonogo.core.case import Case
from gonogo.core.errors import InputError, Problem
from gonogo.datasets.columns import Columns, UnclearColumns
from gonogo.datasets.fields import case_of
from gonogo.datasets.formats import Row
from gonogo.datasets.formats.choice import rows_of

MAX_PROBLEMS = 1000
_SEVERAL_SAMPLES = "To join several outputs to one case: gonogo dataset convert CASES NEW --outputs THIS_FILE"

Source = str | os.PathLike[str] | Iterable[Mapping[str, Any] | Case]


def name_of(source: Source) -> str:
    return Path(source).name if isinstance(source, str | os.PathLike) else "cases"


def read_cases(
    source: Source, columns: Mapping[str, str] | None = None, notices: list[str] | None = None
) -> Iterator[Case]:
    """Every case, the test split included. Problems are raised together at the end; `notices` gets the warnings."""
    yield from read_mapped(source, Columns(columns), notices)


def read_mapped(source: Source, mapping: Columns, notices: list[str] | None) -> Iterator[Case]:
    notices = [] if notices is None else notices
    with rows_of(source, mapping, notices) as rows:
        for _, case in checked(rows, mapping, name_of(source)):
            yield case
    notices += mapping.notices(name_of(source))


class DerivedIds:
    """Gives the ids of the cases that have none, in the file's order."""

    def __init__(self) -> None:
        self._taken: Counter[str] = Counter()

    def next(self, case: Case) -> str:
        stem = case.derived_id()
        self._taken[stem] += 1
        return stem if self._taken[stem] == 1 else f"{stem}-{self._taken[stem]}"

    def give_back(self, case: Case) -> None:
        self._taken[case.derived_id()] -= 1


def checked(rows: Iterable[Row], columns: Columns, name: str) -> Iterator[tuple[Row, Case]]:
    problems: dict[Problem, Problem] = {}
    places: dict[str, str] = {}
    derived = DerivedIds()
    unclear = 0
    try:
        for row in rows:
            if len(problems) + unclear >= MAX_PROBLEMS:
                break
            try:
                case = case_of(row, columns)
            except InputError as error:
                # What is wrong with the columns is said once, and not for every row.
                is_shared = isinstance(error, UnclearColumns)
                unclear += is_shared
                for problem in error.at(row.where).problems:
                    problems.setdefault(replace(problem, where="") if is_shared else problem, problem)
                continue
            if not case.id:
                case = case.model_copy(update={"id": derived.next(case)})
            if case.id in places:
                fix = "Ids must be unique." + ("" if case.output is None else f" {_SEVERAL_SAMPLES}")
                twice = Problem(f"the id '{case.id}' is also at {places[case.id]}", fix, row.where)
                problems[twice] = twice
            places.setdefault(case.id, row.where)
            yield row, case
    except InputError as error:
        problems.update({problem: problem for problem in error.problems})
    if found := [*columns.unused(name), *problems.values()]:
        raise InputError.of(found)
