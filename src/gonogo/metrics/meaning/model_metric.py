"""What the metrics with a local model share."""

from abc import abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from pydantic import PrivateAttr

from gonogo.core import extras
from gonogo.core.errors import CallError, InputError
from gonogo.core.score import MetricInfo, Score
from gonogo.metrics.base import Metric
from gonogo.metrics.patient import Patient

if TYPE_CHECKING:
    from gonogo.local.model import Model

MAX_CHARACTERS = 200_000


class ModelMetric(Patient, Metric):
    method = "local"
    suite_only: ClassVar[tuple[str, ...]] = ("model",)

    model: str | None = None
    _located: str | None = PrivateAttr(None)

    @abstractmethod
    def _model(self) -> "Model":
        """The first call may download it."""

    def prepare(self, folder: Path) -> None:
        extras.require("local", f"the metric {self.key}")
        if self.model is not None:
            from gonogo.local.source import locate

            try:
                self._located = locate(self.model, folder)
            except InputError as error:
                raise error.under("model") from None

    def info(self) -> MetricInfo:
        """A run asks for this before its first call, so a model that cannot be had stops it then."""
        info = super().info()
        # The version names the model, whatever it was called here and wherever its folder is.
        options = {key: value for key, value in info.options.items() if key != "model"}
        model = self._model().identity
        return info.model_copy(update={"version": f"{info.version}+{model}", "options": options, "model": model})

    def _name(self, default: str) -> str:
        return self._located or self.model or default


def within_limit(what: str, size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise CallError("metric", f"the {what} has {size:,} {unit}, and the limit is {limit:,}")


def readable(model: "Model", texts: Sequence[str]) -> list[str]:
    return [text for text in texts if model.tokenizer.can_read(text)]


def unreadable(what: str) -> Score:
    return Score.skip(f"the model's vocabulary lacks much of the {what}; name a multilingual `model`")


def rounded(value: float, low: float = -1.0) -> float:
    """Past six places, a model's numbers are rounding error, and a text would not score 1 against itself."""
    return min(1.0, max(low, round(float(value), 6)))
