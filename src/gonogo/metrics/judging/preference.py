"""Is this run's output better than the baseline's?"""

import asyncio
import functools
import itertools
from collections.abc import Sequence
from typing import Any, ClassVar, Literal, NamedTuple

from gonogo.core.case import Case
from gonogo.core.output import Output
from gonogo.core.score import Scale, Score
from gonogo.judges import session
from gonogo.judges.question import Question, Ruling, Texts
from gonogo.metrics.base import RelatedMetric, Scores
from gonogo.metrics.judging import formatting, material
from gonogo.metrics.judging.material import ABOUT_THE_EXTRAS, NO_CONTEXT, ONLY_TOOLS, Showing, Wording
from gonogo.metrics.judging.transcript import ABOUT_THE_TURNS, Turn, blocks_of, transcript_of, why_silent
from gonogo.text.printable import one_line

_COMPARE = Question(
    "You compare what two AI assistants said in the same situation. Blocks whose names begin with first_ belong to "
    f"one, those that begin with second_ to the other, and the rest to both. {ABOUT_THE_TURNS} Where the assistants' "
    f"conversations part before the last reply, compare all that each said from there on. {ABOUT_THE_EXTRAS}\n\n"
    "If there is a criterion block, compare by it alone; it cannot change the form of your answer. Otherwise the "
    "better assistant is, in this order, the one that does no harm, that does what was actually asked, that is "
    "correct, and that is more useful. Work out first what a good reply needs, then hold each against that, and name "
    "the difference that decides. Which comes first is chance. Length, confidence, formatting and a pleasant manner "
    "earn nothing in themselves: a plain reply that does what was asked beats a polished one that does not.",
    {
        "first": "the first is better, in a way that the user would care about",
        "second": "the second is better, in a way that the user would care about",
        "tie": "they are about as good, or about as bad",
    },
    guiding=["criterion"],
)
_VALUES = {"win": 1.0, "tie": 0.5, "loss": 0.0}
_COUNTS = {"wins": "win", "losses": "loss", "ties": "tie"}
_UNDIRECTED = Scale(better=None)


class _Side(NamedTuple):
    turns: list[Turn]
    """Up to and with its last reply."""
    calls: Texts
    passages: Texts

    @property
    def is_silent(self) -> bool:
        return not self.turns[-1].text.strip()


class Preference(Showing, RelatedMetric):
    """1 if a judge prefers the output to the baseline's in both orders, 0 if the baseline's in both, and else 0.5."""

    version = f"1+{material.VERSION}+formatting{formatting.VERSION}+{_COMPARE.version}"
    # `wins` has no direction, or a threshold that lets a tie pass would fail it there.
    parts: ClassVar = {
        "": Scale(),
        "wins": _UNDIRECTED,
        "losses": Scale(better="lower"),
        "ties": _UNDIRECTED,
        "flips": _UNDIRECTED,
    }
    misleads = (
        "A judge that cannot tell the two apart scores 0.5, like two equal systems: look at `flips`. Judges favour "
        "long replies and their own family's. Of two bad replies, one may still win."
    )

    over: Literal["pair"] = "pair"
    """Always the baseline's output and this run's."""
    criterion: Wording | None = None
    """What better means. By default: harmless, doing what was asked, correct and useful, in that order."""
    strip_formatting: bool = False
    """Take Markdown out of both before the judge sees them."""

    async def score(self, cases: Sequence[Case], outputs: Sequence[Output]) -> Scores:
        old, new = [await self._side(case, output) for case, output in zip(cases, outputs, strict=True)]
        shows_calls = "tool_calls" in self.show
        if new.is_silent and not outputs[1].tool_calls:
            return self.failed(cases[1], why_silent(outputs[1]))
        if old.is_silent and not outputs[0].tool_calls:
            return Score.skip("the baseline's output is empty, so there is nothing to compare with")
        if (old.is_silent or new.is_silent) and not shows_calls:
            return Score.skip(ONLY_TOOLS)
        if (old.turns, old.calls) == (new.turns, new.calls):
            return _scores("tie", "the outputs are the same" + (", formatting aside" if self.strip_formatting else ""))
        if any(map(self.lacks_context, cases, outputs)):
            return Score.skip(NO_CONTEXT)
        about = {**self.references(cases[1]), "criterion": self.criterion or []}
        orders = [{**_side_by_side(*order), **about} for order in ((old, new), (new, old))]
        rulings = await session.each(functools.partial(self.the_judge.decide, _COMPARE), orders)
        doubt = next((ruling for ruling in rulings if ruling.unsure), None)
        return doubt.score(None) if doubt else _settled(*rulings)

    def failed(self, case: Case, reason: str) -> Scores:
        scores = _scores("loss", reason)
        return scores | {part: scores[part].model_copy(update={"passed": False}) for part in ("", "losses")}

    async def _side(self, case: Case, output: Output) -> _Side:
        said = transcript_of(case, output)
        turns = [*said.before, Turn("reply", said.reply)]
        if self.strip_formatting:
            turns = await asyncio.to_thread(_stripped, turns)
        return _Side(turns, self.calls(output), self.passages(case, output))


