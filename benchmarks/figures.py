import time
from pathlib import Path
from typing import NamedTuple

SHARED = Path(__file__).resolve().parents[2] / "shared"


class Figure(NamedTuple):
    what: str
    ours: float
    unit: str
    against: str  # The baseline, measured in the same run and in the same unit.
    theirs: float
    target: str = ""


def seconds(action, repeats=1):
    """The median wall time of `action()`."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        action()
        times.append(time.perf_counter() - started)
    return sorted(times)[repeats // 2]
