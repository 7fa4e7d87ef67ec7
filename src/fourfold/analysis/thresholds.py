"""The matrix at any threshold, and choosing a threshold whose requirements hold on new data."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ..counts import Array, Counts, Mass, Note, add, cluster_cells, collapse
from ..errors import InputError, quote
from ..labels import Label
from ..metrics.catalogue import Query, find
from ..metrics.cells import Cells, Margins
from ..metrics.compute import evaluate, per_class
from ..ranking import Ranking, Side, in_precision, printed
from . import binomial
from .intervals import Estimate, Estimator
from .prevalence import reweight
from .requirements import Requirement, check_range, trials_needed, two_sided_level
from .shares import as_share

FOLDS = 5
_MOST_CANDIDATES = 20_000


def frame_for(counts: Counts, label: Label) -> Counts:
    """An empty two-class table with the labels and the account that a threshold's matrix inherits."""
    rest = f"not {counts.names.get(label, label)}"
    labels = counts.labels if counts.k == 2 else (rest, label)
    notes = tuple(note for note in counts.notes if note.code not in ("threshold", "argmax"))
    return replace(counts, labels=labels, positive=label, notes=notes, clusters=None)


def counts_at(ranking: Ranking, frame: Counts, threshold: float) -> Counts:
    positive = frame.labels.index(frame.positive)
    truth, pred, masses, digests = [], [], [], []
    for side, own in zip(ranking.sides, (1 - positive, positive), strict=True):
        cut = int(side.values.searchsorted(in_precision(threshold, side.values)))
        for part, answer in ((side.take(slice(cut)), 1 - positive), (side.take(slice(cut, None)), positive)):
            mass = part.mass or Mass(np.array([len(part.values)]))
            if "cluster" in part.keys:
                mass = part.masses
                digests.append(part.keys["cluster"])
            masses.append(mass)
            truth.append(np.full(len(mass.rows), own))
            pred.append(np.full(len(mass.rows), answer))
    places, mass = [np.concatenate(truth), np.concatenate(pred)], Mass.join(masses)
    clusters = cluster_cells(np.concatenate(digests), places[0], places[1], 2, mass) if digests else None
    (rows, columns), mass = collapse(places, [2, 3], mass)
    notes = (*frame.notes, Note("threshold", {"threshold": repr(printed(threshold))}))
    return replace(frame, truth=rows, pred=columns, mass=mass, clusters=clusters, notes=notes)


def margins_at(ranking: Ranking, tp: Array, fp: Array) -> Margins:
    ends = [side.tail(np.array(0)) for side in ranking.sides]
    return Margins(*(x.astype(float) for x in (tp, ends[1] - tp, fp, ends[0] - fp)))


def along(query: Query, margins: Margins) -> Array:
    """Any metric of the positive class or of the whole matrix, for each of the two-class tables."""
    if query.label is not None:
        raise InputError(
            f"Along thresholds a metric is for the scored class, so leave the class out of {quote(query.name)}."
        )
    if (
        query.metric.formula
        and not query.average
        and (query.per_class or query.metric.name in ("accuracy", "mcc", "kappa"))
    ):
        return per_class(query, margins)
    return evaluate(query, Cells.binary(*margins[:4]), 1)


@dataclass(frozen=True)
class Goal:
    """What to optimise, under which requirements. `confidence` None judges those by their point values."""

    objective: Query | None
    lowest: bool
    costs: tuple[float, float] | None
    requirements: Sequence[Requirement]
    prevalence: float | None
    confidence: float | None

    def merit(self, margins: Margins) -> Array:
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


class Choice(NamedTuple):
    """`bounds` holds each requirement's estimate at the threshold, with one-sided limits.

    `needed` is (requirement, rows of the kind that it looks at, as many as there are) where it is unsupported.
    """

    threshold: float
    supported: bool
    goal: Goal
    counts: Counts
    cross_fitted: Counts | None
    bounds: Sequence[Estimate]
    needed: Sequence[tuple[Requirement, int | None, int]]


def choose(ranking: Ranking, frame: Counts, goal: Goal) -> Choice:
    if not (ranking.negative.total and ranking.positive.total):
        raise InputError("A threshold needs rows of both classes, and these are all of one.")
    for requirement in goal.requirements:
        check_range(requirement, find(requirement.metric).metric.range)
        if requirement.relative:
            raise InputError(
                f"{quote(requirement.text)} needs a baseline, which a threshold does not have. Give a number."
            )
    effects = _design_effects(ranking, frame, goal)
    threshold, supported, bounds = _pick(ranking, goal, effects)
    folds = [counts_at(test, frame, _pick(train, goal, effects)[0]) for train, test in _folds(ranking)]
    crossed = (
        replace(add([replace(fold, notes=()) for fold in folds]), left_out=frame.left_out) if folds else None
    )
    counts = counts_at(ranking, frame, threshold)
    needed = [] if supported else list(_shortfall(goal, bounds, counts))
    if goal.prevalence is not None:
        counts, crossed = reweight(counts, goal.prevalence), crossed and reweight(crossed, goal.prevalence)
    return Choice(threshold, supported, goal, counts, crossed, bounds, needed)


