"""Whether an answer states a fact, for the local model, where either may be a bare name or figure.

Such a text is no statement alone, so the model reads both with the question before them.
"""

import asyncio
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from gonogo.metrics.claims.verifier import Finding, Label
from gonogo.text.claims import split_claims
from gonogo.text.content_words import content_words, is_content
from gonogo.text.negation import denied_word
from gonogo.text.normalize import Searchable, fold
from gonogo.text.sentences import sentences
from gonogo.text.statements import statements
from gonogo.text.support import words
from gonogo.text.values import Sources

if TYPE_CHECKING:
    from gonogo.local.nli import Nli

VERSION = "1"

SHORT_WORDS = 6
WINDOW = 500
"""Characters of an answer that the model reads at once, and the most that a fact may have."""
_WINDOWS_READ = 3
_LONGEST_QUESTION = 300
_LIKELY, _CLEAR = 0.5, 0.9

_FURTHER_PART = frozenset(["and", "but", "if", "unless", "when", "once", "only", "except", "provided", "until"])
"""An answer without one of these has left out a condition or a second fact."""
_YES_OR_NO = re.compile(r"\W*(yes|no)(?:[^\w\s-]|\s*$|\s+-)")
_DOUBT = re.compile(r"\b(?:not|no|never|neither|nor|cannot|without|instead|rather|unlike|whether|false|wrong)\b|n't|\?")


@dataclass(frozen=True)
class _Reading:
    entails: float
    contradicts: float
    text: str


def is_short(text: str) -> bool:
    return len(text) <= WINDOW // 5 and len(words(text)) <= SHORT_WORDS


