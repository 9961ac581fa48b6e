import asyncio
import base64

import numpy as np
import pytest
from openai.types import CreateEmbeddingResponse, EmbeddingCreateParams
from pydantic import TypeAdapter

from gonogo.core.errors import CallError, InputError, StopRun
from gonogo.core.output import Output
from gonogo.core.run import Judging
from gonogo.providers.calls import Calls
from gonogo.providers.embeddings import Embeddings
from gonogo.providers.model import ModelOptions
from gonogo.providers.spend import Spend
from tests.support.chat_server import refusal
from tests.support.llama import llama_server


class Kept(dict):
    async def reply(self, key):
        return Output.model_validate_json(self[key]) if key in self else None

    def keep_reply(self, key, output):
        self[key] = output.model_dump_json()


def vectors(request, of=lambda text: [len(text), 1.0]):
    """In reverse order, which the API allows."""
    data = [{"object": "embedding", "index": i, "embedding": of(text)} for i, text in enumerate(request.body["input"])]
    usage = {"prompt_tokens": 10 * len(data), "total_tokens": 10 * len(data)}
    return {"object": "list", "model": "e-1", "data": data[::-1], "usage": usage}


def embed(url, texts, kept=None, cap=None, cache=True, **options):
    embeddings = Embeddings(ModelOptions(**{"model": "openai/in-house-1", "base_url": url, **options}))
    replies = []

    async def call():
        calls = Calls(Kept() if kept is None else kept, Spend(cap), timeout=60, concurrency=1, cache=cache)
        try:
            return await embeddings.embed(texts, calls, replies.append)
        finally:
            await calls.close()

    found, used = asyncio.run(call()), Judging()
    for reply in replies:
        used = used.after(reply)
    return found, used


def unit(*numbers):
    return np.array(numbers) / np.linalg.norm(numbers)


def test_vectors_are_of_unit_length_and_ordered_by_index_and_the_traffic_fits_the_sdks_types(server):
    server.respond = vectors
    found, _ = embed(server.url, ["a", "abc", "a", "ab"], params={"dimensions": 2})
    assert np.allclose(found, [unit(1, 1), unit(3, 1), unit(1, 1), unit(2, 1)])
    (request,) = server.requests
    assert request.path == "/v1/embeddings"
    assert request.body == {"model": "in-house-1", "input": ["a", "abc", "ab"], "dimensions": 2}
    TypeAdapter(EmbeddingCreateParams).validate_python(request.body)
    CreateEmbeddingResponse.model_validate(vectors(request))


def test_base64_vectors_and_a_missing_first_index(server):
    encoded = base64.b64encode(np.array([3, 4], "<f4").tobytes()).decode()
    server.respond = lambda request: {"data": [{"embedding": encoded}, {"index": 1, "embedding": [0, 2]}]}
    found, used = embed(server.url, ["a", "b"], price={"input": 1, "output": 0})
    assert np.allclose(found, [[0.6, 0.8], [0, 1]])
    assert used.spent is None


def test_each_text_is_paid_for_once(server):
    server.respond, kept, price = vectors, Kept(), {"input": 2, "output": 0}
    first, used = embed(server.url, ["a", "ab"], kept, price=price)
    assert (used.calls, used.cached, used.tokens, used.spent, used.models) == (1, 0, 20, 40e-6, ["e-1"])
    second, used = embed(server.url, ["abc", "ab", "a"], kept, price=price)
    assert server.requests[-1].body["input"] == ["abc"]
    assert (used.calls, used.cached, used.spent) == (1, 1, 20e-6)
    assert (second[:0:-1] == first).all()
    for change in ({"cache": False}, {"model": "openai/other"}, {"params": {"dimensions": 2}}):
        assert embed(server.url, ["a"], kept, **change)[1].calls == 1


def test_a_known_model_has_its_list_price(server):
    server.respond = vectors
    assert embed(server.url, ["a"], model="openai/text-embedding-3-small")[1].spent == pytest.approx(10 * 0.02e-6)


def test_requests_stay_within_the_limits(server):
    server.respond = vectors
    assert embed(server.url, [f"t{i}" for i in range(250)])[0].shape == (250, 2)
    embed(server.url, [f"{i:04}" * 8000 for i in range(13)])
    assert [len(request.body["input"]) for request in server.requests] == [100, 100, 50, 12, 1]
    assert len(embed(server.url, [])[0]) == 0


def test_the_spend_cap_stops_it_and_what_was_paid_for_is_kept(server):
    server.respond, kept = vectors, Kept()
    with pytest.raises(StopRun, match="cost limit"):
        embed(server.url, [f"t{i}" for i in range(300)], kept, cap=0.0025, price={"input": 1, "output": 0})
    assert (len(server.requests), len(kept)) == (2, 200)


@pytest.mark.parametrize(("text", "kind"), [(" \n", "rejected"), ("word " * 7000, "too_long")])
def test_a_text_that_has_no_vector_is_not_sent(server, text, kind):
    with pytest.raises(CallError) as caught:
        embed(server.url, ["fine", text])
    assert (caught.value.kind, server.requests) == (kind, [])


@pytest.mark.parametrize(
    "data",
    [
        [[1, 0]],
        [[1, 0], [1, 0], [1, 0]],
        [[1, 0], [1]],
        [[1, 0], [0, 0]],
        [[1, 0], [None, 1]],
        [[], []],
        [[[1, 0]], [[1, 0]]],
        [1, 2],
        ["not base64", "!"],
    ],
)
def test_a_reply_without_one_good_vector_for_each_text_is_an_error(server, data):
    server.respond, kept = lambda request: {"data": [{"index": i, "embedding": v} for i, v in enumerate(data)]}, Kept()
    with pytest.raises(CallError, match="the embeddings of openai/in-house-1") as caught:
        embed(server.url, ["a", "b"], kept, retries=0)
    assert (caught.value.kind, kept) == ("bad_reply", {})


def test_a_model_that_changed_under_the_cache_is_an_error(server):
    server.respond, kept = vectors, Kept()
    embed(server.url, ["a"], kept)
    server.respond = lambda request: vectors(request, lambda text: [1, 2, 3])
    with pytest.raises(CallError, match="--no-cache"):
        embed(server.url, ["a", "b"], kept)


def test_the_key_is_sent_and_masked_and_an_unknown_price_is_refused(server, monkeypatch):
    monkeypatch.setenv("MINE", "sk-embed-12345678")
    server.respond = lambda request: refusal(400, message=request.headers["Authorization"])
    with pytest.raises(CallError, match=r"Bearer \[masked"):
        embed(server.url, ["a"], api_key_env="MINE")
    embeddings = Embeddings(ModelOptions(**server.target(api_key_env="MINE")))
    assert embeddings.secrets() == ["sk-embed-12345678"]
    with pytest.raises(InputError, match="price of openai/in-house-1 is unknown"):
        embeddings.check_priced()


def test_llama_cpp_puts_a_paraphrase_nearer_than_another_subject():
    texts = ["The cat sleeps on the sofa.", "Interest rates rose by two percent.", "A cat is sleeping on the couch."]
    with llama_server() as llama:
        found, used = embed(llama.base_url, texts)
        alone, _ = embed(llama.base_url, texts[1:2])
    assert found.shape == (3, 576)
    assert np.allclose(np.linalg.norm(found, axis=1), 1)
    assert found[0] @ found[2] > found[0] @ found[1]
    assert (found @ alone[0]).argmax() == 1
    assert used.tokens > 15
