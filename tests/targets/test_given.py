import json

import pytest

from gonogo import InputError, Suite
from tests.support.judges import filled

READERS = {
    "false_premise": {"behavior": {"by": "judge"}},
    "checklist": "checklist",
    "key_points": {"key_points": {"verifier": "rules"}},
    "caveats": "dropped_caveats",
}


def judge(messages, schema):
    return json.dumps(filled(schema))


def case_with(key):
    return {"input": "q", "context": ["It is so."], "tier": "gold", key: "The giveaway."}


@pytest.mark.parametrize("key", READERS)
def test_what_a_metric_expects_is_withheld_from_every_kind_of_target_and_is_otherwise_metadata(server, key):
    given = []
    server.respond = lambda request: given.append(request.body) or ("ok" if "model" in request.body else {"text": "ok"})
    targets = [
        lambda question, metadata: given.append(metadata) or "ok",
        server.target(prompt="{{ metadata }}"),
        {"http": server.url, "body": {"all": "{{ metadata }}"}},
    ]
    for metric, is_given in ((READERS[key], False), ("latency", True)):
        for target in targets:
            Suite([case_with(key)], target, [metric], judge=judge).run()
            seen = str(given.pop())
            assert ("gold" in seen, "giveaway" in seen) == (True, is_given)


def test_a_prompt_that_names_it_is_refused_before_any_call(server):
    with pytest.raises(InputError, match="key_points"):
        Suite([case_with("key_points")], server.target(prompt="{{ key_points }}"), [READERS["key_points"]]).run()
    assert server.requests == []
