"""Curves, thresholds, multilabel results, timelines and slices on rows that were labelled at uneven rates.

python benchmarks/sim_uneven.py [samples]    with no argument, writes the table in docs/estimate-method.md
"""

from __future__ import annotations

import sys
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from timing import publish

import fourfold as ff

ROWS, SAMPLES = 10_000, 200
HEADER = (
    "Chance of a label",
    "ROC AUC covered",
    "Recall at 0.3 covered",
    "Threshold breaks its promise",
    "Refused",
    "Multilabel recall covered",
    "False change",
    "False slice",
)
POLICIES: dict[str, Callable[[Any], Any]] = {
    "0.15 for every row": lambda score: 0.15,
    "0.9 from a score of 0.5, else 0.08": lambda score: np.where(score >= 0.5, 0.9, 0.08),
    "1 from a score of 0.75, else 0.08": lambda score: np.where(score >= 0.75, 1, 0.08),
    "Rising with the score": lambda score: 0.04 + score**2 / 2,
    "0.8 near a score of 0.5, else 0.08": lambda score: np.where(abs(score - 0.5) < 0.1, 0.8, 0.08),
}


def rows(random: np.random.Generator, *shape: int) -> tuple[Any, Any]:
    truth = random.random(shape) < 0.2
    return truth.astype(int), 1 / (1 + np.exp(-random.normal(2.0 * truth - 1.5)))


def covers(limits: tuple[float, float], value: float) -> bool:
    return limits[0] <= value <= limits[1]


def sample(
    random: np.random.Generator, policy: Callable[[Any], Any], true: ff.Curves, auc: float
) -> list[float]:
    """In the timeline, the first half of the rows is labelled at random. Results that keep no score are labelled by
    the prediction alone, at the same mean rates."""
    truths, scores = rows(random, ROWS, 4)
    truth, score, luck = truths[:, 0], scores[:, 0], random.random(ROWS)
    known, pred = luck < policy(score), (score >= 0.5).astype(int)
    seen = np.where(known, truth, np.nan)
    curves = ff.curves(seen, score)
    try:
        of_scores = [
            covers(curves.interval("roc_auc"), auc),
            covers(curves.at(0.3).interval("recall"), true.at(0.3).recall),
            true.at(curves.best(require="recall >= 0.85").threshold).recall < 0.85,
            False,
        ]
    except ff.InputError:
        of_scores = [np.nan, np.nan, np.nan, True]
    by_flag = luck < np.where(pred, np.mean(policy(score[pred == 1])), np.mean(policy(score[pred == 0])))
    tags = ff.multilabel(np.where(by_flag[:, None], truths, np.nan), scores >= 0.5)
    changing = np.where(np.where(np.arange(ROWS) < ROWS // 2, luck < 0.15, by_flag), truth, np.nan)
    features = {"a": random.random(ROWS), "b": random.integers(8, size=ROWS)}
    return [
        *of_scores,
        covers(tags.interval("recall", 0), true.at(0.5).recall),
        bool(ff.timeline(changing, pred, every=1000, metric="recall").changes),
        bool(ff.slices(np.where(by_flag, truth, np.nan), pred, features, metric="recall")),
    ]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    random, table = np.random.default_rng(11), []
    population = ff.curves(*rows(random, 1_000_000))
    auc = population.metric("roc_auc")
    for name, policy in POLICIES.items():
        found = [
            sample(random, policy, population, auc)
            for _ in range(int(sys.argv[1]) if sys.argv[1:] else SAMPLES)
        ]
        table.append([name, *(f"{rate:.1%}" for rate in np.nanmean(found, 0))])
        print(" | ".join(table[-1]), flush=True)
    if not sys.argv[1:]:
        publish("estimate-method.md", "uneven", HEADER, table)
