"""Choosing a threshold whose requirements hold on new data."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ...core.counts import Counts
from ...core.errors import InputError, quote
from ...core.mass import Array
from ...core.meta import Meta
from ...core.ranking import Ranking, printed
from ...metrics.catalogue import Query, find
from ...metrics.cells import Margins
from ...metrics.formula import divide
from ..gate.evidence import Measured
from ..gate.requirements import Requirement, check_range, two_sided_level
from ..intervals.estimator import Estimate
from ..intervals.matrix import Estimator
from ..matrix.prevalence import reweight
from ..plan.sample_size import rows_to_settle
from .threshold_bounds import Candidates, binomial_share
from .threshold_folds import folds
from .thresholds import along, counts_at

_MOST_CANDIDATES = 20_000
_SEARCH_TESTS = 10  # chosen by simulation: see benchmarks/sim_decisions.py


@dataclass(frozen=True)
class Goal:
    """What to optimise, under which requirements. `confidence` None judges those by their point values."""

    objective: Query | None
    lowest: bool
    costs: tuple[float, float] | None
    requirements: Sequence[Requirement]
    prevalence: float | None
    confidence: float | None

    @property
    def cost(self) -> Query | None:
        """The mean cost of a row, as a formula."""
        return find(f"({self.costs[0]!r} * FP + {self.costs[1]!r} * FN) / N") if self.costs else None

    def merit(self, margins: Margins) -> Array:
        """The objective at each threshold, with its sign turned so that higher is better."""
        if self.costs:
            return -(self.costs[0] * margins.FP + self.costs[1] * margins.FN)
        assert self.objective is not None
        return along(self.objective, margins) * (-1 if self.lowest else 1)


def default_objective(requirements: Sequence[Requirement]) -> Query:
    """The other side of the trade-off: fewest false alarms given a floor on recall, else most found."""
    names = {find(requirement.metric).metric.name for requirement in requirements}
    catching = {"recall", "fnr", "npv", "for", "lr_minus"}
    return find(
        "f1"
        if not names or (names & catching and names - catching)
        else "specificity"
        if names <= catching
        else "recall"
    )


class Shortfall(NamedTuple):
    """The rows `needed` to show a requirement and those `counted`: all rows, or those that its share is of."""

    requirement: Requirement
    needed: int | None
    counted: int
    of_share: bool = False


@dataclass(frozen=True, eq=False)
class Choice:
    """`bounds` holds each requirement's estimate at the threshold, with one-sided limits.

    `effects` has each requirement's design effect, which the folds share.
    """

    ranking: Ranking
    meta: Meta
    goal: Goal
    effects: Sequence[float]
    threshold: float
    supported: bool
    bounds: Sequence[Estimate]

    @cached_property
    def _counted(self) -> Counts:
        return counts_at(self.ranking, self.meta, self.threshold)

    def _reweighted(self, counts: Counts) -> Counts:
        return counts if self.goal.prevalence is None else reweight(counts, self.goal.prevalence)

    @cached_property
    def counts(self) -> Counts:
        """The matrix at the threshold, and at the goal's prevalence."""
        return self._reweighted(self._counted)

    @cached_property
    def cross_fitted(self) -> Counts | None:
        """The same where each fold gets the threshold that the others choose; None with too few rows for that."""
        held_out = [
            counts_at(test, self.meta, _pick(train, self.goal, self.effects)[0])
            for train, test in folds(self.ranking)
        ]
        if not held_out:
            return None
        return self._reweighted(Counts.add(held_out).with_meta(left_out=self.meta.left_out, decision=None))

    @cached_property
    def needed(self) -> list[Shortfall]:
        return [] if self.supported else list(_shortfall(self.goal, self.bounds, self._counted))

    def figures(self, level: float) -> list[dict[Query, Estimate]]:
        """The figures to show at the threshold, then those of the cross-fitted matrix where there is one."""
        goal = self.goal
        names = [*(x.metric for x in goal.requirements), *([goal.objective.name] if goal.objective else [])]
        shown = (
            *([goal.cost] if goal.cost else []),
            *map(find, (*names, "precision", "recall", "specificity", "f1")),
        )
        queries = list({query.name: query for query in shown}.values())
        tables = [self.counts, *([self.cross_fitted] if self.cross_fitted else [])]
        return [
            dict(zip(queries, Estimator(table, level).estimates(queries), strict=True)) for table in tables
        ]


def choose(ranking: Ranking, meta: Meta, goal: Goal) -> Choice:
    """The best threshold among those that meet the requirements, or else the nearest miss."""
    if not (ranking.negative.total and ranking.positive.total):
        raise InputError("A threshold needs rows of both classes, and these are all of one.")
    for requirement in goal.requirements:
        check_range(requirement, find(requirement.metric).metric.range)
        if requirement.relative:
            raise InputError(
                f"{quote(requirement.text)} needs a baseline, which a threshold does not have. Give a number."
            )
    effects = _design_effects(ranking, meta, goal)
    return Choice(ranking, meta, goal, effects, *_pick(ranking, goal, effects))


def _design_effects(ranking: Ranking, meta: Meta, goal: Goal) -> list[float]:
    """For each requirement, how many clustered rows are worth one independent row, near the chosen threshold."""
    plain = [1.0] * len(goal.requirements)
    if "cluster" not in ranking.positive.keys or not goal.confidence:
        return plain
    counts = counts_at(ranking, meta, _pick(ranking, replace(goal, confidence=None), plain)[0])
    estimators = Estimator(counts), Estimator(replace(counts, source=None))
    return [max(_design_effect(find(x.metric), *estimators), 1.0) for x in goal.requirements]


