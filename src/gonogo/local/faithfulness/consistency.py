"""Finds claims of one answer that contradict each other."""

import asyncio
import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass

from gonogo.local.faithfulness.checking import DEFAULT_MODEL, refuse_too_many
from gonogo.local.nli import CONTRADICT, Nli, nli
from gonogo.text.content_words import content_words, root
from gonogo.text.numbers import find_numbers
from gonogo.text.support import words

MAX_PAIRS = 12

_SURE = 0.95
_DENIES = re.compile(r"\b(?:not|no|never|cannot|non)\b|n['’]t\b", re.IGNORECASE)
_CONDITION = re.compile(r"\b(?:if|unless|when|otherwise|alternatively|another|other|some|or|then)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Contradiction:
    first: int
    second: int
    """Positions in the list of claims."""
    probability: float
    """The model's own, which is not calibrated."""


@dataclass(frozen=True)
class _Claim:
    roots: tuple[str, ...]
    """Of its content words other than numbers."""
    numbers: frozenset[object]
    denies: bool


async def self_contradictions(claims: Sequence[str], model: str = DEFAULT_MODEL) -> list[Contradiction]:
    """Only the `MAX_PAIRS` most alike pairs are put to the model, which must see a contradiction both ways round."""
    refuse_too_many(claims)
    if len(claims) < 2:
        return []
    return await contradictions_by(await asyncio.to_thread(nli, model), claims)


async def contradictions_by(model: Nli, claims: Sequence[str]) -> list[Contradiction]:
    pairs = await asyncio.to_thread(_candidates, claims, model)
    sure = dict.fromkeys(pairs, 1.0)
    for step in (1, -1):
        if sure:
            texts = [(claims[pair[::step][0]], claims[pair[::step][1]]) for pair in sure]
            rows = zip(sure.items(), (await model.judge(texts))[:, CONTRADICT], strict=True)
            sure = {pair: min(before, float(now)) for (pair, before), now in rows if now >= _SURE}
    return [Contradiction(*pair, probability) for pair, probability in sorted(sure.items())]


def _candidates(claims: Sequence[str], model: Nli) -> list[tuple[int, int]]:
    read = {at: _read(claim) for at, claim in enumerate(claims) if model.count_tokens(claim) <= model.max_tokens // 2}
    likeness = {
        (first, second): alike
        for first, second in itertools.combinations(read, 2)
        if (alike := _likeness(read[first], read[second]))
    }
    return sorted(likeness, key=likeness.__getitem__, reverse=True)[:MAX_PAIRS]


def _read(claim: str) -> _Claim:
    numbers = [each for each in find_numbers(claim) if not each.weak]
    spelled = {root(word) for each in numbers for word in words(claim[each.start : each.end])}
    roots = tuple(each for each in content_words(_DENIES.sub(" ", claim)) if each not in spelled)
    return _Claim(roots, frozenset(each.value for each in numbers), bool(_DENIES.search(claim)))


def _likeness(first: _Claim, second: _Claim) -> float:
    ours, theirs = set(first.roots), set(second.roots)
    return (
        len(ours & theirs) / max(1, min(len(ours), len(theirs)))
        if len(ours & theirs) > 1 and len(ours & theirs) / max(1, min(len(ours), len(theirs))) >= 0.5
        else 0
    )
