"""Finds statements of different turns that cannot both be true, with the local model. Importing it loads numpy."""

import asyncio
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

from gonogo.core.errors import CallError
from gonogo.local.faithfulness.consistency import contradictions_by
from gonogo.local.nli import CONTRADICT, ENTAIL, Nli
from gonogo.metrics.claims.verifier import not_too_long
from gonogo.metrics.dialogue.exchanges import Exchange
from gonogo.text.claims import is_fragment, last_question, split_claims
from gonogo.text.content_words import content_words
from gonogo.text.markup import blank
from gonogo.text.numbers import Number, find_numbers

MAX_CLAIMS = 1000
"""Of a whole conversation."""
PAIRS_A_TURN = 8

_LONGEST = 500
_ALIKE = 0.5
_CONTRADICTS = 0.9
_FOLLOWS = 0.8

_DENIAL = re.compile(r"\b(?:(can)(?:not|['’]t)|(won)['’]t|(\w+?)n['’]t|not|never|no longer|no(?= \w))\b", re.IGNORECASE)
_ENDS_IN_A_NAME = re.compile(r"\b(?:is|was|(?:ed|en|born|built|made) (?:by|in)) ((?:[A-Z][\w'’-]* ?){1,4})\.?$")
_OWNS_UP = re.compile(
    r"\b(?:i (?:was (?:wrong|mistaken|incorrect)|misspoke|misread|stand corrected|made (?:a mistake|an error))"
    r"|my (?:mistake|error|bad)|correction|(?:let me|to|i must|i need to) correct (?:that|myself|my|what)"
    r"|(?:apolog\w+|sorry) (?:\w+ ){0,3}(?:mistake|error|confusion|mix-up|oversight)"
    r"|you(?: are|['’]re) (?:right|correct)"
    r"|(?:earlier|previous|last) (?:answer|reply|response|message|statement) was (?:wrong|incorrect|mistaken))\b",
    re.IGNORECASE,
)
_ASKS_FOR_A_CHANGE = re.compile(
    r"\b(?:instead|i meant|make (?:it|that|them)|(?:change|correct|fix|update|move|switch) (?:it|that|the|my|your|to)"
    r"|what if|suppose|my mistake|scratch that|on second thoughts?|changed my mind|argue the opposite)\b"
    r"|(?:^|[.!?] )(?:actually|sorry|oops|wait),? (?:i|we|my|our)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Clash:
    earlier_turn: int
    earlier: str
    later_turn: int
    later: str


@dataclass(frozen=True)
class _Claim:
    turn: int
    text: str
    read: str
    """With its question, if it means nothing alone."""
    roots: frozenset[str]
    numbers: tuple[Number, ...]
    denials: int
    request: frozenset[str]
    """The content words of the message that it answers."""

    def asked_about(self, earlier: "_Claim") -> bool:
        """Whether it differs from the earlier claim because the user has turned to something else."""
        return bool((self.roots - earlier.roots) & self.request) and not (earlier.roots - self.roots) & self.request


async def clashes_in(exchanges: Sequence[Exchange], model: Nli) -> list[Clash] | None:
    """None if no reply of the application's has anything to be compared with."""
    by_turn = await asyncio.to_thread(_claims_of, exchanges)
    standing: list[_Claim] = []
    found: list[Clash] = []
    compared = False
    for exchange, claims in zip(exchanges, by_turn, strict=True):
        compared |= bool(exchange.own and standing and claims)
        pairs = await _at_odds(standing, claims, model) if standing and claims else []
        if _OWNS_UP.search(exchange.reply) or _ASKS_FOR_A_CHANGE.search(exchange.request) or not exchange.own:
            withdrawn = {earlier.read for earlier, _ in pairs}
            standing = [each for each in standing if each.read not in withdrawn]
            # "I said 30 days, but I was wrong" repeats what it withdraws.
            values = {number.value for earlier, _ in pairs for number in earlier.numbers}
            values -= {number.value for _, later in pairs for number in later.numbers}
            claims = [each for each in claims if values.isdisjoint(number.value for number in each.numbers)]
        else:
            found += [Clash(earlier.turn, earlier.text, later.turn, later.text) for earlier, later in pairs]
        standing += claims
    return found if compared else None


def _claims_of(exchanges: Sequence[Exchange]) -> list[list[_Claim]]:
    found: list[list[_Claim]] = []
    for each in exchanges:
        texts = split_claims(not_too_long(each.reply), each.request)
        request = frozenset(content_words(each.request[-4 * _LONGEST :]))
        found.append([_claim(each, text, request) for text in texts if len(text) <= _LONGEST])
        if sum(map(len, found)) > MAX_CLAIMS:
            raise CallError("too_long", f"the conversation makes more than the limit of {MAX_CLAIMS:,} claims")
    return found


def _claim(exchange: Exchange, text: str, request: frozenset[str]) -> _Claim:
    asked = last_question(exchange.request)[:_LONGEST] if is_fragment(text) else ""
    read = f"{asked} {text}".strip()
    numbers = tuple(each for each in find_numbers(read) if not each.weak)
    rest = blank(read, ((each.start, each.end) for each in numbers))
    roots = frozenset(content_words(_DENIAL.sub(" ", rest)))
    return _Claim(exchange.number, text, read, roots, numbers, len(_DENIAL.findall(read)), request)


async def _at_odds(earlier: Sequence[_Claim], later: Sequence[_Claim], model: Nli) -> list[tuple[_Claim, _Claim]]:
    found = []
    for first, second in await asyncio.to_thread(_most_alike, earlier, later):
        fits = max(map(model.count_tokens, (first.read, second.read))) < model.max_tokens // 2 - 8
        if fits and await _contradict(first, second, model):
            found.append((first, second))
    return found


def _most_alike(earlier: Sequence[_Claim], later: Sequence[_Claim]) -> list[tuple[_Claim, _Claim]]:
    latest = {each.read: each for each in earlier}
    ranked = []
    for second in later:
        for first in latest.values():
            shared = len(first.roots & second.roots)
            if shared and first.read != second.read and shared >= _ALIKE * min(len(first.roots), len(second.roots)):
                differs = first.denials != second.denials or bool(_other_values(first, second))
                ranked.append((differs + shared / len(first.roots | second.roots), first, second))
    ranked.sort(key=lambda entry: -entry[0])
    return [(first, second) for _, first, second in ranked[:PAIRS_A_TURN]]


async def _contradict(first: _Claim, second: _Claim, model: Nli) -> bool:
    """The model finds fault with any two statements that differ, such as the prices of two products.

    So one of them is changed to agree in its figure or its "not". Only if it then follows from the other were they
    about the same thing.
    """
    if mended := [(a.read, text) for a, b in ((first, second), (second, first)) for text in _made_to_agree(b, a)]:
        if (await model.judge([(first.read, second.read)]))[0, CONTRADICT] >= _CONTRADICTS:
            return bool((await model.judge(mended))[:, ENTAIL].max() >= _FOLLOWS)
        return False
    if second.asked_about(first):
        return False
    if _is_other_answer(first, second):
        both_ways = [(first.read, second.read), (second.read, first.read)]
        return bool((await model.judge(both_ways))[:, CONTRADICT].min() >= _CONTRADICTS)
    return len(first.roots & second.roots) > 1 and bool(await contradictions_by(model, [first.read, second.read]))


def _is_other_answer(first: _Claim, second: _Claim) -> bool:
    """Two short answers to one question, or one sentence that ends in two names."""
    openings = [
        each.read.removesuffix(each.text)
        or ((name := _ENDS_IN_A_NAME.search(each.text)) and each.text[: name.start(1)])
        for each in (first, second)
    ]
    return bool(openings[0]) and openings[0] == openings[1]


def _other_values(ours: _Claim, theirs: _Claim) -> list[tuple[Number, Number]]:
    """Each number that only the first has, with each that only the second has."""

    def only(claim: _Claim, other: _Claim) -> list[Number]:
        held: set[Fraction] = {each.value for each in other.numbers}
        return [each for each in claim.numbers if each.value not in held][:3]

    return [(one, other) for one in only(ours, theirs) for other in only(theirs, ours)]


def _made_to_agree(claim: _Claim, other: _Claim) -> Iterator[str]:
    if claim.denials == other.denials:
        for ours, theirs in _other_values(claim, other)[:3]:
            yield claim.read[: ours.start] + other.read[theirs.start : theirs.end] + claim.read[ours.end :]
    elif claim.denials == other.denials + 1 and not _other_values(claim, other):
        affirmed = _DENIAL.sub(lambda match: "will" if match[2] else match[1] or match[3] or "", claim.read, count=1)
        yield " ".join(affirmed.split())
