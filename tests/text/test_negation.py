import pytest

from gonogo.text.negation import denied_word


@pytest.mark.parametrize(
    ("first", "second", "word"),
    [
        ("You can get a refund.", "You cannot get a refund.", "get"),
        ("The warranty covers water damage.", "The warranty doesn’t cover water damage.", "cover"),
        ("There is a fee.", "There is no fee.", "fee"),
        ("The link expires.", "The link never expires.", "expire"),
    ],
)
def test_a_denial_is_seen_both_ways_round(first, second, word):
    assert denied_word(first, second).startswith(word)
    assert denied_word(second, first).startswith(word)


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("You can't get a refund.", "You cannot get a refund."),
        ("No refund is given.", "A refund is not given."),
        ("Shoes can be returned.", "Shoes can be returned, but socks cannot be returned."),
        ("It covers theft.", "It not only covers theft but also fire."),
        ("They did not reach a deal.", "They failed to reach a deal."),
        ("Refunds are given only with a receipt.", "Refunds are not given without a receipt."),
        ("A receipt is needed for a refund.", "There is no refund if a receipt is needed and lost."),
        ("You get a refund with a receipt.", "You do not get a refund if you have no receipt."),
        ("The shop opens on Sunday.", "Parking is not free."),
        ("", "No."),
    ],
)
def test_other_differences_are_not_denials(claim, source):
    assert denied_word(claim, source) is None
