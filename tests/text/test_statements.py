import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gonogo.text.statements import LONGEST, statements
from tests.support.odd_text import PIECES


def told(text):
    return [str(each) for each in statements(text)]


def test_a_field_is_told_with_its_keys_and_its_record():
    record = {"name": "Mill Cafe", "perks": {"outdoorSeating": True, "wifi": None}, "tags": ["tea", "cake"]}
    expected = ["name: Mill Cafe", "perks outdoor Seating: yes", "perks wifi: unknown", "tags: tea, cake"]
    for written in (json.dumps(record), json.dumps(record, indent=2), repr(record)):
        assert told(written) == [f"Mill Cafe: {each}" for each in expected]


def test_a_record_may_stand_in_prose_or_be_cut_off():
    text = 'The tool said: {"total": 5} That is all.'
    assert [text[each.start : each.end] for each in statements(text)] == [
        "The tool said:",
        '"total": 5',
        "That is all.",
    ]
    assert told('[{"a": 1}, {"a": 2, ') == ["a: 1", "a: 2"]
    assert told('[{"a": 1}, {"b": "cut of') == ["a: 1", '"b": "cut of']


def test_hours_are_told_on_both_clocks():
    assert told('{"Monday": "9:0-17:30"}') == ["Monday: 9:00 AM to 5:30 PM (17:30)"]


@pytest.mark.parametrize(
    "table",
    [
        "| Plan | Price | Phone |\n|---|--:|---|\n| **Plus** | $12 | ✓ |",
        "Plan,Price,Phone\r\nPlus,$12,true",
        "Plan\tPrice\tPhone\nPlus\t$12\tYes",
        'Plan;Price;Phone\n"Plus";$12;yes',
    ],
)
def test_a_cell_is_told_with_its_row_and_column(table):
    assert told(f"Plans.\n{table}\nMore soon.") == [
        "Plans.",
        "Plan Plus: Price: $12",
        "Plan Plus: Phone: yes",
        "More soon.",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "First, wash it.\nThen, dry it.\nLast, fold it.",
        "Home | About | Shop\nWelcome to us.",
        "It cost 1,200\nIt rose to 1,300\nIt fell to 1,100",
        'He said ["sic" and left] at once.',
        "Anna | 31 | Oslo\nBen | 45 | Rome",
    ],
)
def test_what_only_looks_like_a_table_or_a_record_keeps_every_word(text):
    assert " ".join(told(text)).split() == text.split()


def test_each_sentence_of_a_turn_has_its_speaker():
    assert told("Ana: I paid. It broke.\nAgent: Sorry.") == ["Ana: I paid.", "Ana: It broke.", "Agent: Sorry."]


def test_a_long_sentence_is_cut_between_words():
    text = "word, " * 500
    found = statements(text)
    assert all(len(each.text) <= LONGEST and text[each.start : each.end].strip() == each.text for each in found)
    assert " ".join(each.text for each in found).split() == text.split()


WORDS = st.text("abc", min_size=1, max_size=5)
VALUES = st.recursive(
    WORDS | st.integers(), lambda inner: st.lists(inner) | st.dictionaries(WORDS, inner), max_leaves=8
)


def leaves(value):
    if isinstance(value, dict | list):
        return [leaf for each in (value.values() if isinstance(value, dict) else value) for leaf in leaves(each)]
    return [str(value)]


@given(st.dictionaries(WORDS, VALUES, min_size=1))
def test_no_value_of_a_record_is_lost(record):
    said = " ".join(told(json.dumps(record)))
    assert all(leaf in said for leaf in leaves(record))


@given(st.lists(st.sampled_from([*PIECES, "}", "]", "a|b\n", "a,b,c\n", "null", "Ana: "]), max_size=30).map("".join))
def test_any_text_gives_places_that_are_in_it(text):
    assert all(0 <= each.start <= each.end <= len(text) for each in statements(text))
