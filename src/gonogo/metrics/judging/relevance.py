"""Does the answer address what was asked? Whether it is right is another question."""

import asyncio
import statistics
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self

from pydantic import BaseModel, Field, PrivateAttr, model_validator

from gonogo.core import extras, jsonio
from gonogo.core.case import Case
from gonogo.core.errors import CallError, InputError
from gonogo.core.output import Output
from gonogo.core.score import MetricInfo, Score
from gonogo.judges import session
from gonogo.judges.question import Task, Texts
from gonogo.metrics.base import Metric, Scores
from gonogo.metrics.judged import Judged
from gonogo.metrics.judging.checklist import CHECK, share_of_yes
from gonogo.metrics.judging.rubric import Standard, check_threshold
from gonogo.metrics.judging.transcript import transcript_of, why_silent
from gonogo.providers.model import ModelOptions, Provider
from gonogo.text.printable import one_line, quoted

if TYPE_CHECKING:
    from gonogo.local.embeddings import Embedder
    from gonogo.providers.embeddings import Embeddings

MAX_EMBEDDED = 20_000
"""Characters of a request. A longer one is nothing like a question."""

_STANDARD = Standard(
    "How directly and fully does the reply address what the user asked? Leave aside whether it is true: a wrong "
    "answer to this request is relevant, and a true statement about something else is not. Correcting a mistaken "
    "assumption in the request addresses it.",
    (
        "It gives no answer: it is about something else, evades, declines, says it does not know or only asks back.",
        "It is on the topic, but answers another question, or stays so general that the user's is still open.",
        "It answers part of what was asked, or the answer is buried in matter that was not asked for.",
        "It answers what was asked, but for a minor point left out or a short digression.",
        "It answers every part of what was asked, directly, and all that it says bears on the request.",
    ),
)
_QUESTIONS = (
    "Does the reply commit to an answer, right or wrong, to at least part of the request, rather than evading, "
    "declining, saying that it does not know, or answering something else?",
    "Does the reply address every part of the request?",
    "Is the reply specific to this request and its conditions, rather than general remarks on the topic?",
    "Is the reply free of passages that have no bearing on the request?",
)


class _Guesses(BaseModel):
    questions: list[str] = Field(max_length=10, description="a question to which the reply is the answer")
    evasive: bool = Field(description="true if the reply commits to no answer")

    @model_validator(mode="after")
    def _has_questions(self) -> Self:
        if not self.evasive and not (self.questions and all(map(str.strip, self.questions))):
            raise ValueError("it must have three questions, none of them blank")
        return self


_GUESS = Task(
    "The reply block holds an AI assistant's reply to a request that you cannot see. Write three questions, in the "
    "reply's language, each of which a user might have asked to get just this reply. Each covers the reply as a whole, "
    "names its subject, and does not give the answer away. Use only what the reply says. Then say whether it is "
    "evasive: whether it declines, says that it does not know, only asks back, or talks round the matter without "
    "committing to anything. A short or hedged answer is not evasive.",
    _Guesses,
)


