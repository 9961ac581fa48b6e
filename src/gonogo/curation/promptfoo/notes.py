"""What did not carry over as it was."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from gonogo.core.secrets import MASK, Redactor
from gonogo.curation.promptfoo.sources import Node, texts_in
from gonogo.text.credentials import credentials

Kind = Literal["approximated", "not_carried"]

_KEY_NAMES = ("key", "token", "secret", "password", "authorization")


class NotCarried(Exception):
    """gonogo has no counterpart, so this part is left out and listed."""

    def __init__(self, why: str, fix: str) -> None:
        super().__init__(why)
        self.why, self.fix = why, fix


@dataclass
class Note:
    kind: Kind
    where: str
    what: str
    why: str
    fix: str
    cases: list[str] = field(default_factory=list)


class Notes:
    """One note for each place, however many cases come from it. It also knows the keys that must not be copied."""

    def __init__(self, config: Node) -> None:
        self._notes: dict[tuple[str, ...], Note] = {}
        self._redactor = Redactor(_declared_keys(config.value, in_settings=False))

    def add(self, kind: Kind, node: Node, what: str, why: str, fix: str = "", case: str = "") -> None:
        key = (kind, node.where, what, why)
        if key not in self._notes:
            self._notes[key] = Note(kind, node.where, self.masked(what), self.masked(why), self.masked(fix))
        if case and case not in self._notes[key].cases[-1:]:
            self._notes[key].cases.append(case)

    @contextlib.contextmanager
    def attempt(self, node: Node, what: str, case: str = "") -> Iterator[None]:
        try:
            yield
        except NotCarried as lost:
            self.add("not_carried", node, what, lost.why, lost.fix, case)

    def of_kind(self, kind: Kind) -> list[Note]:
        return [note for note in self._notes.values() if note.kind == kind]

    def masked(self, text: str) -> str:
        for found in [text[start:end] for kind, start, end in credentials(text) if kind != "password"]:
            text = text.replace(found, MASK)
        return self._redactor(text)

    def refuse_keys(self, value: object) -> None:
        if any(self.masked(text) != text for text in texts_in(value)):
            raise NotCarried("it holds what looks like a key", "Take the key out; if it is a fake, add this by hand.")


def _declared_keys(value: Any, in_settings: bool) -> Iterator[str]:
    """Keys of no known shape, found by the name of their setting."""
    if isinstance(value, list):
        for item in value:
            yield from _declared_keys(item, in_settings)
    elif isinstance(value, dict):
        for name, item in value.items():
            if isinstance(item, str) and in_settings and name.lower().endswith(_KEY_NAMES) and "{{" not in item:
                yield item.removeprefix("Bearer ")
            elif name != "vars":
                yield from _declared_keys(item, in_settings or name in ("config", "env"))
