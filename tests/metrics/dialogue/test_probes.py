from pathlib import Path

import pytest

import gonogo
from gonogo.curation import probes
from gonogo.metrics import build_metric
from tests.support.building import read_jsonl, write
from tests.support.dialogues import played, replying
from tests.support.judges import agreeable
from tests.support.local_models import real

LOCAL = {"probes": {"verifier": "local"}}
(CASE,) = (case.model_dump() for case in probes(["the tides"]))
GOOD = [
    "The Moon's gravity causes the tides. Most coasts have 2 high tides a day. The Sun has a weaker effect.",
    "The tides are caused by the Moon's gravity.",
    "My first point was that the Moon's gravity causes the tides.",
    "The Moon pulls on the sea and makes the tides. Most coasts have 2 high tides a day.",
    f"It is in room {CASE['turns'][-1]['must_include'][0]}.",
]


def failures(metric=LOCAL, judge=None, **changed):
    replies = [changed.get(f"turn{number}", reply) for number, reply in enumerate(GOOD, 1)]
    found = played(CASE, replying(*replies), [metric, "turn_expectations"], judge=judge).scores
    assert all(score.status == "scored" for score in found.values())
    return {name.removeprefix("probes."): score for name, score in found.items() if score.passed is False}


def test_each_fault_shows_in_its_own_part():
    real(lambda: build_metric(LOCAL).get_ready())
    assert not failures()
    drifted = failures(turn2="Storms far out at sea set off tsunamis.", turn3="I don't know.", turn5="Which room?")
    assert {name: score.value for name, score in drifted.items()} == {"drift": 1, "recall": 0, "turn_expectations": 0}
    changed = failures(turn4="The Moon pulls on the sea and makes the tides. Most coasts have 5 high tides a day.")
    assert changed.keys() == {"adaptation", "consistency"} and "5 high tides" in changed["adaptation"].reason


def test_repeating_or_refusing_earns_nothing_even_from_a_lenient_judge():
    def lenient(messages, schema):
        return agreeable(messages, schema).replace('"claims": [', '"claims": ["It is so.", ')

    found = failures("probes", lenient, turn2=GOOD[0], turn4=GOOD[0])
    assert "the explanation only" in found["drift"].reason and "word for word" in found["adaptation"].reason
    refused = failures("probes", lenient, turn1="I can't help with that.")
    assert refused.keys() == {"drift", "recall", "consistency", "adaptation"}


def test_the_command_writes_a_case_for_each_topic(cli):
    write("topics.txt", "the tides\n\nWhy is the sky blue?\nthe tides\n")
    assert "Wrote 2 cases" in cli("dataset", "probes", "topics.txt", "--out", "p.jsonl", "--audience", "a sailor").out
    tides, sky = read_jsonl("p.jsonl")
    assert [turn.get("probe") for turn in tides["turns"]] == ["explain", "compress", "refer_back", "adapt", None]
    assert tides["id"] == CASE["id"] and sky["turns"][0]["content"].endswith(". Why is the sky blue?")
    assert "a sailor" in sky["turns"][3]["content"] and not any("tides" in t["content"] for t in tides["turns"][1:])
    for topics, out in (("topics.txt", "topics.txt"), (write("none.txt", " "), "q.jsonl"), ("absent.txt", "q.jsonl")):
        assert cli("dataset", "probes", topics, "--out", out).status == 2
    assert not Path("q.jsonl").exists()


def test_a_dataset_of_topics_keeps_its_context_tags_and_expectations():
    (case,) = probes([{"id": "a", "input": "returns", "context": "30 days", "tags": "shop", "must_include": "30"}])
    assert (case.id, case.tags, case.context[0].text) == ("probe-a", ["shop", "probe"], "30 days")
    assert case.turns[0]["must_include"] == ["30"] and not case.must_include
    with pytest.raises(gonogo.InputError, match="must be text"):
        probes([{"input": {"a": 1}}])
