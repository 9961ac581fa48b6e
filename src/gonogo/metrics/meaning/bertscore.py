"""BERTScore (Zhang et al. 2020): each token is matched with its closest in the other text, by contextual vectors."""

import asyncio
import functools
import hashlib
import math
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, ClassVar, Self

from pydantic import Field, PrivateAttr, field_validator, model_validator

from gonogo.core import files, jsonio
from gonogo.core.case import Case
from gonogo.core.errors import InputError, listing
from gonogo.core.output import Output
from gonogo.core.score import MetricInfo, Scale, Score
from gonogo.metrics.base import Scores
from gonogo.metrics.meaning.model_metric import MAX_CHARACTERS, ModelMetric, readable, rounded, unreadable, within_limit
from gonogo.text.printable import quoted

if TYPE_CHECKING:
    from gonogo.local.token_vectors import TokenVectors
    from gonogo.local.weights import Floats

ROBERTA = "FacebookAI/roberta-base@e2da8e2f811d1448a5b465c236feacd80ffbac7b"
MAX_TOKENS = 8192
_ROWS_AT_ONCE = 512
_PARTS = ("precision", "recall", "")

_PUBLISHED: dict[str, tuple[int, tuple[float, float, float]]] = {
    "roberta-base": (10, (0.8146725, 0.8146619, 0.814463)),
    "roberta-large": (17, (0.83150584, 0.8314941, 0.83122575)),
    "distilroberta-base": (5, (0.84732, 0.84759504, 0.8473319)),
    "xlm-roberta-base": (9, (0.81658614, 0.8165717, 0.81639785)),
    "bert-base-uncased": (9, (0.35375935, 0.3537393, 0.35219112)),
    "bert-base-multilingual-cased": (9, (0.6320527, 0.6320019, 0.63146895)),
    "distilbert-base-uncased": (5, (0.6666034, 0.66660464, 0.66620487)),
}
"""From the bert-score package (MIT): each model's best layer, and what unrelated English sentences score there."""


@dataclass(frozen=True)
class _Text:
    ids: list[int]
    weights: list[float]
    vectors: "Floats"
    marks: "Floats"


