"""A Python callable in a model's place."""

import copy
import functools
import inspect
from collections.abc import Callable
from typing import Any

from gonogo.core import callables, jsonio
from gonogo.core.errors import CallError, describe
from gonogo.core.output import Output
from gonogo.providers.calls import Calls
from gonogo.providers.model import Ask, Provider
from gonogo.providers.prices import Price


class FunctionProvider(Provider):
    """It gets the messages, and by name `schema` if it asks for it. It returns text, a dict or an Output."""

    def __init__(self, function: Callable[..., Any], version: str | None, price: Price | None) -> None:
        self.label = callables.name_of(function)
        self.identity = jsonio.digest([self.label, version or id(function)])
        self.cost_of = price.of if price else None
        self._function = function
        self._cached = version is not None
        try:
            self._wants_schema = "schema" in inspect.signature(function).parameters
        except ValueError:  # a built-in
            self._wants_schema = False

    def cache_key(self, ask: Ask) -> str | None:
        return super().cache_key(ask) if self._cached else None

    def check_priced(self) -> None:
        """It may report its own cost."""

    async def complete(self, ask: Ask, calls: Calls) -> Output:
        messages, named = copy.deepcopy((ask.messages, {"schema": ask.schema} if self._wants_schema else {}))
        call, threaded = (
            functools.partial(self._function, messages, **named),
            not inspect.iscoroutinefunction(self._function),
        )
        try:
            returned = await calls.workers.call(call, self.label, threaded=threaded)
            return Output() if returned is None else Output.of(returned)
        except CallError:
            raise
        except Exception as error:
            raise CallError("judge", f"it raised {describe(error)}") from None

    def priced(self, output: Output) -> Output:
        return super().priced(output) if self.cost_of else output
