"""What a suite says, apart from its dataset, target, metrics and gates."""

from pydantic import NonNegativeFloat, PositiveInt

from gonogo.analysis.gates import DEFAULT_TOLERANCE, Override
from gonogo.core.options import Texts
from gonogo.datasets import Selection
from gonogo.engine.job import Limits
from gonogo.judges.options import NamedJudge


class Settings(Limits):
    name: str | None = None
    """What stored runs call the suite; by default its file's path."""
    columns: dict[str, str] = {}
    """Which of the dataset's columns is which field of a case, as in {answer: reference}."""
    corpus: str | None = None
    """The folder or JSON Lines file of the documents that the application searches. Runs record its hash."""
    judge: NamedJudge | None = None
    """The model that judged metrics ask. There is no default."""
    select: Selection = Selection()
    """Which cases to run."""
    repeats: PositiveInt = 1
    """Attempts at each case."""
    seed: int = 0
    """For the sample and for resampling."""
    fail_fast: bool = False
    """Run the must-pass cases first, and stop when one fails."""
    tolerance: NonNegativeFloat = DEFAULT_TOLERANCE
    """The default tolerance of regression gates."""
    max_errors: NonNegativeFloat | None = None
    """The share (under 1) or number of a metric's cases that errors may leave unscored; by default 2%, or one."""
    slices: Texts = []
    """Fields or metadata keys to break the scores down by, besides the usual ones."""
    overrides: list[Override] = []
    """Gates to let through for a while, each with its `gate`, `owner`, `reason` and `expires`."""
