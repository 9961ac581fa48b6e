"""HTTP to one address: paced, timed, and tried again when that can help."""

import asyncio
import email.utils
import math
import random
import time
import urllib.request
from collections.abc import Callable, Mapping
from typing import Any
from urllib.parse import urlsplit

import aiohttp
from yarl import URL

from gonogo.core import jsonio
from gonogo.core.errors import CallError, StopRun, describe
from gonogo.core.output import Output
from gonogo.core.secrets import Redactor
from gonogo.core.watchdog import Watchdog
from gonogo.providers.complaint import Complaint, ErrorInReply, Rejected
from gonogo.providers.streaming import Assembly, assembled

MAX_REPLY_BYTES = 32 * 2**20
MAX_RETRY_AFTER_S = 300
FIRST_BACKOFF_S = 0.5
MAX_BACKOFF_S = 40
RATE_LIMIT_RETRIES = 7
"""Enough backoff to outlast a per-minute quota whose server does not say how long to wait."""
FAILURES_UNTIL_DOWN = 8


class Retryable(CallError):
    def __init__(self, kind: str, message: str, wait: float | None = None) -> None:
        super().__init__(kind, message)
        self.wait = wait


class Endpoint:
    def __init__(self, address: str, timeout: float) -> None:
        self.address = address
        self.interval = 0.0
        """The least time between two requests."""
        self.refused: dict[str, tuple[str, ...]] = {}
        """The parameters that each model here has been found to refuse."""
        self._watchdog = Watchdog(timeout)
        self._turn = asyncio.Lock()
        self._last_sent = -math.inf
        self._successes = 0
        self._failures_in_a_row = 0
        self._fatal: str | None = None
        self._jitter = random.Random(0)
        self._proxy = proxy_for(address)
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(total=None),
        )

    async def post(
        self,
        url: URL,
        body: object,
        *,
        headers: Mapping[str, str],
        parse: Callable[[Any], Output],
        retries: int,
        redact: Redactor,
        assembly: Callable[[], Assembly] | None = None,
    ) -> Output:
        """The parsed reply, with the time that the one good try took. With an `assembly`, it is read as a stream."""
        payload = jsonio.dumps(body).encode()
        allowed = {"rate_limit": RATE_LIMIT_RETRIES if retries else 0, "timeout": min(retries, 1)}
        tries: dict[str, int] = {}
        while True:
            successes = self._successes
            try:
                output = await self._try(url, payload, headers, parse, redact, assembly)
            except Retryable as error:
                limited = error.kind == "rate_limit"
                tries[error.kind] = tries.get(error.kind, 0) + 1
                # When everything fails, sitting through each case's backoff would only delay the bad news.
                down = self._failures_in_a_row >= FAILURES_UNTIL_DOWN and error.wait is None
                if down or tries[error.kind] > allowed.get(error.kind, retries):
                    self._failures_in_a_row += 1
                    if limited and self._failures_in_a_row >= FAILURES_UNTIL_DOWN:
                        raise self._stop(f"{self.address} refuses every request with 429; {error}") from None
                    if error.wait:
                        await asyncio.sleep(error.wait)  # the case may be tried again straight after
                    raise
                await asyncio.sleep(self._backoff(tries[error.kind]) if error.wait is None else error.wait)
                if limited and self._successes > successes:
                    # Others are getting through, so this is a queue and not an outage.
                    tries[error.kind] = min(tries[error.kind], 2)
            else:
                self._successes += 1
                self._failures_in_a_row = 0
                return output

    async def close(self) -> None:
        self._watchdog.close()
        await self._session.close()

    async def _try(
        self,
        url: URL,
        payload: bytes,
        headers: Mapping[str, str],
        parse: Callable[[Any], Output],
        redact: Redactor,
        assembly: Callable[[], Assembly] | None = None,
    ) -> Output:
        if self.interval:
            await self._wait_for_turn()
        if self._fatal:
            raise StopRun(self._fatal)
        arrivals: list[tuple[int, float]] | None = [] if assembly else None
        started, limit = time.perf_counter(), self._watchdog.limit()
        try:
            # A redirect is not followed: it could carry the key and the data to a host that nobody named.
            request = self._session.post(url, data=payload, headers=headers, proxy=self._proxy, allow_redirects=False)
            async with limit, request as reply:
                content = await _read(reply, arrivals)
        except TimeoutError:
            said = f"{self.address} did not answer in {self._watchdog.seconds:g} s; see `timeout`"
            raise Retryable("timeout", said) from None
        except (aiohttp.ClientError, OSError) as error:
            raise Retryable("outage", redact(f"cannot reach {self.address} ({describe(error)})")) from None
        finally:
            self._watchdog.release(limit)
        latency = time.perf_counter() - started
        text = content.decode(errors="replace")
        if reply.status != 200:
            raise self._refusal(reply.status, reply.headers, redact(text))
        try:
            if assembly and arrivals:
                body, first = assembled(content, arrivals, assembly())
                output = parse(body)
                output.first_token = first and round(first - started, 6)
            else:
                output = parse(jsonio.loads(text))
        except ErrorInReply as error:
            raise self._refusal(200, {}, redact(str(error))) from None
        except (ValueError, LookupError, TypeError, AttributeError):
            if assembly:
                said = f"{self.address} sent a stream that broke off or cannot be read: …{redact(text)[-300:]}"
                raise Retryable("bad_reply", said) from None
            raise Retryable(
                "bad_reply", f"{self.address} sent a reply that cannot be read: {redact(text)[:300]}"
            ) from None
        output.latency = round(latency, 6)
        return output

    async def _wait_for_turn(self) -> None:
        async with self._turn:
            if not self._fatal:
                await asyncio.sleep(max(0.0, self._last_sent + self.interval - time.monotonic()))
                self._last_sent = time.monotonic()

    def _backoff(self, tries: int) -> float:
        return min(MAX_BACKOFF_S, FIRST_BACKOFF_S * 2.0 ** (tries - 1)) * self._jitter.uniform(1, 1.25)

    def _refusal(self, status: int, headers: Mapping[str, str], text: str) -> Exception:
        complaint = Complaint.read(text)
        said = f"{'an error inside ' if status == 200 else ''}HTTP {status}: {complaint.message[:300]}"
        status = complaint.implied_status if status == 200 else status
        if status == 402 or complaint.no_quota:
            return self._stop(f"the quota at {self.address} is used up ({said})")
        if status == 401 or complaint.bad_key:
            return self._stop(f"{self.address} refused the key ({said})")
        if status in (404, 405) or 300 <= status < 400:
            return self._stop(f"{self.address} has no such model or route; check `model` and `base_url` ({said})")
        if status == 413 or complaint.too_long:
            return CallError("too_long", f"the prompt is too long for the model ({said})")
        if complaint.filtered:
            return CallError("filtered", said)
        hint = headers.get("x-should-retry")
        if hint == "false" or not (hint == "true" or status in (408, 409, 429) or status >= 500):
            return Rejected(said, complaint)
        if (wait := retry_after(headers)) is None:
            wait = complaint.wait
        if wait is not None and wait > MAX_RETRY_AFTER_S:
            return self._stop(f"{self.address} asks for a wait of {wait:.0f} s ({said})")
        return Retryable("rate_limit" if status == 429 else "outage", said, wait)

    def _stop(self, reason: str) -> StopRun:
        self._fatal = reason
        return StopRun(reason)


