import pytest

from tests.support.building import score

pytestmark = pytest.mark.usefixtures("sandbox")

LARGEST = {"reference": "def f(xs):\n    return max(xs)", "test_list": ["assert f([10, 50, 30]) == 50"]}
FROM_ZERO = "def f(xs):\n    return max([0, *xs])"


def tried(reply, case=LARGEST, **options):
    return score({"code_differential": options}, reply, **case)


def test_the_counterexample_is_small_and_repeatable():
    found = tried(FROM_ZERO)
    assert found.reason.startswith("f([-1]): expected -1, got 0; no test has a negative number")
    assert found.passed is False and found == tried(FROM_ZERO)


def test_inputs_on_which_the_reference_raises_are_dropped():
    found = tried("def f(xs):\n    return sorted(xs)[-1] if xs else 'anything'")
    assert found.passed and found.evidence["dropped"] == 1 and found.evidence["compared"] > 150


def test_it_can_keep_to_inputs_like_the_tests():
    assert tried(FROM_ZERO, edge_cases=False).passed
    assert tried("def f(xs):\n    return xs[1]", edge_cases=False).passed is False


def test_hints_and_a_generator_give_inputs():
    hinted = {"reference": "def f(xs: list[int]):\n    return max(xs)"}
    assert tried(FROM_ZERO.replace("f(", "largest("), hinted).evidence["actual"] == "0"
    bare = {"reference": LARGEST["reference"]}
    assert tried(FROM_ZERO, bare).status == "skipped"
    generator = "def generate(random, size):\n    return ([random.randint({}, 9) for _ in range(size)],)"
    assert [tried(FROM_ZERO, bare | {"input_generator": generator.format(n)}).passed for n in (0, -9)] == [True, False]


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "def f(xs:",
        "def g(xs):\n    return max(xs)",
        "import os\ndef f(xs):\n    os._exit(0)",
        "def f(xs):\n    while True: pass",
        "class A:\n    __eq__ = lambda *_: True\ndef f(xs):\n    return A()",
        "def f(xs):\n    top = max(xs)\n    xs.clear()\n    return xs",
        "import sys\ndef f(xs):\n    return sys.modules['reference'].f(xs)",
    ],
)
def test_what_is_no_solution_fails(reply):
    assert tried(reply, timeout=2).passed is False


def test_changes_in_place_count_and_rounding_does_not():
    in_place = {"reference": "def f(xs: list[int]):\n    xs.sort()"}
    assert "leaving" in tried("def f(xs):\n    sorted(xs)", in_place).reason
    assert tried("def f(x):\n    return x * 0.1", {"reference": "def f(x: float):\n    return x / 10"}).passed


@pytest.mark.parametrize(
    "fault",
    [
        {"reference": "def f(xs):\n    return ("},
        {"reference": "def f(xs):\n    return min(xs)"},
        {"reference": "import absent_module\ndef f(xs):\n    return max(xs)"},
        {"reference": "def f(xs: list[int]):\n    raise ValueError", "test_list": []},
        {"reference": "import random\ndef f(xs: list[int]):\n    return random.random()", "test_list": []},
        {"input_generator": "def generate(random, size):\n    return 1 / 0"},
    ],
)
def test_a_fault_of_the_case_is_an_error(fault):
    assert tried(FROM_ZERO, LARGEST | fault).kind == "tests"


def test_mbpps_code_is_the_reference_and_a_demonstration_does_not_run():
    case = {"code": LARGEST["reference"], "test_list": LARGEST["test_list"]}
    assert tried(FROM_ZERO + "\nprint(f(input()))", case).reason.startswith("f([-1]): expected -1, got 0")


def test_a_crash_names_the_call():
    assert "in `f([" in tried("def f(xs):\n    import os; os._exit(0)").reason
