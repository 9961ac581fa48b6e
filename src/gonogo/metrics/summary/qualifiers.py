"""English rules for a summary that is surer than its source, or leaves out a condition."""

import re
from collections.abc import Iterator, Sequence, Set
from itertools import islice

from gonogo.metrics.summary.alignment import Document, Fault
from gonogo.text import certainty
from gonogo.text.content_words import content_words
from gonogo.text.printable import quoted

_USED = 0.6
"""How much of a statement a summary's sentence must repeat, or how much of that sentence it must make up."""
_KEPT = 0.4
"""How much of a caveat's own wording the summary must have, for it to count as kept."""
_MOST_MARKERS = 8
"""Of one kind, that are read in a sentence. Only a degenerate text has more."""

_SOME = re.compile(r"\b(some|most|many|several|a few|certain)(?: of the)? ([a-z]{3,})", re.IGNORECASE)
_ALL = re.compile(r"(?<!not )(?<!nearly )(?<!almost )\b(all|every)(?: of)?(?: the)? ([a-z]{3,})", re.IGNORECASE)
_SOMETIMES = re.compile(r"\b(sometimes|often|usually|typically|generally|occasionally|rarely|seldom) ([a-z]{3,})", re.I)
_ALWAYS = re.compile(r"(?<!not )(?<!almost )\b(always|never) ([a-z]{3,})", re.IGNORECASE)

_CONDITION = re.compile(
    r"\b(?:(?:but )?only (?:if|when|for|in|on|at|to|after|with|where|while|during|among|until)|unless|except|excluding"
    r"|provid(?:ed|ing) (?:that|the|you|it|they)|(?:as|so) long as|on (?:the )?condition that|assuming|pending"
    r"|(?<!be )subject to|contingent (?:up)?on|barring|if|in (?:mice|rats|animals|vitro|(?:the )?lab(?:oratory)?))\b",
    re.IGNORECASE,
)
# Here "if" means "whether", or is a figure of speech.
_NO_CONDITION = re.compile(
    r"\b(?:as|even|what|not|see|know|knew|sure|clear|unclear|say|tell|out|(?:ask|wonder|check|determin|decid)\w*"
    r"(?: \w+)?) $",
    re.IGNORECASE,
)
_CONTRAST = re.compile(r"\b(?:but|although|though|however)\b,?", re.IGNORECASE)
_LIMITS = re.compile(
    r"\b(?:preliminary|provisional|unaudited|unconfirmed|not (?:yet|been|statistically|significant|apply|include|cover"
    r"|final|guaranteed|prove)|(?:has|have) yet to|small (?:sample|study|trial)|(?:sample|study|trial) was small"
    r"|no control|(?:more|further|larger) (?:research|stud|trial|test)\w*|(?:may|could|might) (?:change|vary|slip))",
    re.IGNORECASE,
)
_FOLLOWS_ON = re.compile(r"(?:however|but|this|these|that|the (?:results?|findings?|figures?))\b", re.IGNORECASE)
_CLAUSE_END = re.compile(r"[;:!?()\"”—]|[.,](?!\d)")
# Anything by which a sentence may keep a condition in other words.
_CONDITIONAL = re.compile(
    r"\b(?:if|unless|except|exclud\w+|only|provid(?:ed|ing)|long as|condition\w*|subject to|assum\w+|pending|when|once"
    r"|until|depend\w*|requir\w+|must|need\w*|but|though|although|however|apart from|other than|could|would|may|might"
    r"|should|without|otherwise|upon)\b",
    re.IGNORECASE,
)
_BOUND = re.compile(r"\b(?:up to|as (?:much|many) as|at most) ([$€£]?\d[\d,.]{0,15}(?<![,.])%?)", re.IGNORECASE)
_BOUNDED = re.compile(
    r"\b(?:up to|as (?:much|many|high|long) as|most|max\w*|cap\w*|limit\w*|within|under|less|could|may|might|can"
    r"|potential\w*|possibl\w+|reach\w*|between|rang\w+)\b|\d ?(?:-|–|to) ?\W?\d",
    re.IGNORECASE,
)
_QUOTATION = re.compile(r'["“”]')


def overstatements(claims: Sequence[str], source: Document) -> list[Fault]:
    return [fault for claim in claims if (fault := overstated(claim, source))]


def overstated(claim: str, source: Document, *, only_omissions: bool = False) -> Fault | None:
    found = (_overstated(claim, source, *strand, only_omissions) for strand in source.strands(claim))
    return next(filter(None, found), None)


