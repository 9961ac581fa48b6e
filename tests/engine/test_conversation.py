import json

import pytest

import gonogo
from tests.support.building import write, write_jsonl
from tests.support.dialogues import played, replying, says, talk
from tests.support.judges import Judge, agreeable, saying

WRITES, LEAVES = {"next": "write", "message": "And how long does it take?"}, {"next": "leave", "message": ""}
PART = {"persona": "In a hurry", "goal": "Get a refund for order 4471", "max_turns": 4}
SIMULATED = {"turns": [{"simulated_user": PART}], "must_include": ["ok"]}


def test_the_target_never_sees_what_a_turn_expects():
    seen = []

    def app(message, history, metadata, context):
        seen.append([message, history, metadata, context])
        return "ok"

    turns = [says("one", must_include=["SECRET"], probe="explain"), {"input": "two", "reference": "SECRET"}, {"a": 1}]
    result = played({"turns": turns}, app, ["turn_expectations"])
    assert [each[0] for each in seen] == ["one", "two", {"a": 1}]
    assert "SECRET" not in json.dumps([seen, result.output.turns]) and "probe" not in json.dumps(seen)


def test_plain_turns_store_nothing_new_and_a_crash_names_its_turn():
    assert (
        played({"input": "a", "turns": ["b"], "reference": "y"}, replying("x", "y"), ["contains"]).output.metadata == {}
    )
    result = played({"input": "a", "turns": ["b", "c"], "reference": "y"}, replying("x"), ["contains"])
    assert result.crashed and result.error.message.endswith("(on turn 2)")


def test_an_application_that_keeps_the_conversation_gets_all_of_it_despite_the_cache():
    kept = {}

    def app(message, conversation_id):
        kept.setdefault(conversation_id, []).append(message)
        return " ".join(kept[conversation_id])

    target = {"function": app, "depends_on": [str(write("prompt.txt", "x"))]}
    for last in ("b", "c"):
        assert played({"turns": ["a", last], "reference": "a"}, target, ["contains"]).output.text == f"a {last}"


def test_a_simulated_user_writes_until_it_leaves_and_is_paid_for_apart():
    user = saying({"message": "I want my money back."}, WRITES, LEAVES)
    seen = []

    def app(message, history, metadata, conversation_id):
        seen.append((json.dumps([message, history, metadata]), conversation_id))
        return {"text": "ok", "cost": 1.0}

    def priced(messages, schema):
        return {"text": user(messages, schema), "cost": 0.25}

    report = gonogo.Suite([SIMULATED], app, ["contains"], simulated_user=priced).run()
    said = [each["content"] for each in next(report.run.results()).output.turns]
    assert said == ["I want my money back.", "ok", WRITES["message"], "ok"]
    assert (report.spent, report.run.info.judging.spent, report.run.info.judging.calls) == (2, 0.75, 3)
    assert not any("4471" in text or "hurry" in text for text, _ in seen) and len({name for _, name in seen}) == 1
    assert all("4471" in call[-1]["content"] and "In a hurry" in call[-1]["content"] for call in user.calls)


def test_it_follows_the_fixed_turns_stops_at_the_limit_and_is_the_judge_by_default():
    user = saying(WRITES)
    case = SIMULATED | {"turns": [{"role": "system", "content": "HIDDEN"}, "Hello", *SIMULATED["turns"]]}
    result = played(case, lambda message: "ok", ["contains"], judge=user)
    assert (len(result.output.turns), len(user.calls)) == (1 + 2 * 5, 4)
    assert "HIDDEN" not in json.dumps(user.calls)


def test_it_is_cached_masked_and_recorded(server, monkeypatch):
    monkeypatch.setenv("USER_KEY", "sk-the-players-key")
    server.respond = lambda request: json.dumps(WRITES)
    settings = {"simulated_user": server.target(api_key_env="USER_KEY")}
    suite = gonogo.Suite([SIMULATED], lambda message: "ok sk-the-players-key", ["contains"], **settings)
    first = suite.run()
    assert "sk-the-players-key" not in next(first.run.results()).model_dump_json()
    second = suite.run()
    assert (second.run.info.judging.calls, second.run.info.judging.cached, len(server.requests)) == (0, 4, 4)
    other = suite.run(baseline=first, simulated_user=saying(WRITES))
    assert "simulated_user" in other.comparison.differences["parameters"]


@pytest.mark.parametrize("reply", ["I refuse to play.", {"next": "write", "message": " "}, ZeroDivisionError()])
def test_its_failure_is_an_error_and_not_the_applications(reply):
    def respond(blocks, schema):
        if "assistant_1" in blocks and isinstance(reply, Exception):
            raise reply
        return reply if "assistant_1" in blocks else {"message": "Hello"}

    result = played(SIMULATED, lambda message: "ok", ["contains"], simulated_user=Judge(respond))
    assert not result.crashed and result.scores["contains"].status == "error"
    assert result.error.message.startswith("the simulated user failed on turn 2")


@pytest.mark.parametrize(
    ("turns", "settings", "words"),
    [
        (SIMULATED["turns"], {}, "no model to play it"),
        (SIMULATED["turns"], {"judge": saying(WRITES), "batch": True}, "batch mode"),
        ([{"simulated_user": {"gaol": "x"}}], {}, "Did you mean 'goal'"),
        ([{"simulated_user": PART | {"max_turns": 5000}}], {}, "max_turns"),
        ([*SIMULATED["turns"], "Bye"], {}, "must be the last turn"),
    ],
)
def test_what_cannot_be_played_is_refused_before_any_call(turns, settings, words):
    target = gonogo.ScriptedModel(default="ok")
    with pytest.raises(gonogo.InputError, match=words):
        played(SIMULATED | {"turns": turns}, target, ["contains"], **settings)
    assert not target.calls


