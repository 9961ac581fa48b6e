"""Progress on standard error: a bar in a terminal, and a plain line now and then in a log."""

import contextlib
import datetime
import sys
import threading
import time
from collections.abc import Callable, Iterator

from gonogo.analysis import figures
from gonogo.cli.output import prints_to_stderr
from gonogo.core.errors import count, listing
from gonogo.engine.job import Progress
from gonogo.text.printable import one_line

TICK_S = 0.2
LOG_EVERY_S = 10
LOG_A_WAIT_EVERY_S = 60

_BATCHES_GO_ON = "Its batches go on, and the same command finds them. For an application's answers too, add --resume"


@contextlib.contextmanager
def showing_progress() -> Iterator[Progress]:
    progress, finished = Progress(), threading.Event()
    watcher = threading.Thread(target=_watch, args=(progress, finished), daemon=True)
    with prints_to_stderr():
        watcher.start()
        try:
            yield progress
        except KeyboardInterrupt:
            if progress.run_id:
                kept = f"{progress.done:,} of {progress.total:,} are saved in run {progress.run_id}"
                how = "Continue it with --resume" if progress.batches is None else _BATCHES_GO_ON
                progress.warnings.append(f"Interrupted: {kept}. {how}.")
            raise
        finally:
            finished.set()
            watcher.join()


def status(progress: Progress, elapsed: float) -> str:
    parts = [f"{progress.done:,}/{progress.total:,}", count(progress.errors, "error"), f"{progress.cached:,} cached"]
    if progress.spend:
        parts.append("cost unknown" if progress.spend.unknown else f"${figures.number(progress.spend.total)}")
    if waiting := list(progress.batches or ()):
        parts.append(f"waiting for {listing(map(str, waiting), 2)}")
    elif progress.batches is None and (made := progress.done - progress.resumed) > 0 and progress.done < progress.total:
        parts.append(f"{datetime.timedelta(seconds=round(elapsed * (progress.total - progress.done) / made))} left")
    return " · ".join(parts)


def _watch(progress: Progress, finished: threading.Event) -> None:
    started = time.monotonic()
    warned, over = 0, False
    with _bar() if sys.stderr.isatty() else _log() as (warn, draw):
        while not over:
            over = finished.wait(TICK_S)
            for warning in progress.warnings[warned:]:
                warn(one_line(warning, 1000))
                warned += 1
            if progress.total:
                draw(progress, status(progress, time.monotonic() - started), over)
            else:
                started = time.monotonic()


_Display = tuple[Callable[[str], None], Callable[[Progress, str, bool], None]]


@contextlib.contextmanager
def _log() -> Iterator[_Display]:
    logged = time.monotonic()

    def write(line: str) -> None:
        print(line, file=sys.stderr, flush=True)

    def draw(progress: Progress, line: str, last: bool) -> None:
        nonlocal logged
        if last or time.monotonic() - logged >= (LOG_A_WAIT_EVERY_S if progress.batches else LOG_EVERY_S):
            write(line)
            logged = time.monotonic()

    yield write, draw


@contextlib.contextmanager
def _bar() -> Iterator[_Display]:
    from rich.console import Console
    from rich.live import Live
    from rich.progress_bar import ProgressBar
    from rich.table import Table
    from rich.text import Text

    with Live(console=Console(stderr=True), transient=True, auto_refresh=False) as live:

        def draw(progress: Progress, line: str, last: bool) -> None:
            row = Table.grid(padding=(0, 1))
            row.add_row(ProgressBar(progress.total, progress.done, width=14), line)
            live.update(row, refresh=True)

        yield lambda warning: live.console.print(Text(warning, "yellow")), draw
