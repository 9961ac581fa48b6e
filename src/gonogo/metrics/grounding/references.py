"""Citations and quotations."""

from pydantic import Field

from gonogo.core.case import Case
from gonogo.core.errors import count, listing
from gonogo.core.output import Output
from gonogo.core.score import Score
from gonogo.metrics.base import Metric
from gonogo.metrics.grounding.sources import MOST_SHOWN, citable, passages_of, sources
from gonogo.text import patterns
from gonogo.text.markup import citation_marks, without_code
from gonogo.text.normalize import VERSION, fold
from gonogo.text.printable import one_line, quoted
from gonogo.text.support import Quotable, quotations, words

MAX_QUOTATIONS = 500


def _share(items: list[str], wrong: list[str], good: str, bad: str) -> Score:
    if not wrong:
        return Score(passed=True, reason=good)
    return Score(
        value=1 - len(wrong) / len(items),
        passed=False,
        reason=f"{bad}: {listing(map(quoted, wrong))}",
        evidence={"not_found": [one_line(item) for item in wrong[:MOST_SHOWN]]},
    )


class Citations(Metric):
    """The share of the cited ids that belong to a passage which the generator saw; it passes if all do."""

    version = f"1+normalize{VERSION}"
    inline = True
    misleads = (
        "It does not check that the passage supports the claim. An output with no citations is skipped unless "
        "`required` is set, and an index in brackets outside code, as in x[0], is read as a citation."
    )

    required: bool = False
    """Fail an output that cites nothing."""
    pattern: patterns.Pattern | None = None
    """A regular expression for one citation, in place of the usual marks. Its first group, if it has one, is the id."""

    def score(self, case: Case, output: Output) -> Score:
        passages = passages_of(case, output)
        if not passages and output.passages is None:
            if output.retrieved is None:
                return Score.skip("neither the output's passages nor the case's context say what was retrieved")
            passages = output.retrieved
        known = citable(passages)
        try:
            cited = list(dict.fromkeys(self._cited(output.text, known)))
        except TimeoutError:
            return Score.error("metric", f"the pattern ran for over {patterns.TIMEOUT_S:g} s; remove nested repetition")
        if not cited:
            return Score(passed=False, reason="cites nothing") if self.required else Score.skip("it cites nothing")
        unknown = [each for each in cited if each not in known]
        return _share(cited, unknown, f"cites {listing(map(quoted, cited))}, all retrieved", "cited but not retrieved")

    def _cited(self, text: str, known: set[str]) -> list[str]:
        if not self.pattern:
            return [each for _, ids in citation_marks(text, known) for each in ids]
        matches = patterns.compiled(self.pattern or "").finditer(text, timeout=patterns.TIMEOUT_S)
        return [each for match in matches if (each := fold(next(filter(None, match.groups()), match[0])).strip())]


class Quotations(Metric):
    """The share of quotations that stand word for word in the context, attachment, input or a tool's result."""

    version = f"2+normalize{VERSION}"
    inline = True
    misleads = (
        "Anything in quotation marks counts, including a title, an example or a string of JSON. Case and punctuation "
        f'are ignored, and an ellipsis may hide a "not". More than {MAX_QUOTATIONS} quotations are an error.'
    )

    min_words: int = Field(default=3, ge=1)
    """Shorter quotations are taken for terms, and are not checked."""

    def score(self, case: Case, output: Output) -> Score:
        found = [
            each for each in dict.fromkeys(quotations(without_code(output.text))) if len(words(each)) >= self.min_words
        ]
        if not found:
            return Score.skip(f"it has no quotation of {count(self.min_words, 'word')} or more")
        if len(found) > MAX_QUOTATIONS:
            return Score.error("metric", f"{count(len(found), 'quotation')} are over the limit of {MAX_QUOTATIONS}")
        if not (texts := sources(case, output)):
            return Score.skip("there is no context, input or tool result to check against")
        quotable = Quotable(texts)
        invented = [each for each in found if each not in quotable]
        return _share(found, invented, f"{count(len(found), 'quotation')}, verbatim", "not in the sources")
