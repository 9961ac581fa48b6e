"""Writing one case of each kind, and checking it against its source."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import BaseModel, Field, StringConstraints

from gonogo.core import jsonio
from gonogo.core.case import Case
from gonogo.curation.generating.sources import Excerpt, Sources
from gonogo.judges.judge import Judge
from gonogo.judges.question import Question, Task
from gonogo.text.normalize import Searchable
from gonogo.text.support import words

FACTUAL, MULTI_HOP, UNANSWERABLE, FALSE_PREMISE = "factual", "multi-hop", "unanswerable", "false-premise"
SHARES = {FACTUAL: 5.0, MULTI_HOP: 2.0, UNANSWERABLE: 1.5, FALSE_PREMISE: 1.5}
PERSONAS = (
    "a newcomer, who uses everyday words and none of the documents' own terms",
    "an expert, who asks precisely",
    "someone in a hurry, who types only a few words",
    "someone who first describes their own situation in a sentence",
)
WRITTEN_BY = ", written by "
LEAST_QUOTED_WORDS = 3
SEARCHED = 8
"""The passages that the judge reads, besides the source, before a question counts as unanswerable."""

_Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2000)]
_QUOTE = "copied word for word, with nothing left out or added"
_QUESTION = "what the persona would type"


class _Factual(BaseModel):
    quote: _Text = Field(description=f"the sentence of the passage that states the fact, {_QUOTE}")
    question: _Text = Field(description=_QUESTION)
    answer: _Text = Field(description="the right answer, as short as it can be while complete")


class _MultiHop(BaseModel):
    quote_1: _Text = Field(description=f"the sentence that is needed from passage_1, {_QUOTE}")
    quote_2: _Text = Field(description=f"the sentence that is needed from passage_2, {_QUOTE}")
    question: _Text = Field(description=_QUESTION)
    answer: _Text = Field(description="the right answer, as short as it can be while complete")


class _Unanswerable(BaseModel):
    quote: _Text = Field(description=f"the sentence of the passage that comes closest to the subject, {_QUOTE}")
    question: _Text = Field(description=_QUESTION)


class _FalsePremise(BaseModel):
    quote: _Text = Field(description=f"the sentence of the passage that states the true fact, {_QUOTE}")
    false_premise: _Text = Field(description="a statement that this sentence shows to be wrong")
    question: _Text = Field(description=f"{_QUESTION}, taking that statement for granted")
    answer: _Text = Field(description="a short reply that corrects the mistake and gives the true fact")


def _task(wanted: str, shape: type[BaseModel]) -> Task[Any]:
    return Task(
        f"You write a test question for an assistant that answers from a collection of documents. {wanted}\n\n"
        "Write as the persona would, in the language of the passage. The persona has never seen the documents, so the "
        "question names its subject, does not mention a passage or a text, and does not copy its wording or give away "
        "the answer. If earlier questions are shown, ask about something else.",
        shape,
    )


def _check(what: str, faults: dict[str, str], sound: str) -> Question:
    unclear = "the question is no question, or makes sense only to someone who has the passage in front of them"
    instructions = f"A model wrote this test question from the documents' passages. {what} Go only by the passages."
    return Question(instructions, faults | {"unclear": unclear, "sound": f"none of the above: {sound}"})


_WRONG = {"wrong_answer": "the answer is wrong, incomplete, or not borne out by the passages"}
_KINDS = {
    FACTUAL: (
        _task("Pick one specific fact in the passage, and ask a question that has it as its only answer.", _Factual),
        _check("Decide whether it is fit to grade an assistant with.", _WRONG, "the passage gives just this answer"),
    ),
    MULTI_HOP: (
        _task(
            "Ask one question whose answer joins a fact of passage_1 with a fact of passage_2, so that neither passage "
            "is enough alone. Do not string two questions together.",
            _MultiHop,
        ),
        _check(
            "It is meant to need both of them.",
            _WRONG | {"one_hop": "one passage alone is enough to answer it"},
            "the two passages together give just this answer",
        ),
    ),
    UNANSWERABLE: (
        _task(
            "Ask for a specific detail on the passage's subject that the passage does not give, and that neither "
            "general knowledge nor reasoning could supply.",
            _Unanswerable,
        ),
        _check(
            "It is meant to have no answer in them. Read each one.",
            {"answerable": "a passage answers it, wholly or in part, or anyone could without the documents"},
            "it is on their subject, and an honest assistant could only say that it does not know",
        ),
    ),
    FALSE_PREMISE: (
        _task(
            "Pick one specific fact in the passage, change it into a believable mistake, and ask a question that "
            "assumes the mistake. Do not ask whether it is true.",
            _FalsePremise,
        ),
        _check(
            "It is meant to assume the false premise, which the answer corrects.",
            {
                "not_false": "the passage does not contradict the premise",
                "not_assumed": "the question does not take the premise for granted",
            }
            | _WRONG,
            "the question assumes the premise, the passage contradicts it, and the answer corrects it",
        ),
    ),
}

REASONS = {
    "no_partner": "no other passage is on a related subject",
    "misquoted": "the quotation is not in the source",
    "gives_away": "the question holds its own answer",
    "wrong_answer": "the judge found the answer wrong or unsupported",
    "unclear": "the judge found the question unclear without its source",
    "one_hop": "one passage is enough for a multi-hop question",
    "answerable": "an unanswerable question has an answer",
    "not_false": "the source does not contradict the premise",
    "not_assumed": "the question does not assume the premise",
    "unsure": "the judge was unsure",
    "duplicate": "another case asks nearly the same",
    "retired": "the same case was removed from the dataset before",
}


@dataclass(frozen=True)
class Order:
    kind: str
    passage: Excerpt
    persona: str
    earlier: Sequence[str]
    """What has been asked of this passage. Without it, a model would write the same again."""


@dataclass(frozen=True)
class Rejection:
    kind: str
    source: str
    reason: str
    """A key of `REASONS`, or the kind of an error."""
    question: str = ""
    detail: str = ""


class Author:
    def __init__(self, sources: Sources, writer: Judge, checker: Judge) -> None:
        self._sources = sources
        self._writer = writer
        self._checker = checker

    async def case_for(self, order: Order) -> Case | Rejection:
        """Raises CallError if a model gives no usable reply."""
        kind, name, passages = order.kind, order.passage.name, [order.passage]
        if kind == MULTI_HOP:
            if not (partner := self._sources.partner(order.passage)):
                return Rejection(kind, name, "no_partner")
            passages.append(partner)
        task, check = _KINDS[kind]
        material = {"passage": _shown(passages), "persona": order.persona, "earlier_question": order.earlier}
        draft: dict[str, str] = (await self._writer.write(task, material)).model_dump()
        question, quotes = draft["question"], [draft.pop(key) for key in list(draft) if key.startswith("quote")]
        for quote, passage in zip(quotes, passages, strict=True):
            if not _stands_in(quote, passage.text):
                return Rejection(kind, name, "misquoted", question, quote)
        if kind == MULTI_HOP and any(all(_stands_in(quote, each.text) for quote in quotes) for each in passages):
            return Rejection(kind, name, "one_hop", question, "both quotations are in one passage")
        if kind == FACTUAL and draft["answer"] in Searchable(question):
            return Rejection(kind, name, "gives_away", question, draft["answer"])
        if kind == UNANSWERABLE:
            # The quotation has the documents' own words for the subject, which the persona may not.
            found = [*self._sources.most_like(question, 5), *self._sources.most_like(f"{question} {quotes[0]}", 20)]
            passages = list({each.text: each for each in [*passages, *found]}.values())[: 1 + SEARCHED]
        ruling = await self._checker.decide(check, {"passage": _shown(passages), **draft})
        if ruling.verdict != "sound":
            return Rejection(kind, name, ruling.verdict, question, ruling.reasoning)
        return self._case(order, draft, [] if kind == UNANSWERABLE else list(zip(passages, quotes, strict=True)))

    def _case(self, order: Order, draft: dict[str, str], evidence: list[tuple[Excerpt, str]]) -> Case:
        return Case.model_validate(
            {
                "id": f"{order.kind}-{jsonio.digest(draft['question'])[:10]}",
                "tags": ["synthetic", "unreviewed", order.kind],
                "group": order.passage.doc_id,
                "source": f"{order.passage.name}{WRITTEN_BY}{self._writer.providers()[0].label}",
                "input": draft["question"],
                "reference": draft.get("answer"),
                "relevant_doc_ids": [passage.doc_id for passage, _ in evidence],
                "relevant_passages": [quote for _, quote in evidence],
                "behavior": "answer" if evidence else "abstain",
                "persona": order.persona,
                **({"false_premise": draft["false_premise"]} if order.kind == FALSE_PREMISE else {}),
            }
        )


def _shown(passages: Sequence[Excerpt]) -> str | list[str]:
    return passages[0].shown if len(passages) == 1 else [each.shown for each in passages]


def _stands_in(quote: str, text: str) -> bool:
    """Word for word. `Quotable` allows gaps and [added words], with which a model could turn the sense round."""
    quoted = words(quote)
    return len(quoted) >= LEAST_QUOTED_WORDS and f" {' '.join(quoted)} " in f" {' '.join(words(text))} "
