import math

import pytest

from tests.support.building import score


def uncertainty(*tokens, text="x"):
    return score("token_uncertainty", {"text": text, "logprobs": [{"token": t, "logprob": p} for t, p in tokens]})


def test_the_least_certain_words_are_shown_whole():
    found = uncertainty(("In", 0), (" 19", 0), ("87", math.log(1 / 16)), (".", 0))
    assert found.value == pytest.approx(0.5)
    assert found.evidence["spans"] == [{"text": "1987", "token": 2, "probability": 0.0625}]


def test_one_unlisted_token_does_not_drown_the_rest():
    assert 0.1 < uncertainty(*[(" a", 0)] * 99, (" b", -9999)).value < 0.2


def test_reasoning_is_left_out():
    assert uncertainty(("<think>", 0), ("hm", -5), ("</think>", 0), ("\n", -1), ("x", 0)).value == 0


def test_no_number_without_usable_logprobs():
    assert [each.status for each in (uncertainty(), uncertainty(("x", 0), text=""))] == ["skipped"] * 2
    assert uncertainty(("x", 0.9)).status == "error"
