"""Patterns for the `regex` metric that pass what promptfoo's text assertions pass."""

import re

from gonogo.curation.promptfoo.notes import NotCarried

MAX_EDITS = 8
"""A fuzzy match tries up to three ways at each edit, so more would risk the metric's time limit."""

_STRING = r'"(?:[^"\\\x00-\x1f]++|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*+"'
_GRAMMAR = (
    rf"(?(DEFINE)(?<gap>[ \t\r\n]*+)(?<pair>(?&gap){_STRING}(?&gap):(?&value))"
    r"(?<object>\{(?:(?&pair)(?:,(?&pair))*+|(?&gap))\})"
    rf"(?<value>(?&gap)(?:{_STRING}|(?&object)|\[(?:(?&value)(?:,(?&value))*+|(?&gap))\]|true|false|null"
    r"|-?(?:0|[1-9][0-9]*+)(?:\.[0-9]++)?(?:[eE][-+]?[0-9]++)?)(?&gap)))"
)
IS_JSON = rf"\A(?&value)\Z{_GRAMMAR}"
HAS_JSON_OBJECT = f"(?&object){_GRAMMAR}"

_TOKEN = re.compile(r"\\(?:u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|c[A-Za-z]|k<\w+>|.)|\[\^?\]?|\{\d+(?:,\d*)?\}|.", re.DOTALL)
_SETS = {"d": "0-9", "w": "A-Za-z0-9_", "D": r"\x00-/:-\U0010ffff", "W": r"\x00-/:-@\[-\^`{-\U0010ffff"}
_OUTSIDE_A_SET = {
    "$": r"\Z",
    ".": r"[^\n\r\u2028\u2029]",
    "{": r"\{",
    "[]": "(?!)",
    "[^]": r"[\s\S]",
    r"\b": r"(?a:\b)",
    r"\B": r"(?a:\B)",
}


def literal(text: str) -> str:
    return re.sub(r"[\\.^$*+?{}\[\]|()]", r"\\\g<0>", text)


def any_of(phrases: list[str]) -> str:
    return "|".join(map(literal, phrases))


def all_of(phrases: list[str]) -> str:
    return literal(phrases[0]) if len(phrases) == 1 else r"(?s)\A" + "".join(f"(?=.*?{literal(p)})" for p in phrases)


def within_edits(text: str, edits: int) -> str:
    if not text or not edits:
        return rf"(?s)\A{literal(text)}.{{0,{edits}}}\Z"
    return rf"\A(?:{literal(text)}){{e<={edits}}}\Z"


def word_count(least: int, most: int | None) -> str:
    return rf"\A\s*+(?:\S++\s*+){{{least},{'' if most is None else most}}}\Z"


def from_javascript(pattern: str) -> str:
    """In JavaScript, digits and words are ASCII, `$` is the very end, and an unknown escape is its letter."""
    pieces, position, in_set = [], 0, False
    while match := _TOKEN.match(pattern, position):
        token = match[0][0] if in_set and match[0][0] == "[" else match[0]
        if not in_set and re.match(r"\(\?(?![:=!<])", pattern[position : position + 3]):
            raise NotCarried("promptfoo has no such flag or group", "Add a `regex` metric, in Python's syntax.")
        position += len(token)
        if not in_set and token in _OUTSIDE_A_SET:
            pieces.append(_OUTSIDE_A_SET[token])
        elif token[0] == "\\" and len(token) > 1:
            pieces.append(_escape(token, in_set))
        else:
            pieces.append(r"\[" if in_set and token == "[" else token)
            in_set = token != "]" if in_set else token[0] == "["
    return "".join(pieces)


def _escape(token: str, in_set: bool) -> str:
    letter = token[1]
    if re.match(r"(?i)\\ud[89a-f]", token):
        raise NotCarried("it matches half of a UTF-16 pair", "Add a `regex` metric with the character itself.")
    if len(token) > 2:
        return {"k": f"(?P={token[3:-1]})", "c": rf"\x{ord(token[2]) % 32:02x}"}.get(letter, token)
    if letter in _SETS:
        return _SETS[letter] if in_set else f"[{'^' * letter.isupper()}{_SETS[letter.lower()]}]"
    return letter if letter.isalpha() and letter not in "bfnrstvS" else token
