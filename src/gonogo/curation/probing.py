"""Conversations that probe how an explanation of a topic holds up."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from gonogo.core import files, jsonio
from gonogo.core.case import Case
from gonogo.core.errors import InputError
from gonogo.datasets import read_cases

TAG = "probe"
AUDIENCES = ("a ten-year-old child", "a busy manager with no background in it", "someone who is learning English")

_KEPT = {"tags", "difficulty", "severity", "group", "split", "source", "notes", "context", "attachment", "metadata"}


def probes(
    topics: str | os.PathLike[str] | Iterable[str | Mapping[str, Any]], *, audiences: Sequence[str] = ()
) -> list[Case]:
    """A case of five turns for each topic: explain it, compress it, refer back, adapt it, and recall a detail.

    `topics` is a .txt file with one on each line, a dataset whose inputs are topics, or a list of either kind of item.
    A dataset's context and tags are kept, and its expectations go to the explanation. No model is called.
    """
    if not all(each.strip() for each in audiences):
        raise InputError("an audience is blank", 'Name one, such as "a new customer".')
    made: dict[str, Case] = {}
    for topic in _topics(topics):
        if not (isinstance(topic.input, str) and topic.input.strip()) or topic.turns:
            raise InputError("a topic must be text, with no `turns`", where=f"case {topic.id}")
        case = _probe(topic, audiences or AUDIENCES)
        made.setdefault(case.id, case)
    if not made:
        raise InputError("there are no topics", "Write one on each line of a .txt file.")
    return list(made.values())


def _topics(given: str | os.PathLike[str] | Iterable[str | Mapping[str, Any]]) -> Iterator[Case]:
    if isinstance(given, str | os.PathLike):
        if Path(given).suffix.lower() != ".txt":
            return read_cases(Path(given))
        given = files.read_text(Path(given)).splitlines()
    items = list(given)
    texts = dict.fromkeys(each.strip() for each in items if isinstance(each, str) and each.strip())
    rows = [*({"input": text} for text in texts), *(dict(each) for each in items if not isinstance(each, str))]
    return read_cases(rows) if rows else iter(())


def _probe(topic: Case, audiences: Sequence[str]) -> Case:
    """Only the first turn names the topic, so that the rest cannot be answered without the conversation."""
    subject = topic.input.strip()
    code = int(jsonio.digest(subject)[:8], 16)  # the same for a topic wherever it stands in the list
    room = str(100 + code % 900)
    request = subject if subject.endswith("?") else f"Explain {subject.rstrip('.')}."
    expected = topic.model_dump(include={"reference", "must_include", "must_not_include", "behavior", "metrics"})
    turns = [
        {"content": f"I am making notes for a meeting in room {room}. {request}", "probe": "explain", **expected},
        {"content": "Now compress that into one sentence, and add nothing new.", "probe": "compress"},
        {"content": "What was the first point that you made? State only the point itself.", "probe": "refer_back"},
        {"content": f"Now put it for {audiences[code % len(audiences)]}, and keep the facts.", "probe": "adapt"},
        {"content": "Which room did I say that my meeting is in?", "must_include": [room]},
    ]
    fields = topic.model_dump(include=_KEPT) | {"id": f"{TAG}-{topic.id}", "turns": turns}
    return Case.model_validate(fields | {"tags": list(dict.fromkeys([*topic.tags, TAG]))})
