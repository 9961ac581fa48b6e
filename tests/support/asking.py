"""Calling a provider without a suite."""

import asyncio

from gonogo.providers.calls import Calls
from gonogo.providers.model import Ask, ModelOptions, Provider
from gonogo.providers.spend import Spend

HELLO = [{"role": "user", "content": "Hello"}]
SCHEMA = {
    "type": "object",
    "properties": {"city": {"type": "string", "enum": ["Oslo", "Lima"]}},
    "required": ["city"],
    "additionalProperties": False,
}
PLAIN = Ask(HELLO)
JUDGING = Ask(HELLO, schema=SCHEMA, defaults={"temperature": 0, "seed": 1})


def provider(model, **options):
    return Provider.named(ModelOptions.build({"model": model, **options}))


def in_one_run(*calls_to_make):
    """The output for each pair of a provider and an Ask."""

    async def run():
        calls = Calls(None, Spend(None), timeout=120, concurrency=1, cache=False)
        try:
            return [await each.send(ask, calls) for each, ask in calls_to_make]
        finally:
            await calls.close()

    return asyncio.run(run())


def asked(url, api, ask=PLAIN, **options):
    return in_one_run((provider(api if "/" in api else f"{api}/m", base_url=url, **options), ask))[0]
