from typing import Any

from gonogo.core.case import Case
from gonogo.core.errors import CallError
from gonogo.core.output import Output
from gonogo.core.run import CRASH, RECORDED
from gonogo.providers.calls import Calls
from gonogo.targets.base import Crash, Request, Target


class RecordedTarget(Target):
    """The outputs that the dataset already holds."""

    live = False
    scored_fields: frozenset[str] = frozenset({"output"})
    """What the run's metrics read of a row. Retrieval alone, or tool calls alone, need no `output`."""

    def provenance(self) -> dict[str, Any]:
        return {"target": RECORDED}

    def has_output(self, case: Case) -> bool:
        if case.output is not None or case.tool_calls:
            return True
        given = case.model_fields_set - {"output"}
        # `tool_calls: []` records that none was made, as a longer list records those that were.
        is_a_trace = "tool_calls" in given & self.scored_fields and "error.kind" not in case.metadata
        return is_a_trace or self.scored_fields <= given

    async def answer(self, request: Request, calls: Calls) -> Output:
        case = request.case
        if case.output is None and case.metadata.get("error.kind") == CRASH:  # a row of `gonogo export`
            raise Crash(str(case.metadata.get("error.message", "")))
        if not self.has_output(case):
            raise CallError("missing", "the row has no recorded `output`")
        output = case.output or Output(passages=case.context if "context" in self.scored_fields else None)
        return output.model_copy(update={"tool_calls": case.tool_calls}) if case.tool_calls else output
