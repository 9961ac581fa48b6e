import pytest
from hypothesis import given
from hypothesis import strategies as st

import gonogo
from gonogo.metrics.judging.formatting import without_formatting
from tests.support.judges import Judge, blocks_in, saying


def compared(old, new, judge, **options):
    baseline = gonogo.score([{"id": "a", "input": "q", "output": old}], ["length"])
    metrics = [{"preference": {"judge": judge, **options}}]
    return next(
        gonogo.score([{"id": "a", "input": "q", "output": new}], metrics, baseline=baseline).run.results()
    ).scores


def values(found):
    return [found[f"preference{part}"].value for part in ("", ".wins", ".losses", ".ties", ".flips")]


def likes_good():
    return Judge(lambda blocks, schema: {"verdict": "first" if blocks["first_reply"] == "good" else "second"})


def test_only_a_win_in_both_orders_counts():
    assert values(compared("bad", "good", likes_good())) == [1, 1, 0, 0, 0]
    assert values(compared("good", "bad", likes_good())) == [0, 0, 1, 0, 0]
    assert values(compared("a", "b", saying({"verdict": "first"}))) == [0.5, 0, 0, 1, 1]
    assert values(compared("a", "b", saying({"verdict": "second"}, {"verdict": "tie"}))) == [0.5, 0, 0, 1, 1]
    assert compared("a", "b", saying({"verdict": "second"}, {"verdict": "unsure"}))["preference"].kind == "unsure"


@pytest.mark.parametrize(
    ("old", "new", "value"), [("a", "a", 0.5), ("a", "## **a**", 0.5), ("a", "", 0), ("", "", 0), ("", "a", None)]
)
def test_what_needs_no_call(old, new, value):
    judge = Judge()
    assert (compared(old, new, judge, strip_formatting=True)["preference"].value, judge.calls) == (value, [])


def test_conversations_that_differ_only_early_are_compared():
    def chat(opening):
        said = [("user", "q"), ("assistant", opening), ("user", "thanks"), ("assistant", "bye")]
        return {"turns": [{"role": role, "content": text} for role, text in said]}

    judge = Judge()
    compared(chat("old"), chat("new"), judge, criterion="Kinder")
    blocks = blocks_in(judge.calls[0])
    names = ("turn_1_user", "first_turn_2_reply", "second_turn_2_reply", "second_reply", "criterion")
    assert [blocks[name] for name in names] == ["q", "old", "new", "bye", "Kinder"]


def test_formatting_goes_and_meaning_stays():
    text = "# Title\n\n- **Bold** `a*b*`\n---\n2*3*4 __init__ -5\n```py\n# *kept*\n```\n1. [a](https://example.com)"
    assert without_formatting(text) == "Title\nBold a*b*\n2*3*4 __init__ -5\n# *kept*\n1. a (https://example.com)"


@given(st.text("ab1 *_#>-|[]()\n", max_size=60))
def test_no_letter_or_digit_is_lost(text):
    assert list(filter(str.isalnum, without_formatting(text))) == list(filter(str.isalnum, text))
