import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gonogo.local.faithfulness.evidence import Context
from gonogo.local.faithfulness.reading import Reader
from tests.support.odd_text import PIECES

HOURS = dict.fromkeys(["Tuesday", "Wednesday", "Thursday", "Friday"], "7:0-14:0") | {"Saturday": "12:0-0:0"}
CAFE = {
    "name": "Mill Cafe",
    "hours": HOURS,
    "attributes": {"RestaurantsReservations": None, "RestaurantsTakeOut": False, "WiFi": "no", "Patio": True},
    "stars": 4.0,
    "reviews": [
        {"stars": 5, "text": "The scones were a bit pricey but lovely."},
        {"stars": 1, "text": "Far too loud in there."},
    ],
}


def told(passage):
    return [each.text for each in Context([passage if isinstance(passage, str) else json.dumps(passage)]).statements]


def reading(claim, record=CAFE):
    [[found]] = Reader([repr(record)], "", len, 2000).read([claim])
    return found


@pytest.mark.parametrize(
    "claim",
    [
        "It is open Tuesday through Saturday.",
        "Mill Cafe is open from 7 AM to 2 PM Tuesday to Friday, and from noon to midnight on Saturdays.",
        "Its hours are Wednesday from 7:00 to 14:00.",
    ],
)
def test_right_hours_need_no_model(claim):
    assert reading(claim).worked_out


@pytest.mark.parametrize(
    ("claim", "reason"),
    [
        ("It is open seven days a week.", "no hours for Monday"),
        ("It is open on weekends.", "no hours for Sunday"),
        ("It is open Friday to Tuesday.", "no hours for Monday"),
        ("It is open from 7 AM to 2 PM Tuesday to Saturday.", "says 7 AM, and the source gives Saturday as 12:00 PM"),
        ("It closes at 3 PM on Fridays.", "says 3 PM"),
    ],
)
def test_wrong_hours_are_named(claim, reason):
    assert reason in reading(claim).denial


@pytest.mark.parametrize(
    "claim",
    [
        "It is open every day except Sunday and Monday.",
        "It is not open on Tuesday.",
        "It is open on Saturdays for karaoke.",
        "It opens at 2 PM on Fridays.",
        "It is open from 2 PM to 7 AM on Fridays.",
        "It is open only on Saturdays.",
    ],
)
def test_hours_with_more_to_them_never_pass_by_rule(claim):
    assert not reading(claim).worked_out


def test_the_hours_of_two_nameless_records_are_not_merged():
    assert "hours Saturday: 12:00 PM to 12:00 AM" in told([{"hours": HOURS}, {"hours": HOURS}])


@pytest.mark.parametrize(
    ("claim", "denied", "unknown"),
    [
        ("It does not take reservations.", False, True),
        ("It offers takeout.", True, False),
        ("It has Wi-Fi, and it is not expensive.", True, False),
        ("Takeout and Wi-Fi are not available.", False, False),
        ("It has a patio and no WiFi.", False, False),
    ],
)
def test_a_field_is_known_however_it_is_spelt(claim, denied, unknown):
    found = reading(claim)
    assert (bool(found.denial), bool(found.unknown)) == (denied, unknown)


@pytest.mark.parametrize(
    ("stars", "tone"),
    [
        ([5, 4], "very positive"),
        ([1, 2], "very negative"),
        ([5, 1], "mixed"),
        ([5, 4, 3], "mixed, and mostly positive"),
    ],
)
def test_the_tone_of_reviews_follows_from_their_stars(stars, tone):
    assert f"customer reviews are {tone}" in told({"reviews": [{"stars": each} for each in stars]})


def test_ratings_on_another_scale_have_no_tone():
    assert told({"reviews": [{"rating": 4}, {"rating": 9}]}) == ["reviews rating: 4", "reviews rating: 9"]


def test_a_summing_up_finds_its_review_in_other_words():
    found = reading("Customers complained about the noise.")
    assert (found.sums_up, found.new_words) == (True, [])
    assert "too loud" in found.premises[0]
    assert not reading("Customers praised the enchiladas.").sums_up  # no review bears on it


def test_only_a_lone_extreme_in_one_unit_is_marked():
    assert told("plan,price,disk\nA,$5,900 GB\nB,$5,1 TB\nC,$9,2 TB") == [
        *["price: $5", "disk: 900 GB", "price: $5", "disk: 1 TB"],
        *["price: $9 (the highest, most expensive)", "disk: 2 TB", "the table lists 3 plan entries in all"],
    ]


def test_a_row_may_take_two_cells_to_name():
    table = "region,quarter,returns\nSouth,Q1,21\nSouth,Q2,25"
    [[found]] = Reader([table], "", len, 2000).read(["The South had 21 returns in Q2."])
    assert "21" not in found.premises[0]


KEYS = st.sampled_from(["name", "hours", "reviews", "stars", "text", "Monday", "Sun", "a: b", ""])
LEAVES = st.sampled_from([*PIECES, "9:0-17:0", "closed", "25:99 - 3 pm", 4.0, -1, None, True, "It was far too loud."])
RECORDS = st.recursive(LEAVES, lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner), max_leaves=12)


@given(RECORDS, st.sampled_from(["Customers love it.", "It is open on Monday from 9 AM.", "It has 4.0 stars."]))
def test_any_record_is_read_with_a_place_that_is_in_it(record, claim):
    span = reading(claim, record).evidence
    assert span is None or 0 <= span.start <= span.end <= len(repr(record))
