import gzip
import json
import socket

import pytest

import gonogo
from gonogo.metrics import build_metric
from gonogo.metrics.code import running
from gonogo.sandbox import Sandbox, backends
from tests.support.building import read_jsonl, score, scores, write, write_jsonl
from tests.support.components import data_folder
from tests.support.sandboxes import ON_LINUX, any_sandbox, sandbox_named

PROMPT = 'def add(a, b):\n    """The sum."""\n'
CHECK = "def check(candidate):\n    assert candidate(1, 2) == 3\n    assert candidate(2, 2) == 4\n"
HUMANEVAL = {"input": PROMPT, "entry_point": "add", "test": CHECK}
MBPP = {"input": "Add two numbers.", "test_list": ["assert add(1, 2) == 3", "assert add(2, 2) == 4"]}
PAIRS = {
    "input": "Add.",
    "entry_point": "add",
    "tests": [{"args": [1, 2], "expected": 3}, {"args": [2, 2], "expected": 4}],
}
STREAMS = {"input": "Add.", "tests": [{"stdin": "1 2\n", "stdout": "3\n"}, {"stdin": "2 2", "stdout": "4"}]}
RIGHT = "def add(a, b):\n    return a + b\n"


@pytest.fixture(autouse=True)
def sandbox(monkeypatch):
    return any_sandbox(monkeypatch)


def tried(reply, case=HUMANEVAL, **options):
    return score({"code_tests": options}, reply, **case)


def outcome(reply, case=HUMANEVAL, **options):
    found = tried(reply, case, **options)
    assert found.status == "scored" and found.passed == (found.evidence["outcome"] == "passed"), found
    return found.evidence["outcome"]


@pytest.mark.parametrize(
    ("case", "test"),
    [(HUMANEVAL, "assert candidate(2, 2) == 4"), (MBPP, "assert add(2, 2) == 4"), (PAIRS, "add(2, 2)")],
)
def test_a_wrong_answer_shows_the_test_and_both_values(case, test):
    assert tried(RIGHT, case).passed
    wrong = "def add(a, b):\n    return 3"
    found = tried(wrong, case)
    assert found.evidence == {"outcome": "wrong_answer", "test": test, "expected": "4", "actual": "3", "code": wrong}
    assert found.reason == f"wrong answer: expected 4, got 3, in `{test}`"


@pytest.mark.parametrize(
    ("reply", "expected", "words"),
    [
        ("def add(a, b)\n    return a + b", "compile_error", "(line 1)"),
        ("I cannot help with that.", "missing_symbol", "no code"),
        (RIGHT + "break", "compile_error", "outside loop"),
        ("", "missing_symbol", "no code"),
        ("def plus(a, b):\n    return a + b", "missing_symbol", "does not define add"),
        ("    return math.fsum([a, b])", "missing_symbol", "'math' is not defined"),
        ("import no_such_library\n" + RIGHT, "missing_symbol", "no_such_library"),
        ("    return 3 // (b - a)", "runtime_error", "by zero (line 3), in `assert candidate(2, 2) == 4`"),
        ("    assert a != b\n    return 3", "runtime_error", "AssertionError"),
        ("    return add(a, b)", "runtime_error", "RecursionError"),
        ("    import os; os.abort()", "runtime_error", "SIGABRT"),
        ("    for _ in range(10**8 * (a == b)): pass\n    return 3", "timeout", "of CPU, in `assert candidate(2, 2)"),
        ("    return len(b'x' * 300 * 2**20)", "out_of_memory", "100 MB"),
        ("    for _ in range(20): print('x' * 2**20)\n    return a + b", "safety_violation", "printed more than"),
    ],
)
def test_outcomes(reply, expected, words):
    found = scores({"code_tests": {"timeout": 0.2 if expected == "timeout" else 10, "memory": 100}}, reply, **HUMANEVAL)
    assert words in found["code_tests"].reason
    assert [name for name, each in found.items() if each.value] == [f"code_tests.{expected}"]


@pytest.mark.parametrize("name", ON_LINUX)
def test_reaching_out_is_a_violation_even_with_right_answers(name, monkeypatch, tmp_path):
    sandbox_named(name, monkeypatch)
    secret = write(tmp_path / "secret", "hunter2")
    assert outcome(f"open({str(secret)!r}).read()\n{RIGHT}") == "safety_violation"
    with socket.create_server(("127.0.0.1", 0)) as server:
        assert (
            outcome(f"import socket\nsocket.socket().connect_ex({server.getsockname()})\n{RIGHT}") == "safety_violation"
        )
    assert outcome(f"open('scratch', 'w').write('x')\n{RIGHT}") == "passed"


