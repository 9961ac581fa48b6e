"""What the text alone shows about a claim, and what the model is to be asked about it."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import groupby

from gonogo.local.faithfulness.evidence import Context
from gonogo.local.faithfulness.fields import field_conflict
from gonogo.local.faithfulness.wording import OF_FIELDS, OF_REVIEWS, RETELLING, SUMS_UP, TOPIC_OF
from gonogo.text.certainty import Overstatement, overstatement
from gonogo.text.claims import is_fragment, last_question
from gonogo.text.content_words import content_words, root
from gonogo.text.measures import measure_after
from gonogo.text.negation import denied_word
from gonogo.text.numbers import find_numbers
from gonogo.text.statements import LONGEST
from gonogo.text.support import words
from gonogo.text.values import Kind, Sources

ROOM = 700
"""The characters of evidence that the model reads for a claim. Its time grows with them."""

_FREE_OF_FIELDS = RETELLING | OF_FIELDS
_FREE_OF_REVIEWS = _FREE_OF_FIELDS | OF_REVIEWS
_FIRST_PERSON = re.compile(r"\b(?:[Ii](?![.\w-])|[Mm]y\b|me\b)")
_SPELLING = re.compile(r"\b(?:[A-Za-z]{2,12}-[A-Za-z]{2,12}|\d{1,15}\.00?)\b(?!\.\d)")
"""Wi-Fi and 4.0, which a field may give as WiFi and 4."""
_FIGURES: tuple[Kind, ...] = ("numbers", "dates", "ids", "urls")
_DAY = 86_400
_SECONDS_IN = {
    "second": [1],
    "minute": [60],
    "hour": [3600],
    "day": [_DAY],
    "week": [7 * _DAY],
    "month": [30 * _DAY],
    "year": [360 * _DAY, 365 * _DAY],
}
_NO_SOURCES = Sources("")


@dataclass(frozen=True)
class Span:
    """A place in the sources: `passages[passage][start:end]`."""

    passage: int
    start: int
    end: int


@dataclass(frozen=True)
class Reading:
    hypothesis: str
    premises: tuple[str, ...]
    """All the evidence, and then only the closest, in case the rest confuses the model."""
    sees_all: bool
    """The first premise holds all the sources."""
    evidence: Span | None
    verbatim: bool
    worked_out: bool
    """It gives nothing but opening hours, and the rules find them right."""
    sums_up: bool
    """It tells what the reviews in a record say. The model rarely calls that entailed, however true it is."""
    scattered: float
    """The share of its content words that the closest evidence lacks."""
    new_words: list[str]
    new_phrase: int
    """The most of its content words in a row that no source has."""
    new_figures: list[str]
    """Numbers, dates, ids and addresses that are nowhere in the sources."""
    new_names: list[str]
    rival: str
    """A figure that the evidence gives in place of a new one."""
    personal: bool
    """It speaks of the assistant's own life or opinions."""
    denial: str
    """How it says the opposite of its evidence, if the words show that."""
    unknown: str
    """A field that it speaks of, and that the record leaves empty."""
    overstated: Overstatement | None


