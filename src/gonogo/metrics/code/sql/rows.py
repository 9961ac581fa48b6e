"""Comparing the results of two queries."""

import itertools
import math
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence

Row = tuple[object, ...]

_MOST_TRIED = 50


def unmatched(expected: Sequence[Row], actual: Sequence[Row], tolerance: float) -> tuple[list[Row], list[Row]]:
    """The rows that are missing and those that are extra, as multisets."""
    wanted, got = Counter(expected), Counter(actual)
    missing, extra = list((wanted - got).elements()), list((got - wanted).elements())
    # Near rows mostly round alike. The second pass is for those that lie on either side of a rounding step.
    for digits in (4, None):
        offers: defaultdict[Row, deque[Row]] = defaultdict(deque)
        for row in sorted(extra, key=_numbers):
            offers[_rounded(row, digits)].append(row)
        left = []
        for row in sorted(missing, key=_numbers):
            alike = offers[_rounded(row, digits)]
            near = next((each for each in itertools.islice(alike, _MOST_TRIED) if _is_near(row, each, tolerance)), None)
            if near is None:
                left.append(row)
            else:
                alike.remove(near)
        missing, extra = left, [row for alike in offers.values() for row in alike]
    return missing, extra


def first_misplaced(expected: Sequence[Row], mirrored: Sequence[Row], actual: Sequence[Row], tolerance: float) -> int:
    """The number of the first row that is out of order, or 0. `mirrored` is `expected` with its ties the other way."""
    for start, end in _ties(expected, mirrored):
        if expected[start:end] != actual[start:end] and any(
            unmatched(expected[start:end], actual[start:end], tolerance)
        ):
            return start + 1
    return 0


def _ties(rows: Sequence[Row], mirrored: Sequence[Row]) -> Iterator[tuple[int, int]]:
    """A run of tied rows ends where both orders have given the same rows."""
    balance: dict[Row, int] = {}
    start = 0
    for end, pair in enumerate(zip(rows, mirrored, strict=True), 1):
        for row, change in zip(pair, (1, -1), strict=True):
            if total := balance.pop(row, 0) + change:
                balance[row] = total
        if not balance or end == len(rows):
            yield start, end
            start = end


def _numbers(row: Row) -> list[float]:
    return [cell for cell in row if isinstance(cell, int | float)]


def _rounded(row: Row, digits: int | None) -> Row:
    return tuple((digits and f"{cell:.{digits}g}",) if isinstance(cell, int | float) else cell for cell in row)


def _is_near(first: Row, second: Row, tolerance: float) -> bool:
    """Two integers must be equal: they are counts and keys."""
    return all(
        a == b
        or (
            isinstance(a, int | float)
            and isinstance(b, int | float)
            and float in (type(a), type(b))
            and math.isclose(a, b, rel_tol=tolerance, abs_tol=tolerance / 1000)
        )
        for a, b in zip(first, second, strict=True)
    )