def _design_effects(ranking: Ranking, frame: Counts, goal: Goal) -> list[float]:
    """For each requirement, how many clustered rows are worth one independent row, near the chosen threshold."""
    plain = [1.0] * len(goal.requirements)
    if "cluster" not in ranking.positive.keys or not goal.confidence:
        return plain
    counts = counts_at(ranking, frame, _pick(ranking, replace(goal, confidence=None), plain)[0])
    estimators = Estimator(counts), Estimator(replace(counts, clusters=None))
    widths = np.array(
        [
            [e.high - e.low for e in x.estimates([find(r.metric) for r in goal.requirements])]
            for x in estimators
        ]
    )
    return np.fmax((widths[0] / widths[1]) ** 2, 1).tolist()


def _pick(ranking: Ranking, goal: Goal, effects: Sequence[float]) -> tuple[float, bool, list[Estimate]]:
    cuts, tp, fp = ranking.steps
    if goal.requirements and len(cuts) > _MOST_CANDIDATES:
        spread = [np.searchsorted(x, np.linspace(x[0], x[-1], _MOST_CANDIDATES // 2)) for x in (tp, fp)]
        chosen = np.unique(np.minimum(np.concatenate(spread), len(cuts) - 1))
        cuts, tp, fp = cuts[chosen], tp[chosen], fp[chosen]
    # Just above the highest score, nothing is positive.
    cuts, tp, fp = (
        np.append(np.nextafter(cuts[0], np.inf, dtype=cuts.dtype), cuts),
        np.append(0, tp),
        np.append(0, fp),
    )
    raw = margins_at(ranking, tp, fp)
    mix = _mixer(ranking, goal.prevalence)
    allowed, slack, bounds = np.ones(len(cuts), bool), np.full(len(cuts), np.inf), []
    for requirement, effect in zip(goal.requirements, effects, strict=True):
        bound = _bounds(find(requirement.metric), raw, _squares(ranking, cuts, raw), mix, goal, effect)
        limit = bound.low if requirement.at_least else bound.high
        lead = np.nan_to_num((limit - requirement.target) * (1 if requirement.at_least else -1), nan=-np.inf)
        met = requirement.met_by(limit)
        allowed &= _run_around(met, int(lead.argmax())) if goal.confidence else met
        slack = np.minimum(slack, lead)
        bounds.append(bound)
    supported = bool(allowed.any())
    if not supported:
        allowed = slack >= slack.max()
    merit = np.where(allowed, np.nan_to_num(goal.merit(mix(raw)), nan=-1e300), -np.inf)
    best = np.flatnonzero(merit >= merit.max() - 1e-12 * abs(merit.max()))
    at = best[(raw.TP + raw.TN)[best].argmax()]  # among equals, the one that gets most rows right
    return printed(cuts[at]), supported, [Estimate(*(float(x[at]) for x in bound)) for bound in bounds]


def _run_around(met: Array, start: int) -> Array:
    """The unbroken run of passes around the best-supported threshold.

    Stopping at the first miss is a fixed sequence of tests, so trying many thresholds costs no confidence.
    """
    breaks = np.cumsum(~met)
    return met & (breaks == breaks[start])


def _mixer(ranking: Ranking, prevalence: float | None) -> Callable[[Margins], Margins]:
    if prevalence is None:
        return lambda margins: margins
    n = ranking.negative.total + ranking.positive.total

    def mix(m: Margins) -> Margins:
        up, down = n * prevalence / (m.TP + m.FN), n * (1 - prevalence) / (m.FP + m.TN)
        return Margins(m.TP * up, m.FN * up, m.FP * down, m.TN * down)

    return mix


def _squares(ranking: Ranking, cuts: Array, raw: Margins) -> Margins:
    """The margins of the squared weights."""
    if all(side.mass is None or side.mass.squares is None for side in ranking.sides):
        return raw
    squared = Ranking(*(Side(s.values, Mass(s.masses.rows, s.masses.squares)) for s in ranking.sides))
    fp, tp = (side.at_least(cuts[::-1])[::-1] for side in squared.sides)
    return margins_at(squared, tp, fp)


def _level(goal: Goal) -> float:
    """Several requirements must all hold, so they share the risk."""
    assert goal.confidence is not None
    two_sided_level(goal.confidence)
    return two_sided_level(1 - (1 - goal.confidence) / len(goal.requirements))


def _bounds(query: Query, raw: Margins, squares: Margins, mix: Any, goal: Goal, effect: float) -> Estimate:
    value = along(query, mix(raw))
    if goal.confidence is None:
        return Estimate(value, value, value)
    share = None if query.average else as_share(query)
    if share and (goal.prevalence is None or share.within_class):
        hits, misses = share.split(raw)
        n = binomial.effective_rows(hits, misses, *share.split(squares)) / effect
        with np.errstate(invalid="ignore"):
            return Estimate(
                value, *map(share.metric_at, binomial.exact(hits / (hits + misses), n, _level(goal)))
            )
    # Otherwise: move recall and the false positive rate to their own limits, and add the effects in squares.
    changes = []
    for hit, miss in (("TP", "FN"), ("FP", "TN")):
        hits, misses = getattr(raw, hit), getattr(raw, miss)
        n = binomial.effective_rows(hits, misses, getattr(squares, hit), getattr(squares, miss)) / effect
        ends = binomial.exact(hits / (hits + misses), n, _level(goal))
        moved = [
            raw._replace(**{hit: end * (hits + misses), miss: (1 - end) * (hits + misses)}) for end in ends
        ]
        changes.append([along(query, mix(margins)) - value for margins in moved])
    down, up = (np.hypot(*pick(pick.reduce(changes, axis=1), 0)) for pick in (np.fmin, np.fmax))
    return Estimate(value, value - down, value + up)


def _folds(ranking: Ranking) -> Iterator[tuple[Ranking, Ranking]]:
    """(training part, held-out part): each side dealt out at random, and whole clusters together."""
    random = np.random.default_rng(20240229)
    sides = [side.compact() for side in ranking.sides]
    dealt = [_deal(side, random) for side in sides]
    if any((rows.sum(0) > 0).sum() < 2 for rows in dealt):
        return
    for fold in range(FOLDS):
        held = [rows[:, fold] for rows in dealt]
        train = Ranking(
            *(_part(side, side.masses.rows - rows) for side, rows in zip(sides, held, strict=True))
        )
        yield train, Ranking(*(_part(side, rows) for side, rows in zip(sides, held, strict=True)))


def _deal(side: Side, random: np.random.Generator) -> Array:
    rows = side.masses.rows
    if "cluster" not in side.keys and rows.max() > 1:
        return random.multinomial(rows, [1 / FOLDS] * FOLDS)
    fold = side.keys["cluster"] % FOLDS if "cluster" in side.keys else random.permutation(len(rows)) % FOLDS
    return rows[:, None] * (fold[:, None] == np.arange(FOLDS))


def _part(side: Side, rows: Array) -> Side:
    share, mass = rows / side.masses.rows, side.masses
    return replace(side, mass=Mass(rows, *(x if x is None else x * share for x in mass[1:]))).take(
        np.flatnonzero(rows)
    )


def _shortfall(
    goal: Goal, bounds: Sequence[Estimate], counts: Counts
) -> Iterator[tuple[Requirement, int | None, int]]:
    """How many rows would show each unmet requirement, were the value at the threshold to stay as it is."""
    estimator = Estimator(counts)
    for requirement, bound in zip(goal.requirements, bounds, strict=True):
        if requirement.met_by(bound.low if requirement.at_least else bound.high):
            continue
        query = find(requirement.metric)
        trials = estimator.share_of(query, counts.positive_index if query.per_class else None)
        if not requirement.met_by(bound.value) or not goal.confidence:
            yield requirement, None, counts.rows
        elif trials and (goal.prevalence is None or trials[0].within_class):
            yield requirement, trials_needed(requirement, *trials, _level(goal)), round(trials[2])
        else:
            reach, lead = (
                abs((bound.low if requirement.at_least else bound.high) - bound.value),
                abs(bound.value - requirement.target),
            )
            yield (
                requirement,
                int(counts.rows * (reach / lead) ** 2) + 1 if lead > 1e-9 else None,
                counts.rows,
            )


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


def poor_default(ranking: Ranking, estimate: Estimate) -> Iterator[Note]:
    """A finding where another threshold's F1 lies well beyond what luck could add to that of 0.5."""
    cuts, tp, fp = ranking.steps
    if not (ranking.negative.total and ranking.positive.total) or np.isnan(estimate.value):
        return
    f1 = along(find("f1"), margins_at(ranking, tp, fp))
    at = int(f1.argmax())
    if f1[at] > max(estimate.value + 0.1, estimate.high, f1[-1] + 0.05):
        yield Note(
            "poor_threshold",
            {"value": estimate.value, "after": float(f1[at]), "threshold": repr(printed(cuts[at]))},
        )
