import json
from pathlib import Path

import pytest
import yaml

import gonogo
from gonogo.metrics import build_metric
from tests.support.building import score
from tests.support.claims import literal_judge
from tests.support.components import data_folder
from tests.support.judges import Judge

EXAMPLES = yaml.safe_load(Path(__file__).with_name("examples.yaml").read_text("utf-8"))
HEDGED = "Coffee may be linked to poor sleep."
SOURCE = f"The study had 900 adults. {HEDGED} Refunds are paid in cash unless the order was a gift."
GERMAN = "Kaffee könnte mit schlechtem Schlaf zusammenhängen, wie eine neue Untersuchung zeigt."


def alarms(metric, rows):
    return gonogo.score(rows, [metric]).metrics[metric].mean


@pytest.mark.parametrize("metric", EXAMPLES)
def test_the_rules_on_the_model_written_set(metric):
    faulty, sound = ([{"input": row[0], "output": row[at]} for row in EXAMPLES[metric]] for at in (1, 2))
    assert alarms(metric, faulty) >= 0.6 and alarms(metric, sound) <= 0.1


@pytest.mark.parametrize("metric", EXAMPLES)
def test_few_false_alarms_on_summaries_that_people_found_faithful(metric):
    lines = (data_folder() / "faithfulness_ragtruth_summary.jsonl").read_text("utf-8").splitlines()
    assert alarms(metric, [row for row in map(json.loads, lines) if row["labels"]["faithful"]]) <= 0.04


def test_a_sentence_that_fuses_two_is_compared_with_each():
    source = f"A large study followed 900 adults for a year. {SOURCE}"
    assert score(
        "overstated_certainty", "In a large study that followed 900 adults, coffee causes poor sleep.", input=source
    ).value
    assert score(
        "dropped_caveats", "A large study followed 900 adults, and refunds are paid in cash.", input=source
    ).value


def test_both_sentences_are_named():
    found = score("overstated_certainty", "It had 900 adults. Coffee causes poor sleep.", input=SOURCE)
    assert (found.value, found.passed) == (1, False)
    assert (found.evidence[0]["summary"], found.evidence[0]["source"]) == ("Coffee causes poor sleep.", HEDGED)
    assert "'causes' where the source says 'may be linked'" in found.reason
    found = score("dropped_caveats", "Refunds are paid in cash.", input=SOURCE)
    assert 'leaves out "unless the order was a gift"' in found.reason


@pytest.mark.parametrize("metric", EXAMPLES)
@pytest.mark.parametrize(
    ("source", "summary"),
    [
        (SOURCE, SOURCE),
        (SOURCE, "The study had 900 adults."),
        (SOURCE, "Refunds are paid in cash. Orders that were a gift get a voucher."),
        ("The bank might cut interest rates. Later the bank cut interest rates.", "The bank cut interest rates."),
        ("The driver stopped the bus and asked if anyone was hurt.", "The driver stopped the bus."),
    ],
)
def test_no_alarm(metric, source, summary):
    assert score(metric, summary, input=source).value == 0


@pytest.mark.parametrize("metric", EXAMPLES)
@pytest.mark.parametrize(("source", "summary"), [(SOURCE, ""), (SOURCE, "I can't help with that."), (GERMAN, GERMAN)])
def test_what_the_rules_cannot_read_is_not_called_clean(metric, source, summary):
    assert score(metric, summary, input=source).status == "skipped"


def test_listed_caveats_must_be_there_in_any_language():
    case = {"input": GERMAN, "caveats": ["nur bei Erwachsenen"]}
    assert score("dropped_caveats", f"{GERMAN} Das gilt nur bei Erwachsenen.", **case).passed
    for summary in (GERMAN, ""):
        assert "nur bei Erwachsenen" in score("dropped_caveats", summary, **case).reason


@pytest.mark.parametrize(
    ("metric", "verdict"), [("overstated_certainty", "overstated"), ("dropped_caveats", "dropped")]
)
def test_by_judge(metric, verdict):
    def asked(**ruling):
        judge = Judge(lambda *_: {"sentence_2": {"reasoning": "No doubt is left.", "verdict": verdict} | ruling})
        found = score({metric: {"by": "judge"}}, "It had 900 adults. Java ruins nights.", judge=judge, input=SOURCE)
        assert len(judge.calls) == 1
        return found

    (fault,) = asked(quotation=HEDGED).evidence
    assert (fault["summary"], fault["source"]) == ("Java ruins nights.", HEDGED)
    assert asked(quotation="Tea may be harmless.").kind == asked(quotation="", verdict="unsure").kind == "unsure"
    assert score({metric: {"by": "judge"}}, GERMAN, judge=Judge(), input=GERMAN).passed


def test_a_judge_checks_the_listed_caveats_too():
    literal = literal_judge()
    judge = Judge(lambda blocks, schema: literal.respond(blocks, schema) if "fact_1" in blocks else {})
    found = score({"dropped_caveats": {"by": "judge"}}, HEDGED, judge=judge, input=SOURCE, caveats="It was small")
    assert 'lacks the caveat "It was small"' in found.reason


def test_a_suites_judge_does_not_change_what_the_rules_are():
    report = gonogo.score([{"input": SOURCE, "output": HEDGED}], ["dropped_caveats"], judge=(judge := Judge()))
    info = report.run.info.metrics["dropped_caveats"]
    assert (info.method, info.judge, judge.calls) == ("rule", None, [])
    with pytest.raises(gonogo.InputError, match="by: judge"):
        build_metric({"dropped_caveats": {"judge": "openai/m"}})
