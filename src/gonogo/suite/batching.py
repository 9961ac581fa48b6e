"""What is checked before a run in batch mode."""

from collections.abc import Iterator

from gonogo.core.errors import InputError, listing
from gonogo.engine.job import Job
from gonogo.metrics.operations import Cost, Latency
from gonogo.metrics.patient import providers_of
from gonogo.providers.batch.apis import api_of, token_cap
from gonogo.providers.model import Ask


def checked(job: Job) -> Iterator[str]:
    """The warnings. Raises InputError if batch mode would do nothing, or could not keep to the cost limit."""
    providers = [*job.target_providers, *providers_of(job.metrics)]
    apis = list(filter(None, map(api_of, providers)))
    usual = sorted({each.label for each in providers if api_of(each) is None})
    if not apis:
        said = f"no batch API is known for {listing(usual)}" if usual else "the run calls no model"
        raise InputError(f"there is nothing to batch: {said}", "It needs an openai/ or anthropic/ target or judge.")
    for api in apis if job.limits.max_cost is not None else ():
        if token_cap(api.provider.body(Ask([{"role": "user", "content": "?"}]))) is None:
            raise InputError(
                f"a cost limit cannot be kept in a batch, because the replies of {api.provider.label} have no limit",
                "Set `max_tokens`, or the name that the model has for it, in its `params`.",
            )
    if getattr(job.limits, "fail_fast", False):
        yield "All cases are sent together, so `fail_fast` saves nothing."
    if usual:
        yield f"Called as usual, at the full price, for want of a batch API: {listing(usual)}."
    if any(map(api_of, job.target_providers)):
        if timed := [metric.name for metric in job.metrics if isinstance(metric, Latency)]:
            yield f"A batched answer has no latency, so {listing(timed)} will be skipped."
        if priced := [metric.name for metric in job.metrics if isinstance(metric, Cost)]:
            yield f"A batched answer costs half of what it would in use, and {listing(priced)} will show that half."
