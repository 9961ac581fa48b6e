import gzip
import json
from pathlib import Path

import pytest

import gonogo
from tests.support.building import score, write
from tests.support.components import data_folder

pytestmark = pytest.mark.usefixtures("sandbox")

INVENTED = {
    "import quickfrobnicate": "quickfrobnicate",
    "import os.pathtools": "os.pathtools",
    "from collections import OrderedSet": "collections.OrderedSet",
    "import json as j; j.parse('1')": "json.parse",
    "from datetime import datetime; datetime.from_iso('')": "datetime.datetime.from_iso",
    "getattr(__import__('math'), 'average')": "math.average",
    "import shutil; shutil.copy('a', 'b', overwrite=True)": "shutil.copy(overwrite=)",
    "sorted([], descending=True)": "sorted(descending=)",
    "items = []; items.push(1)": "list().push",
    "'abc'.reverse()": "str().reverse",
    "from pathlib import Path; Path('a').read_lines()": "pathlib.Path().read_lines",
    "Path('a').mkdir(recursive=True)": "pathlib.Path().mkdir(recursive=)",
    "import textwrap; textwrap.TextWrapper(columns=3)": "textwrap.TextWrapper(columns=)",
    "import numpy as np; np.linalg.inverse(1)": "numpy.linalg.inverse",
    "np.mean([1], dim=0)": "numpy.mean(dim=)",
    "try: j.read('1')\nexcept Exception: pass": "json.read",
}
REAL = """
import argparse, json, logging, os, subprocess, sys, threading, types, xml
from unittest import mock
try:
    import quickfrobnicate
except ImportError:
    quickfrobnicate = None
try:
    from itertools import not_yet
except ImportError:
    from itertools import chain as not_yet
if sys.version_info >= (4, 0):
    from typing import Future
if hasattr(os, "novel"):
    os.novel()
quickfrobnicate.go(not_yet)
json.dumps(1, whatever=2)
print(getattr(os, "perhaps", None), xml.dom.minidom.parse, sys._MEIPASS, sys.stdout.anything, mock.Mock().anything)
print(os.startfile, os.O_BINARY, subprocess.CREATE_NO_WINDOW, argparse.Namespace().a, types.SimpleNamespace(b=1).b)
print(logging.StreamHandler().stream, threading.local().c, dict(a=1).keys(), "{a}".format(a=1))
logging.NOTICE = 25
print(logging.NOTICE)
def f(json, text):
    text = "a"
    return json.parse(text.anything), [os.anything for os in json]
"""


def names(found):
    return {each["name"] for each in found.evidence["findings"]}


def test_inventions_are_found():
    found = score("no_invented_apis", "\n".join(INVENTED))
    assert names(found) == set(INVENTED.values()) and found.passed is False
    assert score("no_invented_apis", "import os\nos.mkdirs('a')").reason.startswith(
        "os.mkdirs does not exist, but there"
    )


def test_guarded_dynamic_and_shadowed_names_are_no_inventions():
    found = score("no_invented_apis", REAL)
    assert found.passed, found.reason


def test_a_real_module_that_is_not_installed_is_neither_passed_nor_failed():
    write("shop_helpers.py", "open('ran', 'w')")
    for metric, module in [({}, "wx"), ({}, "winreg"), ({}, "shop_helpers"), ({"known": "inhouse"}, "inhouse")]:
        found = score({"no_invented_apis": metric}, f"import {module}\n{module}.go()")
        assert found.status == "skipped" and module in found.reason
    assert score("no_invented_apis", "import wx, math\nmath.average(1)").passed is False


def test_the_code_is_never_run():
    assert score("no_invented_apis", f"open({str(Path('ran').absolute())!r}, 'w')\nwhile True: ''.strip()").passed
    assert not Path("ran").exists()


def test_deprecations_come_from_the_libraries_themselves():
    code = "import sre_parse, locale, threading, datetime, numpy\nlocale.getdefaultlocale()\n"
    code += "threading.Thread().setDaemon(True)\ndatetime.datetime.utcnow()\nlocale.getlocale()\nnumpy.mean([1])"
    expected = {"sre_parse", "locale.getdefaultlocale", "threading.Thread().setDaemon", "datetime.datetime.utcnow"}
    assert names(score("no_deprecated_apis", code)) == expected
    assert score("no_deprecated_apis", REAL).passed
    assert score("no_deprecated_apis", "import quickfrobnicate").status == "skipped"


def test_no_reference_solution_is_flagged():
    folder = data_folder() / "code"
    problems = map(json.loads, gzip.decompress((folder / "HumanEval.jsonl.gz").read_bytes()).splitlines())
    rows = [row | {"output": row["canonical_solution"]} for row in problems]
    rows += [row | {"output": row["code"]} for row in json.loads((folder / "sanitized-mbpp.json").read_bytes())]
    scores = [result.scores["no_invented_apis"] for result in gonogo.score(rows, ["no_invented_apis"]).run.results()]
    assert len(scores) == 164 + 427 and [each.reason for each in scores if not each.passed] == []
