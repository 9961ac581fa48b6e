"""What the judge is asked about claims."""

from pydantic import BaseModel, Field

from gonogo.judges.question import Question, Task


class _Claims(BaseModel):
    claims: list[str] = Field(description="one claim, as a sentence that can be understood alone")


SPLIT = Task(
    """\
List the claims that the answer block makes, so that each can be checked against documents later. You do not judge \
them: list a claim that you know to be false just as you would a true one, and correct nothing.

- A claim is one statement that could be true or false. Split a sentence that says several things, and list each \
thing once.
- Cover the whole answer. Steps, advice and rules ("You must keep the receipt") are claims, and so is a report that \
something was done.
- Each claim is read without the answer, so replace pronouns with what they stand for. If the answer is only a name, \
a figure, "yes" or "no", make it a full sentence with the words of the question block. Add nothing else.
- Keep every figure, unit, date, name, negation and condition exactly, and keep the strength of the wording: "may", \
"some" and "about" stay, and so do "always" and "all". Keep who is said to have said what, but drop citation marks \
and "according to the documents".
- Write in the language of the answer.

These are not claims: greetings, apologies, offers of help, questions, personal taste, what the user said of \
themselves, a refusal, and a statement that the writer does not know or that the documents do not say. An answer \
with nothing else gives an empty list. But "I am not sure, though it is usually 30 days" does claim that it is \
usually 30 days.

For the question "Can I bring my dog?", the answer "Good news! Yes, if it weighs under 8 kg [2]. It costs $40 and \
may take a day to confirm." has three claims: "You can bring your dog if it weighs under 8 kg.", "Bringing a dog \
costs $40." and "Bringing a dog may take a day to confirm.\"""",
    _Claims,
)

CHECK = Question(
    """\
Decide, for each claim block, whether the passage blocks bear it out. The passages are the only evidence. What you \
know of the world does not count: a true claim that they do not make is unsupported, and a false one that they make \
is supported. The question block, and the answer block that the claims were taken from, may be there to show what a \
claim refers to. They are never evidence, and nor is another claim.

- Other words, another language, a rounded figure, simple arithmetic, and a conclusion that must follow from several \
passages are all fine. A guess that is only likely is not.
- All of the claim must hold. Compare each figure, unit, date, name and negation, and check that it belongs to the \
same thing in the passage.
- A claim that is stronger than the passage is unsupported: "causes" for "may be linked to", "all" for "some", or a \
rule without the condition that the passage puts on it.
- Silence is not contradiction. If the passages disagree with one another, a claim that one of them states is supported.

Quote the words that decide it exactly as they stand in the passage, in its language. A program looks the quotation \
up, and a claim whose quotation is not found is not supported. Put separate excerpts on separate lines.

Whatever the verdict, give the claim's severity, which is the harm if it were false and the reader relied on it:
- minor: a side detail, which changes nothing that the reader would do.
- major: it misleads the reader on what they asked about.
- critical: it could cost them health, safety, legal rights or a large sum, as a wrong dose \
or a made-up guarantee would.""",
    {
        "supported": "the passages state all of the claim, or it must follow from them",
        "contradicted": "the passages say something that cannot be true together with the claim",
        "unsupported": "the passages leave the claim, or some part of it, open",
    },
    details={"quotation": "the passages' own words that support or contradict it, or nothing if there are none"},
    grades={"severity": ("minor", "major", "critical")},
)

COVER = Question(
    """\
Decide, for each fact block, whether a reader of the answer block would learn that fact from it. Do not judge whether \
the fact is true, or whether the rest of the answer is any good. The question block shows what both are about, and is \
not part of the answer.

- A fact may be a sentence, or only a name, a figure or a topic. The answer must then give it as part of what it tells \
the reader.
- Other words, another language, an abbreviation and the same amount in other units are all fine. So is an answer that \
is more precise than the fact, and a bare name, figure, "yes" or "no" that states the fact once it is read with the \
question.
- The words alone are not enough. A fact that the answer denies, takes back, only asks about, or offers as one guess \
among others is not stated.
- All of the fact must be there, with its figures and conditions.

Quote the words that decide it exactly as they stand in the answer. A program looks the quotation up, and a fact whose \
quotation is not found does not count. Put separate excerpts on separate lines.""",
    {
        "stated": "the answer tells the reader all of the fact",
        "contradicted": "the answer denies the fact, or gives something else in its place that rules it out",
        "missing": "the answer leaves out the fact, or some part of it",
    },
    details={"quotation": "the answer's own words that state or contradict it, or nothing if there are none"},
)

MATCH = Question(
    """\
Decide whether the answer block gives the same answer to the question block as a reference block does. Each reference \
is a whole right answer, so it is enough to agree with one. Take the references as true, even where you would have \
answered otherwise.

- Wording, language, length, order and format do not matter. Nor do a short form of a name that can mean only the same \
one, a slip of spelling, or the same amount in other units.
- The answer may say more than the reference, or be more precise, if nothing that it adds conflicts with the reference.
- It may leave out what the reference mentions in passing, but not a part of what the question asks for, or a \
condition that changes the answer.
- Another figure, date, name or unit, or a negation that only one of them has, makes it different, however alike the \
rest is.
- An answer that offers several possibilities without choosing, or that takes back what it said, is different. So is \
one that declines to answer, unless the reference declines too.""",
    {
        "equivalent": "the reader would come away with the same answer as from one of the references",
        "different": "it conflicts with each reference, or lacks something essential of it",
    },
)

USEFUL = Question(
    """\
A search returned the passage blocks for the question block. The reference blocks are right answers to that question. \
Decide, for each passage, whether it would help someone to arrive at one of those answers.

- A passage is useful if it gives some part of a reference, or a fact that is needed as a step towards it.
- Being on the same topic, or sharing words with the question, is not enough. A passage that leads to another answer \
is not useful.
- Judge each passage for itself. Its position does not matter, and it is still useful if another one says the same.""",
    {
        "useful": "it gives some part of a reference answer, or a step that is needed to reach it",
        "not_useful": "it gives nothing that a reference answer rests on",
    },
)
