"""Checks a claim against the yes, no and empty fields of a record, which the model tends to misread."""

import re
from collections.abc import Iterator, Sequence, Set

from gonogo.local.faithfulness.evidence import Context
from gonogo.local.faithfulness.wording import OF_SCHEMAS
from gonogo.text.content_words import content_words
from gonogo.text.statements import Statement

_DENIES = re.compile(
    r"\b(?:not|no|never|cannot|without|neither|nor|lack\w*|un(?!der|iq)\w{4,}|non|false|except|only)\b|n['’]t\b"
)
_UNSURE = re.compile(r"\b(?:unknown|unclear|unspecified|null|none|information|specif|mention|state[sd]|listed|whether)")
_CLAUSE_END = re.compile(r"[;()]|\b(?:but|although|though|while|whereas|however)\b")
_DENIES_AFTER = re.compile(
    r"(?:(?!, and |\b(?:it|they|there)\b).)*?(?:(?:\b(?:is|are|was|were)|:) ?(?:also |currently )?"
    r"(?:not?\b|n['’]t|un\w{4}|false|lack|prohib|forbid)|\bcannot be)"
)
_MOST_HOLDERS = 200


def field_conflict(claim: str, context: Context, picked: Sequence[int]) -> tuple[str, str]:
    """Why the claim affirms what a field denies, and the name of an empty field that it claims to know. Or ""."""
    if not any(context.statements[number].is_field for number in picked):
        return "", ""
    for clause in _CLAUSE_END.split(claim.lower().replace("wi-fi", "wifi")):
        said = content_words(clause)
        for word, fields in _named(said.keys(), context):
            before, _, after = clause.partition(said[word])
            values = {field.text.rpartition(": ")[2] for field in _meant(fields, claim)}
            if values == {"no"} and not (_DENIES.search(before) or _DENIES_AFTER.match(after)):
                return f"the source gives '{fields[0].key}' as no", ""
            if values == {"unknown"} and not _UNSURE.search(clause):
                return "", fields[0].key
    return "", ""


def _named(said: Set[str], context: Context) -> Iterator[tuple[str, list[Statement]]]:
    """The fields of each key that the clause names, unless other statements have the key's words too."""
    for word in said:
        holders = context.holders.get(word, [])
        if len(holders) > _MOST_HOLDERS:
            continue
        for key in dict.fromkeys(context.statements[number].key for number in holders):
            own = [each for each in content_words(key) if each not in OF_SCHEMAS][-2:]
            if word in content_words("".join(key.split()[-2:])):  # "takeout" for "Take Out"
                own = [word]
            if own[-1:] == [word] and all(each in said for each in own):
                fields = [context.statements[at] for at in holders if set(own).issubset(context.roots[at])]
                if fields and all(each.is_field and each.key == key for each in fields):
                    yield word, fields


def _meant(fields: list[Statement], claim: str) -> list[Statement]:
    """Of one key's fields in several records, those of the records that the claim names."""
    said = content_words(claim).keys()
    names = [content_words(field.about).keys() for field in fields]
    shared = set(names[0]).intersection(*names)
    return [field for field, name in zip(fields, names, strict=True) if (name - shared) & said] or fields
