"""Varying, enlarging and shrinking arguments. This runs inside the sandbox."""

import contextlib
import random
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from gonogo.metrics.code.generated.calls import Args

Place = tuple[object, ...]
"""An argument's number, then a step for each container that is entered."""
Trait = tuple[Place, str]

_SEQUENCES = (list, tuple, set, frozenset)
_ITEM, _KEY = "item", "key"
_LARGEST_ITEM = 10_000  # the same at every size, or work that depends on an item's value would look like growth


class Examples:
    """Known inputs, and the values that they hold at each place."""

    def __init__(self, inputs: list[Args]) -> None:
        self.inputs = inputs
        self._values: defaultdict[Place, list[Any]] = defaultdict(list)
        for args in inputs:
            for place, value in _parts_of(args):
                self._values[place].append(value)
        self._traits = {trait for args in inputs for trait in _traits(args)}

    def novelties(self, args: Args) -> set[Trait]:
        """What it has that no known input has. The task may well rule that out."""
        return _traits(args) - self._traits

    def varied(self, rng: random.Random) -> Args:
        args = list(rng.choice(self.inputs))
        for _ in range(rng.choice([1, 1, 2, 3, 5]) if args else 0):
            index = rng.randrange(len(args))
            args[index] = self._varied(args[index], (index,), rng)
        return tuple(args)

    def of_size(self, rng: random.Random, size: int) -> Args:
        """Every collection and text gets that length. If there is none, every integer gets that value."""
        args = rng.choice([each for each in self.inputs if all(map(_is_filled, each))] or self.inputs)
        if not any(isinstance(each, (*_SEQUENCES, str, dict)) for each in args):
            return tuple(size if type(each) is int else each for each in args)
        return tuple(self._of_size(value, (index,), rng, size) for index, value in enumerate(args))

    def _varied(self, value: Any, place: Place, rng: random.Random) -> Any:
        if rng.random() < 0.15:
            return rng.choice(self._values[place] or [value])
        if isinstance(value, bool):
            return not value
        if isinstance(value, int):
            near = rng.randint(0, 2 * abs(value) + 10)
            return rng.choice([value + 1, value - 1, value // 2, -value, 0, 1, 2, rng.randint(-3, 20), near, near])
        if isinstance(value, float):
            return rng.choice([value + 1, value - 0.5, value / 2, -value, 0.0, round(value * rng.uniform(0, 2), 2)])
        if isinstance(value, str):
            letters = "".join(each for each in self._values[place] if isinstance(each, str))
            letters = letters if letters and rng.random() < 0.8 else "aZ 0.-"
            return "".join(_edited(list(value), rng.choice(letters), rng))
        if isinstance(value, dict):
            pairs, keys, items = list(value.items()), self._values[*place, _KEY], self._values[*place, _ITEM]
            if not keys:
                return value
            key, item = rng.choice(keys), self._varied(rng.choice(items), (*place, _ITEM), rng)
            return dict(_edited(pairs, (rng.choice([key, self._varied(key, (*place, _KEY), rng)]), item), rng))
        if isinstance(value, _SEQUENCES):
            items, is_record = list(value), self._is_record(value, place)
            if items and (is_record or rng.random() < 0.4):
                index = rng.randrange(len(items))
                changed = self._varied(items[index], (*place, _ITEM), rng)
                items[index] = changed if not is_record or type(changed) is type(items[index]) else items[index]
            elif known := self._values[*place, _ITEM]:
                items = _edited(items, self._varied(rng.choice(known), (*place, _ITEM), rng), rng)
            return type(value)(items)
        return value

    def _is_record(self, value: object, place: Place) -> bool:
        """Tuples within a collection that all have one length are pairs or rows, and keep it."""
        lengths = {len(each) for each in self._values[place] if isinstance(each, tuple)}
        return isinstance(value, tuple) and len(place) > 1 and len(lengths) == 1

    def _of_size(self, value: Any, place: Place, rng: random.Random, size: int) -> Any:
        known = self._values[*place, _ITEM]
        if isinstance(value, str):
            letters = "".join(each for each in self._values[place] if isinstance(each, str))
            return "".join(rng.choices(letters or "ab", k=size))
        if isinstance(value, dict) and known:
            keys = self._values[*place, _KEY]
            return {_fresh(rng.choice(keys), rng): _fresh(rng.choice(known), rng) for _ in range(size)}
        if not isinstance(value, _SEQUENCES) or not known:
            return value
        items = [_fresh(rng.choice(known), rng) for _ in range(size)]
        if (place, "items out of order") not in self._traits:
            with contextlib.suppress(TypeError):
                items.sort()
        return type(value)(items)


def _is_filled(value: object) -> bool:
    return not isinstance(value, (*_SEQUENCES, dict)) or bool(value)


def _fresh(value: Any, rng: random.Random) -> Any:
    """One of its kind that is unlikely to come twice, since a repeat lets many algorithms stop early."""
    if type(value) in (int, float):
        return type(value)(rng.randint(1, _LARGEST_ITEM) * (-1 if value < 0 else 1))
    if isinstance(value, str) and len(value) > 1:
        return "".join(rng.choices("abcdefghijklmnopqrstuvwxyz", k=max(6, len(value))))
    return type(value)(_fresh(each, rng) for each in value) if isinstance(value, _SEQUENCES) else value


def _edited(items: list[Any], new: object, rng: random.Random) -> list[Any]:
    start, end = sorted(rng.randint(0, len(items)) for _ in range(2))
    edits = [
        [*items[:start], new, *items[start:]],
        [*items[:start], new, *items[start + 1 :]],
        [*items, new],
        items[:start] + items[start + 1 :],
        items[start:end],
        items[:end] + items[start:],
        rng.sample(items, len(items)),
    ]
    return rng.choice(edits)


def _parts_of(args: Args) -> Iterator[tuple[Place, Any]]:
    pending: list[tuple[Place, Any]] = [((index,), value) for index, value in enumerate(args)]
    while pending:
        place, value = pending.pop()
        yield place, value
        if isinstance(value, dict):
            pending += [((*place, _KEY), key) for key in value] + [((*place, _ITEM), each) for each in value.values()]
        elif isinstance(value, _SEQUENCES):
            pending += [((*place, _ITEM), each) for each in value]


def _traits(args: Args) -> set[Trait]:
    found = {(place, trait) for place, value in _parts_of(args) for trait in _traits_of(value)}
    lengths = {len(each) for each in args if isinstance(each, list | tuple | str)}
    return found | {((), "arguments of different lengths")} if len(lengths) > 1 else found


def _traits_of(value: Any) -> Iterator[str]:
    if type(value) in (int, float) and value <= 0:
        yield from ["a zero", "a negative number"] if value else ["a zero"]
    if isinstance(value, (*_SEQUENCES, str, dict)) and not value:
        yield "an empty value"
    if isinstance(value, str):
        for each in set(value):
            is_letter = "an upper-case letter" if each.isupper() else "a lower-case letter"
            yield is_letter if each.isalpha() else "a digit" if each.isdigit() else f"the character {each!r}"
    elif isinstance(value, list | tuple):
        if len(set(map(repr, value))) < len(value):
            yield "a repeated item"
        if len({len(each) for each in value if isinstance(each, list | tuple)}) > 1:
            yield "rows of different lengths"
        with contextlib.suppress(TypeError):
            yield from ["items out of order"] * (sorted(value) != list(value))


def smaller(args: Args) -> Iterator[Args]:
    """Simpler arguments, the boldest changes first."""
    lengths = {len(each) for each in args if isinstance(each, list | tuple | str)}
    if len(lengths) == 1:  # lists that go together can only shrink together
        for start, end in _cuts(*lengths):
            yield tuple(_without(each, start, end) if isinstance(each, list | tuple | str) else each for each in args)
    for index, value in enumerate(args):
        yield from ((*args[:index], each, *args[index + 1 :]) for each in _simpler(value))


def _simpler(value: Any) -> Iterator[Any]:
    if type(value) in (int, float):
        steps = [0, 1, -1, 2, -value, int(value / 2) if abs(value) < 1e300 else 0, value - (1 if value > 0 else -1)]
        whole = [round(value, 0), round(value, 1)] if isinstance(value, float) else []
        yield from (each for each in map(type(value), steps) if (abs(each), each < 0) < (abs(value), value < 0))
        yield from (each for each in whole if len(repr(each)) < len(repr(value)))
    elif isinstance(value, str | bytes):
        yield from (_without(value, *cut) for cut in _cuts(len(value)))
    elif type(value) is dict:
        yield from ({key: item for key, item in value.items() if key != dropped} for dropped in value)
        yield from (value | {key: each} for key, item in value.items() for each in _simpler(item))
    elif type(value) in _SEQUENCES:
        items = list(value)
        yield from (type(value)(items[:start] + items[end:]) for start, end in _cuts(len(items)))
        for index, item in enumerate(items):
            yield from (type(value)([*items[:index], each, *items[index + 1 :]]) for each in _simpler(item))


def _without(sequence: Any, start: int, end: int) -> Any:
    return sequence[:start] + sequence[end:]


def _cuts(length: int) -> Iterator[tuple[int, int]]:
    width = length
    while width:
        yield from ((start, start + width) for start in range(0, length, width))
        width //= 2
