import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gonogo.core.errors import CallError, StopRun
from gonogo.providers.anthropic import MessageStream
from gonogo.providers.openai import ChatStream
from gonogo.providers.responses import ResponseStream
from gonogo.providers.streaming import assembled, events
from tests.support import apis
from tests.support.asking import asked
from tests.support.chat_server import Reply

pytestmark = pytest.mark.usefixtures("quick_retries")
ASSEMBLIES = {"openai": ChatStream, "openai-responses": ResponseStream, "anthropic": MessageStream}


def events_of(api):
    whole, split = apis.APIS[api]
    return split(whole(calls=True))


@pytest.mark.parametrize("api", apis.APIS)
def test_a_stream_cut_anywhere_is_an_error_or_the_whole_answer(api):
    content = apis.encoded(events_of(api))
    full, _ = assembled(content, [(len(content), 1)], ASSEMBLIES[api]())
    for end in range(0, len(content), 7):
        try:
            body, _ = assembled(content[:end], [(end, 1)], ASSEMBLIES[api]())
        except (ValueError, TypeError, AttributeError):
            continue
        assert body | {"usage": None} == full | {"usage": None}


@pytest.mark.parametrize(("api", "first"), [("openai", 1), ("openai-responses", 3), ("anthropic", 2)])
def test_the_first_token_is_not_the_first_event(api, first):
    sent = events_of(api)
    arrivals = [(len(apis.encoded(sent[: number + 1])), number) for number in range(len(sent))]
    assert assembled(apis.encoded(sent), arrivals, ASSEMBLIES[api]())[1] == first


@pytest.mark.parametrize("api", apis.APIS)
def test_a_broken_stream_is_tried_again(server, api):
    replies = [apis.stream(events_of(api)), apis.stream(events_of(api)[:4])]
    server.respond = lambda request: replies.pop()
    assert (asked(server.url, api, stream=True).text, replies) == ("Oslo", [])


@pytest.mark.parametrize(
    ("api", "error", "kind"),
    [
        ("openai", {"error": {"message": "boom", "code": 502}}, "outage"),
        ("openai", {"error": {"message": "boom", "code": "context_length_exceeded"}}, "too_long"),
        ("openai", {"error": {"message": "boom", "code": "insufficient_quota"}}, None),
        ("openai-responses", {"type": "error", "code": "rate_limit_exceeded", "message": "boom"}, "rate_limit"),
        ("anthropic", {"type": "error", "error": {"type": "overloaded_error", "message": "boom"}}, "outage"),
    ],
)
def test_an_error_inside_a_200_is_named(server, api, error, kind):
    server.respond = lambda request: apis.stream([*events_of(api)[:4], error])
    with pytest.raises(CallError if kind else StopRun, match="boom") as raised:
        asked(server.url, api, stream=True, retries=0)
    assert getattr(raised.value, "kind", None) == kind


def test_done_without_a_finish_reason_is_not_whole(server):
    server.respond = lambda request: Reply(body=apis.encoded(events_of("openai")[:2]) + b"data: [DONE]\n\n")
    with pytest.raises(CallError, match="broke off"):
        asked(server.url, "openai", stream=True, retries=0)


def test_a_server_that_does_not_stream_gives_no_time(server):
    output = asked(server.url, "openai", stream=True)
    assert (output.text, output.first_token) == ("Hello", None)


def test_azures_empty_chunks_and_geminis_calls_without_an_index(server):
    calls = [{"id": "", "function": {"name": name, "arguments": "{}"}} for name in "ab"]
    choices = [
        [],
        [{"index": 0}],
        *([{"delta": {"tool_calls": [call]}}] for call in calls),
        [{"finish_reason": "stop"}],
    ]
    server.respond = lambda request: apis.stream([{"choices": each} for each in choices])
    assert [call.name for call in asked(server.url, "gemini", stream=True).tool_calls] == ["a", "b"]


@given(st.lists(st.text()), st.sampled_from(["\n", "\r\n", "\r"]))
def test_events_survive_any_text_and_line_ending(texts, ending):
    lines = [line for text in texts for line in (": alive", f"data: {json.dumps(text, ensure_ascii=False)}", "")]
    assert [json.loads(data) for _, data, _ in events(ending.join(lines).encode())] == texts
