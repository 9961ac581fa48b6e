"""pass@k over attempts that were imported as the cases `ID#1`, `ID#2` and so on."""

from math import comb

import pytest

import gonogo


def samples(*counts, **fields):
    """For each problem, its numbers of samples and of passes."""
    return [
        {"id": f"p{p}#{i + 1}", "group": f"p{p}", "input": f"q{p}", "reference": "yes", "output": "yes" * (i < c)}
        | {key: value(i) for key, value in fields.items()}
        for p, (n, c) in enumerate(counts)
        for i in range(n)
    ]


def figures(rows, *ks):
    gates = [{"floor": {"metric": f"exact_match.pass@{k}", "min": 0}} for k in ks]
    return gonogo.score(rows, ["exact_match"], gates=gates).metrics


def test_the_published_value():
    assert figures(samples((10, 3)), 5)["exact_match.pass@5"].mean == pytest.approx(0.916667, abs=1e-6)


@pytest.mark.parametrize("fields", [{}, {"group": lambda i: "one document"}])
def test_each_problem_counts_once_however_many_samples_it_has(fields):
    counts = [(3, 1), (20, 0), (4, 4)]
    found = figures(samples(*counts, **fields)[::-1])
    assert found["exact_match.pass@3"].mean == pytest.approx(
        sum(1 - comb(n - c, 3) / comb(n, 3) for n, c in counts) / 3
    )
    assert (found["exact_match.pass@3"].scored, found["exact_match.pass^3"].mean) == (3, pytest.approx(1 / 3))


def test_the_customary_figures_are_shown():
    assert [name for name in figures(samples((12, 1))) if "@" in name] == ["exact_match.pass@10", "exact_match.pass@12"]


def test_different_questions_with_such_ids_are_not_samples():
    assert list(figures(samples((3, 1), input=lambda i: f"question {i}"))) == ["exact_match"]


def test_a_drop_in_pass_at_k_is_caught():
    before = gonogo.score(samples(*[(3, 1)] * 30), ["exact_match"])
    gates = [{"regression": {"metric": "exact_match.pass@3"}}]
    after = gonogo.score(samples(*[(3, 1)] * 15, *[(3, 0)] * 15), ["exact_match"], baseline=before, gates=gates)
    assert (after.verdict, after.metrics["exact_match.pass@3"].delta.mean) == ("no-go", pytest.approx(-0.5))
