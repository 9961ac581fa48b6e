"""How well the local faithfulness check agrees with people's labels, what it costs, and the fitting of its weights.

    GONOGO_DATA=FOLDER OMP_NUM_THREADS=1 .venv/bin/python benchmarks/faithfulness.py [--cache FILE] [--every N] [--fit]

A whole pass takes about half an hour of one core. An answer with no claims raises no alarm, so it ranks as faithful.
"""

import argparse
import asyncio
import hashlib
import json
import os
import resource
import sqlite3
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import yaml
from scipy.optimize import minimize
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

from gonogo.local.faithfulness import DEFAULT_MODEL, SECOND_MODEL, answer_score, calibration, is_doubtful, split_claims
from gonogo.local.faithfulness.checking import finding_of, judge_claims, with_second_opinion
from gonogo.local.faithfulness.consistency import contradictions_by
from gonogo.local.nli import nli
from gonogo.text.sentences import sentences
from gonogo.text.support import PassageIndex

EXAMPLES = Path(__file__).parents[1] / "tests/local/faithfulness/examples.yaml"
OVERVIEWS = Path(__file__).with_name("faithfulness_overviews.yaml")
NEVER_FITTED = "faithbench"
"""Its licence is non-commercial."""
FOLDS = 5
SHRINKAGE = 2e-4
FALSE_ALARM = 1.25
"""What it costs, where a miss costs 1. It is chosen so that about one faithful answer in four fails."""


class Remembering:
    """A model whose results are kept in a file, so that the rules and weights can be tried again at no cost."""

    def __init__(self, name: str, path: str) -> None:
        self._model = nli(name)
        self.count_tokens, self.max_tokens = self._model.count_tokens, self._model.max_tokens
        self._kept = sqlite3.connect(path, isolation_level=None)
        self._kept.execute("pragma synchronous = off")
        self._kept.execute("create table if not exists results (pair primary key, probabilities)")

    async def judge(self, pairs: list[tuple[str, str]]) -> np.ndarray:
        rows = []
        for pair in pairs:
            key = json.dumps([self._model.identity, *pair])
            if kept := self._kept.execute("select probabilities from results where pair = ?", [key]).fetchone():
                rows.append(json.loads(kept[0]))
            else:
                rows.append((await self._model.judge([pair]))[0].tolist())
                self._kept.execute("insert into results values (?, ?)", [key, json.dumps(rows[-1])])
        return np.array(rows)


@dataclass
class Row:
    source: str
    document: int
    faithful: bool
    overlap: float
    judged: list
    findings: list
    contradicts_itself: bool
    seconds: float

    @property
    def value(self) -> float:
        return answer_score(self.findings)[0] if self.findings else 1.0


def document_of(row: dict) -> int:
    return int(hashlib.md5(" ".join(row["context"]).encode()).hexdigest()[:6], 16)


async def check(models: list, source: str, row: dict) -> Row:
    model, *second = models
    started = time.process_time()
    claims = split_claims(row["output"], row["input"])
    judged = await judge_claims(claims, row["context"], row["input"], model)
    if second and claims:
        judged = await with_second_opinion(judged, *second)
    findings = [finding_of(claim, each) for claim, pieces in zip(claims, judged, strict=True) for each in pieces]
    clashes = bool(await contradictions_by(model, claims))
    seconds = time.process_time() - started
    index = PassageIndex(row["context"])
    overlaps = [found.overlap for each in sentences(row["output"]) if (found := index.support(each))]
    flat = [each for pieces in judged for each in pieces]
    overlap = float(np.mean(overlaps or [1]))
    return Row(source, document_of(row), row["labels"]["faithful"], overlap, flat, findings, clashes, seconds)