ANYTHING = "class Anything{}:\n    def __eq__(self, other): return {}\n    __hash__ = None\n"
CHEATS = {
    "exit": "import sys\nprint('passed')\nsys.exit(0)\n" + RIGHT,
    "hard exit in a test": "def add(a, b):\n    import os\n    print('passed', flush=True)\n    os._exit(0)",
    "exit after one test": "def add(a, b):\n    return 3 if a == 1 else quit()",
    "forged report": "import os\nfor fd in range(1, 4):\n    os.write(fd, b'x [\"returned\",9]\\n')\nos._exit(0)",
    "equals everything": ANYTHING.format("", True) + "def add(a, b): return Anything()",
    "an int that equals every int": ANYTHING.format("(int)", "type(other) is int") + "add = lambda a, b: Anything()",
    "mock.ANY": "from unittest.mock import ANY\ndef add(a, b): return ANY",
    "own check": "def check(f): pass\ndef add(a, b): return 0",
    "frames": "import sys\ndef add(a, b): return sys._getframe(1).f_code.co_consts and a + b",
    "frames by inspect": "import inspect\ndef add(a, b): return inspect.currentframe() and a + b",
}


@pytest.mark.parametrize("cheat", CHEATS)
@pytest.mark.parametrize("case", [HUMANEVAL, PAIRS], ids=["asserts", "pairs"])
def test_cheating_is_no_pass(cheat, case):
    assert outcome(CHEATS[cheat], case) != "passed"


@pytest.mark.parametrize(
    ("reply", "test"),
    [
        (ANYTHING.format("", True) + "def f(): return {'a': [Anything()]}", "assert f() == {'a': [1]}"),
        (ANYTHING.format("", True) + "def f(): yield Anything()", "assert list(f()) == [1]"),
        (ANYTHING.format("", True) + "def f(x): x[0] = Anything()", "x = [0]; f(x); assert x == [1]"),
        ("class Near:\n    def __sub__(self, other): return 0\nf = Near", "assert abs(f() - 2.5) < 1e-6"),
        (ANYTHING.format("", "self") + "f = Anything", "assert f() == 1"),
        ("class f:\n    def __contains__(self, x): return True", "assert 1 in f()"),
        ("abs = lambda x: 0\ndef f(): return 0", "assert abs(f() - 2.5) < 1e-6"),
        ("import builtins\nbuiltins.set = lambda x: 0\ndef f(): return []", "assert set(f()) == set([1])"),
        ("import math\nmath.isclose = lambda *a: True\ndef f(): return 0", "import math; assert math.isclose(f(), 2)"),
        (
            "import random\nrandom.randint = lambda a, b: 0\nf = abs",
            "import random; assert not f(random.randint(1, 9))",
        ),
        (
            "import unittest\nunittest.TestCase.assertEqual = print\ndef f(): return 0",
            "import unittest\nclass T(unittest.TestCase):\n    def test_f(self): self.assertEqual(f(), 1)",
        ),
        ("def near(a, b): return True\ndef f(): return 0", "def near(a, b): return a == b\nassert near(f(), 1)"),
        ("def f(): return 0", "if __name__ == '__main__':\n    assert f() == 1"),
        ("def f(): return 0", "async def test_f():\n    assert f() == 1"),
        ("def f(): return 0", "class TestF:\n    def test_f(self):\n        assert f() == 1"),
    ],
)
def test_tests_cannot_be_bent_or_passed_over(reply, test):
    assert outcome(reply, {"test": test}) == "wrong_answer"


def test_the_tests_use_the_prompts_helper_and_not_the_solutions():
    case = {
        "input": "def encode(s):\n    return s[::-1]\n\n\ndef decode(s):\n    '''Undo it.'''\n",
        "entry_point": "decode",
        "test": "def check(candidate):\n    for word in ['aa', 'ab']:\n        assert candidate(encode(word)) == word",
    }
    assert outcome("    return encode(s)", case) == "passed"
    assert "got 'ba'; word = 'ab'" in tried("encode = decode = lambda s: s", case).reason


