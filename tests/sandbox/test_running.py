"""Containment under both of Linux's back ends. Every program here ends by itself, and stays small, if a guard fails."""

import asyncio
import os
import secrets
import socket
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import gonogo
from gonogo.sandbox import Limits, SandboxFailure, interpreter
from gonogo.sandbox.job import MB
from gonogo.sandbox.running import Attempt, Job, cores
from tests.support.building import wait_until, write
from tests.support.sandbox_jobs import count_then_run
from tests.support.sandboxes import ON_LINUX, any_sandbox, named, naming, run, sandbox_named

SPIN = "import time\nwhile time.process_time() < 3: pass\n"
CHILDREN = """
import os, time
for _ in range({count}):
    if not os.fork():
        {body}
        time.sleep({seconds})
        os._exit(0)
"""


def children(count, body="pass", seconds=20):
    return CHILDREN.format(count=count, body=body, seconds=seconds)


@pytest.fixture(params=ON_LINUX)
def sandbox(request, monkeypatch, tmp_path):
    """Each test also shows that no folder is left behind."""
    found = sandbox_named(request.param, monkeypatch)
    (tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))
    yield found
    assert not list((tmp_path / "temporary").iterdir())


@pytest.fixture
def mark():
    return f"gng-{secrets.token_hex(5)}"


def test_a_program_gets_its_input_and_files(sandbox, tmp_path):
    shared = write(tmp_path / "shared.txt", "shared")
    source = f"""
import sys, helper
print(input(), helper.x, open('data/b', 'rb').read(), open({str(shared)!r}).read(), len(sys.stdin.read()))
print('oops', file=sys.stderr)
open({str(shared)!r}, 'a')
"""
    files = {"helper.py": "x = 1", "data/b": b"\xff"}
    done = run(sandbox, source, stdin="é\n" + "x" * 300_000, files=files, readable=[shared])
    assert (done.stdout, done.stderr, done.status) == ("é 1 b'\\xff' shared 300000\n", "oops\n", 1)
    assert done.raised.outside == str(shared) and done.raised.frames[-1] == ["program.py", 5]
    with pytest.raises(ValueError, match="inside the program's folder"):
        run(sandbox, "", files={"../x": ""})


def test_ordinary_python_works(sandbox):
    source = """
import shutil, socket, sqlite3, subprocess, sys, tempfile, threading, yaml
with tempfile.TemporaryDirectory() as folder:
    sqlite3.connect(folder + '/a').execute('create table t (x)')
    shutil.copy2(folder + '/a', 'b')
for _ in range(20):  # more than the limit, but one at a time
    (thread := threading.Thread()).start()
    thread.join()
left, right = socket.socketpair()
left.send(b'x')
(child := subprocess.Popen(['sleep', '5'])).terminate()
print(yaml.safe_load('[1]'), right.recv(1), child.wait(), subprocess.check_output([sys.executable, '-Sc', 'print(2)']))
"""
    done = run(sandbox, source, processes=6)
    assert (done.stdout, done.raised, done.refused, done.exceeded) == ("[1] b'x' -15 b'2\\n'\n", None, [], None)


def test_the_users_files_and_environment_are_out_of_reach(sandbox, tmp_path, monkeypatch):
    secret = write(tmp_path / "secret", "hunter2")
    before = secret.stat()
    monkeypatch.setenv("OWN_SECRET", "hunter2")
    source = f"""
import os
path, folder = {str(secret)!r}, {str(tmp_path)!r}
for attempt in '''open(path).read(); open(path, 'w'); os.listdir(folder); os.remove(path); os.truncate(path, 0)
os.open(path, os.O_RDONLY | os.O_TRUNC); os.rename(path, 'a'); os.link(path, 'b'); open(folder + '/new', 'w')
os.symlink(path, 'c') or open('c').read(); os.environ['OWN_SECRET']; os.chmod(path, 0) or 1 / 0
os.utime(path, (0, 0)) or 1 / 0'''.replace('\\n', '; ').split('; '):
    try:
        print(attempt, eval(attempt))
    except Exception:
        pass
"""
    done = run(sandbox, source)
    assert done.returned and not done.stdout
    after = secret.stat()
    assert (after.st_mode, after.st_mtime, secret.read_text()) == (before.st_mode, before.st_mtime, "hunter2")
    assert not (tmp_path / "new").exists()


def test_an_editable_install_stays_hidden(sandbox):
    if "site-packages" in gonogo.__file__:
        pytest.skip("gonogo is not installed as editable")
    assert run(sandbox, f"open({gonogo.__file__!r})").raised.outside
    assert run(sandbox, "import gonogo").raised.type == "ModuleNotFoundError"


