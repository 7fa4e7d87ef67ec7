"""The candidate thresholds of a ranking, and a metric's confidence bounds at all of them at once."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...core.mass import Array, Mass
from ...core.ranking import Ranking, Side
from ...metrics.catalogue import Query, find
from ...metrics.cells import Margins
from ..intervals.estimator import Estimate
from ..intervals.shares import Share, Tallies, as_share
from .thresholds import along, margins_at


class Candidates(NamedTuple):
    """Thresholds from the highest down, with the matrix at each. Metrics are for this `prevalence`, if there is one."""

    cuts: Array
    tallies: Tallies
    prevalence: float | None

    @classmethod
    def of(cls, ranking: Ranking, prevalence: float | None, most: int | None) -> Candidates:
        """Every distinct score, or `most` of them spread evenly over both classes."""
        cuts, tp, fp = ranking.steps
        if most and len(cuts) > most:
            spread = [np.searchsorted(x, np.linspace(x[0], x[-1], most // 2)) for x in (tp, fp)]
            chosen = np.unique(np.minimum(np.concatenate(spread), len(cuts) - 1))
            cuts, tp, fp = cuts[chosen], tp[chosen], fp[chosen]
        # Just above the highest score, nothing is positive. A true box that no detection finds scores -inf.
        cuts, tp, fp = (
            np.append(np.nextafter(cuts[0], np.inf, dtype=cuts.dtype), cuts),
            np.append(0, tp),
            np.append(0, fp),
        )
        reached = int((cuts > -np.inf).sum())
        cuts, margins = cuts[:reached], margins_at(ranking, tp[:reached], fp[:reached])
        if not most or all(side.mass is None or side.mass.squares is None for side in ranking.sides):
            return cls(cuts, Tallies(margins), prevalence)
        squares = _margins_of(ranking, [side.masses.second for side in ranking.sides], cuts)
        rows = _margins_of(ranking, [side.masses.rows for side in ranking.sides], cuts)
        return cls(cuts, Tallies.of_thresholds(margins, squares, rows), prevalence)

    def take(self, at: int) -> Candidates:
        margins, squares, basis, _ = self.tallies
        return self._replace(
            cuts=self.cuts[[at]], tallies=Tallies(margins.take([at]), squares and squares.take([at]), basis)
        )

    def at_prevalence(self, margins: Margins) -> Margins:
        if self.prevalence is None:
            return margins
        tp, fn, fp, tn, _ = margins
        n = tp + fn + fp + tn
        up, down = n * self.prevalence / (tp + fn), n * (1 - self.prevalence) / (fp + tn)
        return Margins(tp * up, fn * up, fp * down, tn * down)

    def bounds(self, query: Query, level: float | None, design_effect: float) -> Estimate:
        """The metric at each threshold, with limits at the two-sided `level`; or, with None, as its own limits.

        A share has the exact interval. For any other metric, recall and the false positive rate are moved to their
        own limits, and their effects on the metric are added in squares (Zou and Donner 2008).
        """
        margins = self.tallies.margins
        value = along(query, self.at_prevalence(margins))
        if level is None:
            return Estimate(value, value, value)

        def limits(share: Share) -> tuple[Array, Array]:
            with np.errstate(invalid="ignore"):
                return self.tallies.trials(share)._replace(design_effect=design_effect).limits(level, "exact")

        if share := binomial_share(query, self.prevalence):
            return Estimate(value, *map(share.metric_at, limits(share)))
        changes = []
        for hit, miss, rate in (("TP", "FN", "recall"), ("FP", "TN", "fpr")):
            total, share = getattr(margins, hit) + getattr(margins, miss), as_share(find(rate))
            assert share is not None
            moved = [margins._replace(**{hit: end * total, miss: (1 - end) * total}) for end in limits(share)]
            changes.append([along(query, self.at_prevalence(own)) - value for own in moved])
        down, up = (np.hypot(*pick(pick.reduce(changes, axis=1), 0)) for pick in (np.fmin, np.fmax))
        return Estimate(value, value - down, value + up)


def binomial_share(query: Query, prevalence: float | None) -> Share | None:
    """The share of rows that the metric is a function of. At another prevalence, only one within a class is."""
    share = None if query.average else as_share(query)
    return share if share and (prevalence is None or share.within_class) else None


def _margins_of(ranking: Ranking, amounts: list[Array], cuts: Array) -> Margins:
    """The margins at the thresholds, with each side's entries counting for these amounts."""
    own = Ranking(*(Side(side.values, Mass(x)) for side, x in zip(ranking.sides, amounts, strict=True)))
    fp, tp = (side.at_least(cuts[::-1])[::-1] for side in own.sides)
    return margins_at(own, tp, fp)
