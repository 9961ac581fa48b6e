import pytest
from hypothesis import given
from hypothesis import strategies as st

from gonogo.metrics.code.sql.queries import around_end_of_ordering, query_in

QUERY = "SELECT a, ';' FROM t\n\nWHERE b = 1"


@pytest.mark.parametrize(
    "reply",
    [
        "{}",
        "```sql\nCREATE TABLE t (a)\n```\nThen:\n```sql\n{}\n```\n```\na\n1\n```",
        "```\n{};",
        "Select the rows with this:\n\n{};\nIt's simple.",
        "With pleasure: {}\n\nThis gives the rows.",
        "Use `{}` for that.",
        "-- the rows\n{}",
        "<sql>{}</sql>",
        "Here:\n[SQL]{}[/SQL]",
        '{{"sql": "{}"}}',
        "{}</s>",
    ],
)
def test_the_query_is_found(reply):
    assert query_in(reply.format(QUERY)).rstrip(";") == QUERY


def test_only_the_outermost_order_counts():
    for query in [
        "SELECT * FROM (SELECT a FROM t ORDER BY a)",
        "SELECT rank() OVER (ORDER BY a), 'order by' -- order by",
    ]:
        assert around_end_of_ordering(query) is None
    assert around_end_of_ordering("select a from t order by a limit 1") == ("select a from t order by a ", "limit 1")


@given(st.lists(st.sampled_from([*"'\"`[(); \n", "SELECT ", "ORDER BY ", "--", "/*", "```", "LIMIT "])).map("".join))
def test_any_text(text):
    assert len(query_in(text)) <= len(text)
    assert "".join(around_end_of_ordering(text) or [text]) == text
