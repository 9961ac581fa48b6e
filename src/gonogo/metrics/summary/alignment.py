"""Which sentences of the source each sentence of a summary draws on, by their words."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass

from gonogo.metrics.claims import material
from gonogo.metrics.claims.verifier import not_too_long, not_too_many
from gonogo.text import language, normalize
from gonogo.text.claims import split_claims
from gonogo.text.content_words import content_words
from gonogo.text.sentences import sentences

VERSION = f"1+normalize{normalize.VERSION}+claims{material.VERSION}"
"""Of all the rules here, and of how claims are split. `text.certainty`, `text.content_words` and `text.negation` have
no version of their own, so a change in them must raise this one."""

_LONGEST = 1500
"""Characters. A longer sentence is read in pieces."""
_CANDIDATES = 3
_MOST_FUSED = 3
_NEARLY = 0.6
"""How well, beside the best one, a sentence must match to be a candidate."""
_COMMON = 500
"""A word that is in more sentences than this says nothing about where to look."""
_ENGLISH = re.compile(r"\b(?:the|and|that|with|is|are|were|this|from|you|it|have|has)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Fault:
    """Something that a summary gets wrong, with the sentences that show it."""

    problem: str
    summary: str = ""
    source: str = ""


def claims_of(summary: str) -> list[str]:
    return not_too_many([piece for claim in split_claims(not_too_long(summary)) for piece in pieces(claim)])


def is_foreign(text: str) -> bool:
    """Whether it is known not to be English. Plain English is told without loading the model."""
    sample = text[:4000]
    if 15 * len(_ENGLISH.findall(sample)) >= len(sample.split()) and sample.isascii():
        return False
    return next(iter(language.likelihoods(sample)), "en") != "en"


class Document:
    def __init__(self, text: str) -> None:
        self.sentences = [" ".join(piece.split()) for each in sentences(text) for piece in pieces(each)]
        self.roots = [frozenset(content_words(each)) for each in self.sentences]
        holders = defaultdict(list)
        for number, roots in enumerate(self.roots):
            for root in roots:
                holders[root].append(number)
        self._holders = dict(holders)

    def __contains__(self, root: str) -> bool:
        return root in self._holders

    def strands(self, claim: str) -> Iterator[tuple[Set[str], list[int]]]:
        """A claim may fuse several sentences. For each, the roots that were still unexplained, and their origins."""
        left = set(content_words(claim))
        for strand in range(_MOST_FUSED):
            if not (origins := self.origins(left)) or (strand and len(left & self.roots[origins[0]]) < 2):
                return
            yield left, origins
            left = left - self.roots[origins[0]]

    def origins(self, roots: Iterable[str]) -> list[int]:
        """The numbers of the sentences that most likely gave these, best first. Rare words count for more."""
        weights: defaultdict[int, float] = defaultdict(float)
        for root in sorted(roots):  # so that the sums round alike in every run
            if 0 < len(holders := self._holders.get(root, [])) <= _COMMON:
                weight = math.log(1 + len(self.sentences) / len(holders))
                for number in holders:
                    weights[number] += weight
        best = sorted(weights, key=lambda number: (-round(weights[number], 6), number))[:_CANDIDATES]
        return [number for number in best if weights[number] >= _NEARLY * weights[best[0]]]


def pieces(sentence: str) -> list[str]:
    return [sentence[start : start + _LONGEST] for start in range(0, len(sentence), _LONGEST)]
