from hypothesis import given
from hypothesis import strategies as st

from gonogo.metrics.code.sql.rows import unmatched

ROWS = st.lists(st.tuples(st.sampled_from([None, "a", 1]), *[st.floats(-1e9, 1e9) | st.just(1.0005)] * 2), max_size=20)


@given(ROWS, st.randoms())
def test_shuffled_rows_with_rounding_errors_match(rows, rng):
    near = [(a, b * (1 + rng.uniform(-1e-9, 1e-9)), c * (1 + rng.uniform(-1e-9, 1e-9))) for a, b, c in rows]
    assert unmatched(rows, rng.sample(near, len(near)), 1e-6) == ([], [])
    assert len(unmatched(rows, near + near[:1], 1e-6)[1]) == len(near[:1])


def test_integers_text_and_null_are_exact():
    for expected, actual in [(10**9, 10**9 + 1), (1, "1"), (None, 0), (1.0, 1.001)]:
        assert unmatched([(expected,)], [(actual,)], 1e-6) == ([(expected,)], [(actual,)])
