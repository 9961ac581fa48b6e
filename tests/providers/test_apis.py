"""Each API against its official SDK: our requests fit its types, and it reads a reply as we do."""

import json

import pytest
from pydantic import TypeAdapter

import gonogo
from gonogo.core.errors import CallError, InputError
from gonogo.providers.schemas import for_anthropic, openai_format
from tests.support import apis
from tests.support.asking import JUDGING, SCHEMA, asked
from tests.support.chat_server import Reply, completion

each_api = pytest.mark.parametrize("api", apis.APIS)
either_way = pytest.mark.parametrize("stream", [False, True])
TOOL = {"name": "weather", "description": "Today's", "parameters": SCHEMA}
IMAGE = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
REPLAY = [
    {"role": "user", "content": [{"type": "text", "text": "Where?"}, IMAGE]},
    {"role": "assistant", "tool_calls": [{"name": "weather", "arguments": {"city": "Lima"}}, {"name": "clock"}]},
    {"role": "tool", "content": {"sky": "grey"}},
    {"role": "tool", "content": "noon"},
    {"role": "user", "content": "And here?"},
]


def result(server, api, case=None, **options):
    target = server.target(model=f"{api}/m", **options)
    return next(gonogo.Suite([case or {"input": "Where?"}], target, ["first_token"]).run().run.results())


@each_api
@either_way
def test_a_request_with_everything_fits_the_sdks_types(server, api, stream):
    server.respond = apis.answering(api, '{"city": "Oslo"}', calls=True)
    params = {"max_tokens": 99, "tool_choice": {"type": "function", "function": {"name": "weather"}}}
    params |= {"stop": "END"} if api == "anthropic" else {"logprobs": True, "top_logprobs": 2}
    options = {"system": "Be brief.", "schema": SCHEMA, "tools": [TOOL], "params": params, "stream": stream}
    done = result(server, api, {"input": REPLAY}, **options)
    body, output = server.requests[0].body, done.output
    apis.check_request(api, body)
    assert all(word in json.dumps(body) for word in ("Be brief.", "AAAA", "grey", "noon", "Today's", "99"))
    assert json.dumps(body).count("call00100") == json.dumps(body).count("call00101") == 2
    assert (output.data, output.cut, output.model) == ({"city": "Oslo"}, None, "m-1")
    assert [call.model_dump() for call in output.tool_calls] == [
        {"id": "c1", "name": "weather", "arguments": apis.ARGUMENTS}
    ]
    assert output.logprobs == (None if api == "anthropic" else apis.LOGPROBS)
    assert done.scores["first_token"].status == ("scored" if stream else "skipped")
    assert body.get("store") is (False if api == "openai-responses" else None)
    first, *others = body.get("messages") or body["input"]
    misplaced = body | {"messages" if "messages" in body else "input": [first | {"seed": 1}, *others]}
    for wrong in (misplaced, body | {"unknown": 1}):
        with pytest.raises(AssertionError):
            apis.check_request(api, wrong)


@pytest.mark.parametrize(
    ("api", "dropped"), [("openai", []), ("openai-responses", ["seed"]), ("anthropic", ["seed", "temperature"])]
)
def test_a_judges_request_fits_and_records_what_the_api_lacks(server, api, dropped):
    server.respond = apis.answering(api)
    assert asked(server.url, api, JUDGING).dropped == dropped
    (request,) = server.requests
    apis.check_request(api, request.body)
    assert "json_schema" in json.dumps(request.body)


