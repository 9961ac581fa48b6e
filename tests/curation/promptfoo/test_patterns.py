import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

from gonogo.core.errors import InputError
from gonogo.curation.promptfoo import patterns
from gonogo.curation.promptfoo.notes import NotCarried
from gonogo.text.patterns import compiled


def matches(pattern, text):
    return bool(compiled(pattern).search(text, timeout=20))


@settings(max_examples=150)
@given(st.text("ab.\n", max_size=9), st.text("ab.\n", max_size=9), st.integers(0, patterns.MAX_EDITS))
def test_a_fuzzy_pattern_passes_what_the_edit_distance_does(expected, said, edits):
    assert matches(patterns.within_edits(expected, edits), said) == (Levenshtein.distance(expected, said) <= edits)


@given(st.lists(st.text("a.[\\\n-#({ ", max_size=3), min_size=1, max_size=3), st.text("a.[\\\n-#({ "))
def test_phrases_are_only_text(phrases, said):
    assert matches(patterns.any_of(phrases), said) == any(each in said for each in phrases)
    assert matches(patterns.all_of(phrases), said) == all(each in said for each in phrases)


@settings(max_examples=150)
@given(st.lists(st.sampled_from([*'[]{},:" \n-.e01\\', '"a"', '"a":', "null", "[1]", '{"a":1}']), max_size=6))
def test_the_grammar_takes_what_a_json_parser_does(pieces):
    text = "".join(pieces)
    try:
        is_json = bool([json.loads(text)])
    except ValueError:
        is_json = False
    assert matches(patterns.IS_JSON, text) == is_json


@given(st.text("\\[]^(){}?$.dWkc<>u1,-", max_size=8))
def test_any_pattern_is_translated_or_refused(pattern):
    try:
        compiled(patterns.from_javascript(pattern))
    except (NotCarried, InputError):
        return


@pytest.mark.parametrize("pattern", ["(?i)a", r"\ud83d\ude00"])
def test_what_would_change_its_meaning_is_refused(pattern):
    with pytest.raises(NotCarried):
        patterns.from_javascript(pattern)
