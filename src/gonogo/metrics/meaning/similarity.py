"""How close in meaning an output is to its reference, or each of its claims to the context."""

import asyncio
import functools
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import model_validator

from gonogo.core.case import Case
from gonogo.core.errors import InputError, count
from gonogo.core.output import Output
from gonogo.core.score import MetricInfo, Scale, Score
from gonogo.judges import session
from gonogo.metrics.base import Scores
from gonogo.metrics.grounding.sources import MOST_SHOWN, as_lines, passages_of, statements
from gonogo.metrics.meaning.model_metric import MAX_CHARACTERS, ModelMetric, readable, rounded, unreadable, within_limit
from gonogo.metrics.patient import Patient
from gonogo.providers.model import ModelOptions, Provider
from gonogo.text.printable import one_line, quoted
from gonogo.text.sentences import sentences
from gonogo.text.tokens import estimated_tokens

if TYPE_CHECKING:
    from gonogo.local.cross_encoder import CrossEncoder
    from gonogo.local.embeddings import Embedder
    from gonogo.local.weights import Floats
    from gonogo.providers.embeddings import Embeddings

MAX_SENTENCES = 2500
MAX_CROSS_ENCODED_SENTENCES = 200
API_TOKENS = 400
"""An API does not say how much its model reads, and the smallest in common use take 512 tokens."""
_CANDIDATES = 3
"""How many of the other text's sentences a cross-encoder reads beside each sentence."""

_COSINE = Scale(low=-1)