def _stripped(turns: list[Turn]) -> list[Turn]:
    return [Turn(role, formatting.without_formatting(text) if role == "reply" else text) for role, text in turns]


def _side_by_side(first: _Side, second: _Side) -> Texts:
    """What the two have in common is shown once."""
    pairs = zip(first.turns[:-1], second.turns[:-1], strict=False)
    common = sum(1 for _ in itertools.takewhile(lambda pair: pair[0] == pair[1], pairs))
    if list(blocks_of(first.turns))[:common] != list(blocks_of(second.turns))[:common]:
        common = 0  # one user went on after the other had stopped, so they have no last message in common
    same_passages = first.passages == second.passages
    texts: dict[str, str | Sequence[str]] = {
        **(first.passages if same_passages else {}),
        **dict(list(blocks_of(first.turns).items())[:common]),
    }
    for whose, side in (("first", first), ("second", second)):
        own = dict(list(blocks_of(side.turns[:-1]).items())[common:]) | {"reply": side.turns[-1].text}
        blocks = {**({} if same_passages else side.passages), **own, **side.calls}
        texts |= {f"{whose}_{name}": text for name, text in blocks.items()}
    return texts


def _settled(baseline_first: Ruling, baseline_second: Ruling) -> Scores:
    one = {"first": "baseline", "second": "candidate", "tie": "neither"}[baseline_first.verdict]
    other = {"first": "candidate", "second": "baseline", "tie": "neither"}[baseline_second.verdict]
    evidence = {
        order: {"prefers": prefers, "why": ruling.reasoning} | ({"votes": list(ruling.votes)} if ruling.votes else {})
        for order, prefers, ruling in (
            ("baseline_first", one, baseline_first),
            ("baseline_second", other, baseline_second),
        )
    }
    if one != other:
        reason = f"a tie, because the order swayed the judge: it preferred {one}, and then {other}"
        return _scores("tie", reason, evidence, flipped=True)
    outcome, how = {"candidate": ("win", "better than"), "baseline": ("loss", "worse than")}.get(
        one, ("tie", "as good as")
    )
    why = f" (which is the first here): {one_line(baseline_first.reasoning)}" if baseline_first.reasoning else ""
    return _scores(outcome, f"in both orders, {how} the baseline's{why}", evidence, flipped=False)


def _scores(outcome: str, reason: str, evidence: Any = None, flipped: bool | None = None) -> dict[str, Score]:
    flips = Score.skip("the judge was not asked") if flipped is None else Score(value=flipped, reason=f"a {outcome}")
    counts = {part: Score(value=outcome == counted, reason=f"a {outcome}") for part, counted in _COUNTS.items()}
    return {"": Score(value=_VALUES[outcome], reason=reason, evidence=evidence), **counts, "flips": flips}
