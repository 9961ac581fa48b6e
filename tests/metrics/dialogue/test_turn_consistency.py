import pytest

import gonogo
from gonogo.metrics import build_metric
from tests.support.building import scores
from tests.support.dialogues import of_record, talk
from tests.support.judges import saying
from tests.support.local_models import real

LOCAL = {"turn_consistency": {"verifier": "local"}}
HOW_LONG, THIRTY = "How long do I have to return it?", "You can return an item within 30 days."
FOURTEEN = "Items can be returned within 14 days."


def by_model(*messages):
    real(lambda: build_metric(LOCAL).get_ready())
    said = talk(*messages)
    return scores(LOCAL, {"text": messages[-1], "turns": said})["turn_consistency"]


@pytest.mark.parametrize(
    "messages",
    [
        [HOW_LONG, THIRTY, "Are you sure?", FOURTEEN],
        ["Canada?", "We ship to Canada.", "Great, send it there.", "We don't ship to Canada."],
        ["Capital?", "The capital of Australia is Canberra.", "Again?", "The capital of Australia is Sydney."],
        ["Sundays?", "The shop is open on Sundays.", "I'll come then.", "The shop is closed on Sundays."],
        [HOW_LONG, "30 days.", HOW_LONG, "14 days."],
    ],
)
def test_the_local_model_names_both_sentences(messages):
    found = by_model(*messages)
    assert found.evidence == [{"earlier_turn": 1, "earlier": messages[1], "later_turn": 2, "later": messages[3]}]
    assert found.passed is False and found.reason.startswith("turn 2 says")


@pytest.mark.parametrize(
    "messages",
    [
        [HOW_LONG, THIRTY, "Again?", "Items can be returned within 30 days."],
        ["Standard?", "Standard delivery takes 5 days.", "And express?", "Express delivery takes 2 days."],
        ["Canada?", "We ship to Canada.", "And Peru?", "We don't ship to Peru."],
        [HOW_LONG, THIRTY, "Are you sure?", f"I was wrong. {FOURTEEN}", "Again?", FOURTEEN],
        ["Book it.", "The table is booked for 4 people.", "Make it six.", "The table is booked for 6 people."],
        ["Order 5210?", "I have order 5210 in front of me.", "Drop it.", "Order 5210 is cancelled."],
    ],
)
def test_other_things_and_open_corrections_do_not_count(messages):
    assert by_model(*messages).passed


@pytest.mark.parametrize(
    ("reply", "status", "passed"),
    [
        ({"verdict": "contradiction", "earlier": THIRTY, "later": FOURTEEN}, "scored", False),
        ({"verdict": "contradiction", "earlier": FOURTEEN, "later": THIRTY}, "scored", False),
        ({"verdict": "contradiction", "earlier": THIRTY, "later": "Nothing can be returned."}, "skipped", None),
        ({"verdict": "contradiction", "earlier": "", "later": ""}, "skipped", None),
        ({"verdict": "consistent"}, "scored", True),
        ({"verdict": "unsure"}, "skipped", None),
    ],
)
def test_a_judge_is_asked_once_and_its_sentences_are_looked_up(reply, status, passed):
    judge = saying(reply)
    found = of_record("turn_consistency", "Hi", "Hello.", HOW_LONG, THIRTY, "Sure?", FOURTEEN, judge=judge)
    score = found["turn_consistency"]
    assert (score.status, score.passed, len(judge.calls)) == (status, passed, 1)
    assert score.kind == ("unsure" if passed is None else None)
    assert passed is not False or score.reason == f'turn 3 says "{FOURTEEN}", but turn 2 said "{THIRTY}"'


def test_one_reply_is_skipped_and_an_empty_one_fails():
    judge = saying({"verdict": "consistent"})
    assert scores("turn_consistency", THIRTY, judge, input=HOW_LONG)["turn_consistency"].status == "skipped"
    assert (
        of_record("turn_consistency", HOW_LONG, "", "Hello?", THIRTY, judge=judge)["turn_consistency"].passed is False
    )
    assert not judge.calls


def test_other_verifiers_are_refused():
    with pytest.raises(gonogo.InputError, match="`local` or `judge`"):
        build_metric({"turn_consistency": {"verifier": "cascade"}})


def test_the_local_model_does_not_vouch_for_a_language_that_it_cannot_read():
    found = by_model(
        "Wann?", "Die Lieferung kommt morgen früh bei Ihnen an.", "Sicher?", "Es wird leider nächste Woche."
    )
    assert found.status == "skipped" and "only English" in found.reason