class Similarity(ModelMetric):
    """How close in meaning the output is to its closest reference."""

    suite_only = ("model", "embeddings")
    needs = ("reference",)
    scale = _COSINE
    misleads = (
        'It measures topic more than truth: "you can" is close to "you cannot", and "30 days" to "90 days". Figures '
        "compare only under one model, and the default ones are for English."
    )

    mode: Literal["cosine", "cross_encoder", "support"] = "cosine"
    """`cosine` compares embeddings. `cross_encoder` reads both texts together, which is slower and finer, and gives
    0 to 1. `support` needs no reference: it is the mean cosine of each sentence with its closest in the context."""
    model: str | None = None
    """A hub id, `id@revision` or a folder. By default sentence-transformers/all-MiniLM-L6-v2, or as a cross-encoder
    cross-encoder/stsb-distilroberta-base."""
    embeddings: ModelOptions | None = None
    """An API's embedding model in place of the local one, as `{model: provider/name}`."""
    by_sentence: bool = False
    """Compare sentence by sentence always, and not only when a text is longer than the model reads."""

    @model_validator(mode="after")
    def _has_one_model(self) -> Self:
        if self.embeddings and (self.model or self.mode == "cross_encoder"):
            raise ValueError("`embeddings` takes the place of the local `model`, and cannot be a cross-encoder")
        return self

    @functools.cached_property
    def _api(self) -> "Embeddings | None":
        from gonogo.providers.embeddings import Embeddings

        try:
            return Embeddings(self.embeddings) if self.embeddings else None
        except InputError as error:
            raise error.under(self.key, "embeddings") from None

    def prepare(self, folder: Path) -> None:
        if not self.embeddings:
            super().prepare(folder)

    def providers(self) -> list[Provider]:
        return [self._api] if self._api else []

    def info(self) -> MetricInfo:
        if not self.embeddings:
            return super().info()
        # Its address is left out, as a judge's is.
        info, named = Patient.info(self), self.embeddings.model_dump(include={"model", "params"})
        return info.model_copy(update={"options": info.options | {"embeddings": named}, "model": named["model"]})

    def scales(self) -> Mapping[str, Scale]:
        if self.mode == "support":
            return {"": _COSINE, "weakest": _COSINE}
        return {"": Scale()} if self.mode == "cross_encoder" else {}

    def lacks(self, case: Case) -> str | None:
        return None if self.mode == "support" else super().lacks(case)

    async def score(self, case: Case, output: Output) -> Scores:
        within_limit("output", len(output.text), MAX_CHARACTERS, "characters")
        if self.mode == "support":
            return await self._support(case, output)
        within_limit("reference", sum(map(len, case.references)), MAX_CHARACTERS, "characters")
        if not await asyncio.to_thread(self._length, output.text.strip()):
            return self.failed(case, "the output is empty")
        if not (references := await self._readable(case.references)):
            return unreadable("reference")
        scores = await asyncio.gather(*(self._against(reference, output.text) for reference in references))
        return {"": max(scores, key=lambda score: score.value or 0)}

    def _model(self) -> "Embedder | CrossEncoder":
        return self._cross_encoder() if self.mode == "cross_encoder" else self._embedder()

    def _embedder(self) -> "Embedder":
        from gonogo.local.embeddings import MINILM, embedder

        return embedder(self._name(MINILM))

    def _cross_encoder(self) -> "CrossEncoder":
        from gonogo.local.cross_encoder import STSB, cross_encoder

        return cross_encoder(self._name(STSB))

    async def _vectors(self, texts: Sequence[str]) -> "Floats":
        """A unit vector for each text."""
        if self._api is None:
            return await self._embedder().embed(texts)
        shared = session.current().session
        return await self._api.embed(texts, shared.calls, shared.count)

    async def _readable(self, texts: Sequence[str]) -> list[str]:
        return list(texts) if self._api else await asyncio.to_thread(lambda: readable(self._model(), texts))

    def _length(self, text: str) -> int:
        return estimated_tokens(text) if self._api else self._model().count_tokens(text)

    def _fits(self, reference: str, text: str) -> bool:
        together = sum if self.mode == "cross_encoder" else max
        most = API_TOKENS if self._api else self._model().max_tokens
        return together([self._length(reference), self._length(text)]) <= most

    async def _against(self, reference: str, text: str) -> Score:
        if not self.by_sentence and await asyncio.to_thread(self._fits, reference, text):
            value = rounded((await self._table([reference], [text]))[0, 0])
            return Score(value=value, reason=f"{value:.2f} against {quoted(reference)}")
        expected, said = await asyncio.to_thread(
            lambda: (self._sentences("reference", reference), self._sentences("output", text))
        )
        table = await self._table(expected, said)
        covered, backed = table.max(axis=1), table.max(axis=0)
        value = (_by_length(expected, covered) + _by_length(said, backed)) / 2
        why = "sentence by sentence" + ("" if self.by_sentence else ", as the model cannot read so much at once")
        return Score(
            value=rounded(value),
            reason=f"{why}; least matched: {quoted(expected[covered.argmin()])} in the reference, "
            f"{quoted(said[backed.argmin()])} in the output",
            evidence={
                "reference": _weakest(expected, said, table, MOST_SHOWN // 4),
                "output": _weakest(said, expected, table.T, MOST_SHOWN // 4),
            },
        )

    async def _support(self, case: Case, output: Output) -> Scores:
        texts = [passage.text for passage in passages_of(case, output)]
        texts += [as_lines(call.result) for call in output.tool_calls if call.result is not None]
        within_limit("context", sum(map(len, texts)), MAX_CHARACTERS, "characters")
        if output.passages != [] and not any(text.strip() for text in texts):
            return Score.skip("there is no passage text or tool result to check against")
        claims, context = await asyncio.to_thread(
            lambda: (self._sentences("output", statements(case, output)), self._sentences("context", *texts))
        )
        # A question, a heading and a line that introduces a list claim nothing.
        if not (claims := [each for each in claims if each.rstrip("*")[-1:] not in "?？:：" and each[0] != "#"]):
            return Score.skip("it has no statement to check")
        if not context:
            return self.failed(case, "the application found no passage to support its answer")
        if not (context := await self._readable(context)):
            return unreadable("context")
        table = await self._table(claims, context)
        best = table.max(axis=1)
        reason = f"least supported of {count(len(claims), 'sentence')}: {quoted(claims[best.argmin()])}"
        evidence = _weakest(claims, context, table, MOST_SHOWN // 2)
        return {
            "": Score(value=rounded(best.mean()), reason=reason, evidence=evidence),
            "weakest": Score(value=rounded(best.min()), reason=reason),
        }

    def _sentences(self, what: str, *texts: str) -> list[str]:
        """Each one once, so that repeating a good sentence earns nothing."""
        found = list(dict.fromkeys(sentence for text in texts for sentence in sentences(text)))
        if self.mode != "cross_encoder":
            within_limit(what, len(found), MAX_SENTENCES, "sentences")
            return found
        found = list(dict.fromkeys(piece for each in found for piece in self._cross_encoder().halves(each)))
        within_limit(what, len(found), MAX_CROSS_ENCODED_SENTENCES, "sentences")
        return found

    async def _table(self, rows: list[str], columns: list[str]) -> "Floats":
        """The likeness of each row's text to each column's, or 0 where a cross-encoder was not asked."""
        import numpy as np

        if self.mode != "cross_encoder":
            vectors = await self._vectors(rows + columns)
            return await asyncio.to_thread(lambda: vectors[: len(rows)] @ vectors[len(rows) :].T)
        cells = await asyncio.to_thread(self._likely_cells, rows, columns)
        table = np.zeros((len(rows), len(columns)), np.float32)
        pairs = [(rows[row], columns[column]) for row, column in cells]
        table[tuple(zip(*cells, strict=True))] = await self._cross_encoder().likeness(pairs)
        return table

    def _likely_cells(self, rows: list[str], columns: list[str]) -> list[tuple[int, int]]:
        """Reading every pair would take quadratic time, so each sentence meets those that share most tokens with it."""
        import numpy as np

        down, across = ([set(self._model().tokenizer.ids(text)) for text in each] for each in (rows, columns))
        apart = np.array([[len(one ^ other) / (len(one | other) or 1) for other in across] for one in down])
        chosen = np.zeros(apart.shape, bool)
        for axis in (0, 1):
            order = apart.argsort(axis=axis, kind="stable")
            chosen |= order.argsort(axis=axis) < _CANDIDATES
        return [(row, column) for row, column in np.argwhere(chosen).tolist()]


def _by_length(texts: list[str], values: "Floats") -> float:
    return sum(len(text) * float(value) for text, value in zip(texts, values, strict=True)) / sum(map(len, texts))


def _weakest(texts: list[str], others: list[str], table: "Floats", most: int) -> list[dict[str, Any]]:
    return [
        {
            "sentence": one_line(texts[row], 200),
            "closest": one_line(others[table[row].argmax()], 200),
            "similarity": round(float(table[row].max()), 3),
        }
        for row in table.max(axis=1).argsort(kind="stable")[:most]
    ]
