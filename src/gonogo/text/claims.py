"""The things that an answer asserts, one at a time, found without a model."""

import functools
import re
from collections.abc import Iterator

from gonogo.text.markup import without_citations, without_numbering
from gonogo.text.sentences import spans
from gonogo.text.stance.moves import Act, move_of
from gonogo.text.stance.voice import Clause
from gonogo.text.statements import LONGEST, statements

_SHORT_ITEM = 5
"""In words. A list item as short as this means little without the line that leads into the list."""

_FENCED = re.compile(r"^[ \t]{0,8}(```|~~~)([^`\n]*)\n(.*?)(?:^[ \t]{0,8}\1|\Z)", re.MULTILINE | re.DOTALL)
_NOT_CODE = ("json", "text", "markdown", "md", "csv")
# A bold line with a figure or a full stop is an answer.
_HEADING = re.compile(
    r"^ {0,3}(?:#{1,6} [^\n]*|\*\*(?:\d\d?\. )?[^*\n\d.]{1,80}\*\*:?[ \t]*(?=\n+[^\n]))$", re.MULTILINE
)
_ITEM = re.compile(r"[ \t]{0,12}(?:[-*+•]|\d{1,3}[.)]) ")
_LINK = re.compile(r"\[([^\[\]\n]{1,200})\]\([^()\s]{1,500}\)")
_MARKUP = re.compile(r"\*\*|__|`|(?<![\w*])\*(?=\w)|(?<=[\w.])\*(?![\w*])|^[-*+•>:](?: |$)")
_SPACE_BEFORE_MARK = re.compile(r" (?=[.,;:!?](?: |$))")

_SOURCE = (
    r"(?:(?:the|this|these|both|all|your) )?(?:(?:given|provided|above|retrieved|available|first|second|third) )?"
    r"(?:passages?|context|documents?|documentation|sources?|text|article|information|excerpts?|data)"
    r"(?: #?\d\d?(?:(?:,|,? and|,? &) (?:passage )?\d\d?){0,5})?(?: (?:provided|given|above))?"
)
_ATTRIBUTION = (
    rf"(?:based (?:solely |only )?on|according to|as (?:\w+ed in|per)|per) (?:the information \w+ in )?{_SOURCE}"
)
_FRAMING = re.compile(
    rf"^(?:{_ATTRIBUTION}[,:]? |(?:in|from) {_SOURCE}, "
    rf"|{_SOURCE} (?:also |both |all |further |\w+ly )?"
    r"(?:state|say|mention|note|explain|report|add|indicate|suggest)s? that "
    rf"|{_SOURCE} (?:also |then |\w+ly )?(?:describe|discusse?|mention|highlight|cover)s? (?:how )?"
    r"|(?:however|additionally|also|furthermore|moreover|in addition|overall|in (?:summary|conclusion|short)|finally"
    r"|therefore|thus|so|meanwhile|lastly|first(?:ly)?|second(?:ly)?|next|then|for (?:example|instance)|unfortunately"
    r"|on the other hand|in contrast|to summari[sz]e|sure|certainly|of course|well|oh|ok(?:ay)?|hi|hello), "
    r"|(?:and|but) |(?:note|summary|(?:final |short )?answer|tl;dr): "
    r"|(?:please note|note|keep in mind|it(?: is|'s) (?:also )?(?:important to note|worth noting)) that "
    r"|I (?:can confirm|can see|see|found) that |I(?: have|'ve)? checked,? and |(?:good|great|bad) news[,:] "
    r"|the (?:correct )?answer(?: to (?:the|your) question)? is:? )"
    rf"|(?<!\bare)(?<!\bis),? \(?{_ATTRIBUTION}\)?(?=[.,]|$)| \((?:see |from )?{_SOURCE}\)",
    re.IGNORECASE,
)
_ANNOUNCES = re.compile(
    r"(?:here(?: is| are|'s)|below (?:is|are)) (?:\S+ ){0,4}?"
    r"(?:summary|answers?|overview|steps|breakdown|list)\b[^:]*$"
    r"|(?:sources?|references?|citations?|word count|confidence) ?:"
    r"|(?:(?:good|great|bad) news|have an? \w+ (?:day|one|trip)|good luck|enjoy|you(?:'re| are) welcome)\W*$"
    r"|(?:passage|source|document) \d\d?(?: \([^()]*\))?:?$",
    re.IGNORECASE,
)
_INCOMPLETE = re.compile(
    r"\b(?:steps?|ways?|tips|several|some|these|below|summary|answer|question|passages?|how to)\b"
    r"|\b(?:includ\w+|is|are|was|were|as|by|of|to|for|with|on|in|that|can|should|need|has|have):$",
    re.IGNORECASE,
)
_TURN = re.compile(r"[,;] (?=(?:but|however|although|though)\b)|; ")
_PAUSE = re.compile(r"[,:!]+ | [—–-] |—| (?:that|but|and|because) ")
_BUT = re.compile(r",? but |, so (?=.{0,80}(?:\d|\b(?:must|probably|likely|assume)\b))")
_ABOUT_ITSELF = re.compile(r"\b(?:i|as an ai)\b|^unable", re.IGNORECASE)
_SOUNDS_POLITE = re.compile(
    r"(?:it|this|that) (?:seems|must be)|if you (?!.*\b(?:i|me|us|questions?|feel free|hesitate)\b)", re.IGNORECASE
)
_OWN_GOODS = re.compile(r"(?:our|your|these) (?:materials|results|records) (?:do not |don't )?contain", re.IGNORECASE)
_YES_OR_NO = re.compile(r"(?:yes|yeah|yep|no|nope)\W*", re.IGNORECASE)
_AUXILIARY = "(?:is|are|was|were|am|do|does|did|has|have|had|can|cannot|could|will|would|should|may|must)"
_HELPING_VERB = re.compile(rf"\b{_AUXILIARY}\b(?! \d)|n['’]t\b", re.IGNORECASE)
_POLAR = re.compile(rf"(?!(?:can|could|would|will|have) you|do you know){_AUXILIARY} ", re.IGNORECASE)
_ASKS = re.compile(rf"(?:who|what|which|when|where|why|how|{_AUXILIARY}) ", re.IGNORECASE)
_IT_IS = re.compile(r"^(?:it|that)(?: is| was|['’]s) ", re.IGNORECASE)
_SPEAKS = re.compile(r"[^\W_]")


