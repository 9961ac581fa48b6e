from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from gonogo.cli.output import prints_to_stderr, show
from gonogo.core.errors import InputError


def command(
    name: Annotated[str | None, Argument(metavar="[PRESET]", help="Print all that this one can hold.")] = None,
    suite: Annotated[
        Path | None, Option(metavar="FILE", help="Print what this suite's preset comes to, for its cases.")
    ] = None,
) -> None:
    """List the presets, or print one as plain metrics and gates to put in a suite and edit."""
    from gonogo.reports.terminal import line, table
    from gonogo.suite.presets import preset, preset_names

    if name and suite:
        raise InputError("give a preset or --suite, not both")
    if suite:
        _print_for(suite)
    elif name:
        chosen = preset(name)
        scorecard = {key: [each for section, each, _ in chosen.specs() if section == key] for key in chosen.scorecard}
        _print([spec for *_, spec in chosen.specs()], [names[0] for names in chosen.gated], scorecard)
    else:
        rows = table("Preset", "What it is for")
        for each in preset_names():
            rows.add_row(line(each, "bold"), line(preset(each).summary))
        show(rows)


def _print_for(file: Path) -> None:
    from gonogo.datasets import Dataset
    from gonogo.suite.loading import load_suite
    from gonogo.suite.presets import preset
    from gonogo.suite.presets.expanding import expand
    from gonogo.text.printable import one_line

    with prints_to_stderr():
        suite = load_suite(file)
        if suite.settings.preset is None:
            raise InputError("has no `preset`", "`gonogo presets` lists them.", str(file))
        found = expand(suite, Dataset(suite.dataset, columns=suite.settings.columns), suite.baseline is not None)
    for omission in found.omissions():
        print(f"# Left out: {one_line(omission, 600)}")
    own_gates = any(gate.kind == "regression" for gate in suite.gates)
    gated = [] if own_gates else preset(suite.settings.preset).to_gate([*found.metrics, *suite.metrics])
    _print(found.specs, gated, dict(found.scorecard))


def _print(metrics: list[Any], gated: list[str], scorecard: dict[str, list[str]]) -> None:
    import yaml

    gates = [{"regression": {"metric": name}} for name in gated]
    keys = {"metrics": metrics, "gates": gates, "scorecard": scorecard}
    print(yaml.safe_dump(keys, sort_keys=False, default_flow_style=None, width=120), end="")
