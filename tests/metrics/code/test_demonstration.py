import pytest

from gonogo.metrics.code.demonstration import without_demonstration
from gonogo.text.code_in_text import parse

FUNCTION = "def f(xs):\n    result = TABLE[xs]\n    return result\n"


def left_of(below):
    code = FUNCTION + below
    left = without_demonstration(code, parse(code), ["f"], ["ANSWER"])
    assert left.count("\n") == code.count("\n")
    return left.removeprefix(FUNCTION).strip()


@pytest.mark.parametrize(
    ("below", "left"),
    [
        ("print(f(\n    1))", ""),
        ("xs = input().split()\nresult = f(xs)\nprint(result)", ""),
        ("for case in [1, 2]:\n    assert f(case)", ""),
        ("def main():\n    f(1)\nmain()", "def main():\n    f(1)"),
        ("import doctest\ndoctest.testmod()", "import doctest"),
    ],
)
def test_trying_it_out_is_left_out(below, left):
    assert left_of(below) == left


@pytest.mark.parametrize(
    "below",
    [
        "f = cache(f)",
        "first = f(0)\nTABLE = [first]",
        "for n in range(9):\n    TABLE.append(f(n))",
        "TABLE[1] = f(0)",
        "TABLE = [1]\ndef fill():\n    TABLE.append(f(0))\nfill()",
        "ANSWER = f(1)",
        "x = f(1)\nif x:\n    import os",
        "TABLE = []; print(f(1))",
        "exit(0)",
        "while True: pass",
    ],
)
def test_all_else_stays(below):
    assert left_of(below) == below
