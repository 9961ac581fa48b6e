"""Whether one English sentence denies what another affirms."""

import re
from collections.abc import Iterator

from gonogo.text.content_words import is_content, root
from gonogo.text.normalize import fold
from gonogo.text.support import words

_DENYING_WORDS = "not no never cannot none neither nor nobody nothing without non unable"
_DENIALS = frozenset(_DENYING_WORDS.split())
# These deny as well, in too many ways to tell what: "not allowed" is "banned", and "did not win" is "failed to win".
_DENIES_VAGUELY = re.compile(
    r"\b(?:fail|refus|den[iy]|declin|lack|avoid|prevent|prohibit|forbid|exclud|except|unless|until|only|instead|rather"
    r"|hardly|rarely|seldom|stop|ceas|bann|false|yet\b|free\b|if\b)|\b(?:un(?!der|i[tvfoq])|dis(?:all|ab|app)|in(?:el|val))\w{3}"
)
_NO_DENIAL = re.compile(
    r"\bnot (?:only|just|to mention)\b|\bor not\b|\bno(?:\. ?\d|,| doubt| matter| (?:more|less|later) than)"
)
_CLAUSE_END = re.compile(r"[.;:!?()]|,(?!\d)|\b(?:but|and|if|when|because|although|while|whereas|which)\b")
_SHARED = 0.75


def denied_word(claim: str, source: str) -> str | None:
    """A word of the claim that only one of the two negates, where the source has nearly all of the claim's words."""
    first, second = fold(claim), fold(source)
    said, held = list(_polarities(first)), list(_polarities(second))
    roots = {root(word) for word, _ in said}
    if not roots or len(roots & {root(word) for word, _ in held}) < _SHARED * len(roots):
        return None
    if set(_DENIES_VAGUELY.findall(first)) != set(_DENIES_VAGUELY.findall(second)):
        return None
    for ours, theirs in ((said, held), (held, said)):
        if any(denied for _, denied in theirs):  # it may be the same denial, put elsewhere
            continue
        plain = {root(word) for word, denied in ours if not denied}
        candidates = {root(word) for word, _ in theirs} - plain
        if found := next((word for word, denied in ours if denied and root(word) in candidates), None):
            return found
    return None


def _polarities(folded: str) -> Iterator[tuple[str, bool]]:
    """Each content word, and whether it is the first after a "not"."""
    for clause in _CLAUSE_END.split(_NO_DENIAL.sub(" ", folded)):
        pending = False
        for word in words(clause):
            if word in _DENIALS or word.endswith("n't"):
                pending = True
            elif is_content(word) and word not in ("longer", "able"):
                yield word, pending
                pending = False
        if pending:
            yield "not", True
