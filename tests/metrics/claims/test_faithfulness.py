import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import gonogo
from gonogo.core.errors import CallError
from gonogo.metrics.claims.by_judge import OVERLAP, halves
from gonogo.metrics.claims.verifier import Source
from tests.support.building import score, scores
from tests.support.claims import literal_judge, numbered
from tests.support.judges import Judge, blocks_in, saying

CONTEXT = ["The shop is in Oslo. Parking is not free.", {"id": "hours", "text": "The door is open until six."}]
MIXED = "The shop is in Oslo. The door is open until six. Parking is free. The owner is Danish."
TRUE = "The shop is in Oslo."


def faithfulness(output, judge=None, context=CONTEXT, **options):
    return score({"faithfulness": options}, output, judge=judge or literal_judge(), input="Tell me.", context=context)


def test_each_claim_gets_a_label_and_a_quotation_in_two_calls():
    judge = literal_judge()
    found = faithfulness(MIXED, judge)
    assert (found.value, found.passed, len(judge.calls)) == (0.5, False, 2)
    assert (
        found.reason
        == '2 of 4 claims supported; contradicted: "Parking is free." (I compared them), against "Parking is not free"'
    )
    assert [(each["label"], each.get("source")) for each in found.evidence] == [
        ("supported", "1"),
        ("supported", "hours"),
        ("contradicted", "1"),
        ("unsupported", None),
    ]
    assert faithfulness(TRUE).passed


def test_lenient_counts_only_contradictions():
    assert faithfulness(MIXED, mode="lenient").value == 0.75
    assert faithfulness("The owner is Danish.", mode="lenient").passed


@pytest.mark.parametrize(
    "quotation",
    ["The owner is Danish", "", "the", "is in", "...", "The shop is in Oslo\nThe owner is Danish", "[Danish] Oslo"],
)
def test_an_invented_or_empty_quotation_supports_nothing(quotation):
    found = faithfulness("The owner is Danish.", literal_judge(Danish={"verdict": "supported", "quotation": quotation}))
    assert (found.value, found.passed) == (0, False)
    assert "evidence" not in found.evidence[0]


@pytest.mark.parametrize("quotation", ['"THE shop  is in oslo"', "in Oslo … open until six", "open until six\nin Oslo"])
def test_a_quotation_may_differ_in_form_and_come_from_several_passages(quotation):
    assert faithfulness("It is so.", literal_judge(so={"verdict": "supported", "quotation": quotation})).passed


def test_a_contradiction_stands_without_its_quotation():
    judge = literal_judge(Danish={"verdict": "contradicted", "quotation": "She is Swedish"})
    assert faithfulness("The owner is Danish.", judge, mode="lenient").value == 0


@pytest.mark.parametrize("mode", ["strict", "lenient"])
def test_unsure_is_never_support(mode):
    judge = literal_judge(door={"verdict": "unsure"})
    found = faithfulness(f"{TRUE} The door is open until six.", judge, mode=mode)
    assert (found.status, found.kind) == ("skipped", "unsure")
    assert faithfulness(MIXED, judge, mode=mode).value == {"strict": 0.25, "lenient": 0.5}[mode]


@pytest.mark.parametrize("output", ["I have no record of that.", "I don't know.", "", "I can't help with that."])
def test_an_abstention_is_skipped_with_a_reason_and_costs_nothing(output):
    judge = literal_judge()
    found = faithfulness(output, judge)
    assert (found.status, found.value, judge.calls) == ("skipped", None, [])
    assert found.reason


def test_an_abstention_that_goes_on_to_claim_is_checked():
    assert faithfulness("I don't know. The owner is Danish.").passed is False


def test_a_judge_that_lists_no_claims_cannot_hide_an_answer():
    assert faithfulness(MIXED, saying({"claims": []})).kind == "unsure"
    assert faithfulness(MIXED, saying({"claims": [" "]})).kind == "unsure"
    assert faithfulness("Hello! How can I help you today?", saying({"claims": []})).kind is None


@pytest.mark.parametrize("verdicts", [0, 1, 5])
def test_the_wrong_number_of_verdicts_is_asked_again_and_then_an_error(verdicts):
    ruling = {"verdict": "supported", "quotation": TRUE, "severity": "minor"}
    judge = saying({"claims": list("abcd")}, json.dumps({f"claim_{n + 1}": ruling for n in range(verdicts)}))
    found = faithfulness(MIXED, judge)
    assert (found.status, found.kind, len(judge.calls)) == ("error", "malformed", 3)


