"""The presets for tasks, against their example applications broken in typical ways."""

import functools
import json
import re
import runpy

import pytest
import yaml

import gonogo
from gonogo.core import extras
from gonogo.suite.scaffold import EXAMPLES
from tests.support.building import read_jsonl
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
