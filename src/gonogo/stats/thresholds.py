"""Choosing the score at which a row passes, from rows whose truth is known. Higher scores are better."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray

from gonogo.stats.inputs import Floats

Flags = NDArray[np.bool_]
Aim = Literal["balanced_accuracy", "f1", "f1_of_failures"]


def best_threshold(scores: Floats, good: Flags, aim: Aim) -> float:
    """Halfway between two neighbouring scores. Of several equally good ones, the middle one is taken."""
    values, places = np.unique(scores, return_inverse=True)
    if len(values) == 1:
        return float(values[0])
    good_below, bad_below = (np.cumsum(np.bincount(places, flags), dtype=np.float64)[:-1] for flags in (good, ~good))
    quality = _figures(good.sum() - good_below, good_below, (~good).sum() - bad_below, bad_below)[aim]
    best = np.flatnonzero(quality >= quality.max() - 1e-12)
    low, high = (float(value) for value in values[best[len(best) // 2] :][:2])
    middle = low + (high - low) / 2
    rounded = (round(middle, digits) for digits in range(2, 17))
    return next((short for short in rounded if abs(short - middle) < (high - low) / 4), high)


def cross_validated(scores: Floats, good: Flags, folds: NDArray[np.intp], aim: Aim) -> Flags:
    """Whether each row passes at the threshold that the other folds choose."""
    passed = np.zeros(len(scores), dtype=bool)
    for fold in np.unique(folds):
        held_out = folds == fold
        passed[held_out] = scores[held_out] >= best_threshold(scores[~held_out], good[~held_out], aim)
    return passed


def folds_of(units: NDArray[np.intp], good: Flags, count: int, seed: int) -> NDArray[np.intp]:
    """A unit's rows stay together. Units are dealt out in order of their share of good rows, to even the folds out."""
    share = np.bincount(units, good) / np.bincount(units)
    order = np.lexsort((np.random.default_rng(seed).random(len(share)), share))
    return (np.argsort(order) % count)[units]


def decision_figures(passed: Flags, good: Flags) -> dict[str, float]:
    """Empty if the rows are all good or all bad."""
    if good.all() or not good.any():
        return {}
    counts = (np.array((truth & said).sum()) for truth in (good, ~good) for said in (passed, ~passed))
    return {name: float(value) for name, value in _figures(*counts).items()}


def roc_auc(scores: Floats, good: Flags) -> float:
    """The chance that a good row outscores a bad one, with a tie as a half (Hanley and McNeil 1982)."""
    _, places = np.unique(scores, return_inverse=True)
    goods, bads = np.bincount(places, good), np.bincount(places, ~good)
    return float((goods * (np.cumsum(bads) - bads / 2)).sum() / (goods.sum() * bads.sum()))


def _figures(good_passed: Floats, good_failed: Floats, bad_passed: Floats, bad_failed: Floats) -> dict[str, Floats]:
    kept = good_passed / np.maximum(good_passed + good_failed, 1)
    caught = bad_failed / np.maximum(bad_failed + bad_passed, 1)
    wrong = good_failed + bad_passed
    return {
        "balanced_accuracy": (kept + caught) / 2,
        "f1": 2 * good_passed / np.maximum(2 * good_passed + wrong, 1),
        "f1_of_failures": 2 * bad_failed / np.maximum(2 * bad_failed + wrong, 1),
        "good_passed": kept,
        "bad_failed": caught,
    }
