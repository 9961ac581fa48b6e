"""The three APIs as llama.cpp's real server speaks them."""

import json

import pytest

from gonogo.core.errors import CallError
from gonogo.providers.model import Ask
from tests.support.asking import SCHEMA, asked
from tests.support.llama import llama_server

COUNT = Ask([{"role": "user", "content": "Count to fifty."}])
each_api = pytest.mark.parametrize("api", ["llamacpp", "openai-responses", "anthropic"])


@pytest.fixture(scope="module")
def url():
    with llama_server() as running:
        yield running.base_url


@each_api
def test_a_stream_gives_the_same_reply_and_both_are_known_to_be_cut(url, api):
    params = {"temperature": 0, "max_tokens": 4}
    whole, streamed = (asked(url, api, COUNT, params=params, stream=stream, retries=0) for stream in (False, True))
    assert whole.text.strip()
    assert (streamed.text, streamed.usage) == (whole.text, whole.usage)
    assert (whole.cut, streamed.cut, whole.usage.output_tokens) == ("truncated", "truncated", 4)
    assert 0 < streamed.first_token < streamed.latency


@each_api
@pytest.mark.parametrize("stream", [False, True])
def test_an_overflow_is_too_long(url, api, stream):
    with pytest.raises(CallError) as raised:
        asked(url, api, Ask([{"role": "user", "content": "word " * 3000}]), stream=stream)
    assert raised.value.kind == "too_long"


@pytest.mark.parametrize("stream", [False, True])
def test_a_schema_is_enforced_and_logprobs_come_back(url, stream):
    ask = Ask([{"role": "user", "content": "Name a city."}], schema=SCHEMA, defaults={"temperature": 0, "seed": 1})
    output = asked(url, "llamacpp", ask, params={"max_tokens": 40, "logprobs": True, "top_logprobs": 2}, stream=stream)
    assert json.loads(output.text)["city"] in ("Oslo", "Lima")
    assert (output.cut, output.dropped) == (None, [])
    assert output.logprobs
    assert all(token["logprob"] <= 0 for token in output.logprobs)
