from pathlib import Path
from typing import Annotated

import typer
from typer import Argument

from gonogo.cli import options as o
from gonogo.cli.output import print_json, prints_to_stderr, show
from gonogo.core.errors import count

_COLOURS = {"ok": "green", "absent": "dim", "warning": "yellow", "problem": "red"}


def command(
    suite: Annotated[
        Path | None, Argument(metavar="[SUITE]", help="Check this suite too, and the endpoints that it names.")
    ] = None,
    as_json: o.Json = False,
    store: o.Store = None,
) -> None:
    """Check the installation, the keys and a suite's endpoints. Exit with 2 if a run could not be made."""
    from rich.console import Group

    from gonogo.reports.terminal import line, table
    from gonogo.suite.doctor import examine

    with prints_to_stderr():
        checks = examine(suite, store)
    problems = sum(check.status == "problem" for check in checks)
    if as_json:
        print_json({"ok": not problems, "checks": [vars(check) for check in checks]})
    else:
        rows = table("", "", "")
        rows.columns[0].no_wrap = True
        for check in checks:
            said = f"{check.detail.rstrip('.')}. {check.fix}" if check.fix else check.detail
            rows.add_row(line(check.status, _COLOURS[check.status]), line(check.name), line(said, most=1000))
        fine = "The suite can run." if suite else "No problem was found. Name a suite to check it and its endpoints."
        show(Group(rows, "", line(f"{count(problems, 'problem')} to mend." if problems else fine)))
    raise typer.Exit(2 if problems else 0)
