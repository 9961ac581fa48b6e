import asyncio

import numpy as np
import pytest

from gonogo.local.faithfulness import DEFAULT_MODEL, self_contradictions
from gonogo.local.faithfulness.consistency import MAX_PAIRS, contradictions_by
from gonogo.local.nli import nli
from tests.support.local_models import real


def clashes(*claims):
    real(nli, DEFAULT_MODEL)
    return [(each.first, each.second) for each in asyncio.run(self_contradictions(claims))]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("You can get a refund.", "You cannot get a refund."),
        ("Refunds take 5 days.", "Refunds take 30 days."),
        ("You have 30 days to return an item.", "You can return items within 90 days."),
        ("The store is open on Sunday.", "The store is closed on Sunday."),
        ("Revenue rose in March.", "Revenue fell in March."),
        ("The bridge was built in 1932.", "The bridge was built in 1957."),
    ],
)
def test_one_statement_with_one_change(first, second):
    assert clashes(first, "We are based in Oslo.", second) == [(0, 2)]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Standard shipping takes 5 days.", "Express shipping takes 2 days."),
        ("The Basic plan costs $5.", "The Plus plan costs $12."),
        ("You can get a refund.", "You cannot get a refund on gift cards."),
        ("You can return shoes.", "You cannot return shoes after 30 days."),
        ("The store is open on Monday.", "The store is open on Tuesday."),
        ("Bake for 30 minutes.", "Bake for 10 minutes."),
        ("Symptoms include: fever", "Symptoms include: chills"),
        ("Revenue rose in 2020.", "Revenue fell in 2021."),
    ],
)
def test_parallels_exceptions_and_steps_are_no_contradictions(first, second):
    assert clashes(first, second) == []


def test_the_cost_is_bounded():
    class Counting:
        max_tokens, count_tokens, asked = 500, staticmethod(len), 0

        async def judge(self, pairs):
            self.asked += len(pairs)
            return np.array([(0, 0, 1)] * len(pairs))

    model = Counting()
    found = asyncio.run(contradictions_by(model, [f"Refunds take {days} days." for days in range(2, 100)]))
    assert (len(found), model.asked) == (MAX_PAIRS, 2 * MAX_PAIRS)
