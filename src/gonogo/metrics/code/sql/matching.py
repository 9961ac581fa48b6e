"""Whether a query gives the expected rows."""

import asyncio
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pydantic import Field, PrivateAttr

from gonogo.core import jsonio
from gonogo.core.case import Case
from gonogo.core.errors import count
from gonogo.core.output import Output
from gonogo.core.score import MetricInfo, Score
from gonogo.metrics.base import Metric
from gonogo.metrics.code.case_tests import BadTests
from gonogo.metrics.code.outcomes import clipped, mishap
from gonogo.metrics.code.reading.program import check_length
from gonogo.metrics.code.running import Sandboxed
from gonogo.metrics.code.sql import inside
from gonogo.metrics.code.sql.fixtures import Fixtures
from gonogo.metrics.code.sql.queries import around_end_of_ordering, query_in
from gonogo.metrics.code.sql.rows import Row, first_misplaced, unmatched
from gonogo.sandbox.job import MB
from gonogo.text.printable import one_line

_RESULT_BYTES = 64 * MB


@dataclass(frozen=True)
class Expected:
    rows: list[Row]
    columns: int | None
    mirrored: list[Row] | None = None
    """If the order counts: the same rows, with any ties the other way round."""
    remark: str = ""


class SqlMatch(Sandboxed, Metric):
    """Whether the SQL query in the reply gives the same rows as the reference, run read-only on a SQLite fixture."""

    suite_only = (*Sandboxed.suite_only, "database")
    misleads = (
        "A wrong query passes if the fixture has no row that tells it from the right one. A right query fails if it is "
        "in another dialect, or gives other columns or the same ones in another order."
    )

    database: str | None = None
    """A SQLite file or a .sql script; or a folder of them, among which a case's `database` or `db_id` chooses by
    name. A case's own script, in `setup_sql`, comes first."""
    ordered: bool | None = None
    """Whether the order of the rows counts. By default it does if the reference query has an outermost ORDER BY."""
    tolerance: float = Field(default=1e-6, ge=0, lt=1)
    """How far a float may be off, as a share of itself."""

    _fixtures: Fixtures | None = PrivateAttr(default=None)

    def prepare(self, folder: Path) -> None:
        super().prepare(folder)
        self._fixtures = Fixtures(folder / self.database) if self.database else None

    def _prepared(self) -> Fixtures | None:
        if self.database and not self._fixtures:  # made in Python, and not from a suite's list
            self.prepare(Path())
        return self._fixtures

    def info(self) -> MetricInfo:
        info, fixtures = super().info(), self._prepared()
        return info.model_copy(update={"version": f"{info.version}+{fixtures.digest[:12]}"}) if fixtures else info

    def lacks(self, case: Case) -> str | None:
        if not (self.database or case.has("setup_sql")):
            return "the case has no setup_sql, and the metric no `database`"
        if not case.references and case.get("expected_rows") in (None, ""):
            return "the case has no reference or expected_rows"
        return None

    async def score(self, case: Case, output: Output) -> Score:
        check_length(output.text)
        acceptable = await self._acceptable(case)
        query = await asyncio.to_thread(query_in, output.text)
        if not query:
            return Score(passed=False, reason="the reply holds no SQL")
        (result,) = await self._run(case, [(query, None)])
        if "error" in result:
            score = Score(passed=False, reason=f"the query failed: {one_line(result['error'], 240)}", evidence={})
        else:
            scores = [await asyncio.to_thread(self._compared, each, result) for each in acceptable]
            score = next((each for each in scores if each.passed), scores[0])
        score.evidence["query"] = clipped(query, 2000)
        return score

    async def _acceptable(self, case: Case) -> list[Expected]:
        if case.get("expected_rows") not in (None, ""):
            rows = _given_rows(case.get("expected_rows"))
            return [Expected(rows, len(rows[0]) if rows else None, rows if self.ordered else None)]
        queries = [query_in(each) if "```" in each else each for each in case.references]
        splits = [None if self.ordered is False else around_end_of_ordering(each) for each in queries]
        acceptable = []
        for split, result in zip(splits, await self._run(case, list(zip(queries, splits, strict=True))), strict=False):
            if "error" in result:
                raise BadTests(f"the reference query failed: {one_line(result['error'], 240)}")
            rows, up, down = (list(map(tuple, result.get(key) or ())) for key in ("rows", "ASC", "DESC"))
            if not len(rows) == len(up) == len(down) or not split:
                acceptable.append(Expected(rows, result["columns"], rows if split or self.ordered else None))
            elif any(unmatched(up, down, 0)):
                remark = "the reference's LIMIT cuts through tied rows, so other results may be right too"
                acceptable += [Expected(each, result["columns"], each, remark) for each in (rows, up, down)]
            else:
                acceptable.append(Expected(up, result["columns"], down))
        return acceptable

    async def _run(self, case: Case, queries: list[tuple[str, tuple[str, str] | None]]) -> list[dict[str, Any]]:
        """The result of each query, up to one that broke a limit."""
        script, fixtures, readable = case.get("setup_sql"), self._prepared(), []
        if script and not isinstance(script, str):
            raise BadTests("`setup_sql` must be a SQL script, as text")
        if fixtures and not script:
            file = fixtures.named(case.get("database") or case.get("db_id"))
            if fixtures.is_script(file):
                script = await asyncio.to_thread(file.read_bytes)
            else:
                readable = [file]
        uri = f"{readable[0].as_uri()}?mode=ro&immutable=1" if readable else ":memory:"
        job = {"uri": uri, "has_script": bool(script), "queries": queries}
        limits = replace(self.limits, output=_RESULT_BYTES)
        files = {inside.FIXTURE: script or ""}
        finished = await self.sandbox.call(inside.run_queries, job, files=files, readable=readable, limits=limits)
        if finished.returned:
            return finished.reports[1:]
        too_much = {"output": f"its result is larger than {_RESULT_BYTES // MB} MB", "disk": "it needs too much disk"}
        why = too_much.get(finished.exceeded or "") or mishap(finished, limits, "").detail
        if not finished.reports:
            raise BadTests(f"the fixture could not be loaded: {one_line(why, 240)}")
        return [*finished.reports[1:], {"error": why}]

    def _compared(self, expected: Expected, result: dict[str, Any]) -> Score:
        rows = list(map(tuple, result["rows"]))
        evidence: dict[str, Any] = {"rows": len(rows), "expected_rows": len(expected.rows)}
        fault, remark = "", expected.remark
        if expected.columns not in (None, result["columns"]):
            fault = f"it gives {count(result['columns'], 'column')}, not {expected.columns}"
        elif any(differences := unmatched(expected.rows, rows, self.tolerance)):
            found = {key: each for key, each in zip(("missing", "extra"), differences, strict=True) if each}
            evidence |= {key: list(map(_shown, each[:5])) for key, each in found.items()}
            fault = "; ".join(
                f"{count(len(each), 'row')} {key}, such as {_shown(each[0])}" for key, each in found.items()
            )
        elif expected.mirrored and (row := first_misplaced(expected.rows, expected.mirrored, rows, self.tolerance)):
            fault = f"the rows are right, but out of order from row {row:,}"
        elif not rows:
            remark = "both results are empty, which many wrong queries would give too: add rows to the fixture"
        reason = "; ".join(filter(None, [fault or f"it gives the expected {count(len(rows), 'row')}", remark]))
        return Score(passed=not fault, reason=reason, evidence=evidence)


def _given_rows(given: object) -> list[Row]:
    given = jsonio.plain(jsonio.parsed(given))
    items = given if isinstance(given, list) else []
    rows = [tuple(row.values() if isinstance(row, dict) else row if isinstance(row, list) else [row]) for row in items]
    is_flat = not any(isinstance(cell, list | dict) for row in rows for cell in row)
    if not isinstance(given, list) or len(set(map(len, rows))) > 1 or not is_flat:
        raise BadTests("`expected_rows` must be a list of rows, each a list of as many numbers, texts or nulls")
    return rows


def _shown(row: Row) -> str:
    cells = ("NULL" if cell is None else repr(cell[:100] if isinstance(cell, str) else cell) for cell in row)
    return one_line(f"({', '.join(cells)})", 120)
