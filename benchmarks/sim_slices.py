"""How often `slices` raises a false alarm, finds a planted slice, and covers that slice's true value.

python benchmarks/sim_slices.py [RUNS] [alarms] [power]    rewrites those tables of docs/slices-method.md
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from timing import publish

import fourfold as ff

Random = np.random.Generator
BASE_RATE, SHARE = 0.1, 0.02
SHAPES = ("two cuts", "a category and a cut", "a range and a cut")


def table(rows: int, random: Random, columns: int = 20) -> pd.DataFrame:
    """Correlated columns: normal, skewed and whole numbers, then a quarter of categories of 2 to 20 values."""
    latent = (random.normal(size=(columns, rows)) + random.normal(size=rows)) / 2**0.5
    numbers = columns * 3 // 4
    forms = (lambda x: x, lambda x: np.exp(x) * 40, lambda x: (x * 30 + 200).round())
    frame = {f"x{at}": forms[at % 3](latent[at]) for at in range(numbers)}
    for at, values in enumerate(latent[numbers:]):
        levels = (2, 3, 5, 8, 20)[at % 5]
        edges = np.quantile(values, np.arange(1, levels) / levels)
        frame[f"c{at}"] = np.array([f"level {x}" for x in range(levels)], object)[edges.searchsorted(values)]
    return pd.DataFrame(frame)


def planted(frame: pd.DataFrame, random: Random, shape: str) -> np.ndarray:
    """2% of the rows, by two conditions whose columns and cuts are drawn at random."""
    first, second = (
        frame[name].to_numpy() for name in random.choice(frame.filter(like="x").columns, 2, False)
    )
    if shape == "two cuts":
        first = first * random.choice([-1, 1])
        outer = first <= np.quantile(first, np.exp(random.uniform(np.log(1.2 * SHARE), np.log(0.8))))
    elif shape == "a category and a cut":
        outer = (frame[random.choice(frame.filter(like="c").columns)] == "level 1").to_numpy()
    else:
        start = random.uniform(0.05, 0.7)
        low, high = np.quantile(first, [start, start + random.uniform(0.1, 0.25)])
        outer = (first >= low) & (first < high)
    second = second * random.choice([-1, 1])
    return outer & (second <= np.quantile(second[outer], SHARE / outer.mean()))


def errors_at(weak: np.ndarray, lift: float) -> np.ndarray:
    return np.where(weak, lift * BASE_RATE, BASE_RATE)


def predictions(wrong: np.ndarray, random: Random) -> tuple[np.ndarray, np.ndarray]:
    truth = random.integers(2, size=len(wrong))
    return truth, truth ^ wrong


def overlap(first: np.ndarray, second: np.ndarray) -> float:
    return (first & second).sum() / (first | second).sum()


def noise_designs(random: Random) -> dict[str, Callable[[], dict[str, Any]]]:
    """Arguments for `slices` in which no slice is weak."""
    rows, size = 4000, 20
    frame, small, log = table(rows, random), table(200, random, 8), table(12_000, random, 8)
    cluster = np.arange(rows) // size
    by_cluster = frame.assign(**{name: frame[name].to_numpy()[cluster] for name in frame.columns[::2]})

    def run(rate: Any = BASE_RATE, features: pd.DataFrame = frame, **options: Any) -> dict[str, Any]:
        truth, pred = predictions(random.random(len(features)) < rate, random)
        return {"truth": truth, "pred": pred, "features": features, **options}

    def oversampled() -> dict[str, Any]:
        given = run(0.5)
        return given | {"weight": np.where(given["truth"] == given["pred"], 9.0, 1.0)}

    def clustered(rates: np.ndarray) -> dict[str, Any]:
        return run(rates[cluster], by_cluster, cluster=cluster)

    def two_models(worse: float) -> dict[str, Any]:
        given = run()
        changed = random.random(rows) < np.where(given["pred"] == given["truth"], 0.05 + worse, 0.45)
        return given | {"baseline": given["pred"], "pred": given["pred"] ^ changed}

    def review_queue(models: int) -> dict[str, Any]:
        """All flagged rows are labelled, and the others at a rate that rises along a column."""
        truth = random.random(len(log)) < 0.15
        pred, old = (truth ^ (random.random(len(log)) < 0.12) for _ in range(2))
        chance = np.where(pred, 1, 0.02 + 0.3 * log["x1"].rank(pct=True).to_numpy() ** 2)
        kept = random.random(len(log)) < chance
        given = {"truth": truth[kept], "pred": pred[kept], "features": log[kept], "weight": 1 / chance[kept]}
        return given | ({"baseline": old[kept]} if models == 2 else {})

    return {
        "4,000 rows, 20 columns": run,
        "200 rows, 8 columns": lambda: run(0.2, small),
        "three conditions": lambda: run(depth=3),
        "recall, 2% of errors": lambda: run(0.02, metric="recall"),
        "log-normal weights": lambda: run(weight=random.lognormal(0, 1, rows)),
        "errors oversampled 9 times, and weighted back": oversampled,
        "weights by prediction, which vary along a column": lambda: review_queue(1),
        "the same, with two models": lambda: review_queue(2),
        "clusters of 20 with varied error rates": lambda: clustered(random.beta(0.9, 8.1, rows // size)),
        "clusters of 20, 4% of them nearly all wrong": lambda: clustered(
            np.where(random.random(rows // size) < 0.04, 0.9, 0.07)
        ),
        "two models, equally good": lambda: two_models(0),
        "two models, one worse everywhere": lambda: two_models(0.03),
    }


def alarms(runs: int) -> Iterator[list[str]]:
    for name, design in noise_designs(np.random.default_rng(11)).items():
        yield [name, f"{np.mean([bool(ff.slices(**design())) for _ in range(runs)]):.1%}"]


def power(runs: int) -> Iterator[list[str]]:
    for rows, lifts in ((2000, (3, 5, 8)), (20_000, (2, 3, 5)), (100_000, (1.5, 2, 3))):
        random = np.random.default_rng(rows)
        frame = table(rows, random)
        for lift in lifts:
            overlaps, covered = [], []
            for run in range(runs):
                weak = planted(frame, random, SHAPES[run % len(SHAPES)])
                rate = errors_at(weak, lift)
                if found := ff.slices(*predictions(random.random(rows) < rate, random), features=frame):
                    mask, (low, high) = found[0].mask(frame), found[0].interval
                    overlaps.append(overlap(mask, weak))
                    covered.append(low <= 1 - rate[mask].mean() <= high)
            close = sum(share >= 0.7 for share in overlaps)
            coverage = f"{sum(covered)} of {len(covered)}"
            yield [
                f"{rows:,}",
                f"{lift * BASE_RATE:.0%}",
                f"{len(overlaps) / runs:.0%}",
                f"{close / runs:.0%}",
                coverage,
            ]


if __name__ == "__main__":
    RUNS = int(sys.argv[1]) if sys.argv[1:] else 500
    TABLES = {
        "alarms": (("No slice is weak", "Runs that report one"), alarms),
        "power": (
            ("Rows", "Error rate in the slice", "Reported", "First, with overlap ≥ 0.7", "Interval covers"),
            power,
        ),
    }
    for table_name in sys.argv[2:] or TABLES:
        header, lines = TABLES[table_name]
        publish("slices-method.md", table_name, header, lines(RUNS), f"{RUNS:,} runs a row.")
