import pytest

import gonogo
from tests.support.judges import Judge

RUBRIC = [{"rubric": {"criterion": "Is it good?"}}]


def by_first_word(blocks, schema):
    """The output's first word is its verdict."""
    word = blocks["reply"].split()[0]
    return "Looks fine to me" if word == "garble" else {"verdict": word}


def scored(outputs, metrics=RUBRIC, **settings):
    rows = [{"id": number, "input": "q", "output": output} for number, output in enumerate(outputs)]
    return gonogo.score(rows, metrics, judge=Judge(by_first_word), **settings)


@pytest.mark.parametrize(
    ("before", "after", "verdict"),
    [
        (["unsure"] * 8 + ["pass"] * 32, ["pass"] * 8 + ["unsure"] * 8 + ["pass"] * 24, "unsure"),
        (["unsure"] * 8 + ["pass"] * 32, ["fail"] * 8 + ["pass too"] * 32, "unsure"),
        (["unsure"] * 35 + ["pass"] * 5, ["unsure again"] * 35 + ["pass"] * 5, "unsure"),
        (["unsure"] * 8 + ["pass"] * 32, ["unsure again"] * 8 + ["pass too"] * 32, "unsure"),
        (["pass"] * 10, ["garble"] + ["pass"] * 9, "unsure"),
        (["fail"] * 40, ["fail again"] * 40, "unsure"),
        # None of these could hide a drop beyond the tolerance.
        (["fail"] * 40, ["fail"] * 40, "go"),
        (["unsure"] * 35 + ["pass"] * 5, ["unsure"] * 35 + ["pass"] * 5, "go"),
        (["unsure"] * 8 + ["pass"] * 32, ["pass too"] * 40, "go"),
        (["pass"] * 40, ["unsure"] + ["pass too"] * 39, "go"),
    ],
)
def test_what_the_judge_leaves_open_cannot_hide_a_drop(before, after, verdict):
    assert scored(after, baseline=scored(before), tolerance=0.15).verdict == verdict


def test_a_few_abstentions_do_not_count_as_the_same_outputs():
    def faithfulness(outputs, **settings):
        rows = [{"id": n, "input": "q", "context": ["It is free."], "output": each} for n, each in enumerate(outputs)]
        verifier = {"verifier": lambda claims, passages: ["supported"] * len(claims)}
        return gonogo.score(rows, [{"faithfulness": verifier}], **settings)

    baseline = faithfulness(["It is free."] * 10)
    report = faithfulness(["I don't know."] * 2 + ["It is free."] * 8, baseline=baseline)
    assert report.verdict == "unsure" and report.reason.startswith("2 outputs changed")


@pytest.mark.parametrize(
    ("odd", "floor", "verdict"),
    [
        (["garble"], {"min": 1}, "unsure"),
        (["garble"], {"min": 0.9}, "go"),
        (["garble"] * 5, {"min": 1}, "error"),
        (["unsure"] * 4, {"min": 0.85}, "go"),
        ([], {"min": 0.85, "confident": True}, "go"),
        (["unsure"] * 4, {"min": 0.85, "confident": True}, "unsure"),
    ],
)
def test_what_the_judge_leaves_open_cannot_carry_a_floor(odd, floor, verdict):
    report = scored(odd + ["pass"] * 36, gates=[{"floor": {"metric": "rubric", **floor}}])
    assert report.verdict == verdict
    assert ("36 cases, 4 skipped" in report.reason) == ("unsure" in odd)


def test_metrics_that_the_baseline_lacks_are_noted_once():
    more = [{"rubric": {"name": name, "criterion": f"Is it {name}?"}} for name in ("kind", "short")]
    report = scored(["pass"], RUBRIC + more, baseline=scored(["pass"]), gates=[{"regression": {"metric": "rubric"}}])
    (note,) = report.notes
    assert "no kind, short scores" in note and "--judge-url" in note
