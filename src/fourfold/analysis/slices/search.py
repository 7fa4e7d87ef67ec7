"""Finding the rules whose rows have more errors than chance explains.

Each round scores every single condition, and every pair of conditions on coarse bins. The best are refined one
condition at a time on fine bins. The winner splits the rows in two, and the next round looks only at the larger
part, so that each further slice stands on evidence of its own.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain, combinations
from math import exp, log
from typing import NamedTuple

import numpy as np

from ...core.mass import Array
from ...read.features.coded_rows import CodedRows
from ...read.features.profile import FEWEST_ROWS, Feature
from ...stats.excess import LOSS, ClusteredTest, excess_z, surprise
from . import counting
from .conditions import COARSE_CODES, COARSE_CONDITIONS, CODES, Conditions, Rule, Terms, matches, rule_cost
from .counting import Outcomes

_PAIRED_FEATURES = 64
_SEEDS = 3
_CLUSTERED_SEEDS = 120
_SWEEPS = 4


class Candidate(NamedTuple):
    """`score` is minus the log of the p-value that allows for the search, and `cost` is that allowance."""

    score: float
    cost: float
    rule: Rule
    design_effect: float = 1.0

    @property
    def p_value(self) -> float:
        return exp(-max(self.score, 0))


def search(
    rows: CodedRows, outcomes: Outcomes, features: Sequence[Feature], depth: int, level: float
) -> Iterator[Candidate]:
    """Significant rules, the strongest first. Where there is none, it gives one in at most 1 - `level` of runs."""
    if (outcomes.of_entry < 0).any():
        rows = rows.where(lambda block: outcomes.of_entry.take(block.entry) >= 0)
    state = _Search(rows, outcomes, features, depth)
    while (best := state.best(-log(1 - level))) is not None:
        yield best
        state.keep_larger_side(best.rule)


def _ranked(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Best first. Rounding keeps the order in which weights were added from breaking a tie."""
    return sorted(candidates, key=lambda found: (-round(found.score, 5), found.rule))


