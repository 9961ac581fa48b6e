"""A prompt and a model as the system under test."""

from pathlib import Path
from typing import Any

from gonogo.core import jsonio
from gonogo.core.case import EXPECTED
from gonogo.core.errors import InputError
from gonogo.core.output import Output
from gonogo.prompts.template import JUST_THE_INPUT, Template
from gonogo.providers.calls import Calls
from gonogo.providers.model import Ask, Message, ModelOptions, Provider
from gonogo.targets.base import Request, Target


class PromptedModel(ModelOptions):
    prompt: str | None = None
    """A Jinja template for the user's message; by default `{{ input }}`."""
    prompt_file: str | None = None
    """The same, from a file."""
    system: str | None = None
    """A Jinja template for the system prompt."""
    system_file: str | None = None
    """The same, from a file."""


class ModelTarget(Target):
    options_type = PromptedModel
    options: PromptedModel

    def __init__(self, options: PromptedModel, folder: Path) -> None:
        super().__init__(options, folder)
        self._prompt = self._template("prompt") or Template(JUST_THE_INPUT)
        self._system = self._template("system")
        self._variables = self._prompt.variables | (self._system.variables if self._system else set())
        self._withheld = sorted(self._variables & {*EXPECTED, "output", "labels"})
        self._provider = Provider.named(options)

    def provenance(self) -> dict[str, Any]:
        return {
            "target": self.options.model,
            "endpoint": self._provider.endpoint,
            "prompt_hash": jsonio.digest([self._system and self._system.source, self._prompt.source]),
            "parameters": self.options.params,
        }

    async def answer(self, request: Request, calls: Calls) -> Output:
        return await self._provider.chat(Ask(self._messages(request), request.repeat), calls)

    def check(self, request: Request) -> str | None:
        self._messages(request)
        if not self._variables:
            return "The prompt has no {{ input }}, so every case sends the same text. Variables need two braces."
        for field in ("context", "attachment"):
            if field not in self._variables and getattr(request.case, field):
                return f"Cases have a `{field}` that the model never sees, because no prompt uses {{{{ {field} }}}}."
        return None

    def check_priced(self) -> None:
        self._provider.check_priced()

    def secrets(self) -> list[str]:
        return self._provider.secrets()

    def _messages(self, request: Request) -> list[Message]:
        given, earlier = request.input, [dict(message) for message in request.history]
        if _is_conversation(given):
            *opening, last = given
            earlier += opening
            if last["role"] != "user" or not isinstance(last.get("content"), str):
                return [*self._system_message(self._values(request, given, earlier)), *earlier, last]
            given = last["content"]
        values = self._values(request, given, earlier)
        return [*self._system_message(values), *earlier, {"role": "user", "content": self._prompt.render(values)}]

    def _system_message(self, values: dict[str, Any]) -> list[Message]:
        return [{"role": "system", "content": self._system.render(values)}] if self._system else []

    def _values(self, request: Request, given: Any, history: list[Message]) -> dict[str, Any]:
        case = request.case
        values = case.metadata | (given if isinstance(given, dict) else {})
        values.update(input=given, context=case.context, attachment=case.attachment, history=history)
        values["metadata"] = case.metadata
        for name in self._withheld:
            if name not in values:
                raise InputError(f"the prompt uses '{name}', but a target is never given the expectations")
        return values

    def _template(self, key: str) -> Template | None:
        inline, file = getattr(self.options, key), getattr(self.options, f"{key}_file")
        try:
            if inline is not None and file is not None:
                raise InputError(f"give `{key}` or `{key}_file`, not both")
            if file is not None:
                return Template.read(self.folder / file)
            if inline and len(inline.split()) == 1 and len(inline) < 200 and (self.folder / inline).is_file():
                raise InputError(f"'{inline}' is a file, but would be sent as text", f"Use `{key}_file`.")
            return None if inline is None else Template(inline, f"`{key}`")
        except InputError as error:
            raise error.under(key if file is None else f"{key}_file") from None


def _is_conversation(given: object) -> bool:
    return isinstance(given, list) and bool(given) and all(isinstance(item, dict) and "role" in item for item in given)
