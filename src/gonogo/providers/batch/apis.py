"""OpenAI's and Anthropic's batch APIs, behind one interface."""

import datetime
import io
from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from typing import Any, ClassVar, NamedTuple
from urllib.parse import quote

import aiohttp

from gonogo.core import jsonio
from gonogo.core.errors import CallError
from gonogo.core.output import Output
from gonogo.providers.complaint import Rejected
from gonogo.providers.endings import NoAnswer
from gonogo.providers.http import HttpProvider
from gonogo.providers.model import Provider
from gonogo.providers.routes import Refused, Routes
from gonogo.store.database import Batch
from gonogo.text.printable import one_line

CLOCK_SKEW_S = 600
MAX_PAGES = 20
"""Of the provider's list of batches, a hundred each, in which one of ours is looked for."""

_TOKEN_CAPS = ("max_completion_tokens", "max_output_tokens", "max_tokens")
_ANTHROPIC_STATUS = {"rate_limit_error": 429, "api_error": 500, "timeout_error": 504, "overloaded_error": 529}
_ENDINGS = {
    "expired": "the batch expired before this request was answered; --resume sends it again",
    "cancelled": "the batch was cancelled before this request was answered; --resume sends it again",
}

Outcome = Output | CallError


class State(NamedTuple):
    ended: bool
    words: str
    """The provider's own."""
    answered: int
    results: Sequence[str] = ()
    """The routes of the files that hold them."""
    failure: CallError | None = None
    """Why a request has no result, if the batch as a whole says."""


class BatchApi(ABC):
    """A reply of the wrong shape raises ValueError, LookupError, TypeError or AttributeError."""

    max_requests: ClassVar[int]
    max_bytes: ClassVar[int]
    path: ClassVar[str]
    cursor: ClassVar[str]
    """The parameter that asks for the next page of the list."""

    def __init__(self, provider: HttpProvider) -> None:
        self.provider = provider

    @abstractmethod
    def line(self, custom_id: str, body: dict[str, Any]) -> bytes: ...

    @abstractmethod
    async def submit(self, routes: Routes, token: str, lines: Sequence[bytes]) -> str:
        """The provider's id for the new batch."""

    @abstractmethod
    def state(self, listed: dict[str, Any]) -> State: ...

    @abstractmethod
    def outcome(self, result: dict[str, Any]) -> Outcome: ...

    @abstractmethod
    def _created(self, listed: dict[str, Any]) -> float: ...

    @abstractmethod
    def _could_be(self, listed: dict[str, Any], batch: Batch) -> bool: ...

    async def poll(self, routes: Routes, remote_id: str) -> State:
        return self.state(await routes.json(f"{self.path}/{quote(remote_id, safe='')}"))

    async def find(self, routes: Routes, batch: Batch, others: Collection[str]) -> str | None:
        """The id of a batch whose sending was cut short, if it did arrive."""
        query, found = {"limit": "100"}, []
        for _ in range(MAX_PAGES):
            page = await routes.json(self.path, query=query)
            recent = [each for each in page["data"] if self._created(each) > batch.created - CLOCK_SKEW_S]
            found += [each for each in recent if each["id"] not in others and self._could_be(each, batch)]
            if not (recent and page.get("has_more")) or len(recent) < len(page["data"]):
                break
            query |= {self.cursor: recent[-1]["id"]}
        return str(min(found, key=lambda each: abs(self._created(each) - batch.created))["id"]) if found else None

    def _reply(self, body: Any) -> Outcome:
        try:
            output = self.provider.parse(body)
        except CallError as error:
            return error
        except NoAnswer as error:
            return CallError("bad_reply", f"the batch holds no answer: {self._shown(str(error))}")
        except (ValueError, LookupError, TypeError, AttributeError):
            return CallError("bad_reply", f"the batch holds a reply that cannot be read: {self._shown(body)}")
        batched = {"latency": None, "metadata": output.metadata | {"batch": True}}
        return self.provider.priced(output.model_copy(update=batched))

    def _refusal(self, status: int, body: object) -> CallError:
        refused = Refused(status, self.provider.redact(jsonio.as_text(body)))
        complaint = refused.complaint
        if complaint.too_long or complaint.filtered:
            return CallError("too_long" if complaint.too_long else "filtered", str(refused))
        return Rejected(str(refused), complaint) if refused.kind == "rejected" else refused

    def _shown(self, said: object) -> str:
        return one_line(self.provider.redact(jsonio.as_text(said)), 300)


