"""How often gates, chosen thresholds and comparisons claim what is false, and whether plans have their power.

The designs come from designs.py. Every false claim is counted where it is likeliest: with the truth at the bar.
"""

from __future__ import annotations

import argparse
import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from designs import PUBLISHED_SEEDS, Classifier, Design, Random, Sampling, Scorer, generated, hard
from scipy.special import ndtr
from timing import publish

import fourfold as ff
from fourfold.metrics.catalogue import find

MOST_FALSE = 0.06
CONFIRMING = 4000
"""The worst of many lines is partly luck, so one that is over the limit is measured again on this many new samples."""


class Line(NamedTuple):
    """A kind of claim, a design with its metric, and the share of the runs in which the claim was made falsely."""

    claim: str
    design: str
    rate: float
    remeasured: bool


def designs(seed: int) -> list[Design]:
    return [*generated(seed), *hard()]


def rows_of(design: Design, random: Random, models: int = 1) -> tuple[Any, list[Any], dict[str, Any]]:
    """A sample as a user would pass it: the truth, each model's answers or scores, and the options."""
    truth, answers, mass, cluster = design.sample(random, models)
    classes = 2 if isinstance(design, Scorer) else len(design.shares)
    options = {"weight": mass.weight, "cluster": cluster, "labels": range(classes), "positive": classes - 1}
    return truth, answers, options


Claims = Callable[[Random], dict[tuple[str, str], bool]]
"""Draws a sample, and says for each claim and metric whether it was made falsely."""


def tally(design: Design, runs: int, claims: Claims) -> Iterator[Line]:
    random = np.random.default_rng(design.sampling.rows)

    def rates(runs: int) -> dict[tuple[str, str], float]:
        made = [claims(random) for _ in range(runs)]
        return {key: float(np.mean([x[key] for x in made])) for key in made[0]}

    first = rates(runs)
    again = max(first.values()) > MOST_FALSE
    for (claim, metric), rate in (rates(CONFIRMING) if again else first).items():
        line = Line(claim, f"{design.name}; {design.sampling}; {metric}", rate, again)
        print(f"{rate:6.1%}  {claim}: {line.design}" + " (measured again)" * again, flush=True)
        yield line


def gates(seed: int, runs: int) -> Iterator[Line]:
    """The bar is the true value, so that a pass and a fail are both false."""
    for design in designs(seed):
        queries = [find(name) for name in design.metrics]
        for query, value in zip(queries[:2], design.true_values(queries), strict=False):
            rule = f"{query.name} {'<' if query.metric.better == 'lower' else '>'} {value:.12f}"

            def claims(random: Random, design: Any = design, rule: str = rule) -> dict[tuple[str, str], bool]:
                truth, (answers,), mass, cluster = design.sample(random)
                matrix = ff.ConfusionMatrix(design.counts(truth, answers, mass, cluster))
                (outcome,) = ff.check(matrix, rule).gate.outcomes
                return {
                    (f"A gate {verb}", outcome.requirement.metric): outcome.status == status
                    for verb, status in (("passes", "pass"), ("fails", "fail"))
                }

            yield from tally(design, runs, claims)


def comparisons(seed: int, runs: int) -> Iterator[Line]:
    """The models are equal, so that a winner is false, and so is a pass of "better than the baseline"."""
    for design in designs(seed):
        query = find(design.metrics[0])
        rule = f"{query.name} {'<' if query.metric.better == 'lower' else '>'} baseline"

        def claims(random: Random, design: Design = design, rule: str = rule) -> dict[tuple[str, str], bool]:
            truth, answers, options = rows_of(design, random, 2)
            metric = design.metrics[0]
            found = ff.compare(truth, *answers, metric=metric, **options)
            (outcome,) = ff.check(found, rule).gate.outcomes
            differ = not np.array_equal(*answers)
            return {
                ("A comparison names a winner", metric): found.winner is not None,
                ("A paired gate passes", metric): outcome.status == "pass",
                ("A paired gate fails", metric): outcome.status == "fail" and differ,
            }

        yield from tally(design, runs, claims)


def at_threshold(design: Scorer, metric: str, score: float) -> float:
    """The metric's true value at a threshold on the design's normal scale."""
    recall, fpr = ndtr((design.mean - score) / design.spread), ndtr(-score)
    found, flagged = design.prevalence * recall, design.prevalence * recall + (1 - design.prevalence) * fpr
    values = {"recall": recall, "specificity": 1 - fpr, "precision": found / max(flagged, 1e-300)}
    return float(2 * found / (flagged + design.prevalence) if metric == "f1" else values[metric])


