"""A seeded generator of test sets whose true metrics are known, for judging intervals."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy.special import expit, ndtr, ndtri

from fourfold.analysis.intervals.matrix import Estimator
from fourfold.core.counts import Counts
from fourfold.core.mass import Array, Mass
from fourfold.core.meta import Meta
from fourfold.core.ranking import Ranking
from fourfold.core.scores import Scores
from fourfold.metrics.catalogue import Query
from fourfold.metrics.score_metrics import bin_of

Random = np.random.Generator
PUBLISHED_SEEDS = (6101, 6102, 6103)
"""No method was tuned on their designs. After tuning on what they show, publish others."""


@dataclass(frozen=True)
class Sampling:
    """How rows are drawn. `weights` is by "class", by "prediction" or "unrelated", and `ratio` the heavier one.

    Within clusters the model's noise has this `correlation`, and with `similar_classes` so has the truth.
    """

    rows: int
    fixed: bool = False
    weights: str = ""
    ratio: float = 1.0
    clusters: tuple[int, ...] = ()
    correlation: float = 0.0
    similar_classes: bool = False

    def __str__(self) -> str:
        parts = [f"{self.rows:,} rows" + ", sizes fixed" * self.fixed]
        if self.weights:
            parts.append(
                f"weights by {self.weights}".replace("by unrelated", "unrelated") + f" ({self.ratio:g}x)"
            )
        if self.clusters:
            sizes = f"{min(self.clusters)} to {max(self.clusters)}"
            parts.append(f"{len(self.clusters)} clusters of {sizes}, correlation {self.correlation:g}")
        return ", ".join(parts) + ", in the truth too" * self.similar_classes

    def truth(self, shares: Array, random: Random) -> Array:
        if self.fixed:
            return np.repeat(np.arange(len(shares)), np.rint(shares * self.rows).astype(int))
        places = ndtr(self.noise(random)) if self.similar_classes else random.random(self.rows)
        return shares.cumsum()[:-1].searchsorted(places)

    def noise(self, random: Random) -> Array:
        """A standard normal for each row, correlated within clusters."""
        noise = random.normal(size=self.rows)
        if not self.clusters:
            return noise
        shared = np.repeat(random.normal(size=len(self.clusters)), self.clusters)
        return self.correlation**0.5 * shared + (1 - self.correlation) ** 0.5 * noise

    def keep(self, truth: Array, pred: Array, random: Random) -> tuple[Array, Mass, Array | None]:
        """The rows that were labelled, with their mass and cluster. Class 0, or the answer 0, is subsampled.

        That stratum always gives a row, since without one the sample would not be of the whole population.
        """
        weight = np.where((pred if self.weights == "prediction" else truth) == 0, self.ratio, 1.0)
        if self.weights == "unrelated":
            weight = self.ratio ** random.random(len(truth))
        luck = random.random(len(truth)) * weight
        if (heavy := weight > 1).any():
            luck[np.where(heavy, luck, np.inf).argmin()] = 0
        kept = np.flatnonzero(luck < 1)
        ones, weight = np.ones(len(kept), np.int64), weight[kept]
        cluster = np.repeat(np.arange(len(self.clusters), dtype=np.uint64), self.clusters)
        return (
            kept,
            Mass(ones, weight, weight**2) if self.weights else Mass(ones),
            cluster if self.clusters else None,
        )


@dataclass(frozen=True, eq=False)
class Classifier:
    """Each class's share and recall. An error goes to the next class with chance `local`, else by `attraction`."""

    name: str
    shares: Array
    recalls: Array
    sampling: Sampling
    metrics: tuple[str, ...]
    local: float = 0.0
    attraction: Array | None = field(default=None)

    @cached_property
    def _attraction(self) -> Array:
        weights = np.ones(len(self.shares)) if self.attraction is None else self.attraction
        return weights / weights.sum()

    def answers(self, truth: Array, noise: Array, random: Random) -> Array:
        pred, k = truth.copy(), len(self.shares)
        wrong = np.flatnonzero(noise > ndtri(self.recalls)[truth])
        other = self._attraction.cumsum()[:-1].searchsorted(random.random(len(wrong)))
        nearby = (other == truth[wrong]) | (random.random(len(wrong)) < self.local)
        pred[wrong] = np.where(nearby, (truth[wrong] + 1) % k, other)
        return pred

    def _meta(self) -> Meta:
        return Meta(tuple(range(len(self.shares))), len(self.shares) - 1)

    @cached_property
    def table(self) -> Array:
        """Each cell's share of the population, with the truth in rows."""
        same = np.eye(len(self.shares))
        errors = (1 - self.local) * self._attraction * (1 - same)
        errors += np.roll(same, 1, axis=1) * (1 - errors.sum(1, keepdims=True))
        return self.shares[:, None] * (same * self.recalls + errors * (1 - self.recalls[:, None]))

    def true_values(self, queries: list[Query]) -> list[float]:
        truth, pred = self.table.nonzero()
        whole = Estimator(Counts(truth, pred, Mass(self.table[truth, pred]), self._meta()))
        return [whole.value(query) for query in queries]

    def sample(self, random: Random, models: int = 1) -> tuple[Array, list[Array], Mass, Array | None]:
        """The truth and the answers of equally good models, whose errors are correlated."""
        truth = self.sampling.truth(self.shares, random)
        preds = [self.answers(truth, x, random) for x in _related(self.sampling, models, random)]
        kept, mass, cluster = self.sampling.keep(truth, preds[0], random)
        return truth[kept], [pred[kept] for pred in preds], mass, cluster

    def counts(self, truth: Array, pred: Array, mass: Mass, cluster: Array | None) -> Counts:
        return Counts.of_codes(truth, pred, mass, self._meta(), cluster)


