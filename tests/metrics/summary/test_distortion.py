import pytest

from tests.support.building import score, scores

SOURCE = (
    "Fernhollow Tools hired 40 people. The factory is open on Sundays. Wages might rise in spring. "
    "Bonuses are paid in full unless targets are missed."
)


@pytest.mark.parametrize(
    ("summary", "kinds"),
    [
        ("Forty people joined Fernhollow Tools.", []),
        ("Fernhollow Tools hired 400 people.", ["values"]),
        ("The factory is not open on Sundays.", ["negation"]),
        ("Wages will rise in spring.", ["certainty"]),
        ("Bonuses are paid in full.", ["caveats"]),
        ("Penguins huddle together during polar storms.", ["unrelated"]),
    ],
)
def test_each_kind_is_a_part(summary, kinds):
    found = scores("distortion", summary, input=SOURCE)
    assert found.pop("distortion").value == bool(kinds)
    assert [name.partition(".")[2] for name, each in found.items() if each.value] == kinds


def test_of_json_only_the_values_are_read():
    metric = {"distortion": {"kinds": "values"}}
    assert score(metric, {"due": None, "Line 7": 40, "firm": "Fernhollow Tools"}, input=SOURCE).passed
    for wrong in ({"hired": 41}, {"firm": "Oakmere Foods"}):
        assert score(metric, wrong, input=SOURCE).passed is False


def test_beyond_english_it_says_which_rules_were_left_out():
    source = "Die Firma hat in diesem Jahr 40 neue Leute eingestellt und will weiter wachsen."
    found = scores("distortion", "Die Firma hat 90 Leute eingestellt.", input=source)
    assert (found["distortion"].value, found["distortion.negation"].status) == (1, "skipped")
    assert score({"distortion": {"kinds": "negation"}}, source, input=source).status == "skipped"


@pytest.mark.parametrize("nothing", ["", "I don't know.", "{}"])
def test_saying_nothing_is_not_faithful(nothing):
    assert score("distortion", nothing, input=SOURCE).status == "skipped"