def normal_scores(design: Scorer, random: Random) -> ff.Curves:
    sampling = design.sampling
    truth, noise = (
        sampling.truth(np.array([1 - design.prevalence, design.prevalence]), random),
        sampling.noise(random),
    )
    scores = np.where(truth, design.mean - design.spread * noise, noise)
    kept, mass, cluster = sampling.keep(truth, scores > design.cut, random)
    if np.ptp(truth[kept]) == 0:  # which has no curve
        return normal_scores(design, random)
    return ff.curves(truth[kept], scores[kept], weight=mass.weight, cluster=cluster)


def thresholds(seed: int, runs: int) -> Iterator[Line]:
    """A promise is broken where `best` says that a threshold is supported, and its true value misses the bar."""
    for design in (x for x in designs(seed) if isinstance(x, Scorer)):
        best_f1 = max(at_threshold(design, "f1", score) for score in np.linspace(-2, 8, 200))
        bars = {"recall": 0.8, "specificity": 0.9, "precision": 0.5, "f1": round(0.8 * best_f1, 3)}

        def claims(random: Random, design: Any = design, bars: Any = bars) -> dict[tuple[str, str], bool]:
            curves = normal_scores(design, random)
            chosen = {metric: curves.best(require=f"{metric} >= {bar}") for metric, bar in bars.items()}
            return {
                ("A threshold's promise is broken", metric): x.supported
                and at_threshold(design, metric, x.threshold) < bars[metric]
                for metric, x in chosen.items()
            }

        yield from tally(design, runs, claims)


def summary(lines: Sequence[Line]) -> Iterator[list[str]]:
    for claim in dict.fromkeys(line.claim for line in lines):
        rates, again = np.array([line[2:] for line in lines if line.claim == claim]).T
        figures = (
            f"{again.sum():.0f}",
            f"{rates.mean():.1%}",
            f"{rates.max():.1%}",
            (rates > MOST_FALSE).sum(),
        )
        yield [claim, str(len(rates)), *map(str, figures)]


def usual(runs: int) -> Iterator[list[str]]:
    """Thresholds tuned to meet a requirement on the sample, beside those of `best`."""
    for metric, target, rows, prevalence in (
        ("recall", 0.95, 500, 0.2),
        ("recall", 0.95, 2000, 0.2),
        ("recall", 0.95, 20_000, 0.2),
        ("recall", 0.8, 500, 0.1),
        ("specificity", 0.95, 1000, 0.2),
        ("precision", 0.8, 2000, 0.3),
    ):
        design, random = Scorer("", prevalence, 2.0, 1.0, Sampling(rows), ()), np.random.default_rng(rows)
        values: list[list[float]] = [[], []]
        for _ in range(runs):
            curves = normal_scores(design, random)
            for own, point in zip(values, (True, False), strict=True):
                chosen = curves.best(require=f"{metric} >= {target}", point=point)
                own += [at_threshold(design, metric, chosen.threshold)] * chosen.supported
        held = (f"{np.mean(np.array(own) >= target):.1%}" for own in values)
        ours = f"{np.mean(values[1]):.3f}", f"{len(values[1]) / runs:.0%}"
        yield [f"{metric} >= {target}", f"{rows:,}", f"{prevalence:.0%}", *held, *ours]


def equal_groups(k: int, groups: int, rows: int) -> Callable[[Random], bool]:
    model = Classifier("", np.full(k, 1 / k), np.linspace(0.9, 0.7, k), Sampling(rows), ())

    def run(random: Random) -> bool:
        group = random.integers(groups, size=rows)
        truth = random.binomial(k - 1, 0.2 + 0.5 * group / groups)  # each group has its own mix of classes
        report = ff.evaluate(truth, model.answers(truth, random.normal(size=rows), random), by=group)
        return any(finding.code == "group_gap" for finding in report.findings)

    return run


def group_at_the_bar(random: Random) -> bool:
    right = random.random(4000) < 0.8
    report = ff.evaluate(np.ones(4000, int), right.astype(int), by=np.arange(4000) % 20)
    return bool(ff.check(report, "recall >= 0.8").failing_groups)


def noise_passes(random: Random) -> bool:
    return (
        ff.curves(random.random(1000) < 0.49, random.random(1000)).best(require="precision >= 0.5").supported
    )


