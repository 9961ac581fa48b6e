import pytest
from hypothesis import given
from hypothesis import strategies as st

from gonogo.metrics.claims.cited import cited_claims
from tests.support.building import score, scores
from tests.support.claims import literal_judge, numbered
from tests.support.judges import Judge

CONTEXT = ["The shop is in Oslo.", "Parking is free all day.", "Cats are welcome."]


def correctness(answer, judge=None, context=CONTEXT):
    return score("citation_correctness", answer, judge=judge or literal_judge(), context=context)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "It is red [1]. It is big [2][3]. It is old.",
            [("It is red.", "1"), ("It is big.", "23"), ("It is old.", "")],
        ),
        ("It is red. [1] It is big. [2]", [("It is red.", "1"), ("It is big.", "2")]),
        ("It is red.[1] It is big.[2]", [("It is red.", "1"), ("It is big.", "2")]),
        (
            "It costs five euros [1], and it ships on Monday [2].",
            [("It costs five euros", "1"), ("it ships on Monday.", "2")],
        ),
        ("It sells tea [1] and jam [2].", [("It sells tea and jam.", "12")]),
        ("- It is red [1]\n- It is big [2]", [("It is red", "1"), ("It is big", "2")]),
        ("[1] It is red.\n[2] It is big.", [("It is red.", "1"), ("It is big.", "2")]),
        ("It is red [1].\n\nSources:\n[1] Colour chart", [("It is red.", "1")]),
        ("It is red. It is big.\n\nSources: [1], [2]", [("It is red.", "12"), ("It is big.", "12")]),
        ("It is red.\n\nSources:\n[1] Colour chart\n[2] Price list", [("It is red.", "12")]),
        ("它是红色的[1]。它很大[2]。", [("它是红色的 。", "1"), ("它很大 。", "2")]),
        ("I don't know [1].", []),
    ],
)
def test_each_mark_goes_with_its_claim(text, expected):
    assert [(each.claim, "".join(each.ids)) for each in cited_claims(text, {"1", "2", "3"})] == expected


@given(
    st.lists(st.sampled_from(["[1]", "[2, 3]", " ", "\n", ".", "It is red", "Sources:", "- ", "`", ","])).map("".join)
)
def test_any_text_gives_claims_with_its_own_ids(text):
    assert all(each.claim and all(name in text for name in each.ids) for each in cited_claims(text, {"1", "2"}))


def test_a_claim_is_checked_against_the_passage_that_it_cites_and_no_other():
    assert correctness("The shop is in Oslo [1]. Parking is free all day [2].").passed
    assert correctness("The shop is in Oslo [2]. Parking is free all day [1].").value == 0
    assert correctness("The shop is in Oslo [2], and Parking is free all day [1].").value == 0


def test_a_needless_or_invented_citation_is_wrong():
    found = correctness("The shop is in Oslo [1][3].")
    assert (found.value, found.reason) == (
        0.5,
        '1 of 2 citations supported; not supported: "[3] The shop is in Oslo." (I compared them)',
    )
    assert correctness("The shop is in Oslo [9].").evidence[0]["reason"] == "no such passage was retrieved"
    assert correctness({"text": "The shop is in Oslo [1].", "passages": []}).value == 0


def test_passages_may_support_a_claim_together():
    def respond(blocks, schema):
        both = len(numbered(blocks, "passage")) == 2
        return {"verdict": "supported" if both else "unsupported", "quotation": "in Oslo\nis free"}

    assert correctness("You park for free in Oslo [1][2].", Judge(respond)).passed


def test_sources_for_the_whole_answer_need_only_support_it_together():
    assert correctness("The shop is in Oslo. Parking is free all day.\nSources: [1], [2]").passed
    assert correctness("The shop is in Oslo. Cats are welcome.\nSources: [1], [2]").value == 0.5


def test_a_document_is_cited_with_all_its_passages():
    context = [{"id": f"p{n}", "doc_id": "faq", "text": text} for n, text in enumerate(CONTEXT)]
    assert correctness("Cats are welcome [faq].", context=context).passed


def test_uncited_claims_are_reported():
    found = scores("citation_correctness", "The shop is in Oslo [1]. It is big.", literal_judge(), context=CONTEXT)
    assert [each.value for each in found.values()] == [1, 0.5]
    assert found["citation_correctness.cited"].evidence == {"uncited": ["It is big."]}
    found = scores("citation_correctness", "It is big.", literal_judge(), context=CONTEXT)
    assert [each.value for each in found.values()] == [None, 0]


def test_passages_without_text_are_skipped():
    assert correctness("It is big [p1].", context=[{"id": "p1"}]).status == "skipped"
