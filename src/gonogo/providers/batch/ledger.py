"""Which requests were sent in which batch, so that a process that starts again need not pay again."""

import secrets
import time
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from gonogo.store.database import Batch, Store

KEPT_S = 29 * 24 * 3600
"""How long the providers keep a batch's results."""


class Place(NamedTuple):
    batch: Batch
    number: int


class Ledger:
    """Each earlier request is claimed once, oldest first, so that a run which is repeated replays its retries too."""

    def __init__(self, store: Store, run_id: str) -> None:
        self._store = store
        self._run = run_id
        self._batches: set[Batch] = set()
        self._unclaimed: dict[str, deque[Place]] = {}
        self._used: list[Place] = []
        for batch in store.batches():
            if batch.created < time.time() - KEPT_S:
                store.forget_batch(batch)
                continue
            self._batches.add(batch)
            for number, key in enumerate(batch.requests):
                if key is not None:
                    self._unclaimed.setdefault(key, deque()).append(Place(batch, number))

    @staticmethod
    def waiting_in(store: Store) -> set[str]:
        """The keys of the requests that were sent and can still be claimed. Nothing is changed."""
        kept = (batch for batch in store.batches() if batch.created >= time.time() - KEPT_S)
        return {key for batch in kept for key in batch.requests if key}

    def holds(self, key: str) -> bool:
        places = self._unclaimed.get(key)
        while places and places[0].batch not in self._batches:
            places.popleft()
        return bool(places)

    def claim(self, key: str) -> Place | None:
        return self._unclaimed[key].popleft() if self.holds(key) else None

    def remote_ids(self) -> set[str]:
        return {batch.remote_id for batch in self._batches if batch.remote_id}

    def new(self, keys: Sequence[str]) -> Batch:
        """Not yet stored."""
        return Batch(secrets.token_hex(8), self._run, time.time(), None, list(keys))

    def keep(self, batch: Batch) -> None:
        self._batches.add(batch)
        self._store.keep_batch(batch)

    def forget(self, batch: Batch) -> None:
        self._batches.discard(batch)
        self._store.forget_batch(batch)

    def use(self, place: Place) -> None:
        self._used.append(place)

    def close(self, complete: bool) -> None:
        """At the end of a run, whose results are stored. What it did not use is left for a run that will."""
        for batch, number in self._used:
            batch.requests[number] = None
        touched = {place.batch for place in self._used}
        for batch in list(self._batches):
            if not any(batch.requests) or (complete and batch.run == self._run):
                self.forget(batch)
            elif batch in touched:
                self.keep(batch)
