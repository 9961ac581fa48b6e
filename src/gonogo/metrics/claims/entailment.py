"""What an entailment model says of the output and the reference, with no other check added."""

import asyncio
import itertools
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from pydantic import PrivateAttr

from gonogo.core import extras
from gonogo.core.case import Case
from gonogo.core.errors import CallError
from gonogo.core.output import Output
from gonogo.core.score import MetricInfo, Scale, Score
from gonogo.metrics.base import Metric, Scores
from gonogo.metrics.claims.reference import references_of
from gonogo.metrics.claims.short_answers import joined
from gonogo.metrics.claims.verified import model_named
from gonogo.metrics.claims.verifier import not_too_long
from gonogo.metrics.patient import Patient
from gonogo.text.printable import quoted
from gonogo.text.statements import statements

if TYPE_CHECKING:
    from gonogo.metrics.claims.by_model import ByModel

MAX_PAIRS = 300


class _Reading(NamedTuple):
    """Of one sentence."""

    entailed: float
    contradicted: float
    sentence: str


class Entailment(Patient, Metric):
    """A local model's probability that the output follows from the closest reference, for its weakest sentence."""

    method = "local"
    needs = ("reference",)
    parts = {"": Scale(), "converse": Scale(), "contradiction": Scale(better="lower")}
    suite_only = ("model",)
    misleads = (
        "A right answer that says more than the reference scores low, and one that says less scores high: `converse` "
        "is the other direction. The default model reads English only, and often calls unrelated texts contradictory."
    )

    model: str | None = None
    """The entailment model: a hub id, `id@revision` or a folder."""

    _model: str | None = PrivateAttr(default=None)

    @property
    def the_model(self) -> "ByModel":
        extras.require("local", f"the metric {self.name}")
        from gonogo.metrics.claims.by_model import ByModel

        return ByModel(self._model)

    def get_ready(self) -> None:
        self.the_model.get_ready()

    def prepare(self, folder: Path) -> None:
        if self.model is not None:
            self._model = model_named(self.model, folder)

    def info(self) -> MetricInfo:
        info = super().info()
        options = {key: value for key, value in info.options.items() if key != "model"}
        model = self.the_model.nli.identity
        return info.model_copy(update={"options": options, "version": f"{self.version}+{model}", "model": model})

    async def score(self, case: Case, output: Output) -> Scores:
        texts = [not_too_long(output.text), *references_of(case)]
        said, *references = await asyncio.to_thread(lambda: [list(map(str, statements(text))) for text in texts])
        if not said:
            nothing = Score(passed=False, reason="the answer is empty")
            return {"": nothing, "converse": nothing, "contradiction": Score.skip("the answer is empty")}
        if not (references := [each for each in references if each]):
            return Score.skip("the reference states nothing")
        pairs = sum(len(said) * len(joined(each)) + len(each) * len(joined(said)) for each in references)
        if pairs > MAX_PAIRS:
            raise CallError("too_long", f"the texts make {pairs:,} pairs to read, and the limit is {MAX_PAIRS}")
        tried = [(await self._read(said, reference), reference) for reference in references]
        forward, reference = max(tried, key=lambda each: (min(each[0]).entailed, -_clash(each[0]).contradicted))
        weakest, lacking, clash = min(forward), min(await self._read(reference, said)), _clash(forward)
        allowed = clash.contradicted < 0.5
        return {
            "": _follows(weakest, "the reference"),
            "converse": _follows(lacking, "the answer"),
            "contradiction": Score(
                value=clash.contradicted,
                passed=allowed,
                reason=f"the reference {'allows' if allowed else 'contradicts'} {quoted(clash.sentence)}",
            ),
        }

    async def _read(self, sentences: list[str], source: list[str]) -> list[_Reading]:
        """A sentence that one part of the source entails is not contradicted by what another part is about."""
        premises = joined(source)
        table = await self.the_model.nli.judge(
            [(premise, each) for each, premise in itertools.product(sentences, premises)]
        )
        highest = table.reshape(len(sentences), len(premises), 3).max(axis=1).tolist()
        return [_Reading(row[0], min(row[2], 1 - row[0]), each) for row, each in zip(highest, sentences, strict=True)]


def _clash(readings: list[_Reading]) -> _Reading:
    return max(readings, key=lambda reading: reading.contradicted)


def _follows(weakest: _Reading, source: str) -> Score:
    follows = weakest.entailed >= 0.5
    reason = f"{quoted(weakest.sentence)} {'follows' if follows else 'does not follow'} from {source}"
    return Score(value=weakest.entailed, passed=follows, reason=reason)