class _Search:
    """The rows that are still searched, with their sums by feature and by pair of features."""

    def __init__(self, rows: CodedRows, outcomes: Outcomes, features: Sequence[Feature], depth: int) -> None:
        self.rows, self.outcomes, self.depth = rows, outcomes, min(depth, len(features))
        self.conditions = [Conditions(feature) for feature in features]
        self.everything = range(len(features))
        self.singles = counting.by_code(rows, outcomes, (), self.everything)
        self.counted: dict[tuple[Rule, int], Array] = {}
        # With very many features, the others join a rule only as it is refined.
        leading = [found.rule[0].feature for found in self._additions((), self.everything)]
        self.paired = sorted(leading[:_PAIRED_FEATURES]) if self.depth > 1 else []
        self.pairs = self._count_pairs(rows)

    def _count_pairs(self, rows: CodedRows) -> Array:
        return counting.by_pair(rows, self.outcomes, self.paired, [x.coarse_code for x in self.conditions])

    @property
    def total(self) -> Array:
        return self.singles[0].sum(-1)

    def keep_larger_side(self, rule: Rule) -> None:
        inside = counting.by_code(self.rows, self.outcomes, rule, [0])[0, 0].sum()
        larger = bool(2 * inside > self.total[0].sum() * (1 + 1e-9))
        leaving = self.rows.where(lambda block: matches(rule, block.codes) != larger)
        self.rows = self.rows.where(lambda block: matches(rule, block.codes) == larger)
        self.singles -= counting.by_code(leaving, self.outcomes, (), self.everything)
        self.pairs -= self._count_pairs(leaving)
        self.counted = {}

    def best(self, needed: float) -> Candidate | None:
        """The rule that fits best among those with the `needed` score, if there is one."""
        if self.total[0, 1] <= 1e-9 * self.total[0].sum():
            return None
        sizes = [self._additions((), self.everything), self._best_pairs()]
        if self.outcomes.cluster_of_entry is None:
            finalists = _ranked([self._refined(seed) for seed in _seeds(sizes)])
            return finalists[0] if finalists[0].score >= needed else None
        passing = (found for found in self._clustered(sizes) if found.score >= needed)
        return next((found for found in passing if not self._merely_trims(found.rule)), None)

    def _merely_trims(self, rule: Rule) -> bool:
        """Whether some condition removes hardly any rows. Dropping one odd cluster flatters the design effect."""
        rules = [rule, *combinations(rule, len(rule) - 1)]
        own, *wider = (counting.by_code(self.rows, self.outcomes, x, [0])[0, 0].sum() for x in rules)
        return bool(own > 0.95 * min(wider))

    def _clustered(self, sizes: Sequence[Sequence[Candidate]]) -> list[Candidate]:
        """Candidates with scores that allow for the clusters, in the order of their likelihood.

        Student's t levels off where clusters are few, so the score says whether a rule is real but not which is best.
        """
        test = ClusteredTest(counting.by_cluster(self.rows, self.outcomes, ()))
        scores = {}

        def tested(found: Candidate) -> Candidate:
            inside = counting.by_cluster(self.rows, self.outcomes, found.rule)
            evidence, effect = test(inside) if self._large_enough(inside.sum(-1)) else (0.0, 1.0)
            scores[found.rule] = evidence - found.cost
            fit = float(self._scores(inside.sum(-1), effect)) - found.cost
            return found._replace(score=fit, design_effect=effect)

        # Scores that ignore the clusters favour slices made of a few bad ones, so many more are looked into.
        most = _CLUSTERED_SEEDS if test.design_effect > 1.2 else 2 * _SEEDS
        first = [_ranked([tested(found) for found in size[:most]]) for size in sizes]
        refined = [tested(self._refined(seed)) for seed in _seeds(first)]
        return [found._replace(score=scores[found.rule]) for found in _ranked([*chain(*first), *refined])]

    def _large_enough(self, inside: Array) -> Array:
        weight, squares = inside[0].sum(0), inside[-1].sum(0)
        # Subtracting sums of weights leaves rounding errors where no rows are.
        return (weight * weight >= (FEWEST_ROWS - 1e-6) * squares) & (weight > 1e-12 * self.total[0].sum())

    def _scores(self, inside: Array, design_effect: float = 1.0) -> Array:
        """Minus the log of each subset's p-value, from its sums. It is 0 for one of too few rows."""
        return np.where(
            self._large_enough(inside), surprise(excess_z(inside, self.total, design_effect)), 0.0
        )

    def _additions(
        self, base: Rule, features: Sequence[int], near: Rule = (), design_effect: float = 1.0
    ) -> list[Candidate]:
        """For each feature, `base` with the best condition on it, best first. A range may keep an end of `near`."""
        if base and (new := [feature for feature in features if (base, feature) not in self.counted]):
            counted = counting.by_code(self.rows, self.outcomes, base, new)
            self.counted |= {(base, feature): sums for feature, sums in zip(new, counted, strict=True)}
        current = {term.feature: term for term in near}
        options = [self.conditions[feature].near(current.get(feature)) for feature in features]
        sums = [
            terms.sums(self.counted[base, feature] if base else self.singles[feature])
            for feature, terms in zip(features, options, strict=True)
        ]
        evidence = self._scores(np.concatenate(sums, -1), design_effect)
        shared = rule_cost(len(base) + 1, len(self.conditions), self.depth) + sum(term.cost for term in base)
        ends = np.cumsum([len(terms.cost) for terms in options])
        found = []
        for feature, terms, own in zip(features, options, np.split(evidence, ends[:-1]), strict=True):
            # A condition with no evidence at all is no place to start from, however simple.
            at = int(np.where(own > 1, own - terms.cost, -1e3 - terms.cost).round(5).argmax())
            term = terms.term(feature, at)
            cost = shared + term.cost
            found.append(Candidate(float(own[at]) - cost, cost, tuple(sorted([*base, term])), design_effect))
        return _ranked(found)

    def _best_pairs(self) -> list[Candidate]:
        """The best two coarse conditions on each pair of features, best first."""
        if len(self.paired) < 2:
            return []
        coarse = [self.conditions[feature].coarse for feature in self.paired]
        members, costs = (
            np.zeros((len(coarse), COARSE_CONDITIONS, COARSE_CODES)),
            np.zeros((len(coarse), COARSE_CONDITIONS)),
        )
        for at, (feature, terms) in enumerate(zip(self.paired, coarse, strict=True)):
            members[at, : len(terms.cost)] = _members(terms, self.conditions[feature].coarse_code)
            costs[at, : len(terms.cost)] = terms.cost
        shared = rule_cost(2, len(self.conditions), self.depth)
        found, start = [], 0
        for first in range(len(coarse) - 1):
            others = members[first + 1 :]
            tables = self.pairs[start : start + len(others)].transpose(1, 2, 0, 3, 4)
            start += len(others)
            sums = (members[first] @ tables @ others.transpose(0, 2, 1)).reshape(*tables.shape[:2], -1)
            cost = (shared + costs[first, :, None] + costs[first + 1 :, None, :]).ravel()
            scores = np.full(len(cost), -np.inf)
            above = self._above_mean(sums)
            scores[above] = self._scores(sums[..., above]) - cost[above]
            for other, at in enumerate(scores.round(5).reshape(len(others), -1).argmax(1).tolist()):
                if np.isfinite(scores[place := other * COARSE_CONDITIONS**2 + at]):
                    sides = zip((first, first + 1 + other), divmod(at, COARSE_CONDITIONS), strict=True)
                    rule = tuple(coarse[side].term(self.paired[side], own) for side, own in sides)
                    found.append(Candidate(float(scores[place]), float(cost[place]), rule))
        return _ranked(found)

    def _above_mean(self, sums: Array) -> Array:
        """The subsets that are two standard errors above the mean. Only these are worth the accurate test."""
        weight = self.total[0] / self.total[0].sum()
        centred = LOSS[: len(weight)] - LOSS[: len(weight)] @ weight
        excess = centred @ sums[0]
        rest = 1 - sums[0].sum(0) / self.total[0].sum()
        return np.flatnonzero(
            excess * np.abs(excess) > (4 * centred**2 @ weight) * sums[-1].sum(0) * np.fmax(rest, 1e-6)
        )

    def _refined(self, seed: Candidate) -> Candidate:
        """Tune the conditions in turn, and add one where there is room, for as long as the score rises."""
        effect = seed.design_effect
        best = self._tuned(seed._replace(score=-np.inf))
        # A pair can be worth having though it scores less than one of its conditions until it is tuned.
        longer = best
        while len(longer.rule) < self.depth:
            unused = [x for x in self.everything if all(term.feature != x for term in longer.rule)]
            longer = self._tuned(self._additions(longer.rule, unused, (), effect)[0])
            best = _ranked([best, longer])[0]
        return best

    def _tuned(self, best: Candidate) -> Candidate:
        for _ in range(_SWEEPS):
            before = best.rule
            for feature in (term.feature for term in before):
                base = tuple(term for term in best.rule if term.feature != feature)
                best = _ranked([best, *self._additions(base, [feature], best.rule, best.design_effect)])[0]
            if best.rule == before:
                break
        return best


def _members(terms: Terms, coarse_code: Array) -> Array:
    """For each condition, which coarse codes meet it."""
    one_each = np.zeros((COARSE_CODES, CODES))
    used, first = np.unique(coarse_code, return_index=True)
    one_each[used, first] = 1
    return terms.sums(one_each).T


def _seeds(sizes: Sequence[Sequence[Candidate]]) -> list[Candidate]:
    """The candidates to refine: the best few of each length, but none with under a third of a clear winner's score."""
    seeds = [found for size in sizes for found in size[:_SEEDS]]
    top = max(found.score for found in seeds)
    return [found for found in seeds if top < 30 or found.score > top / 3]
