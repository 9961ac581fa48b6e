"""Which claim each citation mark of an answer belongs to."""

import bisect
import itertools
import re
from collections.abc import Collection
from dataclasses import dataclass

from gonogo.text.claims import split_claims
from gonogo.text.markup import blank, citation_marks, without_code
from gonogo.text.sentences import Span, spans
from gonogo.text.support import words

_SHORTEST_CLAUSE = 4
"""In words. Anything shorter between two marks is no claim of its own."""
_SOURCES = re.compile(r"^[#* ]{0,8}(?:sources?|references?|citations?)[*: ]{0,6}$", re.IGNORECASE | re.MULTILINE)


@dataclass
class Cited:
    claim: str
    ids: list[str]
    loosely: bool = False
    """True if the ids are cited for the answer as a whole, so that each need not bear on this claim."""


def cited_claims(text: str, known: Collection[str], question: str = "") -> list[Cited]:
    """Each sentence, or each clause that has marks of its own, with the ids that it cites."""
    marks = list(citation_marks(text, known))
    plain = blank(without_code(text), (span for span, _ in marks))
    sentences = spans(plain)
    starts = [start for start, _ in sentences]
    owned: list[list[tuple[int, list[str]]]] = [[] for _ in sentences]
    list_of_sources = next((match.start() for match in _SOURCES.finditer(plain) if match.start()), len(plain))
    for (start, end), ids in marks:
        # A mark after the full stop is the sentence's too, unless it opens a line.
        at = bisect.bisect_right(starts, start) - 1 + _opens_a_line(plain, start, end)
        if 0 <= at < len(owned):
            owned[at].append((start, ids))

    found: list[Cited] = []
    for_the_whole: list[str] = []
    for sentence, own in zip(sentences, owned, strict=True):
        # An entry in a list of sources, "[1] Returns policy", is no claim.
        is_title = own and found and own[0][0] < sentence[0] and not plain.endswith((".", "。", "!"), *sentence)
        is_entry = own and (is_title or sentence[0] >= list_of_sources)
        for (start, end), ids in _clauses(plain, sentence, own):
            if not is_entry and (claims := split_claims(plain[start:end].lstrip(",;、， "), question)):
                found.append(Cited(" ".join(claims), list(dict.fromkeys(ids))))
            else:
                for_the_whole += ids
    if for_the_whole and not any(each.ids for each in found):  # only a closing "Sources: [1], [2]"
        ids = list(dict.fromkeys(for_the_whole))
        return [Cited(each.claim, ids, loosely=True) for each in found]
    return found


def _opens_a_line(plain: str, start: int, end: int) -> bool:
    before, after = plain[max(0, start - 40) : start], plain[end : end + 200]
    is_first = ("\n" in before or start <= 40) and not before.rpartition("\n")[2].strip(" \t-*•")
    return is_first and bool(words(after.partition("\n")[0]))


def _clauses(plain: str, sentence: Span, marks: list[tuple[int, list[str]]]) -> list[tuple[Span, list[str]]]:
    """ "It costs $5 [1], and ships in a day [2]" is two clauses. What follows the last mark goes with it."""
    start, end = sentence
    clauses: list[tuple[Span, list[str]]] = []
    ids: list[str] = []
    for (at, cited), (following, _) in itertools.pairwise(marks):
        ids += cited
        if all(len(words(piece)) >= _SHORTEST_CLAUSE for piece in (plain[at:following], plain[start:at])):
            clauses.append(((start, at), ids))
            start, ids = at, []
    return [*clauses, ((start, end), ids + (marks[-1][1] if marks else []))]
