import email.utils
import itertools
import random
import socket
import time
from collections import Counter

import pytest

import gonogo
from gonogo.providers.endpoint import retry_after
from tests.support.building import echo_cases
from tests.support.chat_server import Reply, refusal

pytestmark = pytest.mark.usefixtures("quick_retries")


def suite(server, n, concurrency=8, **target):
    return gonogo.Suite(echo_cases(n), server.target(**target), ["exact_match", "latency"], concurrency=concurrency)


def test_nothing_is_lost_to_a_tenth_of_429s_and_500s(server):
    chance, paid = random.Random(0), Counter()

    def respond(request):
        if (draw := chance.random()) < 0.2:
            return refusal(429, retry_after_ms=10) if draw < 0.1 else refusal(500)
        paid[request.prompt] += 1
        return request.prompt

    server.respond = respond
    summary = suite(server, 300).run().metrics["exact_match"]
    assert (summary.mean, summary.scored, summary.errors) == (1, 300, 0)
    assert set(paid.values()) == {1}
    assert len(server.requests) > 340


def test_retry_after_is_honoured_and_is_not_latency(server):
    server.respond = lambda request: refusal(429, retry_after=0.3) if len(server.requests) == 1 else request.prompt
    report = suite(server, 1).run()
    waited = server.requests[1].time - server.requests[0].time
    assert waited >= 0.3
    assert report.metrics["latency"].mean < waited


def test_retry_after_in_each_form():
    assert retry_after({"retry-after-ms": "250", "retry-after": "9"}) == 0.25
    assert retry_after({"retry-after": email.utils.formatdate(time.time() + 100, usegmt=True)}) == pytest.approx(
        100, abs=20
    )
    assert [retry_after({"retry-after": value}) for value in ("-3", "soon", "nan")] == [0, None, None]


def test_requests_are_paced(server):
    started = time.monotonic()
    suite(server, 8, rpm=1200).run()
    assert server.requests[-1].time - started >= 7 * 0.05


def test_concurrency_is_bounded(server):
    server.respond = lambda request: time.sleep(0.02) or request.prompt
    suite(server, 30, concurrency=3).run()
    assert 1 < server.most_at_once <= 3


@pytest.mark.parametrize(
    "fault", [refusal(429, "insufficient_quota"), refusal(401), refusal(404), refusal(429, retry_after=9999)]
)
def test_a_hopeless_fault_stops_at_once_and_can_be_resumed(server, fault):
    server.respond = lambda request: fault if len(server.requests) > 10 else request.prompt
    stopped = suite(server, 50, concurrency=1).run()
    assert (stopped.verdict, stopped.cases, len(server.requests)) == ("error", 10, 11)
    assert "--resume" in stopped.reason

    server.respond = lambda request: request.prompt
    resumed = suite(server, 50).run(resume=True, cache=False)
    assert (resumed.run.name, resumed.metrics["exact_match"].scored, len(server.requests)) == (stopped.run.name, 50, 51)


@pytest.mark.parametrize(
    ("fault", "kind", "requests"),
    [
        (refusal(503), "outage", 4),
        (Reply(body=b"<html>"), "bad_reply", 4),
        (Reply(body={"choices": []}), "bad_reply", 4),
        (Reply(body={"choices": [{"message": {"content": None}}]}), "bad_reply", 4),
        (refusal(400), "rejected", 1),
    ],
)
def test_a_failed_call_is_an_error_that_is_not_cached_and_does_not_lower_the_score(server, fault, kind, requests):
    server.respond = lambda request: fault if request.prompt == "q3" else request.prompt
    report = suite(server, 10, retries=1).run()
    summary, (result,) = report.metrics["exact_match"], report.run.results({"c0003"})
    assert (report.verdict, summary.mean, summary.errors, result.error.kind) == (None, 1, 1, kind)
    assert sum(request.prompt == "q3" for request in server.requests) == requests

    server.respond = lambda request: request.prompt
    assert suite(server, 10, retries=1).run().run.info.cached == 9


def test_an_outage_is_tried_again_at_the_end_of_the_run(server):
    turn = itertools.count()
    server.respond = lambda request: refusal(503) if next(turn) == 0 else request.prompt
    assert suite(server, 5, concurrency=1, retries=0).run().metrics["exact_match"].scored == 5
    assert [request.prompt for request in server.requests] == ["q0", "q1", "q2", "q3", "q4", "q0"]


def test_a_dead_server_does_not_get_every_cases_retries(server):
    server.respond = lambda request: refusal(500)
    report = suite(server, 100).run()
    assert (report.verdict, report.metrics["exact_match"].errors) == ("error", 100)
    assert len(server.requests) < 300


def test_a_refused_connection_and_a_slow_reply_are_named(server):
    with socket.socket() as bound_but_deaf:
        bound_but_deaf.bind(("127.0.0.1", 0))
        report = suite(server, 1, base_url=f"http://127.0.0.1:{bound_but_deaf.getsockname()[1]}").run()
    assert "cannot reach" in report.notes[0]
    server.respond = lambda request: time.sleep(2) or "late"
    assert next(suite(server, 1).run(timeout=0.05).run.results()).error.kind == "timeout"
