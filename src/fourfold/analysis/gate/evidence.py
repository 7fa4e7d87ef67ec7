"""What a gate, a plan or an unpaired comparison asks of a result: any metric by name, with its interval."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ...core.counts import Counts
from ...core.errors import InputError
from ...core.keys import GroupName
from ...core.labels import Label
from ...core.meta import Note
from ...core.patterns import Patterns
from ...metrics.catalogue import Query
from ...metrics.cells import Cells
from ..estimate.rows import UNLABELLED
from ..intervals.estimator import UNDEFINED, Estimate
from ..intervals.shares import Share
from .requirements import Requirement, Status


class Measured(NamedTuple):
    """A metric with its interval, the `rows` behind it, its range, and whether "higher" or "lower" is `better`.

    `trials` is (share, observed, rows) where the metric is a binomial share. Where the estimate is a change,
    `baseline` is the value that it changed from.
    """

    estimate: Estimate
    rows: int
    span: tuple[float, float]
    better: str | None
    trials: tuple[Share, float, float] | None = None
    baseline: float | None = None

    @classmethod
    def of(
        cls, query: Query, estimate: Estimate, rows: int, trials: tuple[Share, float, float] | None = None
    ) -> Measured:
        return cls(estimate, rows, query.metric.range, query.metric.better, trials)


class Evidence:
    """The measurements of one result at one confidence level. A subclass gives `counted` and `of_metric`.

    Attributes:
        counted: The rows behind the measurements.
        default_metrics: What may not drop from a baseline, where the user names no metric.
        in_catalogue: Whether its metrics go by the catalogue's names, and not by names of its own.
        has_baseline: Whether `change` is given.
        unchanged: Whether the result is the same as its baseline, so that a change is judged by its value.
        notes: What to tell the reader beside the outcome.
        advice: What to add where a change is inconclusive.
    """

    counted: Counts | Patterns
    default_metrics: Sequence[str] = ("accuracy", "macro_f1")
    in_catalogue = True
    has_baseline = False
    unchanged = False
    notes: Sequence[Note] = ()
    advice: Sequence[Note] = ()

    def measure(self, name: str) -> Measured:
        """A metric by any of its names, or "labelled": the share of rows that have a truth, which is known exactly."""
        if is_labelled(name):
            return Measured(Estimate(*[self.labelled] * 3), self.counted.rows, (0.0, 1.0), "higher")
        measured = self.of_metric(name)
        return (
            measured._replace(estimate=UNDEFINED, trials=None)
            if self.counted.meta.unrepresented
            else measured
        )

    def of_metric(self, name: str) -> Measured:
        raise NotImplementedError

    @property
    def labelled(self) -> float:
        rows, left_out = self.counted.rows, self.counted.meta.left_out
        return rows / max(rows + sum(left_out.get(reason, 0) for reason in UNLABELLED), 1)

    def change(self, name: str) -> Measured:
        """The metric less its baseline."""
        raise InputError("There is no baseline to measure a change from.")

    def status(self, requirement: Requirement, estimate: Estimate) -> Status:
        """Whether the estimate shows that the requirement is met."""
        return requirement.status(estimate.low, estimate.high)

    def groups(self) -> Mapping[GroupName, Evidence]:
        """The same for each group of `by=`."""
        return {}

    @property
    def group_columns(self) -> tuple[str, ...]:
        return self.counted.table.names("group")

    def supports(self) -> dict[Label, float]:
        """The size of each class that occurs, the background aside."""
        counts = self.counted
        assert isinstance(counts, Counts)
        sizes = zip(counts.labels, Cells.of(counts).support.tolist(), strict=True)
        return {label: size for label, size in sizes if size and label != counts.meta.background}

    def classes(self) -> list[Label]:
        """What `[*]` stands for: the classes that occur, and those that the user listed or that 0/1 implies."""
        meta = self.counted.meta
        expected = meta.labels if meta.ordered or len(meta.labels) == 2 else self.supports()
        return [label for label in expected if label != meta.background]

    def each_class(self, metric: str) -> list[str]:
        """The metric's name; or, where it ends in `[*]`, a name for each class."""
        if not metric.endswith("[*]") or "*" in self.counted.labels:
            return [metric]
        return [f"{metric[:-3]}[{label}]" for label in self.classes()]

    def with_classes_of(self, counts: Counts) -> Evidence:
        """The same with the classes and the positive class of `counts`, whose classes include these."""
        return self

    def same_counts(self, other: Evidence) -> bool:
        """Whether the two hold the very same counts, scores included."""
        return False


class WithBaseline(Evidence):
    """A result, `now`, beside its baseline, `before`. A subclass gives `change`."""

    has_baseline = True

    def __init__(self, now: Evidence, before: Evidence, unchanged: bool) -> None:
        self.now, self.before, self.unchanged = now, before, unchanged
        self.counted, self.in_catalogue = now.counted, now.in_catalogue
        # The shorter list is of the result that offers less, such as scores alone.
        self.default_metrics = min(now.default_metrics, before.default_metrics, key=len)

    def measure(self, name: str) -> Measured:
        return self.now.measure(name)

    def supports(self) -> dict[Label, float]:
        return self.now.supports()

    @property
    def group_columns(self) -> tuple[str, ...]:
        return self.now.group_columns


def is_labelled(name: str) -> bool:
    return isinstance(name, str) and name.lower() in ("labelled", "labeled")