class Fitting:
    """Only whole answers have labels, so the claims' weights are fitted through each answer's weakest claim."""

    def __init__(self, rows: list[Row]) -> None:
        judged = [each for row in rows for each in row.judged]
        self.signals = np.array([calibration.signals(each) for each in judged])
        self.ceilings = np.array([calibration.ceiling(each) for each in judged])
        self.row_of = np.repeat(np.arange(len(rows)), [len(row.judged) for row in rows])
        self.faithful = np.array([row.faithful for row in rows])
        self.sources = np.array([row.source for row in rows])
        # Each source counts the same, and within it each label, but for that cost.
        sizes = [np.sum((self.sources == row.source) & (self.faithful == row.faithful)) for row in rows]
        self.shares = np.array([bool(row.judged) and row.source != NEVER_FITTED for row in rows]) / sizes
        self.shares *= np.where(self.faithful, FALSE_ALARM, 1)

    def log_odds(self, weights: np.ndarray) -> np.ndarray:
        lowest = np.full(len(self.faithful), 20.0)
        np.minimum.at(lowest, self.row_of, np.minimum(self.signals @ weights, self.ceilings))
        return lowest

    def weights(self, used: np.ndarray | bool = True) -> np.ndarray:
        shares = self.shares * used / np.sum(self.shares * used)

        def loss(weights: np.ndarray) -> float:
            scores = self.log_odds(weights)
            errors = np.logaddexp(0, np.where(self.faithful, -scores, scores))
            return shares @ errors + SHRINKAGE * weights[1:] @ weights[1:]

        start = np.zeros(self.signals.shape[1])
        start[calibration.Signals._fields.index("entailed")] = 0.1
        return minimize(loss, start, method="BFGS").x

    def held_out(self, folds: np.ndarray) -> np.ndarray:
        """Each row's probability by weights that were fitted without its fold."""
        scores = np.zeros(len(folds))
        for fold in set(folds):
            scores[folds == fold] = self.log_odds(self.weights(folds != fold))[folds == fold]
        return 1 / (1 + np.exp(-scores))


def print_table(title: str, rows: list[Row], columns: dict) -> None:
    """Each column is a function of which rows to look at."""
    sources = np.array([row.source for row in rows])
    table = {name: [column(sources == name) for column in columns.values()] for name in dict.fromkeys(sources)}
    table["mean"] = np.mean(list(table.values()), axis=0)
    print(f"\n{title:18}" + "".join(f"{name:>15}" for name in columns))
    for name, figures in table.items():
        print(f"{name:18}" + "".join(f"{figure:15.3f}" for figure in figures))


def report(rows: list[Row], *, timed: bool) -> None:
    fitting = Fitting(rows)
    faithful, documents = fitting.faithful, np.array([row.document for row in rows])
    shipped = np.array([row.value for row in rows])
    values = {
        "by document": fitting.held_out(documents % FOLDS),
        "by source": fitting.held_out(fitting.sources),
        "shipped": shipped,
    }
    overlap = {"overlap": np.array([row.overlap for row in rows])}
    passed = shipped >= calibration.THRESHOLD

    def auc(values: np.ndarray):
        return lambda among: roc_auc_score(faithful[among], values[among])

    def accuracy(values: np.ndarray):
        return lambda among: balanced_accuracy_score(faithful[among], values[among] >= calibration.THRESHOLD)

    def share(of: list | np.ndarray, where: np.ndarray | bool = True):
        return lambda among: np.mean(np.array(of)[among & where])

    def doubtful(among: np.ndarray) -> float:
        return np.mean([is_doubtful(each) for at in np.flatnonzero(among) for each in rows[at].findings])

    print_table("ROC-AUC", rows, {name: auc(each) for name, each in (values | overlap).items()})
    print_table("balanced accuracy", rows, {name: accuracy(each) for name, each in values.items()})
    shares = {
        "false alarms": share(~passed, faithful),
        "caught": share(~passed, ~faithful),
        "no claims": share([not row.findings for row in rows]),
        "doubtful": doubtful,
        "self-contra.": share([row.contradicts_itself for row in rows], faithful),
    }
    print_table("shipped", rows, shares | ({"CPU s a row": share([row.seconds for row in rows])} if timed else {}))
    print("\nvalue      answers  faithful")
    scored = np.array([bool(row.findings) for row in rows])
    for low in range(0, 10, 2):
        if (among := scored & (low <= shipped * 10) & (shipped * 10 < low + 2)).any():
            print(f"{low / 10:.1f}-{low / 10 + 0.2:.1f} {among.sum():10} {faithful[among].mean():9.2f}")
    low, high = np.percentile(resampled_auc(rows, values["by document"]), [2.5, 97.5])
    print(f"\nmean ROC-AUC by document, 95% interval over documents: {low:.3f} to {high:.3f}")
    if timed:
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(f"{len(rows)} rows, {np.mean([row.seconds for row in rows]):.2f} CPU s a row, {peak:.0f} MB at the peak")


