"""A chosen threshold, and the goal that it is chosen for."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ...analysis.curves.round_thresholds import roundest_like
from ...analysis.curves.threshold_choice import Choice, Goal, default_objective, read_costs
from ...analysis.gate.requirements import parse
from ...analysis.intervals.estimator import Estimate
from ...analysis.matrix.prevalence import check_share
from ...core.errors import InputError
from ...core.meta import Meta
from ...metrics.catalogue import Query, find
from ...render import records
from ...render.document import Document
from ...render.locale import Locale
from ...render.sections.threshold import threshold_document
from ..matrix_methods import MatrixMethods
from ..result import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class Threshold(Result):
    """The result of `Curves.best`.

    `matrix` is the `ConfusionMatrix` at the threshold, on the rows that chose it, and so is optimistic.
    """

    choice: Choice
    matrix: MatrixMethods
    level: float

    @property
    def meta(self) -> Meta:
        return self.matrix.meta

    @cached_property
    def _figures(self) -> list[dict[Query, Estimate]]:
        return self.choice.figures(self.level)

    @property
    def threshold(self) -> float:
        """Call a row positive when its score is at least this. As printed, it gives the same counts."""
        return self.choice.threshold

    @property
    def supported(self) -> bool:
        """Whether the data shows the requirements to be met. If not, `threshold` is only the nearest miss."""
        return self.choice.supported

    @property
    def needed(self) -> int | None:
        """Where unsupported for want of data: the rows of the kind that the requirement looks at, for 80% power.

        With weights or clusters, it counts all the rows.
        """
        return max((x.needed for x in self.choice.needed if x.needed), default=None)

    @property
    def cross_fitted(self) -> MatrixMethods | None:
        """The matrix when each fifth of the rows gets the threshold that the others choose."""
        crossed = self.choice.cross_fitted
        return None if crossed is None else self.matrix.with_counts(crossed)

    def plot(self, ax: Axes | None = None, *, lang: str | None = None, **style: Any) -> Axes:
        """The heatmap at the threshold."""
        return self.matrix.plot(ax, lang=lang or self.lang, **style)

    def to_dict(self, lang: str | None = None) -> dict[str, Any]:
        """Holds the matrix at the threshold in the saved form, so that `load` opens it as that report."""
        choice, (own, *crossed) = self.choice, self._figures
        requirements = [
            {"requirement": requirement.text, **records.estimate_record(bound)}
            for requirement, bound in zip(choice.goal.requirements, choice.bounds, strict=True)
        ]
        report = self.matrix.report(metrics=[query.name for query in own], level=self.level)
        return report.to_dict(lang or self.lang) | {
            "kind": "threshold",
            "threshold": self.threshold,
            "supported": self.supported,
            "needed": self.needed,
            "requirements": requirements,
            "cross_fitted": records.estimate_records({q.name: x for q, x in crossed[0].items()})
            if crossed
            else None,
        }

    def document(self, locale: Locale) -> Document:
        return threshold_document(self.choice, self.threshold, self._figures, self.level, locale)

    def page(self, locale: Locale) -> Document:
        """With the roundest threshold that gives the same counts, since `threshold` is some row's own score."""
        threshold = roundest_like(self.choice.ranking, self.threshold)
        return threshold_document(self.choice, threshold, self._figures, self.level, locale)


def read_goal(
    meta: Meta,
    maximize: str | None,
    minimize: str | None,
    require: str | Iterable[str] | None,
    costs: Mapping[str, float] | None,
    prevalence: float | Mapping[Any, float] | None,
    confidence: float | None,
) -> Goal:
    """The arguments of `Curves.best`, checked. `meta` has the scored class as its positive one."""
    if sum(x is not None for x in (maximize, minimize, costs)) > 1:
        raise InputError("Give one of maximize=, minimize= and costs=.")
    if meta.unrepresented:
        raise InputError(
            f"No threshold can be chosen, since the labelled rows cannot stand for {meta.unrepresented:,} others. "
            "Label a random sample of those. To choose one for the labelled rows alone, pass only those."
            + " Weighting for uneven labelling needs every row's score, so try it without ignore=."
            * ("ignored" in meta.left_out)
        )
    requirements = [x._replace(metric=_metric(x.metric, meta).name) for x in parse(require or ())]
    if isinstance(prevalence, Mapping) and [_is_positive(x, meta) for x in prevalence] == [True]:
        (prevalence,) = prevalence.values()
    objective = _metric(named, meta) if (named := maximize or minimize) else None
    if maximize and objective and objective.metric.better == "lower":
        raise InputError(f"Lower is better for {objective.name}. Pass it as minimize=.")
    return Goal(
        objective or (default_objective(requirements) if costs is None else None),
        minimize is not None,
        None if costs is None else read_costs(costs),
        requirements,
        None if prevalence is None else check_share(prevalence),
        confidence,
    )


def _is_positive(label: Any, meta: Meta) -> bool:
    return meta.labels[meta.locate(label, "label=")] == meta.positive


def _metric(name: str, meta: Meta) -> Query:
    """A metric at a threshold. It may name the scored class, which it is for anyway."""
    if (query := find(name)).metric.needs_scores:
        raise InputError(f"{name} is the same at every threshold. To require it, use check().")
    return (
        replace(query, label=None) if query.label is not None and _is_positive(query.label, meta) else query
    )
