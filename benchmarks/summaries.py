"""How often the rules for summaries raise a false alarm, and how many planted faults they catch.

    GONOGO_DATA=FOLDER .venv/bin/python benchmarks/summaries.py

The public rows are labelled only as faithful or not, so any alarm on a faithful one counts as false.
"""

import json
import os
import time
from pathlib import Path

import yaml

import gonogo

EXAMPLES = Path(__file__).parents[1] / "tests/metrics/summary/examples.yaml"
METRICS = ("overstated_certainty", "dropped_caveats", "distortion")


def alarms(rows: list[dict[str, object]], metric: str) -> str:
    scores = [result.scores[metric] for result in gonogo.score(rows, [metric]).run.results()]
    values = [score.value for score in scores if score.value is not None]
    return f"{sum(values):.0f} of {len(values)} ({sum(values) / len(values):.0%})"


def main() -> None:
    for metric, examples in yaml.safe_load(EXAMPLES.read_text("utf-8")).items():
        faulty, sound = ([{"input": row[0], "output": row[at]} for row in examples] for at in (1, 2))
        print(f"model-written, {metric}: catches {alarms(faulty, metric)}, false alarms {alarms(sound, metric)}")
    for name in ("ragtruth_summary", "summedits", "faithbench") if os.environ.get("GONOGO_DATA") else ():
        lines = Path(os.environ["GONOGO_DATA"], f"faithfulness_{name}.jsonl").read_text("utf-8").splitlines()
        rows = list(map(json.loads, lines))
        for metric in METRICS:
            started = time.process_time()
            sound, faulty = (alarms([r for r in rows if r["labels"]["faithful"] == f], metric) for f in (True, False))
            each = 1000 * (time.process_time() - started) / len(rows)
            print(f"{name}, {metric}: on faithful rows {sound}, on others {faulty}; {each:.0f} ms of CPU a row")


if __name__ == "__main__":
    main()