class Answer:
    """Making one takes time in proportion to the text."""

    def __init__(self, text: str, question: str) -> None:
        self._text = text.strip()
        self._folded, self._words, self._searchable = fold(self._text), words(text), Searchable(text)
        self._question = _lead_in(question.strip())
        self._sentences = [(str(each), Searchable(str(each))) for each in statements(self._text)]
        self._windows = [(each, content_words(each).keys()) for each in joined([each for each, _ in self._sentences])]
        self._values = Sources(f"{self._text}\n{self._question}")
        self._asserts = bool(split_claims(self._text, self._question or "?"))

    async def states(self, fact: str, model: "Nli", *, alone: bool = False) -> Finding:
        """With `alone`, the fact must be the answer, and not one of several that are offered."""
        if settled := self._at_sight(fact):
            return settled
        holder, windows = await asyncio.to_thread(self._places, fact)
        if holder and alone and _is_one_guess(fact, holder):
            return Finding(fact, "unsupported", "it is offered as one of several", holder, doubtful=True)
        table = await model.judge([(self._asked(each), self._asked(fact)) for each in windows])
        readings = [_Reading(float(row[0]), float(row[2]), each) for row, each in zip(table, windows, strict=True)]
        best = max(readings, key=lambda reading: reading.entails)

        def found(label: Label, reason: str, probability: float, sure: bool = False) -> Finding:
            return Finding(fact, label, reason, holder or best.text, probability=probability, doubtful=not sure)

        if word := denied_word(fact, holder or best.text):
            return found("contradicted", f'only one of them denies "{word}"', 0.0)
        if holder and not _DOUBT.search(fold(holder)) and best.contradicts < _CLEAR:
            return found("supported", "it has these words", 1 - best.contradicts / 2, best.entails > _LIKELY)
        figures = self._values.check(fact)
        missing = [value for kind in ("numbers", "dates", "ids") for value, held in figures[kind].items() if not held]
        if best.entails > _LIKELY and not missing:
            return found("supported", "it follows from the answer", best.entails, best.entails > _CLEAR)
        if best.contradicts > _LIKELY and self._is_rival(fact, best.text):
            return found(
                "contradicted", "the answer rules it out", best.entails, best.contradicts > _CLEAR and bool(missing)
            )
        if best.contradicts <= _LIKELY and not missing and self._has_the_gist(fact):
            ((follows, _, _),) = await model.judge([(self._asked(fact), self._asked(self._text))])
            if follows > _LIKELY:
                return found("supported", "the answer is a shorter form of it", float(follows))
        if missing:
            return found("unsupported", f"the answer lacks {missing[0]}", min(best.entails, 1 - best.entails))
        return found("unsupported", "it does not follow from the answer", best.entails)

    def _at_sight(self, fact: str) -> Finding | None:
        if fold(fact).strip() == self._folded or (self._words and words(fact) == self._words and "?" not in self._text):
            return Finding(fact, "supported", "it has these words", self._text, probability=1.0)
        if (said := _YES_OR_NO.match(self._folded[:50])) and (meant := self._yes_or_no(fact)):
            label: Label = "supported" if meant == said[1] else "contradicted"
            return Finding(fact, label, f'the answer is "{said[1]}"', self._text, probability=float(meant == said[1]))
        if not self._windows or (not self._asserts and split_claims(fact, "?") and fact not in self._searchable):
            return Finding(fact, "unsupported", "the answer asserts nothing", probability=0.0, doubtful=True)
        return None

    def _yes_or_no(self, fact: str) -> str | None:
        """Which of the two the fact comes to, where one of the texts says no more. The model is poor at this."""
        if opening := _YES_OR_NO.match(fold(fact)):
            return opening[1] if 1 in (len(words(fact)), len(self._words)) else None
        roots = content_words(fact).keys()
        if len(self._words) > 1 or not roots or not roots <= content_words(self._question).keys():
            return None
        if _DOUBT.search(fold(self._question).rstrip("?")):  # "Can't I?" "No."
            return None
        return "no" if _DOUBT.search(fold(fact)) else "yes"

    def _places(self, fact: str) -> tuple[str | None, list[str]]:
        """A sentence that has the fact's very words, and the parts of the answer that are most about it."""
        holding = (text for text, searchable in self._sentences if fact in searchable)
        holder = next(holding, None) if content_words(fact) else None
        wanted, asked = content_words(fact).keys(), content_words(self._question).keys()
        ranked = sorted(self._windows, key=lambda each: (-len(wanted & each[1]), -len(asked & each[1])))
        return holder, [text for text, _ in ranked[:_WINDOWS_READ]]

    def _asked(self, text: str) -> str:
        return f"{self._question} {text}".strip()

    def _is_rival(self, fact: str, said: str) -> bool:
        """The model calls unrelated sentences contradictory. But two bare answers to one question are rivals."""
        bare = any(is_short(each) and all(map(is_content, words(each))) for each in (fact, said))
        return bool((self._question and bare) or content_words(fact).keys() & content_words(said).keys())

    def _has_the_gist(self, fact: str) -> bool:
        """Whether the answer has most of what the fact adds to the question: "30 days" for "It takes 30 days"."""
        if len(sentences(fact)) > 1 or _FURTHER_PART.intersection(words(fact)).difference(self._words):
            return False
        new = content_words(fact).keys() - content_words(self._question).keys()
        return len(self._text) <= WINDOW and 2 * len(new & content_words(self._text).keys()) > len(new)


def _lead_in(question: str) -> str:
    """The question, or the last sentence of a long one. It is no evidence, so it can be done without."""
    if len(question) > _LONGEST_QUESTION:
        last = sentences(question[-4 * _LONGEST_QUESTION :])[-1]
        question = last if len(last) <= _LONGEST_QUESTION else ""
    return f"{question}?" if question[-1:].isalnum() else question


def joined(pieces: list[str]) -> list[str]:
    """Neighbours put together, up to the size of a window."""
    windows: list[str] = []
    for piece in pieces:
        if windows and len(windows[-1]) + len(piece) < WINDOW:
            windows[-1] += f" {piece}"
        else:
            windows.append(piece)
    return windows


def _is_one_guess(fact: str, sentence: str) -> bool:
    said, phrase = f" {' '.join(words(sentence))} ", " ".join(words(fact))
    return f" or {phrase} " in said or (
        f" {phrase} or " in said and not re.search(r" or (?:so|more|less|fewer) ", said)
    )
