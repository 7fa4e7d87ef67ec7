"""The figures of a panel of raters: coefficients, pairs, classes and raters, with their intervals."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ...core.counts import Counts
from ...core.errors import InputError, listing, quote, suggestion
from ...core.mass import Array, Mass, collapse
from ...core.meta import Meta
from ...metrics.catalogue import find
from ...metrics.cells import Cells
from ...metrics.compute import evaluate
from ...metrics.names import fold
from ...stats.sampling import draws_for
from ..intervals.estimator import UNDEFINED, Estimate
from ..intervals.matrix import Estimator
from . import sources
from .coefficients import COEFFICIENTS, ItemSums
from .limits import limits
from .ratings import Ratings

PAIRED_RATERS = 10
"""Pairs are listed among this many raters, those with the most items. Any other pair can be asked for."""

_ALIASES = {
    "agreement": "raw_agreement percent_agreement observed_agreement",
    "fleiss_kappa": "fleiss",
    "krippendorff_alpha": "alpha nominal_alpha krippendorffs_alpha",
    "gwet_ac1": "ac1 gwets_ac1",
    "cohen_kappa": "kappa cohens_kappa",
}
_NAMES = {
    fold(x): name for name in (*COEFFICIENTS, *_ALIASES) for x in (name, *_ALIASES.get(name, "").split())
}
_KAPPA, _ACCURACY = find("kappa"), find("accuracy")
Part = TypeVar("Part")


class Pair(NamedTuple):
    """Two raters on the items that both rated. The first has the rows of `counts`."""

    first: int
    second: int
    counts: Counts
    agreement: Estimate
    kappa: Estimate


@dataclass(frozen=True, eq=False)
class Panel:
    """Ratings with their raters' names. `values` are the classes as numbers, where they are numbers."""

    ratings: Ratings
    raters: tuple[str, ...]
    meta: Meta
    values: Array | None = None

    @cached_property
    def sums(self) -> ItemSums:
        k, (votes, times) = self.ratings.k, self.ratings.distinct
        values = np.full(k, np.nan) if self.values is None else self.values
        return ItemSums(k, votes, times.astype(float), values)

    @property
    def _ranked(self) -> bool:
        return self.ratings.k <= 2 or (self.meta.ordered and len(self.meta.listed) == self.ratings.k)

    def coefficient(self, name: str) -> str:
        """The usual name of a coefficient, which is refused if these ratings cannot have it."""
        found = _NAMES.get(fold(name)) if isinstance(name, str) else None
        labels = listing(self.meta.labels)
        if found is None:
            known = [*COEFFICIENTS, "cohen_kappa"]
            raise InputError(
                f"There is no coefficient {quote(name)}.{suggestion(str(name), known)} "
                f"They are {listing(known, 8)}."
            )
        if found == "cohen_kappa" and len(self.raters) != 2:
            raise InputError(
                "Cohen's kappa is for two raters. Use .kappa(first, second), or ask for 'fleiss_kappa'."
            )
        if found == "ordinal_alpha" and not self._ranked:
            raise InputError(
                f"ordinal_alpha needs the order of the classes ({labels}). Give it with labels=."
            )
        if found == "interval_alpha" and self.values is None:
            raise InputError(
                f"interval_alpha needs classes that are numbers, not {labels}. For grades, use 'ordinal_alpha'."
            )
        return found

    @property
    def usual(self) -> list[str]:
        """The coefficients that are shown by default."""
        scale = self.ratings.k > 2 and self._ranked
        shown = {
            "ordinal_alpha": scale,
            "interval_alpha": scale and self.values is not None,
            "cohen_kappa": len(self.raters) == 2,
        }
        return [
            name
            for name in dict.fromkeys(["agreement", "cohen_kappa", *COEFFICIENTS])
            if shown.get(name, True)
        ]

    def value(self, name: str) -> float:
        if name == "cohen_kappa":
            return float(evaluate(_KAPPA, Cells.of(self.table(0, 1))))
        return float(COEFFICIENTS[name](self.sums))

    def estimates(self, names: Sequence[str], level: float) -> dict[str, Estimate]:
        found = dict.fromkeys(names, UNDEFINED)
        values = {x: value for x in names if x in COEFFICIENTS and not np.isnan(value := self.value(x))}
        for (name, value), (low, high) in zip(values.items(), limits(self.sums, values, level), strict=True):
            found[name] = Estimate(value, min(low, value), min(max(high, value), 1.0))
        if "cohen_kappa" in names:
            found["cohen_kappa"] = self.pair(0, 1, level).kappa
        return found

    def table(self, first: int, second: int) -> Counts:
        """The cross table of two raters, over the items that both rated."""
        k, columns = self.ratings.k, (self.ratings.column(first), self.ratings.column(second))
        both = np.maximum(*columns) < k
        (truth, pred), mass = collapse([x[both] for x in columns], [k, k], Mass(self.ratings.times[both]))
        return Counts(truth, pred, mass, self.meta)

    def pair(self, first: int, second: int, level: float) -> Pair:
        counts = self.table(first, second)
        if not counts.rows:
            return Pair(first, second, counts, UNDEFINED, UNDEFINED)
        return Pair(
            first,
            second,
            counts,
            *Estimator(counts, level, most=draws_for(len(counts.truth) * len(self.raters))).estimates(
                [_ACCURACY, _KAPPA]
            ),
        )


