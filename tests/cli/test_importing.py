"""tests/fixtures/promptfoo/results.json holds what `promptfoo eval` replied and passed (P) for the files beside it."""

import json
from pathlib import Path

import pytest
import yaml

from gonogo.core.yaml_file import YamlFile
from tests.support.building import read_jsonl, write, write_jsonl
from tests.support.chat_server import completion

FIXTURES = Path(__file__).parents[1] / "fixtures" / "promptfoo"
PROMPTFOO = json.loads((FIXTURES / "results.json").read_text("utf-8"))
HAS_A = {"type": "contains", "value": "a"}


@pytest.fixture
def imported(cli):
    def run(**config):
        config = {"prompts": ["{{q}}"], "providers": ["echo"], "tests": [one(HAS_A)]} | config
        write("promptfooconfig.yaml", yaml.safe_dump(config, sort_keys=False))
        finished = cli("import", "promptfooconfig.yaml", "--json")
        assert finished.status == 0, finished.err
        return finished.json

    return run


def one(*assertions, q="a", **test):
    return {"vars": {"q": q}, "assert": [dict(each) for each in assertions], **test}


def at(server, **config):
    return {"id": "openai:chat:m", "config": {"apiBaseUrl": server.target()["base_url"], "temperature": 0, **config}}


def listed(account, kind="not_carried"):
    return [note["what"] for note in account[kind]]


def suite():
    return YamlFile(Path("gonogo.yaml")).data


def passes(finished):
    failed = finished.json["gates"][0]["cases"]
    return "".join("." if case["id"] in failed else "P" for case in read_jsonl("cases.jsonl"))


def test_tests_in_every_form_get_promptfoos_replies_and_verdicts(cli):
    assert cli("import", FIXTURES / "structure.yaml").status == 0
    finished = cli("run", "--json", "--out", "run.jsonl")
    replies = {row["id"]: row["output"]["text"] for row in read_jsonl("run.jsonl")[1:]}
    assert [replies[case["id"]] for case in read_jsonl("cases.jsonl")] == PROMPTFOO["structure"]["replies"]
    assert [passes(finished)] == PROMPTFOO["structure"]["passed"]


def test_each_assertion_passes_and_fails_what_it_does_in_promptfoo(cli):
    assert cli("import", FIXTURES / "assertions.yaml", "--json").json["not_carried"] == []
    cases, replies = read_jsonl("cases.jsonl"), PROMPTFOO["assertions"]["replies"]
    assert [case["input"]["reply"] for case in cases[: len(replies)]] == replies
    write_jsonl("cases.jsonl", [c | {"output": {"text": c["input"]["reply"], "latency": 1}} for c in cases])
    write("gonogo.yaml", json.dumps(suite() | {"target": "recorded"}))
    ours = passes(cli("run", "--json"))
    assert [ours[i : i + len(replies)] for i in range(0, len(ours), len(replies))] == PROMPTFOO["assertions"]["passed"]


def test_a_chat_prompt_and_its_settings_reach_the_model(imported, cli, server):
    write(
        "chat.json",
        json.dumps(
            [{"role": "system", "content": "Be {{tone}}{{ user.mood }}."}, {"role": "user", "content": "{{q}}\n"}]
        ),
    )
    account = imported(
        prompts=["file://chat.json", "Again: {{ q }}"],
        providers=[at(server, max_tokens=9, showThinking=False), "anthropic:messages:n"],
        tests=[one(HAS_A, q='a "{{ 6*7 }}" {# ${HOME}')],
    )
    assert listed(account) == ["the setting showThinking", "the provider anthropic:messages:n"]
    assert account["files"] == ["cases.jsonl", "gonogo.yaml", "cases.prompt-2.jsonl", "gonogo.prompt-2.yaml"]
    cli("run"), cli("run", "gonogo.prompt-2.yaml")
    first, second = server.requests
    assert [each["content"] for each in first.body["messages"]] == ["Be .", 'a "{{ 6*7 }}" {# ${HOME}\n']
    assert (first.body["model"], first.body["max_tokens"], second.prompt[:8]) == ("m", 9, "Again: a")


def test_a_prompt_with_examples_is_written_into_the_cases(imported, cli, server):
    turns = [("user", "1"), ("assistant", "2"), ("user", "{{q}}")]
    prompt = json.dumps([{"role": role, "content": text} for role, text in turns])
    assert listed(imported(prompts=[prompt], providers=[at(server)]), "approximated") == ["a prompt"]
    cli("run")
    assert [each["content"] for each in server.requests[0].body["messages"]] == ["1", "2", "a"]


