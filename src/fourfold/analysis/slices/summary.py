"""The slices worth reporting, each with its figures over all of its rows."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import replace
from itertools import islice
from math import log
from typing import NamedTuple

import numpy as np

from ...core.counts import Counts
from ...core.errors import InputError, listing
from ...core.keys import CLUSTER, TRUTH
from ...core.labels import Label
from ...core.mass import Mass
from ...core.table import CountTable
from ...metrics import compute
from ...metrics.catalogue import Query
from ...read.features.condition import Condition
from ...read.features.reading import FeatureRows
from ...read.features.usable import Reason
from ...stats.excess import deviate, selection_margin
from ...stats.levels import two_sided, z_value
from ..compare.models import SameRows
from ..intervals.estimator import Estimate
from ..intervals.matrix import Estimator
from ..intervals.paired import Change
from ..matrix.confusions import Outline, outline
from .conditions import Rule
from .counting import by_entry
from .leaks import without_giveaways
from .outcomes import class_mix, metric_outcomes
from .search import Candidate, search

_SPARE_ROUNDS = 2
_WHY = {
    "id": "ids",
    "output": "a model's output",
    "truth": "giving away the truth",
    "pred": "giving away the prediction",
    "errors": "giving away the errors",
    "constant": "the same in all rows, or nearly",
    "unreadable": "not one value a row",
}


class WeakSlice(NamedTuple):
    """`inside` and `outside` are the metric or, for two models, the new one's less the old one's.

    `matrices` has each model's counts within the slice, and `values` its metric there. `error_share` is the
    slice's part of the errors that the metric counts or, for two models, of those that only the new one makes.
    `metric_rows` are the rows that the metric looks at, such as the positives for recall.
    `harder_class` is set where the slice is weak only for holding more of that class.
    """

    conditions: tuple[Condition, ...]
    matrices: tuple[Counts, ...]
    values: tuple[float, ...]
    inside: Estimate
    outside: Estimate
    metric_rows: int
    error_share: float
    p_value: float
    harder_class: Label | None = None

    @property
    def rows(self) -> int:
        return self.matrices[0].rows

    @property
    def outlines(self) -> list[Outline]:
        return [outline(counts, 5) for counts in self.matrices]


class SliceSummary(NamedTuple):
    """`models` is empty for one model, else the old and the new. `overall` is as `WeakSlice.inside`, for all rows.

    `unrepresented` is as in `Meta`: it is set where the rows were weighted for uneven labelling.
    """

    slices: tuple[WeakSlice, ...]
    metric: str
    models: tuple[str, ...]
    overall: Estimate
    rows: int
    metric_rows: int
    clusters: int | None
    searched: tuple[Hashable, ...]
    skipped: Mapping[Hashable, Reason]
    depth: int
    level: float
    unrepresented: int | None = None


def summarise_slices(
    read: FeatureRows, query: Query, depth: int, level: float, top: int, strict: bool
) -> SliceSummary:
    """Up to `top` slices, worst first. `strict` skips the columns that give the answer away."""
    models = read.entries.keys("pred")
    whole = Counts.of(read.entries, pred=models[-1])
    meta = whole.meta._replace(
        positive=whole.positive_label, listed=read.entries.lasting_classes(), left_out={}, notes=()
    )
    read = read._replace(entries=replace(read.entries, meta=meta))
    read = without_giveaways(read) if strict and read.features else read
    figures = _SliceFigures(read, query, level)
    if not read.features:
        raise _no_features(read.skipped)
    judged = int(read.entries.mass.rows[figures.outcomes.of_entry >= 0].sum())
    if not judged:
        raise InputError(f"{query.name} is undefined, since none of the rows is one that it looks at.")
    candidates = islice(
        search(read.rows, figures.outcomes, read.features, depth, level), 2 * top + _SPARE_ROUNDS
    )
    found = _strongest(figures.distinct(candidates), top)
    found.sort(key=lambda weak: round(figures.sign * weak.inside.value, 12))
    return SliceSummary(
        slices=tuple(found),
        metric=query.name,
        models=read.entries.names("pred") if len(models) == 2 else (),
        overall=figures.estimate(read.entries),
        rows=whole.rows,
        metric_rows=judged,
        clusters=None if whole.clusters is None else len(whole.clusters.columns[CLUSTER].values),
        searched=tuple(dict.fromkeys(feature.column for feature in read.features)),
        skipped=read.skipped,
        depth=depth,
        level=level,
        unrepresented=meta.unrepresented,
    )


def _strongest(slices: Iterator[WeakSlice], top: int) -> list[WeakSlice]:
    """The first `top`, but one that only holds a harder class gives way to any that does not."""
    real: list[WeakSlice] = []
    mixed: list[WeakSlice] = []
    for weak in slices:
        (real if weak.harder_class is None else mixed).append(weak)
        if len(real) == top:
            break
    return [*real, *mixed][:top]


def _no_features(skipped: Mapping[Hashable, Reason]) -> InputError:
    reasons = [
        f"{listing([name for name in skipped if skipped[name] == reason])} ({_WHY[reason]})"
        for reason in dict.fromkeys(skipped.values())
    ]
    found = f"Skipped: {'; '.join(reasons)}." if reasons else "There are no columns beside the labels."
    return InputError(
        f"There is no usable feature to search. {found} Add columns that describe the rows, such as the model's "
        "inputs, or name the ones to search with features=."
    )


class _SliceFigures:
    """From the search's rules to slices. `sign` is 1 where a higher metric is better, else -1."""

    def __init__(self, read: FeatureRows, query: Query, level: float) -> None:
        self.read, self.query, self.level = read, query, level
        self.outcomes, self.direct = metric_outcomes(read.entries, query)
        self.models = read.entries.keys("pred")
        self.sign = 1 if query.metric.better == "higher" else -1

    def distinct(self, candidates: Iterator[Candidate]) -> Iterator[WeakSlice]:
        """Those that are worth reporting and do not repeat an earlier one."""
        earlier: list[tuple[Rule, int]] = []
        for candidate in candidates:
            inside, outside = by_entry(self.read.rows, len(self.read.entries), candidate.rule)
            size = int(inside.rows.sum())
            if any(self._repeats(candidate.rule, size, *other) for other in earlier):
                continue
            if weak := self._described(candidate, inside, outside):
                earlier.append((candidate.rule, size))
                yield weak

    def _repeats(self, rule: Rule, size: int, other: Rule, other_size: int) -> bool:
        """Whether most of the smaller is in the larger, and they are alike in size or look at the same column."""
        shared = by_entry(self.read.rows, len(self.read.entries), rule + other)[0].rows.sum()
        ours, theirs = ({self.read.features[term.feature].column for term in x} for x in (rule, other))
        alike = 3 * shared > size + other_size - shared or not ours.isdisjoint(theirs)
        return bool(2 * shared > min(size, other_size) and alike)

    def _described(self, found: Candidate, inside: Mass, outside: Mass) -> WeakSlice | None:
        entries = self.read.entries
        own, rest = (
            replace(entries, mass=side).where(np.flatnonzero(side.rows)) for side in (inside, outside)
        )
        if len(self.models) == 2:
            pair = self._compared(own)
            values: tuple[float, ...] = tuple(
                compute.value(self.query, Counts.of(own, pred=key)) for key in self.models
            )
            if not self.direct:
                evidence = -log(max(pair.p_value / 2, 1e-300))
                found = found._replace(score=min(found.score, evidence - found.cost))
        else:
            values = (self.estimate(own).value,)
        if not found.score >= -log(1 - self.level):
            return None
        z, needed = deviate(found.score + found.cost), deviate(found.cost - log(1 - self.level))
        conditions = tuple(
            Condition.of_bins(self.read.features[x.feature], x.low, x.high, x.negated) for x in found.rule
        )
        cuts = sum((x.low is not None) + (x.high is not None) for x in conditions)
        margin = selection_margin(z, needed, cuts, self.level)
        # The other rows are flattered by the same choice, but the less so the smaller the slice is.
        plain = z_value(self.level)
        rest_margin = plain + (margin - plain) * (inside.amount.sum() / entries.mass.amount.sum()) ** 0.5
        within, beyond = self._widened(own, margin, self.sign), self._widened(rest, rest_margin, -self.sign)
        # Enough rows make any gap significant, but some are too small to act on.
        usual = values[0] if len(self.models) == 2 else beyond.value
        gap = min(self.sign * (beyond.value - within.value), self.sign * (usual - values[-1]))
        if not gap > min(0.01, 0.2 * min(usual, 1 - usual)):
            return None
        explained, hardest = class_mix(entries.codes(TRUTH), self.outcomes, inside.amount, outside.amount)
        by_mix = explained >= 0.85 or (explained >= 0.5 and (1 - explained) * z < margin)
        errors = self.outcomes.of_entry == 1
        return WeakSlice(
            conditions,
            tuple(Counts.of(own, pred=key) for key in self.models),
            values,
            within,
            beyond,
            int(inside.rows[self.outcomes.of_entry >= 0].sum()),
            float(inside.amount[errors].sum() / entries.mass.amount[errors].sum()),
            found.p_value,
            entries.meta.labels[hardest] if by_mix else None,
        )

    def _compared(self, table: CountTable) -> Change:
        return SameRows(table).change((0, 1), self.query.name, self.level, "auto")

    def estimate(self, table: CountTable, level: float | None = None) -> Estimate:
        if len(self.models) == 2:
            return self._compared(table).estimate
        return Estimator(Counts.of(table, pred=self.models[0]), level or self.level).estimate(self.query)

    def _widened(self, table: CountTable, margin: float, direction: int) -> Estimate:
        """The usual interval, but reaching `margin` standard errors upwards (1) or downwards (-1)."""
        value, low, high = usual = self.estimate(table)
        if len(self.models) == 2:  # these may come from draws, which do not reach so far into the tail
            stretch = margin / z_value(self.level)
            wide = Estimate(
                value, max(value + (low - value) * stretch, -1), min(value + (high - value) * stretch, 1)
            )
        else:
            wide = self.estimate(table, 1 - max(two_sided(margin), 1e-14))
        return (
            usual._replace(high=max(high, wide.high))
            if direction > 0
            else usual._replace(low=min(low, wide.low))
        )
