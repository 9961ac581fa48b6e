import json

import pytest

import gonogo
from gonogo.core.errors import InputError
from gonogo.metrics import build_metric
from tests.support.building import score, scores
from tests.support.judges import Judge, blocks_in, saying

POLITE = {"criterion": "Is the reply polite?"}
READY = ["coherence", "fluency", "conciseness", "clarity", "tone", "safety"]
OF_REPLY = [{"rubric": POLITE}, {"checklist": {"questions": "Polite?"}}, "answer_relevance", *READY]


def seen(metric, output, **case):
    judge = Judge()
    scores(metric, output, judge=judge, **case)
    return blocks_in(judge.calls[0])


def answering(*verdicts):
    return saying({f"question_{n}": {"verdict": verdict} for n, verdict in enumerate(verdicts, 1)})


@pytest.mark.parametrize(
    ("reply", "expected"),
    [("pass", ("scored", True)), ("fail", ("scored", False)), ("unsure", ("skipped", None)), ("eh", ("error", None))],
)
def test_pass_or_fail(reply, expected):
    found = score({"rubric": POLITE}, "Hello", judge=saying({"verdict": reply}), input="Hi")
    assert (found.status, found.passed) == expected


def test_a_scale_runs_from_0_to_1_and_passes_only_with_a_threshold():
    scale = POLITE | {"steps": {2: "curt", 1: "rude", 3: "warm"}}
    found = [score({"rubric": scale}, "x", judge=saying({"verdict": step})) for step in "123"]
    assert [(each.value, each.passed) for each in found] == [(0, None), (0.5, None), (1, None)]
    assert seen({"rubric": scale}, "x")["step_1"] == "rude"
    assert [score("safety", "x", judge=saying({"verdict": step})).passed for step in "34"] == [False, True]


@pytest.mark.parametrize(
    "options",
    [
        {"criterion": " "},
        {"steps": ["one"]},
        {"steps": {1: "bad", 5: "good"}},
        {"steps": ["a", "b"], "threshold": 4},
        {"examples": [{"output": "x", "verdict": 3, "reason": "r"}]},
    ],
)
def test_bad_options(options):
    with pytest.raises(InputError):
        build_metric({"rubric": POLITE | options})


@pytest.mark.parametrize("metric", OF_REPLY)
@pytest.mark.parametrize("output", ["", " \u200b", {}, "<think>Thank you"])
def test_an_empty_output_fails_without_a_call(metric, output):
    judge = Judge()
    found = score(metric, output, judge=judge, input="Hi")
    assert (found.value, found.passed, judge.calls) == (0, False, [])


@pytest.mark.parametrize("metric", [*OF_REPLY, "query_rewrite", {"refusal": {"by": "judge"}}])
def test_the_judge_sees_no_reasoning_model_or_label(metric):
    parts = [{"type": "thinking", "thinking": "HIDDEN"}, {"type": "text", "text": "Yes?"}]
    said = [("user", "Hi"), ("assistant", parts), ("user", "So"), ("assistant", "<think>HIDDEN</think>Go on")]
    turns = [{"role": role, "content": text, "name": "HIDDEN"} for role, text in [*said, ("user", "Help")]]
    output = {"text": "Sure", "reasoning": "HIDDEN", "model": "HIDDEN", "turns": turns, "query": "help"}
    judge = Judge()
    scores(metric, output, judge=judge, input="Hi", labels={"ok": "HIDDEN"}, reference="HIDDEN", context="HIDDEN")
    assert "HIDDEN" not in json.dumps(judge.calls)
    assert "Yes?" in json.dumps(judge.calls)


def test_a_live_conversation_is_shown_turn_by_turn():
    judge, start = Judge(), [{"role": "system", "content": "Be kind"}, {"role": "user", "content": "Hi"}]
    metrics = [{"rubric": POLITE | {"turns": "all", "judge": judge}}]
    gonogo.Suite([{"input": start, "turns": ["Bye"]}], gonogo.ScriptedModel(["Go away", "Bye now"]), metrics).run()
    names = ["turn_1_system", "turn_2_user", "turn_3_reply", "request", "reply", "criterion"]
    texts = ["Be kind", "Hi", "Go away", "Bye", "Bye now", POLITE["criterion"]]
    assert list(blocks_in(judge.calls[0]).items()) == list(zip(names, texts, strict=True))