def alarms(runs: int) -> Iterator[list[str]]:
    for name, run in {
        "One of 2 equal groups differs (2 classes, 2,000 rows)": equal_groups(2, 2, 2000),
        "One of 20 equal groups differs (2 classes, 5,000 rows)": equal_groups(2, 20, 5000),
        "One of 4 equal groups differs (4 classes, 2,000 rows)": equal_groups(4, 4, 2000),
        "One of 20 groups at the bar clearly fails a gate (4,000 rows)": group_at_the_bar,
        "Random scores reach precision 0.5 at prevalence 0.49 (1,000 rows)": noise_passes,
    }.items():
        random = np.random.default_rng(1)
        yield [name, f"{np.mean([run(random) for _ in range(runs)]):.1%}"]


def two_models(random: Random, rows: int, first: float, second: float, differ: float) -> ff.Comparison:
    fixed, broken = (differ + second - first) / 2, (differ - second + first) / 2
    counts = random.multinomial(rows, [first - broken, broken, fixed, 1 - first - fixed])
    return ff.compare([1] * 4, [1, 1, 0, 0], [1, 0, 1, 0], count=counts)


def power(runs: int) -> Iterator[list[str]]:
    """Studies of the size that `plan` gives for 80% power, and the share of them that show what is true."""
    expected = {"recall": 0.9, "specificity": 0.95}

    def gate(rule: str) -> Callable[[Random, int], bool]:
        def run(random: Random, rows: int) -> bool:
            tp, fn, fp, tn = random.multinomial(rows, [0.18, 0.02, 0.04, 0.76]).tolist()
            return bool(ff.check(ff.ConfusionMatrix(tp=tp, fn=fn, fp=fp, tn=tn), rule))

        return run

    def auc(random: Random, rows: int) -> bool:
        curves = normal_scores(Scorer("", 0.2, 1.4657, 1.0, Sampling(rows), ()), random)
        return bool(ff.check(curves, "roc_auc >= 0.8"))

    margin = "accuracy >= baseline - 0.01"
    rules = (
        "recall >= 0.8",
        "precision >= 0.7",
        "f1 >= 0.8",
        "mcc >= 0.7",
        "mcc >= 0.78",
        "balanced_accuracy >= 0.88",
    )
    studies: list[tuple[str, str, Any, Any]] = [
        *(
            (x, "recall 0.9, specificity 0.95", ff.plan(x, expected=expected, prevalence=0.2).rows, gate(x))
            for x in rules
        ),
        ("roc_auc >= 0.8", "0.85", ff.plan("roc_auc >= 0.8", expected=0.85, prevalence=0.2).rows, auc),
        (
            "accuracy differs",
            "0.90 and 0.92, differing on 6%",
            ff.plan("accuracy", expected=(0.9, 0.92), disagreement=0.06).rows,
            lambda random, rows: two_models(random, rows, 0.9, 0.92, 0.06).winner == "B",
        ),
        (
            margin,
            "both 0.90, differing on 3%",
            ff.plan(margin, expected=(0.9, 0.9), disagreement=0.03).rows,
            lambda random, rows: bool(ff.check(two_models(random, rows, 0.9, 0.9, 0.03), margin)),
        ),
    ]
    for name, truth, rows, run in studies:
        random = np.random.default_rng(rows)
        yield [f"`{name}`", truth, f"{rows:,}", f"{np.mean([run(random, rows) for _ in range(runs)]):.0%}"]


def main() -> None:
    claims = {"gates": gates, "comparisons": comparisons, "thresholds": thresholds}
    tables = {
        "usual": (
            "scores.md",
            "thresholds",
            "Requirement|Rows|Prevalence|Holds, tuned as usual|Holds, Fourfold|Mean true value|Supported",
            usual,
        ),
        "alarms": ("decision-rates.md", "alarms", "False claim|Made in", alarms),
        "power": ("decision-rates.md", "power", "To show|True value|Planned rows|Shown in", power),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=[*claims, *tables], help=" ".join([*claims, *tables]))
    parser.add_argument("--runs", type=int, default=400)
    parser.add_argument("--seed", type=int, default=PUBLISHED_SEEDS[1])
    parser.add_argument("--publish", action="store_true", help="write the tables into docs/")
    options = parser.parse_args()
    warnings.simplefilter("ignore", UserWarning)
    for part in options.parts:
        caption = f"{options.runs:,} samples a line."
        if part in claims:
            lines = list(claims[part](options.seed, options.runs))
            page, name, rows = "decision-rates.md", part, list(summary(lines))
            header, caption = (
                "False claim|Lines|Measured again|Mean|Worst|Over 6%",
                f"Seed {options.seed}; {caption}",
            )
        else:
            page, name, header, table = tables[part]
            rows = list(table(options.runs))
        print(*map("  ".join, rows), sep="\n")
        if options.publish:
            publish(page, name, header.split("|"), rows, caption)


if __name__ == "__main__":
    main()
