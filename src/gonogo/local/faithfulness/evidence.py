"""Finds the few statements of a long context that bear on a claim, through an index of their words."""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Sequence, Set
from dataclasses import dataclass

from gonogo.local.faithfulness.hours import Schedule, schedules
from gonogo.local.faithfulness.records import is_review, retold
from gonogo.local.faithfulness.wording import OF_SCHEMAS, TOPIC_OF
from gonogo.text.content_words import content_words
from gonogo.text.statements import Statement, statements
from gonogo.text.support import words

_CANDIDATES = 48
_PLACES = 200
"""A word that is in more statements than this says little about where to look, so no more are tried."""
_MOST_PICKED = 6
_MOST_FIELDS = 12
_SMALL_RECORD = 8
"""In fields. In a larger one, a field's neighbours are about something else."""

_REVIEWER = "Customers say in their reviews"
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
        found: list[tuple[int, Statement]] = []
        self.schedules: list[Schedule] = []
        for number, passage in enumerate(passages):
            told = statements(passage)
            hours = schedules(told)
            self.schedules += hours
            found += [(number, each) for each in retold(told, hours)]
        self.passage_of = [number for number, _ in found]
        self.statements: list[Statement] = [each for _, each in found]
        self.roots = [_roots(each) for each in self.statements]
        self.reviews = {number for number, each in enumerate(self.statements) if is_review(each)}
        self._fields = Counter(each.about for each in self.statements if each.is_field)
        self.holders: defaultdict[str, list[int]] = defaultdict(list)
        for number, roots in enumerate(self.roots):
            for each in roots:
                self.holders[each].append(number)

    def weight(self, root: str) -> float:
        return math.log(1 + len(self.statements) / max(1, len(self.holders.get(root, ()))))

    def in_record(self, number: int) -> bool:
        return self.statements[number].is_field or number in self.reviews

    def evidence(self, roots: Sequence[str], room: int, *, of_reviews: bool = False) -> Evidence:
        """Picks greedily, each time the statement with most of the words still missing, up to `room` characters."""
        weights = {each: self.weight(each) for each in roots if each in self.holders}
        votes: Counter[int] = Counter()
        for each, weight in weights.items():
            for number in self.holders[each][:_PLACES]:
                votes[number] += round(100 * weight)
        pairs = set(itertools.pairwise(roots))
        first = sorted(self.reviews) if of_reviews else range(len(self.roots))
        candidates = [number for number, _ in votes.most_common(_CANDIDATES)] or list(first[:2])
        candidates = self._without_other_records(candidates, set(roots))

        def gain(number: int) -> float:
            held = self.roots[number]
            phrases = sum(weights[second] for first, second in itertools.pairwise(held) if (first, second) in pairs)
            return (sum(weights.get(each, 0) for each in held) + phrases / 2) / math.sqrt(20 + len(held))

        picked: list[int] = []
        while candidates and len(picked) < (_MOST_FIELDS if all(map(self.in_record, picked)) else _MOST_PICKED):
            number = max(candidates, key=gain)
            picked.append(number)
            room -= len(self.statements[number].text)
            for each in self.roots[number]:
                if each in weights:
                    weights[each] /= 5  # still worth a little: a second statement on the subject may say otherwise
            if len(picked) == 1 and self._points_back(number) and self._size(number - 1) <= room:
                picked.append(number - 1)
                room -= self._size(number - 1)
            missing = set(weights).difference(*(self.roots[each] for each in picked))
            candidates = [
                each
                for each in candidates
                if each not in picked and self._size(each) <= room and self._adds(each, weights.keys(), missing)
            ]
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
            if number in self.reviews:
                text = each.text.partition(": ")[2] if each.is_field else each.text
                text = text if about == _REVIEWER else f"{_REVIEWER}: {text}"
            else:
                text = each.text if each.about == about else str(each)
            text = " ".join(text.split())
            pieces.append(text + "." if (each.is_field and text[-1:] not in ".!?") or text[-1:].isalnum() else text)
            about = _REVIEWER if number in self.reviews else each.about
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

    def _adds(self, number: int, said: Set[str], missing: Set[str]) -> bool:
        """Every field of a record has the record's name, which alone is no reason to read it."""
        each = self.statements[number]
        if not self.in_record(number) or not missing.isdisjoint(self.roots[number]):
            return True
        own = set(self.roots[number]).difference(content_words(each.about), OF_SCHEMAS)
        return not own.isdisjoint(said)

    def _goes_with(self, number: int, beside: int) -> bool:
        if not 0 <= number < len(self.statements):
            return False
        each, other = self.statements[number], self.statements[beside]
        if number in self.reviews or beside in self.reviews:
            return each.start == other.start  # sentences of one review
        return not each.is_field or (each.about == other.about and self._fields[each.about] <= _SMALL_RECORD)

    def _size(self, number: int) -> int:
        return len(self.statements[number].text)

    def _points_back(self, number: int) -> bool:
        first = words(self.statements[number].text[:30])[:1]
        return (
            number > 0 and self.passage_of[number - 1] == self.passage_of[number] and not _POINTS_BACK.isdisjoint(first)
        )


def _roots(statement: Statement) -> list[str]:
    roots = list(content_words(str(statement)))
    if not (statement.is_field or is_review(statement)):
        return roots
    # "Take Out" is also written as one word.
    joined = content_words("".join(statement.key.split()[-2:]))
    return list(dict.fromkeys([*roots, *joined, *(TOPIC_OF[each] for each in roots if each in TOPIC_OF)]))
