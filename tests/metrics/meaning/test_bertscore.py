"""With a tiny model that knows nothing. tests/local/test_real_models.py checks the figures."""

import pytest

import gonogo
from gonogo.core.errors import InputError
from gonogo.metrics import build_metric
from tests.support.building import score, scores, write
from tests.support.local_models import tiny
from tests.support.odd_text import PIECES


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("GONOGO_CACHE", str(tmp_path / "cache"))


def bertscore(**options):
    return {"bertscore": {"model": tiny("model"), **options}}


def test_precision_is_of_the_output_and_recall_of_the_reference():
    found = scores(bertscore(layer=0), "a b", reference="a b c d")
    assert found["bertscore.precision"].value == 1 > found["bertscore"].value > found["bertscore.recall"].value
    assert '"c"' in found["bertscore"].reason and '"a"' not in found["bertscore"].reason


def test_a_2000_word_answer_is_windowed_and_says_so():
    reference = " ".join("abcdefg"[number % 7] for number in range(2000))
    assert score(bertscore(), reference, reference=reference).value == 1
    found = scores(bertscore(), reference[:-9] + "z z z z z", reference=reference)["bertscore.precision"]
    assert found.value < 1 and '"z"' in found.reason and "2,000 tokens were read in windows of up to 62" in found.reason


def test_past_the_limit_is_an_error():
    for text in ("a " * 9000, "a" * 2**21):
        found = score(bertscore(), text, reference="a")
        assert found.status == "error" and "the limit is" in found.reason


def test_empty_and_odd_texts():
    metric = build_metric(bertscore())
    assert {(each.value, each.passed) for each in scores(metric, " ", reference="a").values()} == {(0, False)}
    assert score(metric, "下雨", reference="晴天").status == "skipped"
    for text in [*PIECES, *(piece * 150 for piece in PIECES)]:
        assert score(metric, text, reference=["a cat", text]).status == "scored", text


def test_rescaling_by_a_baseline_of_ones_own():
    plain = score(bertscore(), "a cat", reference="the dog").value
    assert score(bertscore(rescale=0.5), "a cat", reference="the dog").value == pytest.approx(2 * plain - 1, abs=1e-5)
    assert score(bertscore(rescale=0.999), "a cat", reference="the dog").value == -1
    assert score(bertscore(rescale=0.5), "", reference="the dog").value == -1


def test_idf_comes_from_its_file_and_not_from_the_selected_cases():
    write("idf.txt", "a b\na c\na d\n")
    rows = [{"id": f"c{n}", "output": "x b", "reference": text} for n, text in enumerate(["a b", "b b", "b c"])]
    metric = bertscore(idf="idf.txt", layer=0)
    runs = [gonogo.score(some, [metric]).run for some in (rows, rows[:1])]
    whole, part = (next(each for each in run.results() if each.id == "c0").scores for run in runs)
    assert whole == part and whole["bertscore.recall"].value == 1  # "a" is in every text, so missing it costs nothing
    assert score(metric, "b", reference="a").status == "skipped"
    write("idf.txt", "a b\na c\n")
    assert build_metric(metric).info().version != runs[0].info.metrics["bertscore"].version


def test_the_layer_is_in_the_version():
    assert build_metric(bertscore()).info() == build_metric(bertscore(layer=2)).info()
    assert build_metric(bertscore()).info().version != build_metric(bertscore(layer=1)).info().version


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"layer": 3}, "no layer 3. Use 0 to 2"),
        ({"idf": True}, "name the file"),
        ({"idf": "true"}, "name the file"),
        ({"idf": "gone.jsonl"}, "gone.jsonl"),
        ({"idf": "one.txt"}, "too few texts"),
        ({"rescale": True}, "no published baseline"),
        ({"model": None, "rescale": True, "layer": 3}, "no published baseline"),
        ({"rescale": 1.5}, "rescale: should be true, false or"),
    ],
)
def test_bad_options(options, said):
    write("one.txt", "a b\n")
    with pytest.raises(InputError, match=said):
        build_metric(bertscore(**options)).info()
