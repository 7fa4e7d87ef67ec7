"""A chosen threshold."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ...analysis.curves.round_thresholds import roundest_like
from ...analysis.estimator import Estimate
from ...analysis.threshold_choice import Choice
from ...core.meta import Meta
from ...metrics.catalogue import Query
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
        """Where unsupported for want of data: the rows of the kind that the requirement looks at, for 80% power."""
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
