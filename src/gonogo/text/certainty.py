"""How sure an English sentence is, and whether a claim is surer than its source."""

import re
from dataclasses import dataclass

from gonogo.text.content_words import content_words

_SHARED = 0.5
"""How much of what a hedge qualifies must be repeated, for a claim to be about the same thing."""
_SAME = 0.75

_HEDGE = re.compile(
    r"\b(?:(?:(?-i:may)(?! \d| i\b)|might|could(?! not|n['’]t))(?: (?:be|have been) (?:linked|associated|related))?"
    r"|possibly|perhaps|probably|potentially|presumably|apparently|seemingly|reportedly|allegedly|supposedly|maybe"
    r"|(?:un)?likely|(?:it is|it's) (?:possible|unclear|uncertain)|(?:appear|seem)(?:s|ed)? to"
    r"|(?:is|are|was|were) (?:thought|believed|expected|suspected|rumou?red|alleged|said|projected|predicted) to"
    r"|(?:is|are|was|were|been) (?:(?:linked|tied) (?:to|with)|(?:associated|correlated) with)"
    r"|suggests? that|preliminary|unconfirmed|tentative(?:ly)?)\b",
    re.IGNORECASE,
)
# Anything by which a claim may keep a doubt in other words.
_SOFTENER = re.compile(
    r"\b(?:(?:can|could|would|should|if|whether|some(?:times)?|often|plan(?:s|ned|ning) to|aims?)\b"
    r"|possib|potential|probab|likel|suggest|indicat|appear"
    r"|seem|believ|think|thought|expect|anticipat|estimat|predict|project|forecast|hope|suspect|alleg|accus"
    r"|claim|report|rumou?r|according|link|associat|correlat|risk|chance|option|allow|permit|able|consider|uncertain"
    r"|unclear|concern|fear|warn|set to|due to|propos)",
    re.IGNORECASE,
)
_CERTAIN = re.compile(
    r"\b(?:caus(?:es|ed|e)|prov(?:es|ed|en)|cures?|(?:leads?|led) to|results? in|guarantee[sd]?|always|definitely"
    r"|certainly|undoubtedly|conclusively|confirm(?:s|ed)|must|will)\b",
    re.IGNORECASE,
)
# Leave or ability, and not doubt: "you may return it", "so that they could help".
_NO_DOUBT = re.compile(r"\b(?:(?:you|customers?|users?|members?) may|so (?:that )?\w+ (?:could|might))$", re.IGNORECASE)
_PASSIVE = re.compile(r" (?:not |only |also )?be \w+(?:ed|en|de|id|nt)\b")  # "may be returned" mostly gives leave too
_CLAUSE_END = re.compile(r"[;:!?()]|[.,](?!\d)|\b(?:but|although|while|whereas|because|if|when|unless)\b")


@dataclass(frozen=True)
class Overstatement:
    hedge: str
    """The source's words, such as "may be linked"."""
    certainty: str
    """The claim's, such as "causes". Empty if it only leaves the hedge out."""

    def __str__(self) -> str:
        if self.certainty:
            return f"says '{self.certainty}' where the source says '{self.hedge}'"
        return f"leaves out the source's '{self.hedge}'"


def hedges(text: str) -> list[str]:
    """The words that mark doubt, or a mere association: "may", "reportedly", "is linked to"."""
    return [match[0] for match in _HEDGE.finditer(text)]


def certainties(text: str) -> list[str]:
    """The words that mark certainty or cause: "always", "proves", "causes"."""
    return [match[0] for match in _CERTAIN.finditer(text)]


def overstatement(claim: str, source: str) -> Overstatement | None:
    """Whether the claim repeats what one sentence of its source hedges, with no hedge of its own."""
    if _HEDGE.search(claim) or _SOFTENER.search(claim):
        return None
    said = content_words(claim).keys()
    for clause in _CLAUSE_END.split(source):
        hedge = _HEDGE.search(clause)
        if not hedge or _NO_DOUBT.search(clause[: hedge.end()]):
            continue
        qualified = content_words(clause[hedge.end() :]).keys()
        if not (shared := qualified & said):
            continue
        stronger = [
            word for word in certainties(claim) if word.lower() not in source.lower().replace(clause.lower(), "")
        ]
        if stronger and len(shared) >= _SHARED * min(len(qualified), len(said)):
            return Overstatement(hedge[0], stronger[0])
        if hedge[0].lower() == "may" and _PASSIVE.match(clause, hedge.end()):
            continue
        # With no word of certainty to go by, the claim must be little else than the hedged clause.
        if len(said & content_words(clause).keys()) >= _SAME * len(said) and len(shared) >= _SHARED * len(qualified):
            return Overstatement(hedge[0], "")
    return None