class ItemCounts(NamedTuple):
    """Items by their ratings: all alike, most alike, a tie for the lead, only one, and none."""

    unanimous: int
    split: int
    tied: int
    single: int
    unrated: int


class AgreementSummary(NamedTuple):
    """`odd_rater` clearly agrees least with the others. `dominant` is a class so common that it depresses kappa."""

    panel: Panel
    level: float
    ratings: int
    items: ItemCounts
    metrics: Mapping[str, Estimate]
    pairs: Sequence[Pair]
    classes: Sequence[sources.ClassAgreement]
    confusions: Sequence[sources.Confusion]
    raters: Sequence[sources.RaterAgreement]
    odd_rater: sources.RaterAgreement | None
    dominant: sources.ClassAgreement | None

    def with_weakest(self, most: int) -> AgreementSummary:
        """Where there are more than `most` classes, raters or pairs, with only those that agree least."""

        def cut(parts: Sequence[Part], key: Callable[[Part], Any]) -> Sequence[Part]:
            return parts if len(parts) <= most else sorted(parts, key=key)[:most]

        return self._replace(
            classes=cut(self.classes, lambda x: -x.disputes),
            raters=cut(self.raters, lambda x: (x is not self.odd_rater, x.agreement)),
            pairs=cut(self.pairs, lambda x: x.agreement.value),
        )


def summarise(panel: Panel, level: float) -> AgreementSummary:
    ratings, sums = panel.ratings, panel.sums
    metrics, classes = panel.estimates(panel.usual, level), sources.by_class(sums)
    raters = sources.by_rater(ratings, sums) if panel.raters else []
    busiest = sorted(x.rater for x in sorted(raters, key=lambda x: -x.items)[:PAIRED_RATERS])
    pairs = [panel.pair(first, second, level) for first, second in combinations(busiest, 2)]
    winner, share = ratings.majority
    kind = np.select(
        [ratings.sizes == 0, ratings.sizes == 1, winner == ratings.k, share < 1], [4, 3, 2, 1], 0
    )
    total, commonest = int(ratings.times @ ratings.sizes), max(classes, key=lambda x: x.ratings)
    skewed = (
        commonest.ratings > 0.7 * total and metrics["gwet_ac1"].value - metrics["fleiss_kappa"].value > 0.2
    )
    return AgreementSummary(
        panel,
        level,
        total,
        ItemCounts(*np.bincount(kind, ratings.times, 5).astype(int).tolist()),
        metrics,
        [pair for pair in pairs if pair.counts.rows],
        classes,
        sources.confusions(sums, 10),
        raters,
        sources.odd_rater(raters, level),
        commonest if skewed else None,
    )