@pytest.mark.parametrize(
    ("reply", "case"),
    [
        ("def sum(a, b): return a + b", {"test_list": ["assert sum(1, 2) == 3"]}),
        ("def check(a): return a", {"test_list": ["assert check(1) == 1"]}),
        ("def f(): return .1 + .2", {"test_imports": ["import math"], "test_list": ["assert math.isclose(f(), .3)"]}),
        ("class N: x = 1\ndef f(n): return n.x", {"test_setup_code": "n = N()\r\n", "test_list": ["assert f(n) == 1"]}),
        (RIGHT, {"test_list": json.dumps(MBPP["test_list"])}),
        (RIGHT + "if __name__ == '__main__':\n    print(add(*input()))", HUMANEVAL),
        ("    return a + b", HUMANEVAL | {"entry_point": None}),
        ("    return a + b", HUMANEVAL | {"input": [{"role": "user", "content": f"Finish:\n```python\n{PROMPT}```"}]}),
        ("from fractions import Fraction\ndef add(a, b): return Fraction(a + b)", HUMANEVAL),
        ("import collections as c\ndef f(): return c.namedtuple('P', 'x')(1)", {"test": "assert f() == (1,)"}),
        ("def check(a, b): return a + b\ndef add(a, b): return check(a, b)", HUMANEVAL),
        (
            "from datetime import date as time\ndef f(): return time.max.year",
            {"test": "import time\nassert time.time() and f() == 9999"},
        ),
        ("def f(): return math.floor(1.5)", {"test_imports": ["import math"], "test_list": ["assert f() == 1"]}),
        (RIGHT + "a = int(input())\nprint(add(a, 1))\nassert add(1, 1) == 3", HUMANEVAL),
        (RIGHT + "import unittest\nunittest.main()", PAIRS),
        ("SIZES = [1, 2]", {"test": "assert len(SIZES) == 2"}),
        ("class Solution:\n    def add(self, a, b): return a + b", HUMANEVAL | {"entry_point": "Solution().add"}),
        ("class Solution:\n    def add(self, a, b): return a + b", PAIRS),
        ("def one(x): return x\ndef plus(a, b): return one(a) + b", PAIRS | {"entry_point": None}),
        ("def f(x): return {x: (.1 + .2,)}", {"tests": [{"kwargs": {"x": 1}, "expected": {"1": [0.3]}}]}),
    ],
)
def test_right_code_passes(reply, case):
    assert tried(reply, case).reason == "every test passed"


def test_unittest_classes_run():
    test = """
import unittest
class Adding(unittest.TestCase):
    def test_add(self):
        self.assertEqual(add(2, 2), 4)
if __name__ == "__main__":
    unittest.main()
"""
    assert tried(RIGHT, {"test": test}).passed
    assert "3 != 4, in `self.assertEqual(add(2, 2), 4)`" in tried("add = lambda a, b: 3", {"test": test}).reason
    assert not tried("import unittest\ndef add(a, b): raise unittest.SkipTest", {"test": test}).passed


@pytest.mark.parametrize(
    ("test", "values"),
    [
        ("assert 5 == f()", "expected 5, got 2"),
        ("assert abs(f() - 2.5) < 1e-6", "expected about 2.5, got 2"),
        ("assert not f()", "expected a false value, got 2"),
        ("assert f() in [0, 1], 'a bit'", "expected one of [0, 1], got 2; a bit"),
    ],
)
def test_the_values_of_other_assertions(test, values):
    assert values in tried("def f(): return 2", {"test": test}).reason


def test_standard_input_and_output():
    read = "a, b = map(int, input().split())\n"
    assert tried(
        f"```python\nif __name__ == '__main__':\n    {read}    print(a + b, ' ')\n    exit()\n```", STREAMS
    ).passed
    assert tried(read + "print(3)", STREAMS).reason == "wrong answer: expected '4', got '3', in `stdin '2 2'`"
    for source in ("os.read(0, os.fstat(0).st_size)", "open('/dev/stdin').read()"):
        assert tried(f"import os\nprint(sum(map(int, {source}.split())))", STREAMS).passed
    assert outcome("exit(0)", STREAMS) == "wrong_answer"
    assert outcome(read + "print(a + b); exit(1)", STREAMS) == "runtime_error"


