"""Drafting cases until there are enough. What is asked depends on the seed and the replies, never on their timing."""

import asyncio
import itertools
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence

from gonogo.core.case import Case
from gonogo.core.errors import CallError, StopRun
from gonogo.core.run import Judging
from gonogo.curation.generating.kinds import SHARES, WRITTEN_BY, Author, Order, Rejection
from gonogo.curation.generating.sources import Sources
from gonogo.curation.likeness import Likeness, Partition
from gonogo.curation.sketch import Sketch
from gonogo.judges.session import Session
from gonogo.providers.calls import Calls
from gonogo.text.normalize import readings

DRAFTS_PER_CASE = 3
MOST_EARLIER = 12

_PASSING = frozenset({"outage", "rate_limit", "timeout", "bad_reply"})


class Rounds:
    """A round drafts what is still wanted, from each passage once at most, and then drops the duplicates."""

    def __init__(
        self,
        author: Author,
        sources: Sources,
        existing: Sequence[Case],
        retired: Collection[str],
        personas: Sequence[str],
        seed: int,
    ) -> None:
        self.cases: list[Case] = []
        self.rejected: list[Rejection] = []
        self.errors: list[Rejection] = []
        self.used = Judging()
        self.stop_reason: str | None = None
        self._author = author
        self._retired = retired
        self._personas = personas
        self._sketches = [_sketch(case) for case in existing]
        self._facts = {fact for case in existing for fact in _facts(case)}
        self._asked: defaultdict[str, list[str]] = defaultdict(list)
        for case in existing:
            if case.source and WRITTEN_BY in case.source and isinstance(case.input, str):
                self._asked[case.source.rpartition(WRITTEN_BY)[0]].append(case.input)
        order = sources.spread(seed, {name: len(questions) for name, questions in self._asked.items()})
        self._passages, self._round_size = itertools.cycle(order), len(order)
        # Each kind goes through the personas by itself, or a kind and a persona could always come together.
        self._drafted = Counter({kind: seed + len(existing) + index for index, kind in enumerate(SHARES)})

    async def fill(
        self, wanted: Mapping[str, int], calls: Calls, concurrency: int, progress: Callable[[int], object]
    ) -> None:
        allowed = Counter({kind: DRAFTS_PER_CASE * number for kind, number in wanted.items()})
        lacking = Counter(wanted)
        while not self.stop_reason and (kinds := _in_turn(lacking & allowed)[: self._round_size]):
            allowed -= Counter(kinds)
            orders = [self._order(kind) for kind in kinds]
            drafts = await self._draft(orders, calls, concurrency, progress)
            lacking -= Counter(self._take([(orders[index], drafts[index]) for index in sorted(drafts)]))

    def _order(self, kind: str) -> Order:
        passage = next(self._passages)
        self._drafted[kind] += 1
        persona = self._personas[self._drafted[kind] % len(self._personas)]
        return Order(kind, passage, persona, self._asked[passage.name][-MOST_EARLIER:])

    async def _draft(
        self, orders: list[Order], calls: Calls, concurrency: int, progress: Callable[[int], object]
    ) -> dict[int, Case | Rejection | CallError]:
        drafts: dict[int, Case | Rejection | CallError] = {}
        remaining = iter(enumerate(orders))

        async def worker() -> None:
            for index, order in remaining:
                if self.stop_reason:
                    return
                session = Session(calls)
                try:
                    with session.active():
                        drafts[index] = await self._author.case_for(order)
                except CallError as error:
                    # The model that writes is asked as a judge is, and its name says enough.
                    drafts[index] = CallError(error.kind, str(error).removeprefix("the judge "))
                except StopRun as stop:
                    self.stop_reason = self.stop_reason or str(stop)
                self.used += session.used
                progress(len(self.cases) + sum(isinstance(each, Case) for each in drafts.values()))

        try:
            async with asyncio.TaskGroup() as workers:
                for _ in range(min(concurrency, len(orders))):
                    workers.create_task(worker())
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None
        # If no request has ever been taken, the fault is in the model's settings and not in a passage.
        hopeless = _PASSING if self.used.calls or self.used.cached else _PASSING | {"rejected"}
        down = [each for each in drafts.values() if isinstance(each, CallError) and each.kind in hopeless]
        if len(down) == len(orders) and (len(down) > 1 or self.errors):
            self.stop_reason = self.stop_reason or str(down[0])
        return drafts

    def _take(self, drafts: list[tuple[Order, Case | Rejection | CallError]]) -> list[str]:
        """Keeps the cases that are new, and gives their kinds."""
        sketches = [_sketch(draft) for _, draft in drafts if isinstance(draft, Case)]
        known, alike = len(self._sketches), _alike([*self._sketches, *sketches] if sketches else [])
        seen = set(map(alike.root, range(known))) if sketches else set()
        positions, kinds = itertools.count(known), []
        for order, draft in drafts:
            name = order.passage.name
            if isinstance(draft, CallError):
                self.errors.append(Rejection(order.kind, name, draft.kind, detail=str(draft)))
                continue
            if question := draft.input if isinstance(draft, Case) else draft.question:
                self._asked[name].append(question)
            if isinstance(draft, Rejection):
                self.rejected.append(draft)
            elif (root := alike.root(position := next(positions))) in seen or not self._facts.isdisjoint(_facts(draft)):
                self.rejected.append(Rejection(order.kind, name, "duplicate", question))
            elif draft.id in self._retired:
                self.rejected.append(Rejection(order.kind, name, "retired", question))
            else:
                seen.add(root)
                self._facts.update(_facts(draft))
                self._sketches.append(sketches[position - known])
                self.cases.append(draft)
                kinds.append(order.kind)
        return kinds


def _in_turn(numbers: Mapping[str, int]) -> list[str]:
    """Evenly mixed, so that a generation which stops early still has each kind."""
    return [kind for _, kind in sorted((i / number, kind) for kind, number in numbers.items() for i in range(number))]


def _sketch(case: Case) -> Sketch:
    """Two references to one fact seldom have the same words, so the quotations stand in for them."""
    quotes = " ".join(sorted(each for each in case.relevant_passages if isinstance(each, str)))
    return Sketch.of(Case(id=case.id, input=case.input, turns=case.turns, reference=quotes or None))


def _alike(sketches: Sequence[Sketch]) -> Partition:
    likeness, alike = Likeness(sketches), Partition(len(sketches))
    for cluster in (*likeness.duplicates, *likeness.near_duplicates):
        alike.join(cluster)
    return alike


def _facts(case: Case) -> list[Hashable]:
    """What no two cases may share. Two personas may ask for one fact in words that have nothing in common."""
    texts = [str(text) for text in (*case.relevant_passages, *case.references)]
    fact = frozenset(" ".join(next(readings(text[:2000]))) for text in texts)
    return [case.id, fact] if case.relevant_passages and case.references else [case.id]
