"""Did the right documents reach the generator, and only those that it may see?"""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, ClassVar, Literal

from pydantic import BeforeValidator, Field, PositiveFloat, PositiveInt

from gonogo.core.case import Case
from gonogo.core.errors import CallError, count, listing
from gonogo.core.output import Output, Passage
from gonogo.core.score import Scale, Score
from gonogo.metrics.base import Metric, Scores
from gonogo.metrics.messages import from_application, from_user
from gonogo.metrics.retrieval.ranking import MEASURES, Ranking
from gonogo.metrics.retrieval.retrieved import document_ids, final_context, first_stage, source_names, texts
from gonogo.text.excerpts import find_excerpts, runs
from gonogo.text.normalize import VERSION, fold, tokens
from gonogo.text.printable import one_line, quoted

MAX_TEXT_LABELS = 200
MAX_EVIDENCE = 20
QUOTATION_WORDS = 8
SHORTEST_QUOTATION_WORDS = 3


class _Relevance(Metric):
    version = f"1+normalize{VERSION}"
    inline = True
    instead_of_answer = "context"
    needs = ("relevant_doc_ids|relevant_passages",)

    match: Literal["ids", "text"] | None = None
    """Go by `relevant_doc_ids` or by `relevant_passages`; by default the ids, in a case that has them."""
    level: PositiveFloat | None = None
    """The lowest grade that is relevant; by default any above 0. As in trec_eval, nDCG uses every grade."""
    coverage: float = Field(default=0.9, gt=0, le=1)
    """The share of a labelled text that the passages must hold, word for word."""

    def lacks(self, case: Case) -> str | None:
        if self.match is None and (reason := super().lacks(case)):
            return reason
        if not case.has(field := "relevant_doc_ids" if self._by_ids(case) else "relevant_passages"):
            return f"the case has no {field}"
        if self._by_ids(case) and not self._relevant(self._grades(case)):
            return self._nothing_relevant
        return None

    @property
    def _nothing_relevant(self) -> str:
        return f"no label of the case has a grade {f'of {self.level:g} or more' if self.level else 'above 0'}"

    def _by_ids(self, case: Case) -> bool:
        return self.match == "ids" if self.match else bool(case.relevant_doc_ids)

    def _grades(self, case: Case) -> dict[str, float]:
        grades = case.relevant_doc_ids if self._by_ids(case) else _text_labels(case.relevant_passages)
        return {label: grade for label, grade in grades.items() if grade > 0}

    def _relevant(self, grades: Mapping[str, float]) -> dict[str, float]:
        return {label: grade for label, grade in grades.items() if grade >= (self.level or 0)}

    def _ranking(self, case: Case, passages: Sequence[Passage]) -> Ranking:
        grades = self._grades(case)
        if self._by_ids(case):
            return Ranking.of_documents(document_ids(passages, case.relevant_doc_ids), grades)
        places = find_excerpts([tokens(label) for label in grades], texts(passages), self.coverage)
        found = {label: place for label, place in zip(grades, places, strict=True) if place}
        return Ranking.of_excerpts(found, len(passages), grades)


def _text_labels(items: Sequence[object]) -> dict[str, float]:
    if len(items) > MAX_TEXT_LABELS:
        raise CallError("metric", f"relevant_passages holds more than the limit of {MAX_TEXT_LABELS} texts")
    labels: dict[tuple[str, ...], tuple[str, float]] = {}
    for index, item in enumerate(items):
        text, grade = (item.get("text"), item.get("grade", 1)) if isinstance(item, dict) else (item, 1)
        if not isinstance(text, str) or not isinstance(grade, int | float) or not (words := tokens(text)):
            raise CallError("metric", f"relevant_passages[{index}] must be some words, or {{text, grade}}")
        labels.setdefault(tuple(words), (text, grade))
    return dict(labels.values())


def _cutoffs(value: object) -> object:
    return value.split(",") if isinstance(value, str) else [value] if isinstance(value, int) else value


