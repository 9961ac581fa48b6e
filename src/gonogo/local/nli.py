"""Natural language inference: does a premise entail a hypothesis, leave it open, or contradict it?"""

import re
from collections.abc import Sequence

import numpy as np

from gonogo.core.errors import InputError, listing
from gonogo.local.model import TooLong, shared
from gonogo.local.pairs import Pair, PairModel, labels_of
from gonogo.local.source import Source
from gonogo.local.weights import Floats

__all__ = ["BASE", "CONTRADICT", "ENTAIL", "NEUTRAL", "SMALL", "ZERO_SHOT", "Nli", "TooLong", "nli"]

SMALL = "cross-encoder/nli-deberta-v3-small@fa2804872c3b4bd748f38c0185cc85775361e735"
BASE = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli@6f5cf0a2b59cabb106aca4c287eed12e357e90eb"
ZERO_SHOT = "MoritzLaurer/deberta-v3-base-zeroshot-v2.0@8e7e5af5983a0ddb1a5b45a38b129ab69e2258e8"

ENTAIL, NEUTRAL, CONTRADICT = range(3)
_LABELS = {
    ENTAIL: r"entail\w*|support\w*|consistent",
    NEUTRAL: r"neutral|not.enough.info\w*|nei|(?:not|non|un|in).?(?:entail\w*|support\w*|consistent)|hallucinat\w*",
    CONTRADICT: r"contradict\w*|refute\w*",
}


class Nli(PairModel):
    """A pair's probabilities do not depend on what else is asked. A pair over `max_tokens` raises TooLong."""

    def probabilities(self, pairs: Sequence[Pair]) -> Floats:
        """For each (premise, hypothesis), a row of entail, neutral, contradict.

        A model with two labels cannot tell the last two apart: its "not entailed" is neutral.
        """
        return self._table(self._results(self._encoded(pairs)))

    async def judge(self, pairs: Sequence[Pair]) -> Floats:
        """`probabilities`, off the event loop and in batches with other callers' pairs."""
        return self._table(await self._logits(pairs))

    def _check(self, source: Source) -> None:
        labels = labels_of(source)
        self._columns = [
            column for label in labels for column, names in _LABELS.items() if re.fullmatch(names, label.lower())
        ]
        if not (ENTAIL in self._columns and 2 <= len(labels) == len(self._columns) == len(set(self._columns))):
            raise InputError(
                f"the model {source.name} has the labels {listing(f'{label!r:.40}' for label in labels)}",
                "It needs `id2label` in config.json to name entailment, neutral and contradiction, or entailment and "
                "not_entailment.",
            )

    def _reduce(self, output: Floats) -> Floats:
        odds = np.exp(output - output.max())
        row = np.zeros(3, np.float32)
        row[self._columns] = odds / odds.sum()
        return row

    def _table(self, rows: list[Floats]) -> Floats:
        return np.array(rows, np.float32).reshape(-1, 3)


@shared
def nli(name: str) -> Nli:
    """The process's one copy of a model: a hub id, `id@revision`, or a folder (see `source.locate`).

    The first call downloads it, so make that from a metric's `info()`, which comes before a run, not from `prepare()`.
    """
    return Nli(name)
