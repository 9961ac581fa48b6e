"""Running the task in the confined process, and telling gonogo how it ended."""

from __future__ import annotations

import builtins
import os
import sys
from _blake2 import blake2b
from _sitebuiltins import Quitter
from os import _exit, getpid, write

from gonogo.sandbox.inside.wire import as_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, NoReturn

REPORTS = 3
FILE_NAME = "program.py"


def run(request: dict[str, Any], load: Callable[[Any], Any]) -> NoReturn:
    task, folder, send = request["task"], request["folder"], _sender(request.pop("key"))
    _set_up_interpreter(request)
    try:
        function = getattr(load(task["modules"]), task["function"]) if "function" in task else None
    except Exception as error:
        send("broken", f"{type(error).__name__}: {error}")
        _exit(1)
    for name in [name for name in sys.modules if name.startswith("gonogo.")]:
        del sys.modules[name]
    main = sys.modules["__main__"] = type(sys)("__main__")
    main.__builtins__ = builtins  # type: ignore[attr-defined]
    spare = bytes(2**20)  # to describe a MemoryError with
    status = 0
    try:
        if function:
            send("returned", function(task["argument"], lambda value: send("report", value)))
        else:
            exec(compile(task["source"], FILE_NAME, "exec", dont_inherit=True), vars(main))
            send("returned", None)
    except SystemExit as error:
        status = error.code & 0xFF if isinstance(error.code, int) else int(error.code is not None)
    except BaseException as error:
        del spare
        status = 1
        send("raised", _described(error, folder))
    _leave(status, as_script=not function)


def _set_up_interpreter(request: dict[str, Any]) -> None:
    """What `site` would have done, without running anybody's .pth files."""
    if request["confinement"].get("own_libraries"):
        import site

        sys.path += site.getsitepackages()
    sys.path += [*request["libraries"], request["folder"]]
    os.environ.update(HOME=request["folder"], TMPDIR=request["folder"])
    sys.argv = [FILE_NAME]
    sys.stdin = open(0, encoding="utf-8", closefd=False)  # noqa: SIM115
    vars(builtins).update(exit=Quitter("exit", ""), quit=Quitter("quit", ""))


def _sender(key: bytes) -> Callable[[str, Any], None]:
    """Each line is signed and numbered, so that the program can neither write one nor alter one on its way."""
    owner, sent = getpid(), 0

    def send(kind: str, body: Any) -> None:
        nonlocal sent
        if getpid() != owner:  # a fork of the program has run on to here
            return
        text = as_json([kind, body]).encode()
        line = b"%b %b\n" % (blake2b(b"%d %b" % (sent, text), key=key).hexdigest().encode(), text)
        sent += 1
        while line:
            line = line[write(REPORTS, line) :]

    return send


def _described(error: BaseException, folder: str) -> dict[str, Any]:
    frames, trace = [], error.__traceback__
    while trace:
        frames.append([trace.tb_frame.f_code.co_filename[-200:], trace.tb_lineno or 0])
        trace = trace.tb_next
    try:
        message = str(error)[:2000]
    except BaseException:
        message = ""
    name = error.name if isinstance(error, NameError | AttributeError | ImportError) else None
    paths = [error.filename, error.filename2] if isinstance(error, OSError) else []
    paths = [os.path.realpath(os.fsdecode(path)) for path in paths if isinstance(path, str | bytes | os.PathLike)]
    return {
        "type": type(error).__name__[:200],
        "message": message,
        "bases": [kind.__name__[:200] for kind in type(error).__mro__[:20]],
        "frames": frames[-30:],
        "name": name[:200] if isinstance(name, str) else None,
        "outside": next((path[:500] for path in paths if not f"{path}/".startswith(f"{folder}/")), None),
    }


def _leave(status: int, *, as_script: bool) -> NoReturn:
    """A script may print from a thread, at exit, or through a stream of its own. Python's full exit sees to those."""
    if as_script:
        sys.exit(status)
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except BaseException:
            continue
    _exit(status)
