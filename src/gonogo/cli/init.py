from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def command(
    folder: Annotated[Path, Argument(metavar="[FOLDER]", help="Where to write it.")] = Path(),
    dataset: Annotated[Path | None, Option(metavar="FILE", help="Your own cases, in place of the example's.")] = None,
    target: Annotated[str | None, Option(metavar="NAME", help="Your own module:function or provider/model.")] = None,
    preset: Annotated[str | None, Option(metavar="NAME", help="A kind of task; `gonogo presets` lists them.")] = None,
) -> None:
    """Write a small suite that runs at once."""
    from gonogo.cli.progress import showing_progress
    from gonogo.suite.baseline import save_baseline
    from gonogo.suite.loading import load_suite
    from gonogo.suite.scaffold import write_project, write_starter

    written = write_project(folder, preset, dataset, target) if preset else write_starter(folder, dataset, target)
    print(f"Wrote {', '.join(written)}.")
    go_there = "" if folder.resolve() == Path.cwd() else f"cd {folder}, then "
    if dataset or target:  # the user's own target may cost money, so it is not called unasked
        print(f"Next: {go_there}`gonogo run`, then `gonogo baseline` to record that run as the baseline.")
        return
    suite = load_suite(folder)
    with showing_progress() as progress:
        save_baseline(suite.run(store=folder / ".gonogo", progress=progress), suite=suite)
    print(f"Recorded the example's answers in baselines/main.jsonl.\nNext: {go_there}edit app.py, and `gonogo run`.")
