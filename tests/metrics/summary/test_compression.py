import pytest
from hypothesis import given
from hypothesis import strategies as st

import gonogo
from gonogo.metrics import build_metric
from tests.support.building import scores

SOURCE = "one two three four five six seven eight nine ten"


def compression(text, source=SOURCE, **options):
    return scores({"compression": options}, text, input=source)


@pytest.mark.parametrize(
    ("text", "options", "passed"),
    [
        ("a b c", {}, True),
        ("a b c", {"min": 0.3, "max": 0.3}, True),
        ("a b c", {"max": 0.29}, False),
        ("a b c", {"min": 0.31}, False),
        (SOURCE, {}, False),
        ("", {}, False),
        ("...", {"max": 2}, False),
    ],
)
def test_bounds(text, options, passed):
    found = compression(text, **options)
    assert found["compression"].passed is found["compression.in_bounds"].passed is passed


@pytest.mark.parametrize("options", [{"min": 0.5, "max": 0.2}, {"min": 20}])
def test_bounds_that_nothing_could_meet_are_refused(options):
    with pytest.raises(gonogo.InputError, match="no summary can pass"):
        build_metric({"compression": options})


def test_unspaced_scripts():
    assert compression("今天下雨", "今天下雨，明天天晴。")["compression"].value == 0.5


@given(
    st.lists(st.sampled_from("xy"), min_size=1, max_size=14), st.lists(st.sampled_from("xy"), min_size=1, max_size=14)
)
def test_copied_is_the_share_of_words_in_a_shared_run(said, source):
    size = min(5, len(said))
    starts = [at for at in range(len(said) - size + 1) if "".join(said[at : at + size]) in "".join(source)]
    expected = len({at + step for at in starts for step in range(size)}) / len(said)
    assert compression(" ".join(said), " ".join(source))["compression.copied"].value == pytest.approx(expected)
