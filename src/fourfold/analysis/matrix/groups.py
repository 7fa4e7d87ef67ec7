"""Each group's metrics, the gaps between groups, and which groups really differ from the rest."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ...core.counts import Counts
from ...core.keys import GroupName
from ...core.labels import Label
from ...core.mass import Array
from ...core.meta import Note
from ...metrics.catalogue import Query, find
from ...metrics.compute import class_index
from ...stats import binomial
from ...stats.bootstrap import share_of_draws
from ...stats.levels import two_sided
from ...stats.multiplicity import holm
from ..intervals.estimator import Estimate
from ..intervals.matrix import Estimator
from ..intervals.scores import ScoreEstimator
from ..intervals.shares import RECALL

FEW_ROWS = 30
_FEW_TRIALS = 10
_MOST_TESTED_CLASSES = 10


class Group(NamedTuple):
    key: tuple[Any, ...]
    rows: int
    metrics: Mapping[str, Estimate]

    @property
    def too_few(self) -> bool:
        return self.rows < FEW_ROWS


@dataclass(frozen=True, eq=False)
class _Estimates(Mapping[str, Estimate]):
    """A group's figures, worked out when read. A printed report reads the first of every group, and few others."""

    estimator: Estimator
    queries: Sequence[Query]
    scored: Sequence[Query]
    names: tuple[str, ...]

    @cached_property
    def _first(self) -> Estimate:
        return self.estimator.estimate(self.queries[0])

    @cached_property
    def _others(self) -> dict[str, Estimate]:
        estimator, counts = self.estimator, self.estimator.counts
        found = estimator.estimates(self.queries[1:])
        if counts.scores:
            found += ScoreEstimator(counts.scores, counts, estimator.level, estimator.method).estimates(
                self.scored
            )
        return dict(zip(self.names[1:], found, strict=True))

    def __getitem__(self, name: str) -> Estimate:
        return self._first if name == self.names[0] else self._others[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __len__(self) -> int:
        return len(self.names)


class Gap(NamedTuple):
    """The distance from the lowest group to the highest, among those with enough rows."""

    lowest: tuple[Any, ...]
    highest: tuple[Any, ...]
    size: Estimate


class GroupSummary(NamedTuple):
    columns: tuple[str, ...]
    queries: Mapping[str, Query | str]
    groups: list[Group]
    gaps: Mapping[str, Gap]
    findings: list[Note]

    def naming_classes(self, scored: Sequence[Label], positive: Label | None) -> GroupSummary:
        """With each metric of scores titled by the classes that it is about, where that is not the positive one."""

        def title(name: str) -> str:
            if len(scored) > 2 and name == "roc_auc":
                return "hand_till"
            of_another = len(scored) == 1 and positive not in scored and not name.endswith("]")
            return f"{name}[{scored[0]}]" if of_another else name

        return self._replace(
            queries={key: title(x) if isinstance(x, str) else x for key, x in self.queries.items()}
        )

    def with_metrics_of(self, other: GroupSummary, names: Sequence[str]) -> GroupSummary:
        """With these metrics last. Any that it lacks are taken from `other`, which has the same groups."""
        groups = [
            own._replace(metrics=ChainMap(own.metrics, theirs.metrics))  # type: ignore[arg-type]
            for own, theirs in zip(self.groups, other.groups, strict=True)
        ]
        first = {name: query for name, query in self.queries.items() if name not in names}
        return self._replace(queries=first | {name: name for name in names}, groups=groups)

    def weakest(self, most: int) -> list[Group]:
        """The groups with the lowest upper limits on the first metric. Those with too few rows come last."""
        first = next(iter(self.queries))
        return sorted(
            self.groups, key=lambda group: (group.too_few, np.nan_to_num(group.metrics[first].high, nan=2))
        )[:most]


def side_by_side(columns: tuple[str, ...], groups: list[Group]) -> GroupSummary | None:
    """Figures by group that are shown and not tested. None where there are no groups."""
    return (
        GroupSummary(columns, {name: name for name in groups[0].metrics}, groups, {}, []) if groups else None
    )


def summarise_groups(
    whole: Counts, extra: Sequence[Query], scored: Sequence[Query], level: float, method: str
) -> GroupSummary:
    columns = whole.table.names("group")
    binary = whole.positive_index is not None
    names: tuple[str, ...] = (
        ("accuracy", "precision", "recall", "fpr", "f1", "selection_rate")
        if binary
        else ("accuracy", "macro_f1")
    )
    if not whole.counts_negatives:
        names = ("micro_f1", "micro_precision", "micro_recall")
    queries = {query.name: query for query in (*map(find, names), *extra)}
    most = share_of_draws(len(whole.groups))
    estimators = {key: Estimator(part, level, method, most) for key, part in whole.groups.items()}
    scored = scored if whole.scores and whole.scores.grouped else ()
    names = (*queries, *(query.name for query in scored))
    groups = [
        Group(key, estimator.counts.rows, _Estimates(estimator, list(queries.values()), scored, names))
        for key, estimator in estimators.items()
    ]
    if not whole.counts_negatives:
        return GroupSummary(columns, queries, groups, {}, [])
    judged = {group.key: estimators[group.key] for group in groups if not group.too_few}
    trials = {
        name: _trials(find(name), judged)
        for name in (("selection_rate", "recall", "fpr", "accuracy") if binary else ("accuracy",))
    }
    gaps = {name: _gap(shares, level) for name, shares in trials.items() if len(shares) > 1}
    # Selection rate and accuracy move with a group's mix of classes, which is not the model's doing.
    tested = {
        name: trials[name] for name in ("recall", "fpr") if binary and (name == "recall" or whole.k == 2)
    }
    if not binary and whole.k <= _MOST_TESTED_CLASSES:
        tested |= {
            query.name: _trials(query, judged) for query in (find("recall", label=x) for x in whole.labels)
        }
    like_for_like = {}
    if whole.k > 2 and len(judged) > 1:
        tested["accuracy"], like_for_like = trials["accuracy"], _within_classes(judged)
    found = list(_differing(tested, like_for_like, columns, level))[:6]
    return GroupSummary(columns, {**queries, **{x.name: x.name for x in scored}}, groups, gaps, found)


def _trials(query: Query, estimators: Mapping[Any, Estimator]) -> dict[Any, tuple[float, float]]:
    """(share, effective rows) for the groups with enough of the rows that the metric looks at."""
    found = {key: e.share_of(query, class_index(query, e.counts)) for key, e in estimators.items()}
    return {key: share[1:] for key, share in found.items() if share and share[2] >= _FEW_TRIALS}


def _within_classes(estimators: Mapping[Any, Estimator]) -> dict[Any, float]:
    """For each group, Mantel and Haenszel's (1959) p-value for being right as often as the rest, class by class."""

    def counted(estimator: Estimator) -> Array:
        share, n = np.nan_to_num(estimator.trials(RECALL))
        return np.array([share * n, n])

    all_hits, all_rows = sum(map(counted, estimators.values()), np.zeros((2, 1)))
    rate = all_hits / np.maximum(all_rows, 1e-9)
    found = {}
    for key, estimator in estimators.items():
        hits, n = counted(estimator)
        variance = (n * rate * (1 - rate) * (all_rows - n) / np.maximum(all_rows - 1, 1)).sum()
        excess = max(abs((hits - n * rate).sum()) - 0.5, 0)
        found[key] = two_sided(excess / variance**0.5) if variance > 0 else 1.0
    return found


def _gap(shares: Mapping[Any, tuple[float, float]], level: float) -> Gap:
    """The highest share less the lowest, with an interval adjusted for all pairs of groups (Bonferroni)."""
    lowest, *_, highest = sorted(shares, key=lambda key: shares[key][0])
    pairs = len(shares) * (len(shares) - 1) / 2
    low, high = binomial.difference(shares[lowest], shares[highest], 1 - (1 - level) / pairs)
    return Gap(lowest, highest, Estimate(shares[highest][0] - shares[lowest][0], low, high))


def _differing(
    trials: Mapping[str, Mapping[Any, tuple[float, float]]],
    like_for_like: Mapping[Any, float],
    columns: Sequence[str],
    level: float,
) -> Iterator[Note]:
    """Each group against all the others by Fisher's test, with Holm's correction over groups and metrics.

    It tests at half of `1 - level`, since sizes under weights and clusters are only estimates.
    A gap in accuracy must also hold class by class, as the p-values of `like_for_like` say.
    """
    tests = [test for name, shares in trials.items() for test in _tests(name, shares)]
    p_values = [max(x.p, like_for_like[x.group]) if x.metric == "accuracy" else x.p for x in tests]
    adjusted = [test._replace(p=float(p)) for test, p in zip(tests, holm(p_values), strict=True)]
    for name, shares in trials.items():
        clear = sorted((x for x in adjusted if x.metric == name and x.p < (1 - level) / 2), key=lambda x: x.p)
        weak = [test for test in clear if test.worse][:3]
        if clear and not weak:
            # One strong group stands out from many that are alike, so the weakest is set against it alone.
            worst = _worst_first(name, shares)[0]
            (test,) = _tests(name, {key: shares[key] for key in (worst, clear[0].group)})
            p = max(clear[0].p, test.p * len(tests) * (len(shares) - 1) / 2)
            weak = [test._replace(p=p, alone=True)] * (p < 1 - level)
        for test in weak:
            facts = {"metric": name, "by": list(columns), "group": list(test.group), "value": test.value}
            yield Note(
                "group_gap",
                {**facts, "rest": test.rest, "p": test.p, "groups": len(shares), "alone": test.alone},
            )


class _Test(NamedTuple):
    """A group's `value` against that of the `rest`, or of the strongest group `alone`."""

    metric: str
    group: GroupName
    value: float
    rest: float
    p: float
    worse: bool
    alone: bool = False


def _worst_first(metric: str, shares: Mapping[Any, tuple[float, float]]) -> list[GroupName]:
    return sorted(shares, key=lambda key: shares[key][0], reverse=find(metric).metric.better != "higher")


def _tests(metric: str, shares: Mapping[Any, tuple[float, float]]) -> Iterator[_Test]:
    sizes = {key: (round(share * round(n)), round(n)) for key, (share, n) in shares.items()}
    all_hits, all_rows = sum(hits for hits, _ in sizes.values()), sum(n for _, n in sizes.values())
    higher_is_better = find(metric).metric.better == "higher"
    # Two groups make one comparison, which is told from the side of the worse one.
    for key in list(sizes) if len(sizes) > 2 else _worst_first(metric, shares)[: len(sizes) // 2]:
        (hits, n), value = sizes[key], shares[key][0]
        rest = (all_hits - hits) / (all_rows - n)
        # Enough rows make any gap significant, even one that is too small to act on.
        small = abs(value - rest) < min(0.01, 0.2 * min(rest, 1 - rest))
        p = 1.0 if small else binomial.fisher(hits, n, all_hits - hits, all_rows - n)
        yield _Test(metric, key, value, rest, p, (value < rest) == higher_is_better)