class Bertscore(ModelMetric):
    """How well the tokens of the output and of its closest reference match by meaning, as F1."""

    needs = ("reference",)
    parts: ClassVar = {"": Scale(), "precision": Scale(), "recall": Scale()}
    suite_only = ("model", "layer", "idf")
    misleads = (
        "One wrong number or a dropped negation hardly lowers it. Without `rescale`, unrelated sentences score about "
        "0.81 with the default model, which is for English. Figures compare only under one model and layer."
    )

    model: str | None = None
    """A hub id, `id@revision` or a folder. By default FacebookAI/roberta-base."""
    layer: int | None = Field(default=None, ge=0)
    """Whose vectors are compared. By default bert-score's choice for the usual models, and the last for others."""
    idf: str | None = None
    """A dataset, or a .txt file with a text on each line. Tokens that are rare in its references count for more."""
    rescale: bool | Annotated[float, Field(ge=0, lt=1)] = False
    """Stretch the scores so that unrelated texts get about 0. `true` takes bert-score's baseline for English; a number
    is your own baseline."""

    _corpus: list[str] = PrivateAttr(default_factory=list)

    @field_validator("idf", mode="before")
    @classmethod
    def _names_a_file(cls, value: object) -> object:
        if value in (True, "true"):
            raise ValueError(
                "name the file whose references give the weights, such as the dataset; weights from the cases that "
                "happen to be selected would differ from run to run"
            )
        return None if value in (False, "false", "") else value

    @field_validator("rescale", mode="wrap")
    @classmethod
    def _one_complaint(cls, value: object, check: Callable[[object], object]) -> object:
        try:
            return check(value)
        except ValueError:
            raise ValueError(f"should be true, false or a baseline from 0 to under 1, not {value!r:.60}") from None

    @model_validator(mode="after")
    def _has_a_baseline(self) -> Self:
        if self.rescale is True and not (self._published and self.layer in (None, self._published[0])):
            raise ValueError(
                "there is no published baseline for this model and layer; give `rescale` a number, the mean score "
                "of some unrelated texts"
            )
        return self

    @property
    def _published(self) -> tuple[int, tuple[float, float, float]] | None:
        return _PUBLISHED.get(Path((self.model or ROBERTA).partition("@")[0]).name)

    def prepare(self, folder: Path) -> None:
        super().prepare(folder)
        if self.idf:
            self._corpus = _texts_in(folder / self.idf)

    def scales(self) -> Mapping[str, Scale]:
        return dict.fromkeys(self.parts, Scale(low=-1)) if self.rescale else self.parts

    def info(self) -> MetricInfo:
        info = super().info()
        version = f"{info.version}+layer{self._model().layer}"
        if self.idf:
            version += f"+idf{hashlib.sha256(jsonio.dumps(sorted(self._texts())).encode()).hexdigest()[:12]}"
        options = {key: value for key, value in info.options.items() if key not in ("layer", "idf")}
        return info.model_copy(update={"version": version, "options": options})

    async def score(self, case: Case, output: Output) -> Scores:
        within_limit("output", len(output.text), MAX_CHARACTERS, "characters")
        within_limit("reference", sum(map(len, case.references)), MAX_CHARACTERS, "characters")
        if not (references := await asyncio.to_thread(lambda: readable(self._model(), case.references))):
            return unreadable("reference")
        said, *expected = await asyncio.gather(
            self._read("output", output.text), *(self._read("reference", each) for each in references)
        )
        if not (expected := [each for each in expected if any(each.weights)]):
            return Score.skip("every token of the reference is in every text of `idf`, so none has any weight")
        if not any(said.weights):
            return self.failed(case, "no token of the output has any weight" if said.ids else "the output is empty")
        candidates = await asyncio.to_thread(lambda: [self._against(each, said) for each in expected])
        # As in bert-score, each part takes its own best reference.
        return {part: max((each[part] for each in candidates), key=lambda score: score.value or 0) for part in _PARTS}

    def _model(self) -> "TokenVectors":
        from gonogo.local.token_vectors import token_vectors

        layer = self._published[0] if self.layer is None and self._published else self.layer
        return token_vectors(self._name(ROBERTA), layer)

    def _texts(self) -> list[str]:
        if self.idf and not self._corpus:  # built in Python, and not by a suite
            self.prepare(Path())
        return self._corpus

    @functools.cached_property
    def _holders(self) -> Counter[int]:
        """How many of the texts have each token."""
        return Counter(token for text in self._texts() for token in set(self._model().ids(text)))

    def _weighed(self, what: str, text: str) -> tuple[list[int], list[float]]:
        ids = self._model().ids(text)
        within_limit(what, len(ids), MAX_TOKENS, "tokens")
        if not self.idf:
            return ids, [1.0] * len(ids)
        holders, total = self._holders, len(self._texts())
        return ids, [math.log((total + 1) / (holders[token] + 1)) for token in ids]

    async def _read(self, what: str, text: str) -> _Text:
        ids, weights = await asyncio.to_thread(self._weighed, what, text)
        return _Text(ids, weights, *await self._model().vectors(ids))

    def _against(self, expected: _Text, said: _Text) -> dict[str, Score]:
        (precision, extra), (recall, missed) = self._matched(said, expected), self._matched(expected, said)
        f1 = 2 * precision * recall / (precision + recall) if min(precision, recall) > 0 else 0.0
        baselines = self._published[1] if self.rescale is True and self._published else (float(self.rescale),) * 3
        values = [
            rounded((value - baseline) / (1 - baseline), -1 if self.rescale else 0)
            for value, baseline in zip((precision, recall, f1), baselines, strict=True)
        ]
        reasons = [
            f"least matched in the {whose}: {listing(map(quoted, tokens))}"
            if tokens
            else "each token is also in the other text"
            for whose, tokens in (("output", extra), ("reference", missed))
        ]
        reasons.append(f"precision {values[0]:.2f}, recall {values[1]:.2f}; {reasons[values[1] <= values[0]]}")
        if (longest := max(len(said.ids), len(expected.ids))) > (most := self._model().max_tokens):
            reasons = [f"{each}; {longest:,} tokens were read in windows of up to {most}" for each in reasons]
        return {
            part: Score(value=value, reason=reason) for part, value, reason in zip(_PARTS, values, reasons, strict=True)
        }

    def _matched(self, text: _Text, other: _Text) -> tuple[float, list[str]]:
        """The weighted mean of each token's best cosine, and the words that have the worst."""
        import numpy as np

        targets = np.concatenate([other.vectors, other.marks]).T  # bert-score lets a token match a mark
        starts = range(0, len(text.ids), _ROWS_AT_ONCE)
        best = np.concatenate([(text.vectors[at : at + _ROWS_AT_ONCE] @ targets).max(axis=1) for at in starts])
        absent = set(text.ids).difference(other.ids)
        worst = dict.fromkeys(text.ids[at] for at in best.argsort(kind="stable") if text.ids[at] in absent)
        shown = [self._model().tokenizer.decode([token]).strip() for token in list(worst)[:20]]
        words = [word for word in shown if any(map(str.isalnum, word))] or shown
        return float(np.average(best, weights=text.weights)), words[:3]


def _texts_in(path: Path) -> list[str]:
    if path.suffix == ".txt":
        texts = [line for line in files.read_text(path).split("\n") if line.strip()]
    else:
        from gonogo.datasets import read_cases

        texts = [reference for case in read_cases(path) for reference in case.references]
    if len(texts) < 2:
        fix = "Name a dataset whose cases have a `reference`, or a .txt file with a text on each line."
        raise InputError(f"{path} has too few texts to tell rare tokens from common ones", fix, path=("idf",))
    return texts
