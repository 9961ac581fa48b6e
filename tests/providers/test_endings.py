import pytest

from gonogo.core.errors import CallError
from tests.support import apis
from tests.support.asking import asked
from tests.support.chat_server import completion


@pytest.mark.parametrize(
    ("api", "reply", "reason"),
    [
        ("openai", completion("It is", "ERROR"), "error"),
        ("openai", completion("It is", "schema_enforcement_failed"), "schema_enforcement_failed"),
        ("openai-responses", apis.response() | {"status": "cancelled"}, "cancelled"),
        ("anthropic", apis.message() | {"stop_reason": "schema_enforcement_failed"}, "schema_enforcement_failed"),
    ],
)
def test_a_failed_reply_is_an_error_that_gives_the_servers_reason(server, api, reply, reason):
    server.respond = lambda request: reply
    with pytest.raises(CallError, match=f"sent no answer: .*'{reason}'"):
        asked(server.url, api, retries=0)


def test_a_gateway_may_pass_on_another_apis_word(server):
    server.respond = lambda request: completion("It is", "model_context_window_exceeded")
    assert asked(server.url, "openai").cut == "truncated"
