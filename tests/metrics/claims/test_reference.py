import pytest

import gonogo
from gonogo.core.errors import CallError
from tests.support.building import score, scores
from tests.support.claims import literal_judge, numbered
from tests.support.judges import Judge, blocks_in, saying

REFERENCE = "The shop is in Oslo. Parking is free."


def values(found):
    return [each.value for each in found.values()]


@pytest.mark.parametrize(("verdict", "value"), [("equivalent", 1), ("different", 0), ("unsure", None)])
def test_equivalence_shows_every_reference_in_one_call(verdict, value):
    judge = saying({"verdict": verdict, "reasoning": "Both name it."})
    found = score("equivalence", "Oslo", judge=judge, input="Where?", reference=["In Oslo", "Norway"])
    assert found.value == value
    assert "Both name it." in found.reason
    assert [blocks_in(call) for call in judge.calls] == [
        {"question": "Where?", "reference_1": "In Oslo", "reference_2": "Norway", "answer": "Oslo"}
    ]


@pytest.mark.parametrize("metric", ["equivalence", "fact_coverage", "answer_correctness"])
def test_an_empty_answer_fails_whatever_the_judge_would_say(metric):
    judge = Judge()
    found = score(metric, " ", judge=judge, reference="Oslo", must_include=["Oslo"])
    assert (found.value, found.passed, judge.calls) == (0, False, [])


def test_fact_coverage():
    judge = literal_judge()
    found = score("fact_coverage", REFERENCE, judge=judge, must_include=["Oslo", "open late", "Oslo", " "])
    assert (found.value, found.reason, len(judge.calls)) == (
        0.5,
        '1 of 2 facts stated; not stated: "open late" (I compared them)',
        1,
    )


def test_a_fact_needs_a_quotation_from_the_answer_however_short():
    judge = literal_judge(
        late={"verdict": "stated", "quotation": "open late"}, dogs={"verdict": "stated", "quotation": "No"}
    )
    assert score("fact_coverage", REFERENCE, judge=judge, must_include=["open late"]).value == 0
    assert score("fact_coverage", "No, sorry.", judge=judge, must_include=["dogs stay outside"]).passed


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (f"{REFERENCE} It is small.", [1, 1, 0]),
        ("The shop is in Oslo.", [0.5, 0.5, 0]),
        ("The shop is in Oslo. Parking is not free.", [0, 0.5, 1]),
        ("I don't know.", [0, 0, 0]),
    ],
)
def test_answer_correctness(answer, expected):
    found = scores("answer_correctness", answer, literal_judge(), reference=REFERENCE)
    assert values(found) == expected
    assert found["answer_correctness"].passed == (expected[0] == 1)


def test_answer_correctness_takes_the_closest_reference_and_stops_at_a_full_one():
    judge = literal_judge()
    assert score("answer_correctness", REFERENCE, judge=judge, reference=["In Rome.", REFERENCE, "In Bern."]).passed
    assert len(judge.calls) == 4


def test_a_reference_without_claims_is_not_met_for_free():
    inner = literal_judge()
    judge = Judge(lambda blocks, schema: inner.respond(blocks, schema) | {"claims": []})
    assert score("answer_correctness", "Rome", judge=judge, reference="Oslo").value == 0


def finding_useful(most=100):
    def respond(blocks, schema):
        passages = numbered(blocks, "passage")
        if len(passages) > most:
            raise CallError("too_long", "the context window is full")
        return {name: {"verdict": text} for name, text in passages.items()}

    return Judge(respond)


@pytest.mark.parametrize("useful", [[1, 0, 0], [0, 0, 1], [1, 0, 1, 0, 0, 1], [0, 1, 1, 0, 1], [1, 1]])
@pytest.mark.parametrize("most", [100, 2])
def test_context_precision_is_scikit_learns_average_precision(useful, most):
    from sklearn.metrics import average_precision_score

    context = ["useful" if each else "not useful" for each in useful]
    found = scores("context_precision", "", finding_useful(most), reference="Oslo", context=context)
    expected = average_precision_score(useful, range(len(useful), 0, -1))
    assert values(found) == pytest.approx([expected, sum(useful) / len(useful)])


def test_context_precision_without_a_useful_passage():
    def precision(output="", **case):
        return score("context_precision", output, judge=finding_useful(), reference="Oslo", **case)

    assert precision(context=["not useful"]).value == 0
    assert precision(context=["not useful", "unsure"]).kind == "unsure"
    assert precision(context=["unsure", "useful"]).value == 0.5
    assert precision(context=["useful", "not useful", "not useful", "unsure"]).value == 0.75
    assert precision({"passages": []}).value == 0
    assert precision().status == precision(context=["not useful"], behavior="abstain").status == "skipped"


def test_context_recall():
    def recall(output="", reference=REFERENCE, **case):
        return score("context_recall", output, judge=literal_judge(), reference=reference, **case)

    found = recall(context=["The shop is in Oslo."])
    assert (found.value, found.reason) == (
        0.5,
        '1 of 2 claims in the context; not in the context: "Parking is free." (I compared them)',
    )
    assert recall(reference=["It is in Rome.", REFERENCE], context=[REFERENCE]).passed
    assert recall({"passages": []}).value == 0
    assert recall().status == recall(reference="I don't know.", context=[REFERENCE]).status == "skipped"


def test_the_context_metrics_need_no_answer_and_share_the_references_claims():
    judge = literal_judge()
    case = {"input": "Tell me.", "reference": REFERENCE, "context": [REFERENCE]}
    assert next(gonogo.score([case], ["context_recall"], judge=judge).run.results()).scores["context_recall"].passed
    judge.calls.clear()
    gonogo.score([case | {"output": "It is."}], ["context_recall", "answer_correctness"], judge=judge)
    assert len(judge.calls) == 3
