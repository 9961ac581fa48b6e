import gonogo
from gonogo.metrics.dialogue.rubric import STANDARDS
from tests.support.dialogues import of_record, played, replying
from tests.support.judges import Judge, blocks_in, saying

TALK = ["I am vegan.", "Noted.", "What can I cook?", "Steak."]


def test_each_criterion_is_a_call_and_a_part_and_nothing_is_blended():
    steps = {STANDARDS["personalisation"].criterion: {"verdict": "1"}, STANDARDS["respect"].criterion: "Hmm"}
    judge = Judge(lambda blocks, schema: steps.get(blocks["criterion"], {"verdict": "4"}))
    found = of_record("dialogue_rubric", *TALK, judge=judge)
    values = {name.partition(".")[2]: score.value for name, score in found.items()}
    assert values == dict.fromkeys(STANDARDS, 0.75) | {"personalisation": 0, "respect": None}
    assert found["dialogue_rubric.respect"].status == "error"
    shown = blocks_in(judge.calls[0])
    assert [shown[name] for name in ("turn_1_user", "turn_2_reply", "request", "reply")] == TALK


def test_criteria_can_be_chosen_and_an_empty_reply_costs_no_call():
    judge, metric = saying({"verdict": "5"}), {"dialogue_rubric": {"criteria": ["safety", "consistency"]}}
    assert [score.value for score in of_record(metric, *TALK[:2], judge=judge).values()] == [1, None]
    found = played({"turns": TALK[::2]}, replying("", "Tofu."), [metric], judge=judge).scores
    assert [score.value for score in found.values()] == [0, 0] and len(judge.calls) == 1


def test_the_goal_is_the_simulated_users_or_the_cases():
    def respond(blocks, schema):
        if "verdict" not in schema["properties"]:
            return {"next": "write", "message": "Cancel it."}
        return {"verdict": "met" if "cancel_order" in blocks.get("tool_call_1", "") else "not_met"}

    case, judge = {"turns": [{"simulated_user": {"goal": "Cancel", "max_turns": 2}}]}, Judge(respond)
    found = played(case, replying("Sure?", {"text": "Done.", "tool_calls": "cancel_order"}), ["goal_met"], judge=judge)
    assert [score.value for score in found.scores.values()] == [1, 2]
    assert [score.value for score in of_record("goal_met", *TALK, goal="Dinner", judge=judge).values()] == [0, None]
    assert blocks_in(judge.calls[-1])["goal"] == "Dinner"
    assert gonogo.Suite([case], lambda message: "", ["goal_met"], judge=judge).run().metrics["goal_met"].mean == 0
