from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gonogo.cli.dataset import shared as s
from gonogo.core.errors import InputError, count


def command(
    topics: Annotated[
        Path, Argument(metavar="TOPICS", help="A .txt file with a topic on each line, or a dataset of topics.")
    ],
    out: Annotated[
        Path, Option("--out", metavar="FILE", help="Where to write the cases. The ending gives the format.")
    ],
    audience: Annotated[
        list[str] | None, Option(metavar="TEXT", help="Whom to adapt the explanation for. Repeat it for several.")
    ] = None,
) -> None:
    """Write a conversation for each topic: explain, compress, refer back, adapt."""
    from gonogo.curation import probes
    from gonogo.datasets import write_cases
    from gonogo.datasets.backups import keeping

    if out.resolve() == topics.resolve():
        raise InputError("the probes would replace the topics", "Give --out another file.")
    cases, notices = probes(topics, audiences=audience or ()), list[str]()
    with keeping(out, notices):
        write_cases(cases, out)
    s.tell(notices)
    s.say(f"Wrote {count(len(cases), 'case')} to {out}. Score them with the metrics probes and turn_expectations.")
