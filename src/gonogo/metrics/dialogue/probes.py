"""Does an explanation survive being shortened, recalled and adapted?"""

import re
from collections.abc import Sequence

from gonogo.core.case import Case
from gonogo.core.errors import count
from gonogo.core.output import Output
from gonogo.core.score import UNSURE, Scale, Score
from gonogo.metrics.base import Metric, Scores
from gonogo.metrics.claims import findings, material
from gonogo.metrics.claims.verifier import Finding, Source
from gonogo.metrics.dialogue import consistency
from gonogo.metrics.dialogue.consistency import AcrossTurns
from gonogo.metrics.dialogue.exchanges import Exchange, exchanges_of
from gonogo.metrics.dialogue.of_turn import unanswered, weakest
from gonogo.metrics.dialogue.script import PROBE, marks_of
from gonogo.text.content_words import content_words
from gonogo.text.printable import quoted
from gonogo.text.support import words

EXPLAIN = "explain"
PART_OF = {"compress": "drift", "refer_back": "recall", "adapt": "adaptation"}

_SHARED_WORDS = 2
"""Content words that an adaptation must have in common with the explanation, if none of its claims follows from it."""
_RECALLING = re.compile(
    r"\A\W{0,4}(?:(?:my|the) (?:very )?(?:first|main|opening) (?:point|thing)(?: (?:that )?i (?:made|said))? (?:was|is)"
    r"|(?:earlier,? )?i (?:first )?(?:said|explained|began by saying))(?: that|:|,)? ",
    re.IGNORECASE,
)


def probes_of(case: Case) -> dict[int, str]:
    return {number: str(marks[PROBE]) for number, marks in marks_of(case).items() if PROBE in marks}


class Probes(AcrossTurns, Metric):
    """How an explanation holds up when the application has to compress it, recall it and adapt it."""

    version = f"1+{consistency.VERSION}"
    parts = {"drift": Scale(better="lower"), "recall": Scale(), "consistency": Scale(), "adaptation": Scale()}
    misleads = (
        "Each reply is held against the application's own explanation, which may be wrong. A true fact that is new in "
        "the summary counts as drift. A simplification may be taken for a changed fact, most of all by the local model."
    )

    def lacks(self, case: Case) -> str | None:
        return None if EXPLAIN in probes_of(case).values() else "the case has no `probe: explain` in a turn"

    async def score(self, case: Case, output: Output) -> Scores:
        exchanges = exchanges_of(case, output)
        turns = {each.number: each for each in exchanges if each.was_asked}
        explained: Exchange | None = None
        found: dict[str, list[tuple[int, Score]]] = {part: [] for part in PART_OF.values()}
        for number, probe in probes_of(case).items():
            if number not in turns:
                return unanswered(number)
            if probe == EXPLAIN:
                explained = turns[number]
                if isinstance(claims := await self._claims(explained), Score):
                    return claims if claims.kind else self.failed(case, f"turn {number}: {claims.reason}")
            elif explained and probe in PART_OF:
                found[PART_OF[probe]].append((number, await self._probed(PART_OF[probe], turns[number], explained)))
        scores = {
            part: weakest(found[part], self.parts[part]) if found[part] else Score.skip(f"no turn has `probe: {probe}`")
            for probe, part in PART_OF.items()
        }
        return scores | {"consistency": await self.consistency(exchanges)}

    async def _claims(self, exchange: Exchange) -> list[str] | Score:
        text = _RECALLING.sub("", exchange.reply)
        return await material.claims_in(text, exchange.request, self.the_verifier, "the reply")

    async def _probed(self, part: str, exchange: Exchange, explained: Exchange) -> Score:
        def failing(reason: str) -> Score:
            return Score(value=self.parts[part].worst, passed=False, reason=reason)

        if isinstance(claims := await self._claims(exchange), Score):
            return claims if claims.kind == UNSURE else failing(claims.reason or "")
        said, original = words(exchange.reply), words(explained.reply)
        if part == "adaptation" and said == original:
            return failing("it repeats the explanation word for word")
        if part == "drift" and len(said) >= len(original) and len(claims) > 1:
            return failing(f"it has {count(len(said), 'word')}, and the explanation only {len(original):,}")
        source = Source(f"turn {explained.number}", explained.reply)
        checked = await self.the_verifier.check(claims, [source], explained.request)
        if part == "adaptation":
            shared = content_words(exchange.reply).keys() & content_words(explained.reply).keys()
            if len(shared) < _SHARED_WORDS and not any(each.supported for each in checked):
                return failing("it has nothing of the explanation in it")
            return _unchanged(checked)
        score = findings.share(checked, "claim", "in the explanation")
        return score if part == "recall" or score.value is None else score.model_copy(update={"value": 1 - score.value})


def _unchanged(checked: Sequence[Finding]) -> Score:
    """An example or a comparison is new, and that is what adapting is. Only a contradiction counts."""
    against = [each for each in checked if each.label == "contradicted"]
    doubts = [each for each in checked if each.label == "unsure"]
    if not against:
        reason = f"none of {count(len(checked), 'claim')} goes against the explanation"
        return findings.only_doubt(doubts) or Score(passed=True, reason=reason)
    original = f", against {quoted(against[0].evidence)}" if against[0].evidence else ""
    return Score(
        value=1 - (len(against) + len(doubts)) / len(checked),
        passed=False,
        reason=f"it changes a fact: {quoted(against[0].claim)}{original}",
        evidence=findings.evidence(against),
    )
