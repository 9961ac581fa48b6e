"""promptfoo's providers as gonogo's models. Settings are copied by name, so that a key never is."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from gonogo.core.errors import InputError
from gonogo.curation.promptfoo.notes import NotCarried, Notes
from gonogo.curation.promptfoo.sources import Node
from gonogo.targets.model import PromptedModel

ECHO = {"command": ["cat"]}
OWN_KEY = "PROVIDER_API_KEY"

_NOT_CHAT = "completion|embedding|assistant|image|realtime|moderation|agents|video|codex|transcription|chatkit"
_PROVIDERS = {
    r"openai:responses:": "openai-responses",
    rf"openai:(?:chat:|(?!{_NOT_CHAT}))": "openai",
    r"anthropic:(?:messages:|(?=claude))": "anthropic",
    r"azure(?:openai)?:chat:": "azure",
    r"google:(?=gemini)": "gemini",
    r"openrouter:": "openrouter",
    r"ollama:(?:chat:|completion:|(?!embeddings?:))": "ollama",
}
_ADDRESSES = {"openai": ("OPENAI_API_BASE_URL", "OPENAI_BASE_URL"), "ollama": ("OLLAMA_BASE_URL",)}
_ADDRESSES |= {"openai-responses": _ADDRESSES["openai"], "anthropic": ("ANTHROPIC_BASE_URL",)}
_SAME_NAME = (
    "temperature",
    "top_p",
    "top_k",
    "max_tokens",
    "max_completion_tokens",
    "max_output_tokens",
    "seed",
    "stop",
)
_SAME_NAME_TOO = ("frequency_penalty", "presence_penalty", "response_format", "reasoning_effort", "thinking")
_PARAMS = {name: name for name in (*_SAME_NAME, *_SAME_NAME_TOO, "tool_choice")}
_PARAMS |= {"maxOutputTokens": "max_tokens", "num_predict": "max_tokens", "topP": "top_p"}
_INSTEAD = {
    r"https?(:|$)": "Describe the service as an `http` target.",
    r"exec:": "Describe the program as a `command` target.",
    r"file://|python:": "Make it a function that takes a case's variables and returns text: `target: module:function`.",
    r"": "Use `openai/NAME` with a `base_url` if it speaks that API, or else `pydantic-ai/PROVIDER:NAME`.",
}


def providers_in(node: Node, folder: Path) -> list[Node]:
    """Each as {id, config}, however it was written."""
    found = []
    for item in (each for listed in node.items() for each in listed.loaded(folder).items()):
        if isinstance(item.value, str):
            item = replace(item, value={"id": item.value})
        elif "id" not in item.mapping() and len(item.value) == 1:
            (name,) = item.value
            inner = item[name]
            is_grader = name == "text"
            item = (
                providers_in(inner, folder)[0]
                if is_grader and inner
                else replace(inner, value=inner.mapping() | {"id": name})
            )
        found.append(item)
    return found


def label_of(provider: Node) -> str:
    """An address may hold a password, and a command a key."""
    return "the provider " + re.sub(r"(?s)^(https?|wss?|exec|webhook):.*", r"\1", str(provider["id"].value))


def model_of(provider: Node, config: Node, notes: Notes) -> dict[str, Any]:
    name = str(provider["id"].value)
    matches = ((re.match(prefix, name), ours) for prefix, ours in _PROVIDERS.items())
    kind, model = next(((ours, name[match.end() :]) for match, ours in matches if match), ("", ""))
    settings = provider["config"].followed()
    model = model if model not in ("", "chat") else str(settings["model"].value or "")
    if not kind or not model or "{{" in model:
        fix = next(fix for prefix, fix in _INSTEAD.items() if re.match(prefix, name))
        raise NotCarried("gonogo has no model of this kind", fix)
    options: dict[str, Any] = {"model": f"{kind}/{model}"}
    if address := _address(kind, settings, [provider["env"], config["env"]]):
        options["base_url"] = address
    notes.refuse_keys(options)
    _name_the_key(options, settings, notes)
    for key in settings.mapping():
        with notes.attempt(settings[key], f"the setting {key}"):
            if key not in ("model", "apiBaseUrl", "apiHost", "apiKey", "apiKeyEnvar"):
                options = _with_setting(options, key, settings[key].loaded(config.file.parent).value, notes)
    _check(options)
    return options


def _address(kind: str, settings: Node, environments: list[Node]) -> str | None:
    given = [settings["apiBaseUrl"], *(each[name] for each in environments for name in _ADDRESSES.get(kind, ()))]
    address = next((str(each.value) for each in given if each), None)
    if host := settings["apiHost"].value:
        address = f"https://{str(host).removeprefix('https://').rstrip('/')}{'' if kind == 'azure' else '/v1'}"
    if address is None:
        return None
    # Leaving the address out would send the cases to another company.
    if re.search(r"\{\{|[@?]", address):
        raise NotCarried("its address is a template, or may hold a key", "Write the model and its `base_url` by hand.")
    address = address.rstrip("/")
    return f"{address}/v1" if kind in ("anthropic", "ollama") and not address.endswith("/v1") else address


def _name_the_key(options: dict[str, Any], settings: Node, notes: Notes) -> None:
    key = settings["apiKey"]
    if named := re.fullmatch(r"\{\{\s*env\.(\w+)\s*\}\}", str(key.value)):
        options["api_key_env"] = named[1]
    elif settings["apiKeyEnvar"]:
        notes.refuse_keys(settings["apiKeyEnvar"].value)
        options["api_key_env"] = settings["apiKeyEnvar"].value
    elif key:
        _check(options)
        # The provider's usual key must not go to an address that had one of its own.
        if urlsplit(options.get("base_url", "")).hostname not in (None, "localhost", "127.0.0.1", "::1"):
            options["api_key_env"] = OWN_KEY
        variable = options.get("api_key_env", "the provider's usual environment variable")
        notes.add("not_carried", key, "apiKey", "keys are never copied", f"Put it in {variable}.")


def _with_setting(options: dict[str, Any], key: str, value: Any, notes: Notes) -> dict[str, Any]:
    if key != "tools" and key not in _PARAMS:
        raise NotCarried("it has no counterpart", "If the API takes it, add it to `params`.")
    if isinstance(value, str) and value.startswith(("{{", "file://")):
        raise NotCarried("its value is a template or code", "Write it out in the suite.")
    notes.refuse_keys(value)
    added = {"tools": value} if key == "tools" else {"params": options.get("params", {}) | {_PARAMS[key]: value}}
    _check(options | added)
    return options | added


def _check(options: dict[str, Any]) -> None:
    try:
        PromptedModel.build(options)
    except InputError as error:
        raise NotCarried(str(error.problems[0]), "Write it in the suite by hand.") from None