def test_what_tools_returned_is_context_and_what_they_were_asked_is_not():
    call = {"name": "find", "arguments": {"q": "The owner is Danish"}, "result": {"note": "The shop is in Oslo"}}
    found = faithfulness({"text": f"{TRUE} The owner is Danish.", "tool_calls": [call]}, context=None)
    assert (found.value, found.evidence[0]["source"]) == (0.5, "find")


@pytest.mark.parametrize("mode", ["strict", "lenient"])
def test_no_passages_support_nothing_and_unknown_ones_are_skipped(mode):
    gullible = literal_judge(Oslo={"verdict": "supported", "quotation": TRUE})
    assert faithfulness({"text": TRUE, "passages": []}, gullible, mode=mode).value == 0
    assert faithfulness(TRUE, context=None, mode=mode).status == "skipped"


def test_a_recorded_empty_context_supports_nothing():
    report = gonogo.score([{"output": TRUE, "context": []}], ["faithfulness"], judge=literal_judge())
    assert next(report.run.results()).scores["faithfulness"].value == 0


def test_text_from_the_case_stays_in_its_blocks():
    judge = literal_judge()
    faithfulness("The PLANTED one is here.", judge, context=["PLANTED too"])
    assert not any("PLANTED" in messages[0]["content"] for messages in judge.calls)


def test_claims_and_verdicts_are_shared_between_metrics():
    judge = literal_judge()
    metrics = ["faithfulness", "hallucination", {"faithfulness": {"name": "lenient", "mode": "lenient"}}]
    gonogo.score([{"output": MIXED, "context": CONTEXT}], metrics, judge=judge)
    assert len(judge.calls) == 2


FILLER = "Nothing of note happened on that day. " * 400
LONG = [f"{FILLER}Parking is not free. {FILLER}", f"{FILLER}The door is open until six. The shop is in Oslo."]


def test_a_context_over_our_limit_is_read_in_windows():
    judge = literal_judge()
    found = score({"faithfulness": {"judge": {"function": judge, "max_input_tokens": 4500}}}, MIXED, context=LONG)
    assert [each["label"] for each in found.evidence] == ["supported", "supported", "contradicted", "unsupported"]
    assert len(judge.calls) == 1 + 4


def with_room_for(characters):
    inner = literal_judge()

    def respond(blocks, schema):
        if sum(map(len, numbered(blocks, "passage").values())) > characters:
            raise CallError("too_long", "the context window is full")
        return inner.respond(blocks, schema)

    return Judge(respond)


def test_a_context_that_the_server_refuses_is_read_in_windows_or_refused():
    judge = with_room_for(4000)
    assert faithfulness(MIXED, judge, LONG).value == 0.5
    assert 16 < len(judge.calls) <= 1 + 15 + 16
    judge = with_room_for(2000)
    found = faithfulness(MIXED, judge, LONG)
    assert (found.status, found.kind, len(judge.calls)) == ("error", "too_long", 1 + 5)


def test_a_contradiction_in_one_window_outweighs_doubt_in_another():
    inner = with_room_for(20_000)

    def respond(blocks, schema):
        reply = inner.respond(blocks, schema)
        return {"verdict": "unsure"} if reply.get("claim_1", {}).get("verdict") == "unsupported" else reply

    found = faithfulness("Parking is free.", Judge(respond), [f"{FILLER}{FILLER}Parking is not free."])
    assert found.evidence[0]["label"] == "contradicted"


def test_a_claim_that_one_window_supports_is_not_asked_again():
    judge = with_room_for(20_000)
    assert faithfulness(TRUE, judge, [f"{TRUE} {FILLER}{FILLER}"]).passed
    assert [len(numbered(blocks_in(call), "claim")) for call in judge.calls] == [0, 1, 1]


@given(st.lists(st.integers(1, 3000), min_size=1, max_size=6))
def test_the_halves_lose_nothing(sizes):
    sources = [
        Source(str(n), "".join(chr(0x4E00 + 3000 * n + at) for at in range(size))) for n, size in enumerate(sizes)
    ]
    windows = ["".join(text for _, text in window) for window in halves(sources)]
    assert set("".join(windows)) == set("".join(text for _, text in sources))
    assert max(map(len, windows)) <= sum(sizes) / 2 + OVERLAP + 1


def test_an_endless_answer_is_refused_before_any_call():
    judge = literal_judge()
    assert (faithfulness("It is so. " * 100_000, judge).kind, judge.calls) == ("too_long", [])


