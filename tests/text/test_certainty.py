import pytest

from gonogo.text.certainty import certainties, hedges, overstatement


def test_the_words_of_doubt_and_of_certainty_are_found():
    assert hedges("It may be linked to stress, and is reportedly rare.") == ["may be linked", "reportedly"]
    assert hedges("On 5 May they could not agree.") == []
    assert certainties("It always causes pain.") == ["always", "causes"]


@pytest.mark.parametrize(
    ("claim", "source", "reason"),
    [
        (
            "Coffee causes cancer.",
            "Coffee may be linked to cancer.",
            "says 'causes' where the source says 'may be linked'",
        ),
        (
            "Noise leads to stress.",
            "Noise is associated with stress.",
            "'leads to' where the source says 'is associated",
        ),
        ("Prices will rise in June.", "Prices could rise in June.", "says 'will' where the source says 'could'"),
        ("The drug reduces pain.", "The drug might reduce pain.", "leaves out the source's 'might'"),
        ("He stole the car.", "He allegedly stole the car.", "leaves out the source's 'allegedly'"),
    ],
)
def test_a_claim_that_is_surer_than_its_source(claim, source, reason):
    assert reason in str(overstatement(claim, source))


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("The drug can reduce pain.", "The drug might reduce pain."),
        ("There is a possible link between coffee and cancer.", "Coffee may be linked to cancer."),
        ("The trial had 900 patients.", "The trial had 900 patients, and the drug might reduce pain."),
        ("Smoking causes cancer.", "Smoking causes cancer, and may cause strokes."),
        ("Return it within 30 days.", "You may return it within 30 days."),
        ("Returns are accepted within 30 days.", "Items may be returned within 30 days."),
        ("They cut the wire to give aid.", "They cut the wire so they could give aid."),
        ("The drug reduces pain.", "The drug reduces pain."),
    ],
)
def test_a_claim_that_is_not(claim, source):
    assert overstatement(claim, source) is None