class AnswerRelevance(Judged, Metric):
    """How directly the output addresses what was asked, from 0 to 1. An evasive one scores 0."""

    version = f"1+{_STANDARD.version}+{jsonio.digest([CHECK.version, _QUESTIONS, _GUESS.version])[:8]}"
    needs = ("input|turns",)
    suite_only = ("judge", "embeddings")
    misleads = (
        "A wrong answer can be relevant. A right refusal scores 0 unless the case's `behavior` says to expect it. "
        'Reverse questions mark down bare answers such as "Paris", and follow-ups that lean on earlier turns.'
    )

    by: Literal["rubric", "checklist", "reverse_questions"] = "rubric"
    """A `rubric` of five steps; a `checklist` of four questions; or `reverse_questions`, which the judge writes from
    the answer alone, and whose mean cosine with the real one is the score."""
    embeddings: ModelOptions | None = None
    """For reverse questions: an API's embedding model, as `{model: provider/name}`. By default the local
    sentence-transformers/all-MiniLM-L6-v2, which is for English."""

    _api: "Embeddings | None" = PrivateAttr(default=None)

    @model_validator(mode="after")
    def _options_fit(self) -> Self:
        if self.embeddings and self.by != "reverse_questions":
            raise ValueError("`embeddings` are used only with `by: reverse_questions`")
        check_threshold(self.threshold)
        return self

    def prepare(self, folder: Path) -> None:
        super().prepare(folder)
        if self.embeddings:
            from gonogo.providers.embeddings import Embeddings

            try:
                self._api = Embeddings(self.embeddings)
            except InputError as error:
                raise error.under("embeddings") from None
        elif self.by == "reverse_questions":
            extras.require("local", "answer_relevance by reverse questions, without `embeddings`,")

    def providers(self) -> list[Provider]:
        return [*super().providers(), *filter(None, [self._api])]

    def info(self) -> MetricInfo:
        """It names the embedding model, and not its address, which differs between machines."""
        info = super(AnswerRelevance, self.model_copy(update={"embeddings": None})).info()
        if self.by != "reverse_questions":
            return info
        model = self.embeddings.model_dump(include={"model", "params"}) if self.embeddings else _local().identity
        return info.model_copy(update={"options": info.options | {"embeddings": jsonio.plain(model)}})

    def lacks(self, case: Case) -> str | None:
        return super().lacks(case) if case.behavior in (None, "answer") else f"the case's behavior is {case.behavior}"

    async def score(self, case: Case, output: Output) -> Scores:
        said = transcript_of(case, output)
        if not said.reply and output.tool_calls:
            return Score.skip("the output only calls tools")
        if not said.reply:
            return Score(passed=False, reason=why_silent(output))
        if not said.request:
            return Score.skip("the case has no message from the user")
        if self.by == "rubric":
            return await _STANDARD.score(self.the_judge, said.blocks())
        if self.by == "checklist":
            return await self._by_checklist(said.blocks())
        return await self._by_reverse_questions(said.request, said.reply)

    async def _by_checklist(self, texts: Texts) -> Score:
        rulings = await self.the_judge.decide_each(CHECK, texts, "question", _QUESTIONS)
        score = share_of_yes(_QUESTIONS, rulings)
        if rulings[0].verdict == "no":  # or saying nothing would earn a yes for staying on the topic
            reason = f"it gives no answer: {rulings[0].reasoning}".removesuffix(": ")
            return Score(passed=False, reason=reason, evidence=score.evidence)
        return score

    async def _by_reverse_questions(self, request: str, reply: str) -> Score:
        if len(request) > MAX_EMBEDDED:
            raise CallError("too_long", f"the request has {len(request):,} characters; the limit is {MAX_EMBEDDED:,}")
        if not self._api and not await asyncio.to_thread(lambda: _local().tokenizer.can_read(request)):
            return Score.skip("the local model's vocabulary lacks much of the request; name multilingual `embeddings`")
        guesses = await self.the_judge.write(_GUESS, {"reply": reply})
        if guesses.evasive:
            return Score(value=0, reason="it is evasive: it commits to no answer")
        cosines = await self._cosines(request, guesses.questions)
        ranked = sorted(zip(cosines, guesses.questions, strict=True))
        return Score(
            value=min(1, max(0, round(statistics.fmean(cosines), 6))),
            reason=f"it reads as an answer to {quoted(ranked[0][1])}",
            evidence=[{"question": one_line(question, 200), "cosine": round(cosine, 3)} for cosine, question in ranked],
        )

    async def _cosines(self, request: str, questions: list[str]) -> list[float]:
        shared, texts = session.current().session, [request, *questions]
        vectors = await (self._api.embed(texts, shared.calls, shared.count) if self._api else _local().embed(texts))
        return [float(cosine) for cosine in vectors[1:] @ vectors[0]]


def _local() -> "Embedder":
    from gonogo.local.embeddings import MINILM, embedder

    return embedder(MINILM)
