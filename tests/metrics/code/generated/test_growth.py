import pytest

from tests.support.building import scores

pytestmark = pytest.mark.usefixtures("sandbox")

LISTS = {"entry_point": "f", "tests": [{"args": [[3, 1, 2]], "expected": 0}]}
NUMBERS = {"entry_point": "f", "tests": [{"args": [5], "expected": 5}]}
HIDDEN_SQUARE = "seen = []\n    for x in xs:\n        if x not in seen: seen.append(x)"


def grown(body, case=LISTS, **options):
    found = scores({"code_growth": options}, f"def f(xs):\n    {body}", **case)
    return found["code_growth"], found["code_growth.time"].value, found["code_growth.space"].value


@pytest.mark.parametrize(
    ("body", "time", "space"),
    [
        ("return xs[0]", 0, 0),
        ("return sum(map(abs, xs))", 1, 0),
        ("import statistics; return statistics.median(xs)", 1, 1),
        ("return sorted(xs)", 1.1, 1),
        (HIDDEN_SQUARE, 2, 1),
        ("while xs: xs.pop(0)", 2, 0),
        ("while xs: xs.pop()", 1, 0),
        ("return [a + b for a in xs for b in xs]", 2, 2),
        ("return any(a + b + c < 0 for a in xs for b in xs for c in xs)", 3, 0),
    ],
)
def test_textbook_orders(body, time, space):
    own, *exponents = grown(body)
    assert exponents == pytest.approx([time, space], abs=0.3) and own.status == "skipped"


def test_against_a_bound_or_the_reference():
    assert grown("return sorted(xs)", time="n log n")[0].passed
    assert grown("return sorted(xs)", space="1")[0].passed is False
    case = LISTS | {"reference": "def f(xs):\n    return list(dict.fromkeys(xs))"}
    assert grown("return sorted(set(xs))", case)[0].passed
    slow = grown(HIDDEN_SQUARE, case)
    assert slow[0].passed is False and "the reference's as n^1.0" in slow[0].reason
    assert slow == grown(HIDDEN_SQUARE, case)
    assert grown("return xs and f(xs - 1)", NUMBERS)[1:] == pytest.approx((1, 1), abs=0.1)
    assert grown("return xs if xs < 2 else f(xs - 1) + f(xs - 2)", NUMBERS, time="n^3")[0].passed is False


def test_code_that_does_not_run_is_not_quick():
    for body in (
        "raise ValueError",
        "return (",
        "while True: pass",
        "assert len(xs) < 9",
        "import sys; sys.settrace(None)",
    ):
        own, time, _ = grown(body, time="n")
        assert not own.passed and time is None, body


def test_an_import_within_the_function_is_not_its_work():
    assert grown("import email.parser, argparse, http.cookiejar; return sum(xs)")[1] == pytest.approx(1, abs=0.1)
