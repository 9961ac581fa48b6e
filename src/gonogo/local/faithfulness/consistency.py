"""Finds claims of one answer that contradict each other."""

import asyncio
import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from gonogo.local.faithfulness.checking import DEFAULT_MODEL, refuse_too_many
from gonogo.local.nli import CONTRADICT, Nli, nli
from gonogo.text.content_words import content_words
from gonogo.text.markup import blank
from gonogo.text.numbers import find_numbers

MAX_PAIRS = 12

_SURE = 0.95
_ALIKE = 0.6
_ALIKE_BUT_FOR_WORDS = 0.5
_DENIES = re.compile(r"\b(?:not|no|never|cannot|non)\b|n['’]t\b", re.IGNORECASE)
_STEP = re.compile(
    r"\(|(?:\w+ly )?(?:let\b|(?!(?:in|on|at|all|for)\b)\w+(?<![^s]s) (?:the|an?|this|it|your|for)\b)", re.IGNORECASE
)
_CONDITION = re.compile(
    r"\b(?:if|unless|when|after|before|otherwise|alternatively|another|other|some|also|again)\b", re.IGNORECASE
)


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
    names: frozenset[str]
    numbers: frozenset[Fraction]
    denies: bool
    conditions: frozenset[str]
    lead: str
    """What comes before a colon, which the items of one list share."""
    is_step: bool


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
    rest = blank(claim, ((each.start, each.end) for each in numbers))
    return _Claim(
        roots=tuple(content_words(_DENIES.sub(" ", rest))),
        names=frozenset(content_words(" ".join(word for word in rest.split()[1:] if word[0].isupper()))),
        numbers=frozenset(each.value for each in numbers),
        denies=bool(_DENIES.search(claim)),
        conditions=frozenset(_CONDITION.findall(claim.lower())),
        lead=claim.rpartition(": ")[0],
        is_step=bool(_STEP.match(claim)),
    )


def _likeness(first: _Claim, second: _Claim) -> float:
    """0 unless they may be one statement with one change.

    The model takes any two sentences to be about the same thing. So it would find fault with "Standard takes 5 days"
    beside "Express takes 2 days", and with a rule beside its exception.
    """
    shared = set(first.roots) & set(second.roots)
    ours, theirs = set(first.roots) - shared, set(second.roots) - shared
    if not shared or first.conditions != second.conditions or (ours & first.names and theirs & second.names):
        return 0
    if first.roots[0] in ours and second.roots[0] in theirs:  # two subjects
        return 0
    if first.denies == second.denies and (
        first.is_step or second.is_step or (first.lead and first.lead == second.lead)
    ):
        return 0  # "Bake for 30 minutes" may well follow "Bake for 10 minutes"
    other_numbers = bool(first.numbers - second.numbers and second.numbers - first.numbers)
    swapped = bool(ours and theirs)
    if (first.denies != second.denies) + other_numbers + swapped != 1:
        return 0
    likeness = len(shared) / (len(shared) + max(len(ours), len(theirs)))
    return likeness if likeness >= (_ALIKE_BUT_FOR_WORDS if swapped else _ALIKE) else 0
