"""What `code_tests` costs a program under each sandbox, and how it scores the public solutions.

GONOGO_DATA=FOLDER python benchmarks/code_tests.py [--quick]

The overhead is all the CPU time, gonogo's and the sandbox's, of scoring a solution that takes none itself. `--quick`,
or no GONOGO_DATA, leaves out the public solutions.
"""

import gzip
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import gonogo
from gonogo.sandbox import find_sandbox, running, visible
from gonogo.sandbox.running import cores

PROGRAMS = 50 * cores()
TRIVIAL = {
    "input": "def add(a, b):\n",
    "entry_point": "add",
    "test": "def check(candidate):\n" + "    assert candidate(1, 2) == 3\n" * 7,
    "output": "    return a + b",
}


def end_interpreters():
    """They end with the pool's threads. Only then is their CPU time counted as that of this process's children."""
    running.pool().shutdown()
    running._pool_of.cache_clear()


def timed(work):
    """Its result, and the CPU and wall seconds of this process and its children."""
    end_interpreters()
    before, started = os.times(), time.perf_counter()
    result = work()
    end_interpreters()
    return result, sum(os.times()[:4]) - sum(before[:4]), time.perf_counter() - started


def scored(rows):
    with tempfile.TemporaryDirectory() as store:
        report = gonogo.score(rows, ["code_tests"], store=store, concurrency=4 * cores())
        return {result.id: result.scores["code_tests"] for result in report.run.results()}


def overhead():
    scored([TRIVIAL])  # the self-test and the imports happen once a run
    scores, cpu, wall = timed(lambda: scored([TRIVIAL] * PROGRAMS))
    assert all(score.passed for score in scores.values())
    _, bare, _ = timed(lambda: [subprocess.run([visible.interpreter(), "-S", "-c", ""]) for _ in range(PROGRAMS)])
    print(
        f"  {1000 * cpu / PROGRAMS:.0f} ms of CPU a program, {cpu / bare:.1f} times a bare start of Python;"
        f" {1000 * wall / PROGRAMS:.0f} ms of wall time, with {cpu / wall:.1f} of {cores()} cores busy"
    )


def public_sets(folder):
    problems = list(map(json.loads, gzip.decompress((folder / "HumanEval.jsonl.gz").read_bytes()).splitlines()))
    samples = map(json.loads, (folder / "humaneval_gpt4_samples.jsonl").read_bytes().splitlines())
    mbpp = json.loads((folder / "sanitized-mbpp.json").read_bytes())
    return {
        "HumanEval's solutions": [row | {"output": row["canonical_solution"]} for row in problems],
        "MBPP's solutions": [row | {"output": row["code"]} for row in mbpp],
        "GPT-4 on HumanEval": [row | sample for row, sample in zip(problems, samples, strict=True)],
    }


def agreement(name, rows):
    scores = scored(rows)
    outcomes = Counter(score.evidence["outcome"] if score.evidence else score.status for score in scores.values())
    print(f"  {name}: {outcomes.pop('passed', 0)} of {len(rows)} pass", dict(outcomes) or "")
    for row in rows:
        if (score := scores[str(row["task_id"])]).passed != row.get("passed", True):
            print(f"    not as published: {row['task_id']}: {score.reason}")


def main():
    for name in [os.environ["GONOGO_SANDBOX"]] if os.environ.get("GONOGO_SANDBOX") else ["bubblewrap", "landlock"]:
        os.environ["GONOGO_SANDBOX"] = name
        try:
            print(find_sandbox().name)
        except gonogo.InputError as error:
            print(error)
            continue
        overhead()
        if os.environ.get("GONOGO_DATA") and "--quick" not in sys.argv:
            for title, rows in public_sets(Path(os.environ["GONOGO_DATA"]) / "code").items():
                agreement(title, rows)


if __name__ == "__main__":
    main()
