"""The interpreter that forks a warden for each job, since starting another costs several times a small program.

It never reads a job itself, so no program can find an earlier one's code, tests or key in its memory.
"""

from __future__ import annotations

import gc
import os
import select

from gonogo.sandbox.inside.confinement import PR_SET_DUMPABLE, PR_SET_PDEATHSIG, prctl
from gonogo.sandbox.inside.warden import main

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, NoReturn

_SIGKILL = 9
_COMMON = ("math", "typing")  # most solutions import one, and the second takes longer than they do


def serve(idle_seconds: float, receive: Callable[[], Any], load: Callable[[Any], Any]) -> NoReturn:
    """Until gonogo goes, a warden fails, or no job comes in that time. With no time at all, only one job."""
    prctl(PR_SET_DUMPABLE, 0)  # keeps programs out of this process's /proc, and the wardens'
    if idle_seconds:
        os.chdir("/")
        for name in _COMMON:
            __import__(name)
        gc.freeze()  # or a collection in a fork would copy every page
        while warden := os.fork():
            if os.waitpid(warden, 0)[1] or not select.select([0], [], [], idle_seconds)[0]:
                os._exit(0)
        prctl(PR_SET_PDEATHSIG, _SIGKILL)
    main(receive(), load)
