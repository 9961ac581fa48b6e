from gonogo.local.faithfulness.evidence import Context
from gonogo.text.content_words import content_words

FILLER = [f"Branch {number} of the shop has a garden and a car park." for number in range(2000)]


def premise(passages, claim, room=300):
    context = Context(passages)
    return context.premise(context.evidence(list(content_words(claim)), room).picked)


def test_evidence_is_gathered_from_anywhere_and_keeps_to_its_room():
    passages = [" ".join([*FILLER[:1000], "Ruiz founded the shop.", *FILLER[1000:]]), "Sales doubled in Lisbon."]
    found = premise(passages, "The shop that Ruiz founded doubled its sales in Lisbon.")
    assert found.index("Ruiz founded") < found.index("Sales doubled")
    assert len(found) < 320


def test_a_pronoun_brings_the_sentence_before():
    found = premise(["It rained. Ruiz spoke first. She resigned in May. It rained."], "Someone resigned in May.", 40)
    assert found == "Ruiz spoke first. She resigned in May."


def test_a_claim_about_one_row_is_not_shown_the_others():
    table = "city,people,founded\nAshford,48000,1851\nBrookvale,125000,1902"
    found = premise([table], "Ashford was founded in 1902.")
    assert found == "city Ashford: people: 48000 (the lowest, smallest). founded: 1851 (the lowest, earliest)."
    assert "1902" in premise([table], "Ashford was founded before Brookvale.")


def test_a_row_is_found_in_a_long_table():
    table = "\n".join(["order,status,city", *(f"A{number},shipped,Oslo" for number in range(3000)), "B7,lost,Rome"])
    assert premise([table], "The status of order B7 is shipped.") == "order B7: status: lost. city: Rome."
