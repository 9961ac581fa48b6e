"""Finding out whether a model can be called, without paying if its API lists its models."""

import asyncio
from typing import Literal, NamedTuple
from urllib.parse import quote

from yarl import URL

from gonogo.core.errors import CallError, StopRun, listing, nearest
from gonogo.providers.calls import Calls
from gonogo.providers.embeddings import Embeddings
from gonogo.providers.endpoint import KeyRefused, proxy_for, unreachable
from gonogo.providers.http import HttpProvider
from gonogo.providers.model import Ask, Provider
from gonogo.providers.routes import Refused, Routes
from gonogo.providers.spend import Spend
from gonogo.store.database import Store
from gonogo.store.journal import Replies

_SMALLEST = Ask([{"role": "user", "content": "Say OK."}], defaults={"max_tokens": 16})


class Health(NamedTuple):
    status: Literal["ok", "warning", "problem"]
    detail: str
    fix: str = ""


def api_behind(provider: Provider) -> HttpProvider | None:
    api = provider.api if isinstance(provider, Embeddings) else provider
    return api if isinstance(api, HttpProvider) else None


async def probe(provider: Provider, api: HttpProvider, timeout: float) -> Health:
    maker = api.label.partition("/")[0]
    if maker == "azure":  # its list is of models, and says nothing of deployments
        return await _by_calling(provider, api, timeout)
    try:
        async with Routes(api, timeout) as routes:
            if maker == "openrouter":  # its list is open to anyone
                await routes.json("/key")
            return await _by_list(api, routes)
    except Refused as error:
        if error.status == 401 or error.complaint.bad_key:
            return _bad_key(api, str(error))
        if error.kind != "rejected" and error.status != 501:
            return Health("problem", f"{api.endpoint} is failing ({error})", "Try again later.")
    except CallError as error:
        if error.kind in ("outage", "timeout"):
            return Health("problem", str(error), "Check `base_url` and any proxy, and that the server is running.")
    except (LookupError, TypeError, AttributeError):
        pass  # it answered, but not with a list of models
    return await _by_calling(provider, api, timeout)


async def knock(origin: str, timeout: float) -> Health:
    """For an application, which only gets a connection: any request might set it to work."""
    if proxy_for(origin):
        return Health("warning", f"{origin} is behind a proxy, and was not tried", "Try `gonogo run --sample 1`.")
    url = URL(origin)
    try:
        async with asyncio.timeout(timeout):
            _, writer = await asyncio.open_connection(url.raw_host, url.port, ssl=url.scheme == "https")
    except OSError as error:
        return Health("problem", unreachable(origin, error), "Check `http`, and start the service.")
    writer.transport.abort()
    return Health("ok", f"{origin} takes connections, and was sent nothing")


async def _by_list(api: HttpProvider, routes: Routes) -> Health:
    listed = (await routes.json("/models"))["data"] or []  # Ollama's is null while it has none
    names = [str(each["id"]).removeprefix("models/") for each in listed]
    reached = f"{api.endpoint} is reachable, {'accepts the key' if api.key or api.login else 'asks for no key'}"
    spellings = {api.name.removeprefix("models/"), f"{api.name}:latest"}
    if api.label.startswith("openrouter/"):
        spellings.add(api.name.partition(":")[0])  # after it comes a way of routing
    if not spellings.isdisjoint(names) or await _has_alias(api, routes):
        return Health("ok", f"{reached}, and has the model")
    if len(listed) == 1 and listed[0].get("owned_by") == "llamacpp":
        return Health("ok", f"{reached}, and answers with {names[0]} whatever the name")
    match = nearest(api.name, names, cutoff=0.7)
    fix = f"Did you mean '{match}'?" if match else f"Name one of: {listing(names, 8)}." if names else "Load it there."
    return Health("problem", f"{reached}, but has no model {api.name}", fix)


async def _has_alias(api: HttpProvider, routes: Routes) -> bool:
    """A list leaves out aliases, and may have further pages."""
    try:
        return "id" in await routes.json(f"/models/{quote(api.name, safe='')}")
    except CallError:
        return False


async def _by_calling(provider: Provider, api: HttpProvider, timeout: float) -> Health:
    unused = Replies(Store(None), api.redact)  # `send` goes past the cache
    calls = Calls(unused, Spend(None), timeout=timeout, concurrency=1, cache=False)
    try:
        await provider.send(_SMALLEST, calls)
    except KeyRefused as error:
        return _bad_key(api, error.said)
    except (CallError, StopRun) as error:
        return Health("problem", f"a small call failed: {error}", "Check `model`, `base_url` and `params`.")
    finally:
        await calls.close()
    return Health("ok", f"{api.endpoint} has no list of models to look in, but answered one small call")


def _bad_key(api: HttpProvider, said: str) -> Health:
    what = "refused the key" if api.key or api.login else "wants a key"
    return Health("problem", f"{api.endpoint} {what} ({said})", f"Put a valid one in {api.variable()}.")
