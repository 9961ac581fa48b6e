"""A model as the user names it, and what a provider must do to call it."""

import hashlib
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from pydantic import Field, NonNegativeInt, PositiveFloat, field_validator

from gonogo.core import jsonio
from gonogo.core.errors import InputError
from gonogo.core.options import Options
from gonogo.core.output import Output, Usage
from gonogo.providers import PROVIDERS
from gonogo.providers.calls import Calls
from gonogo.providers.prices import Price

Message = dict[str, Any]

BATCH_DISCOUNT = 0.5

_CREDENTIAL = re.compile(r"api[-_]?key|authorization|secret|password|access_token|headers", re.IGNORECASE)
_LATEST = re.compile(r"(?<![a-z])latest(?![a-z])", re.IGNORECASE)


class ModelOptions(Options):
    model: str
    """`provider/name`, such as anthropic/NAME or ollama/NAME. Use `openai/` for any OpenAI-compatible server."""
    base_url: str | None = None
    """The API's root, such as http://127.0.0.1:8080/v1."""
    api_key_env: str | None = Field(default=None, pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")
    """The environment variable that holds the key. The key itself never goes in a suite."""
    params: dict[str, Any] = {}
    """Sent with each request as they are: temperature, max_tokens and so on."""
    price: Price | None = None
    """US dollars per million tokens. It wins over the bundled price list."""
    rpm: PositiveFloat | None = None
    """At most this many requests a minute to the endpoint."""
    retries: NonNegativeInt = 4
    """Further tries after an outage."""
    stream: bool = False
    """Ask for the reply as a stream, which gives the time to the first token."""

    @field_validator("params")
    @classmethod
    def _holds_no_key(cls, params: dict[str, Any]) -> dict[str, Any]:
        for name in params:
            if _CREDENTIAL.search(name):
                raise ValueError(f"'{name}' would be stored in every run. Name a key's variable with `api_key_env`")
        return params

    @field_validator("base_url")
    @classmethod
    def _is_http(cls, url: str | None) -> str | None:
        if url is not None:
            check_address(url)
        return url


def check_address(url: str) -> None:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("must be an http:// or https:// address")


@dataclass(frozen=True)
class Ask:
    """One request, in no API's words."""

    messages: list[Message]
    """In the shape of OpenAI's Chat Completions."""
    repeat: int = 0
    schema: dict[str, Any] | None = None
    """A strict JSON Schema for the reply, to be enforced where the model can."""
    defaults: Mapping[str, Any] = field(default_factory=dict)
    """Parameters of our own choosing. The user's `params` win, and one that the model refuses is dropped."""
    tools: Sequence[dict[str, Any]] = ()
    """Each has a `name`, `parameters` and perhaps a `description`."""
    needs_schema: bool = False
    """The schema is the user's, so a model that refuses it gives an error."""


class Provider(ABC):
    """One way of asking a model. Caching, the spend cap and prices are done for it."""

    label: str
    """What messages call it."""
    endpoint: str = ""
    """Its address, without the parts that may hold a secret."""
    identity: str
    """A hash of whatever, besides the request, decides the reply."""
    cost_of: Callable[[Usage], float] | None = None

    @staticmethod
    def named(options: ModelOptions) -> "Provider":
        provider, _, name = options.model.partition("/")
        if not name:
            raise InputError("must be provider/name", f"Write it as openai/{provider}.", path=("model",))
        try:
            kind: Callable[[ModelOptions], Provider] = PROVIDERS.load(provider)
        except InputError as error:
            raise error.under("model") from None
        return kind(options)

    @abstractmethod
    async def complete(self, ask: Ask, calls: Calls) -> Output:
        """One call. The names of the defaults that had to be dropped go in the output's `dropped`."""

    async def send(self, ask: Ask, calls: Calls) -> Output:
        """One paid call, under the spend cap."""
        return await calls.send(self, ask)

    async def chat(self, ask: Ask, calls: Calls) -> Output:
        """The stored reply, or else a new one."""
        output = await calls.once(self.cache_key(ask), lambda: self.send(ask, calls))
        return self.priced(output) if output.cached else output  # the user may have given a price since

    def cache_key(self, ask: Ask) -> str | None:
        request = [self.identity, ask.messages, ask.repeat]
        if ask.schema or ask.defaults:
            request += [ask.schema, ask.defaults]
        if ask.tools:
            request.append({"tools": ask.tools})
        return hashlib.blake2b(jsonio.dumps(request).encode(), digest_size=16).hexdigest()

    def priced(self, output: Output) -> Output:
        cost = self.cost_of(output.usage) if self.cost_of and output.usage else None
        if cost and output.metadata.get("batch"):
            cost *= BATCH_DISCOUNT
        return output if cost == output.cost else output.model_copy(update={"cost": cost})

    def check_priced(self) -> None:
        if self.cost_of is None:
            fix = "Give it `price: {input: ..., output: ...}`, in US dollars per million tokens."
            raise InputError(f"a cost limit cannot be kept, because the price of {self.label} is unknown", fix)

    def warnings(self) -> Iterable[str]:
        """What the user should know before a run."""
        if self.floats():
            yield (
                f"{self.label} is a floating alias: the model behind it can change between runs, and the scores with "
                "it. Name a fixed version."
            )

    def floats(self) -> bool:
        """Whether the name itself says that it stands for no one model."""
        return _LATEST.search(self.label) is not None

    def sets_format(self) -> bool:
        """Whether the user's `params` choose the reply's format, so that an Ask's schema is not sent."""
        return False

    def secrets(self) -> list[str]:
        return []
