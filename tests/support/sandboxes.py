"""The real back ends of Linux. Tests always name one, so that none of them falls through to a container engine."""

import asyncio
from pathlib import Path

from gonogo.core.errors import InputError
from gonogo.sandbox import Limits, find_sandbox
from tests.support.components import missing

ON_LINUX = ["bubblewrap", "landlock"]


def sandbox_named(name, monkeypatch):
    monkeypatch.setenv("GONOGO_SANDBOX", name)
    try:
        return find_sandbox()
    except InputError as error:
        missing(str(error))


def any_sandbox(monkeypatch):
    monkeypatch.setenv("GONOGO_SANDBOX", ON_LINUX[0])
    try:
        return find_sandbox()
    except InputError:
        return sandbox_named(ON_LINUX[1], monkeypatch)


def run(sandbox, source, *, stdin="", files=None, readable=(), **limits):
    return asyncio.run(sandbox.run(source, stdin=stdin, files=files, readable=readable, limits=Limits(**limits)))


def naming(mark):
    """Source that gives the process, and so its children, a name by which `named` finds them."""
    return f"import ctypes; ctypes.CDLL(None).prctl(15, {mark.encode()!r}, 0, 0, 0)\n"


def named(mark):
    found = []
    for folder in Path("/proc").glob("[0-9]*"):
        try:
            if f"({mark}) " in (stat := (folder / "stat").read_text()) and f"({mark}) Z" not in stat:
                found.append(int(folder.name))
        except OSError:
            continue
    return found
