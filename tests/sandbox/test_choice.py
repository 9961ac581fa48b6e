import dataclasses
import os
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from gonogo.core.errors import InputError
from gonogo.sandbox import Limits, Sandbox, SandboxFailure, backends, choice, find_sandbox, seccomp, visible
from tests.support.building import write
from tests.support.sandboxes import ON_LINUX, run, sandbox_named


@pytest.fixture
def own_path(tmp_path, monkeypatch):
    """A PATH with only this test's stand-ins on it, and no memory of earlier self-tests."""
    monkeypatch.setattr(choice, "_fault_of", choice._fault_of.__wrapped__)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.delenv("GONOGO_SANDBOX", raising=False)
    return lambda name, script: write(tmp_path / "bin" / name, f"#!/bin/sh\n{script}\n").chmod(0o755)


def changed(backend, **confinement):
    def launch(limits, readable):
        found = backend(limits, readable)
        return dataclasses.replace(found, confinement=found.confinement | confinement)

    return launch


@pytest.mark.parametrize("is_installed", [False, True])
def test_landlock_stands_in_for_a_missing_or_broken_bubblewrap(own_path, monkeypatch, is_installed):
    sandbox_named("landlock", monkeypatch)
    monkeypatch.delenv("GONOGO_SANDBOX")
    if is_installed:
        own_path("bwrap", "echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1")
    assert find_sandbox().name == find_sandbox(unsafe=True).name == "landlock"


def test_with_none_it_says_why_for_each(own_path, monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.setattr(seccomp, "is_supported", lambda: False)
    own_path("podman", "echo 'Error: image not known' >&2; exit 125")
    with pytest.raises(InputError) as refusal:
        find_sandbox()
    for words in ("bwrap is not on PATH", "x86-64", "podman: Error: image not known", "docker is not", "unsafe: true"):
        assert words in str(refusal.value)
    assert run(find_sandbox(unsafe=True), "print(6 * 7)").stdout == "42\n"


def test_an_unknown_name_is_refused(monkeypatch):
    monkeypatch.setenv("GONOGO_SANDBOX", "bublewrap")
    with pytest.raises(InputError, match="Did you mean 'bubblewrap'"):
        find_sandbox(unsafe=True)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_the_self_test_sees_missing_walls():
    fault = choice.self_test(backends.unconfined)
    assert fault == "it let a program read a file outside, write a file outside, reach the network"


def test_a_guard_that_cannot_be_set_is_a_failure_and_runs_nothing(monkeypatch, tmp_path):
    sandbox_named("landlock", monkeypatch)
    broken = changed(backends.landlock, landlock=[str(tmp_path / "absent")])
    assert "No such file" in choice.self_test(broken)
    with pytest.raises(SandboxFailure):
        run(Sandbox("broken", broken), "open('../ran', 'w')")


def test_without_a_listener_children_are_forbidden(monkeypatch):
    sandbox_named("landlock", monkeypatch)
    deaf = changed(backends.landlock, filters=seccomp.filters() | {"watching": bytes(7)})
    assert choice.self_test(deaf) is None
    done = run(Sandbox("deaf", deaf), "import os, threading; threading.Thread(target=print).start(); os.fork()")
    assert (done.stdout, done.raised.type) == ("\n", "PermissionError")


def test_a_container_gets_no_network_and_none_of_the_environment(own_path, monkeypatch):
    own_path("podman", "exit 1")
    monkeypatch.setenv("OWN_SECRET", "hunter2")
    command = backends.BACKENDS["podman"](Limits(), []).python
    assert {"--network=none", "--pull=never", "--rm", "--read-only"} <= set(command)
    assert not [word for word in command if "OWN_SECRET" in word or word.startswith("--volume")]


@pytest.mark.parametrize("name", ON_LINUX)
def test_a_project_that_is_its_own_virtual_environment_stays_hidden(name, monkeypatch, tmp_path):
    sandbox_named(name, monkeypatch)
    venv.create(tmp_path, symlinks=True)
    write(next(tmp_path.glob("lib/*/site-packages")) / "installed.py", "x = 1")
    secret = write(tmp_path / ".env", "KEY=hunter2")
    program = f"import installed; print(installed.x); print(open({str(secret)!r}).read())"
    host = f"import asyncio, gonogo.sandbox as s; print(asyncio.run(s.Sandbox('', s.backends.{name}).run({program!r})))"
    path = os.pathsep.join([str(Path(visible.__file__).parents[2]), *visible.libraries()])
    said = subprocess.check_output(
        [tmp_path / "bin/python", "-c", host], env=os.environ | {"PYTHONPATH": path}, text=True
    )
    assert "stdout='1\\n'" in said and f"outside='{secret}'" in said
