"""Any model that pydantic-ai reaches: Bedrock, Vertex, Mistral and the rest. It makes the call; we pace and retry."""

import dataclasses
import functools
import inspect
import time
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote, urlsplit

from gonogo.core import extras, jsonio
from gonogo.core.errors import CallError, InputError, Unavailable, describe, suggest
from gonogo.core.output import Output
from gonogo.core.secrets import Redactor
from gonogo.providers import adapting, environment
from gonogo.providers.calls import Calls
from gonogo.providers.complaint import Rejected
from gonogo.providers.endings import NoAnswer
from gonogo.providers.endpoint import Endpoint, Retryable
from gonogo.providers.model import Ask, ModelOptions, Provider
from gonogo.providers.prices import cost_function

if TYPE_CHECKING:
    from pydantic_ai.models import Model

_STATUSES = {
    "ModelQuotaExceededError": 402,
    "ModelAuthenticationError": 401,
    "ModelNotFoundError": 404,
    "ModelContextWindowExceededError": 413,
    "ModelRateLimitError": 429,
}
_KINDS = {
    "ContentFilterError": "filtered",
    "OutputTokenLimitExceeded": "truncated",
    "ModelRequestRejectedError": "rejected",
    "UserError": "rejected",
}
_PASSING = {
    "ModelTimeoutError": "timeout",
    "ModelRequestTimeout": "timeout",
    "UnexpectedModelBehavior": "bad_reply",
    "ModelAPIError": "outage",
    "OSError": "outage",
    **dict.fromkeys(("ValueError", "LookupError", "TypeError", "AttributeError"), "bad_reply"),
}
"""All three go by the names of an exception's classes, since older releases have only some of them."""
_THINK = ("<think>", "</think>")
_RETRYING_SDKS = ("openai", "anthropic", "groq")


class Bridge(Provider):
    def __init__(self, options: ModelOptions) -> None:
        extras.require("pydantic-ai", options.model)
        self.options = options
        self.label = options.model
        key = environment.required(options.api_key_env, "Set it to your key.") if options.api_key_env else ""
        self.model = _model(options, key)
        _check_params(options, self.model)
        # Or it would make up the ending `stop` for a stream that broke off.
        profile = {**self.model.profile, "openai_chat_streaming_requires_finish_reason": True}
        if tuple(self.model.profile.get("thinking_tags", _THINK)) == _THINK:
            # Left for us to split off: it takes thinking that was cut before its closing tag for the answer.
            profile["thinking_tags"] = ("<\0>", "</\0>")
        vars(self.model)["profile"] = profile
        url = urlsplit(self.model.base_url or "")
        address = f"{url.scheme}://{url.netloc.rpartition('@')[2]}{url.path.rstrip('/')}"
        self.endpoint = address if url.netloc else f"pydantic-ai/{self.model.system}"
        self.identity = jsonio.digest([options.model, self.endpoint, options.params, options.stream])
        self.cost_of = cost_function(self.model.system, self.model.model_name, self.endpoint, options.price)
        client: Any = getattr(self.model, "client", None)
        if type(client).__module__.partition(".")[0] in _RETRYING_SDKS:
            client.max_retries = 0  # its own would escape the rate limit, and count as latency
        found = [key, getattr(client, "api_key", None), unquote(urlsplit(options.base_url or "").password or "")]
        self._secrets = [secret for secret in found if secret and isinstance(secret, str)]
        self._redact = Redactor(self._secrets)

    def secrets(self) -> list[str]:
        return self._secrets

    async def complete(self, ask: Ask, calls: Calls) -> Output:
        endpoint = calls.endpoint(self.endpoint, self.options.rpm)
        ours = {name: value for name, value in ask.defaults.items() if name not in self.options.params}
        ask = dataclasses.replace(ask, defaults=ours)
        refused = endpoint.refused.get(self.label, ())
        async with self.model:  # the last call to leave closes the connections, which belong to this loop
            while True:
                sent, dropped = adapting.without(ask, refused, {})
                try:
                    output = await endpoint.retried(
                        functools.partial(self._attempt, sent, endpoint), self.options.retries
                    )
                except Rejected as error:
                    if not (name := adapting.culprit(error.complaint, sent, {})):
                        raise
                    refused += (name,)
                else:
                    endpoint.refused[self.label] = tuple({*endpoint.refused.get(self.label, ()), *refused})
                    output.dropped = dropped
                    return output

    async def _attempt(self, ask: Ask, endpoint: Endpoint) -> Output:
        try:
            return await self._request(ask)
        except CallError:
            raise
        except NoAnswer as error:
            raise Retryable("bad_reply", f"{self.label} sent no answer: {error}") from None
        except Exception as error:
            raise self._failure(error, endpoint) from None

    async def _request(self, ask: Ask) -> Output:
        from pydantic_ai import direct

        from gonogo.providers import bridge_messages

        messages = bridge_messages.messages_of(ask.messages)
        given: dict[str, Any] = {
            "model_settings": {**ask.defaults, **self.options.params},
            "model_request_parameters": bridge_messages.parameters_of(ask, self.model.profile),
            "instrument": False,
        }
        started, first_token = time.perf_counter(), None
        if self.options.stream:
            async with direct.model_request_stream(self.model, messages, **given) as stream:
                async for event in stream:
                    if first_token is None and bridge_messages.says_something(event):
                        first_token = round(time.perf_counter() - started, 6)
            response = stream.get()
        else:
            response = await direct.model_request(self.model, messages, **given)
        latency = round(time.perf_counter() - started, 6)
        # A model in this process gives no reason for ending, and has no connection to lose.
        output = bridge_messages.output_of(response, must_end=self.options.stream and bool(self.model.base_url))
        output.latency, output.first_token = latency, first_token
        return output

    def _failure(self, error: Exception, endpoint: Endpoint) -> Exception:
        names = {kind.__name__ for kind in type(error).__mro__}

        def first(table: dict[str, Any]) -> Any:
            return next((meaning for name, meaning in table.items() if name in names), None)

        if status := first(_STATUSES) or getattr(error, "status_code", None):
            body = jsonio.as_text(jsonio.plain(getattr(error, "body", None) or str(error)))
            return endpoint.refusal(status, getattr(error, "headers", None) or {}, self._redact(body))
        said = self._redact(f"{self.label} failed ({describe(error)})")[:400]
        if not first(_KINDS) and (kind := first(_PASSING)):
            return Retryable(kind, said)
        return CallError(first(_KINDS) or "rejected", said)


