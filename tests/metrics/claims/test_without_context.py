import threading

import pytest

import gonogo
from tests.support.building import score, scores
from tests.support.claims import literal_judge

OSLO, ROME = "The shop is in Oslo.", "The shop is in Rome."


def agreement(*samples, judge=None):
    replies = iter(samples)
    suite = gonogo.Suite(
        [{"input": "Where?"}],
        lambda question: next(replies),
        ["sample_agreement"],
        judge=judge or literal_judge(),
        repeats=len(samples),
        concurrency=1,
    )
    return list(next(suite.run().run.results()).scores.values())


@pytest.mark.parametrize(
    ("samples", "expected"),
    [
        ([OSLO, OSLO, OSLO], [1, 0]),
        ([OSLO, ROME, OSLO], [1 / 3, 0]),
        ([OSLO, f"{OSLO} It is big."], [0.75, 0]),
        ([OSLO, "The shop is not in Oslo."], [0, 0.5]),
        ([OSLO, "I don't know."], [0, 0]),
        ([OSLO, ""], [0, 0]),
        (["I don't know.", "I don't know."], [None, None]),
    ],
)
def test_sample_agreement(samples, expected):
    assert [each.value for each in agreement(*samples)] == pytest.approx(expected)


def test_sample_agreement_takes_two_calls_for_each_distinct_sample():
    judge = literal_judge()
    agreement(OSLO, ROME, "It is big.", OSLO, judge=judge)
    assert len(judge.calls) == 6


def test_samples_do_not_agree_through_an_unsure_judge():
    assert agreement(OSLO, ROME, judge=literal_judge(shop={"verdict": "unsure"}))[0].kind == "unsure"


def test_fact_check_looks_each_claim_up():
    asked = []

    def search(claim):
        asked.append(claim)
        return [{"id": "about", "text": f"{OSLO} Parking is not free."}] if "Cats" not in claim else []

    judge = literal_judge()
    found = scores({"fact_check": {"retriever": search}}, f"{OSLO} Parking is free. Cats are welcome.", judge)
    assert [each.value for each in found.values()] == pytest.approx([1 / 3, 1 / 3])
    assert (asked, len(judge.calls)) == ([OSLO, "Parking is free.", "Cats are welcome."], 2)
    assert found["fact_check"].evidence[0]["source"] == "about"


def test_an_empty_knowledge_base_supports_and_clears_nothing():
    found = scores({"fact_check": {"retriever": lambda claim: []}}, OSLO, literal_judge())
    assert [each.value for each in found.values()] == [0, None]


@pytest.mark.parametrize(
    "search", [lambda claim: 1 / 0, lambda claim: None, lambda claim: [{"body": OSLO}], lambda claim: 1.5]
)
def test_a_broken_retriever_is_an_error(search):
    found = score({"fact_check": {"retriever": search}}, OSLO, judge=literal_judge())
    assert (found.status, found.kind) == ("error", "retriever")


def test_a_stuck_retriever_times_out():
    over = threading.Event()
    metrics = [{"fact_check": {"retriever": lambda claim: over.wait()}}]
    report = gonogo.score([{"output": OSLO}], metrics, judge=literal_judge(), timeout=0.5)
    over.set()
    assert next(report.run.results()).scores["fact_check"].kind == "timeout"
