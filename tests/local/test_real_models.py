"""The default models, against the reference libraries' recorded values and people's scores."""

import asyncio

import numpy as np
import pytest

from gonogo.local.cross_encoder import STSB, cross_encoder
from gonogo.local.embeddings import MINILM, embedder
from gonogo.local.nli import CONTRADICT, ENTAIL, SMALL, Nli, nli
from gonogo.local.token_vectors import token_vectors
from gonogo.metrics.meaning.bertscore import ROBERTA
from tests.support.building import read_jsonl, score, scores, write_jsonl
from tests.support.components import data_folder
from tests.support.local_models import expected, real

NLI_PAIRS = [tuple(pair) for pair in expected("nli")["pairs"]]


def test_nli_equals_transformers():
    found = real(lambda: Nli(SMALL, int8=False)).probabilities(NLI_PAIRS)
    np.testing.assert_allclose(found, expected("nli")["probabilities"], atol=1e-4)


def test_nli_as_it_is_shipped_is_close_and_repeatable():
    model = real(nli, SMALL)
    pairs = NLI_PAIRS + [(f"You have {days} days.", "You have 30 days.") for days in range(25, 35)]
    together = asyncio.run(model.judge(pairs))
    assert together[:2].argmax(axis=1).tolist() == [ENTAIL, CONTRADICT]
    np.testing.assert_allclose(together[: len(NLI_PAIRS)], expected("nli")["probabilities"], atol=0.05)
    alone = Nli(SMALL)
    assert (together == np.concatenate([alone.probabilities([pair]) for pair in pairs])).all()


@pytest.mark.parametrize(("mode", "model"), [("cosine", (embedder, MINILM)), ("cross_encoder", (cross_encoder, STSB))])
def test_similarity_equals_sentence_transformers(mode, model):
    real(*model)
    pairs = expected("similarity")["pairs"]
    found = [score({"similarity": {"mode": mode}}, output, reference=reference).value for reference, output in pairs]
    np.testing.assert_allclose(found, expected("similarity")[mode], atol=1e-4)


@pytest.mark.parametrize(
    ("way", "options"),
    [("plain", {}), ("idf", {"idf": "idf.jsonl"}), ("rescaled", {"rescale": True}), ("two_references", {})],
)
def test_bertscore_equals_bert_score(way, options):
    real(token_vectors, ROBERTA, 10)
    pairs = expected("bertscore")["pairs"]
    write_jsonl("idf.jsonl", [{"input": "q", "reference": each} for each, _ in pairs])
    for (reference, output), theirs in zip(pairs, expected("bertscore")[way], strict=True):
        references = [reference, pairs[0][0]] if way == "two_references" else reference
        found = scores({"bertscore": options}, output, reference=references)
        ours = [found[f"bertscore{part}"].value for part in (".precision", ".recall", "")]
        np.testing.assert_allclose(ours, theirs, atol=1e-4)


def test_english_models_do_not_call_all_thai_alike():
    real(embedder, MINILM), real(token_vectors, ROBERTA, 10)
    for metric in ("similarity", "bertscore"):
        assert score(metric, "ฝนตกหนัก", reference="วันนี้อากาศดี").status == "skipped"
        assert score(metric, "Thanks!", reference="Danke schön 👍👍").status == "scored"


def test_support_finds_the_sentence_that_the_context_lacks():
    real(embedder, MINILM)
    context = ["Items can be returned within 30 days. Refunds go to the original card."]
    output = "We refund the card that you paid with. Penguins live in Antarctica."
    found = scores({"similarity": {"mode": "support"}}, output, context=context)
    penguins, refund = found["similarity"].evidence
    assert "Penguins" in found["similarity"].reason and found["similarity.weakest"].value < 0.2
    assert (
        refund["closest"] == "Refunds go to the original card." and refund["similarity"] > 0.6 > penguins["similarity"]
    )


def test_similarity_ranks_sentences_as_people_do():
    from scipy.stats import spearmanr

    rows = read_jsonl(data_folder() / "similarity_stsb.jsonl")
    model = real(embedder, MINILM)
    first, second = (asyncio.run(model.embed([row[key] for row in rows])) for key in ("sentence_1", "sentence_2"))
    assert spearmanr((first * second).sum(axis=1), [row["score"] for row in rows]).statistic >= 0.8
