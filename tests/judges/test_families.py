import pytest

from gonogo.judges.families import shared_family


@pytest.mark.parametrize(
    ("one", "other", "family"),
    [
        ("openai/gpt-5.2", "azure/o4-mini", "GPT"),
        ("anthropic/claude-haiku-4-5", "openrouter/anthropic/claude-opus-4", "Claude"),
        ("ollama/llama3.2:3b", "vllm/meta-llama/Meta-Llama-3-70B", "Llama"),
        ("openai/in-house-1", "openai/in-house-1", "in-house-1"),
        ("openai/in-house-1", "openai/judge-a", None),
        ("ollama/qwen3", "ollama/dolphin", None),
        ("openai/gpt-5.2", "openai/llama-3", None),
    ],
)
def test_kinship_goes_by_the_model_and_not_by_who_serves_it(one, other, family):
    assert shared_family(one, other) == family