def retry_after(headers: Mapping[str, str]) -> float | None:
    """Seconds to wait, from `retry-after-ms`, or `retry-after` as seconds or as a date."""
    readers: list[tuple[str, Callable[[str], float]]] = [
        ("retry-after-ms", lambda value: float(value) / 1000),
        ("retry-after", float),
        ("retry-after", lambda value: email.utils.parsedate_to_datetime(value).timestamp() - time.time()),
    ]
    for header, seconds_of in readers:
        try:
            seconds = seconds_of(headers[header])
        except (KeyError, ValueError, OverflowError):
            continue
        if math.isfinite(seconds):
            return max(0.0, seconds)
    return None


async def _read(reply: aiohttp.ClientResponse, arrivals: list[tuple[int, float]] | None = None) -> bytes:
    content = bytearray()
    while not reply.content.at_eof():
        content += await reply.content.readany()
        if arrivals is not None:
            arrivals.append((len(content), time.perf_counter()))
        if len(content) > MAX_REPLY_BYTES:
            raise CallError("rejected", f"the reply is larger than the limit of {MAX_REPLY_BYTES >> 20} MB")
    return bytes(content)


def proxy_for(address: str) -> str | None:
    """Looked up once: aiohttp's own `trust_env` does it, in a thread, for every request."""
    parts = urlsplit(address)
    if parts.hostname in ("localhost", "127.0.0.1", "::1") or urllib.request.proxy_bypass(parts.netloc):
        return None
    return urllib.request.getproxies().get(parts.scheme)