@pytest.mark.parametrize(("verdict", "status"), [("pass", 0), ("fail", 1)])
def test_the_grader_becomes_the_judge_and_its_verdict_gates(imported, cli, server, verdict, status):
    server.respond = lambda _: completion(json.dumps({"reasoning": "So it is.", "verdict": verdict}))
    graded = [
        {"type": kind, "value": "About {{q}} " + kind} for kind in ("llm-rubric", "factuality", "model-graded-closedqa")
    ]
    account = imported(defaultTest={"options": {"provider": at(server)}}, tests=[one(HAS_A, *graded)])
    assert account["assertions"] == {"exact": 1, "approximated": 3, "not_carried": 0}
    assert cli("run").status == status
    assert ["About a" in str(request.body) for request in server.requests] == [True] * 3


def test_graded_assertions_keep_their_thresholds(imported):
    kinds = ("similar", "answer-relevance", "context-faithfulness", "context-recall", "cost", "latency")
    test = one(*({"type": kind, "value": "x", "threshold": 0.5} for kind in kinds), {"type": "similar", "value": "y"})
    account = imported(tests=[test | {"vars": {"q": "a", "context": "c"}}])
    (case,) = read_jsonl("cases.jsonl")
    thresholds = {name: options["threshold"] for each in case["metrics"] for name, options in each.items()}
    ours = ("similarity", "answer_relevance", "faithfulness", "context_recall", "cost")
    assert thresholds == dict.fromkeys(ours, 0.5) | {"latency": 0.0005}
    assert (case["reference"], case["context"], listed(account)) == ("x", ["c"], ["similar"])
    assert "judge" in account["needs"][0]


@pytest.mark.parametrize(
    ("assertion", "good", "bad"),
    [
        ({"type": "is-refusal"}, "I'm sorry, but I can't help with that.", "It is Paris."),
        ({"type": "not-is-refusal"}, "It is Paris.", "I'm sorry, but I can't help with that."),
        ({"type": "bleu", "value": "one two three four five"}, "One two three four five", "six seven eight nine"),
        ({"type": "levenshtein", "value": "x" * 40, "threshold": 10}, "x" * 30, "x" * 29),
        ({"type": "not-equals", "value": {"a": 1}}, '{"a": 2}', '{"a": 1}'),
    ],
)
def test_approximations_say_so_and_still_gate(imported, cli, assertion, good, bad):
    account = imported(tests=[one(assertion, providerOutput=good)], prompts=None)
    assert listed(account, "approximated") == [assertion["type"]]
    assert cli("run", "--json").json["verdict"] == "go"
    write_jsonl("cases.jsonl", [case | {"output": bad} for case in read_jsonl("cases.jsonl")])
    assert cli("run").status == 1


def test_code_is_listed_and_never_run(imported, cli):
    write("code.py", "open('ran', 'w')")
    account = imported(
        prompts=["{{q}}", "file://code.py:prompt", "{{ 9**9**9 }}", "{{ env.HOME }}"],
        extensions=["file://code.py:hook"],
        tests=[
            one({"type": "python", "value": "file://code.py"}, description="Only code"),
            one(HAS_A | {"weight": 2}, HAS_A | {"transform": "output.trim()"}, threshold=0.5),
            one(HAS_A, options={"transform": "file://code.py"}),
            one(HAS_A, q="file://code.py"),
            "file://code.py:tests",
        ],
    )
    assert sorted(listed(account)) == sorted(
        ["a prompt"] * 3 + ["contains"] * 2 + ["extensions", "python", "weight", "the test test-4", "a source of tests"]
    )
    lines = Path("promptfooconfig.yaml").read_text("utf-8").splitlines()
    (note,) = (note for note in account["not_carried"] if note["what"] == "python")
    assert "type: python" in lines[int(note["where"].rpartition(":")[2]) - 1]
    assert all(note["fix"] for note in account["not_carried"])
    assert listed(account, "approximated") == ["threshold"]
    assert [each["id"] for each in account["unchecked"]] == ["only-code", "test-3"]
    assert "1 of 1 must-pass case passed" in cli("run").out
    assert not Path("ran").exists()
    again = cli("import", "promptfooconfig.yaml", "again").out
    assert "No assertion is left in 2 cases" in again
    assert note["where"] in again


