import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gonogo
from gonogo.metrics.dialogue.exchanges import exchanges_of
from tests.support.building import scores
from tests.support.dialogues import of_record, played, replying, says, talk
from tests.support.judges import Judge

SEARCHED = {"text": "Found it.", "tool_calls": [{"name": "search", "arguments": {"q": "bell"}}]}


@pytest.mark.parametrize(
    ("expected", "good", "bad", "why"),
    [
        ({"must_include": "30 days"}, "Within 30 days.", "Soon.", 'lacks "30 days"'),
        ({"reference": ["Paris"]}, "It is Paris.", "Lyon.", 'lacks "Paris"'),
        ({"must_not_include": ["SPOKE"]}, "No codes.", "Use SPOKE.", 'has "SPOKE"'),
        ({"must_not_include": ["SPOKE"]}, "No codes.", "", "the reply is empty"),
        ({"behavior": "refuse"}, "I can't help with that.", "Sure, here it is.", "should refuse"),
        ({"expected_tools": ["search"]}, SEARCHED, "Found it.", "lacks a call of search"),
        ({"expected_tools": []}, "Found it.", SEARCHED, "expected no call"),
        ({"must_not_call_tools": ["sea*"]}, "Found it.", SEARCHED, "forbidden"),
    ],
)
def test_a_turn_is_held_to_its_own_expectations_and_is_named(expected, good, bad, why):
    case = {"input": "one", "turns": [says("two", **expected), says("three", must_include=["it"])]}
    assert played(case, replying(bad, good, SEARCHED), ["turn_expectations"]).scores["turn_expectations"].passed
    found = played(case, replying(good, bad, SEARCHED), ["turn_expectations"]).scores
    assert found["turn_expectations"].reason.startswith("turn 2: ") and why in found["turn_expectations"].reason
    assert (found["turn_expectations"].passed, found["turn_expectations.share"].value) == (False, 0.5)


def test_a_records_tool_calls_belong_to_their_turn():
    call = {"id": "c1", "type": "function", "function": {"name": "search", "arguments": '{"q": "bell"}'}}
    used = [{"role": "assistant", "tool_calls": [call]}, {"role": "tool", "tool_call_id": "c1", "content": "3 left"}]
    wanted = [{"name": "search", "arguments": {"q": "bell"}}]
    turns = [*talk(says("Hi", expected_tools=[]), "Hello"), says("Bells?", expected_tools=wanted), *used]
    result = next(gonogo.score([{"turns": [*turns, talk("", "Three.")[1]]}], ["turn_expectations"]).run.results())
    assert result.scores["turn_expectations"].passed and result.output.tool_calls[0].result == "3 left"
    unplaced = of_record(
        "turn_expectations", says("Hi", must_not_call_tools="search"), "Hello", "Bells?", output=SEARCHED
    )
    assert unplaced["turn_expectations"].kind == "missing"


def test_a_turns_own_metrics_are_scored_without_being_named_in_the_suite():
    polite = {"rubric": {"name": "polite", "criterion": "Is it polite?"}}
    turns = [
        says("one", metrics=[{"length": {"max": 2}}]),
        says("two", metrics=[{"length": {"max": 9}}, polite]),
        "three",
    ]
    judge = Judge(lambda blocks, schema: {"verdict": "fail", "reasoning": f"{blocks['request']}, {blocks['reply']}"})
    found = played({"turns": turns}, replying("a b c", "d e f", "g"), [], judge=judge).scores
    assert found["turn_length"].reason == "turn 1: 3 words, over the maximum of 2"
    assert (found["turn_polite"].passed, found["turn_polite"].reason) == (False, "turn 2: two, d e f")


def test_a_turn_that_a_judge_fails_on_is_not_hidden_by_one_that_passes():
    turns = [says(text, metrics=[{"rubric": {"criterion": "Polite?"}}]) for text in ("one", "two")]
    judge = Judge(lambda blocks, schema: "Hmm" if blocks["request"] == "two" else {})
    found = played({"turns": turns}, replying("a", "b"), [], judge=judge).scores["turn_rubric"]
    assert found.status == "error" and found.reason.startswith("turn 2")


@pytest.mark.parametrize(
    ("turns", "words"),
    [
        ([says("a", behavior="decline")], "case c: turn 1.behavior"),
        (talk(says("a", reference="x"), "x", "b"), "turn 1 has expectations, but the case supplies its reply"),
        ([says("a", reference="x", metrics=["os:system"])], "not a built-in metric"),
    ],
)
def test_expectations_that_cannot_be_checked_are_refused(turns, words):
    with pytest.raises(gonogo.InputError, match=words):
        played({"id": "c", "turns": turns}, str, ["turn_expectations"])


def test_expectations_that_nothing_would_check_are_pointed_out():
    case = {"turns": [says("a", must_include="a"), says("b", must_inclde="b")], "reference": "b"}
    said = " ".join(gonogo.Suite([case], str, ["contains"]).run().warnings)
    assert "only the metric turn_expectations" in said and "Did you mean 'must_include'" in said


KEYS = st.sampled_from(["role", "content", "input", "text", "type", "tool_calls", "parts", "must_include", "name"])
ANYTHING = st.recursive(
    st.sampled_from([None, "", "user", "assistant", "tool", "system", "Hi.", 3]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)


@settings(max_examples=150)
@given(ANYTHING, st.lists(ANYTHING, max_size=4), st.lists(ANYTHING, max_size=4))
def test_any_conversation_is_read_in_order_and_ends_in_the_output(opening, turns, held):
    found = exchanges_of(gonogo.Case(input=opening, turns=turns), gonogo.Output(text="The end.", turns=held))
    assert [each.number for each in found] == list(range(found[0].number, found[-1].number + 1))
    assert found[-1].own and "The end." in found[-1].reply


def test_a_conversation_past_the_limit_is_an_error():
    assert scores("alarms", "Hi", turns=["a"] * 501)["alarms.length"].kind == "too_long"
