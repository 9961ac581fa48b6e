"""Running many callers' texts together, in a thread, with each distinct one run once."""

import itertools
import threading
from collections import OrderedDict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass

from gonogo.local.tokens import Encoded
from gonogo.local.weights import Floats

LENGTH_STEP = 4
BATCH_TOKENS = 512
ROUND_TOKENS = 16_384
"""How much is sorted into batches at a time. It bounds the results that are held, and the first caller's wait."""
REMEMBERED_BYTES = 32 * 2**20


def padded_length(text: Encoded) -> int:
    """It depends on the text alone. With more padding, sums would be taken in another order and round differently."""
    return -(-len(text.ids) // LENGTH_STEP) * LENGTH_STEP


def batches(texts: Iterable[Encoded]) -> Iterator[list[Encoded]]:
    for length, group in itertools.groupby(sorted(texts, key=padded_length), padded_length):
        while batch := list(itertools.islice(group, max(1, BATCH_TOKENS // length))):
            yield batch


@dataclass
class _Request:
    texts: Sequence[Encoded]
    future: Future[list[Floats]]


class Batcher:
    """It belongs to no event loop, since a process may have several. Its thread ends whenever nothing is waiting."""

    def __init__(self, run: Callable[[list[Encoded]], list[Floats]]) -> None:
        self._run = run
        self._lock = threading.Lock()
        self._waiting: deque[_Request] = deque()
        self._serving = False
        self._remembered: OrderedDict[Encoded, Floats] = OrderedDict()
        self._remembered_bytes = 0

    def submit(self, texts: Sequence[Encoded]) -> Future[list[Floats]]:
        """A result for each text, which the caller must not change. Cancelling drops the work that is left."""
        request = _Request(texts, Future())
        with self._lock:
            self._waiting.append(request)
            if not self._serving:
                threading.Thread(target=self._serve, name="gonogo-model", daemon=False).start()
                self._serving = True
        return request.future

    def _serve(self) -> None:
        while requests := self._next_round():
            results: dict[Encoded, Floats | Exception] = {}
            askers: dict[Encoded, list[_Request]] = {}
            for request in requests:
                for text in request.texts:
                    if text in self._remembered:
                        self._remembered.move_to_end(text)
                        results[text] = self._remembered[text]
                    else:
                        askers.setdefault(text, []).append(request)
            for batch in batches(askers):
                if any(not request.future.cancelled() for text in batch for request in askers[text]):
                    results.update(zip(batch, self._results(batch), strict=True))
            for request in requests:
                if request.future.set_running_or_notify_cancel():
                    _answer(request.future, [results[text] for text in request.texts])

    def _next_round(self) -> list[_Request]:
        requests, tokens = [], 0
        with self._lock:
            while self._waiting and tokens < ROUND_TOKENS:
                requests.append(self._waiting.popleft())
                tokens += sum(len(text.ids) for text in requests[-1].texts)
            self._serving = bool(requests)
        return requests

    def _results(self, batch: list[Encoded]) -> Sequence[Floats | Exception]:
        try:
            results = self._run(batch)
        except Exception as error:  # which must fail only the text that caused it
            return [error] if len(batch) == 1 else [self._results([text])[0] for text in batch]
        for text, result in zip(batch, results, strict=True):
            self._remembered[text] = result
            self._remembered_bytes += _size(text, result)
        while self._remembered_bytes > REMEMBERED_BYTES:
            self._remembered_bytes -= _size(*self._remembered.popitem(last=False))
        return results


def _answer(future: Future[list[Floats]], results: list[Floats | Exception]) -> None:
    if errors := [each for each in results if isinstance(each, Exception)]:
        future.set_exception(errors[0])
    else:
        future.set_result([each for each in results if not isinstance(each, Exception)])


def _size(text: Encoded, result: Floats) -> int:
    return result.nbytes + 48 * len(text.ids) + 400
