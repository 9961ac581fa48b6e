"""With tiny models that know nothing. tests/local/test_real_models.py checks the figures."""

import subprocess
import sys
from pathlib import Path

import pytest

import gonogo
from gonogo.core import extras
from gonogo.core.errors import InputError
from gonogo.metrics import build_metric
from tests.support.building import score, scores, write
from tests.support.local_models import expected, needs_runtime, tiny, write_model
from tests.support.odd_text import PIECES

LONG = " ".join(f"Order {number} left on day {number * 7}." for number in range(12))


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("GONOGO_CACHE", str(tmp_path / "cache"))


def similarity(mode="cosine", **options):
    needs_runtime()
    if mode == "cross_encoder":
        bert = expected("tiny")["classifiers"]["bert"]
        shapes = bert["shapes"] | {"classifier.weight": [1, 16], "classifier.bias": [1]}
        model = write_model("model", bert["config"] | {"id2label": {"0": "LABEL_0"}}, shapes)
    else:
        model = tiny("model")
    return {"similarity": {"model": model, "mode": mode, **options}}


def test_the_best_reference_counts():
    found = score(similarity(threshold=1), "a cat", reference=["the dog", "A cat", "42"])
    assert (found.value, found.passed) == (1, True) and '"A cat"' in found.reason
    assert score(similarity(), "a cat", reference="the dog").value < 1


@pytest.mark.parametrize(("mode", "worst"), [("cosine", -1), ("cross_encoder", 0)])
@pytest.mark.parametrize("output", ["", " \n"])
def test_an_empty_output_gets_the_worst_score(mode, worst, output):
    found = score(similarity(mode), output, reference="a cat")
    assert (found.value, found.passed) == (worst, False)


def test_texts_that_are_all_unknown_tokens_are_not_called_equal():
    assert "multilingual" in score(similarity(), "下雨", reference="晴天").reason
    assert score(similarity("support"), "下雨", context=["晴天"]).status == "skipped"
    assert score(similarity(), "下雨", reference=["晴天", "sun"]).value < 1


def test_a_long_text_is_compared_by_sentence_to_its_end():
    assert score(similarity(), LONG, reference=LONG).value == 1
    added = score(similarity(), f"{LONG} Zebras fly.", reference=LONG)
    assert added.value < 1 and "sentence by sentence" in added.reason and '"Zebras fly." in the output' in added.reason
    assert added.evidence["output"][0]["sentence"] == "Zebras fly."
    assert score(similarity(), LONG, reference=f"{LONG} Zebras fly.").value == added.value
    assert score(similarity(), f"{LONG} {LONG} Zebras fly.", reference=LONG).value == added.value


def test_by_sentence_ignores_the_order():
    texts = {"output": "Cats sit. Dogs run.", "reference": "Dogs run. Cats sit."}
    assert score(similarity(), **texts).value < 1 == score(similarity(by_sentence=True), **texts).value


def test_a_cross_encoder_reads_long_texts_in_pieces():
    found = score(similarity("cross_encoder"), LONG + " and" * 50 + "x" * 90, reference=LONG)
    assert 0 < found.value < 1 and "sentence by sentence" in found.reason


def test_support_reads_passages_and_tool_results_and_needs_no_reference():
    calls = [{"name": "find", "result": {"text": "It is red."}}]
    output = {"text": "# Cars\nIt is red. Cars go. Anything else?", "passages": ["Cars go."], "tool_calls": calls}
    assert score(similarity("support"), output, context=["Other."]).value == 1
    found = scores(similarity("support"), "Cars go. Zebras fly.", context=["Cars go."])
    assert found["similarity"].value == pytest.approx((1 + found["similarity.weakest"].value) / 2, abs=1e-6)
    assert found["similarity"].value < 1
    assert score(similarity("support"), "Cars go.").status == "skipped"
    assert score(similarity("support"), {"text": "Cars go.", "passages": []}, context=["Cars go."]).passed is False


@pytest.mark.parametrize("mode", ["cosine", "cross_encoder", "support"])
def test_odd_and_huge_texts(mode):
    metric = build_metric(similarity(mode))
    for text in [*PIECES, *(piece * 150 for piece in PIECES)]:
        assert score(metric, text, reference=["a cat", text], context=["a cat", text]).status != "error", text
    for text in ["a" * 2**21, " ".join(f"No {number}." for number in range(3000)).replace(". ", ".\n")]:
        found = score(metric, text, reference="a cat", context=["a cat"])
        assert found.status == "error" and "the limit is" in found.reason


def test_a_case_may_not_name_a_model():
    needs_runtime()
    with pytest.raises(InputError, match="can only be set in the suite"):
        gonogo.score([{"output": "a", "reference": "a", "metrics": [{"similarity": {"model": "a/b"}}]}], [])


def test_runs_compare_only_under_one_model_wherever_it_lies(cli):
    write("rows.jsonl", '{"output": "a cat", "reference": "the dog"}')
    tiny("first"), tiny("moved"), tiny("other", layer_norm_eps=0.1)
    assert cli("score", "rows.jsonl", "-m", "similarity:model=first", "--out", "base.jsonl").status == 0
    assert (
        cli("score", "rows.jsonl", "-m", "similarity:model=moved", "--baseline=base.jsonl", "--json").json["verdict"]
        == "go"
    )
    assert cli("score", "rows.jsonl", "-m", "similarity:model=other", "--baseline=base.jsonl").status == 2


def test_a_folder_is_relative_to_the_suite():
    tiny("suite/model")
    assert "folder@" in build_metric({"similarity": {"model": "model"}}, Path("suite")).info().version


def test_building_a_metric_or_the_schema_loads_nothing():
    needs_runtime()
    code = """if True:
        import sys
        from gonogo.metrics import build_metric
        from gonogo.suite.schema import suite_schema
        build_metric({"similarity": {"model": "acme/absent"}}), build_metric("bertscore"), suite_schema()
        print([name for name in ("onnxruntime", "onnx", "tokenizers", "huggingface_hub") if name in sys.modules])
    """
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"


def test_without_the_extra_it_says_how_to_install_it(monkeypatch):
    monkeypatch.setattr("gonogo.core.extras.installed", lambda extra: False)
    with pytest.raises(InputError, match=r"gonogo\[local\]"):
        build_metric("similarity")


def test_a_providers_embeddings_need_no_extra(server, monkeypatch):
    monkeypatch.setitem(extras.EXTRAS, "local", ("no_such_module",))

    def respond(request):
        vectors = [[3, 4] if "month" in text else [1, 0] for text in request.body["input"]]
        data = [{"index": index, "embedding": vector} for index, vector in enumerate(vectors)]
        return {"data": data, "model": "e-1", "usage": {"prompt_tokens": 5, "total_tokens": 5}}

    server.respond = respond
    metric = {"similarity": {"embeddings": server.target()}}
    rows = [{"id": "short", "reference": "30 days", "output": "A month"}]
    rows += [{"id": "long", "reference": "30 days", "output": "It is a month. " * 200}]
    report = gonogo.score(rows, [metric])
    long, short = (result.scores["similarity"] for result in report.run.results())
    assert (long.value, short.value) == pytest.approx((0.6, 0.6)) and "sentence by sentence" in long.reason
    assert report.run.info.judging.calls == len(server.requests) > 0
    assert server.url not in report.run.info.model_dump_json()
    assert gonogo.score(rows, [metric]).run.info.judging.calls == 0
