import pytest

import gonogo
from gonogo.metrics import build_metric
from tests.support.building import score, scores
from tests.support.claims import literal_judge
from tests.support.judges import blocks_in

TEXT = "The shop is open. It has 12 staff. The roof is new."
EVERYWHERE = {"faithfulness": {"source": ["context", "attachment", "input"]}}
CASES = [
    {"input": "Summarise this.", "context": [TEXT]},
    {"input": "Summarise this.", "attachment": TEXT},
    {"input": TEXT},
]


@pytest.mark.parametrize("case", CASES)
def test_the_source_may_be_in_any_of_three_fields(case):
    assert score("compression", "The shop is open.", **case).value == pytest.approx(4 / 12)
    assert score("distortion", "It has 12 staff.", **case).passed
    assert not score("distortion", "It has 19 staff.", **case).passed
    assert score(EVERYWHERE, "The shop is open. The cafe is shut.", judge=literal_judge(), **case).value == 0.5


@pytest.mark.parametrize(
    "case",
    [
        {"input": {"title": "News", "article": TEXT}},
        {"input": [{"role": "user", "content": "Is it open?"}, {"role": "assistant", "content": TEXT}]},
        {"input": "Summarise.", "attachment": {"name": "a.txt", "text": TEXT * 3}},
    ],
)
def test_a_source_may_be_an_object_or_a_conversation(case):
    assert score(EVERYWHERE, "The shop is open.", judge=literal_judge(), **case).passed


def test_the_instruction_is_no_evidence_and_the_source_is_no_question():
    assert not score(
        EVERYWHERE, "The cafe is shut.", judge=literal_judge(), input="The cafe is shut?", attachment=TEXT
    ).passed
    judge = literal_judge()
    score(EVERYWHERE, "The shop is open.", judge=judge, input=TEXT)
    assert not any("question" in blocks_in(call) for call in judge.calls)


def test_what_the_application_fetched_comes_before_the_input():
    output = {"text": "The shop is open.", "passages": [TEXT]}
    assert score("compression", output, input="Summarise ticket 7.").value == pytest.approx(4 / 12)
    assert score({"compression": {"source": "input"}}, output, input="Summarise ticket 7.").value > 1


@pytest.mark.parametrize("pointer", ["docs/Annual report.pdf", "https://example.com/a", {"path": "a.pdf", "pages": 3}])
def test_the_name_of_a_file_is_not_taken_for_its_text(pointer):
    found = score("distortion", "It has 12 staff.", input="Summarise this.", attachment=pointer)
    assert found.status == "skipped" and "points to a file" in found.reason


def test_without_the_option_faithfulness_is_as_it_was():
    assert score("faithfulness", "The shop is open.", judge=literal_judge(), input=TEXT).status == "skipped"
    assert "source" not in build_metric({"faithfulness": {"verifier": "judge"}}).info().options


def test_a_case_without_the_named_field_is_ruled_out_beforehand():
    metric = build_metric({"hallucination": {"source": ["attachment", "context"]}})
    assert metric.lacks(gonogo.Case(input="Why?")) == "the case has no context or attachment"


def test_too_long_a_source_is_an_error():
    assert {each.kind for each in scores("compression", "Short.", input="a " * 1_000_001).values()} == {"too_long"}
