import threading

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gonogo.local import batching
from gonogo.local.batching import Batcher, batches, padded_length
from gonogo.local.tokens import Encoded


def text(token, length=3):
    return Encoded((token,) * length, (0,) * length)


class Held:
    """A model whose first batch waits, so that others queue up behind it."""

    def __init__(self):
        self.batches, self.started, self.go = [], threading.Event(), threading.Event()
        self.batcher = Batcher(self.run)
        self.batcher.submit([text(0)])
        assert self.started.wait(30)

    def run(self, batch):
        self.started.set()
        assert self.go.wait(30)
        self.batches.append([each.ids[0] for each in batch])
        if any(each.ids[0] < 0 for each in batch):
            raise ValueError("bad token")
        return [np.float32([each.ids[0]]) for each in batch]


def test_callers_share_batches_and_each_text_runs_once():
    model = Held()
    first = model.batcher.submit([text(1), text(2, 40), text(1), text(0)])
    second = model.batcher.submit([text(3, 39), text(1), text(4)])
    model.go.set()
    assert np.ravel(first.result(30)).tolist() == [1, 2, 1, 0]
    assert np.ravel(second.result(30)).tolist() == [3, 1, 4]
    assert model.batches == [[0], [1, 4], [2, 3]]


def test_a_failure_or_a_cancellation_is_the_callers_own():
    model = Held()
    bad, gone, good = (model.batcher.submit(texts) for texts in ([text(-1)], [text(1), text(2, 40)], [text(1)]))
    gone.cancel()
    model.go.set()
    assert good.result(30) == [1]
    with pytest.raises(ValueError, match="bad token"):
        bad.result(30)
    assert [2] not in model.batches
    assert model.batcher.submit([text(5)]).result(30) == [5]


def test_what_is_remembered_is_bounded(monkeypatch):
    monkeypatch.setattr(batching, "REMEMBERED_BYTES", 2000)
    model = Held()
    model.go.set()
    assert len(model.batcher.submit([text(n) for n in range(1, 100)]).result(30)) == 99
    model.batcher.submit([text(1), text(99)]).result(30)
    assert model.batches[-1] == [1]


@given(st.lists(st.integers(1, 600), max_size=60))
def test_batches_hold_every_text_and_one_padded_length(lengths):
    texts = [text(number, length) for number, length in enumerate(lengths)]
    made = list(batches(texts))
    assert sorted(each for batch in made for each in batch) == sorted(texts)
    for batch in made:
        (length,) = set(map(padded_length, batch))
        assert len(batch) == 1 or length * len(batch) <= batching.BATCH_TOKENS
