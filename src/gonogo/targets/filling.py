"""Templates for JSON, addresses and headers. Each is taken apart before a case is put in, so that values stay data."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from gonogo.core import jsonio
from gonogo.core.case import EXPECTED
from gonogo.core.errors import InputError
from gonogo.core.output import Passage
from gonogo.prompts.template import Template
from gonogo.providers import environment

Values = Mapping[str, Any]

_ONE_EXPRESSION = re.compile(r"\s*\{\{((?:(?!\{\{|\}\}).)+)\}\}\s*", re.DOTALL)
_PLACEHOLDER = re.compile(r"(\$\{[A-Za-z_]\w*\}|\{\{.*?\}\})", re.DOTALL)
_WITHHELD = frozenset({*EXPECTED, "output", "labels"})


class JsonTemplate:
    """JSON whose texts are templates. A text that is one `{{ expression }}` becomes the value, of whatever type."""

    def __init__(self, source: object) -> None:
        self.variables: set[str] = set()
        if isinstance(source, str) and not _ONE_EXPRESSION.fullmatch(source):
            try:
                source = jsonio.loads(source)
            except ValueError:
                raise InputError("is not JSON", 'Write it as a mapping, such as {question: "{{ input }}"}.') from None
        self.render = self._compiled(jsonio.plain(source))

    def _compiled(self, node: object) -> Callable[[Values], Any]:
        if isinstance(node, dict):
            entries = {key: self._under(key, item) for key, item in node.items()}
            return lambda values: {key: entry(values) for key, entry in entries.items()}
        if isinstance(node, list):
            items = [self._under(index, item) for index, item in enumerate(node)]
            return lambda values: [item(values) for item in items]
        if not isinstance(node, str) or not ("{{" in node or "{%" in node):
            return lambda values: node
        whole = _ONE_EXPRESSION.fullmatch(node)
        template = Template(f'{{{{ {{"value": ({whole[1]})}} }}}}' if whole else node, f"'{node:.60}'")
        self.variables |= template.variables
        if not whole:
            return lambda values: template.render(_as_prose(values))
        name = whole[1].strip()
        return lambda values: values[name] if name in values else jsonio.loads(template.render(values))["value"]

    def _under(self, key: str | int, node: object) -> Callable[[Values], Any]:
        try:
            return self._compiled(node)
        except InputError as error:
            raise error.under(key) from None


class LineTemplate:
    """An address or a header, with `${NAME}` from the environment and `{{ expression }}` from the case."""

    def __init__(self, source: str) -> None:
        self.variables: set[str] = set()
        self.from_environment: list[str] = []
        self.pieces: list[str | Template] = [""]
        """The suite's own text, and between each two of those a template."""
        for index, piece in enumerate(_PLACEHOLDER.split(source)):
            if index % 2 and piece.startswith("{{"):
                template = Template(piece, f"'{piece:.60}'")
                self.variables |= template.variables
                self.pieces += [template, ""]
                continue
            if index % 2:
                piece = _variable(piece[2:-1], comes_first=self.pieces == [""])
                self.from_environment.append(piece)
            elif "{{" in piece or "{%" in piece:
                raise InputError("only whole {{ expressions }} can be used here")
            self.pieces[-1] = f"{self.pieces[-1]}{piece}"

    def render(self, values: Values, own: Callable[[str], str] = str, foreign: Callable[[str], str] = str) -> str:
        """`own` encodes the suite's text, and `foreign` the case's."""
        return "".join(
            own(piece) if isinstance(piece, str) else foreign(piece.render(_as_prose(values))) for piece in self.pieces
        )


def check_not_withheld(variables: set[str], values: Values) -> None:
    for name in sorted(variables & _WITHHELD - values.keys()):
        raise InputError(f"the request uses '{name}', but a target is never given the expectations")


def _variable(name: str, comes_first: bool) -> str:
    value = environment.required(name, placeholder=environment.NO_ADDRESS if comes_first else environment.NO_KEY)
    if not (value.isascii() and value.isprintable()):
        raise InputError(f"the variable {name} has characters that a request cannot hold", "Copy it again.")
    return value


def _as_prose(values: Values) -> Values:
    """Inside a text, passages are paragraphs, as they are in a prompt."""
    if not values.get("context"):
        return values
    return {**values, "context": [Passage.model_validate(each) for each in values["context"]]}
