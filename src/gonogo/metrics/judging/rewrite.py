"""Is the query that went to the retriever a faithful stand-in for what the user asked?"""

from typing import ClassVar

from gonogo.core import jsonio
from gonogo.core.case import Case
from gonogo.core.output import Output
from gonogo.core.score import Scale, Score
from gonogo.judges.question import Question, unsure
from gonogo.metrics.base import Metric, Scores
from gonogo.metrics.judged import Judged
from gonogo.metrics.judging import transcript
from gonogo.text.printable import one_line

_CHECK = Question(
    "An assistant turned a user's message into a query for a search engine, which sees the query and nothing else. "
    f"You check that query, which is in the query block. {transcript.ABOUT_THE_TURNS}\n\n"
    "Answer each question block by itself. A query may be bare keywords, in another language, or the request "
    "unchanged: none of that is a fault. Do not try to answer the query. In your reasoning, name the words that were "
    "lost, left unclear or added.",
    {"yes": "the answer to the question is yes", "no": "the answer is no, or only in part"},
    guiding=["question"],
)
_PARTS = {
    "intent": (
        "Does the query seek what the user wants to know in the request, keeping every name, number, date, negation "
        "and condition that matters, including those from earlier turns that still apply?",
        "loses the intent",
    ),
    "standalone": (
        "Can the query be understood without the conversation, with words such as 'it', 'that one' and 'what about' "
        "replaced by what they stand for?",
        "does not stand alone",
    ),
    "nothing_invented": (
        "Is the query free of names, facts, conditions and guessed answers that the conversation does not give? "
        "Synonyms, corrected spelling and abbreviations written out are not inventions.",
        "invents something",
    ),
}


class QueryRewrite(Judged, Metric):
    """1 if a judge finds that the output's `query` keeps the user's intent, stands alone and invents nothing."""

    version = f"1+{transcript.VERSION}+{_CHECK.version}+{jsonio.digest(_PARTS)[:8]}"
    needs = ("input|turns",)
    parts: ClassVar = dict.fromkeys(["", *_PARTS], Scale())
    misleads = (
        "A faithful query may still retrieve badly, which `retrieval` measures. A query that is a guessed answer on "
        "purpose, as in HyDE, counts as invented. In a conversation only the last turn's query is judged."
    )

    async def score(self, case: Case, output: Output) -> Scores:
        if output.query is None:
            return Score.skip("the output has no query")
        if not any(map(str.isalnum, output.query)):
            return self.failed(case, "the query is empty")
        said = transcript.transcript_of(case, output)
        if not said.request:
            return Score.skip("the case has no message from the user")
        turns = list(said.before)
        while turns[-1].role != "user":  # what the search found must not vouch for the query
            turns.pop()
        texts = transcript.Transcript(turns, "").history() | {"query": output.query}
        rulings = await self.the_judge.decide_each(_CHECK, texts, "question", [asked for asked, _ in _PARTS.values()])
        by_part = dict(zip(_PARTS, rulings, strict=True))
        evidence = {"query": one_line(output.query)}
        faults = [f"{_PARTS[part][1]} ({each.reasoning})" for part, each in by_part.items() if each.verdict == "no"]
        if faults:
            own = Score(passed=False, reason=f"the query {'; '.join(faults).replace(' ()', '')}", evidence=evidence)
        elif doubt := next((each for each in rulings if each.unsure), None):
            own = unsure(doubt.reasoning, evidence)
        else:
            own = Score(
                passed=True, reason="the query keeps the intent, stands alone and invents nothing", evidence=evidence
            )
        return {"": own} | {part: each.score(each.verdict == "yes") for part, each in by_part.items()}
