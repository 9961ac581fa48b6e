"""What the providers that speak HTTP have in common: an address, a key, and one POST for a reply."""

import base64
import os
from abc import abstractmethod
from typing import Any, ClassVar
from urllib.parse import parse_qsl, quote_plus, unquote, urlsplit

from yarl import URL

from gonogo.core import jsonio
from gonogo.core.errors import InputError
from gonogo.core.output import Output
from gonogo.core.secrets import Redactor
from gonogo.providers.calls import Calls
from gonogo.providers.model import Ask, ModelOptions, Provider
from gonogo.providers.prices import cost_function


class HttpProvider(Provider):
    default_url: ClassVar[str]
    key_variable: ClassVar[str]
    path: ClassVar[str]
    """Of the route that gives a reply, under the API's root."""

    def __init__(self, options: ModelOptions) -> None:
        self.options = options
        self.label = options.model
        provider, _, self.name = options.model.partition("/")
        self.url = urlsplit(options.base_url or self.default_url)
        self.endpoint = f"{self.url.scheme}://{self.url.netloc.rpartition('@')[2]}{self.url.path.rstrip('/')}"
        self.key = self._key()
        login = unquote(f"{self.url.username}:{self.url.password or ''}")
        self.login = base64.b64encode(login.encode()).decode() if self.url.username else ""
        """For basic authentication, if the address has a user."""
        self.cost_of = cost_function(provider, self.name, self.endpoint, options.price)
        self.identity = jsonio.digest([options.model, self.endpoint, self.url.query, options.params])
        self.redact = Redactor(self.secrets())
        self.headers = {"Content-Type": "application/json", **self.authorization()}
        self._route = self.route(self.path)

    @abstractmethod
    def body(self, ask: Ask) -> dict[str, Any]:
        """The request, as it is posted or put in a batch."""

    @abstractmethod
    def parse(self, body: Any) -> Output:
        """The reply. Raises ValueError, LookupError, TypeError or AttributeError if it is none."""

    def authorization(self) -> dict[str, str]:
        if self.login:
            return {"Authorization": f"Basic {self.login}"}
        return {"Authorization": f"Bearer {self.key}"} if self.key else {}

    def route(self, path: str) -> URL:
        address = self.endpoint.removesuffix(self.path) + path
        return URL(f"{address}?{self.url.query}" if self.url.query else address)

    async def complete(self, ask: Ask, calls: Calls) -> Output:
        return await calls.endpoint(self.endpoint, self.options.rpm).post(
            self._route,
            self.body(ask),
            headers=self.headers,
            parse=self.parse,
            retries=self.options.retries,
            redact=self.redact,
        )

    def secrets(self) -> list[str]:
        in_query = [value for name, value in parse_qsl(self.url.query) if "version" not in name.lower()]
        found = [self.key, self.login, unquote(self.url.password or ""), *in_query, *map(quote_plus, in_query)]
        return [secret for secret in found if secret]

    def _key(self) -> str:
        variable = self.options.api_key_env or self.key_variable
        key = os.environ.get(variable, "").strip()
        if not key and (self.options.api_key_env or not self.options.base_url):
            fix = "Set it to your key" + ("." if self.options.base_url else ", or give `base_url` for a local server.")
            raise InputError(f"the environment variable {variable} is not set", fix)
        if not (key.isascii() and key.isprintable()):
            raise InputError(f"the key in {variable} has characters that a header cannot hold", "Copy it again.")
        return key
