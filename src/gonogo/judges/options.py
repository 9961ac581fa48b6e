"""A judge as the user names it."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, PositiveInt, WithJsonSchema, model_validator

from gonogo.core.errors import InputError
from gonogo.core.imports import import_object
from gonogo.providers.model import ModelOptions

_FUNCTION = re.compile(r"[\w.]+:[\w.]+|.+\.py:[\w.]+")


def _spelled_out(given: object) -> object:
    if callable(given) or (isinstance(given, str) and _FUNCTION.fullmatch(given)):
        return {"function": given}
    return {"model": given} if isinstance(given, str) else given


class JudgeOptions(ModelOptions):
    model: str = ""
    """`provider/name`. There is no default."""
    function: Annotated[Any, WithJsonSchema({"type": "string"})] = None
    """In place of `model`: a `module:function` that gets the messages, and by name `schema`, and returns the reply."""
    version: str | None = None
    """Of the `function`. Only with one are its replies cached; change it when the function would judge differently."""
    panel: "list[NamedJudge]" = Field(default=[], max_length=15)
    """In place of `model`: several judges, of whom more than half must agree."""
    votes: int = Field(default=1, ge=1, le=15)
    """How often each question is put. More than half of the votes must agree."""
    escalate_to: "NamedJudge | None" = None
    """A stronger judge, which gets only what this one is unsure of."""
    reasks: int = Field(default=1, ge=0, le=3)
    """How often a reply that cannot be read is asked for again."""
    max_input_tokens: PositiveInt = 100_000
    """A longer prompt is not sent. Set it under the model's context size if its server would cut a prompt silently."""

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        if sum(map(bool, (self.model, self.function is not None, self.panel))) != 1:
            raise ValueError("a judge has exactly one of `model`, `function` and `panel`")
        given = {key for key in self.model_fields_set if getattr(self, key) != JudgeOptions.model_fields[key].default}
        allowed = {"panel", "escalate_to"} if self.panel else set(JudgeOptions.model_fields)
        if self.function is not None:
            allowed -= ModelOptions.model_fields.keys() - {"price"}
        if misplaced := sorted(given - allowed | (given & {"version"} if self.model else set())):
            where = "a panel; set it on each of its judges" if self.panel else "this kind of judge"
            raise ValueError(f"`{misplaced[0]}` does not apply to {where}")
        return self

    def resolved(self, folder: Path) -> Self:
        """With each function imported, so that the folder is not needed again."""
        function = import_object(self.function, folder) if isinstance(self.function, str) else self.function
        if function is not None and not callable(function):
            raise InputError(f"{self.function!r:.60} is not a function", path=("function",))
        panel = [member.resolved(folder) for member in self.panel]
        stronger = self.escalate_to and self.escalate_to.resolved(folder)
        return self.model_copy(update={"function": function, "panel": panel, "escalate_to": stronger})

    def members(self) -> Iterator["JudgeOptions"]:
        """Every model and function that may be asked."""
        if not self.panel:
            yield self
        for other in [*self.panel, *filter(None, [self.escalate_to])]:
            yield from other.members()


NamedJudge = Annotated[JudgeOptions, BeforeValidator(_spelled_out, json_schema_input_type=JudgeOptions | str)]
"""`provider/name` or a function will do for a judge that has no other options."""
