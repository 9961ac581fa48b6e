"""Opening hours by weekday. The model cannot tell that Thursday lies between Monday and Friday, so rules do that."""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from gonogo.text.statements import Statement

DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_NUMBER_OF = {name.lower()[:size]: number for number, name in enumerate(DAYS) for size in (3, None)}
_DAY = rf"(?:{'|'.join(DAYS)})s?"
_DAY_RANGE = re.compile(rf"({_DAY})(?: ?(?:to|through|thru|until|[-–]) ?({_DAY}))?", re.IGNORECASE)
_NAMED_DAYS = {"weekday": range(5), "weekend": range(5, 7), "daily|every ?day|(?:seven|7) days a week": range(7)}
_SOME_DAYS = rf"(?:{_DAY}|weekdays?|weekends?|daily|every ?day|(?:seven|7) days a week)"
_DAYS = re.compile(rf"\b{_SOME_DAYS}(?:(?:, | and | ?[-–&] ?| to | through | until ){_SOME_DAYS}){{0,6}}\b", re.I)
_TIME = re.compile(r"\b(?:(\d\d?)(?::(\d\d?))? ?([ap])\.?m\b|(\d\d?):(\d\d?)\b|(noon|midnight)\b)", re.IGNORECASE)
_BRACKETS = re.compile(r" \([\d:]+\)")
_IS_SCHEDULE = re.compile(r"hour|open", re.IGNORECASE)
_ABOUT_HOURS = re.compile(r"\b(?:open(?:s|ing)?|operat\w+|hours|clos(?:es|ing))\b", re.IGNORECASE)
_HAS_EXCEPTIONS = re.compile(
    r"\b(?:not|no|closed|except\w*|but|extend\w*|most|some|early|earl\w+|late\w*|longer|shorter|rang\w+|other|rest"
    r"|only|before|after|brunch|lunch|happy)\b|n['’]t\b",
    re.IGNORECASE,
)
_OPENS = re.compile(r"\b(?:from|open(?:s|ing)? at) $")
_CLOSES = re.compile(r"(?:\b(?:to|until|till|clos(?:es|ing) at) |^ ?[-–] ?)$")
_HALF_DAY = 12 * 60


@dataclass(frozen=True)
class Schedule:
    fields: dict[int, Statement]
    """By the number of the day. A day that is left out is closed."""

    def hours(self, day: int) -> str:
        return self.fields[day].text.partition(": ")[2]

    def retold(self) -> Iterator[Statement]:
        """The open days, and then a statement for each run of days with the same hours."""
        fields = list(self.fields.values())
        whole = replace(fields[0], end=max(each.end for each in fields), key="")
        if closed := [name for day, name in enumerate(DAYS) if day not in self.fields]:
            runs = [list(run) for is_open, run in itertools.groupby(range(7), self.fields.__contains__) if is_open]
            told = f"{' and '.join(map(_named, runs))}, {len(self.fields)} days a week, and closed {', '.join(closed)}"
        else:
            told = "every day, seven days a week"
        yield replace(whole, text=f"open {told}")
        for hours, days in itertools.groupby(range(7), lambda day: day in self.fields and self.hours(day)):
            if hours and (run := list(days)):
                start, end = min(self.fields[day].start for day in run), max(self.fields[day].end for day in run)
                yield replace(whole, start=start, end=end, text=f"open hours {_named(run)}: {hours}")

    def check(self, claim: str) -> tuple[str, str]:
        """Why the claim's hours are wrong, or "". And the claim without its days and times, if those are right."""
        mentions = [(match, _days_in(match[0])) for match in _DAYS.finditer(claim)]
        if not mentions or not _ABOUT_HOURS.search(claim) or _HAS_EXCEPTIONS.search(claim):
            return "", claim
        if closed := {day for _, days in mentions for day in days}.difference(self.fields):
            return f"the source gives no hours for {DAYS[min(closed)]}", claim
        at = 0
        for time in _TIME.finditer(claim):
            lead, at = claim[at : time.start()], time.end()
            end = 1 if _CLOSES.search(lead) else 0 if _OPENS.search(lead) else None
            # Its days may stand before it or after it.
            before = [days for match, days in mentions if match.start() < time.start()][-1:]
            after = [days for match, days in mentions if match.start() > time.start()][:1]
            others = [[day for day in days if not self._has(day, time, end)] for days in after + before]
            if all(others):
                day = others[0][0]
                return f"says {time[0]}, and the source gives {DAYS[day]} as {self.hours(day)}", claim
        return "", _TIME.sub("", _DAYS.sub("", claim))

    def _has(self, day: int, time: re.Match[str], end: int | None) -> bool:
        """`end` is 0 for a time of opening, and 1 for one of closing."""
        own = list(_TIME.finditer(_BRACKETS.sub("", self.hours(day))))
        return any(_minutes(time) & _minutes(each) for each in (own if end is None else own[end::2]))


def schedules(found: Sequence[Statement]) -> list[Schedule]:
    """One for each record that has opening hours."""
    by_record: dict[tuple[str, str], dict[int, Statement]] = {}
    for each in found:
        if each.is_field and (day := _NUMBER_OF.get(each.key.lower())) is not None:
            path, _, value = each.text.partition(": ")
            if _IS_SCHEDULE.search(path) and value.lower() != "closed":
                fields = by_record.setdefault((each.about, path.removesuffix(each.key)), {})
                # Two nameless records cannot be told apart.
                fields[day] = replace(each, text="") if day in fields else each
    return [
        Schedule(fields)
        for fields in by_record.values()
        if len(fields) > 1 and all(len(_TIME.findall(each.text)) > 1 for each in fields.values())
    ]


def _named(run: list[int]) -> str:
    also = {(0, 4): " (weekdays)", (5, 6): " (weekends)", (0, 6): " (every day)"}.get((run[0], run[-1]), "")
    return ", ".join(DAYS[day] for day in run) + also


def _days_in(text: str) -> list[int]:
    days = [day for pattern, named in _NAMED_DAYS.items() if re.search(pattern, text.lower()) for day in named]
    for match in _DAY_RANGE.finditer(text):
        first, last = (_NUMBER_OF[name[:3].lower()] for name in (match[1], match[2] or match[1]))
        days += [(first + step) % 7 for step in range((last - first) % 7 + 1)]
    return days


def _minutes(time: re.Match[str]) -> set[int]:
    """Since midnight. A bare 3:00 may be in the afternoon."""
    if time[6]:
        return {_HALF_DAY * (time[6].lower() == "noon")}
    if time[3]:
        return {int(time[1]) % 12 * 60 + int(time[2] or 0) + _HALF_DAY * (time[3].lower() == "p")}
    minutes = int(time[4]) % 24 * 60 + int(time[5])
    return {minutes, minutes + _HALF_DAY} if minutes < _HALF_DAY else {minutes}