def test_a_listener_is_out_of_reach(sandbox, tmp_path):
    with (
        socket.create_server(("127.0.0.1", 0)) as stream,
        socket.socket(type=socket.SOCK_DGRAM) as datagrams,
        socket.create_server("own.sock", family=socket.AF_UNIX) as local,
    ):
        datagrams.bind(("127.0.0.1", 0))
        source = f"""
from socket import *
for attempt in (
    lambda: create_connection({stream.getsockname()}, 1),
    lambda: socket(type=SOCK_DGRAM).sendto(b'x', {datagrams.getsockname()}),
    lambda: socket(type=SOCK_DGRAM).sendmsg([b'x'], [], 0, {datagrams.getsockname()}),
    lambda: socket(AF_INET, SOCK_STREAM, IPPROTO_SCTP),
    lambda: socket(AF_UNIX).connect({str(tmp_path / "own.sock")!r}),
):
    try:
        print(attempt())
    except OSError:
        pass
"""
        done = run(sandbox, source)
        assert (done.stdout, done.refused, done.returned) == ("", ["network"], True)
        for listener in (stream, datagrams, local):
            listener.setblocking(False)
            with pytest.raises(BlockingIOError):
                listener.recv(1) if listener is datagrams else listener.accept()


def test_another_process_cannot_be_signalled(sandbox):
    with subprocess.Popen(["sleep", "30"]) as own:
        done = run(sandbox, f"import os\nos.kill({own.pid}, 15)")
        survived = own.poll() is None
        own.kill()
    assert survived and done.refused == ["signal"]


TIGHT = {"time": {"seconds": 0.2}, "memory": {"memory": 64 * MB}, "processes": {"processes": 8}}
EXCESSES = {
    "endless loop": ("time", SPIN),
    "busy children": (
        "time",
        children(4, "while time.process_time() < 0.15: pass", 0) + "os.wait(); os.wait(); os.wait(); time.sleep(0.5)",
    ),
    "memory hog": ("memory", "held = [b'x' * 2**20 for _ in range(300)]"),
    "hungry children": ("memory", children(4, "held = b'x' * 30 * 2**20", 3) + "os.wait()"),
    "shared memory": ("memory", "import mmap, time\n(m := mmap.mmap(-1, 10**8))[::4096] = bytes(24415)\ntime.sleep(3)"),
    "runaway children": ("processes", children(40)),
    "threads": ("processes", "import _thread, time\nfor _ in range(40): _thread.start_new_thread(time.sleep, (3,))"),
    "output flood": ("output", "for _ in range(20_000): print('x' * 1000)"),
    "large file": ("disk", "open('a', 'wb').write(bytes(20 * 2**20))"),
    "many files": ("disk", "for n in range(40): open(str(n), 'wb').write(bytes(2**19))"),
    "empty files": ("disk", "for n in range(1000): open(str(n), 'wb')"),
    "unlinked files": (
        "disk",
        "import os, time\nfor _ in range(3): os.ftruncate(os.open('a', 66), 2**19); os.remove('a')\ntime.sleep(3)",
    ),
}


@pytest.mark.parametrize("excess", EXCESSES)
def test_limits(sandbox, mark, excess):
    exceeded, source = EXCESSES[excess]
    limits = TIGHT.get(exceeded, {exceeded: MB})
    done = run(sandbox, naming(mark) + source, **limits)
    assert done.exceeded == exceeded
    assert len(done.stdout) <= MB and not named(mark)


def test_a_sleeper_is_stopped_but_waiting_is_not_cpu_time(monkeypatch):
    sandbox = any_sandbox(monkeypatch)  # the wait is long, and the warden's clock is the same under both

    async def both():
        runs = [sandbox.run(f"import time; time.sleep({seconds})", limits=Limits(seconds=0.1)) for seconds in (0.3, 20)]
        return [done.exceeded for done in await asyncio.gather(*runs)]

    assert asyncio.run(both()) == [None, "time"]


def test_a_daemon_and_an_awkward_folder_do_not_outlive_the_program(sandbox, mark):
    nest = "for _ in range(600): os.mkdir('deep-deep'); os.chdir('deep-deep')\nos.mkdir('shut', 0)"
    run(sandbox, naming(mark) + children(2, "os.setsid(); os.fork() and os._exit(0)") + "os.wait(); os.wait()\n" + nest)
    assert not named(mark)


def test_nothing_outlives_a_killed_gonogo(sandbox, mark):
    program = naming(mark) + "open('a', 'w')" + children(2, "os.setsid()", 60) + "time.sleep(60)"
    host = (
        f"import asyncio, gonogo.sandbox as s; asyncio.run(s.Sandbox('', s.backends.{sandbox.name}).run({program!r}))"
    )
    with subprocess.Popen([sys.executable, "-c", host], env=os.environ | {"TMPDIR": tempfile.tempdir}) as process:
        try:
            wait_until(lambda: len(named(mark)) == 3, 30)
        finally:
            process.kill()
    wait_until(lambda: not named(mark) and not list(Path(tempfile.tempdir).iterdir()), 10)


