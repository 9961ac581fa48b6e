"""What a server's error says, whichever API it speaks."""

import re
from typing import Any, Self

from gonogo.core import jsonio
from gonogo.core.errors import CallError

MAX_READ = 2000
"""Characters of a message. Some servers go on to quote the whole request."""

_NO_QUOTA = {
    "insufficient_quota",
    "credit_balance_exhausted",
    "organization_spend_limit_exceeded",
    "project_spend_limit_exceeded",
    "organization_usage_limit_exceeded",
    "billing_hard_limit_reached",
    "billing_error",
    "enforced_spend_limit_reached",
}
_NO_QUOTA_WORDS = re.compile(
    r"credit balance is too low|reached your specified \w+ (?:api )?usage limit|key limit exceeded|out of call volume"
)
_TOO_LONG = {"context_length_exceeded", "exceed_context_size_error", "string_above_max_length", "request_too_large"}
_TOO_LONG_WORDS = re.compile(
    r"maximum (?:context|model|prompt) length|(?:prompt|input) is too long|request too large for"
    r"|exceed\w* [^.]{0,40}context (?:size|window|length|limit)|context (?:size|window|length) [^.]{0,20}exceeded"
    r"|(?:longer|greater|larger) than [^.]{0,30}context|context length (?:is|of) only"
    r"|input token count [^.]{0,30}exceeds"
)
_FILTERED = {
    "content_filter",
    "ResponsibleAIPolicyViolation",
    "content_policy_violation",
    "image_content_policy_violation",
    "misalignment_policy_violation",
    "bio_policy",
}
_FILTERED_WORDS = re.compile(r"(?:prompt|input) was flagged|blocked by content filtering")
_STATUSES = {
    "invalid_request_error": 400,
    "invalid_prompt": 400,
    "authentication_error": 401,
    "permission_error": 403,
    "rate_limit_error": 429,
    "rate_limit_exceeded": 429,
}
_DELAY = re.compile(r"(\d{1,9}(?:\.\d{1,9})?)s")


class Complaint:
    def __init__(self, error: dict[str, Any], text: str = "") -> None:
        self.message = str(error.get("message") or text).strip()[:MAX_READ]
        self.param = error["param"] if isinstance(error.get("param"), str) else ""
        self._code = error.get("code")
        self._words = self.message.lower()
        self._details = _objects(error.get("details")) + _objects(error.get("innererror"))
        for metadata in _objects(error.get("metadata")):  # OpenRouter passes on what the model's own host said
            if isinstance(raw := metadata.get("raw"), str):
                self.message = f"{self.message}: {_error_in(raw).get('message') or raw}"[:MAX_READ]
                self._words = self.message.lower()
        keys = ("code", "type", "error_code", "reason")
        self.codes = {str(part[key]) for part in (error, *self._details) for key in keys if key in part}

    @classmethod
    def read(cls, text: str) -> Self:
        return cls(_error_in(text), text)

    @property
    def implied_status(self) -> int:
        """For an error that came inside a 200."""
        if isinstance(self._code, int) and 400 <= self._code < 600:
            return self._code
        return max((_STATUSES[code] for code in self.codes & _STATUSES.keys()), default=500)

    @property
    def no_quota(self) -> bool:
        broken = [each for detail in self._details for each in _objects(detail.get("violations"))]
        daily = any("PerDay" in str(each.get("quotaId")) for each in broken)  # Gemini has one code for every limit
        return bool(daily or self.codes & _NO_QUOTA or _NO_QUOTA_WORDS.search(self._words))

    @property
    def bad_key(self) -> bool:
        """Gemini says so with a 400."""
        return "API_KEY_INVALID" in self.codes or self._words.startswith(
            ("api key not valid", "please pass a valid api")
        )

    @property
    def too_long(self) -> bool:
        return bool(self.codes & _TOO_LONG or _TOO_LONG_WORDS.search(self._words))

    @property
    def filtered(self) -> bool:
        return bool(self.codes & _FILTERED or _FILTERED_WORDS.search(self._words))

    @property
    def wait(self) -> float | None:
        """Gemini gives it here, and not in a header."""
        delays = (_DELAY.fullmatch(str(detail.get("retryDelay"))) for detail in self._details)
        return next((float(delay[1]) for delay in delays if delay), None)

    def names(self, *words: str) -> bool:
        """Whether it is about one of these. Where the server points at a parameter, its prose does not count."""
        return not set(words).isdisjoint(re.findall(r"\w+", self.param.lower() or self._words))

    def says(self, pattern: str) -> bool:
        return re.search(pattern, " ".join([self._words, *self.codes])) is not None


class Rejected(CallError):
    """The server will not take the request as it is."""

    def __init__(self, message: str, complaint: Complaint) -> None:
        super().__init__("rejected", message)
        self.complaint = complaint


class ErrorInReply(ValueError):
    """The status was 200, and the body or the stream holds an error."""

    def __init__(self, error: object) -> None:
        super().__init__(jsonio.dumps({"error": error}))


def _error_in(text: str) -> dict[str, Any]:
    try:
        body = jsonio.loads(text)
    except ValueError:
        return {}
    if isinstance(body, list) and body:  # Gemini wraps it
        body = body[0]
    error = body.get("error", body) if isinstance(body, dict) else None
    if isinstance(error, str):
        return {**body, "message": body.get("message") or error}
    if isinstance(error, dict) and (faults := _objects(error.get("detail"))):  # FastAPI's, which quote the input
        return {"message": "; ".join(f"{fault.get('loc')}: {fault.get('msg') or fault}" for fault in faults)}
    return error if isinstance(error, dict) else {}


def _objects(value: object) -> list[dict[str, Any]]:
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, dict)]
