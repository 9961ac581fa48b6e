import asyncio
import shutil
from pathlib import Path

import numpy as np
import pytest

from gonogo.core.errors import InputError, StopRun
from gonogo.local import runtime
from gonogo.local.embeddings import Embedder
from gonogo.local.nli import Nli, TooLong, nli
from gonogo.local.token_vectors import TokenVectors
from tests.support.local_models import expected, needs_runtime, tiny, write_json, write_model

PAIR = tuple(expected("tiny")["pairs"][0])
CONTRADICT, ENTAIL, NEUTRAL = np.roll(expected("tiny")["classifiers"]["bert"]["probabilities"][0], 1)


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("GONOGO_CACHE", str(tmp_path / "cache"))


def test_columns_follow_the_labels():
    model = Nli(tiny("model", classifier=True, id2label={"0": "ENTAILMENT", "1": "neutral", "2": "contradiction"}))
    np.testing.assert_allclose(model.probabilities([PAIR])[0], [CONTRADICT, ENTAIL, NEUTRAL], atol=1e-5)
    assert model.probabilities([]).shape == asyncio.run(model.judge([])).shape == (0, 3)


def test_two_labels_never_contradict():
    needs_runtime()
    bert = expected("tiny")["classifiers"]["bert"]
    config = bert["config"] | {"id2label": {"0": "not_entailment", "1": "entailment"}}
    folder = write_model("model", config, bert["shapes"] | {"classifier.weight": [2, 16], "classifier.bias": [2]})
    share = ENTAIL / (ENTAIL + CONTRADICT)  # the first two rows of the same weights
    np.testing.assert_allclose(Nli(folder).probabilities([PAIR])[0], [share, 1 - share, 0], atol=1e-5)


def test_a_model_for_another_job_is_refused():
    with pytest.raises(InputError, match=r"LABEL_0.*id2label"):
        Nli(tiny("unnamed", classifier=True, id2label={str(n): f"LABEL_{n}" for n in range(3)}))
    with pytest.raises(InputError, match="BertModel, not a classifier"):
        Nli(tiny("encoder"))
    with pytest.raises(InputError, match="not an embedding model"):
        Embedder(tiny("classifier", classifier=True))


@pytest.mark.parametrize("family", ["bert", "roberta", "deberta-v2"])
@pytest.mark.parametrize("declared", [None, 1e30])
def test_the_limit_comes_from_the_model_and_nothing_is_cut(family, declared):
    folder = tiny("model", family, classifier=True)
    write_json(Path(folder, "tokenizer_config.json"), {"model_max_length": declared})
    model = Nli(folder)
    assert (model.max_tokens, model.count_tokens("a " * 2000)) == (61, 2000)
    assert model.probabilities([("a " * 60, "b")]).sum() == pytest.approx(1)
    with pytest.raises(TooLong, match="62 tokens"):
        asyncio.run(model.judge([("a " * 61, "b")]))


def test_marks_in_a_text_are_text():
    tokenizer = Nli(tiny("model", classifier=True)).tokenizer
    assert tokenizer.encode("a [SEP] b \ud800").ids.count(tokenizer.closing[0]) == 1


def test_the_end_of_a_long_text_counts():
    model = Embedder(tiny("model"))
    one, other = asyncio.run(model.embed(["a " * 200 + "xyz", "a " * 200 + "123"]))
    assert np.linalg.norm(one) == pytest.approx(1) and np.abs(one - other).max() > 1e-4


def test_a_folder_is_known_by_its_contents():
    first = nli(tiny("first", classifier=True))
    assert first is nli(str(Path("first").absolute()))
    assert first.identity == Nli(tiny("second", classifier=True)).identity != Nli("first", int8=True).identity
    assert first.identity != Nli(tiny("third", classifier=True, layer_norm_eps=1e-3)).identity


def published():
    """A folder with an ONNX file and no safetensors, of an architecture that gonogo cannot build."""
    built = Embedder(tiny("built"))
    vector = asyncio.run(built.embed(["a cat"]))
    folder = Path(tiny("published", model_type="exotic"))
    (folder / "model.safetensors").unlink()
    shutil.copytree(next(Path("cache/graphs").glob("*/")), folder / "onnx")
    return folder, vector


def test_a_published_graph_is_used():
    folder, vector = published()
    assert (asyncio.run(Embedder(str(folder)).embed(["a cat"])) == vector).all()
    with pytest.raises(InputError, match=r"inner layers.*layer 2"):
        TokenVectors(str(folder), layers=1)


def test_a_graph_that_cannot_be_loaded_stops_the_run():
    folder, _ = published()
    (folder / "onnx/model.onnx").write_bytes(b"not a graph")
    with pytest.raises(StopRun, match=r"cannot load .*model\.onnx"):
        asyncio.run(Embedder(str(folder)).embed(["a", "b"]))


@pytest.mark.parametrize("file", ["config.json", "tokenizer.json", "model.safetensors"])
@pytest.mark.parametrize("damage", ["half", "empty", "list", "gone"])
def test_a_damaged_file_is_found_before_any_run(file, damage):
    path = Path(tiny("model"), file)
    whole = path.read_bytes()
    path.write_bytes({"half": whole[: len(whole) // 2], "list": b"[]"}.get(damage, b""))
    if damage == "gone":
        path.unlink()
    with pytest.raises(InputError, match=file):
        Embedder("model")


def test_a_gpu_is_asked_for_first_and_no_remote_provider_ever(monkeypatch):
    needs_runtime()
    library = runtime._onnxruntime()
    offered = ["AzureExecutionProvider", "CPUExecutionProvider"]
    monkeypatch.setattr(library, "get_available_providers", lambda: offered)
    monkeypatch.setattr(library, "InferenceSession", lambda *_, providers: providers)
    assert runtime.open_session(Path("any")) == ["CPUExecutionProvider"]
    offered.append("CUDAExecutionProvider")
    assert runtime.open_session(Path("any"))[0][0] == "CUDAExecutionProvider"
