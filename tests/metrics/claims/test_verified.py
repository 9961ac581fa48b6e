import pytest

import gonogo
from gonogo.core.errors import InputError
from gonogo.metrics import build_metric
from tests.support.building import score, scores, write, write_jsonl
from tests.support.claims import literal_judge

ANSWER, CONTEXT = "The shop is in Oslo. It is big.", ["The shop is in Oslo."]


def by_the_letter(claims, passages):
    return ["supported" if any(claim in each for each in passages) else "unsupported" for claim in claims]


def test_the_judge_is_the_default_where_there_is_one():
    judge = literal_judge()
    rows = [{"output": ANSWER, "context": CONTEXT}]
    chosen, defaulted = (
        gonogo.score(rows, [{"faithfulness": options}], judge=judge).run.info.metrics["faithfulness"]
        for options in ({"verifier": "judge"}, {})
    )
    assert chosen == defaulted
    assert (chosen.method, chosen.options) == ("judge", {"verifier": "judge"})


def test_a_verifier_of_ones_own(cli):
    write(
        "mine.py",
        "def verify(claims, passages, question):\n    return [{'label': 'contradicted', 'reason': question}]\n",
    )
    write_jsonl("rows.jsonl", [{"input": "Why?", "output": "It is big.", "context": CONTEXT}])
    finished = cli("score", "rows.jsonl", "-m", "faithfulness:verifier=mine:verify", "--json")
    assert finished.json["metrics"]["faithfulness"]["mean"] == 0
    assert score({"faithfulness": {"verifier": by_the_letter}}, ANSWER, context=CONTEXT).value == 0.5
    assert score({"equivalence": {"verifier": by_the_letter}}, ANSWER, reference=["No.", "It is big."]).passed


def test_severity_is_skipped_for_clean_answers_too_if_the_verifier_gives_none():
    found = scores({"hallucination": {"verifier": by_the_letter}}, CONTEXT[0], context=CONTEXT)
    assert (found["hallucination"].value, found["hallucination.critical"].status) == (0, "skipped")


@pytest.mark.parametrize(
    "returned",
    [None, [], ["supported"], ["supported", "fine"], [True, True], [{"label": "supported", "probability": 2}] * 2],
)
def test_findings_that_cannot_be_used_are_an_error(returned):
    found = score({"faithfulness": {"verifier": lambda claims, passages: returned}}, ANSWER, context=CONTEXT)
    assert (found.status, found.kind) == ("error", "verifier")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"verifier": "locl"}, "Did you mean 'local'"),
        ({"verifier": ["local"]}, "there is no verifier"),
        ({"verifier": "nowhere:verify"}, "no module 'nowhere'"),
        ({"verifier": "judge", "model": "a/b"}, "a judge goes in `judge`"),
        ({"verifier": "local", "judge": "openai/x"}, "choose `cascade`"),
        ({"model": "../nowhere"}, "no model folder"),
    ],
)
def test_options_that_do_not_fit(options, message):
    with pytest.raises(InputError, match=message):
        build_metric({"faithfulness": options})


@pytest.mark.parametrize(
    "spec",
    [{"faithfulness": {"verifier": "a:b"}}, {"faithfulness": {"model": "a/b"}}, {"fact_check": {"retriever": "a:b"}}],
)
def test_a_case_cannot_name_code_or_a_model(spec):
    with pytest.raises(InputError, match="can only be set in the suite"):
        gonogo.score([{"output": ANSWER, "metrics": [spec]}], [])


@pytest.mark.parametrize(
    ("verifier", "message"),
    [
        (None, "needs a judge, or the `local` extra"),
        ("local", r"gonogo\[local\]"),
        ("judge", "needs a judge"),
        ("cascade", "needs a judge"),
    ],
)
def test_what_is_missing_is_named_before_the_run(monkeypatch, verifier, message):
    monkeypatch.setattr("gonogo.core.extras.installed", lambda extra: False)
    with pytest.raises(InputError, match=message):
        gonogo.score([{"output": ANSWER, "context": CONTEXT}], [{"faithfulness": {"verifier": verifier}}])
