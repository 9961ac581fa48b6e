"""How often local `equivalence` agrees with people on whether an answer to a Natural Question is right.

    GONOGO_DATA=FOLDER .venv/bin/python benchmarks/equivalence.py [ROWS]

The questions are split in two by a hash. The rules were written with one half in view, and this samples the other.
"""

import json
import os
import random
import sys
import tempfile
import time
import zlib
from pathlib import Path

import gonogo
from gonogo.stats import mean_interval

METRICS = ["exact_match", "contains", "equivalence"]


def main(size: int = 200) -> None:
    lines = (Path(os.environ["GONOGO_DATA"]) / "judge_nq.jsonl").read_text("utf-8").splitlines()
    unseen = [row for row in map(json.loads, lines) if zlib.crc32(row["input"].encode()) % 2]
    rows = random.Random(0).sample(unseen, min(size, len(unseen)))
    cases = [{key: row[key] for key in ("id", "input", "output")} | {"reference": row["references"]} for row in rows]
    started = time.process_time()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["GONOGO_STORE"] = folder
        scores = {result.id: result.scores for result in gonogo.score(cases, METRICS).run.results()}
    print(f"{len(rows)} answers, {sum(row['human'] for row in rows)} right by people's labels")
    print(f"{(time.process_time() - started) / len(rows):.2f} CPU s a row")
    verdicts = {name: [scores[row["id"]][name].passed for row in rows] for name in METRICS}
    verdicts |= {f"{name} (recorded)": [row["judges"][name] for row in rows] for name in ("BEM", "gpt-4")}
    print(f"{'':18}agrees (95% interval)  passes right  passes wrong")
    for name, said in verdicts.items():
        pairs = [(verdict, row["human"]) for verdict, row in zip(said, rows, strict=True)]
        agrees = mean_interval([verdict == human for verdict, human in pairs])
        right, wrong = ([bool(verdict) for verdict, human in pairs if human == label] for label in (True, False))
        shares = f"{sum(right) / len(right):13.2f} {sum(wrong) / len(wrong):13.2f}"
        print(f"{name:18}{agrees.mean:.2f} ({agrees.low:.2f} to {agrees.high:.2f})   {shares}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
