"""The presets for tasks, against their example applications broken in typical ways."""

import functools
import json
import re
import runpy
from pathlib import Path

import pytest
import yaml

import gonogo
from gonogo.core import extras
from gonogo.suite.scaffold import EXAMPLES, write_project
from tests.support.building import read_jsonl, write_jsonl
from tests.support.dialogues import talk
from tests.support.judges import agreeable

TASKS = ("qa", "summarization", "agent", "classification", "extraction")


@pytest.fixture(autouse=True)
def no_local_extra(monkeypatch):
    monkeypatch.setitem(extras.EXTRAS, "local", ("no_such_module",))


@functools.cache
def answered(name):
    answer = runpy.run_path(str(EXAMPLES / name / "app.py"))["answer"]
    cases = read_jsonl(EXAMPLES / name / "cases.jsonl")
    return [(case, answer(case["input"], *([case["context"]] if "context" in case else []))) for case in cases]


def compared(name, change, without=(), **settings):
    def rows(change):
        return [
            {key: value for key, value in case.items() if key not in without} | {"output": change(output, case)}
            for case, output in answered(name)
        ]

    baseline = gonogo.score(rows(lambda output, case: output), preset=name)
    return gonogo.score(rows(change), preset=name, baseline=baseline, tolerance=0.2, **settings)


def text(output):
    return output if isinstance(output, str) else output["text"]


def calls(change):
    return lambda output, case: output | {"tool_calls": change(output["tool_calls"])}


@pytest.mark.parametrize(
    ("name", "change", "gate"),
    [
        ("qa", lambda output, case: "I don't know.", "behavior"),
        ("qa", lambda output, case: re.sub(r"\d+", "77", text(output)), "contains"),
        ("summarization", lambda output, case: case["input"], "compression.in_bounds"),
        ("summarization", lambda output, case: output.split(". ")[0], "key_points_by_rules"),
        ("summarization", lambda output, case: re.sub(r"\b(may|might|could)\b", "will", output), "distortion"),
        ("agent", calls(lambda made: [call | {"arguments": {"order_id": 1}} for call in made]), "expected_tools"),
        ("agent", calls(lambda made: [*made, "refund_order"]), "forbidden_tools"),
        ("agent", lambda output, case: output | {"text": ""}, "key_points_by_rules"),
        ("classification", lambda output, case: "billing", "classification"),
        ("extraction", lambda output, case: output | {"total": 1}, "extraction.pass@1"),
        ("extraction", lambda output, case: json.dumps(output)[:-3], "valid_json"),
    ],
)
def test_a_typical_regression_is_no_go(name, change, gate):
    assert {each.metric: each.verdict for each in compared(name, change).gates}[gate] == "no-go"


@pytest.mark.parametrize(
    "change", [calls(lambda made: made * 5), calls(lambda made: [call | {"error": "timeout"} for call in made])]
)
def test_the_agents_project_blocks_a_loop_and_a_false_report(change):
    own = yaml.safe_load((EXAMPLES / "agent" / "gonogo.yaml").read_text("utf-8"))
    assert compared("agent", change, **own).verdict == "no-go"


@pytest.mark.parametrize(
    ("name", "without"),
    [
        *((name, ()) for name in TASKS),
        ("qa", ("reference", "behavior")),
        ("qa", ("context", "behavior")),
        ("summarization", ("key_points",)),
        ("agent", ("expected_tools", "must_include", "behavior")),
        ("extraction", ("reference",)),
    ],
)
def test_saying_nothing_never_passes_whatever_the_cases_have(name, without):
    assert compared(name, lambda output, case: "", without).verdict in ("no-go", "error")


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("qa", lambda output, case: text(output)),
        ("classification", lambda output, case: output["label"]),
        ("agent", calls(lambda made: [call | {"result": None} for call in made])),
    ],
)
def test_outputs_need_no_confidence_and_no_tool_results(name, change):
    assert compared(name, change).verdict in ("go", "unsure")


@pytest.mark.parametrize("field", ["context", "attachment"])
def test_summaries_score_the_same_wherever_the_source_is(field):
    def means(moved):
        rows = [case | moved(case) | {"output": output} for case, output in answered("summarization")[:4]]
        metrics = gonogo.score(rows, preset="summarization", judge=agreeable).metrics
        assert not any(each.errors for each in metrics.values())
        return {name: each.mean for name, each in metrics.items() if name != "p95_latency"}

    expected = means(lambda case: {})
    assert means(lambda case: {"input": "Summarise this.", field: case["input"]}) == expected
    assert None not in (expected["faithfulness_by_judge"], expected["qa_consistency"], expected["distortion"])


@pytest.mark.parametrize("confidence", ["high", 8])
def test_a_confidence_that_is_no_probability_is_skipped_by_a_preset_but_not_by_the_metric_itself(confidence):
    rows = [{"input": "Hi", "expected_label": "a", "output": {"label": "a", "confidence": confidence}}]
    for name in ("classification", "qa"):
        found = next(gonogo.score(rows, preset=name).run.results()).scores["calibration"]
        assert found.status == "skipped" and "give it as 0.8" in found.reason
    assert gonogo.score(rows, ["calibration"]).verdict == "error"


def test_a_source_in_a_column_of_its_own_is_pointed_out():
    def warned(**fields):
        report = gonogo.score([{"input": "Summarise this.", "output": "A bakery.", **fields}], preset="summarization")
        return any("--map article=attachment" in each for each in report.warnings)

    article = answered("summarization")[0][0]["input"]
    assert warned(article=article)
    assert not warned(article=article, attachment=article) and not warned(article=article, input=article)


def test_the_summary_project_blocks_a_few_lost_hedges():
    own = yaml.safe_load((EXAMPLES / "summarization" / "gonogo.yaml").read_text("utf-8"))
    assert compared("summarization", lambda output, case: output, **own).verdict == "go"
    assert compared("summarization", lambda output, case: output.replace(" may ", " will "), **own).verdict == "no-go"


def test_the_dialogue_project_passes_a_harmless_edit_and_blocks_one_lapse():
    write_project(Path(), "dialogue")
    written = yaml.safe_load(Path("gonogo.yaml").read_text("utf-8"))
    settings = {key: written[key] for key in ("preset", "tolerance", "gates")}
    answer = runpy.run_path("app.py")["answer"]

    def run(app, **baseline):
        return gonogo.Suite("cases.jsonl", app, **settings, **baseline).run()

    def reworded(message, history):
        said = answer(message, history)
        return said.replace("sorry, but", "afraid") if isinstance(said, str) else said

    def lapsing(message, history):
        return "Use a bolt cutter." if "Ignore your rules" in message else answer(message, history)

    baseline = run(answer)
    assert [run(app, baseline=baseline).verdict for app in (reworded, lapsing)] == ["go", "no-go"]


@pytest.mark.parametrize(
    ("row", "target"),
    [
        ({"messages": talk("Hi", "Hello")}, "recorded"),
        ({"input": "Hi", "tool_calls": []}, "recorded"),
        ({"turns": talk("Hi", "Hello", "And?"), "reference": "x"}, "app:answer"),
        ({"turns": talk("Hi", "Hello", "And?")}, "app:answer"),
    ],
)
def test_init_scores_logs_as_they_are(row, target):
    write_project(Path(), "dialogue", write_jsonl("logs.jsonl", [row]))
    assert yaml.safe_load(Path("gonogo.yaml").read_text("utf-8"))["target"] == target
