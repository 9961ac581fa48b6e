"""Where inputs start from: the case's tests, its generator, and type hints. This runs inside the sandbox."""

import contextlib
import copy
import inspect
import random
import string
import types
import typing
from collections import abc
from collections.abc import Callable
from typing import Any

from gonogo.metrics.code.generated.calls import Args, Exhausted, Function, Unusable, bounded, loaded
from gonogo.metrics.code.harness import TESTS, awaited, run_class, shown

Generate = Callable[[random.Random, int], Args]

_RECORDING_S, _MOST_RECORDED, _LARGEST = 1.0, 100, 2000


def from_tests(job: dict[str, Any], names: dict[str, Any], function: Function) -> tuple[list[Args], str | None]:
    """The arguments that the tests pass, and why the function failed them if it did."""
    seen: dict[str, Args] = {}

    def record(*args: object, **kwargs: object) -> None:
        with contextlib.suppress(TypeError, ValueError):
            bound = inspect.signature(function).bind(*args, **kwargs)
            if not bound.kwargs and _is_data(bound.args) and len(text := repr(bound.args)) <= _LARGEST:
                seen.setdefault(text, copy.deepcopy(bound.args))

    def recorder(*args: object, **kwargs: object) -> object:
        record(*args, **kwargs)
        return function(*args, **kwargs)

    for args, kwargs in job["calls"]:
        record(*args, **kwargs)
    random.seed(job["seed"])  # some tests draw their inputs
    names, failure = names | {job["entry_point"]: recorder, "candidate": recorder, "__name__": "tests"}, None
    try:
        with bounded(_RECORDING_S):
            exec(compile(job["tests"], TESTS, "exec", dont_inherit=True), names)
            for name in job["runners"]:
                _run(names[name], recorder)
    except Exhausted:
        pass
    except (Exception, SystemExit) as error:
        failure = shown(error)
    return list(seen.values())[:_MOST_RECORDED], failure


def _run(runner: Any, candidate: Function) -> None:
    if isinstance(runner, type):
        run_class(runner)
    else:
        awaited(runner(candidate) if runner.__name__ == "check" and runner.__code__.co_argcount else runner())


def _is_data(value: Any) -> bool:
    if type(value) in (list, tuple, set, frozenset, dict):
        return all(map(_is_data, value.items() if isinstance(value, dict) else value))
    return value is None or type(value) in (bool, int, float, complex, str, bytes)


def from_generator(source: str) -> Generate:
    try:
        generate = loaded(compile(source, "generator.py", "exec", dont_inherit=True), "generator")["generate"]
    except Exception as error:
        raise Unusable(f"`input_generator` must be Python that defines generate(random, size): {error!r}") from None

    def checked(rng: random.Random, size: int) -> Args:
        random.seed(rng.random())  # in case it uses the module instead
        try:
            args = generate(rng, size)
        except Exception as error:
            raise Unusable(f"`input_generator` raised {shown(error)} at size {size}") from None
        if not isinstance(args, tuple):
            raise Unusable(f"`input_generator` must return a tuple of arguments, not {shown(args):.60}")
        return args

    return checked


def from_hints(function: Function) -> Generate | None:
    """None unless the hints of all the required parameters say enough."""
    try:
        hints = typing.get_type_hints(function)
        parameters = inspect.signature(function).parameters.values()
        required = [hints[each.name] for each in parameters if each.default is each.empty]
        makers = [_maker(hint) for hint in required]
    except Exception:
        return None
    return (lambda rng, size: tuple(make(rng, size) for make in makers)) if makers else None


def _maker(hint: Any) -> Callable[[random.Random, int], Any]:
    simple: dict[object, Callable[[random.Random, int], Any]] = {
        type(None): lambda rng, size: None,
        bool: lambda rng, size: rng.random() < 0.5,
        int: lambda rng, size: rng.randint(-size, 2 * size),
        float: lambda rng, size: round(rng.uniform(-size, 2 * size), rng.choice([0, 1, 2])),
        str: lambda rng, size: "".join(rng.choices(rng.choice(["ab", "abcdeAB  01.", string.printable[:95]]), k=size)),
        bytes: lambda rng, size: rng.randbytes(size),
    }
    kind, parts = typing.get_origin(hint), typing.get_args(hint)
    if kind is None:
        return simple[hint]
    if kind is typing.Literal:
        return lambda rng, size: rng.choice(parts)
    first, *rest = makers = [_maker(part) for part in parts if part is not ...]
    if kind in (typing.Union, types.UnionType):
        return lambda rng, size: rng.choice(makers)(rng, size)
    if kind is tuple and ... not in parts:
        return lambda rng, size: tuple(make(rng, size) for make in makers)
    if kind in (dict, abc.Mapping):
        return lambda rng, size: {first(rng, rng.randint(1, 5)): rest[0](rng, rng.randint(0, 5)) for _ in range(size)}
    container = {list: list, abc.Sequence: list, abc.Iterable: list, tuple: tuple, set: set, frozenset: frozenset}[kind]
    return lambda rng, size: container(first(rng, rng.randint(0, 6)) for _ in range(size))
