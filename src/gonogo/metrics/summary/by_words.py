"""Whether a text states a point, by its words alone."""

import asyncio
from collections.abc import Sequence

from gonogo.metrics.claims.verifier import Finding, Source, Verifier, not_too_long
from gonogo.metrics.summary import alignment
from gonogo.metrics.summary.alignment import Document
from gonogo.text import dates, numbers
from gonogo.text.content_words import content_words
from gonogo.text.negation import denied_word
from gonogo.text.normalize import Searchable
from gonogo.text.values import Sources

ENOUGH = 0.6
"""Of a point's content words."""


class ByWords(Verifier):
    @property
    def version(self) -> str:
        return f"rules{alignment.VERSION}+numbers{numbers.VERSION}+dates{dates.VERSION}"

    async def check(
        self, claims: Sequence[str], sources: Sequence[Source], question: str, taken_from: str = ""
    ) -> list[Finding]:
        return await asyncio.to_thread(stated, claims, "\n\n".join(each.text for each in sources))


def stated(points: Sequence[str], text: str) -> list[Finding]:
    document, values, searchable = Document(not_too_long(text)), Sources(text), Searchable(text)

    def finding(point: str) -> Finding:
        closest = next((document.sentences[number] for number in document.origins(content_words(point))), "")
        if word := denied_word(point, closest):
            return Finding(point, "contradicted", f'only one of them denies "{word}"', closest)
        if point in searchable:
            return Finding(point, "supported", "it has these words", closest)
        held = values.check(point)
        if figures := [value for kind in ("numbers", "dates", "ids") for value, has in held[kind].items() if not has]:
            return Finding(point, "unsupported", f"it lacks {figures[0]}", closest)
        wanted = content_words(point)
        missing = [word for root, word in wanted.items() if root not in document]
        if wanted and len(wanted) - len(missing) >= ENOUGH * len(wanted):
            return Finding(point, "supported", "it has most of these words", closest)
        return Finding(point, "unsupported", f"it lacks the words: {', '.join(missing[:6]) or point}", closest)

    return list(map(finding, points))
