"""What an output may draw on."""

import re
from collections.abc import Iterator
from typing import Any

from gonogo.core import jsonio
from gonogo.core.case import Case
from gonogo.core.output import Output, Passage
from gonogo.metrics.dialogue.script import plain_turns, without_marks
from gonogo.metrics.dialogue.shapes import has_speaker, is_step, of_step, role_of
from gonogo.metrics.retrieval.retrieved import source_names
from gonogo.text.markup import without_citations, without_code, without_numbering
from gonogo.text.normalize import fold

MOST_SHOWN = 20
"""The most items in a score's evidence."""

_ENCODED = re.compile(r"data:[\w/+.-]{1,100};base64,|[A-Za-z0-9+/]{200}")


def passages_of(case: Case, output: Output) -> list[Passage]:
    return case.context if output.passages is None else output.passages


def citable(passages: list[Passage]) -> set[str]:
    """The folded names by which the passages can be cited. One without an id goes by its position, from 1."""
    names: set[str] = set()
    for position, passage in enumerate(passages, 1):
        ids = [each for each in (passage.id, passage.doc_id) if each] or [str(position)]
        names.update(fold(name).strip() for name in [*ids, *source_names(passage)])
    return names


def statements(case: Case, output: Output) -> str:
    """The output without its code, citation marks and list numbers."""
    return without_numbering(without_citations(without_code(output.text), citable(passages_of(case, output))))


def sources(case: Case, output: Output) -> list[str]:
    """The passages, the attachment, what the user said, and tools' results. The model's earlier words are no source."""
    given: list[object] = [passage.model_dump() for passage in passages_of(case, output)]
    if case.attachment is not None:
        given.append("\n".join(each for each in _leaves(jsonio.parsed(case.attachment)) if not _is_encoded(each)))
    asked = without_marks(case.input) if isinstance(case.input, list) else [case.input]
    messages = [each for each in (*asked, *plain_turns(case), *output.turns) if not _is_the_models(each)]
    results = [[call.result, call.error] for call in output.tool_calls]
    return [text for each in (*given, *messages, *results) if (text := as_lines(each)).strip()]


def _is_the_models(item: Any) -> bool:
    if is_step(item):
        return all(each["role"] == "assistant" for each in of_step(item))
    return has_speaker(item) and role_of(item) == "assistant"


def _is_encoded(value: str) -> bool:
    """A file's bytes hold any short number or id by chance."""
    return _ENCODED.match(value) is not None


def as_lines(value: object) -> str:
    """Structured data with a line for each key and value, free of JSON's quotes and escapes."""
    return "\n".join(_leaves(jsonio.parsed(value)))


def _leaves(value: object) -> Iterator[str]:
    if isinstance(value, dict):
        for key, item in value.items():
            if item not in (None, ""):
                yield from [] if key in ("text", "role", "content") else [str(key)]
                yield from _leaves(item)
    elif isinstance(value, list):
        for item in value:
            yield from _leaves(jsonio.parsed(item))
    elif value is not None:
        yield jsonio.as_text(value)