class Reader:
    def __init__(self, passages: Sequence[str], question: str, count_tokens: Callable[[str], int], limit: int) -> None:
        self._context = Context(passages)
        self._question = question
        self._asked = content_words(question)
        self._count = count_tokens
        self._limit = limit
        named = [each.about for schedule in self._context.schedules for each in schedule.fields.values()][:1]
        self._names = content_words(" ".join([*named, "restaurant shop store cafe bar"]))
        retold = (str(each) for each in self._context.statements if each.is_field)
        self._sources = Sources("\n".join([*passages, *retold, question]))

    def read(self, claims: Sequence[str]) -> list[list[Reading]]:
        """A claim has several readings only if it is too long for the model."""
        pieces = [list(self._pieces(claim)) for claim in claims]
        # One call for all, since each call reads the sources again.
        held = self._sources.check("\n".join(piece for each in pieces for piece in each))
        asked = last_question(self._question)
        asked = asked if self._count(asked) < self._limit // 4 else ""
        return [
            [self._read(piece, asked if not number and is_fragment(piece) else "", held) for piece in each]
            for number, each in enumerate(pieces)
        ]

    def _read(self, claim: str, asked: str, held: dict[Kind, dict[str, bool]]) -> Reading:
        context = self._context
        written, claim = claim, _SPELLING.sub(self._as_in_a_field, claim)
        hypothesis = f"{asked} {claim.rstrip('.')}." if asked else claim
        sums_up = bool(context.reviews and SUMS_UP.search(claim))
        roots = self._sought(hypothesis, sums_up)
        found = context.evidence(roots, ROOM, of_reviews=sums_up)
        of_record = sums_up or (found.best is not None and context.in_record(found.best))
        room = self._limit - self._count(hypothesis)
        # One sentence often joins many fields.
        closest = found.picked if of_record else context.closest(roots, found)
        premises = tuple(dict.fromkeys(self._premise(each, roots, room) for each in (found.picked, closest) if each))
        best, span = "", None
        if found.best is not None:
            statement = context.statements[found.best]
            best, span = str(statement), Span(context.passage_of[found.best], statement.start, statement.end)
        has_hours = of_record and len(context.schedules) == 1
        wrong_hours, rest = context.schedules[0].check(claim) if has_hours else ("", claim)
        said = content_words(rest)
        free = _FREE_OF_REVIEWS if sums_up else _FREE_OF_FIELDS if of_record else RETELLING
        near = {each for number in closest for each in context.roots[number]}
        far = {
            each for each in said if not (each in near or (of_record and (each in free or TOPIC_OF.get(each) in near)))
        }
        lacking = {each for each in far - free if each not in context.holders and each not in self._asked}
        values = _NO_SOURCES.check(written if rest == claim else rest)
        new = {kind: [each for each in values[kind] if not held[kind].get(each, True)] for kind in _FIGURES}
        nearest = context.premise(closest or found.picked)
        new["numbers"] = [each for each in new["numbers"] if not _seconds(each) & _seconds(nearest)]
        denial, unknown = (wrong_hours, "") if wrong_hours else field_conflict(claim, context, found.picked)
        if not denial and (word := denied_word(claim, best)):
            denial = f"only one of the claim and the source negates '{word}'"
        return Reading(
            hypothesis=hypothesis,
            premises=premises,
            sees_all=len(found.picked) == len(context.statements),
            evidence=span,
            verbatim=(len(said) > 1 or not asked) and _is_copy(claim, best),
            worked_out=rest != claim and all(each in free or each in self._names for each in said),
            sums_up=sums_up and found.best is not None,
            scattered=len(far) / max(1, len(said)),
            new_phrase=max((len(list(run)) for lacks, run in groupby(said, lacking.__contains__) if lacks), default=0),
            new_words=[word for each, word in said.items() if each in lacking],
            new_figures=[each for kind in _FIGURES for each in new[kind]],
            new_names=[name for name, known in held["names"].items() if not known and name in claim],
            rival=_rival(claim, new, nearest),
            personal=_is_personal(claim) and not any(map(_FIRST_PERSON.search, premises)),
            denial=denial,
            unknown=unknown,
            overstated=overstatement(claim, best),
        )

    def _as_in_a_field(self, match: re.Match[str]) -> str:
        plain = match[0].replace("-", "").removesuffix(".00").removesuffix(".0")
        holders = self._context.holders.get(root(plain.lower()), ())
        return plain if any(self._context.statements[number].is_field for number in holders[:20]) else match[0]

    def _sought(self, hypothesis: str, sums_up: bool) -> list[str]:
        """The roots to look for. Only fields and reviews have topics."""
        roots = list(content_words(hypothesis))
        topics = [TOPIC_OF[each] for each in roots if TOPIC_OF.get(each) in self._context.holders]
        if sums_up:
            roots = [each for each in roots if each not in OF_REVIEWS]
        return list(dict.fromkeys(roots + topics)) or list(content_words(hypothesis))

    def _pieces(self, claim: str) -> Iterator[str]:
        if len(claim) <= 2 * LONGEST and self._count(claim) <= self._limit // 2:
            yield claim
        else:
            for half in _halves(claim):
                yield from self._pieces(half)

    def _premise(self, numbers: list[int], roots: list[str], room: int) -> str:
        """Text that takes many tokens a character may not fit. Then the part with most of the claim's words is read."""
        text = self._context.premise(numbers)
        while len(text) > 1 and self._count(text) > room:
            cut = max(1, len(text) // 4)
            text = max(text[:-cut], text[cut:], key=lambda part: len(content_words(part).keys() & roots))
        return text


def _is_personal(claim: str) -> bool:
    """An assistant that says "I have cancelled your order" reports a fact, which a tool's result may back."""
    return bool(_FIRST_PERSON.search(claim)) and "your" not in words(claim)


def _is_copy(claim: str, statement: str) -> bool:
    return not statement.endswith("?") and words(claim) == words(statement) != []


def _halves(text: str) -> tuple[str, str]:
    low, high = len(text) // 3, 2 * len(text) // 3
    gaps = (text.rfind(gap, low, high) for gap in (". ", "。", ", ", " "))
    middle = next((gap + 1 for gap in gaps if gap > 0), len(text) // 2)
    return text[:middle].strip(), text[middle:].strip()


def _seconds(text: str) -> set[Fraction]:
    """Its lengths of time, so that "14 days" vouches for "two weeks"."""
    return {
        number.value * length
        for number in find_numbers(text)
        for length in _SECONDS_IN.get(measure_after(text, number.end)[0], ())
    }


def _rival(claim: str, new: dict[Kind, list[str]], evidence: str) -> str:
    if not any(new.values()):
        return ""
    others = Sources(claim).check(evidence)
    return next((each for kind in _FIGURES if new[kind] for each, shared in others[kind].items() if not shared), "")
