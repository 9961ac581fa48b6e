"""The graphs that gonogo builds, against transformers on the same tiny models."""

import asyncio
import random
from pathlib import Path

import numpy as np
import pytest

from gonogo.core.errors import InputError
from gonogo.local.embeddings import Embedder
from gonogo.local.family import FAMILIES
from gonogo.local.nli import Nli
from gonogo.local.token_vectors import TokenVectors
from tests.support.local_models import expected, needs_runtime, tiny, with_pooling, write_json

TINY = expected("tiny")
PAIRS = [tuple(pair) for pair in TINY["pairs"]]


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("GONOGO_CACHE", str(tmp_path / "cache"))


@pytest.mark.parametrize("family", FAMILIES)
def test_a_classifier_equals_transformers(family):
    found = Nli(tiny("model", family, classifier=True)).probabilities(PAIRS)
    np.testing.assert_allclose(found, TINY["classifiers"][family]["probabilities"], atol=1e-5)


@pytest.mark.parametrize("layer", [0, 1, 2])
@pytest.mark.parametrize("family", FAMILIES)
def test_each_layer_equals_transformers(family, layer):
    model = TokenVectors(tiny("model", family), layers=layer)
    tokens, _ = asyncio.run(model.vectors(model.ids(" ".join(PAIRS[1]))))
    np.testing.assert_allclose(tokens[-1], TINY["encoders"][family]["last_token"][layer], atol=1e-5)


@pytest.mark.parametrize("dtype", ["F16", "BF16"])
def test_weights_in_half_precision(dtype):
    found = Nli(tiny("model", classifier=True, dtype=dtype)).probabilities(PAIRS)
    np.testing.assert_allclose(found, TINY["classifiers"]["bert"]["probabilities"], atol=1e-5)


@pytest.mark.parametrize("pooling", TINY["poolings"])
def test_pooling_equals_sentence_transformers(pooling):
    model = Embedder(with_pooling(tiny("model"), {f"pooling_mode_{pooling}": True, "pooling_mode_other": False}))
    np.testing.assert_allclose(asyncio.run(model.embed([PAIRS[1][0]]))[0], TINY["poolings"][pooling], atol=1e-5)


def test_the_newer_way_to_name_a_pooling_and_a_default_prompt():
    folder = with_pooling(tiny("model"), {"pooling_mode": "cls"}, "Normalize")
    write_json(
        Path(folder, "config_sentence_transformers.json"), {"prompts": {"q": "the "}, "default_prompt_name": "q"}
    )
    found = asyncio.run(Embedder(folder).embed([PAIRS[1][0].removeprefix("the ")]))[0]
    np.testing.assert_allclose(found, TINY["poolings"]["cls_token"], atol=1e-5)


def test_a_step_that_would_be_ignored_is_refused():
    with pytest.raises(InputError, match="Dense step"):
        Embedder(with_pooling(tiny("dense"), {"pooling_mode": "mean"}, "Dense"))
    with pytest.raises(InputError, match=r"cls\+mean"):
        Embedder(with_pooling(tiny("both"), {"pooling_mode": ["cls", "mean"]}))


@pytest.mark.parametrize(
    ("family", "settings", "said"),
    [
        ("bert", {"model_type": "mpnet"}, "architecture is 'mpnet'"),
        ("bert", {"hidden_act": "relu"}, "hidden_act"),
        ("bert", {"position_embedding_type": "relative_key"}, "position_embedding_type"),
        ("deberta-v2", {"conv_kernel_size": 3}, "conv_kernel_size"),
        ("deberta-v2", {"pos_att_type": "c2p"}, "pos_att_type"),
    ],
)
def test_another_architecture_is_told_how_to_export(family, settings, said):
    with pytest.raises(InputError, match=f"{said}.*optimum-cli export onnx --task feature-extraction"):
        Embedder(tiny("model", family, **settings))


@pytest.mark.parametrize("int8", [False, True])
@pytest.mark.parametrize("family", ["bert", "deberta-v2"])
def test_a_result_is_the_same_to_the_bit_in_any_batch(family, int8):
    letters = random.Random(0)
    pairs = [tuple("".join(letters.choices("abcdef ", k=letters.randint(0, 25))) for _ in "ab") for _ in range(60)]
    folder = tiny("model", family, classifier=True)
    alone = Nli(folder, int8=int8)
    together = Nli(folder, int8=int8).probabilities(pairs)
    assert (together == np.concatenate([alone.probabilities([pair]) for pair in pairs])).all()
    assert (0 < np.abs(together - Nli(folder, int8=False).probabilities(pairs)).max() < 0.02) == int8


def test_int8_sums_fit_sixteen_bits():
    needs_runtime()
    from gonogo.local.graph import as_int8

    weight = np.random.default_rng(0).normal(size=(500, 64)) + np.linspace(-3, 3, 500)[:, None]
    integers, steps = as_int8(weight)
    assert 255 * np.abs(integers.reshape(-1, 2).astype(int).sum(axis=1)).max() < 2**15
    assert (np.abs(integers * steps[:, None] - weight) <= steps[:, None] * 0.5001).all()
