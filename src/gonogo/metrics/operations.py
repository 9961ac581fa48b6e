"""What an answer took: time, tokens and money. A cached output keeps the measurements of its first call."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar

from gonogo.core.case import Case
from gonogo.core.output import Output
from gonogo.core.score import Scale, Score
from gonogo.metrics.base import Metric, RunMetric, Scores

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from gonogo.stats import Interval, Statistic

_LESS_IS_BETTER = Scale(low=0, high=None, better="lower")


class _Operational(Metric):
    method = "operational"
    inline = True
    scale = _LESS_IS_BETTER


class Latency(_Operational):
    """Seconds for the answer, without waits for a rate limit and without failed tries."""

    misleads = "It rises with `concurrency` when the application or the machine is the bottleneck."

    def score(self, case: Case, output: Output) -> Score:
        return Score.skip("no latency was recorded") if output.latency is None else Score(value=output.latency)


class FirstToken(_Operational):
    """Seconds until the first token, from a model with `stream: true` or the `first_token` that an output reports."""

    misleads = "Reasoning that is streamed counts as a first token, though the answer may start much later."

    def score(self, case: Case, output: Output) -> Score:
        seconds = output.metadata.get("first_token") if output.first_token is None else output.first_token
        if isinstance(seconds, bool) or not isinstance(seconds, int | float) or not 0 <= seconds < 1e9:
            return Score.skip("no time to the first token was recorded; a model needs `stream: true`")
        return Score(value=seconds)


class _LatencyQuantile(Latency, RunMetric):
    quantile: ClassVar[float]
    misleads = "A high percentile of few cases says little, and its interval then has no upper end."

    def statistic(self, scores: Sequence[Score]) -> "Statistic":
        import numpy as np

        values = np.array([score.value for score in scores])
        return lambda rows: {"": float(np.quantile(values[rows], self.quantile))}

    def intervals(self, scores: Sequence[Score], units: "NDArray[np.intp]", seed: int) -> "dict[str, Interval]":
        from gonogo.stats import quantile_interval

        values = [score.value or 0.0 for score in scores]
        return {"": quantile_interval(values, self.quantile, bounds=self.scale.bounds, groups=units)}


class P50Latency(_LatencyQuantile):
    """The median latency of the run, in seconds."""

    quantile = 0.5
    misleads = "It hides the slow tail that users notice."


class P95Latency(_LatencyQuantile):
    """The latency, in seconds, that 95% of the run's answers stay under."""

    quantile = 0.95


class P99Latency(_LatencyQuantile):
    """The latency, in seconds, that 99% of the run's answers stay under."""

    quantile = 0.99


class Tokens(_Operational):
    """Tokens in and out, as the provider counted them."""

    parts: ClassVar = dict.fromkeys(("", "input", "output"), _LESS_IS_BETTER)
    misleads = "Each model has its own tokenizer, so counts do not compare across models."

    def score(self, case: Case, output: Output) -> Scores:
        if (usage := output.usage) is None:
            return Score.skip("no token counts were reported")
        return {
            "": Score(value=usage.total),
            "input": Score(value=usage.input_tokens + usage.cached_tokens),
            "output": Score(value=usage.output_tokens),
        }


class Cost(_Operational):
    """US dollars for the answer, from the target's `price`, the bundled price list, or the output's own `cost`."""

    misleads = "List prices change, and leave out discounts. An unknown price is skipped, never 0."

    def score(self, case: Case, output: Output) -> Score:
        return Score.skip("the cost is unknown") if output.cost is None else Score(value=output.cost)
