"""Model APIs, and what all the calls of a run share."""

from gonogo.core.registry import Registry

PROVIDERS = Registry(
    "provider",
    {
        "openai": "gonogo.providers.openai:OpenAIChat",
        "openai-responses": "gonogo.providers.responses:OpenAIResponses",
        "azure": "gonogo.providers.azure:Azure",
        "anthropic": "gonogo.providers.anthropic:Anthropic",
        "gemini": "gonogo.providers.compatible:Gemini",
        "openrouter": "gonogo.providers.compatible:OpenRouter",
        "ollama": "gonogo.providers.compatible:Ollama",
        "vllm": "gonogo.providers.compatible:Vllm",
        "llamacpp": "gonogo.providers.compatible:LlamaCpp",
        "llama.cpp": "gonogo.providers.compatible:LlamaCpp",
        "pydantic-ai": "gonogo.providers.bridge:Bridge",
    },
)
