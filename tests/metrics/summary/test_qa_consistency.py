import json
import re

from tests.support.building import scores
from tests.support.claims import numbered
from tests.support.judges import Judge, blocks_in

SOURCE = "The price is 40 euros. The colour is red. The size is large. The maker is unknown."


def reader(same="different", **answering):
    """It asks for each "The X is Y" of a text, and answers from such a sentence."""

    def respond(blocks, schema):
        facts = dict(re.findall(r"The (\w+) is ([^.]+)", blocks.get("text", "")))
        if "pairs" in schema["properties"]:
            return json.dumps({"pairs": [{"question": f"{key}?", "answer": value} for key, value in facts.items()]})
        if pairs := numbered(blocks, "pair"):
            return {name: {"reasoning": "", "verdict": same} for name in pairs}
        found = {name: facts.get(asked[:-1], "") for name, asked in numbered(blocks, "question").items()}
        return {
            name: {"reasoning": "", "quotation": got, "answer": got, "verdict": "answered" if got else "unanswered"}
            | answering
            for name, got in found.items()
        }

    return Judge(respond)


def both(summary, judge, **options):
    return tuple(scores({"qa_consistency": options}, summary, judge=judge, input=SOURCE).values())


def test_consistency_and_coverage_in_five_calls_that_each_see_one_text():
    summary = "The price is 90 euros. The colour is red. The smell is sweet."
    consistency, coverage = both(summary, judge := reader())
    assert (consistency.value, coverage.value, len(judge.calls)) == (1 / 3, 1 / 4, 5)
    assert 'the summary says "90 euros", and the source says "40 euros"' in consistency.reason
    assert [each["outcome"] for each in consistency.evidence] == ["different", "same", "unanswered"]
    for call in judge.calls:
        if "question_1" in (blocks := blocks_in(call)):
            unseen = "90 euros" if blocks["text"] == SOURCE else "40 euros"
            assert unseen not in json.dumps(call)


def test_answers_in_the_same_words_need_no_comparing():
    consistency, coverage = both("The price is 40 Euros.", judge := reader(), questions=2)
    assert (consistency.passed, coverage.value, len(judge.calls)) == (True, 0.5, 4)


def test_the_judge_decides_about_other_words():
    assert both("The colour is scarlet.", reader(same="same"))[0].value == 1
    assert both("The colour is scarlet.", reader(same="unsure"))[0].kind == "unsure"


def test_an_answer_that_is_not_from_the_text_does_not_count():
    knowing = reader(verdict="answered", answer="sweet", quotation="The smell is sweet")
    assert both("The smell is sweet.", knowing)[0].value == 0


def test_no_question_is_no_score_and_no_summary_covers_nothing():
    assert both("Prices rose sharply.", reader())[0].kind == "unsure"
    consistency, coverage = both("", judge := reader())
    assert (consistency.status, coverage.value, judge.calls) == ("skipped", 0, [])
