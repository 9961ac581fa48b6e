import asyncio
from pathlib import Path

import numpy as np
import pytest
import yaml

from gonogo.local import faithfulness
from gonogo.local.faithfulness import Finding, Span, answer_score, check_claims, is_doubtful, split_claims
from gonogo.local.faithfulness.checking import MAX_CLAIMS, finding_of, judge_claims, with_second_opinion
from gonogo.local.nli import TooLong, nli
from tests.support.local_models import NLI_LABELS, real, tiny
from tests.support.odd_text import PIECES

EXAMPLES = yaml.safe_load((Path(__file__).parent / "examples.yaml").read_text("utf-8"))


class Scripted:
    """Gives its rows in turn, and then the last one."""

    max_tokens = 500
    count_tokens = staticmethod(len)

    def __init__(self, *rows):
        self.rows, self.asked = rows, []

    async def judge(self, pairs):
        self.asked.append(pairs)
        return np.array([self.rows[min(len(self.asked), len(self.rows)) - 1]] * len(pairs))


ENTAILS, OPEN, CONTRADICTS = (0.999, 0.0005, 0.0005), (0.005, 0.99, 0.005), (0.005, 0.005, 0.99)


def finding(model, claim, *passages, question=""):
    return finding_of(claim, asyncio.run(judge_claims([claim], passages, question, model))[0][0])


@pytest.fixture
def check():
    real(nli, faithfulness.DEFAULT_MODEL)
    return lambda text, passages, question="": asyncio.run(
        check_claims(split_claims(text, question), passages, question)
    )


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("You can get a refund.", "You cannot get a refund."),
        ("You have 30 days.", "You have 90 days."),
        ("30 days", "90 days"),
    ],
)
def test_a_denial_or_another_number_fails_both_ways_round(check, first, second):
    for claim, source in ((first, second), (second, first)):
        [found] = check(claim, [source])
        assert found.label == "contradicted"
        assert not answer_score([found])[1]
        assert not is_doubtful(found)


@pytest.mark.parametrize("group", [EXAMPLES["prose"][2], EXAMPLES["prose"][5], EXAMPLES["tables"][2]])
def test_paraphrases_pass_and_changes_fail(check, group):
    for answer in group["faithful"] + group["unfaithful"]:
        _, passed = answer_score(check(answer, group["context"], group.get("question", "")))
        assert passed == (answer in group["faithful"]), answer


def test_a_second_model_reads_only_the_weakest_claim_and_cannot_overrule_a_rule():
    def probabilities(claims, second=None):
        judged = asyncio.run(judge_claims(claims, ["The shop sells tea and cake."], "", Scripted((0.6, 0.3, 0.1))))
        judged = asyncio.run(with_second_opinion(judged, second)) if second else judged
        return [finding_of("", each).probability for [each] in judged]

    claims, doubter = ["The shop sells tea.", "The shop sells good cake."], Scripted(OPEN)
    alone, lowered = probabilities(claims), probabilities(claims, doubter)
    assert doubter.asked == [[("The shop sells tea and cake.", claims[1])]]
    assert lowered[0] == alone[0]
    assert lowered[1] < alone[1] < probabilities(claims, Scripted(ENTAILS))[1]
    assert probabilities(["The shop does not sell tea."], Scripted(ENTAILS))[0] < 0.1


def test_a_finding_points_at_its_evidence(check):
    passages = ["We are in Oslo.", "Hello. Coffee may be linked to heart disease. Bye."]
    [found] = check("Coffee causes heart disease.", passages)
    assert (found.label, found.evidence) == ("unsupported", Span(1, 7, 45))
    assert found.reason == "says 'causes' where the source says 'may be linked'"


@pytest.mark.parametrize(
    ("claim", "source", "reason"),
    [
        ("You have 90 days.", "You have 30 days.", "90 days is not in the sources"),
        ("It ships on 6 March.", "It ships on 5 March.", "6 March is not in the sources"),
        ("You can get a refund.", "You cannot get a refund.", "negates 'get'"),
        ("The drug cures it.", "The drug might cure it.", "'might'"),
        ("There is valet parking.", '{"parking": {"valet": false}}', "gives 'valet' as no"),
        ("It has no live music.", '{"liveMusic": null}', "leaves 'live Music' empty"),
        ("It is so.", " ", "the sources are empty"),
    ],
)
def test_the_rules_hold_against_a_model_that_agrees_with_everything(claim, source, reason):
    found = finding(Scripted(ENTAILS), claim, source)
    assert found.label != "supported"
    assert reason in found.reason


def test_a_length_of_time_may_change_its_unit():
    assert finding(Scripted(ENTAILS), "You have two weeks.", "Returns: 14 days.").label == "supported"
    assert finding(Scripted(ENTAILS), "You have three weeks.", "You have 14 days.").label != "supported"


def test_shared_words_do_not_outweigh_a_contradiction():
    assert finding(Scripted((0.3, 0.05, 0.65)), "Ben paid Ana.", "Ana paid Ben.").label == "contradicted"


def test_a_copied_sentence_needs_no_model_but_a_piece_of_one_does():
    model = Scripted(CONTRADICTS)
    assert finding(model, "the shop is shut", "Hello. The shop is shut.").label == "supported"
    assert model.asked == []
    assert finding(model, "the shop is shut", "It is a lie that the shop is shut.").label == "contradicted"


def test_only_a_sure_second_look_overrules_the_first():
    claim, source = "Simmer it for 2 minutes.", "Simmer for 2 minutes. Add salt. Boil for 5 minutes."
    model = Scripted(CONTRADICTS, ENTAILS)
    assert finding(model, claim, source).label == "supported"
    assert [pairs[0][0] for pairs in model.asked] == [source, "Simmer for 2 minutes."]
    assert finding(Scripted(CONTRADICTS, (0.6, 0.4, 0)), claim, source).label == "contradicted"


def test_a_fragment_is_read_with_its_question():
    model = Scripted(OPEN)
    finding(model, "Lyon", "Paris is the capital. Lyon is big.", question="Hi. What is the capital?")
    assert model.asked[0][0][1] == "What is the capital? Lyon."


def test_true_claims_do_not_make_up_for_a_false_one():
    good, bad = Finding("a", "supported", 0.95, None, ""), Finding("b", "unsupported", 0.45, None, "")
    assert answer_score([good] * 100)[1]
    assert not answer_score([good] * 100 + [bad])[1]
    assert is_doubtful(bad)
    assert not is_doubtful(good)
    with pytest.raises(ValueError, match="no claims"):
        answer_score([])


def test_too_many_claims_are_refused():
    for claims in (["a"] * (MAX_CLAIMS + 1), ["a" * 10**6]):
        with pytest.raises(TooLong, match="the local check takes"):
            asyncio.run(judge_claims(claims, ["a"], "", Scripted(ENTAILS)))


def test_long_and_odd_text_fits_a_small_model(tmp_path):
    model = tiny(tmp_path / "model", classifier=True, id2label=NLI_LABELS)
    claims = ["", *(piece * 20 for piece in PIECES)]
    found = asyncio.run(check_claims(claims, ["".join(PIECES) * 5, "word " * 500], "".join(PIECES) + "?", model))
    assert [each.claim for each in found] == claims
    assert all(0 < each.probability < 1 for each in found)
