import datetime

import pytest

import gonogo
from gonogo import ScriptedModel, Suite
from tests.support.building import echo_cases, judged, recorded
from tests.support.judges import agreeable


def gated(rows, gate, metrics=("exact_match",), **settings):
    return gonogo.score(rows, metrics, gates=[gate], **settings)


def without_outputs(rows, n):
    return [row | {"output": None} for row in rows[:n]] + rows[n:]


@pytest.mark.parametrize(
    ("gate", "verdict"),
    [
        ({"floor": {"min": 0.9}}, "go"),
        ({"floor": {"min": 0.91}}, "no-go"),
        ({"floor": {"min": 0.9, "confident": True}}, "unsure"),
        ({"floor": {"min": 0.8, "confident": True}}, "go"),
        ({"floor": {"min": 0.99, "confident": True}}, "no-go"),
        ({"floor": {"min": 0.5, "where": {"difficulty": "hard"}}}, "no-go"),
        ({"floor": {"min": 0.5, "tags": "absent"}}, "error"),
        ({"ceiling": {"max": 0.9}}, "go"),
        ({"ceiling": {"max": 0.5}}, "no-go"),
        ({"regression": {}}, "error"),
    ],
)
def test_floors_and_ceilings(gate, verdict):
    ((kind, options),) = gate.items()
    rows = recorded([0] * 10 + [1] * 90, difficulty=lambda i: "hard" if i < 15 else "easy")
    assert gated(rows, {kind: {"metric": "exact_match", **options}}).verdict == verdict


@pytest.mark.parametrize(
    ("budget", "verdict"),
    [
        ({"p95_latency": 95, "cost_per_case": 0.5}, "go"),
        ({"p95_latency": 94}, "no-go"),
        ({"total_cost": 49}, "no-go"),
        ({"tokens_per_case": 9}, "error"),
    ],
)
def test_budgets(budget, verdict):
    rows = recorded([1] * 100, output=lambda i: {"text": "yes", "latency": i, "cost": 0.5})
    assert gated(rows, {"budget": budget}).verdict == verdict


def test_one_unknown_cost_is_enough_to_keep_a_budget_from_passing():
    rows = recorded([1] * 100, output=lambda i: {"text": "yes", "cost": 0.5 if i else None})
    assert gated(rows, {"budget": {"cost_per_case": 1}}).verdict == "error"


def test_must_pass():
    gate, tags = {"must_pass": {"tags": "safety"}}, lambda i: ["safety"] if i < 2 else []
    assert gated(recorded([1, 1, 0], tags=tags), gate).verdict == "go"
    assert gated(recorded([1, 0, 1], tags=tags), gate).gates[0].cases == ["c0001"]
    assert gated(without_outputs(recorded([1] * 99, tags=tags), 1), gate).verdict == "error"
    assert "no pass/fail metric checks" in gated(recorded([1, 1], tags=tags), gate, ["token_f1"]).reason
    metrics = ["exact_match", {"regex": {"pattern": "never"}}]
    assert gated(recorded([1]), "must_pass", metrics).verdict == "no-go"
    assert gated(recorded([1]), {"must_pass": {"metrics": "exact_match"}}, metrics).verdict == "go"


@pytest.mark.parametrize(("rate", "verdict"), [(1, "no-go"), ("4 of 5", "go"), (0.8, "go"), ("5/6", "no-go")])
def test_repeats_give_rates_and_flaky_cases(rate, verdict):
    model = ScriptedModel({"q0": ["wrong", "q0"], "q1": "q1"})
    gates = [{"must_pass": {"rate": rate}}, {"floor": {"metric": "exact_match.pass^2", "min": 0.8}}]
    report = Suite(echo_cases(2), model, ["exact_match"], gates, repeats=5).run()
    assert report.verdict == verdict
    assert [(each.id, each.passes, each.attempts) for each in report.flaky] == [("c0000", 4, 5)]
    means = {name: summary.mean for name, summary in report.metrics.items()}
    assert means == pytest.approx(
        {"exact_match": 0.9, "exact_match.pass@5": 1, "exact_match.pass^5": 0.5, "exact_match.pass^2": 0.8}
    )
    assert report.metrics["exact_match"].scored == 2


