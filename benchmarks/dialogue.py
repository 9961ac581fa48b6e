"""How often the alarms go off, and how well the local model finds contradictions between turns.

GONOGO_DATA=... python benchmarks/dialogue.py alarms [RUNS]
GONOGO_DATA=... python benchmarks/dialogue.py contradictions [PAIRS]
"""

import collections
import json
import os
import random
import sys
import tempfile
from pathlib import Path
from typing import Any

import gonogo
from gonogo.analysis.notes import notes_on
from gonogo.analysis.pairing import Pairing
from gonogo.analysis.table import Table
from gonogo.core.run import Result, Run

Row = dict[str, Any]


def rows_of(name: str) -> list[Row]:
    return [json.loads(line) for line in Path(os.environ["GONOGO_DATA"], name).read_text("utf-8").splitlines()]


def alarms(runs: int, store: str) -> None:
    """An unchanged system gives each case one of two real answers, by the toss of a coin, in each run."""
    answers: dict[str, dict[str, Result]] = {}
    rows = rows_of("paired_alpaca_eval.jsonl")
    for model in sorted({row["model"] for row in rows}):
        cases = [{"id": r["case"], "input": r["input"], "output": r["output"]} for r in rows if r["model"] == model]
        scored = gonogo.score(cases, ["alarms"], store=store).run
        answers[model] = {result.id: result for result in scored.results()}

    def table(results: list[Result]) -> Table:
        run = Run("", scored.info, lambda ids: (each for each in results if ids is None or each.id in ids))
        return Table(run, (), {}, paired=True)

    def goes_off(before: list[Result], after: list[Result]) -> bool:
        now = table(after)
        return any(note.startswith("Alarm") for note in notes_on(now, Pairing(table(before), now)))

    draw, twins = random.Random(0), ["claude", "claude-2"]
    others = sorted(answers.keys() - set(twins))
    for size in (20, 100):
        tally: collections.Counter[str] = collections.Counter()
        for run in range(runs):
            ids = draw.sample(sorted(answers["claude"]), size)
            orders = [draw.sample(twins, 2) for _ in ids]
            sides = ([answers[order[side]][i] for i, order in zip(ids, orders, strict=True)] for side in (0, 1))
            tally["unchanged"] += goes_off(*sides)
            for model in others if run < runs // 10 else ():
                tally[model] += goes_off(*([answers[each][i] for i in ids] for each in ("claude", model)))
        changed = ", ".join(f"{tally[model]} of {runs // 10} for {model}" for model in others)
        print(f"{size} cases: {tally['unchanged']} of {runs} unchanged; from claude, {changed}", flush=True)


def contradictions(size: int, store: str) -> None:
    """Two texts about one source stand for two replies. People labelled each as faithful to the source, or not."""
    draw = random.Random(0)
    for name, second_is_faithful in (("ragtruth_qa", True), ("summedits", True), ("summedits", False)):
        by_source = collections.defaultdict(list)
        for row in rows_of(f"faithfulness_{name}.jsonl"):
            by_source[json.dumps(row["context"])].append(row)
        pairs = []
        for rows in by_source.values():
            draw.shuffle(rows)
            first = next((row for row in rows if row["labels"]["faithful"]), None)
            rest = (row for row in rows if row is not first and row["labels"]["faithful"] == second_is_faithful)
            if first and (second := next(rest, None)):
                pairs.append((first, second))
        cases = [
            {
                "turns": [
                    first["input"] or "Summarise it.",
                    {"role": "assistant", "content": first["output"]},
                    "Tell me once more.",
                    {"role": "assistant", "content": second["output"]},
                ]
            }
            for first, second in draw.sample(pairs, min(size, len(pairs)))
        ]
        report = gonogo.score(cases, [{"turn_consistency": {"verifier": "local"}}], store=store)
        kind = "faithful too" if second_is_faithful else "unfaithful"
        print(f"{name}, the second {kind}: {len(report.failed)} of {report.metrics['turn_consistency'].scored} flagged")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        {"alarms": alarms, "contradictions": contradictions}[sys.argv[1]](int([*sys.argv, "200"][2]), folder)
