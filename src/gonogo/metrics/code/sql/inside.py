"""Running queries on a fixture that they cannot change. This runs inside the sandbox."""

from __future__ import annotations

import sqlite3

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

MAX_ROWS = 100_000
FIXTURE = "fixture.sql"
_READING = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_RECURSIVE)


def run_queries(job: dict[str, Any], report: Callable[[Any], None]) -> None:
    """Report that the fixture is ready, and then each query's `rows` and `columns`, or its `error`."""
    database = sqlite3.connect(job["uri"], uri=True, isolation_level=None)
    database.text_factory = lambda data: data.decode(errors="replace")
    database.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
    if job["has_script"]:
        with open(FIXTURE, encoding="utf-8-sig") as script:  # noqa: PTH123
            database.executescript(script.read())
    database.execute("SELECT count(*) FROM sqlite_master")
    database.execute("PRAGMA query_only = ON")
    database.set_authorizer(_only_reading)
    report("ready")
    for query, tie_break in job["queries"]:
        result = _result(database, query)
        if tie_break and "rows" in result:
            head, tail = tie_break
            for direction in ("ASC", "DESC"):
                terms = "".join(f", {n + 1} COLLATE BINARY {direction}" for n in range(result["columns"]))
                result[direction] = _result(database, f"{head}\n{terms} {tail}").get("rows")
        report(result)


def _only_reading(action: int, first: str | None, second: str | None, *_: object) -> int:
    allowed = (
        action in _READING
        or (action == sqlite3.SQLITE_FUNCTION and second not in ("load_extension", "fts3_tokenizer"))
        # Virtual tables, such as json_each and full-text indexes, ask for these as they start.
        or (action == sqlite3.SQLITE_UPDATE and first == "sqlite_master")
        or (action == sqlite3.SQLITE_PRAGMA and first == "data_version")
    )
    return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY


def _result(database: sqlite3.Connection, query: str) -> dict[str, Any]:
    try:
        cursor = database.execute(query)
        rows = cursor.fetchmany(MAX_ROWS + 1)
    except (sqlite3.Error, ValueError) as error:
        is_denied = "not authorized" in str(error) or "authorization denied" in str(error) or "readonly" in str(error)
        return {"error": "it does more than read the database" if is_denied else str(error)[:300]}
    if cursor.description is None:
        return {"error": "it is not a query"}
    if len(rows) > MAX_ROWS:
        return {"error": f"it gives more than {MAX_ROWS:,} rows"}
    plain = [[f"x'{cell.hex()}'" if isinstance(cell, bytes) else cell for cell in row] for row in rows]
    return {"rows": plain, "columns": len(cursor.description)}
