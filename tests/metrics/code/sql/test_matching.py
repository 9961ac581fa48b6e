import contextlib
import sqlite3
from pathlib import Path

import pytest

import gonogo
from gonogo.metrics import build_metric
from tests.support.building import score, write

pytestmark = pytest.mark.usefixtures("sandbox")

SETUP = "CREATE TABLE t (a, b); INSERT INTO t VALUES ('x', 1), ('y', 2), ('z', 2), ('w', NULL);"


def tried(query, reference="SELECT b FROM t", case=None, **options):
    return score({"sql_match": options}, query, reference=reference, **case or {"setup_sql": SETUP})


def database(path):
    Path(path).parent.mkdir(exist_ok=True)
    with contextlib.closing(sqlite3.connect(path)) as connection:
        connection.executescript(SETUP)
    return Path(path).absolute()


def test_rows_are_a_multiset():
    assert tried("SELECT b * 1.0000001 AS c FROM t ORDER BY a").passed
    assert tried("SELECT DISTINCT b FROM t").reason == "1 row missing, such as (2)"
    assert tried("SELECT a, b FROM t").reason == "it gives 2 columns, not 1"
    assert tried("SELECT value FROM json_each('[3]')", ["SELECT 1", "SELECT 3"]).passed


def test_order_counts_if_the_reference_orders_but_ties_may_fall_either_way():
    reference = "SELECT a FROM t ORDER BY b DESC -- the most first"
    assert all(tried(f"SELECT a FROM t ORDER BY b DESC, a {way}", reference).passed for way in ("ASC", "DESC"))
    assert "out of order from row 1" in tried("SELECT a FROM t ORDER BY b", reference).reason
    assert tried("SELECT a FROM t ORDER BY b", reference, ordered=False).passed
    cut = tried("SELECT 'z'", "SELECT a FROM t ORDER BY b DESC LIMIT 1;")
    assert cut.passed and "cuts through tied rows" in cut.reason


def test_expected_rows_and_empty_results():
    assert tried("SELECT a, b FROM t WHERE b = 1", None, {"setup_sql": SETUP, "expected_rows": [["x", 1]]}).passed
    empty = tried("SELECT a FROM t WHERE 0", None, {"setup_sql": SETUP, "expected_rows": []})
    assert empty.passed and "both results are empty" in empty.reason
    assert tried("```sql\n-- nothing\n```", "SELECT a FROM t WHERE 0").passed is False


def test_a_broken_case_is_an_error_whatever_the_reply():
    assert tried("", "SELECT c FROM t").kind == "tests"
    assert tried("SELECT 1", case={"setup_sql": "CREATE TABL"}).kind == "tests"
    assert tried("SELECT 1", case={"setup_sql": SETUP, "expected_rows": [[1], [1, 2]]}).kind == "tests"


def test_a_query_can_only_read_its_own_fixture():
    own, other = database("fixtures/shop.db"), database("other.db")
    before = own.read_bytes()
    for query in [
        "DELETE FROM t RETURNING b",
        "SELECT b FROM t; DROP TABLE t",
        f"ATTACH '{other}' AS o",
        f"VACUUM INTO '{own.with_name('copy')}'",
        "PRAGMA query_only = OFF",
        "SELECT load_extension('none')",
    ]:
        found = tried(query, case={"db_id": "shop"}, database="fixtures")
        assert found.passed is False and found.reason.startswith("the query failed"), query
    assert own.read_bytes() == before and list(own.parent.iterdir()) == [own]
    assert tried("SELECT b FROM t", case={"setup_sql": f"ATTACH '{other}' AS o"}).kind == "tests"


def test_a_row_cannot_name_a_file():
    database("fixtures/shop.db")
    Path("fixtures/link.db").symlink_to(other := database("other.db"))
    assert tried("SELECT b FROM t", case={"database": "shop"}, database="fixtures").passed
    for name in (str(other), "../other", "link"):
        assert tried("SELECT b FROM t", case={"database": name}, database="fixtures").kind == "tests"
    with pytest.raises(gonogo.InputError, match="only be set in the suite"):
        gonogo.score([{"output": "x", "metrics": [{"sql_match": {"database": str(other)}}]}], ["length"])


def test_time_memory_and_rows_are_bounded():
    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT"
    assert "of CPU" in tried(f"{endless} count(*) FROM n", timeout=0.3).reason
    assert "more than 100,000 rows" in tried(f"{endless} i FROM n").reason
    assert "more than 128 MB" in tried("SELECT randomblob(300000000)", memory=128).reason


def test_a_changed_fixture_is_another_version_and_a_bad_one_is_refused():
    write("shop.sql", SETUP)
    before = build_metric({"sql_match": {"database": "shop.sql"}}).info().version
    assert tried("SELECT b FROM t", case={"id": "a"}, database="shop.sql").passed
    write("shop.sql", SETUP + "DELETE FROM t;")
    assert build_metric({"sql_match": {"database": "shop.sql"}}).info().version != before
    for name, words in [(write("notes.db", "text"), "not a SQLite database"), ("none.db", "there is no file")]:
        with pytest.raises(gonogo.InputError, match=words):
            build_metric({"sql_match": {"database": str(name)}})