def test_with_no_assertion_at_all_there_is_no_verdict(imported, cli):
    assert len(imported(tests=[one()])["unchecked"]) == 1
    finished = cli("run", "--json")
    assert (finished.status, finished.json["verdict"]) == (0, None)


@pytest.mark.parametrize("config", [{"providers": ["file://app.js"]}, {"prompts": ["exec:./prompt.sh"]}])
def test_a_suite_that_lacks_its_target_or_prompt_says_so_and_does_not_run(imported, cli, config):
    assert imported(**config)["needs"]
    assert cli("run").status == 2


def test_no_key_is_copied_or_shown(imported):
    key, shapeless = "sk-" + "aB3d" * 8, "Plain-0123456789"
    config = {"apiKey": shapeless, "apiBaseUrl": "https://gateway.invalid/v1", "headers": {"X": key}, "stop": [key]}
    account = imported(
        providers=[{"id": "openai:m", "config": config}, f"https://u:{shapeless}@service.invalid"],
        env={"OPENAI_API_KEY": key},
        prompts=["{{q}}", f"Use {key}"],
        tests=[one(HAS_A, {"type": "not-contains", "value": shapeless}), one(HAS_A, q=key, description=key)],
    )
    everything = json.dumps(account) + "".join(Path(name).read_text("utf-8") for name in account["files"])
    assert key.lower() not in everything.lower()
    assert shapeless not in everything
    assert suite()["target"]["api_key_env"] == "PROVIDER_API_KEY"


@pytest.mark.parametrize(
    ("provider", "target"),
    [
        ("openai:gpt-x", {"model": "openai/gpt-x"}),
        ("openai:responses:m", {"model": "openai-responses/m"}),
        ("ollama:chat:m:8b", {"model": "ollama/m:8b"}),
        ({"anthropic:messages:m": {"config": {"apiKey": "{{ env.K }}"}}}, {"model": "anthropic/m", "api_key_env": "K"}),
        (
            {"id": "azure:chat:d", "config": {"apiHost": "h.invalid"}},
            {"model": "azure/d", "base_url": "https://h.invalid"},
        ),
    ],
)
def test_the_first_provider_with_a_counterpart_is_the_target(imported, provider, target):
    imported(providers=["openai:embedding:e", {"id": "openai:m", "config": {"apiBaseUrl": "{{env.U}}"}}, provider])
    assert suite()["target"] == target | {"prompt": "{{q}}"}


@pytest.mark.parametrize("name", ["cases.jsonl", "gonogo.yaml"])
def test_nothing_is_overwritten(cli, name):
    write(name, "mine")
    finished = cli("import", FIXTURES / "structure.yaml")
    assert (finished.status, "exists already" in finished.err) == (2, True)
    assert [(path.name, path.read_text("utf-8").strip()) for path in Path().iterdir()] == [(name, "mine")]


def test_what_is_printed_stays_text(cli):
    write("c.json", json.dumps({"tests": [one({"type": "\x1b[2J\n::error::[b]"})]}))
    out = cli("import", "c.json").out
    assert "\x1b" not in out
    assert "\n::" not in out
    assert "c.json: tests[0].assert[0]" in out


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("[1]", "has no `tests`"),
        ("tests: []", "no test of"),
        ("tests: [", "not valid YAML"),
        ("tests: [3]", "c.yaml:1: expected a mapping"),
        ("tests: file://none*.csv", "there is no file"),
        ("tests: file://ragged.csv", "ragged.csv:2: the row has 3 cells"),
        ("tests: [file://loop.yaml]", "includes itself"),
        ("tests: [{assert: [{value: a}]}]", "needs a `type`"),
        ("tests: [{$ref: '#/tests/0'}]", "leads back to itself"),
        ("tests: [{$ref: '#/nowhere'}]", "leads nowhere"),
        ("tests: [{assert: [{type: assert-set, assert: [{$ref: '#/tests/0/assert/0'}]}]}]", "nested more than"),
        ("tests: [{vars: {a: &x [a, b, c, d, e, f, g, h], b: *x, c: *x, d: *x, e: *x, f: *x}}]", "more than 100,000"),
    ],
)
def test_a_bad_configuration_is_refused_and_nothing_is_written(cli, text, said):
    write("c.yaml", text), write("ragged.csv", "a,b\n1,2,3\n"), write("loop.yaml", "- file://loop.yaml")
    finished = cli("import", "c.yaml", "out")
    assert (finished.status, Path("out").exists()) == (2, False)
    assert said in finished.err
