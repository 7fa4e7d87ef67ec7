"""The release gate: whether the data shows that requirements are met, on the whole and in each group."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from ...core.counts import Counts
from ...core.errors import InputError
from ...core.keys import GroupName
from ...core.meta import Note
from ...core.patterns import Patterns
from ..intervals.estimator import UNDEFINED, Estimate
from ..plan.sample_size import rows_to_settle
from .evidence import Evidence, Measured
from .requirements import Requirement, Status, check_range, two_sided_level

_STATUSES: tuple[Status, ...] = ("fail", "inconclusive", "pass")


class Outcome(NamedTuple):
    """One requirement, judged on all the rows or on one `group`.

    Attributes:
        estimate: What was held against the bar: the metric, or its change from the `baseline`.
        more_rows: The further rows that would settle an inconclusive one with 80% power.
        needed, counted: For a share, the rows that it takes and has of those it looks at, such as positives.
        among: Where the bound shows a miss that could be luck among so many classes or groups, their number.
    """

    requirement: Requirement
    status: Status
    estimate: Estimate
    baseline: float | None = None
    group: GroupName | None = None
    more_rows: int | None = None
    needed: int | None = None
    counted: int | None = None
    among: int | None = None

    @property
    def outlook(self) -> Status | None:
        """What `more_rows` would bring if the value stays as it is."""
        if self.more_rows is None:
            return None
        return "pass" if self.requirement.met_by(self.estimate.value) else "fail"

    @property
    def above_bar(self) -> Estimate:
        """The estimate and its bounds, less the requirement's target."""
        return Estimate(*(end - self.requirement.target for end in self.estimate))

    @property
    def passing_bar(self) -> float | None:
        """For an inconclusive one, the strictest target of four decimals, or four figures, that would pass."""
        bound, sign = self.requirement.bound(self.estimate), 1 if self.requirement.at_least else -1
        if self.status != "inconclusive" or not math.isfinite(bound):
            return None
        digits = 4 - len(str(int(abs(bound)))) * (abs(bound) >= 10)
        return round(sign * math.floor(sign * bound * 10.0**digits - 1e-6) / 10.0**digits, digits) + 0.0

    @property
    def passing_margin(self) -> float | None:
        """The same for a change from a baseline, as the drop to allow."""
        if self.passing_bar is None or not self.requirement.relative:
            return None
        return -self.passing_bar if self.requirement.at_least else self.passing_bar


class GateSettings(NamedTuple):
    """`level` is the one-sided confidence, and `point` judges values in place of bounds."""

    level: float = 0.95
    point: bool = False
    margin: float = 0.0
    each_group: bool = False


class GateResult(NamedTuple):
    """`outcomes` decide the status. `failing_groups` clearly fail, and are among them only under `each_group`."""

    outcomes: Sequence[Outcome]
    settings: GateSettings
    counted: Counts | Patterns
    notes: Sequence[Note]
    advice: Sequence[Note] = ()
    by: tuple[str, ...] = ()
    groups: Mapping[GroupName, GateResult] = {}
    failing_groups: Sequence[Outcome] = ()

    @property
    def status(self) -> Status:
        """The worst of the outcomes."""
        found = {outcome.status for outcome in self.outcomes}
        return next(status for status in _STATUSES if status in found)

    @property
    def groups_worst_first(self) -> list[GroupName]:
        return sorted(self.groups, key=lambda name: _STATUSES.index(self.groups[name].status))


def worst_first(outcomes: Sequence[Outcome]) -> list[Outcome]:
    """Those that fail, then the inconclusive ones, then those that pass."""
    return sorted(outcomes, key=lambda outcome: _STATUSES.index(outcome.status))