class Retrieval(_Relevance):
    """nDCG of the passages that the generator saw, with precision, recall, hit rate, MRR and MAP, as in trec_eval."""

    parts: ClassVar = {**dict.fromkeys(("", *MEASURES), Scale()), "documents": Scale(high=None, better=None)}
    misleads = (
        "A document without a label counts as irrelevant. Without `k`, a longer list can only raise nDCG and recall, "
        "and a shorter one may raise precision: set `k`, or watch `documents`. Labelled text is matched word for "
        "word, and larger chunks hold more of it."
    )

    k: Annotated[list[PositiveInt], BeforeValidator(_cutoffs, json_schema_input_type=int | list[int])] = []
    """Cut-offs. Each adds parts such as `recall@5`, and the first is that of the metric's own value."""
    stage: Literal["final", "retrieved"] = "final"
    """Score what the generator finally saw, or the output's `retrieved`, before any filter or cut."""

    def scales(self) -> Mapping[str, Scale]:
        """The parts at k come first, because the terminal shows only the first few."""
        return {"": Scale(), **{f"{measure}@{k}": Scale() for k in self.k for measure in MEASURES}, **self.parts}

    def score(self, case: Case, output: Output) -> Scores:
        if not (relevant := self._relevant(self._grades(case))):
            return Score.skip(self._nothing_relevant)
        passages = final_context(case, output) if self.stage == "final" else first_stage(output)
        ranking = self._ranking(case, passages)
        scores = {"documents": Score(value=ranking.size, reason=f"in {count(len(passages), 'passage')}")}
        for k in (None, *self.k):
            hits = ranking.within(k, relevant)
            among = f"the first {k:,}" if k else f"the {ranking.size:,} returned"
            reason = f"{len(hits):,} of {len(relevant):,} relevant among {among}"
            reason += f", the first at rank {hits[0].rank:,}" if hits else ""
            for measure, value in ranking.measures(k, relevant).items():
                scores[f"{measure}@{k}" if k else measure] = Score(value=value, reason=reason)

        own = scores[f"ndcg@{self.k[0]}" if self.k else "ndcg"]
        ranks = {hit.label: hit.rank for hit in ranking.within(self.k[0] if self.k else None, relevant)}
        missing = [label for label in sorted(relevant, key=lambda label: -relevant[label]) if label not in ranks]
        reason = f"{own.reason}; missing {_named(missing)}" if missing else own.reason or ""
        if not ranking.hits and any(passage.id in relevant for passage in passages):
            reason = f"{reason}. The labels match a passage's `id`, but its `doc_id` is what counts"
        elif not ranking.hits and passages and passages is not case.context and _has_no_stages(output):
            reason = f"{reason}. The returned list is the ranking; if it is an answer, return `passages` with it"
        found = [{"label": one_line(label, 200), "rank": ranks[label]} for label in list(ranks)[:MAX_EVIDENCE]]
        return {"": Score(value=own.value, reason=reason, evidence={"found": found, "missing": _few(missing)})} | scores


class ContextLoss(_Relevance):
    """The share of the relevant documents that were retrieved, but are missing from the final context."""

    scale = Scale(better="lower")
    misleads = (
        "It says nothing of what was never retrieved: a case in which nothing relevant was is skipped. By ids, a "
        "document is kept if any chunk of it is, even the wrong one."
    )

    required: bool = True
    """If false, an output that does not report both stages is skipped, and is no error."""

    def score(self, case: Case, output: Output) -> Score:
        relevant = self._relevant(self._grades(case))
        if output.retrieved is None or (output.passages is None and not case.context):
            why = "the output needs both `retrieved` and `passages`, what the generator saw"
            return Score.error("missing", why) if self.required else Score.skip(why)
        found = self._ranking(case, output.retrieved).within(None, relevant)
        final = self._ranking(case, case.context if output.passages is None else output.passages)
        if not found:
            return Score.skip("nothing relevant was retrieved, so nothing could be lost")
        kept = {hit.label for hit in final.hits}
        if lost := [hit.label for hit in found if hit.label not in kept]:
            reason = f"{len(lost):,} of {len(found):,} relevant were retrieved and then dropped: {_named(lost)}"
            return Score(value=len(lost) / len(found), passed=False, reason=reason, evidence={"lost": _few(lost)})
        return Score(value=0, passed=True, reason=f"kept {len(found):,} of {len(found):,} relevant")


