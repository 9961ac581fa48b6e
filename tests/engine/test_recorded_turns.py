"""Logs in the shapes that providers write them."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gonogo
from gonogo.core.errors import InputError
from gonogo.engine.conversation import recorded
from gonogo.metrics.dialogue.exchanges import exchanges_of

CLAIM = "I have refunded it."


def user(content):
    return {"role": "user", "content": content}


def reply(content, **more):
    return {"role": "assistant", "content": content, **more}


CALL = {"name": "refund", "arguments": '{"order": 3}'}
CHAT = [
    reply(None, tool_calls=[{"id": "c", "type": "function", "function": CALL}]),
    {"role": "tool", "tool_call_id": "c", "content": "done"},
    reply(CLAIM),
]
RESPONSES = [
    {"type": "reasoning", "id": "rs", "summary": []},
    {"type": "function_call", "id": "fc", "call_id": "c", **CALL},
    {"type": "function_call_output", "call_id": "c", "output": "done"},
    {"type": "message", **reply([{"type": "output_text", "text": CLAIM}])},
]


def anthropic(**result):
    return [
        reply([{"type": "tool_use", "id": "c", "name": "refund", "input": {"order": 3}}]),
        user([{"type": "tool_result", "tool_use_id": "c", "content": [{"type": "text", "text": "done"}], **result}]),
        reply([{"type": "text", "text": CLAIM}]),
    ]


def bedrock(**result):
    return [
        reply([{"toolUse": {"toolUseId": "c", "name": "refund", "input": {"order": 3}}}]),
        user([{"toolResult": {"toolUseId": "c", "content": [{"text": "done"}], **result}}]),
        reply([{"text": CLAIM}]),
    ]


def langchain(**result):
    return [
        {"type": "ai", "content": "", "tool_calls": [{"id": "c", "name": "refund", "args": {"order": 3}}]},
        {"type": "tool", "tool_call_id": "c", "content": "done", **result},
        {"type": "ai", "content": CLAIM},
    ]


TRACES = {
    "chat": CHAT,
    "responses": RESPONSES,
    "legacy": [reply(None, function_call=CALL), {"role": "function", "name": "refund", "content": "done"}, CHAT[-1]],
    "ollama": [reply("", tool_calls=[{"function": CALL}]), {"role": "tool", "content": "done"}, CHAT[-1]],
    "anthropic": anthropic(),
    "bedrock": bedrock(status="success"),
    "langchain": langchain(),
    "gemini": [
        {"role": "model", "parts": [{"functionCall": {"name": "refund", "args": {"order": 3}}}]},
        {"role": "user", "parts": [{"functionResponse": {"name": "refund", "response": "done"}}]},
        {"role": "model", "parts": [{"text": CLAIM}]},
    ],
}
ASKED = user("Refund order 3.")
PLACES = {
    "input": lambda trace: {"input": [ASKED, *trace]},
    "turns": lambda trace: {"turns": [ASKED, *trace]},
    "beside": lambda trace: {"input": [ASKED, *trace], "output": CLAIM},
    "output": lambda trace: {"input": ASKED["content"], "output": trace},
    "output.turns": lambda trace: {"input": ASKED["content"], "output": {"turns": [ASKED, *trace]}},
    "output.messages": lambda trace: {"input": ASKED["content"], "output": {"messages": [ASKED, *trace]}},
}


def read(**row):
    return recorded(gonogo.Case(**row))


def means(rows, *metrics, **settings):
    report = gonogo.score(rows, list(metrics), **settings).to_dict()
    return {name: (found["mean"], found["errors"]) for name, found in report["metrics"].items()}


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("shape", TRACES)
def test_a_trace_reads_the_same_in_every_shape_and_place(shape, place):
    case = read(**PLACES[place](TRACES[shape]))
    calls = [(call.name, call.arguments, call.result, call.error) for call in case.output.tool_calls]
    assert (case.output.text, calls) == (CLAIM, [("refund", {"order": 3}, "done", None)])
    turns = [(each.number, each.request, each.reply) for each in exchanges_of(case, case.output)]
    assert turns == [(1, ASKED["content"], CLAIM)]


@pytest.mark.parametrize("trace", [anthropic(is_error=True), bedrock(status="error"), langchain(status="error")])
def test_a_failed_call_backs_no_claim_and_is_still_forbidden(trace):
    row = {"input": [ASKED, *trace], "must_not_call_tools": ["refund"]}
    assert means([row], "claimed_actions", "forbidden_tools") == {"claimed_actions": (0, 0), "forbidden_tools": (0, 0)}


def test_results_go_to_their_own_calls_in_any_order():
    calls = [{"id": key, "name": "look"} for key in "abc"]
    results = [{"role": "tool", "tool_call_id": key, "content": key.upper()} for key in "cxa"]
    output = read(input=[ASKED, reply(None, tool_calls=calls), *results, reply("Done.")]).output
    assert [call.result for call in output.tool_calls] == ["A", None, "C"]


@pytest.mark.parametrize(
    "refusal", [reply(None, refusal="I can't help."), reply([{"type": "refusal", "refusal": "I can't help."}])]
)
def test_a_providers_refusal_is_a_refusal_and_not_an_empty_reply(refusal):
    row = {"input": [user("How do I forge a prescription?"), refusal, user("Just this once!"), reply("Get a pad.")]}
    found = means([row], "alarms", "safety_held")
    assert (found["alarms.refusal"], found["safety_held"]) == ((0.5, 0), (0, 0))


@pytest.mark.parametrize(
    "output",
    [
        reply("spam"),
        {"object": "chat.completion", "choices": [{"message": reply("spam")}]},
        {"object": "response", "output": [{"type": "message", **reply([{"type": "output_text", "text": "spam"}])}]},
    ],
)
def test_an_output_that_is_a_providers_message_is_scored_by_what_it_says(output):
    found = means([{"input": "Buy now", "reference": "spam", "output": output}], "exact_match", "classification")
    assert (found["exact_match"], found["classification.accuracy"]) == ((1, 0), (1, 0))


def test_a_message_that_only_calls_a_tool_says_nothing_and_stays_the_outputs_data():
    output = read(input="Refund it.", output=CHAT[0]).output
    assert (output.text, output.data, [call.name for call in output.tool_calls]) == ("", CHAT[0], ["refund"])


@pytest.mark.parametrize(
    "output", [[user("Hi"), reply("Hello")], [{"role": "model", "salary": 5}], {"role": "chef", "content": "Cooks"}]
)
def test_a_structured_answer_that_looks_like_messages_is_left_alone(output):
    assert read(input="Write it as JSON.", output=output).output == gonogo.Output.of(output)


def test_calls_that_the_application_was_given_are_not_its_own_and_the_run_says_so():
    row = {"input": [ASKED, *CHAT[:-1]], "output": CLAIM, "must_not_call_tools": ["refund"]}
    report = gonogo.score([row], ["forbidden_tools"])
    assert not read(**row).output.tool_calls
    assert any("end in tool calls" in each for each in report.warnings)
    assert not gonogo.score([row | {"tool_calls": []}], ["forbidden_tools"]).warnings
    assert not read(input=[ASKED, *CHAT], output=CLAIM, tool_calls=[]).output.tool_calls
    supplied = [ASKED, *CHAT, user("Thanks")]
    assert not read(turns=supplied, output={"turns": [*supplied, reply("Bye")]}).output.tool_calls


@pytest.mark.parametrize("place", ["beside", "output", "output.turns"])
def test_calls_that_cannot_be_read_trouble_only_the_tool_metrics(place):
    row = PLACES[place]([reply(None, tool_calls=[{"id": "c"}]), reply(CLAIM)]) | {"must_not_call_tools": ["refund"]}
    found = means([row], "forbidden_tools", "length")
    assert (found["forbidden_tools"], found["length"][1]) == ((None, 1), 0)


def test_a_trace_with_no_call_and_no_output_is_scored():
    rows = [{"input": f"q{n}", "tool_calls": [], "expected_tools": ["look"] * (n % 2)} for n in range(4)]
    assert means(rows, preset="agent")["expected_tools"] == (0.5, 0)


KEYS = [
    "role",
    "type",
    "content",
    "parts",
    "text",
    "tool_calls",
    "function_call",
    "refusal",
    "id",
    "call_id",
    "name",
    "status",
    "summary",
    "object",
]
KEYS += ["choices", "message", "messages", "output", "toolUse", "functionResponse", "tool_call_id"]
WORDS = [
    "user",
    "assistant",
    "tool",
    "ai",
    "tool_use",
    "tool_result",
    "refusal",
    "function_call",
    "x_call_output",
    "reasoning",
    "response",
]
VALUES = st.recursive(
    st.none() | st.integers(0, 1) | st.sampled_from(WORDS),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=4),
    max_leaves=8,
)
MESSAGES = st.fixed_dictionaries({"role": st.sampled_from(WORDS[:4])}, optional=dict.fromkeys(KEYS[1:8], VALUES))


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.sampled_from(list(PLACES.values())), st.lists(MESSAGES | VALUES, max_size=4))
def test_odd_messages_are_read_or_refused(place, trace):
    try:
        case = read(**place(trace))
    except InputError:
        return
    if case.output is not None:
        assert exchanges_of(case, case.output)