def _model(options: ModelOptions, key: str) -> "Model":
    from pydantic_ai import models, providers

    name = options.model.partition("/")[2]
    given: dict[str, Any] = {k: value for k, value in (("base_url", options.base_url), ("api_key", key)) if value}

    def configured(provider: str) -> "providers.Provider[Any]":
        kind = providers.infer_provider_class(provider)
        if unknown := sorted(given.keys() - inspect.signature(kind).parameters.keys()):
            option = "base_url" if unknown[0] == "base_url" else "api_key_env"
            fix = "Set it up with the environment variables that pydantic-ai documents."
            raise InputError(f"does not apply to pydantic-ai's provider '{provider}'", fix, path=(option,))
        return kind(**given)

    if ":" not in name and name != "test":
        fix = "Write it as pydantic-ai/PROVIDER:NAME, such as pydantic-ai/bedrock:NAME."
        raise InputError(f"'{name}' names no provider", fix, path=("model",))
    try:
        return models.infer_model(name, configured) if given else models.infer_model(name)
    except InputError:
        raise
    except Exception as error:  # its messages name the variable to set, or the package to install
        said, lacks_sdk = f"pydantic-ai cannot use it: {Redactor([key])(str(error))}", isinstance(error, ImportError)
    if not (key or lacks_sdk):
        try:
            keyless = _model(options, environment.NO_KEY)
        except InputError:
            pass  # so the key is not what is wrong
        else:
            environment.lack(f"The key of {options.model}", Unavailable(said, path=("model",)))
            return keyless
    raise (Unavailable if lacks_sdk else InputError)(said, path=("model",))


def _check_params(options: ModelOptions, model: "Model") -> None:
    """pydantic-ai ignores a setting that it does not know, and the run would record one that was never sent."""
    from pydantic_ai.settings import ModelSettings

    known = ModelSettings.__annotations__
    modules = [kind.__module__.split(".") for kind in type(model).__mro__]
    prefixes = tuple(f"{module[2]}_" for module in modules if module[:2] == ["pydantic_ai", "models"] and module[2:])
    for name in options.params:
        if name not in known and not name.startswith(prefixes):
            fix = f"{suggest(name, known)} The API's own parameters go under `extra_body`."
            raise InputError("is not one of pydantic-ai's model settings", fix, path=("params", name))
