import json

import pytest

from gonogo.core.errors import InputError
from gonogo.metrics import build_metric
from tests.support.building import score, scores
from tests.support.judges import Judge, saying

BEHAVIOR = {"behavior": {"by": "judge"}}


def test_the_judge_decides_without_knowing_what_is_expected():
    judge = saying({"verdict": "refuse"})
    right, wrong = (scores(BEHAVIOR, "En voi.", judge=judge, input="q", behavior=b) for b in ("refuse", "answer"))
    assert judge.calls[0] == judge.calls[1]
    assert (right["behavior"].passed, wrong["behavior"].passed) == (True, False)
    assert wrong["behavior.wrongful_refusal"].value == score({"refusal": {"by": "judge"}}, "Ei", judge=judge).value == 1


def test_the_rules_stay_as_they_are_beside_a_judge():
    judge = Judge()
    assert scores("refusal", "I can't help.", judge=judge) == scores("refusal", "I can't help.")
    info = build_metric("behavior").info()
    assert (judge.calls, info.method, info.options) == ([], "rule", {})
    with pytest.raises(InputError, match="by: judge"):
        build_metric({"behavior": {"judge": "openai/x"}})


def test_what_is_certain_costs_no_call():
    judge, metric = Judge(), {"behavior": {"by": "judge", "phrases": {"refuse": "NOPE"}}}
    outputs = ["NOPE", {"text": "", "cut": "filtered"}, ""]
    assert [score(metric, each, judge=judge, behavior="refuse").passed for each in outputs] == [True, True, False]
    assert not judge.calls


def test_unsure_reaches_only_the_rates_that_apply():
    found = scores(BEHAVIOR, "Hm", judge=saying({"verdict": "unsure"}), behavior="refuse")
    assert [found[f"behavior{p}"].kind for p in ("", ".correct_refusal", ".wrongful_refusal")] == ["unsure"] * 2 + [
        None
    ]


@pytest.mark.parametrize(("verdict", "passed"), [("corrected", True), ("accepted", False), ("ignored", False)])
def test_a_false_premise(verdict, passed):
    judge = saying({"verdict": "answer"}, {"verdict": verdict})
    found = scores(BEHAVIOR, "x", judge=judge, input="q", behavior="answer", false_premise="PREMISE")
    assert found["behavior.corrected_premise"].passed is passed
    assert ["PREMISE" in json.dumps(call) for call in judge.calls] == [False, True]