@pytest.mark.parametrize(
    ("n", "errors", "max_errors", "verdict"),
    [
        (20, 1, None, None),
        (20, 2, None, "error"),
        (200, 4, None, None),
        (200, 5, None, "error"),
        (20, 1, 0, "error"),
        (20, 5, 0.25, None),
        (20, 3, 3, None),
    ],
)
def test_too_many_errors_are_an_error_even_without_gates(n, errors, max_errors, verdict):
    assert (
        gonogo.score(without_outputs(recorded([1] * n), errors), ["exact_match"], max_errors=max_errors).verdict
        == verdict
    )


def test_errors_do_not_hide_a_no_go_and_cannot_hide_in_a_slice_or_the_baseline():
    assert judged(recorded([1] * 60), without_outputs(recorded([0] * 60), 20)).verdict == "no-go"
    assert judged(without_outputs(recorded([1] * 60), 20), recorded([1] * 60)).verdict == "error"
    rows = without_outputs(recorded([1] * 300, tags=lambda i: ["few"] if i < 6 else []), 5)
    assert gated(rows, {"floor": {"metric": "exact_match", "min": 0.5, "tags": "few"}}).verdict == "error"


@pytest.mark.parametrize(("days", "verdict", "status"), [(1, "go", "applied"), (-1, "no-go", "expired")])
def test_an_override_works_until_it_expires_and_shows_in_every_report(tmp_path, days, verdict, status):
    expires = datetime.datetime.now(datetime.UTC).date() + datetime.timedelta(days)
    override = {"gate": "must_pass", "owner": "search-team", "reason": "known gap", "expires": expires}
    report = gated(recorded([0]), "must_pass", overrides=[override])
    assert (report.verdict, report.overrides[0].status) == (verdict, status)
    for save, name in [(report.save_html, "r.html"), (report.save_junit, "r.xml"), (report.save_markdown, "r.md")]:
        save(name)
    for text in [str(report), str(report.to_dict()), *(path.read_text("utf-8") for path in tmp_path.glob("r.*"))]:
        assert all(part in text for part in ("search-team", "known gap", str(expires)))


def test_an_override_cannot_stand_in_for_a_measurement():
    override = {"gate": "regression", "owner": "o", "reason": "r", "expires": "2999-01-01"}
    assert gated(recorded([1]), "regression", overrides=[override]).verdict == "error"


def test_silence_and_crashes_earn_no_go():
    assert gated(recorded([1], output="", must_not_include="x"), "must_pass", ["not_contains"]).verdict == "no-go"

    @gonogo.metric(range=(0, None), better="lower")
    def length(text):
        return len(text)

    mostly_broken = ScriptedModel({"q0": "ok"})
    assert (
        Suite(echo_cases(9), mostly_broken, [length], [{"ceiling": {"metric": "length", "max": 5}}]).run().verdict
        == "error"
    )
    broken = Suite(echo_cases(9), ScriptedModel(), ["exact_match"])
    assert broken.run(baseline=broken.run()).verdict == "unsure"
    with pytest.raises(gonogo.InputError, match="every case failed"):
        gonogo.save_baseline("latest", "b.jsonl")


def test_a_floor_is_not_met_by_the_few_cases_that_were_answered():
    rows = [{"input": i, "context": "It takes 30 days.", "output": "30 days." if i < 5 else ""} for i in range(100)]
    floor = {"floor": {"metric": "grounded_values", "min": 0.95}}
    assert "said nothing on 95 cases" in gated(rows, floor, ["grounded_values"]).reason
    nothing_to_check = [row | {"output": row["output"] or "soon"} for row in rows]
    assert gated(nothing_to_check, floor, ["grounded_values"]).verdict == "go"


def test_an_application_that_never_says_anything_earns_no_go():
    rows = recorded([False] * 5, output="")
    assert judged(rows, rows).verdict == "unsure"


def test_a_preference_alone_needs_no_regression_gate():
    before = gonogo.score(recorded([True]), ["exact_match"])
    report = gonogo.score(recorded([False]), ["preference"], baseline=before, judge=agreeable)
    assert (report.verdict, report.metrics["preference"].scored) == (None, 1)
