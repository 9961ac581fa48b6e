import json
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from gonogo.text.code_fences import code_blocks
from gonogo.text.code_in_text import parsed, python_in, stub_in

PROMPT = '''import math


def half(x):
    return x / 2


def root(x):
    """The root of half of x.
    >>> root(8)
    2.0
    """
'''
BODY = "    if x < 0:\n        return None\n    return math.sqrt(half(x))\n"
WHOLE = "def root(x):\n" + BODY
USAGE = "```python\nfrom mine import root\nprint(root(float(input())))\n```"

REPLIES = {
    "bare": WHOLE,
    "untagged": f"```\n{WHOLE}```",
    "tagged": f"Sure!\n\n```python\n{WHOLE}```\nIt's done.",
    "unclosed": f"Here:\n```Python3\n{WHOLE}",
    "then usage": f"```py\n{WHOLE}```\nUse it:\n{USAGE}\nOutput:\n```\n2.0\n```",
    "after usage and a shell": f"```sh\npip install x\n```\n{USAGE}\n```python\n{WHOLE}```",
    "corrected": f"Wrong:\n```python\ndef root(x):\n    return x\n```\nRight:\n```python\n{WHOLE}```",
    "then a cut-off second try": f"```python\n{WHOLE}```\nOr:\n```python\ndef root(x):\n    return (",
    "tildes": f"~~~python\n{WHOLE}~~~",
    "with a title": f'```python title="a b.py"\n{WHOLE}```',
    "in a list": "1. Write:\n" + textwrap.indent(f"```python\n{WHOLE}```", "    "),
    "fence after prose": f"Here it is: ```python\n{WHOLE}```",
    "fence after code": f"```python\n{WHOLE.rstrip()}```",
    "one line": "```python def root(x): return None if x < 0 else math.sqrt(half(x))```",
    "windows": f"```python\n{WHOLE}```".replace("\n", "\r\n"),
    "square tags": f"[PYTHON]\n{WHOLE}[/PYTHON]",
    "unfenced in prose": f"Here is the function:\n\n{WHOLE}\nThis takes the root (if it can).",
    "unfenced in Chinese": f"这是函数：\n{WHOLE}它返回平方根。",
    "leading space": " " + WHOLE,
    "indented whole": textwrap.indent(WHOLE, "    "),
    "with the prompt": PROMPT + BODY,
    "future import": f"from __future__ import annotations\n{WHOLE}",
    "fence in a docstring": f'def root(x):\n    """\n    ```\n    root(8)\n    ```\n    """\n{BODY}',
    "fence in a fenced docstring": f'```\ndef root(x):\n    """\n    ```\n    root(8)\n    ```\n    """\n{BODY}```',
    "helper in another block": "```python\nimport cmath\ndef f(x):\n    return cmath.sqrt(x / 2).real\n```\nThen\n"
    "```python\ndef root(x):\n    return None if x < 0 else f(x)\n```",
    "then its signature": f"```python\n{WHOLE}```\nSo:\n```python\ndef root(x):\n    '''Doc.'''\n    ...\n```",
    "begin and done": f"[BEGIN]\n{WHOLE}[DONE]",
    "only done": f"{WHOLE}[DONE]\n",
    "answer tags": f"<answer>{WHOLE}</answer>",
    "answer tags after prose": f"Let me see.\n<answer>{WHOLE.rstrip()}</answer> Done.",
    "code tags, then usage": f"<code>\n{WHOLE}</code>\nUse it:\n<code>\nroot(input())\n</code>",
    "tag in a docstring": f'def root(x):\n    """\n    <code>root(8)</code>\n    """\n{BODY}',
    "json": json.dumps({"why": "Easy.", "code": WHOLE}),
    "fenced json": f"```json\n{json.dumps({'code': BODY})}\n```",
    "quoted": "So:\n" + textwrap.indent(f"```python\n{WHOLE}```", "> "),
    "stop tokens": f"{BODY.rstrip()}<|im_end|>\n<|endoftext|>",
    "cut off in its usage": f"```python\n{WHOLE}\nprint(root(",
    "body running on": f"{BODY}\n\ndef test():\n    assert root(8) in [2,",
    "body": BODY,
    "fenced body": f"```python\n{BODY}```",
    "flush body": textwrap.dedent(BODY),
    "stripped body": BODY.strip(),
    "body indented by two": textwrap.indent(textwrap.dedent(BODY), "  "),
    "body then helper": "    return other(x)\n\n\ndef other(x):\n" + BODY,
    "body closing the prompt's fence": f"{BODY}```\nThat is all.",
    "body closing the fence, then usage": f"{BODY}```\nUse it:\n{USAGE}",
    "body then prose": f"{BODY}\nThis takes the root.",
    "body then usage": f"```python\n{BODY}```\n```python\nprint({'1, ' * 40}root(input()))\n```",
}


@pytest.mark.parametrize("shape", REPLIES)
def test_every_shape_of_reply_gives_the_function(shape):
    names = {}
    exec(python_in(REPLIES[shape], ["root"], stub_in(PROMPT, "root")), names)
    assert (names["root"](8), names["root"](-1)) == (2, None)


CUT_OFF = ["    return other(x)\ndef other(x):\n    return (", "```python\nimport os\ndef root(x):\n    return ("]


@pytest.mark.parametrize("reply", ["def root(x):\n    y = 1\n    return (y +", "def root(x:\n    return 1", *CUT_OFF])
def test_broken_code_is_not_mended(reply):
    assert not parsed(python_in(reply, ["root"], stub_in(PROMPT, "root")))


def test_the_stub_does_not_stand_in_for_a_missing_function():
    assert "def root" not in python_in("def other(x):\n    return x", ["root"], stub_in(PROMPT, "root"))


@pytest.mark.parametrize("reply", ["", " \n", "```python\n```", "```", "I can't.\n\nSorry, ask again.", "</s>"])
def test_no_code(reply):
    assert python_in(reply, ["root"], stub_in(PROMPT, "root")) == ""


def test_a_stub_is_found_in_an_instruction_and_not_in_prose():
    assert stub_in(f"Complete this:\n```python\n{PROMPT}```").name == "root"
    assert stub_in("def f(x):").name == "f"
    assert stub_in("Write a function to find the root.") is None


def test_a_script_is_the_longest_block_that_is_python():
    script = "n = int(input())\nprint(n * 2)"
    assert (
        python_in(f"```\n{script}\n```\nInput:\n```\n21\n```\nOutput:\n```\nthe answer is forty-two, as shown\n```")
        == script
    )


LINES = st.sampled_from(["```", "```python", "````", "~~~", "x = 1", "  y", "Some prose.", ""])


@given(st.lists(LINES, max_size=12))
def test_blocks_are_those_of_a_markdown_parser(lines):
    text = "\n".join(["Hello", *lines]) + "\n"
    theirs = [(each.info, each.content.strip()) for each in MarkdownIt().parse(text) if each.type == "fence"]
    assert [(each.language, each.code.strip()) for each in code_blocks(text)] == [each for each in theirs if each[1]]


@settings(max_examples=150)
@given(
    st.lists(LINES | st.sampled_from([*REPLIES.values(), "\x00", "(" * 300, "\x0c"]) | st.text(max_size=4), max_size=5)
)
def test_any_reply_gives_some_text(pieces):
    assert isinstance(python_in("\n".join(pieces), ["root"], stub_in(PROMPT, "root")), str)
