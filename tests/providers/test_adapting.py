import dataclasses
import json

import pytest

from gonogo.core.errors import CallError, StopRun
from gonogo.providers.model import Ask
from tests.support import apis
from tests.support.asking import HELLO, JUDGING, asked, in_one_run, provider
from tests.support.chat_server import Reply, refusal

pytestmark = pytest.mark.usefixtures("quick_retries")


def refusing(*words, api="openai", status=400):
    def respond(request):
        for word in words:
            if f'"{word}"' in json.dumps(request.body):
                return refusal(status, message=f"Unsupported parameter: '{word}' is not supported with this model.")
        return apis.answering(api)(request)

    return respond


def test_fields_go_one_by_one_and_are_remembered_for_that_model_and_run(server):
    server.respond = refusing("temperature", "max_tokens", "json_schema")
    one, other = (provider(f"azure/{name}", base_url=server.url, params={"max_tokens": 9}) for name in "ab")
    outputs = in_one_run((one, JUDGING), (one, JUDGING), (other, JUDGING))
    assert [output.dropped for output in outputs] == [["json_schema", "temperature"]] * 3
    assert len(server.requests) == 4 + 1 + 4
    kept = {"seed": 1, "max_completion_tokens": 9, "response_format": {"type": "json_object"}}
    assert server.requests[4].body == kept | {"model": "a", "messages": HELLO}
    in_one_run((one, JUDGING))
    assert len(server.requests) == 13


@pytest.mark.parametrize(("api", "calls"), [("openai", 3), ("openai-responses", 3), ("anthropic", 2)])
def test_a_schema_gives_way_to_json_mode_and_then_to_nothing(server, api, calls):
    server.respond = refusing("json_schema", "json_object", api=api)
    dropped = asked(server.url, api, JUDGING).dropped
    assert (len(server.requests), "json_schema" in dropped, "json_object" in dropped) == (calls, True, calls == 3)
    for request in server.requests:
        apis.check_request(api, request.body)


def test_our_logprobs_go_on_a_403_and_our_stream_options_on_a_422(server):
    server.respond = refusing("logprobs", status=403)
    assert asked(server.url, "openai", Ask(HELLO, defaults={"logprobs": True})).dropped == ["logprobs"]
    server.respond = refusing("stream_options", status=422)
    assert asked(server.url, "openai", stream=True).dropped == ["stream_options"]


@pytest.mark.parametrize(
    ("fault", "ask", "params"),
    [
        (refusing("temperature"), JUDGING, {"temperature": 0}),
        (refusing("json_schema"), dataclasses.replace(JUDGING, needs_schema=True), {}),
        (refusing("json_object"), JUDGING, {"response_format": {"type": "json_object"}}),
        (lambda request: refusal(400, message="max_tokens is too large: 9"), JUDGING, {"max_tokens": 9}),
        (lambda request: Reply(400, {"error": {"param": "top_k", "message": "use temperature"}}), JUDGING, {}),
    ],
)
def test_what_the_user_set_is_never_dropped(server, fault, ask, params):
    server.respond = fault
    with pytest.raises(CallError, match="HTTP 400"):
        asked(server.url, "openai", ask, params=params)
    assert len(server.requests) == 1


def test_a_server_that_refuses_whatever_is_sent_is_given_up_on(server):
    server.respond = lambda request: refusal(400, message="unsupported: temperature seed max_tokens response_format")
    with pytest.raises(CallError):
        asked(server.url, "openai", JUDGING, params={"max_tokens": 9})
    assert len(server.requests) == 6


@pytest.mark.parametrize(
    ("status", "error", "kind"),
    [
        (400, {"code": "context_length_exceeded"}, "too_long"),
        (400, {"message": "prompt is too long: 210000 tokens > 200000 maximum"}, "too_long"),
        (400, {"message": "This model's maximum context length is 4096 tokens."}, "too_long"),
        (400, {"message": "The input token count (9) exceeds the maximum number of tokens allowed (8)."}, "too_long"),
        (500, {"code": 500, "message": "Context size has been exceeded."}, "too_long"),
        (413, {"type": "request_too_large"}, "too_long"),
        (400, {"message": "Provider returned error", "metadata": {"raw": "prompt is too long"}}, "too_long"),
        (400, {"innererror": {"code": "ResponsibleAIPolicyViolation"}}, "filtered"),
        (429, {"type": "rate_limit_error", "details": {"error_code": "enforced_spend_limit_reached"}}, "quota"),
        (400, {"message": "Your credit balance is too low to access the API."}, "quota"),
        (400, {"message": "You have reached your specified API usage limits."}, "quota"),
        (429, {"details": [{"violations": [{"quotaId": "GenerateRequestsPerDayPerProjectPerModel"}]}]}, "quota"),
        (200, {"code": 402, "message": "Insufficient credits"}, "quota"),
        (400, {"details": [{"reason": "API_KEY_INVALID"}]}, "refused the key"),
        (429, {"details": [{"retryDelay": "900s"}]}, "wait of 900"),
    ],
)
def test_what_cannot_get_better_is_not_retried(server, status, error, kind):
    server.respond = lambda request: Reply(status, {"error": error})
    with pytest.raises((CallError, StopRun)) as raised:
        asked(server.url, "openai", JUDGING)
    assert raised.value.kind == kind if kind in ("too_long", "filtered") else kind in str(raised.value)
    assert len(server.requests) == 1


def test_geminis_error_in_a_list_drops_the_seed(server):
    error = Reply(400, [{"error": {"code": 400, "message": 'Invalid JSON payload received. Unknown name "seed"'}}])
    server.respond = lambda request: error if "seed" in request.body else "fine"
    assert asked(server.url, "gemini", JUDGING).dropped == ["seed"]
