"""How often the 95% intervals of `estimate` cover the truth, beside ppi-python and the labels alone.

python benchmarks/sim_estimate.py        write the tables of docs/estimate-method.md, in about five minutes
python benchmarks/sim_estimate.py 100    print them from that many runs of each design, and write nothing
"""

from __future__ import annotations

import sys
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from timing import publish

import fourfold as ff
from fourfold.stats.binomial import wilson

RUNS = 1000
Random = np.random.Generator
JUDGES = {"good": (0.95, 0.85), "useless": (0.7, 0.3), "near perfect": (0.99, 0.99)}


def pass_rates() -> Iterator[tuple[float, str, int, int]]:
    """(true rate, judge, labels, further judged rows)."""
    for rate in (0.5, 0.8, 0.95, 0.98, 0.99):
        for judge, labels, judged in (
            ("good", 50, 10_000),
            ("good", 200, 10_000),
            ("useless", 200, 10_000),
            ("good", 100, 100),
        ):
            yield rate, judge, labels, judged
    yield 0.8, "useless", 50, 10_000
    yield 0.8, "near perfect", 200, 10_000


def pass_rate(rate: float, judge: str, labels: int, judged: int, runs: int) -> list[str]:
    from ppi_py import ppi_mean_ci

    random, (sensitivity, specificity), found = np.random.default_rng(labels), JUDGES[judge], []
    for _ in range(runs):
        truth = (random.random(labels + judged) < rate).astype(float)
        verdict = (random.random(len(truth)) < np.where(truth, sensitivity, 1 - specificity)).astype(float)
        truth[labels:] = np.nan
        with warnings.catch_warnings(action="ignore"):
            theirs = np.ravel(ppi_mean_ci(truth[:labels], verdict[:labels], verdict[labels:], alpha=0.05))
        alone = wilson(truth[:labels].mean(), labels, 0.95)
        found.append([ff.estimate(truth, verdict).interval("prevalence"), theirs, alone])
    low, high = np.array(found, float).T
    covered, width = ((low <= rate) & (rate <= high)).mean(1), np.nanmean(high - low, 1)
    figures = [f"{covered[0]:.1%}", f"{covered[1]:.1%}", *(f"{x:.3f}" for x in width)]
    return [f"{rate:g}", judge, str(labels), f"{judged:,}", *figures]


def noisy(random: Random, truth: Any, classes: int, right: Any) -> Any:
    wrong = (truth + random.integers(1, classes, len(truth))) % classes
    return np.where(random.random(len(truth)) < right, truth, wrong)


Design = Callable[[Random, int], dict[str, Any]]
"""From a number of rows to the arguments of `estimate`, with every truth and each row's `chance` of a label."""


def review_queue(random: Random, rows: int) -> dict[str, Any]:
    truth = (random.random(rows) < 0.1).astype(int)
    pred = noisy(random, truth, 2, np.where(truth, 0.7, 0.97))
    return {"truth": truth, "pred": pred, "chance": np.where(pred, 0.2, 0.02)}


def grouped(groups: int, even: bool) -> Design:
    def design(random: Random, rows: int) -> dict[str, Any]:
        truth, group = (random.random(rows) < 0.3).astype(int), random.integers(groups, size=rows)
        pred = noisy(random, truth, 2, 0.95 - 0.25 * group / groups)
        chance = np.full(rows, 0.02) if even else 0.06 / (1 + group) ** 1.5
        return {"truth": truth, "pred": pred, "by": group, "bins": 0, "chance": chance}

    return design


def judged(classes: int, chance: float, skew: float = 0.5) -> Design:
    def design(random: Random, rows: int) -> dict[str, Any]:
        shares = 1 / np.arange(1, classes + 1) ** skew
        truth, hard = random.choice(classes, rows, p=shares / shares.sum()), random.random(rows) < 0.2
        pred, judge = (noisy(random, truth, classes, np.where(hard, 0.55, x)) for x in (0.88, 0.96))
        return {"truth": truth, "pred": pred, "judge": judge, "chance": np.full(rows, chance)}

    return design


def clustered(random: Random, rows: int) -> dict[str, Any]:
    cluster, units = np.arange(rows) // 10, rows // 10
    truth = (random.random(rows) < random.beta(1, 2, units)[cluster]).astype(int)
    pred = noisy(random, truth, 2, random.beta(4, 1, units)[cluster])
    return {
        "truth": truth,
        "pred": pred,
        "cluster": cluster,
        "chance": (random.random(units) < 0.05)[cluster],
    }


