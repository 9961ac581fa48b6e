"""Finding the query in a reply, and the ORDER BY in a query."""

import re
from collections.abc import Iterator

from gonogo.text.code_fences import code_blocks
from gonogo.text.code_wrappers import unwrapped, within_tags

_TOKEN = re.compile(
    r"""(?P<comment>--[^\n]*+|/\*.*?(?:\*/|\Z))|'[^']*+'?|"[^"]*+"?|`[^`]*+`?|\[[^\]]*+\]?|\w++|\n[ \t]*+\n|\S""",
    re.DOTALL,
)
_STATEMENT = (
    r"(?:SELECT\b|VALUES ?\(|WITH\s++(?:RECURSIVE\s++)?[\w\"]++\s*+(?:\(|AS\b)|(?:INSERT|REPLACE) (?:INTO|OR)\b"
    r"|UPDATE \S++ SET\b|DELETE FROM\b|(?:CREATE|DROP|ALTER) (?:TEMP|TABLE|VIEW|INDEX|TRIGGER)"
    r"|ATTACH\b|PRAGMA\b|VACUUM\b)"
)
_STARTS = [
    re.compile(rf"\A\s*+(?={_STATEMENT})"),
    re.compile(rf"^[ \t]*+(?={_STATEMENT})|(?<=[:`])[ \t]?(?={_STATEMENT})", re.MULTILINE),
    re.compile(rf"^[ \t]*+(?={_STATEMENT})|(?<=[:`])[ \t]?(?={_STATEMENT})", re.MULTILINE | re.IGNORECASE),
    re.compile(rf"\b(?={_STATEMENT})"),
]
_ANOTHER = re.compile(rf"\s*+{_STATEMENT}", re.IGNORECASE)
_SENTENCE = re.compile(
    r"(?!(?i:select|from|where|group|order|having|limit|union|except|intersect|join|left|right|inner|cross|and|or|on)\b)"
    r"[*#]*+ ?(?:[A-Z][a-z]++[ :,']|I )"
)


def query_in(reply: str) -> str:
    """The last fenced block that holds a query; else the statement among the sentences. Empty if there is none."""
    reply = unwrapped(reply)
    blocks = code_blocks(reply)
    tagged = [block.code for block in blocks if "sql" in block.language]
    pieces = tagged or [block.code for block in blocks if not block.language and _STARTS[2].search(block.code)]
    if pieces:
        return next((each for each in reversed(pieces) if re.search(r"(?i)\bselect\b", each)), pieces[-1]).strip()
    reply = within_tags(reply)
    start = next((match.end() for pattern in _STARTS if (match := pattern.search(reply))), None)
    if start is None:
        return ""
    text = reply[start:].partition("`")[0] if reply[start - 1 : start] == "`" else reply[start:]
    for token in _TOKEN.finditer(text):
        if token[0] == ";" and not _ANOTHER.match(text, token.end()):
            return text[: token.end()]
        if token[0].startswith("\n") and _SENTENCE.match(text, token.end()):
            return text[: token.start()]
    return text.strip()


def around_end_of_ordering(query: str) -> tuple[str, str] | None:
    """The query, split where a further term of its ORDER BY would go. None if its result has no order."""
    is_ordered = False
    for token in _outermost(query):
        word = token[0].upper()
        is_ordered |= word == "ORDER"
        if is_ordered and word in ("LIMIT", ";"):
            return query[: token.start()], query[token.start() :]
    return (query, "") if is_ordered else None


def _outermost(query: str) -> Iterator[re.Match[str]]:
    depth = 0
    for token in _TOKEN.finditer(query):
        depth += (token[0] == "(") - (token[0] == ")")
        if not depth:
            yield token
