"""An endpoint's pacing, timeout and retries, round a call that is something other than a POST to a model."""

import time
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

import aiohttp
from yarl import URL

from gonogo.core.errors import StopRun, describe
from gonogo.core.output import Output
from gonogo.core.secrets import Redactor
from gonogo.providers.endpoint import Endpoint, Retryable, _read


class Attempts(Endpoint):
    """For one call. Its state is the endpoint's own, so the rate limit is shared with all else that goes there."""

    __slots__ = ("_attempt", "_redact")

    def __init__(self, endpoint: Endpoint, redact: Redactor) -> None:
        self.__dict__ = endpoint.__dict__
        self._redact = redact

    async def run(self, attempt: Callable[[], Awaitable[Output]], retries: int) -> Output:
        """`attempt` raises Retryable if it is worth making again."""
        self._attempt = attempt
        return await self.post(URL(), None, headers={}, parse=Output.of, retries=retries, redact=self._redact)

    async def request(
        self, method: str, url: URL, payload: bytes | None, headers: Mapping[str, str]
    ) -> tuple[aiohttp.ClientResponse, bytes]:
        try:
            async with self._session.request(
                method, url, data=payload, headers=headers, proxy=self._proxy, allow_redirects=False
            ) as reply:
                return reply, await _read(reply)
        except (aiohttp.ClientError, OSError) as error:
            raise Retryable("outage", self._redact(f"cannot reach {self.address} ({describe(error)})")) from None

    def refusal(self, status: int, headers: Mapping[str, str], text: str) -> Exception:
        """What a model's API means by it."""
        return self._refusal(status, headers, self._redact(text))

    def stop(self, reason: str) -> StopRun:
        return self._stop(self._redact(reason))

    async def _try(self, *_: Any, **__: Any) -> Output:
        if self.interval:
            await self._wait_for_turn()
        if self._fatal:
            raise StopRun(self._fatal)
        started, limit = time.perf_counter(), self._watchdog.limit()
        try:
            async with limit:
                output = await self._attempt()
        except TimeoutError:
            said = f"{self.address} did not answer in {self._watchdog.seconds:g} s; see `timeout`"
            raise Retryable("timeout", said) from None
        finally:
            self._watchdog.release(limit)
        output.latency = round(time.perf_counter() - started, 6)
        return output
