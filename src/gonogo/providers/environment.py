"""Keys and addresses that the environment must hold, and that a dry run can do without."""

import contextlib
import os
from collections.abc import Iterator
from contextvars import ContextVar

from gonogo.core.errors import KeyPath, Unavailable

NO_KEY = "unset"
NO_ADDRESS = "http://unset.invalid"

_LACKING: ContextVar[list[str] | None] = ContextVar("lacking", default=None)


def required(variable: str, fix: str = "", placeholder: str = NO_KEY, path: KeyPath = ()) -> str:
    if value := os.environ.get(variable, "").strip():
        return value
    lack(variable, Unavailable(f"the environment variable {variable} is not set", fix, path=path))
    return placeholder


def lack(what: str, error: Unavailable) -> None:
    """Raises the error, unless nothing is going to be called."""
    if (lacking := _LACKING.get()) is None:
        raise error from None
    if what not in lacking:
        lacking.append(what)


@contextlib.contextmanager
def not_needed() -> Iterator[list[str]]:
    """What is built inside gets a placeholder for whatever is not set. The list names those."""
    lacking: list[str] = []
    token = _LACKING.set(lacking)
    try:
        yield lacking
    finally:
        _LACKING.reset(token)
