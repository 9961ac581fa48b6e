import json
import subprocess
import sys

import pytest
from radon.complexity import cc_visit

from gonogo.core import extras
from gonogo.core.errors import Unavailable
from tests.support.building import score, write

FLAWED = """\
import hashlib, subprocess, yaml
def f(cursor, name):
    password = "hunter2-correct-horse"
    subprocess.call("ls " + name, shell=True)  # nosec
    cursor.execute("SELECT * FROM t WHERE a = '%s'" % name)  # nosec B608
    return yaml.load(name), hashlib.md5(name)
"""


def test_the_findings_are_those_of_bandits_own_command_whatever_the_comments_say():
    command = [sys.executable, "-m", "bandit", "-q", "-f", "json", "--ignore-nosec", str(write("flawed.py", FLAWED))]
    theirs = json.loads(subprocess.run(command, capture_output=True).stdout)["results"]
    found = score({"code_security": {"severity": "low"}}, FLAWED)
    ours = {(each["line"], each["name"]) for each in found.evidence["findings"]}
    assert (
        ours == {(each["line_number"], each["test_id"]) for each in theirs} >= {(4, "B602"), (5, "B608"), (3, "B105")}
    )
    assert not found.passed and "hunter2" not in found.model_dump_json()


def test_lesser_and_ignored_findings_pass():
    found = score("code_security", "import random\nassert random.random()")
    assert found.passed and [each["name"] for each in found.evidence["lesser"]] == ["B311"]
    assert not score("code_security", "eval(input())").passed
    assert score({"code_security": {"ignore": "b307"}}, "eval(input())").passed


def test_complexity_is_that_of_the_worst_function_however_deep():
    branching = "def g(x):\n    for y in x:\n        if y and x:\n            return 1\n"
    (block,) = cc_visit(branching)
    nested = "class A:\n    def f(self):\n" + "".join(f"        {line}\n" for line in branching.splitlines())
    assert score("code_complexity", branching).value == score("code_complexity", nested).value == block.complexity == 4
    assert score({"code_complexity": {"threshold": 1}}, "if input():\n    print(1)").passed is False


@pytest.mark.parametrize("metric", ["code_security", "code_complexity"])
def test_a_missing_extra_is_named(metric, monkeypatch):
    monkeypatch.setitem(extras.EXTRAS, "code", ("no_such_module",))
    with pytest.raises(Unavailable, match=r"gonogo\[code\]"):
        score(metric, "x = 1")
