"""A passage as short statements that each make sense alone: sentences, and the facts of JSON records and tables."""

import csv
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from gonogo.text.sentences import spans

LONGEST = 400
"""In characters. A longer sentence is cut into pieces."""

_DEEPEST = 32
_LONGEST_LABEL = 120
_QUOTED = r""" "(?:[^"\\\n]|\\.)*+" | '(?:[^'\\\n]|\\.)*+' """
_TOKEN = re.compile(rf"\s*+({_QUOTED} | [\[\]{{}}:,] | -?\d[\d.eE+-]*+ | (?i:true|false|null|none|nan)\b)", re.VERBOSE)
_RECORD_START = re.compile(r"""\{\s*+["']|\[\s*+[\[{"']""")
_CONSTANTS = {"true": "yes", "false": "no", "null": "unknown", "none": "unknown", "nan": "unknown"}
_TICKS = dict.fromkeys(("true", "yes", "✓", "✔", "✅"), "yes") | dict.fromkeys(("false", "no", "✗", "✘", "❌"), "no")
_NAMING_KEY = re.compile(r"(?:\w+ )?(?:name|title|id|sku)|product|plan|item|model", re.IGNORECASE)
_MERE_CONTAINERS = ("attributes", "data", "details", "fields", "info", "properties", "result", "results")
_WORD_GAP = re.compile(r"_+|(?<=[a-z]{2})(?=[A-Z][a-z])")
_LINE = re.compile(r"[^\n]+")
_RULE = re.compile(r"[\s|:+=-]*")
_HOURS = re.compile(r"([01]?\d|2[0-3]):([0-5]?\d) ?[-–] ?([01]?\d|2[0-3]):([0-5]?\d)")
_AMOUNT = re.compile(r"(?!(?:19|20)\d\d$)[$€£]?[\d.,]+%?")
_SPEAKER = re.compile(r"[A-Z][\w.'-]{0,20}(?: [\w.'-]{1,20}){0,3} ?: ")


@dataclass(frozen=True, slots=True)
class Statement:
    start: int
    end: int
    text: str
    about: str = ""
    """The record or row that it is a fact of, or its speaker."""
    is_field: bool = False
    key: str = ""
    """A field's own name, without those of the fields that hold it."""

    def __str__(self) -> str:
        return f"{self.about}: {self.text}" if self.about else self.text


def statements(passage: str) -> list[Statement]:
    """In order, each with the place in the passage that it stands for."""
    found: list[Statement] = []
    at = 0
    for start, end, facts in _records(passage):
        found += [*_tables_and_prose(passage, at, start), *facts]
        at = end
    found += _tables_and_prose(passage, at, len(passage))
    return [piece for each in found for piece in _pieces(each)]


