"""Claims checked by a judge, whose quotations are looked up."""

import asyncio
import dataclasses
import itertools
import re
from collections.abc import Sequence
from typing import cast

from gonogo.core import jsonio
from gonogo.core.errors import CallError
from gonogo.judges.judge import Judge
from gonogo.judges.question import Ruling, Texts
from gonogo.metrics.claims import questions
from gonogo.metrics.claims.verifier import (
    UNQUOTED,
    Finding,
    Label,
    Severity,
    Source,
    Verifier,
    not_too_long,
    not_too_many,
)
from gonogo.text.claims import split_claims
from gonogo.text.content_words import is_content
from gonogo.text.printable import quoted
from gonogo.text.support import words

VERSION = "2"

MAX_HALVINGS = 4
"""So a context is read in at most 16 windows, after at most 15 tries that were too long."""
OVERLAP = 400
"""Characters on each side of a cut that both windows get, so that one of them has the whole sentence."""

_LABELS = {"stated": "supported", "missing": "unsupported", "equivalent": "supported", "different": "unsupported"}
_ACROSS_WINDOWS = ("supported", "contradicted", "unsure", "unsupported")
_FIGURE = re.compile(r"\d+")
_THOUSANDS = re.compile(r"(?<=\d)[,.' \u00a0\u202f](?=\d{3}(?!\d))")
_GAP = re.compile(r"\n|\.{3}|…|[\"”] ?(?:and|[,;])? [\"“]")


class ByJudge(Verifier):
    grades_severity = True

    def __init__(self, judge: Judge) -> None:
        self._judge = judge

    @property
    def version(self) -> str:
        asked = (questions.SPLIT, questions.CHECK, questions.COVER, questions.MATCH)
        return f"judge{VERSION}.{jsonio.digest([each.version for each in asked])[:8]}"

    async def split(self, text: str, question: str) -> list[str]:
        written = await self._judge.write(questions.SPLIT, given(question=question, answer=not_too_long(text)))
        claims = list(dict.fromkeys(filter(None, map(str.strip, written.claims))))
        return not_too_many(claims and claims + await asyncio.to_thread(_passed_over, text, question, claims))

    async def check(
        self, claims: Sequence[str], sources: Sequence[Source], question: str, taken_from: str = ""
    ) -> list[Finding]:
        found = await self._in_windows(claims, sources, given(question=question, answer=taken_from), 0)
        # With no sources the judge is asked only for the severities.
        return found if sources else [dataclasses.replace(each, label="unsupported") for each in found]

    async def covers(self, facts: Sequence[str], answer: str, question: str) -> list[Finding]:
        texts = given(question=question, answer=not_too_long(answer))
        rulings = await self._judge.decide_each(questions.COVER, texts, "fact", facts)
        return await asyncio.to_thread(_findings, facts, rulings, [Source("", answer)], any_word=True)

    async def matches(self, references: Sequence[str], answer: str, question: str) -> Finding:
        texts = {**given(question=question), "reference": references, "answer": not_too_long(answer)}
        ruling = await self._judge.decide(questions.MATCH, texts)
        return Finding(" | ".join(references), _label(ruling), ruling.reasoning, original=ruling)

    async def _in_windows(
        self, claims: Sequence[str], sources: Sequence[Source], about: Texts, halvings: int
    ) -> list[Finding]:
        """Only the judge's server knows how much it takes, so a context is halved for as long as it is refused."""
        texts = {**about, "passage": [source.text for source in sources]}
        try:
            rulings = await self._judge.decide_each(questions.CHECK, texts, "claim", claims)
        except CallError as error:
            if error.kind != "too_long" or sum(len(source.text) for source in sources) < 4 * OVERLAP:
                raise
            if halvings == MAX_HALVINGS:
                raise CallError(error.kind, f"even in {2**halvings} windows the context is too long: {error}") from None
        else:
            return await asyncio.to_thread(_findings, claims, rulings, sources)
        first, second = halves(sources)
        found = await self._in_windows(claims, first, about, halvings + 1)
        still_open = [at for at, each in enumerate(found) if not each.supported]
        others = await self._in_windows([claims[at] for at in still_open], second, about, halvings + 1)
        for at, other in zip(still_open, others, strict=True):
            found[at] = min(found[at], other, key=lambda each: _ACROSS_WINDOWS.index(each.label))
        return found


def given(**texts: str) -> dict[str, str]:
    return {name: text for name, text in texts.items() if text.strip()}


def halves(sources: Sequence[Source]) -> tuple[list[Source], list[Source]]:
    """Two windows of about one size, which together hold every character."""
    ends = list(itertools.accumulate(len(source.text) for source in sources))
    middle = ends[-1] // 2
    at = next(at for at, end in enumerate(ends) if end >= middle)
    name, text = sources[at]
    cut = len(text) - (ends[at] - middle)
    return (
        [*sources[:at], Source(name, text[: cut + OVERLAP])],
        [Source(name, text[max(0, cut - OVERLAP) :]), *sources[at + 1 :]],
    )


def _passed_over(text: str, question: str, claims: Sequence[str]) -> list[str]:
    """Sentences with a figure that no claim has. A judge that drops or corrects one must not keep it from the check."""
    covered = _figures("\n".join([question, *claims]))
    if _figures(text) <= covered:
        return []
    return list(dict.fromkeys(each for each in split_claims(text, question) if not _figures(each) <= covered))


def _figures(text: str) -> set[str]:
    return {digits.lstrip("0") for digits in _FIGURE.findall(_THOUSANDS.sub("", text))} - {""}


def _label(ruling: Ruling) -> Label:
    return cast(Label, _LABELS.get(ruling.verdict, ruling.verdict))


def _findings(
    claims: Sequence[str], rulings: Sequence[Ruling], sources: Sequence[Source], any_word: bool = False
) -> list[Finding]:
    searchable = [Source(name, _spaced(text)) for name, text in sources] if rulings else []
    found = []
    for claim, ruling in zip(claims, rulings, strict=True):
        label, reason, quotation = _label(ruling), ruling.reasoning, ruling.fields["quotation"].strip()
        holder = _holder(quotation, searchable, any_word)
        if holder is None and label == "supported":
            label = "unsupported"
            reason = f"{UNQUOTED} {quoted(quotation)} does not count: it is not there, or says nothing"
        severity = cast(Severity | None, ruling.fields.get("severity"))
        found.append(Finding(claim, label, reason, "" if holder is None else quotation, holder or "", None, severity))
    return found


def _holder(quotation: str, searchable: Sequence[Source], any_word: bool) -> str | None:
    """The name of the source that has the first excerpt, if every excerpt is in some source, word for word."""
    excerpts = [_spaced(excerpt) for excerpt in _GAP.split(quotation) if words(excerpt)]
    said = " ".join(excerpts).split()
    # "The" is in every text. But "No" or "Yes" may be all that an answer says, or all that a tool returned.
    if not (any_word or any(map(is_content, said)) or any(text in excerpts for _, text in searchable)):
        return None
    holders = [next((name for name, text in searchable if excerpt in text), None) for excerpt in excerpts]
    return holders[0] if holders and None not in holders else None


def _spaced(text: str) -> str:
    return f" {' '.join(words(text))} "
