import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn import metrics

from gonogo.stats.thresholds import best_threshold, cross_validated, decision_figures, folds_of, roc_auc

ORACLES = {
    "balanced_accuracy": metrics.balanced_accuracy_score,
    "f1": metrics.f1_score,
    "f1_of_failures": lambda good, passed: metrics.f1_score(~good, ~passed),
}
ROWS = st.lists(st.tuples(st.sampled_from([0, 0.1, 1 / 3, 0.5, 0.50001, 1]), st.booleans()), min_size=2, max_size=12)


@given(ROWS, st.sampled_from(list(ORACLES)))
def test_no_threshold_does_better_by_scikit_learn(rows, aim):
    scores, good = map(np.array, zip(*rows, strict=True))
    assume(len(set(good)) == 2 and len(set(scores)) > 1)
    passed = scores >= best_threshold(scores, good, aim)
    best = max(ORACLES[aim](good, scores >= value) for value in np.unique(scores)[1:])
    assert decision_figures(passed, good)[aim] == pytest.approx(best)
    assert roc_auc(scores, good) == pytest.approx(metrics.roc_auc_score(good, scores))


def test_cross_validation_does_not_flatter_noise():
    random, fitted, held_out = np.random.default_rng(0), [], []
    for seed in range(200):
        scores, good = random.random(40), np.arange(40) < 20
        passed = cross_validated(scores, good, folds_of(np.arange(40), good, 5, seed), "balanced_accuracy")
        held_out.append((passed == good).mean())
        fitted.append(((scores >= best_threshold(scores, good, "balanced_accuracy")) == good).mean())
    assert np.mean(fitted) > 0.56
    assert np.mean(held_out) == pytest.approx(0.5, abs=0.02)


def test_folds_keep_a_unit_together_and_share_out_the_rare_label():
    units = np.repeat(np.arange(20), 3)
    folds = folds_of(units, units < 5, 5, seed=1)
    assert all(len(set(folds[units == unit])) == 1 for unit in range(20))
    assert set(folds[units < 5]) == set(range(5))
