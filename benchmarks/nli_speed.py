"""The entailment models' speed beside transformers on torch, and how many verdicts int8 changes.

    GONOGO_DATA=FOLDER .venv/bin/python benchmarks/nli_speed.py [--torch PYTHON] [--pairs N] [MODEL ...]

PYTHON is an interpreter that has torch and transformers, which gonogo's environment need not. A pair is a sentence of
an answer and the three sentences of its context that share most words with it, from the faithfulness files. Both sides
have one thread and take turns, and torch is given the better of two ways: singly, or in batches sorted by length.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import time
from pathlib import Path

TIMED_PAIRS = 96
TURNS = 3


def claims_with_evidence(folder: Path) -> list[tuple[str, str]]:
    from gonogo.text.sentences import sentences

    pairs = set()
    for path in folder.glob("faithfulness_*.jsonl"):
        for row in map(json.loads, path.read_bytes().splitlines()):
            context = [each for passage in row["context"] for each in sentences(passage)]
            words = [set(each.lower().split()) for each in context]
            for claim in sentences(row["output"])[:3]:
                shared = [len(each.intersection(claim.lower().split())) for each in words]
                best = sorted(sorted(range(len(context)), key=shared.__getitem__, reverse=True)[:3])
                pairs.add((" ".join(context[at] for at in best), claim))
    return random.Random(0).sample(sorted(pairs), len(pairs))


def serve_torch(folder: str) -> None:
    """In the other interpreter: for each line of pairs, a line of CPU seconds and probabilities."""
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    torch.set_num_threads(1)
    tokenizer = AutoTokenizer.from_pretrained(folder)
    model = AutoModelForSequenceClassification.from_pretrained(folder, dtype=torch.float32).eval()
    columns = sorted(model.config.id2label, key=lambda at: "enc".index(model.config.id2label[at][0].lower()))

    @torch.inference_mode()
    def run(pairs: list, size: int) -> tuple[float, list]:
        started, rows = time.process_time(), []
        for at in range(0, len(pairs), size):
            premises, hypotheses = map(list, zip(*pairs[at : at + size], strict=True))
            logits = model(**tokenizer(premises, hypotheses, padding=True, return_tensors="pt")).logits
            rows += logits.softmax(-1)[:, columns].tolist()
        return time.process_time() - started, rows

    run([("Warm up.", "Warm up.")], 1)
    for line in sys.stdin:
        print(json.dumps(min(run(json.loads(line), size) for size in (1, 8))), flush=True)


def measure(name: str, pairs: list, torch_python: str | None) -> None:
    import numpy as np

    from gonogo.local.nli import Nli

    models = {"fp32": Nli(name, int8=False), "int8": Nli(name, int8=True)}
    exact = models["fp32"]
    lengths = {pair: sum(map(exact.count_tokens, pair)) for pair in pairs}
    pairs = [pair for pair in pairs if lengths[pair] <= exact.max_tokens]
    timed = sorted(pairs[:TIMED_PAIRS], key=lengths.__getitem__)
    print(f"{name}, {np.mean([lengths[pair] for pair in timed]):.0f} tokens a pair")
    for model in models.values():
        model.probabilities([("Warm up.", "Warm up.")])
    seconds, furthest = dict.fromkeys([*models, "torch"], 0.0), 0.0
    command = [torch_python, __file__, "--serve", str(exact.source.folder)]
    torch = torch_python and subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    for turn in range(TURNS):
        some = timed[turn * len(timed) // TURNS : (turn + 1) * len(timed) // TURNS]
        for precision, model in models.items():
            started = time.process_time()
            model.probabilities(some)
            seconds[precision] += time.process_time() - started
        if torch:
            print(json.dumps(some), file=torch.stdin, flush=True)
            spent, theirs = json.loads(torch.stdout.readline())
            seconds["torch"] += spent
            furthest = max(furthest, np.abs(exact.probabilities(some) - theirs).max())
    for side, spent in seconds.items():
        if spent:
            ratio = f", {seconds['torch'] / spent:.2f} times torch" if torch else ""
            print(f"  {side:5} {len(timed) / spent:5.1f} pairs a CPU second{ratio}")
    if torch:
        torch.communicate()
        print(f"  fp32 is within {furthest:.1e} of torch")
    full, rounded = (model.probabilities(pairs) for model in models.values())
    same, apart = full.argmax(1) == rounded.argmax(1), np.abs(full - rounded)[:, 0]
    print(f"  int8 gives fp32's verdict on {same.sum():,} of {len(pairs):,} pairs ({same.mean():.1%})")
    print(f"  its probability of entailment is off by {apart.mean():.4f} on average, and {apart.max():.2f} at most")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("models", nargs="*")
    parser.add_argument("--torch", metavar="PYTHON")
    parser.add_argument("--pairs", type=int, default=1000, help="on which verdicts are compared")
    parser.add_argument("--serve", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    os.environ["OMP_NUM_THREADS"] = "1"
    if arguments.serve:
        serve_torch(arguments.serve)
        return
    from gonogo.local.nli import BASE, SMALL

    pairs = claims_with_evidence(Path(os.environ["GONOGO_DATA"]))[: arguments.pairs]
    for name in arguments.models or (SMALL, BASE):
        measure(name, pairs, arguments.torch)


if __name__ == "__main__":
    main()