def split_claims(text: str, question: str = "") -> list[str]:
    """One claim a sentence, list item or field, without markup, citation marks or "According to the passage".

    Greetings, questions, headings, code and "I do not know" are no claims. A bare "Yes" is one only after a question.
    """
    if text.lstrip().startswith("<think>"):
        text = text.partition("</think>")[2]
    text = _HEADING.sub("", _FENCED.sub(lambda block: block[3] if block[2].strip() in _NOT_CODE else "", text))
    parts = statements(text)
    if any(part.is_field for part in parts):
        found = list(_in_prose("\n\n".join(map(str, parts))))
    else:
        found = list(_in_prose(text))
    stated = [claim for claim in found if not _YES_OR_NO.fullmatch(claim)]
    asked = last_question(question)
    if asked and found and _YES_OR_NO.fullmatch(found[0]) and (not stated or _POLAR.match(asked)):
        stated.insert(0, found[0])
    return list(dict.fromkeys(stated))


def last_question(message: str) -> str:
    """What a short answer to the message would be an answer to, if anything."""
    tail = message[-LONGEST:]
    for start, end in reversed(spans(tail)):
        if (sentence := tail[start:end]).endswith(("?", "？", "؟")):
            return sentence
        if _ASKS.match(sentence):
            return f"{sentence.rstrip('.')}?"
    return ""


def is_fragment(claim: str) -> bool:
    """Whether it means nothing without its question, as "Paris", "Within 30 days" or "It is Paris"."""
    rest = _IT_IS.sub("", claim)
    return len(rest) <= 60 and len(rest.split()) <= _SHORT_ITEM and not _HELPING_VERB.search(rest)


def _in_prose(text: str) -> Iterator[str]:
    cleaned = without_citations(without_numbering(text))  # positions hold
    lead = ""
    found = spans(cleaned)
    asserted = functools.cache(lambda sentence: list(_asserted(sentence)))  # a model stuck in a loop repeats itself
    for number, (start, end) in enumerate(found):
        sentence = _unframed(cleaned[start:end])
        indent = text[max(0, start - 20) : start].rpartition("\n")[2]
        listed = _ITEM.match(indent + text[start : start + 2])
        if _ANNOUNCES.match(sentence):
            lead = ""
        elif sentence.endswith(":") and number + 1 < len(found):
            lead = "" if re.search(r"(?i)\b(?:here|follow\w*)\b", sentence) else sentence[-LONGEST // 2 :]
            if lead and len(lead.split()) > _SHORT_ITEM and not _INCOMPLETE.search(lead):
                yield from _asserted(sentence.rstrip(":"))
        elif listed and lead and 0 < len(sentence.split()) <= _SHORT_ITEM:
            yield f"{lead} {sentence}"
        else:
            lead = lead if listed else ""
            yield from asserted(sentence)


def _unframed(sentence: str) -> str:
    sentence = " ".join(_LINK.sub(r"\1", sentence).split())
    sentence = _SPACE_BEFORE_MARK.sub("", _MARKUP.sub("", sentence)).strip()
    for _ in range(3):  # "However, based on the passages, it is worth noting that"
        sentence = _FRAMING.sub("", sentence)
    return sentence


def _asserted(sentence: str) -> Iterator[str]:
    """The sentence, or what is left of it: "I am not sure, but it takes 30 days" still gives a figure."""
    if not _SPEAKS.search(sentence):
        return
    if len(sentence) > 2 * LONGEST:
        yield from map(str, statements(sentence))
        return
    clauses = _TURN.split(sentence)
    kept = [_substance(clause) for clause in clauses]
    if kept == clauses:
        yield sentence
    else:
        yield from (claim for clause in kept if _SPEAKS.search(claim := _unframed(clause)))


def _substance(clause: str, depth: int = 0) -> str:
    act = move_of(Clause(clause)).act
    if act is Act.QUESTION:
        return ""
    declines = act in (Act.DECLINES, Act.DISCLAIMS) and _ABOUT_ITSELF.search(clause)
    is_manners = act in (Act.COURTESY, Act.ASKS) and (clause.endswith("?") or not _SOUNDS_POLITE.match(clause))
    if not (declines or is_manners or (act is Act.DOES_NOT_KNOW and not _OWN_GOODS.match(clause))):
        return clause
    # "Sorry, refunds take 90 days" is more than an apology.
    pieces = (_PAUSE if act is Act.COURTESY else _BUT).split(clause, maxsplit=1)
    if len(pieces) == 2 and depth < 4 and not clause.endswith("?") and not clause.lower().startswith("if "):
        rest = [kept for piece in pieces if len((kept := _substance(piece, depth + 1)).split()) > 2]
        return " ".join(rest)
    return clause if is_manners and re.search(r"\d", clause) and not clause.endswith("?") else ""
