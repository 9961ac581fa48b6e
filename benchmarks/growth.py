"""Does every metric take linear time? It scores awkward outputs at two sizes, and prints each metric's worst growth.

    python -m benchmarks.growth [METRIC ...]

Eight times the text should cost about eight times the CPU; a quadratic step would show as about 64.
"""

import sys
import time

from gonogo.metrics import METRICS, Metric, build_metric
from gonogo.metrics.judged import Judged
from gonogo.metrics.patient import Patient
from tests.support.building import scores
from tests.support.judges import agreeable
from tests.support.odd_text import PIECES, case_for, output_with, spec_of

SMALL, FACTOR = 10_000, 8
TOO_QUICK_TO_TELL_S = 0.03


def cpu(metric: Metric, piece: str, size: int) -> float:
    output = output_with(piece * (size // len(piece)))
    started = time.process_time()
    scores(metric, output, agreeable, **case_for(metric.key))
    return time.process_time() - started


def main() -> None:
    print(f"{'metric':20}{'growth':>8}  {'on':18}{f'most CPU s for {SMALL * FACTOR:,} characters':>34}")
    for name in sys.argv[1:] or METRICS.names():
        metric = build_metric(spec_of(name))
        waits = isinstance(metric, Patient) and not isinstance(metric, Judged)  # for a model or a sandbox
        if not isinstance(metric, Metric) or (waits and not sys.argv[1:]):
            continue
        cpu(metric, "warm é up. ", 500)
        growths, slowest = [(0.0, "")], 0.0
        for piece in PIECES:
            large = cpu(metric, piece, SMALL * FACTOR)
            slowest = max(slowest, large)
            if large > TOO_QUICK_TO_TELL_S:
                growths.append((large / cpu(metric, piece, SMALL), piece))
        growth, piece = max(growths)
        print(f"{name:20}{f'{growth:.1f}' if growth else '-':>8}  {piece!a:18.18}{slowest:34.3f}", flush=True)


if __name__ == "__main__":
    main()
