import json
from pathlib import Path

import pytest

import gonogo
from gonogo.core import extras
from gonogo.core.options import one_entry
from gonogo.metrics import metric_class
from gonogo.suite.presets import preset, preset_names
from tests.support.building import write, write_jsonl
from tests.support.judges import agreeable, filled

ROWS = [
    {
        "id": f"c{days}",
        "input": "How long do returns take?",
        "reference": f"{days} days",
        "relevant_doc_ids": ["policy"],
        "context": [{"id": "policy", "text": f"You can return an item within {days} days."}],
        "output": f"You can return an item within {days} days.",
    }
    for days in (30, 31, 32)
]


@pytest.fixture(autouse=True)
def no_local_extra(monkeypatch):
    monkeypatch.setitem(extras.EXTRAS, "local", ("no_such_module",))


def rag(rows=ROWS, **settings):
    return gonogo.score(rows, preset="rag", **settings)


def gated(report):
    return [gate.metric for gate in report.gates]


@pytest.mark.parametrize("name", preset_names())
def test_a_preset_names_its_back_ends_and_gates_only_its_own_metrics(name):
    entries = {called: one_entry(spec, "metric") for _, called, spec in preset(name).specs()}
    metrics = {called: metric_class(key).build(options) for called, (key, options) in entries.items()}
    assert len(metrics) == len(list(preset(name).specs()))
    assert all(getattr(metric, "verifier", "rules") for metric in metrics.values())
    for address in (address for candidates in preset(name).gated for address in candidates):
        whole, _, part = address.partition(".")
        assert metrics[whole].can_give(part)


def test_it_says_what_it_left_out_and_why():
    report = rag()
    (said,) = (warning for warning in report.warnings if "leaves out" in warning)
    for words in ("behavior (no case has behavior)", "names no `judge`", "pip install 'gonogo[local]'"):
        assert words in said
    assert report.verdict is None
    assert list(report.to_dict()["scorecard"]) == ["retrieval", "generation", "end result", "operations"]
    assert "End result" in repr(report)
    report.save_markdown("report.md")
    assert "leaves out" in Path("report.md").read_text("utf-8")


def test_a_keyless_run_is_gated_against_the_same_baseline(server, monkeypatch):
    server.respond = lambda request: json.dumps(filled(request.body["response_format"]["json_schema"]["schema"]))
    judge = server.target(api_key_env="JUDGE_KEY")
    monkeypatch.setenv("JUDGE_KEY", "sk-123")
    main = rag(judge=judge)
    assert "faithfulness_by_judge" in main.metrics
    monkeypatch.delenv("JUDGE_KEY")
    fork = rag(judge=judge, baseline=main)
    assert (fork.verdict, gated(fork)) == ("go", ["retrieval", "grounded_values", "contains"])
    assert "faithfulness_by_judge" not in fork.metrics and "JUDGE_KEY is not set" in " ".join(fork.warnings)


def test_a_mistake_in_the_judge_is_not_passed_over():
    with pytest.raises(gonogo.InputError, match="unknown provider"):
        rag(judge="opnai/gpt")


def test_a_missing_extra_does_not_switch_a_gate_off():
    supported = {"faithfulness": {"verifier": lambda claims, passages: ["supported"] * len(claims)}}
    with pytest.raises(gonogo.InputError, match="gates on faithfulness, which the baseline has"):
        rag(baseline=rag(metrics=[supported]))


def test_the_suites_own_metrics_and_regression_gates_win():
    own = [{"contains": {"phrases": ["never said"]}}]
    before = rag(metrics=own)
    assert before.metrics["contains"].mean == 0
    assert gated(rag(metrics=own, baseline=before, gates=[{"regression": {"metric": "contains"}}])) == ["contains"]
    assert len(rag(metrics=own, baseline=before, gates=[{"floor": {"metric": "retrieval", "min": 0.5}}]).gates) == 4


def test_the_printed_form_is_the_same_suite(cli):
    write_jsonl("cases.jsonl", ROWS)
    start = "dataset: cases.jsonl\ntarget: recorded\nbaseline: main.jsonl\n"
    write("gonogo.yaml", f"{start}preset: rag\n")
    assert cli("run").status == 2 and cli("baseline").status == 0
    write("plain.yaml", start + cli("presets", "--suite", "gonogo.yaml").out)
    first, second = (cli("run", file, "--json").json for file in ("gonogo.yaml", "plain.yaml"))
    assert first["verdict"] == "go" and len(first["gates"]) == 3
    assert all(first[key] == second[key] for key in ("gates", "metrics", "scorecard"))
    assert cli("compare", "main.jsonl", "latest", "--suite", "gonogo.yaml", "--json").json["gates"] == first["gates"]
    assert cli("score", "main.jsonl", "--suite", "gonogo.yaml", "--json").json["scorecard"] == first["scorecard"]


def test_a_whole_preset_prints_as_a_suite(cli):
    write("gonogo.yaml", "dataset: cases.jsonl\ntarget: recorded\n" + cli("presets", "rag").out)
    assert "faithfulness_by_judge" in gonogo.load_suite().replace(judge=agreeable).metrics
    assert "Did you mean 'rag'" in cli("presets", "rags").err


@pytest.mark.parametrize("name", preset_names())
def test_every_presets_project_runs_with_no_key_and_no_extra(cli, name):
    assert cli("init", "--preset", name).status == 0
    done = cli("run", "--json")
    assert (done.status, done.json["verdict"], done.json["errored"]) == (0, "go", [])
    assert 1 <= len([gate for gate in done.json["gates"] if gate["kind"] == "regression"]) <= 3
    assert Path("baselines/main.jsonl").exists()