def _design_effect(query: Query, clustered: Estimator, independent: Estimator) -> float:
    """By a share's effective rows, or else by the widths of the intervals."""
    index = clustered.counts.positive_index if query.per_class else None
    if (fewer := clustered.share_of(query, index)) and (all_rows := independent.share_of(query, index)):
        return all_rows[2] / fewer[2] if fewer[2] > 0 else 1.0
    wide, narrow = (np.ptp(x.estimate(query)[1:]) for x in (clustered, independent))
    return float(np.nan_to_num(divide(wide, narrow), nan=1.0)) ** 2


def _pick(ranking: Ranking, goal: Goal, effects: Sequence[float]) -> tuple[float, bool, list[Estimate]]:
    """The threshold, whether it meets the requirements, and each one's bounds there."""
    candidates = Candidates.of(ranking, goal.prevalence, _MOST_CANDIDATES if goal.requirements else None)
    cuts, margins = candidates.cuts, candidates.tallies.margins
    allowed, slack, bounds = np.ones(len(cuts), bool), np.full(len(cuts), np.inf), []
    for requirement, effect in zip(goal.requirements, effects, strict=True):
        met, bound = _meeting(candidates, requirement, goal, effect)
        allowed, slack = allowed & met, np.minimum(slack, _lead(requirement, bound))
        bounds.append(bound)
    supported = bool(allowed.any())
    merit = np.nan_to_num(goal.merit(candidates.at_prevalence(margins)), nan=-1e300)
    if not supported:  # the nearest miss, and any threshold whose own values are as good
        leads = np.array(
            [b.value if x.at_least else -b.value for x, b in zip(goal.requirements, bounds, strict=True)]
        )
        allowed = (slack >= slack.max()) | (leads >= leads[:, [slack.argmax()]]).all(0)
    merit = np.where(allowed, merit, -np.inf)
    best = np.flatnonzero(merit >= merit.max() - 1e-12 * abs(merit.max()))
    at = best[(margins.TP + margins.TN)[best].argmax()]  # among equals, the one that gets most rows right
    return printed(cuts[at]), supported, [Estimate(*(float(x[at]) for x in bound)) for bound in bounds]


def _meeting(
    candidates: Candidates, requirement: Requirement, goal: Goal, effect: float
) -> tuple[Array, Estimate]:
    """Which thresholds meet the requirement, and the bounds that say so.

    The best-supported threshold is tested first, allowing for its having been picked. From there the tests go outwards
    and stop at the first miss. That is a fixed sequence, which costs no further confidence.
    """
    query = find(requirement.metric)
    bound = candidates.bounds(query, _level(goal, 1), effect)
    met, start = requirement.met_by(requirement.bound(bound)), int(_lead(requirement, bound).argmax())
    if goal.confidence is None:
        return met, bound
    if (tests := _tests(query)) > 1:
        first = candidates.take(start).bounds(query, _level(goal, tests), effect)
        if not requirement.met_by(requirement.bound(first)).all():
            return np.zeros_like(met), candidates.bounds(query, _level(goal, tests), effect)
    misses = np.cumsum(~met)
    return met & (misses == misses[start]), bound


def _lead(requirement: Requirement, bound: Estimate) -> Array:
    """How far each bound clears the bar."""
    return np.nan_to_num(
        (requirement.bound(bound) - requirement.target) * (1 if requirement.at_least else -1), nan=-np.inf
    )


def _tests(query: Query) -> int:
    """How many independent tests a search over the thresholds amounts to.

    Recall and its like only ever move one way along the thresholds, so they amount to one.
    """
    share = binomial_share(query, None)
    return 1 if share and share.within_class else _SEARCH_TESTS


def _level(goal: Goal, tests: int) -> float | None:
    """The two-sided level of each bound. Several requirements must all hold, so they share the risk."""
    if goal.confidence is None:
        return None
    two_sided_level(goal.confidence)
    return two_sided_level(1 - (1 - goal.confidence) / len(goal.requirements) / tests)


def _shortfall(goal: Goal, bounds: Sequence[Estimate], counts: Counts) -> Iterator[Shortfall]:
    """How many rows would show each unmet requirement, were the value at the threshold to stay as it is."""
    estimator = Estimator(counts)
    for requirement, bound in zip(goal.requirements, bounds, strict=True):
        if requirement.met_by(requirement.bound(bound)):
            continue
        query = find(requirement.metric)
        level = _level(goal, _tests(query))
        if not requirement.met_by(bound.value) or level is None:
            yield Shortfall(requirement, None, counts.rows)
            continue
        trials = estimator.share_of(query, counts.positive_index if query.per_class else None)
        trials = trials if binomial_share(query, goal.prevalence) else None
        measured = Measured(bound, counts.rows, query.metric.range, query.metric.better, trials)
        size = rows_to_settle(requirement, measured, level)
        # Under weights or clusters, trials are an effective number, which is not what the user would count.
        if trials and not counts.weighted and counts.clusters is None:
            yield Shortfall(requirement, size and size.trials, round(trials[2]), of_share=True)
        else:
            yield Shortfall(requirement, size and size.rows, counts.rows)


def read_costs(costs: Any) -> tuple[float, float]:
    """(cost of a false positive, cost of a false negative), from a mapping that names both."""
    named = {str(key).lower(): value for key, value in costs.items()} if isinstance(costs, Mapping) else {}
    values = [named.get("fp"), named.get("fn")]
    if (
        len(named) != 2
        or not all(isinstance(x, int | float | np.number) and 0 <= x < np.inf for x in values)
        or not any(values)
    ):
        raise InputError(
            f"costs= names the cost of each kind of error, as in {{'fp': 1, 'fn': 10}}, not {quote(costs)}."
        )
    return float(named["fp"]), float(named["fn"])
