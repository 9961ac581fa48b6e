"""The question, the context and the claims of a case and its output."""

import asyncio
import re
from collections.abc import Iterable

from gonogo.core import jsonio
from gonogo.core.case import Case
from gonogo.core.output import Output, Passage
from gonogo.core.score import Score
from gonogo.judges.question import unsure
from gonogo.metrics.claims.verifier import Source, Verifier, not_too_long
from gonogo.metrics.grounding.sources import passages_of
from gonogo.metrics.messages import from_user
from gonogo.text import stance
from gonogo.text.claims import split_claims

VERSION = f"2+stance{stance.VERSION}"
"""Of what all these metrics share: what they read, and how findings become a score."""

NO_CONTEXT = "there is no passage text or tool result to check against"

_OF_RETRIEVAL = re.compile(
    r"(?:\w+_)?(?:id|score|rank|distance|similarity|relevance|index|url|uri|source|title|file|filename|path|page|section"
    r"|chunk|start|end|offset|metadata|embedding)s?",
    re.IGNORECASE,
)
# After "I don't know", this says no more. With a number or an address in it, it could be wrong, and is a claim.
_REFERRAL = re.compile(
    r"(?:for [a-z ]{1,40}, )?(?:please |you (?:can|could|may|might|should) (?:want to |wish to )?|try "
    r"|i(?: would|'d)? (?:suggest|recommend) (?:that )?(?:you )?)?"
    r"(?:contact|ask|check|consult|rephras|reach out|refer to|speak|talk|get in touch|try)(?:e|ing)?\b"
    r"[a-z ,'’-]{0,120}[.!]?",
    re.IGNORECASE,
)


def question_of(case: Case, output: Output) -> str:
    return "\n".join(dict.fromkeys(from_user(case, output)))


def source_of(passage: Passage, position: int) -> Source:
    title = (passage.model_extra or {}).get("title")
    text = f"{title}\n{passage.text}" if isinstance(title, str) and passage.text.strip() else passage.text
    return Source(passage.id or passage.doc_id or str(position), text or _as_record(passage))


def sources_of(passages: Iterable[Passage]) -> list[Source]:
    """Those that have something to read."""
    return [found for position, each in enumerate(passages, 1) if (found := source_of(each, position)).text.strip()]


def _as_record(passage: Passage) -> str:
    """An object with no `text` is a record, unless it only says where a passage is and how it ranked."""
    own = [value for key, value in (passage.model_extra or {}).items() if not _OF_RETRIEVAL.fullmatch(key)]
    if len(own) > 1 or any(isinstance(value, dict | list) or " " in str(value) for value in own):
        return jsonio.dumps({key: value for key, value in passage.model_dump().items() if key != "text"})
    return ""


def retrieved_nothing(case: Case, output: Output) -> bool:
    """Which is not the same as not saying what was retrieved."""
    if output.passages is not None:
        return not output.passages
    return not case.context and "context" in case.model_dump(include={"context"})  # only a recorded [] is dumped


def context_of(case: Case, output: Output) -> list[Source] | None:
    """The passages and what tools returned, or None if they are not known. The model's own arguments are no source."""
    found = sources_of(passages_of(case, output))
    for call in output.tool_calls:
        if call.result is not None:
            found.append(Source(call.name, jsonio.as_text(call.result)))
        if call.error:
            found.append(Source(call.name, f"{call.name} failed: {call.error}"))
    found = [source for source in found if source.text.strip()]
    return found if found or retrieved_nothing(case, output) else None


async def claims_in(text: str, question: str, verifier: Verifier, noun: str = "it") -> list[str] | Score:
    """The claims, or the skip that says why there are none."""
    if not text.strip():
        return Score.skip(f"{noun} is empty")
    does, has_statements = await asyncio.to_thread(_at_a_glance, not_too_long(text), question)
    why_none = f"{noun} makes no claim to check" if does is None else f"{noun} {does}, and makes no claim to check"
    if does and not has_statements:
        return Score.skip(why_none)
    if claims := await verifier.split(text, question):
        return claims
    if has_statements and not does:  # a plain skip would let a careless judge hide any answer from the gates
        return unsure(f"it lists no claim, though {noun} reads as an answer")
    return Score.skip(why_none)


def _at_a_glance(text: str, question: str) -> tuple[str | None, bool]:
    """What the text does in place of answering, if anything, and whether any sentence of it asserts something."""
    found = stance.stance_of(text, question)
    does = found.how if found and found.kind != "answer" else None
    return does, any(not (does and _REFERRAL.fullmatch(claim)) for claim in split_claims(text, question))
