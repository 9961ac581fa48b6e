"""Metrics that wait their turn for a model or a sandbox."""

from gonogo.metrics.base import BaseMetric


class Patient(BaseMetric):
    """Mix it in before the kind of metric. `score` is async, and the run's `timeout` is not laid over it.

    Queueing for a rate limit, a batch or a free core is no fault. So the metric must itself bound each step that could
    hang, and keep long work off the event loop.
    """

    inline = True
