"""What every metric of a summary has in common."""

from pydantic import Field

from gonogo.core.case import Case
from gonogo.core.errors import CallError
from gonogo.core.output import Output
from gonogo.metrics.base import Metric
from gonogo.metrics.claims import documents

MAX_SOURCE = 2_000_000
EMPTY = "the summary is empty"


class OfSummary(Metric):
    needs = ("context|attachment|input",)

    source: documents.Fields = Field(default=documents.EVERY_FIELD, min_length=1)
    """The case's fields that may hold the source, of `context`, `attachment` and `input`. The input is the source only
    where there is no other."""

    def lacks(self, case: Case) -> str | None:
        return documents.why_none(case, self.source)

    def source_of(self, case: Case, output: Output) -> str:
        text = "\n\n".join(each.text for each in documents.documents_of(case, output, self.source))
        if len(text) > MAX_SOURCE:
            raise CallError("too_long", f"the source has {len(text):,} characters, and the limit is {MAX_SOURCE:,}")
        return text
