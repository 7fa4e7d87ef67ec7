"""How often intervals of averages cover the truth, where every class gets the same number of labels.

python benchmarks/sim_quotas.py               write the table of docs/intervals.md, in about fifteen minutes
python benchmarks/sim_quotas.py 50 SEED       print it from that many samples of other designs
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from designs import Classifier, Random, many_classes
from timing import publish

import fourfold as ff
from fourfold.metrics.catalogue import find

SAMPLES, SEED, DESIGNS = 400, 7411, 24
METRICS = ("macro_f1", "macro_recall", "macro_precision")


def draw(table: Any, quota: int, random: Random) -> tuple[Any, Any, Any]:
    """`quota` items from each row of the table: their rows and columns, and each row's size."""
    sizes = table.sum(1)
    counts = random.multinomial(quota, table / sizes[:, None])
    row, column = (x.repeat(counts[counts > 0]) for x in counts.nonzero())
    return row, column, sizes * 1e9


def weighted_by_class(table: Any, quota: int, random: Random) -> Any:
    truth, pred, sizes = draw(table, quota, random)
    return ff.confusion_matrix(truth, pred, weight=sizes[truth] / quota)


def weighted_by_prediction(table: Any, quota: int, random: Random) -> Any:
    pred, truth, sizes = draw(table.T, quota, random)
    return ff.confusion_matrix(truth, pred, weight=sizes[pred] / quota)


def estimated(table: Any, quota: int, random: Random) -> Any:
    pred, truth, sizes = draw(table.T, quota, random)
    return ff.estimate(ff.confusion_matrix(truth, pred), population=dict(enumerate(sizes)))


WAYS: dict[str, Callable[[Any, int, Random], Any]] = {
    "Each true class, with `weight=`": weighted_by_class,
    "Each predicted class, with `weight=`": weighted_by_prediction,
    "Each predicted class, with `ff.estimate`": estimated,
}


def coverage(design: Classifier, quota: int, way: str, samples: int, random: Random) -> Any:
    results = (WAYS[way](design.table, quota, random) for _ in range(samples))
    low, high = np.array([[result.interval(x) for x in METRICS] for result in results]).T
    true = np.array(design.true_values([find(x) for x in METRICS]))[:, None]
    covered = ((low <= true) & (true <= high)).mean(1)
    print(
        f"{design.name}; {quota} of {way}: {covered.round(2)}, {(high - low).mean(1).round(3)} wide",
        flush=True,
    )
    return covered


def main(samples: int = SAMPLES, seed: int = SEED) -> None:
    random = np.random.default_rng(seed)
    designs = [(many_classes(random), int(random.choice([5, 10, 20, 50]))) for _ in range(DESIGNS)]
    rows = []
    for way in WAYS:
        lines = np.ravel([coverage(*design, way, samples, random) for design in designs])
        shares = (f"{x:.1%}" for x in (lines.min(), np.median(lines)))
        rows.append([way, str(len(lines)), *shares, *(str(x.sum()) for x in (lines < 0.92, lines > 0.99))])
    print(*rows, sep="\n")
    if seed == SEED:
        header = ("5 to 50 labels for", "Lines", "Least", "Median", "Under 92%", "Over 99%")
        publish("intervals.md", "quotas", header, rows, f"{samples:,} samples a line.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
