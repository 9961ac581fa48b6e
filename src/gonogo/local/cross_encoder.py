"""Models that read two texts together, and say how alike they are."""

from collections.abc import Sequence

import numpy as np

from gonogo.core.errors import InputError
from gonogo.local.model import shared
from gonogo.local.pairs import Pair, PairModel, labels_of
from gonogo.local.source import Source
from gonogo.local.weights import Floats

STSB = "cross-encoder/stsb-distilroberta-base@6b71347df6e2b34246b53e06d6bce70ef67de368"


class CrossEncoder(PairModel):
    async def likeness(self, pairs: Sequence[Pair]) -> Floats:
        """From 0 to 1, for each pair. One over `max_tokens` raises TooLong."""
        logits = np.array(await self._logits(pairs), np.float32).reshape(-1)
        sigmoid: Floats = (1 + np.tanh(logits / 2)) / 2
        return sigmoid

    def halves(self, text: str) -> list[str]:
        """The text in pieces of which any two fit the model together."""
        if len(text) < 2 or self.count_tokens(text) <= self.max_tokens // 2:
            return [text]
        middle = len(text) // 2
        cut = max(text.rfind(" ", middle // 2, middle), 0) or middle
        return self.halves(text[:cut]) + self.halves(text[cut:])

    def _check(self, source: Source) -> None:
        if (labels := len(labels_of(source))) != 1:
            fix = f"Use one that gives a single score, such as {STSB.partition('@')[0]}."
            raise InputError(f"the model {source.name} chooses among {labels} labels", fix)


@shared
def cross_encoder(name: str) -> CrossEncoder:
    """The process's one copy of a model: a hub id, `id@revision`, or a folder. The first call downloads it."""
    return CrossEncoder(name)
