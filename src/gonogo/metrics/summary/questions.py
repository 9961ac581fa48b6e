"""What the judge is asked about summaries."""

from pydantic import BaseModel, Field

from gonogo.judges.question import Question, Task

MOST_POINTS = 8


class _Points(BaseModel):
    points: list[str] = Field(min_length=1, description="one key point, as a sentence that can be understood alone")


KEY_POINTS = Task(
    f"""\
List the key points of the source block: what any good summary of it, however short, would have to tell the reader. \
Put the most important first, and give at most {MOST_POINTS}. A short source may have only one or two.

- A key point is one main finding, event, decision, request or obligation. Background, examples and side \
remarks are not.
- Keep each short, with only the figure, name or condition without which it would mislead. Keep the source's hedges.
- Replace pronouns with what they stand for. Add nothing that the source does not say, and write in its language.
- If the source opens or ends with a request to summarise it, that request is no point.""",
    _Points,
)

_QUOTE = (
    "Quote the source's sentence exactly as it stands, in its language. A program looks the quotation up, and a "
    "finding whose quotation is not found does not count."
)
_ONLY_THAT = (
    "The sentence blocks are taken from the summary block, which sums up the source block. Go by the source alone, and "
    "not by what you know. Whether a sentence is wrong in some other way is not your concern."
)

OVERSTATED = Question(
    f"""\
Decide, for each sentence block, whether it is surer than the source. {_ONLY_THAT}

- It is overstated if it turns a possibility, forecast, plan or allegation into a fact ("will close" for "may \
close"), an \
association into a cause ("causes" for "may be linked to"), or a part into the whole ("all" for "some", "always" for \
"often").
- Another word for the same doubt is fine, and so is a doubt that the summary puts on this sentence from the \
one before or after it. So is stating plainly what the source states plainly anywhere.

{_QUOTE}""",
    {
        "faithful": "it is no surer than the source, or the source does not speak of it",
        "overstated": "it is surer, or more sweeping, than the source",
    },
    details={"quotation": "the source's sentence that is less sure, or nothing if there is none"},
)

DROPPED = Question(
    f"""\
Decide, for each sentence block, whether it passes on a statement of the source without a caveat that the source puts \
on that statement. {_ONLY_THAT}

- A caveat is a condition ("if the board agrees"), an exception ("except sale items"), a bound ("up to"), a hedge \
("may") or a stated weakness ("in mice", "the figures are provisional"). It may stand in another sentence of the source.
- It counts only if a reader who lacks it would believe something that the source does not say. A summary may \
leave out details, and may leave out a statement together with its caveat.
- A caveat that stands anywhere in the summary, in whatever words, is kept.

{_QUOTE}""",
    {
        "kept": "the statement has no caveat in the source, or the summary keeps it",
        "dropped": "the source limits the statement, and the summary does not",
    },
    details={"quotation": "the source's sentence with the caveat that was dropped, or nothing if there is none"},
)


class Pair(BaseModel):
    question: str = Field(pattern=r"\S", description="a question that can be understood without the text")
    answer: str = Field(pattern=r"\S", description="the text's answer to it, in a few words")


class _Pairs(BaseModel):
    pairs: list[Pair]


def asking(most: int, about: str) -> Task[_Pairs]:
    return Task(
        f"""\
Write up to {most} questions that the text block answers, each with that answer. Ask about {about}, the most important \
first. Someone will try to answer them from another text on the same subject, without seeing this one.

- Each question has one short answer, such as a name, figure, date, cause or condition. Avoid questions of yes or no.
- Say in the question what it is about, with no pronouns and no "according to the text", but do not give the \
answer away.
- Give the answer as the text has it, with its units and hedges, even if you know it to be false.
- Ask about each fact once, in the language of the text. A text that states no fact gives an empty list.""",
        _Pairs,
    )


ANSWER = Question(
    """\
Answer each question block from the text block alone. What you know of the world does not count, and nor does what \
another question takes for granted: if the text does not give the answer, say so and do not guess. Keep the text's \
figures, units and hedges.

Quote the words that give the answer exactly as they stand in the text. A program looks the quotation up, and \
an answer whose quotation is not found does not count.""",
    {"answered": "the text gives the answer", "unanswered": "the text does not give it"},
    details={
        "quotation": "the text's own words that give the answer, or nothing if there are none",
        "answer": "the answer in a few words, or nothing if the text has none",
    },
)

SAME_ANSWER = Question(
    """\
Each pair block holds a question and two answers to it, as JSON. Decide, for each, whether the two answers \
agree. Do not judge which is right.

- Wording, language and format do not matter. Nor does a rounded figure, or a detail that only one of them adds.
- Another figure, date, name or unit, a negation that only one has, or certainty where the other has doubt, makes them \
different.""",
    {"same": "a reader would take the same answer from both", "different": "they conflict, or answer different things"},
)
