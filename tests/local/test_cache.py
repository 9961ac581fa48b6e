import subprocess
import sys
from pathlib import Path

import pytest

from gonogo.core.errors import InputError
from gonogo.local.cache import made_once
from tests.support.building import wait_until
from tests.support.local_models import needs_runtime

MAKER = """
import sys
from gonogo.local.cache import made_once

def make(folder):
    (folder / "half").write_text("")
    open("started", "a").write("x")
    sys.stdin.read()
    (folder / "whole").write_text("")

print("asking", flush=True)
print(sorted(path.name for path in made_once("thing", make).iterdir()))
"""


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    needs_runtime()
    monkeypatch.setenv("GONOGO_CACHE", str(tmp_path / "cache"))


def maker():
    process = subprocess.Popen([sys.executable, "-c", MAKER], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    assert process.stdout.readline() == "asking\n"
    return process


def test_two_processes_make_it_once():
    first = maker()
    wait_until(Path("started").exists)
    second = maker()
    assert not Path("cache/thing").exists()
    assert [each.communicate()[0] for each in (first, second)] == ["['half', 'whole']\n"] * 2
    assert Path("started").read_text("utf-8") == "x"


def test_a_killed_process_leaves_nothing_that_is_used():
    killed = maker()
    wait_until(Path("started").exists)
    killed.kill()
    killed.communicate()
    assert [path.name for path in made_once("thing", lambda folder: (folder / "new").touch()).iterdir()] == ["new"]
    assert not Path("cache/thing.draft").exists()


def test_a_full_disk_says_what_to_do():
    def fill(folder):
        (folder / "half").touch()
        raise OSError(28, "No space left on device")

    with pytest.raises(InputError, match=r"No space left.*GONOGO_CACHE"):
        made_once("thing", fill)
    assert not list(Path("cache").glob("*/"))
