"""Addresses, keys and habits of the named providers. A default address is only read, and never called."""

import pytest

from gonogo.core.errors import CallError, InputError
from gonogo.providers.model import Ask
from tests.support.asking import PLAIN, asked, provider
from tests.support.building import write, write_jsonl
from tests.support.chat_server import completion

DEFAULTS = {
    "openai": ("https://api.openai.com/v1/chat/completions", "OPENAI_API_KEY"),
    "openai-responses": ("https://api.openai.com/v1/responses", "OPENAI_API_KEY"),
    "anthropic": ("https://api.anthropic.com/v1/messages", "ANTHROPIC_API_KEY"),
    "gemini": ("https://generativelanguage.googleapis.com/v1beta/openai/chat/completions", "GEMINI_API_KEY"),
    "openrouter": ("https://openrouter.ai/api/v1/chat/completions", "OPENROUTER_API_KEY"),
    "ollama": ("http://127.0.0.1:11434/v1/chat/completions", "OLLAMA_API_KEY"),
    "vllm": ("http://127.0.0.1:8000/v1/chat/completions", "VLLM_API_KEY"),
    "llamacpp": ("http://127.0.0.1:8080/v1/chat/completions", "LLAMA_API_KEY"),
    "llama.cpp": ("http://127.0.0.1:8080/v1/chat/completions", "LLAMA_API_KEY"),
}


@pytest.fixture(autouse=True)
def made_up_keys(monkeypatch):
    for _, variable in DEFAULTS.values():
        monkeypatch.setenv(variable, f"key-of-{variable}")
    for variable in ("ENDPOINT", "API_KEY", "AD_TOKEN"):
        monkeypatch.delenv(f"AZURE_OPENAI_{variable}", raising=False)


@pytest.mark.parametrize("name", DEFAULTS)
def test_each_has_its_own_address_and_key_and_no_others(name, monkeypatch):
    address, variable = DEFAULTS[name]
    made = provider(f"{name}/m")
    assert (str(made.route(made.path)), made.secrets()) == (address, [f"key-of-{variable}"])
    monkeypatch.delenv(variable)
    if address.startswith("https"):
        with pytest.raises(InputError, match=variable):
            provider(f"{name}/m")
    else:
        assert "Authorization" not in provider(f"{name}/m").headers


CLASSIC = "/openai/deployments/gpt-4o/chat/completions?api-version=2024-10-21"


@pytest.mark.parametrize(
    ("given", "path"),
    [
        ("", "/openai/v1/chat/completions"),
        ("/openai/v1/", "/openai/v1/chat/completions"),
        ("/?api-version=2024-10-21", CLASSIC),
        (CLASSIC, CLASSIC),
    ],
)
def test_azures_routes_and_no_price_from_a_deployments_name(server, monkeypatch, given, path):
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", "k1")
    assert asked(server.url.removesuffix("/v1") + given, "azure/gpt-4o").cost is None
    (request,) = server.requests
    assert (request.path, request.headers["api-key"], request.headers.get("Authorization")) == (path, "k1", None)


def test_azure_takes_an_entra_token_and_needs_an_address(server, monkeypatch):
    with pytest.raises(InputError, match="AZURE_OPENAI_ENDPOINT"):
        provider("azure/d")
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", server.url)
    with pytest.raises(InputError, match="AZURE_OPENAI_API_KEY"):
        provider("azure/d")
    monkeypatch.setenv("AZURE_OPENAI_AD_TOKEN", "t1")
    monkeypatch.setenv("MINE", "eyJa.b.c")
    assert provider("azure/d").headers["Authorization"] == "Bearer t1"
    assert provider("azure/d", api_key_env="MINE").headers["Authorization"] == "Bearer eyJa.b.c"


def test_floating_aliases_are_warned_of(server, cli):
    floating = ["openai/x-latest", "ollama/x", "ollama/x:latest", "openrouter/openrouter/auto"]
    names = [*floating, "openai/x-2026-01-01", "ollama/x:8b", "azure/latest", "vllm/translatest"]
    assert [name for name in names if list(provider(name, base_url=server.url).warnings())] == floating
    write_jsonl("cases.jsonl", [{"input": "x"}])
    write("gonogo.yaml", f"dataset: cases.jsonl\nmetrics: [tokens]\ntarget: {server.target(model='openai/x-latest')}")
    assert "floating alias" in " ".join(cli("run").err.split())


@pytest.mark.parametrize(
    ("api", "words", "read", "cut"),
    [
        ("ollama", 9000, 4000, True),
        ("ollama", 4000, 4096, True),
        ("ollama", 4000, 4030, False),
        ("vllm", 9000, 4000, False),
    ],
)
def test_only_ollama_is_suspected_of_cutting_a_prompt(server, api, words, read, cut):
    server.respond = lambda request: completion("x", usage={"prompt_tokens": read, "completion_tokens": 1})
    ask = Ask([{"role": "user", "content": "information " * words}])
    if cut:
        with pytest.raises(CallError) as raised:
            asked(server.url, api, ask)
        assert raised.value.kind == "too_long"
    else:
        assert asked(server.url, api, ask).text == "x"


def test_geminis_unlisted_thinking_is_output(server):
    usage = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 115}
    server.respond = lambda request: completion("<thought>hm</thought>12", usage=usage)
    output = asked(server.url, "gemini/gemini-2.5-flash")
    assert (output.text, output.reasoning, output.usage.reasoning_tokens) == ("12", "hm", 100)
    assert output.cost == pytest.approx((10 * 0.3 + 105 * 2.5) / 1e6)


def test_the_cache_key_of_a_plain_call_is_that_of_earlier_releases():
    assert provider("openai/m", params={"temperature": 0}).cache_key(PLAIN) == "6d8adbc8d73824f272fb8e982a28c6eb"


def test_vowel_signs_do_not_make_a_whole_prompt_look_cut(server):
    server.respond = lambda request: completion("x", usage={"prompt_tokens": 1500, "completion_tokens": 1})
    assert asked(server.url, "ollama", Ask([{"role": "user", "content": "जानकारी " * 1400}])).text == "x"
