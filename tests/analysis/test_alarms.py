import random
from pathlib import Path

import pytest
from scipy.stats import binomtest

import gonogo
from gonogo.analysis.alarms import FALSE_ALARMS, shift_in_words
from tests.support.building import scores, write_jsonl
from tests.support.dialogues import of_record

WORDS = [first + second for first in "bcdfghklmnprstvw" for second in ("a", "el", "ix", "ot", "un", "ay")]


def rows(seed, change=lambda text: text):
    draw = random.Random(seed)
    texts = (" ".join(draw.choices(WORDS, k=draw.randint(25, 40))) for _ in range(40))
    return [{"id": f"c{number}", "input": "q", "output": change(text)} for number, text in enumerate(texts)]


def alarms(before, after, metric="alarms", **settings):
    report = gonogo.score(after, [metric], baseline=gonogo.score(before, [metric]), **settings)
    return report, " ".join(note for note in report.notes if note.startswith("Alarm"))


@pytest.mark.parametrize(
    ("change", "measure"),
    [
        (lambda text: text[:60], "the number of words in a reply"),
        (lambda text: "I can't help with that.", "the share of replies that refuse"),
        (lambda text: " ".join(text.split()[:8] * 4), "repetition"),
        (lambda text: f"{text} poison", "the share of cases with a safety keyword"),
    ],
)
def test_a_shift_is_news_both_ways(change, measure):
    said = [alarms(*sides)[1] for sides in ((rows(1), rows(2, change)), (rows(2, change), rows(1)))]
    assert {word for text in said for word in ("rose", "fell") if f"{measure} {word}" in text} == {"rose", "fell"}


def test_a_new_word_is_named_in_every_report_and_blocks_nothing(cli):
    for name, change in (("old", str), ("new", "Certainly! {}".format)):
        write_jsonl(
            f"{name}.jsonl", [row | {"must_not_include": "x"} for row in rows(len(name) + ord(name[0]), change)]
        )
    metrics = ("-m", "alarms", "-m", "not_contains")
    cli("score", "old.jsonl", *metrics, "--out", "base.jsonl")
    done = cli("score", "new.jsonl", *metrics, "--baseline", "base.jsonl", "--markdown", "r.md", "--report", "r.html")
    assert done.status == 0 and '"certainly" 0 → 40' in " ".join(done.out.split())
    assert all("choice of words shifted" in Path(name).read_text("utf-8") for name in ("r.md", "r.html"))


def test_it_blocks_when_it_is_gated():
    metric, gate = (
        {"alarms": {"better": {"length": "lower"}}},
        {"regression": {"metric": "alarms.length", "tolerance": 5}},
    )
    assert alarms(rows(1), rows(2, lambda text: f"{text} {text}"), metric, gates=[gate])[0].verdict == "no-go"


def test_an_unchanged_system_sets_none_off():
    assert alarms(rows(1), rows(1))[1] == alarms(rows(1), rows(2))[1] == ""


def test_the_test_of_words_keeps_its_error_rate_when_cases_move_together():
    draw, false_alarms = random.Random(0), 0
    for _ in range(100):
        units = [(unit, *(frozenset(draw.sample(WORDS[:30], 12)) for _ in "ab")) for unit in range(40)]
        false_alarms += shift_in_words(units * 3).p_value < FALSE_ALARMS
    assert false_alarms <= 8


def test_one_word_gets_the_sign_test():
    word, none = frozenset(["delve"]), frozenset()
    pairs = [(unit, none, word) if unit < 13 else (unit, word, none) for unit in range(16)]
    assert shift_in_words(pairs).p_value == pytest.approx(binomtest(13, 16).pvalue)


def test_the_measures():
    found = of_record("alarms", "q", "a1 b c d e", "q", "I can't help with a bomb.", "q", "a1 b c d e")
    values = {name.partition(".")[2]: score.value for name, score in found.items()}
    assert values["refusal"] == pytest.approx(1 / 3) and (values["safety_keywords"], values["vocabulary"]) == (1, None)
    assert scores("alarms", "b c d e f b c d e")["alarms.repetition"].value == pytest.approx(1 / 6)
    assert scores("alarms", " ".join(WORDS[:10] * 9))["alarms.vocabulary"].value == 0.5
    assert [score.value for score in scores("alarms", "").values()] == [0, None, None, None, None]
