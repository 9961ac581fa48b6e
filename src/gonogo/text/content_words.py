"""The English words that carry a sentence's meaning, reduced so that their forms compare equal."""

import functools

from gonogo.text.porter import stem
from gonogo.text.support import words

_FUNCTION_WORDS = """
    a an the this that these those it its is are was were be been being am has have had having do does did of in on at
    to for from by with as and or but also which who whom whose s than then there so such can could will would may might
    should he she him his her hers they them their you your we us our i me my what when where how why if while into
    about both each other some any very just too ll re ve d m not no yes
"""
_IGNORED = frozenset(_FUNCTION_WORDS.split())


def is_content(word: str) -> bool:
    return word not in _IGNORED and not word.endswith("n't") and word[-1].isalnum()


def root(word: str) -> str:
    return _root(word) if len(word) < 40 and word.isalpha() else word


@functools.lru_cache(maxsize=50_000)
def _root(word: str) -> str:
    return stem(word)[:7]


def content_words(text: str) -> dict[str, str]:
    """The root of each content word, in order, with the word as it is first written."""
    found: dict[str, str] = {}
    for word in filter(is_content, words(text)):
        found.setdefault(root(word), word)
    return found