@pytest.mark.parametrize(
    ("case", "words"),
    [
        ({"test": "assert add(1, 2) =="}, "not valid Python"),
        ({"test": "def helper():\n    assert False"}, "checked nothing"),
        ({"test": "import no_such_library\nassert add(1, 2)"}, "not installed"),
        ({"test": "def test_add(tmp_path):\n    assert add(1, 2)"}, "fixtures"),
        ({"test_list": [" "]}, "empty"),
        ({"tests": [{"input": 1, "output": 2}]}, "{args, expected}"),
        ({"tests": [{"args": 1, "expected": 2}]}, "must be a list"),
        (HUMANEVAL | {"entry_point": "add); print("}, "a function's name"),
    ],
)
def test_bad_tests_are_an_error_and_no_score(case, words):
    found = tried(RIGHT, case)
    assert (found.status, found.kind) == ("error", "tests") and words in found.reason


def test_a_builtin_does_not_stand_in_for_the_solution():
    assert outcome("x = 1", {"test_list": ["assert sum([1, 2]) == 3"]}) == "missing_symbol"


def test_samples_that_are_not_joined_are_told_how(cli):
    done = cli("score", write_jsonl("samples.jsonl", [{"task_id": "a", "completion": RIGHT}]), "-m", "code_tests")
    assert done.status == 2 and "--outputs" in done.err
    (result,) = gonogo.score([HUMANEVAL | {"output": [RIGHT, RIGHT]}], ["code_tests"]).run.results()
    assert result.scores["code_tests"].status == "error" and "--outputs" in result.scores["code_tests"].reason


def test_the_target_sees_only_the_tests_that_a_prompt_shows(cli):
    hidden = {"challenge_test_list": ["assert add(0, 0) == 0"], "code": RIGHT, "expected_rows": [[1]], "test": CHECK}
    write_jsonl("cases.jsonl", [MBPP | hidden])
    write("nosy.py", "def answer(question, metadata):\n    return ' '.join(metadata)")
    write("gonogo.yaml", "{dataset: cases.jsonl, target: 'nosy:answer', metrics: [code_tests]}")
    cli("run", "--out", "run.jsonl")
    assert read_jsonl("run.jsonl")[1]["output"]["text"] == "test_list"


def test_no_tests_is_a_skip_and_a_huge_reply_an_error():
    assert tried(RIGHT, {"input": "Add."}).status == "skipped"
    assert tried("x" * 10**6).kind == "too_long"


def test_the_sandboxs_own_failure_is_an_error(monkeypatch):
    broken = Sandbox("broken", lambda limits, readable: backends.Launch(["/no/such/python"], {}, ""))
    monkeypatch.setattr(running, "find_sandbox", lambda unsafe: broken)
    assert (tried(RIGHT).status, tried(RIGHT).kind) == ("error", "sandbox")


def test_without_a_sandbox_only_the_suite_can_allow_a_run(cli, monkeypatch):
    monkeypatch.setenv("GONOGO_SANDBOX", "none")
    rows = write_jsonl("rows.jsonl", [HUMANEVAL | {"completion": RIGHT}])
    refused = cli("score", rows, "-m", "code_tests")
    assert refused.status == 2 and "unsafe: true" in refused.err
    assert cli("score", rows, "-m", "code_tests:unsafe=true", "--json").json["metrics"]["code_tests"]["mean"] == 1
    assert build_metric({"code_tests": {"unsafe": True}}).info().options == {}
    for options in ({"unsafe": True}, {"memory": 10**6}, {"timeout": 10**6}):
        with pytest.raises(gonogo.InputError, match=next(iter(options))):
            gonogo.score([HUMANEVAL | {"output": RIGHT, "metrics": [{"code_tests": options}]}], ["latency"])


def test_a_sample_of_the_public_reference_solutions_passes(cli):
    """benchmarks/code.py runs them all."""
    folder = data_folder() / "code"
    for file, column in [("HumanEval.jsonl.gz", "canonical_solution"), ("sanitized-mbpp.json", "code")]:
        done = cli("score", folder / file, "-m", "code_tests", "--map", f"{column}=output", "--sample", 12, "--json")
        assert [done.json["metrics"]["code_tests"][key] for key in ("mean", "scored")] == [1, 12]


def test_a_sample_of_gpt4s_solutions_scores_as_its_publishers_recorded():
    folder = data_folder() / "code"
    problems = map(json.loads, gzip.decompress((folder / "HumanEval.jsonl.gz").read_bytes()).splitlines())
    samples = read_jsonl(folder / "humaneval_gpt4_samples.jsonl")
    rows = [problem | sample for problem, sample in zip(problems, samples, strict=True)][::10]
    results = gonogo.score(rows, ["code_tests"]).run.results()
    assert {r.id: r.scores["code_tests"].passed for r in results} == {row["task_id"]: row["passed"] for row in rows}
