"""What the reason that a server gives for ending a reply means, whichever API or bridge it came through."""

# Servers invent their own words for a normal ending, so only the known bad ones are flagged.
_TRUNCATED = (
    "length",
    "max_tokens",
    "max_output_tokens",
    "model_length",
    "model_context_window_exceeded",
    "pause_turn",
)
_FILTERED = ("content_filter", "content_filtered", "safety", "recitation", "prohibited_content", "blocklist", "spii")
_CUT = {**dict.fromkeys(_TRUNCATED, "truncated"), **dict.fromkeys(_FILTERED, "filtered"), "refusal": "refused"}
_FAILED = frozenset(
    {"error", "failed", "abort", "cancelled", "insufficient_system_resource", "schema_enforcement_failed"}
)


class NoAnswer(ValueError):
    """The reply can be read, and what it says is that there is no answer."""


def cut_by(reason: object) -> str | None:
    """The output's `cut`. Raises NoAnswer if the server failed, since what it wrote until then is no reply."""
    if _word(reason) in _FAILED:
        raise NoAnswer(f"the server failed while it was answering, with the reason '{_word(reason)}'")
    return _CUT.get(_word(reason))


def is_bad(reason: object) -> bool:
    return _word(reason) in _CUT or _word(reason) in _FAILED


def _word(reason: object) -> str:
    """Gemini puts its own reason after a colon."""
    return str(reason).lower().partition(":")[0]
