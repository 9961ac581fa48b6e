"""Downloading, from a hub on loopback. The hub's client reads its settings on import, so each run is a process."""

import json
import os
import shutil
from pathlib import Path

import pytest

from gonogo.core.errors import InputError
from gonogo.local.source import locate
from tests.support.building import read_jsonl, start, write_jsonl
from tests.support.local_models import Hub, tiny, with_pooling


@pytest.fixture
def hub():
    write_jsonl("rows.jsonl", [{"output": "a cat", "reference": "the dog"}])
    with Hub(with_pooling(tiny("served"), {"pooling_mode": "cls"})) as running:
        yield running


def scored(hub, model="acme/tiny"):
    environment = {key: value for key, value in os.environ.items() if not key.startswith(("HF_", "HUGGING"))}
    environment |= {"HF_ENDPOINT": hub.url, "HF_HOME": str(Path("hf").absolute()), "GONOGO_CACHE": "cache"}
    process = start(
        "score", "rows.jsonl", "-m", f"similarity:model={model}", "--json", "--out=run.jsonl", env=environment
    )
    out, err = process.communicate()
    assert "Traceback" not in err
    return process.returncode, out, err


def test_a_model_is_downloaded_once_and_then_needs_no_hub(hub):
    status, out, err = scored(hub)
    assert status == 0 and "Downloading the model acme/tiny" in err and "Preparing" in err
    mean = json.loads(out)["metrics"]["similarity"]["mean"]
    version = read_jsonl("run.jsonl")[0]["metrics"]["similarity"]["version"]
    assert version == "1+acme/tiny@aaaaaaaaaaaa:fp32:cls:62"

    hub.requests.clear()
    hub.commit = "b" * 40
    status, out, err = scored(hub)
    assert (status, hub.requests) == (0, []) and "model" not in err
    assert read_jsonl("run.jsonl")[0]["metrics"]["similarity"]["version"] == version

    # Only the hub's own cache was kept, as a CI job might keep it.
    shutil.rmtree("cache")
    hub.down = True
    status, out, _ = scored(hub)
    assert (status, json.loads(out)["metrics"]["similarity"]["mean"]) == (0, mean)


def test_a_model_that_cannot_be_had_stops_everything_before_the_run(hub):
    status, _, err = scored(hub, "acme/tiny@v2")
    assert status == 2 and "acme/tiny@v2 is neither a folder nor a model" in " ".join(err.split())
    hub.down = True
    status, _, err = scored(hub)
    assert status == 2 and "cannot download the model acme/tiny" in " ".join(err.split())
    assert not Path("run.jsonl").exists()


def test_no_weights_are_fetched_for_a_model_that_cannot_run(hub):
    tiny("served", model_type="mpnet")
    status, _, err = scored(hub)
    assert status == 2 and "optimum-cli" in err
    assert not [path for path in hub.requests if "safetensors" in path]


@pytest.mark.parametrize("name", ["", "./gone", "/gone", "a/b/c", "a/../b", "a b", "a@", "a\0", "a" * 5000])
def test_a_name_that_is_no_folder_and_no_id(name):
    with pytest.raises(InputError, match="no model folder"):
        locate(name)


def test_a_folder_is_relative_to_the_suite_and_outranks_the_hub():
    Path("suite/acme/tiny").mkdir(parents=True)
    assert locate("acme/tiny", Path("suite")) == str(Path("suite/acme/tiny").resolve())
    assert locate("acme/tiny@v1.0") == "acme/tiny@v1.0"
