"""Cases that a gate's figure leaves out, though they could be the ones that went wrong."""

import numpy as np

from gonogo.analysis.column import Column, Flags, Rows
from gonogo.analysis.pairing import Pairs
from gonogo.analysis.summary import Delta
from gonogo.core.errors import count

ROUNDING = 1e-12


def undecided(column: Column) -> Flags:
    """A judge's errors are not at random: it is the odd answer that makes one refuse, or ramble."""
    return column.unsure | column.errored if column.info.method == "judge" else column.unsure


def could_tip_limit(column: Column, rows: Rows, figure: float, limit: float, sign: int) -> str | None:
    """Why not to trust that `figure` is within the limit: a floor if `sign` is 1, and a ceiling if it is -1."""
    if not (cases := int(undecided(column)[rows].sum())):
        return None
    scored, worst = int(column.scored[rows].sum()), column.scale.bounds[sign < 0]
    at_worst = (figure * scored + worst * cases) / (scored + cases)
    return None if sign * (at_worst - limit) >= -ROUNDING else _hangs_on(cases)


def could_hide_drop(pairs: Pairs, changed: Flags, delta: Delta, tolerance: float) -> str | None:
    """Why not to trust a regression gate's GO. An output that has not `changed` cannot be worse, whatever its score."""
    before, after, earlier, rows = pairs.before, pairs.after, pairs.baseline_rows[changed], pairs.rows[changed]
    sign = after.scale.sign
    worst, best = sorted(sign * end for end in after.scale.bounds)
    was_open, is_open = undecided(before)[earlier], undecided(after)[rows]
    was_scored, is_scored = before.scored[earlier], after.scored[rows]
    was = np.where(was_scored, sign * before.values[earlier], best)
    now = np.where(is_scored, sign * after.values[rows], worst)

    open_ = (is_open | (was_open & is_scored)) & (now < was)
    if cases := int(open_.sum()):
        at_worst = (sign * delta.mean * delta.pairs + (now - was)[open_].sum()) / (delta.pairs + cases)
        if at_worst < -tolerance - ROUNDING:
            return _hangs_on(cases)
    # Where the interval does not bear out the GO, that rests on the outputs being the same.
    lopsided = (was_scored & after.skipped[rows]) | (before.skipped[earlier] & is_scored) | open_
    if lopsided.any() and min(sign * delta.low, sign * delta.high) <= -tolerance:
        return f"{count(int(lopsided.sum()), 'output')} changed, with no score in one of the runs"
    both = was_scored & is_scored
    if after.info.method == "judge" and both.any() and _all_worst(pairs.scored()):
        return "the judge gives every case of both runs the worst score, so no drop could show: read its reasons"
    return None


def _all_worst(pairs: Pairs) -> bool:
    values = np.concatenate([pairs.before.values[pairs.baseline_rows], pairs.after.values[pairs.rows]])
    return pairs.after.scale.worst is not None and bool((values == pairs.after.scale.worst).all())


def _hangs_on(cases: int) -> str:
    return f"it hangs on {count(cases, 'case')} that the judge is unsure of, or could not score"