class OpenAIBatches(BatchApi):
    max_requests = 50_000
    max_bytes = 200 * 10**6
    path = "/batches"
    cursor = "after"

    def line(self, custom_id: str, body: dict[str, Any]) -> bytes:
        request = {"custom_id": custom_id, "method": "POST", "url": f"/v1{self.provider.path}", "body": body}
        return jsonio.dumps(request).encode()

    async def submit(self, routes: Routes, token: str, lines: Sequence[bytes]) -> str:
        form = aiohttp.FormData({"purpose": "batch"})
        content = io.BytesIO(b"\n".join([*lines, b""]))
        form.add_field("file", content, filename=f"gonogo-{token}.jsonl", content_type="application/jsonl")
        request = {
            "input_file_id": (await routes.json("/files", form))["id"],
            "endpoint": f"/v1{self.provider.path}",
            "completion_window": "24h",
            "metadata": {"gonogo": token},
        }
        return str((await routes.json(self.path, jsonio.dumps(request).encode()))["id"])

    def state(self, listed: dict[str, Any]) -> State:
        status, counts = listed["status"], listed.get("request_counts") or {}
        files = filter(None, (listed.get("output_file_id"), listed.get("error_file_id")))
        failure = CallError(status, _ENDINGS[status]) if status in _ENDINGS else None
        if status == "failed":
            errors = (listed.get("errors") or {}).get("data") or [{}]
            why = errors[0].get("message") or "no reason was given"
            failure = CallError("rejected", f"the provider refused the whole batch: {self._shown(why)}")
        return State(
            status == "completed" or failure is not None,
            status,
            counts.get("completed", 0) + counts.get("failed", 0),
            [f"/files/{quote(file, safe='')}/content" for file in files],
            failure,
        )

    def outcome(self, result: dict[str, Any]) -> Outcome:
        if error := result.get("error"):
            ending = str(error.get("code")).removeprefix("batch_")
            if ending in _ENDINGS:
                return CallError(ending, _ENDINGS[ending])
            kind = "outage" if ending in ("server_error", "request_timeout") else "rejected"
            return CallError(kind, f"the request failed in its batch: {self._shown(error.get('message') or error)}")
        status, body = result["response"]["status_code"], result["response"]["body"]
        return self._reply(body) if status == 200 else self._refusal(status, body)

    def _created(self, listed: dict[str, Any]) -> float:
        return float(listed["created_at"])

    def _could_be(self, listed: dict[str, Any], batch: Batch) -> bool:
        return (listed.get("metadata") or {}).get("gonogo") == batch.token


class AnthropicBatches(BatchApi):
    max_requests = 100_000
    max_bytes = 256 * 10**6 - 100
    path = "/messages/batches"
    cursor = "after_id"

    def line(self, custom_id: str, body: dict[str, Any]) -> bytes:
        return jsonio.dumps({"custom_id": custom_id, "params": body}).encode()

    async def submit(self, routes: Routes, token: str, lines: Sequence[bytes]) -> str:
        return str((await routes.json(self.path, b'{"requests":[%s]}' % b",".join(lines)))["id"])

    def state(self, listed: dict[str, Any]) -> State:
        status, counts = listed["processing_status"], listed["request_counts"]
        # Not its `results_url`: the key goes only to the address that the user named.
        results = f"{self.path}/{quote(listed['id'], safe='')}/results"
        return State(status == "ended", status, counts["succeeded"] + counts["errored"], [results])

    def outcome(self, result: dict[str, Any]) -> Outcome:
        result = result["result"]
        if result["type"] == "succeeded":
            return self._reply(result["message"])
        if result["type"] == "errored":
            error = result["error"].get("error", result["error"])
            return self._refusal(_ANTHROPIC_STATUS.get(str(error.get("type")), 400), error)
        ending = {"canceled": "cancelled", "expired": "expired"}[result["type"]]
        return CallError(ending, _ENDINGS[ending])

    def _created(self, listed: dict[str, Any]) -> float:
        return datetime.datetime.fromisoformat(listed["created_at"]).timestamp()

    def _could_be(self, listed: dict[str, Any], batch: Batch) -> bool:
        """A batch cannot be labelled, so this is a guess. The ids of its results will tell."""
        return bool(sum(listed["request_counts"].values()) == len(batch.requests))


_APIS: dict[str, type[BatchApi]] = {
    "openai": OpenAIBatches,
    "openai-responses": OpenAIBatches,
    "anthropic": AnthropicBatches,
}


def token_cap(body: dict[str, Any]) -> int | None:
    """The most tokens that the reply can have, if the request sets a limit."""
    cap, choices = next((body[name] for name in _TOKEN_CAPS if name in body), None), body.get("n", 1)
    return cap * choices if isinstance(cap, int) and isinstance(choices, int) and cap > 0 else None


def api_of(provider: Provider) -> BatchApi | None:
    """By the provider's name and not its class: many servers copy OpenAI's chat route and not its batches."""
    kind = _APIS.get(provider.label.partition("/")[0])
    return kind(provider) if kind and isinstance(provider, HttpProvider) else None
