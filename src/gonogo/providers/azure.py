"""Azure OpenAI. The name is a deployment's, which its owner chose, so it says nothing of the model or its price."""

import os
import re
from collections.abc import Callable, Iterable
from urllib.parse import SplitResult, parse_qs, quote, urlsplit

from gonogo.core.errors import InputError
from gonogo.core.output import Usage
from gonogo.providers import environment
from gonogo.providers.model import check_address
from gonogo.providers.openai import OpenAIChat

ENDPOINT_VARIABLE = "AZURE_OPENAI_ENDPOINT"
TOKEN_VARIABLE = "AZURE_OPENAI_AD_TOKEN"

_WEB_TOKEN = re.compile(r"eyJ[\w-]*\.[\w-]+\.[\w-]*")


class Azure(OpenAIChat):
    default_url = ""
    key_variable = "AZURE_OPENAI_API_KEY"

    def address(self) -> SplitResult:
        """A dated `api-version` in the address means the classic route, and none means /openai/v1."""
        fix = f"Set `base_url` or {ENDPOINT_VARIABLE} to https://RESOURCE.openai.azure.com."
        given = self.options.base_url or environment.required(
            ENDPOINT_VARIABLE, fix, environment.NO_ADDRESS, ("base_url",)
        )
        try:
            check_address(given)
        except ValueError:
            raise InputError("the Azure resource's address is needed", fix, path=("base_url",)) from None
        url = urlsplit(given)
        root, _, deployment = url.path.rstrip("/").removesuffix(self.path).partition("/deployments/")
        dated = parse_qs(url.query).get("api-version", [""])[0][:1].isdigit()
        if deployment and not dated:
            raise InputError("a deployment's address needs a version", "Add ?api-version=DATE.", path=("base_url",))
        if deployment and deployment != quote(self.name, safe=""):
            fix = "End the address before /openai, and keep its ?api-version."
            raise InputError(
                f"names the deployment {deployment}, but `model` names {self.name}", fix, path=("base_url",)
            )
        if root.endswith("/v1"):
            return url._replace(path=root)
        route = f"deployments/{quote(self.name, safe='')}" if dated else "v1"
        return url._replace(path=f"{root if deployment else root.removesuffix('/openai') + '/openai'}/{route}")

    def variable(self) -> str:
        has_only_token = not os.environ.get(self.key_variable, "").strip() and os.environ.get(TOKEN_VARIABLE)
        return self.options.api_key_env or (TOKEN_VARIABLE if has_only_token else self.key_variable)

    def needs_key(self) -> bool:
        return super().needs_key() or (self.url.hostname or "").endswith(".azure.com")

    def authorization(self) -> dict[str, str]:
        if not self.key or self.variable() == TOKEN_VARIABLE or _WEB_TOKEN.fullmatch(self.key):
            return super().authorization()
        return {"api-key": self.key, **(super().authorization() if self.login else {})}

    def list_price(self) -> Callable[[Usage], float] | None:
        return None

    def warnings(self) -> Iterable[str]:
        return ()
