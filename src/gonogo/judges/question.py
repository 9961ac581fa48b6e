"""What a judge is asked, and what it says."""

import typing
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from pydantic import BaseModel

from gonogo.core import jsonio
from gonogo.core.score import UNSURE, Score

VERSION = "2"
"""Of the wording round every question, and of the way that replies are read."""

Texts = Mapping[str, str | Sequence[str]]
"""The untrusted material, by name. The texts of a list are numbered from 1: `passage_1`, `passage_2`."""

Shape = TypeVar("Shape", bound=BaseModel)


@dataclass(frozen=True)
class Example:
    texts: Texts
    verdict: str
    reasoning: str


@dataclass(frozen=True)
class Question:
    """Asks for one of some verdicts. Its wording is trusted; whatever comes from a case or an output is a text."""

    instructions: str
    verdicts: Mapping[str, str]
    """Each verdict, in lower case, with its meaning. `unsure` is always offered too."""
    details: Mapping[str, str] = field(default_factory=dict)
    """Further fields of text to fill in before the verdict, each with what it holds."""
    grades: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Further fields to fill in after the verdict, each with its allowed values."""
    ordered: bool = False
    """True if the verdicts are the steps of a scale, so that votes are settled by their median."""
    examples: Sequence[Example] = ()
    guiding: Sequence[str] = ()
    """The names of the blocks that say what to look for, and are not themselves to be judged."""

    @property
    def version(self) -> str:
        """For a metric's own version: it changes with any word that the judge sees."""
        examples = [vars(example) for example in self.examples]
        return jsonio.digest(jsonio.plain([VERSION, vars(self) | {"examples": examples}]))[:8]


@dataclass(frozen=True)
class Task(Generic[Shape]):
    """Asks for something to be written, such as a list of claims."""

    instructions: str
    shape: type[Shape]
    """Every field is required, and its description is shown to the judge. Its validators can refuse a reply."""

    @property
    def version(self) -> str:
        return jsonio.digest([VERSION, self.instructions, list(_wording(self.shape))])[:8]


def _wording(annotation: Any) -> Iterator[object]:
    """Of a shape and those inside it. Its JSON Schema would do, but for changing with pydantic's version."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        for name, each in annotation.model_fields.items():
            yield from (name, each.description, *_wording(each.annotation))
    for argument in typing.get_args(annotation):
        yield from [argument] if isinstance(argument, str) else _wording(argument)


@dataclass(frozen=True)
class Ruling:
    verdict: str
    reasoning: str = ""
    fields: Mapping[str, str] = field(default_factory=dict)
    """The question's details and grades."""
    votes: Sequence[str] = ()
    """Every verdict that was given, if there was more than one."""

    @property
    def unsure(self) -> bool:
        return self.verdict == UNSURE

    def score(self, value: float | bool | None, **evidence: Any) -> Score:
        """The score, with the reasoning as its reason. `value` is not looked at if the judge is unsure."""
        evidence = {"verdict": self.verdict, **({"votes": list(self.votes)} if self.votes else {}), **evidence}
        if self.unsure or value is None:
            return unsure(self.reasoning, evidence)
        passed = value if isinstance(value, bool) else None
        return Score(value=float(value), passed=passed, reason=self.reasoning or self.verdict, evidence=evidence)


def unsure(why: str, evidence: Any = None) -> Score:
    """A skip that gates do not overlook."""
    reason = f"the judge is unsure: {why}".rstrip(": ")
    return Score(status="skipped", kind=UNSURE, reason=reason, evidence=evidence)
