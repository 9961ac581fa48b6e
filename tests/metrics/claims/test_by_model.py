"""With the real default model, apart from what any model will do for."""

import asyncio
from pathlib import Path

import pytest

import gonogo
from gonogo.core.errors import InputError
from gonogo.metrics import build_metric
from gonogo.metrics.claims.cascade import Cascade
from gonogo.metrics.claims.verifier import Finding, Verifier
from gonogo.suite.thresholds import Threshold, write_thresholds
from tests.support.building import score, scores, write_jsonl
from tests.support.claims import literal_judge, numbered
from tests.support.judges import blocks_in
from tests.support.local_models import real, tiny

POLICY = "You can get a refund. Returns are accepted within 30 days. Shipping is free for orders over $50."
HOW_LONG, CAPITAL, MAY_I = "How long do I have to return it?", "What is the capital of France?", "Can I get a refund?"


@pytest.fixture
def local():
    from gonogo.local import faithfulness
    from gonogo.local.nli import nli

    real(nli, faithfulness.DEFAULT_MODEL)
    return faithfulness


@pytest.mark.parametrize(
    "metric", ["faithfulness", "equivalence", "answer_correctness", "entailment", "context_recall"]
)
@pytest.mark.parametrize(
    ("one", "other"), [("You can get a refund", "You cannot get a refund"), ("30 days", "90 days")]
)
def test_a_negation_or_another_figure_fails(local, metric, one, other):
    for said, known in [(one, other), (other, one), (one, one)]:
        case = {"reference": said if metric == "context_recall" else known, "context": [known]}
        assert score(metric, said, **case).passed is (said == known)


@pytest.mark.parametrize(
    ("question", "answer", "reference", "passes"),
    [
        (HOW_LONG, "You have thirty days to send it back.", "30 days", True),
        (HOW_LONG, "30 days", "You can return it within 30 days.", True),
        (HOW_LONG, "You have 90 days, not 30 days.", "30 days", False),
        (HOW_LONG, "30 weeks", "30 days", False),
        (CAPITAL, "The capital of France is Paris.", ["Lutetia", "Paris"], True),
        (CAPITAL, "It is not Paris.", "Paris", False),
        (CAPITAL, "Lyon or Paris", "Paris", False),
        (CAPITAL, "France", "The capital of France is Paris.", False),
        (CAPITAL, "I don't know.", "Paris", False),
        (MAY_I, "Yes.", "You can get a refund.", True),
        (MAY_I, "No.", "You can get a refund.", False),
        (MAY_I, "Yes, no problem.", "No", False),
        ("", "Orders above $50 ship at no cost.", "Shipping is free for orders over $50.", True),
        ("", "Refunds take 30 days.", "Refunds take 30 days and cost $5.", False),
        ("", "You can get a refund.", "You can get a refund if you have the receipt.", False),
        ("", "You can return unused items.", "You can return unused items. Shipping is free.", False),
        ("", "Alice paid Bob.", "Bob paid Alice.", False),
        ("", "17", "7", False),
    ],
)
def test_equivalence(local, question, answer, reference, passes):
    assert score("equivalence", answer, input=question, reference=reference).passed is passes


def test_a_long_reference_is_matched_claim_by_claim(local):
    reference = " ".join(f"The branch in district {n} opens at {n} o'clock on weekdays." for n in range(1, 11))
    assert score("equivalence", reference, reference=reference).passed
    assert not score("equivalence", reference.replace("at 7", "at 12"), reference=reference).passed


def test_the_value_is_the_local_checks_own_with_no_options(local, cli):
    from gonogo.local.nli import nli

    answer = "We accept returns for 30 days. Shipping is always free. We are based in Oslo."
    write_jsonl("rows.jsonl", [{"input": HOW_LONG, "context": ["Hello.", POLICY], "output": answer}])
    claims, second = local.split_claims(answer, HOW_LONG), real(nli, local.SECOND_MODEL)
    found = asyncio.run(local.check_claims(claims, ["Hello.", POLICY], HOW_LONG, second=second))
    value, passed = local.answer_score(found)
    assert cli("score", "rows.jsonl", "-m", "faithfulness", "--json").json["metrics"]["faithfulness"]["mean"] == value
    own = score("faithfulness", answer, input=HOW_LONG, context=["Hello.", POLICY])
    assert (own.value, own.passed) == (value, passed)
    first = own.evidence[0]
    assert (first["label"], first["source"], first["probability"]) == ("supported", "2", round(found[0].probability, 3))
    assert first["evidence"] == POLICY[slice(*first["span"])] == "Returns are accepted within 30 days."


def test_the_reason_says_what_is_wrong(local):
    found = score("faithfulness", "Returns are accepted within 90 days.", context=[POLICY])
    assert "(90 days is not in the sources, which say 30 days)" in found.reason


def test_another_model_gets_a_warning_unless_it_has_a_threshold(cli):
    model = tiny("model", classifier=True, id2label={"0": "entailment", "1": "neutral", "2": "contradiction"})
    write_jsonl("rows.jsonl", [{"context": ["It is."], "output": "It is here."}])
    command = "score", "rows.jsonl", "--json", "-m"
    (note,) = cli(*command, f"faithfulness:model={model}").json["notes"]
    assert "threshold of faithfulness was made for MoritzLaurer/" in note
    assert not cli(*command, f"faithfulness:model={model},threshold=0.4").json["notes"]
    made = Threshold.made_for(build_metric({"faithfulness": {"model": model}}).info(), 0.4)
    write_thresholds(Path("thresholds.json"), {"faithfulness": made})
    assert not cli(*command, f"faithfulness:model={model}", "--thresholds", "thresholds.json").json["notes"]