@each_api
@either_way
def test_the_sdk_reads_a_reply_as_we_do(server, api, stream):
    import anthropic
    import openai
    from openai.types.chat import ChatCompletion, ChatCompletionChunk
    from openai.types.responses import Response, ResponseStreamEvent

    whole, event = {
        "openai": (ChatCompletion, ChatCompletionChunk),
        "openai-responses": (Response, ResponseStreamEvent),
        "anthropic": (anthropic.types.Message, anthropic.types.RawMessageStreamEvent),
    }[api]
    body = apis.APIS[api][0](calls=True)
    shape, sent = (list[event], apis.APIS[api][1](body)) if stream else (whole, body)
    TypeAdapter(shape).validate_python(sent, extra="forbid")

    server.respond = apis.answering(api, calls=True)
    if api == "anthropic":
        client = anthropic.Anthropic(base_url=server.url.removesuffix("/v1"), api_key="k")
        route, final, request = client.messages, "get_final_message", {"messages": [], "max_tokens": 9}
    else:
        client = openai.OpenAI(base_url=server.url, api_key="k")
        route, final, request = client.responses, "get_final_response", {"input": ""}
        if api == "openai":
            route, final, request = client.chat.completions, "get_final_completion", {"messages": []}
    with client:
        if stream:
            with route.stream(model="m", **request) as events:
                reply = getattr(events, final)()
        else:
            reply = route.create(model="m", **request)
    if api == "anthropic":
        theirs = reply.content[1].text, reply.content[2].input, reply.usage.output_tokens
    elif api == "openai":
        said = reply.choices[0].message
        theirs = said.content, json.loads(said.tool_calls[0].function.arguments), reply.usage.completion_tokens
    else:
        theirs = reply.output_text, json.loads(reply.output[2].arguments), reply.usage.output_tokens
    ours = asked(
        server.url, api, stream=stream, price={"input": 10, "cached_input": 1, "cache_write": 12, "output": 20}
    )
    assert (ours.text, ours.tool_calls[0].arguments, ours.usage.output_tokens) == theirs
    assert ours.reasoning == (None if api == "openai" else "hm")
    counts = {"input_tokens": 100, "cached_tokens": 900, "cache_write_tokens": 40, "reasoning_tokens": 30}
    assert ours.usage.model_dump() == counts | {"output_tokens": 50}
    assert ours.cost == pytest.approx((60 * 10 + 40 * 12 + 900 * 1 + 50 * 20) / 1e6)
    first, second = server.requests
    assert (first.path, first.headers.get("anthropic-version")) == (
        second.path,
        second.headers.get("anthropic-version"),
    )


def test_anthropics_list_price_has_both_kinds_of_cache_write(server):
    body = apis.message()
    body["usage"]["cache_creation"] = {"ephemeral_5m_input_tokens": 30, "ephemeral_1h_input_tokens": 10}
    server.respond = lambda request: body
    cost = asked(server.url, "anthropic/claude-haiku-4-5").cost
    assert cost == pytest.approx((60 * 1 + 30 * 1.25 + 10 * 2 + 900 * 0.1 + 50 * 5) / 1e6)


def incomplete(reason):
    return apis.response() | {"status": "incomplete", "incomplete_details": {"reason": reason}}


REFUSING = {"type": "message", "content": [{"type": "refusal", "refusal": "No"}]}


@pytest.mark.parametrize(
    ("api", "body", "cut"),
    [
        ("anthropic", apis.message() | {"stop_reason": "max_tokens"}, "truncated"),
        ("anthropic", apis.message() | {"stop_reason": "model_context_window_exceeded"}, "truncated"),
        ("anthropic", apis.message() | {"stop_reason": "refusal", "content": []}, "refused"),
        ("anthropic", apis.message() | {"stop_reason": "new_word"}, None),
        ("openai-responses", incomplete("max_output_tokens"), "truncated"),
        ("openai-responses", incomplete("content_filter"), "filtered"),
        ("openai-responses", apis.response() | {"output": [REFUSING]}, "refused"),
        ("gemini", {"choices": [{"finish_reason": "content_filter: PROHIBITED_CONTENT"}]}, "filtered"),
        ("gemini", completion("<thought>it could be 12"), "truncated"),
    ],
)
def test_each_early_ending_is_named(server, api, body, cut):
    server.respond = lambda request: body
    assert asked(server.url, api).cut == cut


