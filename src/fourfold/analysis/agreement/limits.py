"""Confidence limits for coefficients of agreement, over items.

Each allows for one further item, of the kind that lowers the coefficient most or of the kind that raises it most.
Raters who never differed thus still get an interval.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from ...core.mass import Array, Mass
from ...stats import bootstrap
from ...stats.cumulants import Cumulants, Uncertainty
from ...stats.sample import Sample
from ...stats.sampling import draws_for, extreme_rows
from .coefficients import COEFFICIENTS, Coefficient, ItemSums
from .influence import INFLUENCES
from .ratings import Votes

_AMPLE_DISPUTES = 1000  # with this many kinds of disputed item, a coefficient is linear in any one of them


def limits(sums: ItemSums, values: Mapping[str, float], level: float) -> list[tuple[float, float]]:
    """For the coefficients with these names and values: by linearisation where that holds, or else by draws."""
    if not values:
        return []
    if np.count_nonzero(sums.paired & (sums.agreeing < 1)) > _AMPLE_DISPUTES:
        return [found.limits(level) for found in _linearised(sums, values)]
    return [draws.limits(level)[::2] for draws in _drawn(sums, [COEFFICIENTS[name] for name in values])]


class _WithPseudoItems:
    """The items of `sums`, followed by `kinds` pseudo-items of the mean size: unanimous, or with a single dissent."""

    def __init__(self, sums: ItemSums) -> None:
        size = round(float(np.average(sums.sizes, weights=sums.times * sums.paired)))
        by_use = [x for x in np.argsort(-sums.pairable, kind="stable").tolist() if sums.pairable[x]]
        by_use += [x for x in range(2) if len(by_use) < 2 and x not in by_use]
        first, *rest = by_use
        items = [{first: size}, {by_use[-1]: size}, *({first: size - 1, x: 1} for x in rest[:1] + rest[-1:])]
        entries = [(at, *vote) for at, item in enumerate(items) for vote in sorted(item.items())]
        self.sums, self.kinds, self.votes = sums, len(items), sums.votes.join(Votes(*np.array(entries).T))

    def counting(self, times: Array, further: Array) -> ItemSums:
        """The sums where the items count `times` each, and the pseudo-items `further`."""
        times = np.broadcast_to(times, (*further.shape[:-1], times.shape[-1]))
        return ItemSums(
            max(self.sums.k, 2), self.votes, np.concatenate([times, further], -1), self.sums.values
        )


def _linearised(sums: ItemSums, values: Mapping[str, float]) -> Iterator[Uncertainty]:
    further = _WithPseudoItems(sums)
    every = further.counting(sums.times, np.zeros(further.kinds))
    for name, value in values.items():
        seen, unseen = np.split(INFLUENCES[name](every), [len(sums.times)])
        squares = sums.times * seen * seen
        observed = Cumulants(value, float(squares.sum()), 2 * float(squares @ seen))
        yield Uncertainty.around(observed, (float(unseen.min()), float(unseen.max())))


def _drawn(sums: ItemSums, coefficients: Sequence[Coefficient]) -> list[bootstrap.Draws]:
    further = _WithPseudoItems(sums)
    kinds = np.eye(further.kinds)
    with_each = further.counting(sums.times, kinds)
    extremes = [tuple(np.argsort(x(with_each))[[0, -1]].tolist()) for x in coefficients]

    def statistics(times: Array) -> list[Array]:
        drawn = {
            x: further.counting(times[..., :-2], times[..., -2:] @ kinds[list(x)]) for x in set(extremes)
        }
        return [coefficient(drawn[x]) for coefficient, x in zip(coefficients, extremes, strict=True)]

    # Resampling n items finds (n - 1) / (n + 1) of their variance.
    items = max(float(sums.times @ sums.paired), 2.0)
    mass = Mass(sums.times, sums.times, sums.times * (items + 1) / (items - 1))
    sample, entries = Sample(mass, extreme_rows(False)), len(sums.votes.item)
    return bootstrap.draw(sample, statistics, False, draws_for(entries), entries + sums.k)
