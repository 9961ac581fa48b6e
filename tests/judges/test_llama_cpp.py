"""Every judged metric against a real server. Its model is far too weak to be right, so only the form is checked."""

import gonogo
from gonogo.metrics import METRICS, metric_class
from gonogo.metrics.judged import Judged
from tests.support.llama import llama_server
from tests.support.odd_text import ANSWER, CASE, OPTIONS, output_with

NAMED_ERRORS = {"malformed", "truncated", "too_long"}
# Left alone, the model reasons until it is cut off. This makes it end its strings and lists soon.
BRIEF = {"max_tokens": 160, "logit_bias": [['",', 9], ['."', 6], ['"]', 6]]}


def test_every_judged_metric_gives_well_formed_scores_or_named_errors():
    specs = [{name: OPTIONS.get(name, {})} for name in METRICS.names() if issubclass(metric_class(name), Judged)]
    specs += [{name: {"by": "judge"}} for name in ("behavior", "refusal")]
    case = CASE | {"reference": "30 days", "false_premise": "Items can be returned for ever."}
    before = gonogo.score([case | {"output": "Within a month."}], ["contains"])
    output = output_with(ANSWER) | {"passages": CASE["context"], "tool_calls": []}
    answers = gonogo.ScriptedModel([output])
    with llama_server() as server:
        judge = {"model": "llamacpp/smollm2", "base_url": server.base_url, "params": BRIEF, "reasks": 0}
        suite = gonogo.Suite([case], answers, specs, judge=judge, repeats=2, concurrency=1, timeout=600)
        report = suite.run(baseline=before)
    scores = next(report.run.results()).scores
    assert {name.partition(".")[0] for name in scores} == {next(iter(spec)) for spec in specs}
    for name, score in scores.items():
        low, high = report.metrics[name].scale.bounds
        assert score.kind in NAMED_ERRORS if score.status == "error" else score.reason, (name, score)
        assert score.value is None or low <= score.value <= high
    assert scores["rubric"].status != "error" and scores["rubric"].replies
    assert report.run.info.judging.calls >= len(specs) / 2 and report.run.info.judging.tokens > 0
    print(report.run.info.judging, *(f"{n} {s.status} {s.kind} {s.reason[:90]}" for n, s in scores.items()), sep="\n")
