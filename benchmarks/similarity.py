"""How well `similarity` and `bertscore` rank the STS Benchmark's sentence pairs as people did, and what they cost.

    GONOGO_DATA=FOLDER .venv/bin/python benchmarks/similarity.py [METRIC[:option=value,...] ...]

Each metric is a run of `gonogo score`, so its CPU time and memory include starting and loading the model. Run it a
second time, or they include downloading and preparing it too.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from scipy.stats import spearmanr

METRICS = ["token_f1", "similarity", "similarity:mode=cross_encoder", "bertscore"]


def measure(metric: str, rows: list[dict], folder: Path) -> str:
    cases = [{"id": row["id"], "reference": row["sentence_1"], "output": row["sentence_2"]} for row in rows]
    (folder / "rows.jsonl").write_text("".join(f"{json.dumps(case)}\n" for case in cases), "utf-8")
    command = [sys.executable, "-m", "gonogo", "score", "rows.jsonl", "-m", metric, "--out", "run.jsonl"]
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{metric} failed")
    results = map(json.loads, (folder / "run.jsonl").read_bytes().splitlines()[1:])
    values = {each["id"]: each["scores"][metric.partition(":")[0]]["value"] for each in results}
    scored = [(values[row["id"]], row["score"]) for row in rows if values[row["id"]] is not None]
    spearman, milliseconds = spearmanr(scored).statistic, 1000 * (usage.ru_utime + usage.ru_stime) / len(rows)
    return f"{spearman:8.3f} {len(scored):7,} {milliseconds:14.0f} {usage.ru_maxrss >> 10:8,}  {metric}"


def main() -> None:
    path = Path(os.environ["GONOGO_DATA"], "similarity_stsb.jsonl")
    rows = [json.loads(line) for line in path.read_bytes().splitlines()]
    print("Spearman  Scored  CPU ms a pair  Peak MB  Metric")
    for metric in sys.argv[1:] or METRICS:
        with tempfile.TemporaryDirectory() as folder:
            print(measure(metric, rows, Path(folder)), flush=True)


if __name__ == "__main__":
    main()