@dataclass(frozen=True, eq=False)
class Scorer:
    """Negatives' scores are standard normal, and positives' have this `mean` and `spread`, before a logistic link."""

    name: str
    prevalence: float
    mean: float
    spread: float
    sampling: Sampling
    metrics: tuple[str, ...]
    sharpness: float = 1.0
    cut: float = 2.0

    def _probability(self, score: Array) -> Array:
        """Calibrated where the spread and the `sharpness` are both 1."""
        odds = np.log(self.prevalence / (1 - self.prevalence)) + self.mean * (score - self.mean / 2)
        return expit(np.clip(self.sharpness * odds / self.spread, -30, 30) + 1e-3 * score)

    def true_values(self, queries: list[Query]) -> list[float]:
        z = np.linspace(-7, 7, 20_001)
        density, positives = np.exp(-z * z / 2) / np.exp(-z * z / 2).sum(), self.mean + self.spread * z
        found, flagged = self.prevalence * ndtr(-z), (1 - self.prevalence) * ndtr(-positives)
        given = np.append(self._probability(positives), 1 - self._probability(z))
        both = np.append(self.prevalence * density, (1 - self.prevalence) * density)
        happened = np.repeat([1, 0], len(z))
        stated = np.where(happened, given, 1 - given)
        values = {
            "calibration_error": abs(np.bincount(bin_of(stated), both * (happened - stated))).sum(),
            "roc_auc": ndtr(self.mean / np.hypot(1, self.spread)),
            "average_precision": density @ (found / (found + flagged)),
            "log_loss": -both @ np.log(given),
            "brier": both @ (1 - given) ** 2,
        }
        return [float(values[query.name]) for query in queries]

    def sample(self, random: Random, models: int = 1) -> tuple[Array, list[Array], Mass, Array | None]:
        truth = self.sampling.truth(np.array([1 - self.prevalence, self.prevalence]), random)
        scores = [
            np.where(truth, self.mean - self.spread * x, x) for x in _related(self.sampling, models, random)
        ]
        kept, mass, cluster = self.sampling.keep(truth, scores[0] > self.cut, random)
        return truth[kept], [self._probability(score[kept]) for score in scores], mass, cluster

    def counts(self, truth: Array, score: Array, mass: Mass, cluster: Array | None) -> Counts:
        ranking = Ranking.of(score, truth == 1, mass, {} if cluster is None else {"cluster": cluster})
        cells = np.arange(2)
        return Counts(cells, cells, mass.sum_by(truth, 2), Meta((0, 1), 1), scores=Scores({1: ranking}))


Design = Classifier | Scorer


def _related(sampling: Sampling, models: int, random: Random) -> list[Array]:
    shared = sampling.noise(random)
    return [shared] if models == 1 else [0.8 * shared + 0.6 * sampling.noise(random) for _ in range(models)]


BINARY = ("accuracy", "recall", "precision", "f1", "balanced_accuracy", "mcc", "kappa", "lr_plus")
MANY = ("accuracy", "macro_f1", "macro_precision", "macro_jaccard", "balanced_accuracy", "weighted_f1", "mcc")
SCORED = ("roc_auc", "average_precision", "log_loss", "brier")


def _log_uniform(random: Random, low: float, high: float) -> float:
    return float(np.exp(random.uniform(np.log(low), np.log(high))))


