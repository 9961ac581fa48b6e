"""What the providers that speak HTTP have in common: an address, a key, and one POST for a reply."""

import base64
import dataclasses
import os
from abc import abstractmethod
from collections.abc import Callable, Collection, Mapping
from typing import Any, ClassVar
from urllib.parse import SplitResult, parse_qsl, quote_plus, unquote, urlsplit

from yarl import URL

from gonogo.core import jsonio
from gonogo.core.errors import InputError
from gonogo.core.output import Output, Usage
from gonogo.core.secrets import Redactor
from gonogo.providers import adapting, environment
from gonogo.providers.calls import Calls
from gonogo.providers.complaint import Rejected
from gonogo.providers.model import Ask, ModelOptions, Provider
from gonogo.providers.prices import cost_function
from gonogo.providers.streaming import Assembly


class HttpProvider(Provider):
    default_url: ClassVar[str]
    key_variable: ClassVar[str]
    path: ClassVar[str]
    """Of the route that gives a reply, under the API's root."""
    assembly: ClassVar[Callable[[], Assembly] | None] = None
    seller: ClassVar[str] = ""
    """Its name in the price list, where that is not the provider's."""
    reserved: ClassVar[tuple[str, ...]] = ("model", "messages", "stream")
    lacks: ClassVar[frozenset[str]] = frozenset()
    """Parameters that the API does not have at all, so that no call is needed to find out."""
    json_mode: ClassVar[Mapping[str, Any]] = {}
    """The parameters that ask for any JSON, if a schema is refused."""
    stream_defaults: ClassVar[Mapping[str, Any]] = {}
    newer_cap: ClassVar[str] = ""
    """What `max_tokens` is sent as, once it has been refused."""

    def __init__(self, options: ModelOptions) -> None:
        self.options = options
        self.label = options.model
        self.name = options.model.partition("/")[2]
        self._check_params()
        self.url = self.address()
        self.endpoint = f"{self.url.scheme}://{self.url.netloc.rpartition('@')[2]}{self.url.path.rstrip('/')}"
        self.key = self._key()
        login = unquote(f"{self.url.username}:{self.url.password or ''}")
        self.login = base64.b64encode(login.encode()).decode() if self.url.username else ""
        """For basic authentication, if the address has a user."""
        self.cost_of = options.price.of if options.price else self.list_price()
        # A reply that was not streamed has no time to its first token, so it will not do for one that is.
        streamed = ["stream"] if options.stream else []
        self.identity = jsonio.digest([options.model, self.endpoint, self.url.query, options.params, *streamed])
        self.redact = Redactor(self.secrets())
        self.headers = {"Content-Type": "application/json", **self.authorization()}
        self._route = self.route(self.path)

    @abstractmethod
    def body(self, ask: Ask) -> dict[str, Any]:
        """The request, as it is posted or put in a batch."""

    @abstractmethod
    def parse(self, body: Any) -> Output:
        """The reply. Raises ValueError, LookupError, TypeError or AttributeError if it is none."""

    def address(self) -> SplitResult:
        return urlsplit(self.options.base_url or self.default_url)

    def variable(self) -> str:
        return self.options.api_key_env or self.key_variable

    def needs_key(self) -> bool:
        return bool(self.options.api_key_env or not self.options.base_url)

    def list_price(self) -> Callable[[Usage], float] | None:
        return cost_function(self.seller or self.label.partition("/")[0], self.name, self.endpoint, None)

    def parameters(self, ask: Ask) -> dict[str, Any]:
        return {name: value for name, value in ask.defaults.items() if name not in self.lacks} | self.options.params

    def section(self, name: str) -> dict[str, Any]:
        """An object in the user's `params`, to which we may have something to add."""
        given = self.options.params.get(name)
        return given if isinstance(given, dict) else {}

    def authorization(self) -> dict[str, str]:
        if self.login:
            return {"Authorization": f"Basic {self.login}"}
        return {"Authorization": f"Bearer {self.key}"} if self.key else {}

    def route(self, path: str) -> URL:
        address = self.endpoint.removesuffix(self.path) + path
        return URL(f"{address}?{self.url.query}" if self.url.query else address)

    async def complete(self, ask: Ask, calls: Calls) -> Output:
        options = self.options
        endpoint = calls.endpoint(self.endpoint, options.rpm)
        if ask.defaults or ask.schema or options.stream:
            ask = self._with_only_ours(ask)
        # A refusal is remembered only once doing without has worked, so that a misread error spoils no other call.
        suspected: tuple[str, ...] = ()
        while True:
            refused = endpoint.refused.get(self.label, ()) + suspected
            sent, body, dropped = self.adapted(ask, refused) if refused or self.lacks else (ask, self.body(ask), None)
            if options.stream:
                body["stream"] = True
            try:
                output = await endpoint.post(
                    self._route,
                    body,
                    headers=self.headers,
                    parse=self.parse,
                    retries=options.retries,
                    redact=self.redact,
                    assembly=type(self).assembly if options.stream else None,
                )
            except Rejected as error:
                if self.newer_cap and adapting.OLD_CAP in body and adapting.refuses_old_cap(error.complaint):
                    suspected += (adapting.OLD_CAP,)
                elif (name := adapting.culprit(error.complaint, sent, self.json_mode)) and name not in refused:
                    suspected += (name,)
                else:
                    raise
                continue
            if suspected:
                endpoint.refused[self.label] = tuple({*endpoint.refused.get(self.label, ()), *suspected})
            if dropped:
                output.dropped = dropped
            return output

    def adapted(self, ask: Ask, refused: Collection[str]) -> tuple[Ask, dict[str, Any], list[str]]:
        """The request less what the model refuses or the API lacks; its body; and the names of what it lost."""
        renames_cap = self.newer_cap and adapting.OLD_CAP in refused
        if renames_cap:  # a cap of our own is renamed too, or the reply would have none
            ours = {self.newer_cap if name == adapting.OLD_CAP else name: value for name, value in ask.defaults.items()}
            ask = dataclasses.replace(ask, defaults=ours)
        sent, dropped = adapting.without(ask, {*refused, *self.lacks}, self.json_mode)
        body = self.body(sent)
        if renames_cap and adapting.OLD_CAP in body:
            body.setdefault(self.newer_cap, body.pop(adapting.OLD_CAP))
        return sent, body, dropped

    def _with_only_ours(self, ask: Ask) -> Ask:
        """Without the choices that the user's `params` override, and that are thus not ours to drop."""
        defaults = {**(self.stream_defaults if self.options.stream else {}), **ask.defaults}
        ours = {name: value for name, value in defaults.items() if name not in self.options.params}
        return dataclasses.replace(ask, defaults=ours, schema=None if self.sets_format() else ask.schema)

    def secrets(self) -> list[str]:
        in_query = [value for name, value in parse_qsl(self.url.query) if "version" not in name.lower()]
        found = [self.key, self.login, unquote(self.url.password or ""), *in_query, *map(quote_plus, in_query)]
        return [secret for secret in found if secret]

    def _check_params(self) -> None:
        for name, value in self.options.params.items():
            if value and name in self.reserved:
                fix = "Write `stream: true` beside `model`." if name == "stream" else ""
                raise InputError("cannot be set as a parameter", fix, path=("params", name))

    def _key(self) -> str:
        variable = self.variable()
        key = os.environ.get(variable, "").strip()
        if not key and self.needs_key():
            fix = "Set it to your key" + ("." if self.options.base_url else ", or give `base_url` for a local server.")
            key = environment.required(variable, fix)
        if not (key.isascii() and key.isprintable()):
            raise InputError(f"the key in {variable} has characters that a header cannot hold", "Copy it again.")
        return key