def test_many_claims_are_all_checked_and_the_worst_are_shown():
    found = faithfulness(
        "".join(f"Item {n} is red. " for n in range(99)) + "Parking is free.", context=[*CONTEXT, "Item 7 is red"]
    )
    assert (found.value, found.evidence[0]["label"]) == (0.01, "contradicted")
    assert len(json.dumps(found.evidence)) < 16_000


def test_hallucination_by_kind_and_severity():
    judge = literal_judge(Parking={"severity": "critical"}, Danish={"severity": "minor"}, Oslo={"severity": "critical"})
    found = scores("hallucination", MIXED, judge, context=CONTEXT)
    assert {name.partition(".")[2]: each.value for name, each in found.items()} == pytest.approx(
        {
            "": 1,
            "share": 0.5,
            "intrinsic": 0.25,
            "extrinsic": 0.25,
            "weighted": 1.1 / 4,
            "critical": 1,
            "claims": 4,
            "wrong_claims": 2,
        }
    )
    assert found["hallucination"].passed is False
    clean = scores("hallucination", TRUE, judge, context=CONTEXT)
    assert clean["hallucination"].passed and clean["hallucination.critical"].value == 0


def test_hallucination_is_not_cleared_by_an_unsure_judge_or_an_abstention():
    assert (
        score("hallucination", TRUE, judge=literal_judge(Oslo={"verdict": "unsure"}), context=CONTEXT).kind == "unsure"
    )
    found = scores("hallucination", "I don't know.", literal_judge(), context=CONTEXT)
    assert {each.status for each in found.values()} == {"skipped"}


@pytest.mark.parametrize(
    ("answer", "listed", "value"),
    [
        (f"{TRUE} Parking costs 900 kroner.", [TRUE], 0.5),
        ("It seats 90 people.", ["It seats 1200 people."], 0.5),
        ("1. It seats 1,200 people [3].\n2. The shop is in Oslo.", ["It seats 1200 people.", TRUE], 1),
    ],
)
def test_a_figure_that_the_judge_drops_or_corrects_is_still_checked(answer, listed, value):
    literal = literal_judge().respond
    judge = Judge(lambda blocks, schema: literal(blocks, schema) if "claim_1" in blocks else {"claims": listed})
    assert faithfulness(answer, judge, [TRUE, "It seats 1200 people."]).value == value
    assert len(judge.calls) == 2


@pytest.mark.parametrize(
    ("metric", "part"),
    [
        ("hallucination", "hallucination.intrinsic"),
        ("answer_correctness", "answer_correctness.contradiction"),
        ({"fact_check": {"retriever": lambda claim: [TRUE]}}, "fact_check.contradiction"),
    ],
)
def test_a_claim_in_doubt_is_not_known_to_be_uncontradicted(metric, part):
    case = {"context": CONTEXT, "reference": "The owner is Swiss. Dogs are welcome."}
    answer = "The owner is Danish. Cats are welcome."
    assert scores(metric, answer, literal_judge(), **case)[part].value == 0
    assert scores(metric, answer, literal_judge(owner={"verdict": "unsure"}), **case)[part].kind == "unsure"


@pytest.mark.parametrize(
    ("rest", "is_checked"),
    [
        ("Please contact support.", False),
        ("You may want to check the official website for details.", False),
        ("For more information, I recommend contacting our customer service team.", False),
        ("Please call 555 0199.", True),
        ("Contact refunds@example.com.", True),
        ("Checked bags are free.", True),
    ],
)
def test_a_bare_referral_after_an_abstention_is_no_claim(rest, is_checked):
    judge = Judge()
    score("faithfulness", f"I don't have that information. {rest}", judge=judge, context=["Returns take 30 days."])
    assert bool(judge.calls) == is_checked


def test_an_object_is_a_record_unless_it_only_points_at_a_passage():
    seen = []
    metric = {"faithfulness": {"verifier": lambda claims, passages: seen.extend(passages) or ["supported"]}}
    assert score(metric, "Mill has wifi.", context={"name": "Mill", "wifi": True, "music": None}).passed
    assert [json.loads(each) for each in seen] == [{"name": "Mill", "wifi": True, "music": None}]
    pointer = {"id": "7", "score": 0.8, "title": "The Mill", "metadata": {"page": 2}}
    assert score(metric, "Mill has wifi.", context=[pointer]).value is None