def weighted(random: Random, rows: int) -> dict[str, Any]:
    weight = random.choice([1.0, 5.0], rows)
    truth = (random.random(rows) < 0.3).astype(int)
    pred = noisy(random, truth, 2, np.where(weight > 1, 0.8, 0.95))
    return {"truth": truth, "pred": pred, "weight": weight, "chance": np.where(pred, 0.04, 0.015)}


TWO, MORE = ("accuracy", "recall", "f1"), ("accuracy", "recall[0]", "macro_f1")
DESIGNS: dict[str, tuple[Design, tuple[str, ...]]] = {
    "Flagged rows labelled ten times as often": (review_queue, TWO),
    "4 groups labelled at different rates": (grouped(4, even=False), TWO),
    "50 groups, 200 labels at random": (grouped(50, even=True), TWO),
    "A model and a judge, 50 labels": (judged(2, 0.005), TWO),
    "A model and a judge, 200 labels": (judged(2, 0.02), TWO),
    "5 classes and a judge, 100 labels": (judged(5, 0.01), MORE),
    "30 classes and a judge, 500 labels": (judged(30, 0.05), MORE),
    "50 whole clusters of 10 labelled": (clustered, TWO),
    "Sampling weights of 1 and 5": (weighted, TWO),
}


def masked(random: Random, arguments: dict[str, Any]) -> dict[str, Any]:
    chance = arguments.pop("chance")
    return arguments | {"truth": np.where(random.random(len(chance)) < chance, arguments["truth"], np.nan)}


def other_design(name: str, runs: int) -> list[str]:
    (design, metrics), random = DESIGNS[name], np.random.default_rng(len(name))
    whole = design(random, 2_000_000)
    matrix = ff.confusion_matrix(whole["truth"], whole["pred"], weight=whole.get("weight"))
    truth, found = np.array([matrix.metric(x) for x in metrics])[:, None], []
    for _ in range(runs):
        result = ff.estimate(**masked(random, design(random, 10_000)))
        found.append([*(result.interval(x) for x in metrics), result.naive.interval("accuracy")])
    low, high = np.array(found).T
    covered, width = ((low[:-1] <= truth) & (truth <= high[:-1])).mean(1), (high - low).mean(1)
    return [name, *(f"{x:.1%}" for x in covered), f"{width[0]:.3f}", f"{width[-1]:.3f}"]


def two_models(gain: float, labels: int, runs: int) -> list[str]:
    """The judge copies the second model's answer on a tenth of the rows, so by itself it favours that model."""
    random, found = np.random.default_rng(labels), []
    for _ in range(runs):
        truth = random.integers(2, size=10_000)
        old, new, judge = (noisy(random, truth, 2, x) for x in (0.8, 0.8 + gain, 0.95))
        judge = np.where(random.random(len(truth)) < 0.1, new, judge)
        known = np.where(np.arange(len(truth)) < labels, truth, np.nan)
        ours = ff.compare(known, old, new, judge=judge)
        alone = ff.compare(truth[:labels], old[:labels], new[:labels])
        found.append([ours.interval[0] <= gain <= ours.interval[1], bool(ours.winner), bool(alone.winner)])
    return [f"{gain:g}", str(labels), *(f"{x:.1%}" for x in np.mean(found, 0))]


def main(runs: int, write: bool) -> None:
    tables = {
        "pass rate": (
            (
                "True rate",
                "Judge",
                "Labels",
                "Other rows",
                "Covers",
                "ppi-python covers",
                "Width",
                "ppi-python's",
                "Labels alone",
            ),
            (pass_rate(*design, runs) for design in pass_rates()),
        ),
        "designs": (
            ("10,000 rows", "Accuracy", "Recall", "F1 or macro F1", "Width for accuracy", "Labels alone"),
            (other_design(name, runs // 5) for name in DESIGNS),
        ),
        "two models": (
            ("True gain", "Labels", "Covers", "Names a winner", "Labels alone do"),
            (two_models(gain, labels, runs // 5) for gain in (0, 0.05) for labels in (50, 200)),
        ),
    }
    for name, (header, rows) in tables.items():
        done = [row for row in rows if not print(" | ".join(row), flush=True)]
        if write:
            publish("estimate-method.md", name, header, done)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else RUNS, not sys.argv[1:])