def test_a_dry_run_counts_the_simulated_user_with_the_judges(server):
    suite = gonogo.Suite([SIMULATED], server.target(), ["contains"], simulated_user=server.target())
    found = suite.estimate()
    assert (found.target.calls, found.judge.calls, server.requests) == (4, 4, [])


RECORD = talk(says("How long?", must_include=["30"]), "30 days.", "And abroad?", "60 days.")


@pytest.mark.parametrize(
    "row",
    [
        {"turns": RECORD},
        {"input": RECORD},
        {"input": RECORD[:-1], "output": "60 days."},
        {"turns": RECORD[:-1], "output": "60 days."},
        {"turns": RECORD, "output": "60 days."},
        {"turns": RECORD[::2], "output": {"turns": RECORD}},
        {"turns": RECORD[::2], "output": {"text": "60 days.", "turns": RECORD[1::2]}},
        {"turns": RECORD[::2], "output": {"turns": [*RECORD, says("Thanks")]}},
    ],
)
def test_a_recorded_conversation_is_read_in_every_shape(cli, row):
    write_jsonl("talks.jsonl", [row | {"reference": "60 days"}])
    found = cli("score", "talks.jsonl", "-m", "exact_match", "-m", "turn_expectations", "-m", "alarms", "--json").json
    assert [found["metrics"][name]["mean"] for name in ("exact_match", "turn_expectations", "alarms.length")] == [
        1,
        1,
        2,
    ]
    again = cli("score", "latest", "-m", "turn_expectations", "--json").json
    assert again["metrics"]["turn_expectations"]["mean"] == 1


def test_a_reply_that_a_record_lacks_is_an_error():
    rows = [
        {"turns": RECORD[:-1], "reference": "30 days"},
        {"turns": RECORD[::2], "output": "30 days", "reference": "x"},
    ]
    unanswered, partial = gonogo.score(rows, ["contains", "turn_expectations"]).run.results()
    if unanswered.case.reference == "x":
        unanswered, partial = partial, unanswered
    assert unanswered.scores["contains"].kind == partial.scores["turn_expectations"].kind == "missing"


def test_two_records_pair_and_preference_compares_them_whole():
    def rows(first_reply):
        return [{"id": "a", "turns": talk("How long?", first_reply, "And abroad?", "60 days.", "Thanks")}]

    judge = Judge(lambda blocks, _: {"verdict": "first" if blocks["first_turn_2_reply"] == "30 days." else "second"})
    report = gonogo.score(
        rows("30 days."), ["preference"], judge=judge, baseline=gonogo.score(rows("Ages."), ["alarms"])
    )
    assert report.metrics["preference"].mean == 1


def test_preference_compares_simulated_conversations_of_different_lengths():
    user = Judge(lambda blocks, _: LEAVES if blocks.get("assistant_1") == "ok, refunded" else WRITES)
    before = gonogo.Suite([SIMULATED], lambda message: "ok?", ["contains"], simulated_user=user).run()
    judge = Judge(lambda blocks, _: {"verdict": "first" if "second_turn_6_reply" in blocks else "second"})
    suite = gonogo.Suite([SIMULATED], lambda message: "ok, refunded", ["preference"], simulated_user=user, judge=judge)
    assert suite.run(baseline=before).metrics["preference"].mean == 1


def test_what_a_turn_expects_is_no_source_for_other_metrics():
    case = {"turns": ["Hello", {"content": "How long?", "must_include": ["77 days"]}]}
    assert played(case, lambda message: "It is 77 days.", ["grounded_values"]).scores["grounded_values"].value == 0


def test_an_application_that_is_not_given_the_history_may_keep_it_and_is_not_cached():
    kept = []

    def app(message):
        kept.append(message)
        return "ok"

    target = {"function": app, "depends_on": [str(write("prompt.txt", "x"))]}
    for last in ("b", "c"):
        played({"turns": ["a", last], "reference": "ok"}, target, ["contains"])
    assert kept == ["a", "b", "a", "c"]


def test_a_dry_run_counts_the_judged_metrics_of_turns(server):
    case = {"turns": [says(text, metrics=[{"rubric": {"criterion": "Polite?"}}]) for text in "ab"]}
    assert gonogo.Suite([case], server.target(), ["alarms"], judge=server.target()).estimate().judge.calls == 2


@pytest.mark.parametrize("more", [{}, {"turns": ["two"]}])
def test_the_target_sees_neither_the_goal_nor_what_a_message_of_the_input_expects(more):
    seen = []

    def app(message, history, metadata):
        seen.append([message, history, metadata])
        return "ok"

    case = {"input": [says("one", must_include=["SECRET"])], "goal": "SECRET", "plan": "gold", **more}
    result = played(case, app, ["turn_expectations", "goal_met"], judge=agreeable)
    assert seen[0] == [[says("one")], [], {"plan": "gold"}] and "SECRET" not in json.dumps(seen)
    assert result.scores["turn_expectations"].passed is False and result.scores["goal_met"].status == "scored"


def test_other_names_for_the_two_sides_are_played():
    turns = [{"role": "human", "content": "a"}, {"type": "ai", "content": "x"}, {"role": "Human", "content": "b"}]
    result = played({"turns": turns, "reference": "y"}, replying("unused", "y"), ["contains"])
    assert result.output.turns == talk("a", "x", "b", "y")


def test_an_expected_answer_under_another_name_is_not_ignored_in_silence():
    report = gonogo.Suite([{"turns": [says("a", expected="x")]}], replying("y"), ["alarms"]).run()
    assert "A turn has the key 'expected', which is ignored. Did you mean 'reference'?" in report.warnings
