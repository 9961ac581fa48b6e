import pytest
from hypothesis import given
from hypothesis import strategies as st

from gonogo.text.claims import is_fragment, last_question, split_claims
from tests.support.odd_text import PIECES


@pytest.mark.parametrize(
    "text",
    [
        "",
        "...",
        "I have no record of that.",
        "I'm sorry, I don't know.",
        "The provided passages do not mention shipping.",
        "Unable to answer based on given passages.",
        "I can't help with that.",
        "Hello! How can I help you today?",
        "Could you tell me which order you mean?",
        "## Returns",
        "Let me know if you have any other questions.",
        "```python\nprint(30)\n```",
        "<think>It is 30 days.</think>",
        "Yes.",
    ],
)
def test_what_asserts_nothing_has_no_claims(text):
    assert split_claims(text) == []


@pytest.mark.parametrize(
    ("text", "claims"),
    [
        ("Paris", ["Paris"]),
        ("30 days", ["30 days"]),
        ("30", ["30"]),
        ("42.", ["42."]),
        ("-5", ["-5"]),
        ("**Paris**", ["Paris"]),
        ("The answer is: Paris.", ["Paris."]),
        ("Hi! According to the passage, it takes **30 days** [1]. Hope this helps!", ["it takes 30 days."]),
        ("Here is a summary in 50 words:\n\nSales rose. Costs fell.", ["Sales rose.", "Costs fell."]),
        ("Good news! I can confirm that it shipped. Have a great day!", ["it shipped."]),
        ("Sales rose. Sales rose.", ["Sales rose."]),
        (
            "# Plans\n1. Basic is free (Passage 2).\n2. See [the list](http://a.io).",
            ["Basic is free.", "See the list."],
        ),
        ("Symptoms include:\n- fever\n- a cough", ["Symptoms include: fever", "Symptoms include: a cough"]),
        (
            "It has two parts:\n\t+ a lid\n\t+ a box\n\t+ a key",
            [f"It has two parts: a {x}" for x in ("lid", "box", "key")],
        ),
        ('```json\n{"answer": "Paris", "confidence": 0.9}\n```\nIt is big.', ["Paris", "It is big."]),
        ("**Refunds**\n\n**90 days**\n\nAsk at the desk.", ["90 days", "Ask at the desk."]),
        ("Here are the plans:\n\nPlan,Price,Days\nPlus,$12,5", ["Plan Plus: Price: $12", "Plan Plus: Days: 5"]),
        ('{"days": 30, "free": false}', ["days: 30", "free: no"]),
        ("| Plan | Price |\n|--|--|\n| Plus | $12 |", ["Plan Plus: Price: $12"]),
        ("Tiene 30 días. 礼品卡不能退款。", ["Tiene 30 días.", "礼品卡不能退款。"]),
    ],
)
def test_claims_come_without_their_wrapping(text, claims):
    assert split_claims(text) == claims


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("Sorry, refunds take ninety days.", "ninety days"),
        ("I'm not sure, but it takes 90 days.", "90 days"),
        ("I don't know the fee but returns are free.", "returns are free"),
        ("The passages do not give a date, so it must have opened in spring.", "in spring"),
        ("I'm sorry that your order was cancelled.", "was cancelled"),
        ("Unfortunately we cannot refund gift cards.", "gift cards"),
        ("I can't refund gift cards because they expire after a week.", "after a week"),
        ("If you have a receipt, you get cash back.", "receipt"),
        ("It seems that the shop has closed.", "has closed"),
        ("Our materials do not contain latex.", "latex"),
        ("Feel free to return it within 90 days.", "90 days"),
        ("Every plan comes with a free laptop:\n- Basic is for one person at home.", "free laptop"),
    ],
)
def test_manners_and_layout_do_not_hide_a_claim(text, kept):
    assert kept in " ".join(split_claims(text))


def test_yes_or_no_is_a_claim_when_it_answers_the_question():
    assert split_claims("No.", "Are dogs allowed?") == ["No."]
    assert split_claims("Yes. They must be leashed.", "Are dogs allowed?") == ["Yes.", "They must be leashed."]
    assert split_claims("Yes! It costs $5.", "Can you tell me the price?") == ["It costs $5."]


def test_the_question_is_the_last_one_asked():
    assert last_question("Hi. Is it open? What does it cost? Thanks.") == "What does it cost?"
    assert last_question("who wrote Emma") == "who wrote Emma?"
    assert last_question("Summarise this.") == ""


def test_a_fragment_has_no_verb_of_its_own():
    assert all(map(is_fragment, ["Paris", "It is Paris.", "Within 30 days", "May 5", "No."]))
    assert not any(map(is_fragment, ["Refunds are free.", "The shop opens at nine every day."]))


@given(st.lists(st.sampled_from([*PIECES, "Sorry, ", "Yes. ", "x:\n", "- ", "a|b\n"]), max_size=30).map("".join))
def test_any_text_gives_distinct_claims_that_say_something(text):
    claims = split_claims(text, text)
    assert len(set(claims)) == len(claims)
    assert all(claim.strip() for claim in claims)
