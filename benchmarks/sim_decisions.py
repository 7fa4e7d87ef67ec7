"""How often chosen thresholds hold on new data, and how often tests raise a false alarm."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from scipy.special import ndtr
from timing import publish

import fourfold as ff

RUNS = int(sys.argv[1]) if sys.argv[1:] else 1000
APART = 2.0  # the classes' scores are normal, this many standard deviations apart
Random = np.random.Generator


def true_value(metric: str, threshold: float, prevalence: float) -> float:
    recall, fpr = ndtr(APART - threshold), ndtr(-threshold)
    precision = prevalence * recall / (prevalence * recall + (1 - prevalence) * fpr)
    return {"recall": recall, "specificity": 1 - fpr, "precision": precision}[metric]


def thresholds() -> Iterator[list[str]]:
    for metric, target, rows, prevalence in (
        ("recall", 0.95, 500, 0.2),
        ("recall", 0.95, 2000, 0.2),
        ("recall", 0.95, 20_000, 0.2),
        ("recall", 0.8, 500, 0.1),
        ("specificity", 0.95, 1000, 0.2),
        ("precision", 0.8, 2000, 0.3),
    ):
        random, values = np.random.default_rng(rows), []
        for _ in range(RUNS):
            truth = random.random(rows) < prevalence
            curves = ff.curves(truth, random.normal(APART * truth))
            usual, ours = (
                curves.best(require=f"{metric} >= {target}", point=point) for point in (True, False)
            )
            values.append(
                [
                    true_value(metric, x.threshold, prevalence) if x.supported else np.nan
                    for x in (usual, ours)
                ]
            )
        usual_values, our_values = (side[np.isfinite(side)] for side in np.array(values).T)
        held = (f"{(side >= target).mean():.1%}" for side in (usual_values, our_values))
        yield [
            f"{metric} >= {target}",
            f"{rows:,}",
            f"{prevalence:.0%}",
            *held,
            f"{our_values.mean():.3f}",
            f"{len(our_values) / RUNS:.0%}",
        ]


def answers(random: Random, truth: Any, k: int, accuracy: Any) -> Any:
    return np.where(
        random.random(len(truth)) < accuracy, truth, (truth + random.integers(1, k, len(truth))) % k
    )


def equal_models(k: int, rows: int, metric: str) -> Callable[[Random], bool]:
    truth = np.arange(rows) % k
    return lambda r: (
        ff.compare(truth, answers(r, truth, k, 0.8), answers(r, truth, k, 0.8), metric=metric).winner
        is not None
    )


def equal_groups(k: int, groups: int, rows: int) -> Callable[[Random], bool]:
    def run(random: Random) -> bool:
        group = random.integers(groups, size=rows)
        truth = random.binomial(k - 1, 0.2 + 0.5 * group / groups)  # each group has its own mix of classes
        report = ff.evaluate(truth, answers(random, truth, k, 0.9 - 0.2 * truth / (k - 1)), by=group)
        return any(finding.code == "group_gap" for finding in report.findings)

    return run


def equal_scores(random: Random) -> bool:
    truth = np.arange(300) % 3 == 0
    signal = random.normal(truth)
    return ff.compare(truth, score=[random.normal(signal), random.normal(signal)]).winner is not None


def noise_passes(random: Random) -> bool:
    return (
        ff.curves(random.random(1000) < 0.49, random.random(1000)).best(require="precision >= 0.5").supported
    )


def false_alarms() -> Iterator[list[str]]:
    for name, run in {
        "Two equal models differ in accuracy (200 rows)": equal_models(2, 200, "accuracy"),
        "... in F1 (200 rows)": equal_models(2, 200, "f1"),
        "... in macro F1 (20 classes of 10 rows)": equal_models(20, 200, "macro_f1"),
        "... in ROC AUC (300 rows)": equal_scores,
        "One of 2 equal groups differs (2 classes, 2,000 rows)": equal_groups(2, 2, 2000),
        "One of 20 equal groups differs (2 classes, 5,000 rows)": equal_groups(2, 20, 5000),
        "One of 4 equal groups differs (4 classes, 2,000 rows)": equal_groups(4, 4, 2000),
        "Random scores reach precision 0.5 at prevalence 0.49 (1,000 rows)": noise_passes,
    }.items():
        random = np.random.default_rng(1)
        yield [name, f"{np.mean([run(random) for _ in range(RUNS)]):.1%}"]


if __name__ == "__main__":
    warnings.simplefilter("ignore", UserWarning)
    header = (
        "Requirement",
        "Rows",
        "Prevalence",
        "Holds, tuned as usual",
        "Holds, Fourfold",
        "Mean true value",
        "Supported",
    )
    publish("scores.md", "thresholds", header, thresholds(), f"{RUNS:,} samples a line.")
    publish("intervals.md", "alarms", ("False claim", "Made in"), false_alarms(), f"{RUNS:,} samples a line.")