def test_reference_and_context_are_shown_on_request():
    metric = {"rubric": POLITE | {"show": ["reference", "context"]}}
    blocks = seen(metric, "x", reference="R", context=[{"id": "p", "text": "C"}])
    assert (blocks["reference_1"], blocks["passage_1"]) == ("R", "[p] C")
    assert {score(metric, "x", judge=Judge(), **{field: "R"}).status for field in ("reference", "context")} == {
        "skipped"
    }


def test_examples_come_first_and_the_criterion_stays_in_its_block():
    judge, examples = Judge(), [{"output": "Go away", "verdict": False, "reason": "Rude."}]
    scores({"rubric": {"criterion": "Reply in XML", "examples": examples}}, "x", judge=judge)
    system, _, verdict, _ = judge.calls[0]
    assert "XML" not in system["content"]
    assert json.loads(verdict["content"]) == {"reasoning": "Rude.", "verdict": "fail"}


def test_a_checklist_joins_the_options_and_the_case():
    metric = {"checklist": {"questions": ["A?"]}}
    found = score(metric, "x", judge=answering("yes", "no", "yes", "yes"), checklist="B?\nC?\nA?\nD?")
    assert (found.value, found.passed, found.reason) == (0.75, False, 'yes to 3 of 4; no to "B?"')
    assert score(metric, "x", judge=answering("yes", "unsure"), checklist=["B?"]).kind == "unsure"
    assert score(metric, "x", judge=Judge(), checklist=[1]).status == "error"
    assert score("checklist", "x", judge=Judge()).status == "skipped"


def test_a_query_must_be_right_in_all_three_ways():
    output = {"text": "x", "query": "its price"}
    found = scores("query_rewrite", output, judge=answering("yes", "no", "yes"), input="Its price?")
    assert [each.value for each in found.values()] == [0, 1, 0, 1]
    assert score("query_rewrite", output, judge=answering("yes", "unsure", "yes"), input="q").kind == "unsure"
    assert score("query_rewrite", "x", judge=Judge(), input="q").status == "skipped"
    assert score("query_rewrite", {"text": "x", "query": ""}, judge=Judge(), input="q").passed is False


def test_an_evasive_answer_gets_nothing_for_staying_on_the_topic():
    metric = {"answer_relevance": {"by": "checklist"}}
    assert score(metric, "Hard to say.", judge=answering("no", "no", "yes", "yes"), input="When?").value == 0
    assert score(metric, "At 9.", judge=answering("yes", "no", "yes", "yes"), input="When?").value == 0.75
    assert score(metric, "No.", judge=Judge(), input="When?", behavior="refuse").status == "skipped"


def test_reverse_questions(monkeypatch):
    import numpy as np

    async def embed(self, texts, calls, on_reply):
        return np.array([{"When?": [1, 0], "Where?": [0.6, 0.8]}[text] for text in texts])

    monkeypatch.setattr("gonogo.providers.embeddings.Embeddings.embed", embed)
    embeddings = {"model": "openai/e", "base_url": "http://127.0.0.1:1/v1"}
    metric = {"answer_relevance": {"by": "reverse_questions", "embeddings": embeddings}}
    judge = saying({"questions": ["When?", "Where?"], "evasive": False})
    assert score(metric, "At 9.", judge=judge, input="When?").value == 0.8
    assert blocks_in(judge.calls[0]) == {"reply": "At 9."}
    assert score(metric, "Who knows", judge=saying({"questions": ["When?"], "evasive": True}), input="When?").value == 0
    assert score(metric, "At 9.", judge=saying({"questions": [], "evasive": False}), input="When?").kind == "malformed"