@pytest.mark.parametrize(
    ("api", "body"),
    [
        ("anthropic", apis.message() | {"stop_reason": "schema_enforcement_failed"}),
        ("openai-responses", apis.response() | {"status": "cancelled"}),
        ("openai-responses", apis.response() | {"status": "failed", "error": {"code": "server_error"}}),
        ("openai-responses", apis.response() | {"output": []}),
        ("vllm", completion("half", "abort")),
        *((api, Reply(body=b"[]")) for api in apis.APIS),
    ],
)
def test_a_failed_reply_is_no_answer(server, api, body):
    server.respond = lambda request: body
    with pytest.raises(CallError):
        asked(server.url, api, retries=0)


def test_a_users_temperature_reaches_anthropic_under_the_version_that_has_it(server):
    server.respond = apis.answering("anthropic")
    assert asked(server.url, "anthropic", JUDGING, params={"temperature": 0.2}).dropped == ["seed"]
    (request,) = server.requests
    assert (request.body["temperature"], request.headers["anthropic-version"]) == (0.2, "2023-06-01")


@each_api
def test_tool_calls_in_turns_are_replayed_with_their_results(server, api):
    server.respond = apis.answering(api)
    calls = [{"name": "weather", "arguments": {"city": "Lima"}, "result": {"sky": "grey"}}]
    case = {"input": "Lima?", "turns": [{"role": "assistant", "tool_calls": calls}, "Oslo?", "Sure?"]}
    output = result(server, api, case, stream=True).output
    assert (len(server.requests), output.usage.cache_write_tokens) == (2, 80)
    assert 0 < output.first_token <= output.latency / 2
    apis.check_request(api, server.requests[-1].body)
    assert "grey" in json.dumps(server.requests[-1].body)


def test_tools_and_schemas_are_in_the_cache_key_and_the_prompt_hash(server):
    variants = [{}, {"tools": [TOOL]}, {"tools": [{"name": "clock"}]}, {"schema": SCHEMA}, {}]
    runs = [gonogo.Suite([{"input": "x"}], server.target(**each), ["tokens"]).run().run for each in variants]
    assert len(server.requests) == len({run.info.prompt_hash for run in runs}) == 4
    assert next(runs[3].results()).output.data is None


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({"schema": {"type": "thing"}}, "not a valid JSON Schema"),
        ({"schema": SCHEMA, "params": {"response_format": {}}}, "one place"),
        ({"schema_file": "absent.json"}, "absent.json"),
        ({"tools": [TOOL, {"type": "function", "function": TOOL}]}, "same name"),
        ({"params": {"stream": True}}, "beside `model`"),
        ({"case": {"input": [{"role": "tool", "content": "x"}]}}, "follows no tool call"),
        ({"case": {"turns": [{"role": "assistant", "tool_calls": [3]}, "x"]}}, "not a tool call"),
    ],
)
def test_bad_options_are_refused_before_any_call(server, options, problem):
    with pytest.raises(InputError, match=problem):
        result(server, "openai", **options)
    assert not server.requests


def test_a_schema_is_fitted_to_each_api():
    import anthropic

    loose = {"type": "object", "properties": {"n": {"type": "integer", "minimum": 1}}}
    assert (openai_format(SCHEMA)["strict"], openai_format(loose)["strict"]) == (True, False)
    ours, theirs = for_anthropic(loose), anthropic.transform_schema(loose)
    assert all("minimum" in each["properties"]["n"].pop("description") for each in (ours, theirs))
    assert ours == theirs


def test_a_dicts_first_token_stays_metadata_and_is_scored_if_it_is_a_number():
    rows = [{"output": {"text": "a", "first_token": value}} for value in (0.5, "a", -1)]
    summary = gonogo.score(rows, ["first_token"]).metrics["first_token"]
    assert (summary.mean, summary.scored, summary.skipped) == (0.5, 1, 2)
    assert gonogo.Output.of(rows[1]["output"]).metadata == {"first_token": "a"}