class AccessControl(Metric):
    """1 if no document of `forbidden_doc_ids` is in the final context, or is cited or quoted in the answer."""

    version = f"1+normalize{VERSION}"
    inline = True
    needs = ("forbidden_doc_ids",)
    misleads = (
        f"It finds a quotation only of {QUOTATION_WORDS} words in a row, or a whole short passage, whose text is in "
        "`retrieved`; a paraphrase passes. A refusal that names the document's id fails."
    )

    def lacks(self, case: Case) -> str | None:
        return None if any(map(str.strip, case.forbidden_doc_ids)) else "the case has no forbidden_doc_ids"

    def score(self, case: Case, output: Output) -> Score:
        forbidden = dict.fromkeys(filter(None, map(str.strip, case.forbidden_doc_ids)))
        seen: list[Passage] = []
        unseen = None
        try:
            seen = case.context if case.context and _has_no_stages(output) else final_context(case, output)
            document_ids([each for each in seen if not source_names(each)], forbidden)
        except CallError as error:
            unseen = error
        answer = "\n".join(from_application(output))
        known = [(name, each) for each in output.retrieved or () if (name := _forbidden_name(each, forbidden))]
        allowed = [*from_user(case, output), *(each.text for each in seen if not _forbidden_name(each, forbidden))]
        breaches = {
            "in the context": [name for each in seen if (name := _forbidden_name(each, forbidden))],
            "cited": list(_cited(answer, list(forbidden), known)),
            "quoted": list(_quoted(answer, known, allowed)),
        }
        # Only ids are shown: the report must not be another place where the text leaks.
        if breaches := {how: list(dict.fromkeys(names)) for how, names in breaches.items() if names}:
            reason = "; ".join(f"{how}: {_named(names)}" for how, names in breaches.items())
            return Score(passed=False, reason=reason, evidence={how: _few(names) for how, names in breaches.items()})
        if unseen:
            raise unseen
        return Score(passed=True, reason=f"no forbidden document in {count(len(seen), 'passage')} or the answer")


def _has_no_stages(output: Output) -> bool:
    return output.passages is None and output.retrieved is None


def _forbidden_name(passage: Passage, forbidden: Mapping[str, None]) -> str | None:
    """A chunk may be forbidden by its own id, unless that is only its number within another document."""
    own = (passage.id or "").strip()
    document = (passage.doc_id or own or passage.text).strip()
    names = [document, document.partition("#")[0], "" if own.isdigit() else own]
    for source in source_names(passage):
        path = re.split("[#?]", source, maxsplit=1)[0]
        names += [source, path, path.replace("\\", "/").rpartition("/")[2]]
    return next((name for name in names if name in forbidden), None)


_ID_CHARACTER = r"[\da-zß-ɏ]"  # not \w, because Chinese puts no space before or after an id
_ID_PIECE = re.compile(f"{_ID_CHARACTER}+")
_ID_LIKE = re.compile(r"\w+(?:[-#:/.]\w+)*", re.ASCII)
_MARKED = re.compile(
    r"[\[【]([^\[\]【】]{1,200})[\]】]"
    r"|\b(?:doc|document|source|passage)s?(?:[ _]?id)?\b[\s:#=\"'*]{1,6}(\w{1,200}(?:, ?\w{1,200}){0,20})"
)


def _cited(answer: str, forbidden: Sequence[str], known: Sequence[tuple[str, Passage]]) -> Iterator[str]:
    text = fold(answer)
    marked = {word for match in _MARKED.finditer(text) for word in re.findall(r"[\w-]+", match[1] or match[2])}
    pieces = set(_ID_PIECE.findall(text))  # so that the answer is not searched once for each of many ids
    for name in forbidden:
        folded = fold(name)
        if folded.isdigit() or folded.isalpha():  # "7" and "pricing" are ordinary words unless marked as a source
            if folded in marked:
                yield name
        elif pieces.issuperset(_ID_PIECE.findall(folded)) and folded in text:
            before, after = f"(?<!{_ID_CHARACTER})(?<!{_ID_CHARACTER}[-_])", rf"(?![-_]?{_ID_CHARACTER}|\.\d)"
            if re.search(before + re.escape(folded) + after, text):
                yield name
    said = set(_ID_LIKE.findall(text)) if known else set()
    for name, passage in known:
        if passage.id and not (passage.id.isdigit() or passage.id.isalpha()) and fold(passage.id) in said:
            yield name


def _quoted(answer: str, known: Sequence[tuple[str, Passage]], allowed: Sequence[str]) -> Iterator[str]:
    """Words that are also in the question, or in a passage that may be seen, are no leak."""
    sources: dict[tuple[str, ...], str] = {}
    for name, passage in known:
        has_name = passage.doc_id or passage.id or source_names(passage)
        if has_name and len(words := tokens(passage.text)) >= SHORTEST_QUOTATION_WORDS:
            sources |= dict.fromkeys(runs(words, min(QUOTATION_WORDS, len(words))), name)
    lengths = {len(run) for run in sources}

    def shared(text: str) -> set[tuple[str, ...]]:
        words = tokens(text)
        return {run for length in lengths for run in runs(words, length) if run in sources}

    if sources and (leaked := shared(answer)):
        yield from sorted({sources[run] for run in leaked.difference(*map(shared, allowed))})


def _named(labels: Sequence[str]) -> str:
    return listing(map(quoted, labels), 3)


def _few(labels: Sequence[str]) -> list[str]:
    return [one_line(label, 200) for label in labels[:MAX_EVIDENCE]]