def _sampling(random: Random, rows: int, kind: str) -> Sampling:
    """`rows` is the size before any subsampling."""
    if kind == "clusters":
        sizes = np.exp(
            random.normal(size=round(_log_uniform(random, 12, 200))) * random.choice([0, 0.6, 1.2])
        )
        clusters = tuple(np.ceil(sizes / sizes.sum() * max(rows, 4 * len(sizes))).astype(int).tolist())
        correlation, similar = float(random.choice([0.05, 0.2, 0.5])), bool(random.random() < 0.3)
        return Sampling(sum(clusters), clusters=clusters, correlation=correlation, similar_classes=similar)
    if kind in ("fixed", "random"):
        return Sampling(rows, kind == "fixed")
    ratio = round(_log_uniform(random, 3, 50))
    return Sampling(rows * (ratio if kind == "unrelated" else 4) // 2, weights=kind, ratio=ratio)


def _classifier(random: Random, k: int, kind: str) -> Classifier:
    shape = random.choice(["even", "uneven", "long-tailed"])
    sizes = {
        "even": np.ones(k),
        "uneven": np.sort(random.uniform(1, 10, k))[::-1],
        "long-tailed": 1
        / np.arange(1, k + 1) ** (random.uniform(3, 6) if k == 2 else random.uniform(0.6, 1.2)),
    }[shape]
    sizes *= min(_log_uniform(random, 1.5 if k > 8 else 10, 300) / sizes[-1], 20_000 / sizes.sum())
    sizes = np.maximum(np.rint(sizes), 1)
    sampling, accuracy = _sampling(random, int(sizes.sum()), kind), 1 - _log_uniform(random, 0.03, 0.45)
    # Classes differ in recall, and rare ones are found less often.
    rarity = np.log(sizes.mean() / sizes) * random.uniform(0, 0.2)
    recalls = ndtr(ndtri(accuracy) + random.normal(size=k) * random.uniform(0, 0.5) - rarity)
    attraction = sizes ** random.uniform(0, 1) * random.gamma(4, size=k)
    name = f"{k:,} {shape} classes, accuracy {recalls @ sizes / sizes.sum():.2f}"
    metrics = random.choice(BINARY if k == 2 else MANY, 4, replace=False)
    return Classifier(
        name, sizes / sizes.sum(), recalls, sampling, tuple(metrics), random.uniform(0, 0.8), attraction
    )


def _scorer(random: Random, kind: str) -> Scorer:
    positives, prevalence = round(_log_uniform(random, 12, 400)), _log_uniform(random, 0.02, 0.5)
    rows, auc = round(positives / prevalence), 1 - _log_uniform(random, 0.02, 0.35)
    spread, sharpness = random.choice([0.5, 1, 1, 2.5]), random.choice([1, 1, 3])
    name = f"AUC {auc:.2f}, prevalence {positives / rows:.0%}, spread {spread:g}x, sharpness {sharpness}"
    mean = ndtri(auc) * np.hypot(1, spread)
    return Scorer(
        name,
        positives / rows,
        mean,
        spread,
        _sampling(random, rows, kind),
        tuple(random.permutation(SCORED)),
        sharpness,
        1.5,
    )


def generated(seed: int) -> Iterator[Design]:
    """Two-class, few-class and many-class matrices, and scores, under each way of sampling."""
    random = np.random.default_rng(seed)
    for kind in (
        "random",
        "random",
        "fixed",
        "fixed",
        "prediction",
        "class",
        "unrelated",
        "clusters",
        "clusters",
    ):
        yield from (_classifier(random, 2, kind) for _ in range(2))
        for low, high in ((3, 8), (9, 100), (100, 1000))[
            : 3 if kind in ("random", "fixed", "clusters") else 2
        ]:
            yield _classifier(random, round(_log_uniform(random, low, high)), kind)
        yield from (_scorer(random, kind) for _ in range(2))


def many_classes(random: Random) -> Classifier:
    return _classifier(random, round(_log_uniform(random, 6, 300)), "random")


def hard() -> Iterator[Design]:
    """Designs on which usual methods fail."""
    screening = Sampling(10_000, weights="prediction", ratio=50)
    yield Classifier(
        "Recall 0.69 at prevalence 2%",
        np.array([0.98, 0.02]),
        np.array([0.933, 0.69]),
        screening,
        ("recall", "mcc"),
    )
    yield Scorer("AUC 0.92 at prevalence 2%", 0.02, 2.0, 1.0, screening, SCORED[:2], cut=1.5)
    even, averages = np.full(1000, 0.001), MANY[1:4]
    for size in (50, 10, 5):
        yield Classifier(
            "1,000 even classes", even, np.full(1000, 0.75), Sampling(1000 * size, True), averages
        )
    sizes = np.resize(np.arange(5, 51), 1000)
    sampling = Sampling(int(sizes.sum()), True)
    yield Classifier("1,000 classes of 5 to 50", sizes / sizes.sum(), np.full(1000, 0.75), sampling, averages)
    zipf = 1 / np.arange(1, 301)
    yield Classifier("300 Zipf classes", zipf / zipf.sum(), np.full(300, 0.75), Sampling(3000), averages)
    yield Classifier(
        "200 even classes", np.full(200, 0.005), np.full(200, 0.75), Sampling(1000, True), averages
    )
    for positives in (15, 40):
        yield Scorer(
            f"{positives} positives, spread 2.5x", positives / 400, 3.4, 2.5, Sampling(400, True), SCORED[:1]
        )
    yield Scorer("10 positives", 0.005, 2.5, 1.0, Sampling(2000, True), SCORED[:2])
    yield Scorer("Overconfident", 0.5, 2.5, 1.0, Sampling(100), SCORED[2:], sharpness=4)
    uneven = Sampling(600, clusters=(100,) * 4 + (5,) * 40, correlation=0.3)
    yield Scorer("AUC 0.80", 0.4, 1.2, 1.0, uneven, SCORED[:1])
    yield Classifier("Accuracy 0.9", np.full(2, 0.5), np.full(2, 0.9), uneven, ("accuracy", "mcc"))