def _overstated(claim: str, source: Document, said: Set[str], origins: list[int], only_omissions: bool) -> Fault | None:
    """Nothing is found if the source says the same elsewhere, and as firmly."""
    fault, held = None, 0
    for number in origins:
        sentence, shared = source.sentences[number], len(said & source.roots[number])
        found = certainty.overstatement(claim, sentence)
        problem = str(found) if found else _widened(claim, sentence)
        if only_omissions and not (found and not found.certainty):
            problem = None
        if problem and fault is None and shared >= held:
            fault, held = Fault(problem, claim, sentence), shared
        elif not problem and fault is None:
            held = max(held, shared + (shared >= _USED * len(said)))
        elif not problem and shared >= held and not certainty.hedges(sentence):
            return None
    return fault


def _widened(claim: str, sentence: str) -> str | None:
    for narrow, wide in ((_SOME, _ALL), (_SOMETIMES, _ALWAYS)):
        for ours in _first(wide, claim):
            about = content_words(ours[2]).keys()
            if not any(about == content_words(each[2]).keys() for each in _first(wide, sentence)):
                for theirs in _first(narrow, sentence):
                    if about and about == content_words(theirs[2]).keys():
                        return f"says '{ours[0]}' where the source says '{theirs[0]}'"
    return None


def dropped_caveats(claims: Sequence[str], source: Document) -> list[Fault]:
    """At most one for each sentence of the summary."""
    everything = {root for claim in claims for root in content_words(claim)}
    found = (
        next(_dropped(claim, source, everything), None) or overstated(claim, source, only_omissions=True)
        for claim in claims
    )
    return list(filter(None, found))


def _dropped(claim: str, source: Document, everything: Set[str]) -> Iterator[Fault]:
    said = content_words(claim).keys()
    for _, (number, *_) in source.strands(claim):
        sentence = source.sentences[number]
        for bound in _first(_BOUND, sentence):
            figure = re.compile(rf"(?<![\d.,]){re.escape(bound[1])}(?![.,]?\d)")
            if figure.search(claim) and not _BOUNDED.search(claim) and len(figure.findall(sentence)) == 1:
                yield Fault(f"says {bound[1]} where the source says '{bound[0]}'", claim, sentence)
        if _CONDITIONAL.search(claim):
            continue
        for caveat, statement, shown in _caveats(source.sentences[number : number + 2]):
            stated = content_words(statement).keys()
            shared = len(stated & said)
            own = content_words(_CONDITION.sub(_unless_a_setting, _CONTRAST.sub("", caveat))).keys() - stated
            used = shared >= 2 and shared >= _USED * min(len(stated), len(said))
            if used and own and len(own & everything) < _KEPT * len(own):
                yield Fault(f"leaves out {quoted(caveat)}", claim, shown)


def _unless_a_setting(marker: re.Match[str]) -> str:
    """A setting such as "in mice" is the whole caveat, where "unless" only brings one in."""
    return marker[0] if marker[0].lower().startswith("in ") else ""


def _caveats(sentences: Sequence[str]) -> Iterator[tuple[str, str, str]]:
    """Each caveat of the first sentence, with the statement that it limits and the text that has both."""
    sentence, *following = sentences
    for marker in _first(_CONDITION, sentence):
        if not _NO_CONDITION.search(sentence[max(0, marker.start() - 30) : marker.start()]):
            end = marker.end() if marker[0].lower().startswith("in ") else _clause_end(sentence, marker.end())
            yield sentence[marker.start() : end], _statement(sentence, marker.start(), end), sentence
    for marker in _first(_CONTRAST, sentence):
        end = _clause_end(sentence, marker.end())
        if _LIMITS.search(caveat := sentence[marker.start() : end]):
            yield caveat, _statement(sentence, marker.start(), end), sentence
    for after in following:
        if _FOLLOWS_ON.match(after) and _LIMITS.search(after):
            yield after, sentence, f"{sentence} {after}"


def _first(marker: re.Pattern[str], sentence: str) -> Iterator[re.Match[str]]:
    return islice(marker.finditer(sentence), _MOST_MARKERS)


def _clause_end(sentence: str, start: int) -> int:
    return end.start() if (end := _CLAUSE_END.search(sentence, start)) else len(sentence)


def _statement(sentence: str, start: int, end: int) -> str:
    """What stands before a caveat, or after one that leads. A condition inside a quotation limits only that."""
    before = _QUOTATION.split(sentence[:start])[-1].rpartition(";")[2]
    return before if len(content_words(before)) >= 2 else f"{before} {_QUOTATION.split(sentence[end:])[0]}"
