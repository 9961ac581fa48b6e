import pytest

import gonogo
from gonogo.metrics import build_metric
from tests.support.building import score
from tests.support.claims import literal_judge
from tests.support.judges import Judge, blocks_in

RULES = {"key_points": {"verifier": "rules"}}
POINTS = ["The bridge closes for 6 weeks", "Buses are diverted"]


@pytest.mark.parametrize(
    "case",
    [
        {"key_points": POINTS, "must_include": ["ferry"], "reference": "A ferry runs."},
        {"key_points": "\n".join(POINTS)},
        {"key_points": '["The bridge closes for 6 weeks", "Buses are diverted"]'},
        {"key_points": [{"id": "k", "point": point, "weight": 2} for point in POINTS]},
        {"must_include": POINTS, "reference": "A ferry runs."},
        {"reference": ["A ferry runs.", ". ".join(POINTS)]},
    ],
)
def test_where_the_points_come_from(case):
    found = score(RULES, "For six weeks the bridge will be closed.", **case)
    assert (found.value, found.passed) == (0.5, False) and "Buses are diverted" in found.reason


@pytest.mark.parametrize(
    "text", ["The bridge closes for 9 weeks.", "The bridge does not close for 6 weeks.", "", "Hi!"]
)
def test_another_figure_a_denial_or_nothing_is_not_the_point(text):
    assert score(RULES, text, key_points=POINTS[:1]).value == 0


def test_rules_work_beyond_english():
    assert score(RULES, "大桥将关闭六周。", key_points=["大桥关闭", "公交改道"]).value == 0.5


def test_only_a_judge_draws_points_from_the_source_and_without_seeing_the_summary():
    literal = literal_judge()
    judge = Judge(lambda blocks, schema: {"points": POINTS} if "source" in blocks else literal.respond(blocks, schema))
    assert score("key_points", "Buses are diverted.", judge=judge, input="A long report.").value == 0.5
    assert blocks_in(judge.calls[0]) == {"source": "A long report."} and len(judge.calls) == 2
    assert "no key_points" in score(RULES, "Buses are diverted.", input="A long report.").reason


@pytest.mark.parametrize("points", [[], [" "]])
def test_a_judge_that_lists_no_point_gives_no_score(points):
    found = score("key_points", "Buses.", judge=Judge(lambda *_: {"points": points}), input="A long report.")
    assert found.value is None and found.kind in ("malformed", "unsure")


def test_options():
    assert build_metric(RULES).info().method == "rule"
    for options in ({"verifier": "rules", "model": "m"}, {"verifier": "rulez"}):
        with pytest.raises(gonogo.InputError):
            build_metric({"key_points": options})
