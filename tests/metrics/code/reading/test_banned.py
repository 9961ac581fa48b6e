import pytest

import gonogo
from tests.support.building import score


@pytest.mark.parametrize(
    "code",
    [
        "import os\nos.system('x')",
        "import os as o\no.system('x')",
        "from os import system as run\nrun('x')",
        "from os import *\nsystem('x')",
        "import os\nm = os\nn, _ = m, 1\nf = n.system",
        "import os\ngetattr(os, 'sys' + 'tem')('x')",
        "import os\ngetattr(os, 'system', None)('x')",
        "__import__('os').system('x')",
        "__import__('os.path').system('x')",
        "from importlib import import_module as load\nload(name='subprocess')",
        "import sys\nsys.modules['os'].system('x')",
        "import os\nvars(os)['system']('x')",
        "import shutil\nshutil.os.system('x')",
        "import asyncio\nasyncio.create_subprocess_shell('x')",
        "import posix\nposix.system('x')",
        "def f():\n    global o\n    import os as o\ndef g():\n    o.execv('x', [])",
        "def f(x, eval=eval):\n    return eval(x)",
        "eval = eval\neval('1')",
        "print(list(map(eval, ['1'])))",
        "__builtins__['exec']('1')",
        "import builtins\nbuiltins.eval('1')",
        "print(ｅval('1'))",
        "class A:\n    def eval(self, x):\n        return eval(x)",
        "try:\n    import subprocess\nexcept ImportError:\n    pass",
        "First:\n```python\ndef long_and_harmless(a, b):\n    return a + b\n```\nThen:\n```python\nexec('1')\n```",
    ],
)
def test_a_banned_name_is_found_under_any_alias(code):
    assert score("no_banned_calls", code).passed is False


@pytest.mark.parametrize(
    "code",
    [
        "import ast\nast.literal_eval('1')  # not eval('1')",
        "def f(model):\n    model.eval()\n    return 'os.system(1)'",
        "def eval(x):\n    return x\neval(1)",
        "def f(os, socket):\n    os.system(socket.name)",
        "import platform, os\nprint(platform.system(), os.path.join('a'))",
    ],
)
def test_look_alikes_pass(code):
    assert score("no_banned_calls", code).passed


def test_own_lists():
    metric = {"no_banned_calls": {"banned": ["os", "sorted"], "allowed": ["os.path"]}}
    assert score(metric, "import os\nprint(eval(os.path.join('a')))").passed
    assert (
        score(metric, "import os\nos.remove(sorted([]))").reason
        == "it uses os.remove (line 2); it uses sorted (line 2)"
    )
    with pytest.raises(gonogo.InputError, match="is not a name"):
        score({"no_banned_calls": {"banned": "eval()"}}, "")


def test_the_prompts_own_code_is_not_held_against_the_reply():
    prompt = "import subprocess\n\ndef f(x):\n"
    assert score("no_banned_calls", "    return x", input=prompt).passed
    assert score("no_banned_calls", "    return subprocess.run(x)", input=prompt).passed is False


@pytest.mark.parametrize("metric", ["no_banned_calls", "code_security", "code_complexity"])
@pytest.mark.parametrize("prompt", ["Write f.", "import math\n\ndef f(x):\n    '''Doc.'''\n"])
def test_no_code_is_not_clean_code(metric, prompt):
    for reply in ["", "Sorry", "I can't do that.", "Answer: no", '{"a": 1}', "def f(:\n    eval(x)", "# eval"]:
        assert score(metric, reply, input=prompt).status == "skipped", reply
    assert score(metric, "x = 1\n" * 40_000).kind == "too_long"
    assert score(metric, "x = a" + ".b()" * 600).status in ("scored", "error", "skipped")