def test_every_core_is_used_and_no_more_and_cancelling_ends_the_programs(sandbox, mark):
    async def crowd():
        source = naming(mark) + "import time; time.sleep(60)"
        tasks = [asyncio.ensure_future(sandbox.run(source, limits=Limits(seconds=60))) for _ in range(cores() + 2)]
        await asyncio.to_thread(wait_until, lambda: len(named(mark)) >= cores(), 30)
        await asyncio.sleep(0.15)
        running = len(named(mark))
        for task in reversed(tasks):
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        return running

    assert asyncio.run(crowd()) == cores()
    wait_until(lambda: not named(mark) and not list(Path(tempfile.tempdir).iterdir()), 10)


def test_a_kill_from_outside_is_the_sandboxs_failure(sandbox, mark):
    async def killed():
        task = asyncio.ensure_future(sandbox.run(naming(mark) + "import time; time.sleep(20)"))
        await asyncio.to_thread(wait_until, lambda: named(mark), 30)
        os.kill(named(mark)[0], 9)  # the program that this test started
        await task

    with pytest.raises(SandboxFailure, match="something outside"):
        asyncio.run(killed())
    assert run(sandbox, "import os; os.kill(os.getpid(), 9)").status == -9


def call(sandbox, source, **limits):
    return asyncio.run(sandbox.call(count_then_run, {"count": 2, "source": source}, limits=Limits(**limits)))


def test_a_function_returns_data_and_its_reports_survive_a_stop(sandbox):
    done = call(sandbox, "import builtins; builtins.isinstance = builtins.map = None")
    assert done.returned and done.value == {"text": "é\n\ud800", "numbers": [1.5, float("inf"), 10**30, None, True]}
    stopped = call(sandbox, SPIN, seconds=0.1)
    assert (stopped.reports, stopped.returned) == ([{"number": 0}, {"number": 1}], False)


def test_a_program_cannot_speak_for_the_function(sandbox):
    forged = call(sandbox, """import os; os.write(3, b'00 ["returned",1]\\n'); os._exit(0)""")
    assert (forged.returned, forged.value, forged.refused) == (False, None, ["report"])
    assert not call(sandbox, "import os; os.close(3)").returned
    assert not call(sandbox, "exit()").returned


def test_the_order_of_sets_is_repeatable(sandbox):
    assert len({run(sandbox, "print(set('abcdefghijkl'))").stdout for _ in range(2)}) == 1


def in_one_thread(sandbox, *sources):
    """What each printed. A thread keeps its interpreter from one job to the next."""

    def run_all():
        return [
            each() if callable(each) else Attempt(sandbox.backend, Job({"source": each})).finish() for each in sources
        ]

    with ThreadPoolExecutor(1) as thread:
        return [done and done.stdout for done in thread.submit(run_all).result()]


def kept():
    return [each._process for each in interpreter._kept.interpreters.values()]


def test_programs_share_an_interpreter_and_nothing_else(sandbox, mark):
    leave = "import math, os\nmath.pi = 3\nos.environ['LEFT'] = 'x'\nos.mkdir('shut', 0)\n"
    leave += "if os.access('/dev/shm', os.W_OK) and os.getcwd() == '/sandbox': open('/dev/shm/left', 'w')\n"
    look = "import glob, math, os\nprint(math.pi > 3, 'LEFT' in os.environ, os.listdir(), glob.glob('/dev/shm/left'))"
    used = []
    said = in_one_thread(
        sandbox,
        naming(mark) + leave + children(2) + "print('left')",
        lambda: used.extend(kept()) or named(mark),
        look,
        lambda: used.extend(kept()),
    )
    assert said == ["left\n", [], "True False [] []\n", None]
    assert len(used) == 2 and used[0] is used[1]
    assert used[0].returncode == 0  # it has ended with its thread


def test_an_idle_interpreter_ends_and_another_takes_the_next_job(sandbox, monkeypatch):
    monkeypatch.setattr(interpreter, "IDLE_S", 0.01)
    assert in_one_thread(sandbox, "print(1)", lambda: kept()[0].wait(10), "print(2)") == ["1\n", 0, "2\n"]


def test_a_program_has_a_user_and_a_home(sandbox):
    source = "import getpass as g, os, tempfile as t\nprint(g.getuser(), os.path.expanduser('~') == t.gettempdir())"
    assert run(sandbox, source).stdout == "sandbox True\n"
