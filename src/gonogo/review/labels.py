"""Reading from a case whether its output was found good."""

from collections.abc import Collection, Iterable

from gonogo.core import jsonio
from gonogo.core.case import Case
from gonogo.core.errors import InputError, listing, suggest
from gonogo.text.printable import quoted

_GOOD, _BAD = {"true", "1", "yes", "pass"}, {"false", "0", "no", "fail"}


def labels_of(cases: Iterable[Case], field: str | None, good: Collection[object]) -> tuple[str, dict[str, bool]]:
    """The field that was read, and the truth by case id. A case without a label is left out."""
    cases = list(cases)
    known = sorted({f"labels.{key}" for case in cases for key in case.labels})
    if field is None and len(known) != 1:
        choice = f"one of {listing(known, 10)}" if known else "a column, or a path such as labels.correct"
        raise InputError("it is not clear which field holds the labels", f"Give --label with {choice}.")
    field = known[0] if field is None else f"labels.{field}" if f"labels.{field}" in known else field
    given = {case.id: text for case in cases if (text := _as_text(case.get(field)))}
    if not given:
        others = {*known, *(key for case in cases for key in case.metadata)}
        raise InputError(f"no row has a value for '{field}'", suggest(field, others))
    values, wanted = set(given.values()), {_as_text(each) for each in good}
    if not wanted and (odd := sorted(values - _GOOD - _BAD)):
        fix = "Say which values are good, as in --good 4,5."
        raise InputError(f"{field} holds {listing(map(quoted, odd))}, and not just true and false", fix)
    if wanted and wanted.isdisjoint(values):
        raise InputError(f"no row's {field} is {' or '.join(sorted(wanted))}", f"It holds {listing(sorted(values))}.")
    return field, {case_id: text in (wanted or _GOOD) for case_id, text in given.items()}


def _as_text(value: object) -> str:
    return "" if value is None else jsonio.as_text(value).strip().lower().removesuffix(".0")
