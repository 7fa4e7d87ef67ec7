"""How often intervals cover the truth, on generated designs.

`python benchmarks/sim_intervals.py [SAMPLES [SEED...]]` prints every line. With the published seeds it also writes
the tables of docs/intervals.md.
"""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from designs import PUBLISHED_SEEDS, Design, Random, Scorer, generated, hard
from timing import publish

from fourfold.analysis.intervals.matrix import Estimator
from fourfold.analysis.intervals.scores import ScoreEstimator
from fourfold.metrics.catalogue import find

SAMPLES = 1000
DRAWS = 1000  # a quarter of the usual number, to save time


class Line(NamedTuple):
    """For one design and metric: the share of the samples with no interval, and of the others that it covered."""

    design: Design
    metric: str
    without_interval: float
    covered: float


def measure(design: Design, samples: int, random: Random) -> Iterator[Line]:
    queries, found = [find(name) for name in design.metrics], []
    for _ in range(samples):
        truth, (answers,), mass, cluster = design.sample(random)
        counts = design.counts(truth, answers, mass, cluster)
        estimator = ScoreEstimator(counts.scores, counts) if counts.scores else Estimator(counts, most=DRAWS)
        found.append(estimator.estimates(queries))
    _, lows, highs = np.array(found).T
    for query, true, low, high in zip(queries, design.true_values(queries), lows, highs, strict=True):
        given = ~np.isnan(low)
        yield Line(design, query.name, 1 - given.mean(), ((low <= true) & (true <= high))[given].mean())


def run(designs: Iterable[Design], samples: int, seed: int) -> list[Line]:
    lines = []
    for at, design in enumerate(designs):
        print(f"{design.name}; {design.sampling}", flush=True)
        for line in measure(design, samples, np.random.default_rng([seed, at])):
            print(f"    {line.metric:18} covers {line.covered:6.1%}, no interval {line.without_interval:.1%}")
            lines.append(line)
    return lines


def kind(design: Design) -> str:
    if design.sampling.clusters or design.sampling.weights:
        return "Clusters" if design.sampling.clusters else "Weights"
    if isinstance(design, Scorer):
        return "Scores"
    return "2 to 8 classes" if len(design.shares) <= 8 else "9 to 1,000 classes"


def summary(name: str, lines: Sequence[Line]) -> list[str]:
    missing, covered = np.array([line[2:] for line in lines]).T
    shares = (f"{x:.1%}" for x in (covered.min(), np.median(covered)))
    counts = (str(x.sum()) for x in (covered < 0.92, covered > 0.99))
    return [name, str(len(lines)), *shares, *counts, f"{missing.mean():.1%}"]


def by_design(lines: Sequence[Line]) -> Iterator[list[str]]:
    for design in dict.fromkeys(line.design for line in lines):
        own = (f"{line.metric} {line.covered:.1%}" for line in lines if line.design is design)
        yield [f"{design.name}; {design.sampling}", ", ".join(own)]


def main(samples: int = SAMPLES, *given: int) -> None:
    seeds = given or PUBLISHED_SEEDS
    by_seed = {seed: run(generated(seed), samples, seed) for seed in seeds}
    lines, seed = [line for own in by_seed.values() for line in own], seeds[0]
    kinds = sorted({kind(line.design) for line in lines})
    scorers = (replace(x, metrics=("calibration_error",)) for x in generated(seed) if isinstance(x, Scorer))
    rows = [
        *(summary(x, [line for line in lines if kind(line.design) == x]) for x in kinds),
        summary("All of these", lines),
        *(summary(f"Those of seed {seed}", own) for seed, own in by_seed.items()),
        summary("Calibration error", run(scorers, samples, seed)),
    ]
    print(*rows, sep="\n")
    if seeds == PUBLISHED_SEEDS:
        header = ("Designs", "Lines", "Least", "Median", "Under 92%", "Over 99%", "Samples with no interval")
        publish("intervals.md", "coverage", header, rows, f"{samples:,} samples a line.")
        publish("intervals.md", "designs", ("Design", "Coverage"), by_design(run(hard(), samples, seed)))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