def run_gate(
    evidence_at: Callable[[float], Evidence], rules: Sequence[Requirement], settings: GateSettings
) -> GateResult:
    """Judge the rules on the evidence, which `evidence_at` gives at any two-sided level.

    A pass needs every bound to clear its bar, so many bounds do not make a false pass likelier. One miss is a fail,
    so where a rule is for many classes or groups, a miss must hold at a level corrected for their number (Bonferroni).
    """
    evidence = evidence_at(two_sided_level(settings.level))
    groups, requirements = evidence.groups(), _requirements(rules, evidence, settings.margin)
    if settings.each_group and not groups:
        raise InputError("each_group=True needs groups. Pass by=, or make the result with by=.")

    @cache
    def corrected(tests: int) -> Mapping[GroupName | None, Evidence]:
        whole = evidence_at(two_sided_level(1 - (1 - settings.level) / tests))
        return dict([(None, whole), *whole.groups().items()])

    def confirmed(outcome: Outcome, times: int) -> Outcome:
        """The outcome, but inconclusive if a fail does not survive correcting for `times` groups and its classes."""
        tests = requirements[outcome.requirement] * times
        if outcome.status != "fail" or (tests == 1 and not settings.point):
            return outcome
        own = corrected(tests)[outcome.group]
        estimate = _measure(own, outcome.requirement, outcome.group).estimate
        clear = own.status(outcome.requirement, estimate) == "fail"
        return outcome if clear else outcome._replace(status="inconclusive", among=tests)

    def judged(own: Evidence, group: GroupName | None) -> list[Outcome]:
        return [_judge(own, requirement, group, settings) for requirement in requirements]

    def counting(outcomes: list[Outcome], times: int) -> list[Outcome]:
        return outcomes if settings.point else [confirmed(outcome, times) for outcome in outcomes]

    outcomes, by_group = judged(evidence, None), {name: judged(own, name) for name, own in groups.items()}
    in_groups = [outcome for own in by_group.values() for outcome in own]
    times = len(groups) + settings.each_group
    failing = [x for x in in_groups if confirmed(x, times).status == "fail"]
    outcomes = counting(outcomes + in_groups, times) if settings.each_group else counting(outcomes, 1)
    parts = {
        name: _result([x._replace(group=None) for x in counting(own, 1)], groups[name], settings)
        for name, own in by_group.items()
    }
    return _result(outcomes, evidence, settings)._replace(
        by=evidence.group_columns, groups=parts, failing_groups=failing
    )


def _result(outcomes: Sequence[Outcome], evidence: Evidence, settings: GateSettings) -> GateResult:
    notes, present = [*evidence.counted.meta.sampling, *evidence.notes], evidence.supports()
    if absent := [label for label in evidence.classes() if label not in present]:
        notes.append(Note("no_rows_of", {"labels": absent[:20], "classes": len(absent)}))
    unsettled = any(x.requirement.relative and x.status == "inconclusive" for x in outcomes)
    return GateResult(outcomes, settings, evidence.counted, notes, evidence.advice if unsettled else ())


def _requirements(rules: Sequence[Requirement], evidence: Evidence, margin: float) -> dict[Requirement, int]:
    """Every requirement to judge, with the number of classes that its rule stands for.

    Against a baseline, each metric that has no rule about the baseline gets one: not to drop by more than `margin`.
    """
    if not evidence.has_baseline and (not rules or any(rule.relative for rule in rules)):
        raise InputError(
            "Nothing to check against. Pass a requirement such as 'recall >= 0.95', or baseline=."
        )
    if margin and not evidence.has_baseline:
        raise InputError("margin= is the drop to allow from a baseline. Pass baseline= or a comparison too.")
    found: dict[Requirement, int] = {}
    for rule in rules:
        names = evidence.each_class(rule.metric)
        found |= {rule._replace(metric=name): len(names) for name in names}
    if evidence.has_baseline:
        relative = {x.metric for x in found if x.relative}
        defaults = {Requirement(name, ">=", 0.0): 1 for name in evidence.default_metrics}
        for rule, classes in list((found or defaults).items()):
            if rule.metric not in relative:
                better = evidence.measure(rule.metric).better
                rising = rule.at_least if better is None else better == "higher"
                found[Requirement(rule.metric, *((">=", -margin) if rising else ("<=", margin)), True)] = (
                    classes
                )
    return dict(sorted(found.items(), key=lambda item: item[0].relative))


def _measure(evidence: Evidence, requirement: Requirement, group: GroupName | None) -> Measured:
    """The requirement's metric or change. It is undefined in a group that lacks scores or a baseline."""
    try:
        return (evidence.change if requirement.relative else evidence.measure)(requirement.metric)
    except InputError:
        if group is None:
            raise
        return Measured(UNDEFINED, 0, (-math.inf, math.inf), None)


def _judge(
    evidence: Evidence, requirement: Requirement, group: GroupName | None, settings: GateSettings
) -> Outcome:
    measured = _measure(evidence, requirement, group)
    check_range(requirement, measured.span)
    estimate = measured.estimate
    if settings.point or (requirement.relative and evidence.unchanged):
        status = requirement.status(estimate.value, estimate.value)
    else:
        status = evidence.status(requirement, estimate)
    outcome = Outcome(requirement, status, estimate, measured.baseline, group)
    size = status == "inconclusive" and rows_to_settle(requirement, measured, two_sided_level(settings.level))
    if not size:
        return outcome
    counted = round(measured.trials[2]) if measured.trials else None
    return outcome._replace(more_rows=max(size.rows - measured.rows, 1), needed=size.trials, counted=counted)