def _pieces(whole: Statement) -> Iterator[Statement]:
    verbatim = len(whole.text) == whole.end - whole.start
    at = 0
    while at < len(whole.text):
        stop = len(whole.text)
        if stop - at > LONGEST:
            gaps = (whole.text.rfind(gap, at + LONGEST // 2, at + LONGEST) for gap in ("; ", ", ", " "))
            stop = next((gap + 1 for gap in gaps if gap > 0), at + LONGEST)
        start, end = (whole.start + at, whole.start + stop) if verbatim else (whole.start, whole.end)
        yield replace(whole, start=start, end=end, text=whole.text[at:stop].strip())
        at = stop


@dataclass
class _Node:
    start: int
    end: int
    key: str
    text: str = ""
    children: list["_Node"] = field(default_factory=list)


def _records(text: str) -> Iterator[tuple[int, int, list[Statement]]]:
    """JSON, or a dict as Python prints it, anywhere in the text. The standard parsers do not give positions."""
    at = 0
    while opening := _RECORD_START.search(text, at):
        root, at = _parse(text, opening.start())
        if root:
            yield root.start, at, list(_facts(root, "", ""))


def _parse(text: str, start: int) -> tuple[_Node | None, int]:
    """The record, and where reading stopped. Of one that is cut off or broken, the start is kept."""
    top = _Node(start, start, "")
    open_nodes, key, key_start, at = [top], "", None, start
    while (token := _TOKEN.match(text, at)) and len(open_nodes) <= _DEEPEST:
        written, at = token[1], token.end()
        if written in "]}":
            open_nodes.pop().end = at
            if len(open_nodes) == 1:
                return top.children[0], at
        elif written not in ":," and text.startswith((":", " :"), at):
            key, key_start = _spaced(_value(written)), token.start(1)
        elif written not in ":,":
            node = _Node(token.start(1) if key_start is None else key_start, at, key)
            open_nodes[-1].children.append(node)
            key, key_start = "", None
            if written in "[{":
                open_nodes.append(node)
            else:
                node.text = _value(written)
    has_fields = any(child.key for node in open_nodes for child in node.children) or any(
        each.key for node in open_nodes for child in node.children for each in child.children
    )
    return (top.children[0], at if key_start is None else key_start) if has_fields else (None, at)


def _value(written: str) -> str:
    if written[0] not in "\"'":
        return _CONSTANTS.get(written.lower(), written)
    try:
        return str(json.loads(written))
    except ValueError:
        return written[1:-1].replace("\\n", "\n").replace("\\'", "'")


def _spaced(key: str) -> str:
    return _WORD_GAP.sub(" ", key[:_LONGEST_LABEL]).strip()


def _facts(node: _Node, about: str, path: str) -> Iterator[Statement]:
    outer = [word for word in path.split() if word.lower() not in _MERE_CONTAINERS and word not in node.key.split()]
    path = " ".join([*outer, node.key]).strip()[-_LONGEST_LABEL:]
    if node.text:
        yield from _field(node.start, node.end, path, node.text, about, node.key)
    elif node.children and all(child.text and not child.key and len(child.text) < 40 for child in node.children):
        listed = ", ".join(child.text for child in node.children)
        yield from _field(node.start, node.children[-1].end, path, listed, about, node.key)
    else:
        if name := next((each for each in node.children if each.text and _NAMING_KEY.fullmatch(each.key)), None):
            kind = name.key if name.key.lower().endswith("id") else ""
            about, path = " ".join(filter(None, (about, path, kind, name.text[:60])))[-_LONGEST_LABEL:], ""
        for child in node.children:
            yield from _facts(child, about, path)


def _field(start: int, end: int, path: str, value: str, about: str, key: str) -> Iterator[Statement]:
    if len(value) > _LONGEST_LABEL:  # prose inside a record
        for first, last in spans(value):
            yield Statement(start, end, value[first:last], f"{about} {path}".strip(), key=key or path)
    elif value.strip():
        yield Statement(start, end, f"{path}: {_with_clock_times(value)}" if path else value, about, True, key or path)


def _with_clock_times(value: str) -> str:
    """Answers put opening hours on the 12-hour clock, which a model cannot work out."""
    if not (match := _HOURS.fullmatch(value)):
        return value
    return " to ".join(
        f"{hour % 12 or 12}:{minute:02} {'AM' if hour < 12 else 'PM'}" + (f" ({hour}:{minute:02})" if hour > 12 else "")
        for hour, minute in ((int(match[1]), int(match[2])), (int(match[3]), int(match[4])))
    )


def _tables_and_prose(text: str, start: int, end: int) -> Iterator[Statement]:
    lines = list(_LINE.finditer(text, start, end))
    at = 0
    while at < len(lines):
        rows = _table(lines, at)
        if rows:
            yield from _prose(text, start, lines[at].start())
            yield from _rows(rows)
            start = rows[-1][0].end()
        at += max(1, len(rows))
    yield from _prose(text, start, end)


def _table(lines: list[re.Match[str]], first: int) -> list[tuple[re.Match[str], list[str]]]:
    """The table that starts at that line, if one does: Markdown, or values between tabs, commas or semicolons."""
    for mark in "|\t,;":
        header = _cells(lines[first][0], mark)
        # Prose has commas too, but a space after each, and a full stop.
        if (
            sum(map(bool, header)) < 2
            or any(len(cell) > 40 for cell in header)
            or not any(map(str.isalpha, "".join(header)))
        ):
            continue
        if mark in ",;" and (f"{mark} " in lines[first][0] or lines[first][0].rstrip().endswith(".")):
            continue
        ruled = first + 1 < len(lines) and _RULE.fullmatch(lines[first + 1][0])
        if not ruled and any(_AMOUNT.fullmatch(cell) for cell in header):  # a row, or the 200 of "1,200"
            continue
        rows = [(lines[first], header)]
        for at in range(first + 1, len(lines)):
            cells = _cells(lines[at][0], mark)
            if len(cells) != len(header) or lines[at].start() > lines[at - 1].end() + 1:
                break
            rows.append((lines[at], cells))
        if len(rows) > (mark != "|") + 1 or (len(rows) == 2 and len(header) > 2):
            return rows
    return []


def _cells(line: str, mark: str) -> list[str]:
    if mark not in line:
        return []
    if mark == "|":
        return [cell.strip(" *`") for cell in line.strip().removeprefix("|").removesuffix("|").split("|")]
    try:
        return [cell.strip() for cell in next(csv.reader([line.rstrip("\r")], delimiter=mark))]
    except csv.Error:
        return []


def _rows(rows: list[tuple[re.Match[str], list[str]]]) -> Iterator[Statement]:
    header = [_spaced(cell) for cell in rows[0][1]]
    body = [(line, cells) for line, cells in rows[1:] if not _RULE.fullmatch(line[0])]
    # It may take two cells to name a row, such as a region and a quarter.
    firsts, pairs = ({tuple(cells[:size]) for _, cells in body} for size in (1, 2))
    naming = 2 if len(header) > 2 and len(firsts) < len(pairs) == len(body) else 1
    for line, cells in body:
        about = ", ".join(f"{header[at]} {cells[at]}".strip() for at in range(naming))[:_LONGEST_LABEL]
        for key, cell in zip(header[naming:], cells[naming:], strict=True):
            yield from _field(*line.span(), key, _TICKS.get(cell.lower(), cell), about, key)


def _prose(text: str, start: int, end: int) -> Iterator[Statement]:
    """In a transcript, each sentence of a turn gets its speaker."""
    part = text[start:end]
    speaker, previous = "", 0
    for first, last in spans(part):
        sentence = part[first:last]
        if not previous or "\n" in part[previous:first]:
            label = _SPEAKER.match(sentence)
            speaker = label[0].rstrip(": ") if label else ""
            first += label.end() if label else 0
        previous = last
        if any(map(str.isalnum, sentence)):
            yield Statement(start + first, start + last, part[first:last], speaker)