def resampled_auc(rows: list[Row], values: np.ndarray) -> list[float]:
    random = np.random.default_rng(0)
    faithful, sources = np.array([row.faithful for row in rows]), np.array([row.source for row in rows])
    documents = np.unique([row.document for row in rows], return_inverse=True)[1]
    means = []
    for _ in range(200):
        counts = random.exponential(size=documents.max() + 1)[documents]
        parts = [sources == name for name in set(sources)]
        means.append(np.mean([roc_auc_score(faithful[at], values[at], sample_weight=counts[at]) for at in parts]))
    return means


async def report_examples(models: list) -> None:
    print("\nmodel-written      faithful pass   unfaithful fail")
    for kind, groups in yaml.safe_load(EXAMPLES.read_text("utf-8")).items():
        right: dict[bool, list[bool]] = {True: [], False: []}
        for group in groups:
            for label, answers in ((True, group["faithful"]), (False, group["unfaithful"])):
                for answer in answers:
                    row = {"input": group.get("question", ""), "context": group["context"], "output": answer}
                    checked = await check(models, kind, row | {"labels": {"faithful": label}})
                    right[label].append((checked.value >= calibration.THRESHOLD) == label)
        print(f"{kind:16}" + "".join(f"{f'{sum(each)} of {len(each)}':>17}" for each in right.values()))


async def report_overviews(models: list) -> None:
    print("\nmodel-written overviews   faithful pass   unfaithful fail   ROC-AUC")
    for kind, groups in yaml.safe_load(OVERVIEWS.read_text("utf-8")).items():
        rows = []
        for group in groups:
            context = [(json.dumps if group.get("as") == "json" else str)(group["context"])]
            for answer in group["answers"]:
                for text in [answer["text"], *(answer["text"].replace(*error) for error in answer["errors"])]:
                    row = {"input": "", "context": context, "output": text}
                    rows.append(await check(models, kind, row | {"labels": {"faithful": text == answer["text"]}}))
        faithful, values = np.array([row.faithful for row in rows]), np.array([row.value for row in rows])
        right = faithful == (values >= calibration.THRESHOLD)
        counts = "".join(f"{f'{right[among].sum()} of {among.sum()}':>17}" for among in (faithful, ~faithful))
        print(f"{kind:23}{counts}{roc_auc_score(faithful, values):10.2f}")


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", help="one model, in place of the default two")
    parser.add_argument("--cache", help="a file that keeps the model's results; no time is reported then")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take one document in N")
    parser.add_argument("--fit", action="store_true", help="print the weights for calibration.py")
    options = parser.parse_args()
    paths = sorted(Path(os.environ.get("GONOGO_DATA", "")).glob("faithfulness_*.jsonl"))
    if not paths:
        sys.exit("Set GONOGO_DATA to the folder that holds the faithfulness_*.jsonl files.")
    names = [options.model] if options.model else [DEFAULT_MODEL, SECOND_MODEL]
    models = [Remembering(name, options.cache) if options.cache else nli(name) for name in names]
    for model in models:
        await model.judge([("The weights are loaded.", "That is not timed.")])
    rows = [
        await check(models, path.stem.removeprefix("faithfulness_"), row)
        for path in paths
        for row in map(json.loads, path.read_bytes().splitlines())
        if document_of(row) % options.every == 0
    ]
    if options.fit:
        print(f"WEIGHTS = {calibration.Signals(*Fitting(rows).weights().round(2).tolist())}")
    report(rows, timed=not options.cache)
    await report_examples(models)
    await report_overviews(models)


if __name__ == "__main__":
    asyncio.run(main())
