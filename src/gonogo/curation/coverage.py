"""What a dataset lacks: negative cases, enough cases in a slice, and the documents that it names."""

import math
from collections import defaultdict
from collections.abc import Iterator

from gonogo.analysis import figures
from gonogo.analysis.gates import MustPass, Regression
from gonogo.core.case import MUST_PASS_TAG, Case
from gonogo.core.errors import count, listing
from gonogo.core.score import Scale
from gonogo.curation.finding import Finding
from gonogo.datasets.selection import is_held_out
from gonogo.stats import best_case_margin
from gonogo.suite.suite import Suite

WIDEST_USEFUL_MARGIN = 0.1
"""A tag that no gate names is too small if even a drop of this much could not be ruled out."""
_NEGATIVE_TAGS = frozenset({"negative", "unanswerable", "no-answer", "out-of-scope", "refusal", "adversarial"})


def is_negative(case: Case) -> bool:
    """Whether the right response is something other than a plain answer."""
    only_forbids = (case.must_not_include or case.must_not_call_tools) and not (case.references or case.must_include)
    return (
        case.behavior not in (None, "answer")
        or case.expected_tools == []
        or bool(only_forbids)
        or any(tag.lower().replace("_", "-") in _NEGATIVE_TAGS for tag in case.tags)
    )


class Coverage:
    """Is shown each case, and then gives its findings."""

    def __init__(self, suite: Suite | None, documents: set[str] | None) -> None:
        self._suite = suite
        self._documents = documents
        gates = suite.gates if suite else []
        self._gates = [gate for gate in gates if isinstance(gate, Regression)]
        self._must_pass = {MUST_PASS_TAG, *(tag for gate in gates if isinstance(gate, MustPass) for tag in gate.tags)}
        self._tags: defaultdict[str, set[str]] = defaultdict(set)
        self._gated: defaultdict[tuple[int, str], set[str]] = defaultdict(set)
        self._gated.update({(index, ""): set() for index, gate in enumerate(self._gates) if not gate.per})
        self._missing: defaultdict[str, list[str]] = defaultdict(list)
        self._has_negative = self._names_documents = False
        self._only_labels = True

    def see(self, case: Case) -> None:
        self._has_negative = self._has_negative or is_negative(case)
        self._only_labels &= case.expected_label is not None
        for doc_id, grade in case.relevant_doc_ids.items():
            self._names_documents = True
            if grade > 0 and self._documents is not None and doc_id not in self._documents:
                self._missing[doc_id].append(case.id)
        if not (self._suite.settings.select.admits(case) if self._suite else not is_held_out(case.split)):
            return
        unit = case.group or case.id
        for tag in case.tags:
            self._tags[tag].add(unit)
        for index, gate in enumerate(self._gates):
            metric = self._suite.metrics.get((gate.metric or "").partition(".")[0]) if self._suite else None
            if gate.covers(case) and not (metric and metric.lacks(case)):
                for value in case.values(gate.per) if gate.per else [""]:
                    self._gated[index, value].add(unit)

    def findings(self) -> Iterator[Finding]:
        if not (self._has_negative or self._only_labels):
            message = "no case is negative or unanswerable, so an application that always answers loses nothing"
            fix = "Add cases with `behavior: refuse`, `abstain`, `clarify` or `escalate`."
            yield Finding("no_negative_cases", "warning", message, fix)
        if self._missing:
            ids = list(dict.fromkeys(case_id for each in self._missing.values() for case_id in each))
            message = f"the corpus lacks {count(len(self._missing), 'relevant document')}: {listing(self._missing)}"
            fix = "No retriever can find them. Correct `relevant_doc_ids`, or add the documents."
            yield Finding("missing_document", "error", message, fix, ids)
        elif self._names_documents and self._documents is None:
            fix = "Give the suite a `corpus`, or use --corpus."
            yield Finding("not_checked", "note", "relevant documents were not looked up: there is no corpus", fix)
        yield from self._small_gates()
        yield from self._small_tags()

    def _small_gates(self) -> Iterator[Finding]:
        for (index, value), units in self._gated.items():
            gate = self._gates[index]
            name = f"the gate {gate.label}" + (f" for {gate.per}={value}" if value else "")
            whole, _, part = (gate.metric or "").partition(".")
            metric = self._suite.metrics.get(whole) if self._suite else None
            scale = metric.scales().get(part, metric.scale) if metric else Scale()
            if not units:
                yield Finding("small_slice", "warning", f"{name} has no case", "Add cases, or take the gate out.")
            elif math.isfinite(margin := best_case_margin(len(units), scale.bounds)) and margin >= gate.tolerance:
                size = count(len(units), "independent case")
                message = f"{name} has {size}, too few to rule out a drop of {figures.amount(gate.tolerance, scale)}"
                fix = f"Add cases, or set its tolerance above {figures.number(margin)}."
                yield Finding("small_slice", "warning", message, fix)

    def _small_tags(self) -> Iterator[Finding]:
        margin = max(WIDEST_USEFUL_MARGIN, self._suite.settings.tolerance if self._suite else 0)
        enough = next(n for n in range(1, 1000) if best_case_margin(n, (0, 1)) < margin)
        gated = self._must_pass | {tag for gate in self._gates for tag in gate.tags}
        sizes = sorted((len(units), tag) for tag, units in self._tags.items() if tag not in gated)
        small = [f"{tag} ({size})" for size, tag in sizes if size < enough]
        if small and not any(gate.per == "tags" for gate in self._gates):
            message = f"{count(len(small), 'tag')} with too few independent cases to gate: {listing(small, 10)}"
            fix = f"Ruling out a drop of {100 * margin:g} points takes {enough} or more. Add cases, or merge tags."
            yield Finding("small_slice", "warning", message, fix)
