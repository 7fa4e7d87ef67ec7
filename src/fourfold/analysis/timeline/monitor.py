"""The latest periods against the earlier ones, for a job that runs every period."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from ...core.counts import Counts
from ...core.keys import GroupName
from ...core.mass import Array
from ...core.meta import Note
from ...metrics.catalogue import Query, find
from ..estimate.estimator import PartialEstimator, own_method
from ..estimate.evidence import EstimateEvidence
from ..estimate.rows import all_rows, labelled_unevenly
from ..gate.evidence import Evidence, Measured
from ..gate.measurements import MatrixEvidence, ScoreEvidence
from ..gate.requirements import Requirement, Status
from ..intervals.estimator import UNDEFINED, Estimate
from .changes import Segments, segment
from .periods import PeriodTable
from .scored import metric_value
from .series import require_rate
from .weighting import weighted_periods

WINDOWS = (1, 2, 4, 8)
_RUNS_A_YEAR = {"hour": 8760, "day": 365, "week": 52, "month": 12, "quarter": 4, "year": 1}
_RUNS_OF_ROWS = 50
_SEARCH_ALPHA = 0.025


class WindowChange(NamedTuple):
    """The metric in the `latest` periods less its `baseline` in the `earlier` ones. Both are indexes of periods."""

    change: Estimate
    baseline: float
    earlier: Array
    latest: Array


class TimelineEvidence(Evidence):
    """A metric is that of the latest complete period, and its change is from the earlier periods.

    The risk of a false alarm that `level` allows is for a year of runs, so it is divided among those runs and among
    the windows that each of them tries (Bonferroni). Without an alarm, a requirement not to get worse passes.
    """

    counted: Counts
    has_baseline = True

    def __init__(self, periods: PeriodTable, query: Query, level: float, method: str) -> None:
        self.periods, self.query, self.level, self.method = periods, query, level, method
        self.default_metrics = (query.name,)
        self.last = int(periods.within(periods.complete).index.max(initial=0))
        self.counted = periods.counts([self.last])
        self.latest: Evidence = MatrixEvidence(self.counted, level, method)
        self.uneven = labelled_unevenly(periods.all_within(periods.complete))
        if self.uneven:
            rows = all_rows(periods.all_within([self.last]))
            weighted = weighted_periods(periods, query).counts([self.last])
            scored = ScoreEvidence(weighted, level, method) if weighted.scores else None
            self.latest = EstimateEvidence(PartialEstimator(rows, level, own_method(method)), scored)
        self.runs = _RUNS_A_YEAR.get(str(periods.every), _RUNS_OF_ROWS)
        self.compared: dict[str, WindowChange] = {}

    def of_metric(self, name: str) -> Measured:
        return self.latest.measure(name)

    @property
    def labelled(self) -> float:
        return self.periods.periods[self.last].with_truth

    def change(self, name: str) -> Measured:
        """Of the windows tried, the change whose bound is least favourable."""
        query = find(name)
        require_rate(query, Counts.of(self.periods.all_within([self.last])))
        measured = Measured.of(query, UNDEFINED, self.counted.rows)
        if not (found := [x for x in self._comparisons(query) if not np.isnan(x.change.value)]):
            return measured
        fall, rise = min(found, key=lambda x: x.change.high), max(found, key=lambda x: x.change.low)
        either = fall if fall.change.high < -rise.change.low else rise
        worst = self.compared[query.name] = {"higher": fall, "lower": rise}.get(
            query.metric.better or "", either
        )
        return measured._replace(estimate=worst.change, baseline=worst.baseline)

    def _comparisons(self, query: Query) -> Iterator[WindowChange]:
        """The last few periods, and all those since the last change, each against what came before."""
        periods = weighted_periods(self.periods, query)
        segments = segment(periods, query, _SEARCH_ALPHA)
        *_, start, since, size = [0, *segments.edges]
        if size < 2 or segments.metric.periods[-1] != self.last or periods.table.meta.unrepresented:
            return
        risk = (1 - self.level) / self.runs / (len(WINDOWS) + 1)
        # A window that reaches back past the last change would hold a fall that has since been mended.
        for length in (x for x in WINDOWS if x <= min(size - since, size // 2)):
            yield _compare(periods, query, segments, slice(0, size - length), risk)
        for first in {0, start} if since else ():
            # The date was searched for, among about as many independent ones as the logarithm of their number.
            yield _compare(periods, query, segments, slice(first, since), risk / np.log2(2 * size))

    def status(self, requirement: Requirement, estimate: Estimate) -> Status:
        status = super().status(requirement, estimate)
        no_alarm = requirement.relative and (not requirement.target or requirement.met_by(0.0))
        return "pass" if no_alarm and status == "inconclusive" and not np.isnan(estimate.low) else status

    def groups(self) -> Mapping[GroupName, Evidence]:
        table, present = self.periods.table, self.counted.groups
        parts = table.entries_by(table.keys("group")) if present else {}
        own = {name: self.periods.where(parts[name]).without_groups() for name in present}
        return {name: TimelineEvidence(x, self.query, self.level, self.method) for name, x in own.items()}

    @property
    def notes(self) -> list[Note]:  # type: ignore[override]
        every, periods = self.periods.every, self.periods.periods
        notes = [Note("latest_period", {"start": periods[self.last].opening})]
        if self.uneven:
            notes.append(Note("judged_for_all_rows", {}))
        if waiting := len(periods) - 1 - self.last:
            notes.append(Note("later_periods", {"count": waiting}))
        for name, (_, _, earlier, latest) in list(self.compared.items())[:5]:
            sizes = {"latest": len(latest), "earlier": len(earlier)}
            notes.append(
                Note("periods_compared", {"metric": name, "start": periods[latest[0]].opening, **sizes})
            )
        if not self.compared:
            return [*notes, Note("no_earlier_periods", {})]
        code = "false_alarms_a_year" if isinstance(every, str) else "false_alarms_in_runs"
        return [*notes, Note(code, {"rate": (1 - self.level) / 2, "runs": self.runs})]


def _compare(
    periods: PeriodTable, query: Query, segments: Segments, baseline: slice, risk: float
) -> WindowChange:
    """The periods of `baseline` against all those after it."""
    sides = baseline, slice(baseline.stop, len(segments.metric.periods))
    earlier, latest = (segments.metric.periods[side] for side in sides)
    before, after = (metric_value(query, periods.counts(own)) for own in (earlier, latest))
    below, above = segments.difference(*sides, 1 - risk)
    change = after - before
    return WindowChange(Estimate(change, change - below, change + above), before, earlier, latest)
