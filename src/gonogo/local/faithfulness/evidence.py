"""Finds the few statements of a long context that bear on a claim, through an index of their words."""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from gonogo.text.content_words import content_words
from gonogo.text.statements import Statement, statements
from gonogo.text.support import words

_CANDIDATES = 48
_PLACES = 200
"""A word that is in more statements than this says little about where to look, so no more are tried."""
_MOST_PICKED = 6

_POINTING_WORDS = "he she it they his her its their this that these those but however yes no"
_POINTS_BACK = frozenset(_POINTING_WORDS.split())


@dataclass(frozen=True)
class Evidence:
    best: int | None
    """The number of the statement that shares most with the claim."""
    picked: list[int]
    """With those that add to it, in the order of the context."""


class Context:
    def __init__(self, passages: Sequence[str]) -> None:
        found = [(number, each) for number, passage in enumerate(passages) for each in statements(passage)]
        self.passage_of = [number for number, _ in found]
        self.statements: list[Statement] = [each for _, each in found]
        self.roots = [list(content_words(str(each))) for each in self.statements]
        self.holders: defaultdict[str, list[int]] = defaultdict(list)
        for number, roots in enumerate(self.roots):
            for each in roots:
                self.holders[each].append(number)

    def weight(self, root: str) -> float:
        return math.log(1 + len(self.statements) / max(1, len(self.holders.get(root, ()))))

    def evidence(self, roots: Sequence[str], room: int) -> Evidence:
        """Picks greedily, each time the statement with most of the words still missing, up to `room` characters."""
        weights = {each: self.weight(each) for each in roots if each in self.holders}
        votes: Counter[int] = Counter()
        for each, weight in weights.items():
            for number in self.holders[each][:_PLACES]:
                votes[number] += round(100 * weight)
        pairs = set(itertools.pairwise(roots))
        candidates = [number for number, _ in votes.most_common(_CANDIDATES)] or list(range(len(self.roots))[:2])
        candidates = self._without_other_records(candidates, set(roots))

        def gain(number: int) -> float:
            held = self.roots[number]
            phrases = sum(weights[second] for first, second in itertools.pairwise(held) if (first, second) in pairs)
            return (sum(weights.get(each, 0) for each in held) + phrases / 2) / math.sqrt(20 + len(held))

        picked: list[int] = []
        while candidates and len(picked) < _MOST_PICKED:
            number = max(candidates, key=gain)
            picked.append(number)
            room -= len(self.statements[number].text)
            for each in self.roots[number]:
                if each in weights:
                    weights[each] /= 5  # still worth a little: a second statement on the subject may say otherwise
            if len(picked) == 1 and self._points_back(number) and self._size(number - 1) <= room:
                picked.append(number - 1)
                room -= self._size(number - 1)
            candidates = [each for each in candidates if each not in picked and self._size(each) <= room]
        best = picked[0] if votes else None
        for beside, number in [(each, each + step) for each in picked for step in (1, -1)]:
            if self._goes_with(number, beside) and number not in picked and self._size(number) <= room:
                picked.append(number)
                room -= self._size(number)
        return Evidence(best, sorted(picked))

    def closest(self, roots: Sequence[str], evidence: Evidence) -> list[int]:
        """The best statement, and one more if that holds several of the claim's other words."""
        if evidence.best is None:
            return []
        left = set(roots).difference(self.roots[evidence.best])
        added = {number: len(left.intersection(self.roots[number])) for number in evidence.picked}
        other = max(added, key=added.__getitem__)
        return sorted([evidence.best, other]) if added[other] > 1 else [evidence.best]

    def premise(self, numbers: Sequence[int]) -> str:
        pieces, about = [], ""
        for number in numbers:
            each = self.statements[number]
            text = " ".join((each.text if each.about == about else str(each)).split())
            pieces.append(text + "." if each.is_field or text[-1:].isalnum() else text)
            about = each.about
        return " ".join(pieces)

    def _without_other_records(self, candidates: list[int], said: set[str]) -> list[int]:
        """The model mixes up the rows of a table, so a claim that names one row is not shown the others."""
        keys: defaultdict[str, set[str]] = defaultdict(set)
        for each in map(self.statements.__getitem__, candidates):
            if each.is_field:
                keys[each.about].add(each.key)
        names = {about: set(content_words(about)) for about in keys}
        others = {
            other
            for named, other in itertools.permutations(keys, 2)
            if keys[named] & keys[other]
            and (names[named] - names[other]) & said
            and (own := names[other] - names[named])
            and not own & said
        }
        return [number for number in candidates if self.statements[number].about not in others] or candidates

    def _goes_with(self, number: int, beside: int) -> bool:
        if not 0 <= number < len(self.statements):
            return False
        return not self.statements[number].is_field or self.statements[number].about == self.statements[beside].about

    def _size(self, number: int) -> int:
        return len(self.statements[number].text)

    def _points_back(self, number: int) -> bool:
        first = words(self.statements[number].text[:30])[:1]
        return (
            number > 0 and self.passage_of[number - 1] == self.passage_of[number] and not _POINTS_BACK.isdisjoint(first)
        )
