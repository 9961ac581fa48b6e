"""What a reader sees at a glance in a record or table, and the model does not: extremes, a count, the reviews' tone."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from gonogo.local.faithfulness.hours import Schedule
from gonogo.text.statements import Statement

_REVIEW = re.compile(r"\b(?:reviews?|feedback|testimonials?)\b", re.IGNORECASE)
_STARS = re.compile(r"(?:\w+ )?(?:stars?|rating)", re.IGNORECASE)
_FIGURE = re.compile(r"([$€£]?)(-?\d{1,3}(?:,\d{3}){1,5}|-?\d{1,15})(\.\d{1,9})? ?([^\W\d]{0,12}|%)")
_WHOLE = re.compile(r"(: \d{1,15})\.0$")
_CLOCK = re.compile(r": (0[5-9]|1\d|2[0-3]):([0-5]\d)$")
_NO_AMOUNT = re.compile(r"\b(?:id|zip|code|number|rank|place|position)\b", re.IGNORECASE)
_MOST_STARS = 50
_GOOD, _BAD, _BEST = 4, 2, 5
"""In stars."""
_ENDS = (
    (r"price|cost|fee|fare|rent", "cheapest", "most expensive"),
    (r"weight", "lightest", "heaviest"),
    (r"duration|time|length|hours|days|weeks", "shortest", "longest"),
    (r"year|founded|built|released", "earliest", "latest"),
    (r"", "smallest", "largest"),
)


def is_review(statement: Statement) -> bool:
    """Whether it is someone's own words inside a record."""
    if not statement.is_field:
        return bool(statement.key and _REVIEW.search(" ".join(statement.about.split()[-2:])))
    path, _, value = statement.text.partition(": ")
    return bool(statement.key and _REVIEW.search(path)) and value.count(" ") > 2


def retold(found: Sequence[Statement], schedules: Sequence[Schedule]) -> list[Statement]:
    """The statements of one passage, with what follows from its fields."""
    columns: defaultdict[str, list[Statement]] = defaultdict(list)
    for each in found:
        if each.is_field and each.key:
            columns[each.text.partition(": ")[0]].append(each)
    instead: dict[Statement, list[Statement]] = {}
    for schedule in schedules:
        instead |= {field: [] for field in schedule.fields.values()}
        instead[next(iter(schedule.fields.values()))] = list(schedule.retold())
    rows: list[Statement] = []
    for path, fields in columns.items():
        records = len({each.about for each in fields})
        if _REVIEW.search(path) and _STARS.fullmatch(fields[0].key) and records == 1 < len(fields):
            instead |= _tone(fields)
        elif 1 < records == len(fields):
            rows = max(rows, fields, key=len)
            for field, remark in _extremes(path, fields):
                instead.setdefault(field, [replace(field, text=f"{field.text} ({remark})")])
    told = [_plainly(new) for each in found for new in instead.get(each, [each])]
    kinds = {each.about.partition(" ")[0] for each in rows}
    is_table = len(rows) == len({each.start for each in found if each.is_field})  # a row's cells share their place
    if is_table and len(kinds) == 1 and not any(", " in each.about or each.about in kinds for each in rows):
        count = f"the table lists {len(rows)} {kinds.pop()} entries in all"
        told.append(Statement(rows[0].start, rows[-1].end, count, is_field=True))
    return told


def _plainly(field: Statement) -> Statement:
    """With 4.0 as 4, and 15:00 on the 12-hour clock too."""
    if not field.is_field:
        return field
    if time := _CLOCK.search(field.text):
        hour = int(time[1])
        return replace(field, text=f"{field.text} ({hour % 12 or 12}:{time[2]} {'AM' if hour < 12 else 'PM'})")
    return replace(field, text=_WHOLE.sub(r"\1", field.text))


def _figures(fields: list[Statement]) -> list[float]:
    """Their values, if all are figures in one unit."""
    matches = [match for each in fields if (match := _FIGURE.fullmatch(each.text.partition(": ")[2]))]
    if len(matches) < len(fields) or len({(match[1], match[4]) for match in matches}) > 1:
        return []
    return [float(match[2].replace(",", "") + (match[3] or "")) for match in matches]


def _extremes(path: str, fields: list[Statement]) -> Iterator[tuple[Statement, str]]:
    having = [each for each in fields if each.text.endswith(": yes")]
    if len(having) == 1 and sum(each.text.endswith(": no") for each in fields) == len(fields) - 1:
        yield having[0], "the only one that has it"
    values = _figures(fields)
    if values and not _NO_AMOUNT.search(path):
        least, most = next(words for pattern, *words in _ENDS if re.search(pattern, path.lower()))
        for value, remark in ((min(values), f"the lowest, {least}"), (max(values), f"the highest, {most}")):
            if values.count(value) == 1:
                yield fields[values.index(value)], remark


def _tone(fields: list[Statement]) -> dict[Statement, list[Statement]]:
    """One statement for all the reviews' stars, which the model would each take for the overall rating."""
    stars = _figures(fields)
    if not stars or max(stars) > _BEST or len(stars) > _MOST_STARS:
        return {}
    good, bad = sum(each >= _GOOD for each in stars), sum(each <= _BAD for each in stars)
    if len(stars) in (good, bad):
        tone = f"very {'positive' if good else 'negative'}"
    else:
        leaning = "positive" if 2 * good > len(stars) else "negative" if 2 * bad > len(stars) else ""
        tone = f"mixed, and mostly {leaning}" if leaning else "mixed"
    whole = replace(fields[0], end=fields[-1].end, key="")
    given = ", ".join(f"{each:g}" for each in stars)
    told = [
        replace(whole, text=f"customer reviews are {tone}"),
        replace(whole, text=f"single reviewers gave {given} stars"),
    ]
    return {field: [] for field in fields} | {fields[0]: told}