def test_without_the_second_model_it_goes_on_and_says_so(local, cli, monkeypatch):
    write_jsonl("rows.jsonl", [{"context": [POLICY], "output": "Shipping is free."}])
    whole = build_metric("faithfulness").info().version
    assert not cli("score", "rows.jsonl", "--json", "-m", "faithfulness").json["notes"]
    monkeypatch.setattr("gonogo.metrics.claims.by_model._second_model", lambda: InputError("no network"))
    (note,) = cli("score", "rows.jsonl", "--json", "-m", "faithfulness").json["notes"]
    assert "without its second model" in note
    assert build_metric("faithfulness").info().version != whole


def test_an_answer_that_contradicts_itself(local):
    found = scores("faithfulness", "You can get a refund today. You cannot get a refund today.", context=[POLICY])
    assert found["faithfulness.self_consistent"].passed is False
    assert scores("faithfulness", POLICY, context=[POLICY])["faithfulness.self_consistent"].passed


def test_hallucination_has_no_severity_locally(local):
    found = scores("hallucination", "You can get a refund. Returns are accepted within 90 days.", context=[POLICY])
    assert [found[f"hallucination{part}"].value for part in ("", ".share", ".weighted", ".critical")] == [
        1,
        0.5,
        None,
        None,
    ]
    assert score("hallucination", {"text": "You can get a refund.", "passages": []}).value == 1


def test_the_other_metrics_have_a_local_back_end(local):
    facts = ["30 days", "Orders of more than $50 ship for free.", "a receipt"]
    assert score("fact_coverage", POLICY, must_include=facts).value == pytest.approx(2 / 3)
    cited = "You can get a refund [1]. The shop is in Oslo [1]."
    assert score("citation_correctness", cited, context=[POLICY, "The shop is in Oslo."]).value == 0.5
    assert score({"fact_check": {"retriever": lambda claim: [POLICY]}}, cited).value == 0.5
    samples = iter(["Paris.", "The capital of France is Paris.", "Lyon."])
    suite = gonogo.Suite([{"input": CAPITAL}], lambda _: next(samples), ["sample_agreement"], repeats=3, concurrency=1)
    assert next(suite.run().run.results()).scores["sample_agreement"].value == pytest.approx(1 / 3)


def test_entailment_has_a_direction(local):
    found = scores("entailment", "A dog is outside.", reference="A brown dog is running outside in the park.")
    assert [each.passed for each in found.values()] == [True, False, True]
    assert (
        scores("entailment", "No dog is outside.", reference="A dog is outside.")["entailment.contradiction"].value
        > 0.9
    )


def test_local_is_recorded_the_same_whether_chosen_or_not(local):
    rows = [{"output": "You can get a refund.", "context": [POLICY]}]
    judge = literal_judge()
    defaulted = gonogo.score(rows, ["faithfulness"]).run.info.metrics["faithfulness"]
    chosen = gonogo.score(rows, [{"faithfulness": {"verifier": "local"}}], judge=judge).run.info.metrics["faithfulness"]
    assert (chosen, chosen.method, chosen.judge, judge.calls) == (defaulted, "local", None, [])
    assert "DeBERTa" in chosen.version or "deberta" in chosen.version


def test_a_model_is_recorded_by_what_it_is_and_not_by_where():
    labels = {"id2label": {"0": "entailment", "1": "neutral", "2": "contradiction"}}
    here, there = (build_metric({"faithfulness": {"model": tiny(name, classifier=True, **labels)}}) for name in "ab")
    assert here.info() == there.info()
    with pytest.raises(InputError, match=r"not a classifier|has the labels"):
        gonogo.score([{"output": "It is."}], [{"faithfulness": {"model": tiny("c")}}])


def test_a_cascade_sends_the_judge_only_what_is_doubtful(local, monkeypatch):
    monkeypatch.setattr(local, "is_doubtful", lambda finding: "Oslo" in finding.claim)
    judge = literal_judge(Oslo={"verdict": "supported", "quotation": "Shipping is free"})
    metric = {"faithfulness": {"verifier": "cascade"}}
    assert score(metric, "You can get a refund.", judge=judge, context=[POLICY]).passed
    assert not judge.calls
    assert score(metric, "You can get a refund. We are in Oslo.", judge=judge, context=[POLICY]).value == 1
    assert [list(numbered(blocks_in(call), "claim").values()) for call in judge.calls] == [["We are in Oslo."]]


def test_a_cascade_keeps_the_order_of_facts():
    class Saying(Verifier):
        version = "1"

        def __init__(self, label):
            self.label = label

        async def check(self, claims, sources, question, taken_from=""):
            return [Finding(claim, self.label, doubtful=claim.endswith("?")) for claim in claims]

    found = asyncio.run(Cascade(Saying("unsupported"), Saying("supported")).covers(["a?", "b", "c?"], "text", ""))
    assert [(each.claim, each.supported) for each in found] == [("a?", True), ("b", False), ("c?", True)]
