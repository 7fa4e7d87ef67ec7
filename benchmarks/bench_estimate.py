"""The CPU time of `estimate` and `agreement` on a million rows, as a multiple of a plain report's on them.

python benchmarks/bench_estimate.py
"""

from __future__ import annotations

import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from timing import publish

import fourfold as ff

ROWS = 1_000_000
Work = Callable[[], object]


def frame(classes: int) -> pd.DataFrame:
    """Three noisy copies of the truth, of which 2,000 rows are known."""
    random = np.random.default_rng(0)
    truth = random.integers(classes, size=ROWS)
    copies = {
        x: np.where(random.random(ROWS) < 0.85, truth, random.integers(classes, size=ROWS)) for x in "abc"
    }
    return pd.DataFrame({"truth": np.where(np.arange(ROWS) < 2000, truth, np.nan), **copies})


def seconds(work: Work) -> float:
    """The least CPU time of five runs, each to the printed text."""
    times = []
    for _ in range(5):
        start = time.process_time()
        str(work())
        times.append(time.process_time() - start)
    return min(times)


def cases(name: str, data: object) -> Iterator[list[str]]:
    pairs: dict[str, tuple[Work, Work]] = {
        "estimate": (
            lambda: ff.estimate("truth", "a", data=data),
            lambda: ff.evaluate("truth", "a", data=data),
        ),
        "estimate with a judge": (
            lambda: ff.estimate("truth", "a", "b", data=data),
            lambda: ff.evaluate("truth", "a", data=data),
        ),
        "agreement of 3 raters": (
            lambda: ff.agreement("a", "b", "c", data=data),
            lambda: ff.evaluate("a", "b", data=data),
        ),
    }
    for work, (ours, plain) in pairs.items():
        own, report = seconds(ours), seconds(plain)
        yield [work, name, f"{own * 1e3:.0f} ms", f"{report * 1e3:.0f} ms", f"{own / report:.1f}"]


def rows() -> Iterator[list[str]]:
    two, five = frame(2), frame(5)
    yield from cases("frame, 2 classes", two)
    yield from cases("frame, 5 classes", five)
    yield from cases("frame, 100 classes", frame(100))
    yield from cases("frame, 1,000 classes", frame(1000))
    with tempfile.TemporaryDirectory() as folder:
        five.astype("Int64").to_csv(path := Path(folder, "rows.csv"), index=False)
        yield from cases("CSV, 5 classes", path)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    found = [row for row in rows() if not print(" | ".join(row), flush=True)]
    if not sys.argv[1:]:
        publish("estimate-method.md", "speed", ("Work", "Source", "CPU time", "Plain report", "Ratio"), found)
