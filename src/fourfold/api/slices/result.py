"""The result of a search for weak slices."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, overload

import numpy as np

from ...analysis.intervals.estimator import Estimate
from ...analysis.slices.summary import SliceSummary, WeakSlice
from ...core.labels import Label
from ...core.mass import Array
from ...core.meta import Meta, Note
from ...read.features.condition import Condition
from ...read.opening import open_table
from ...render.document import Document
from ...render.locale import Locale
from ...render.sections import slices as sections
from ...render.sections.rules import rule_text
from ...storage.header import header
from ..inputs.features import in_memory
from ..matrix_methods import MatrixMethods
from ..result import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class Slice:
    """The rows that meet a rule, and how the model does on them. For two models, figures are new less old."""

    found: WeakSlice
    summary: SliceSummary
    whole: MatrixMethods
    locale: Locale

    @property
    def rule(self) -> str:
        """The conditions in words, such as "plan = intl and day_minutes < 217"."""
        return rule_text(self.conditions, self.locale)

    @property
    def conditions(self) -> tuple[Condition, ...]:
        """The rule's conditions, each with its column and its values or range."""
        return self.found.conditions

    @property
    def rows(self) -> int:
        """All the rows that meet the rule, whether or not the metric looks at them."""
        return self.found.rows

    @property
    def value(self) -> float:
        """The metric within the slice."""
        return self.found.inside.value

    @property
    def interval(self) -> tuple[float, float]:
        """The confidence interval of `value`, widened towards the other rows to allow for the search."""
        return self.found.inside.low, self.found.inside.high

    @property
    def outside(self) -> Estimate:
        """The metric on all the other rows, as (value, low, high)."""
        return self.found.outside

    @property
    def p_value(self) -> float:
        """For the slice being no worse than the other rows, adjusted for every rule that the search could find."""
        return self.found.p_value

    @property
    def error_share(self) -> float:
        """The slice's part of the errors that the metric counts; for two models, of the new model's own."""
        return self.found.error_share

    @property
    def harder_class(self) -> Label | None:
        """Set where the slice is weak only because it holds more of this class."""
        return self.found.harder_class

    @property
    def matrix(self) -> MatrixMethods:
        """The slice's own confusion matrix; for two models, the new one's."""
        return self.whole.with_counts(self.found.matrices[-1])

    @property
    def baseline(self) -> MatrixMethods | None:
        """For two models, the old one's matrix within the slice."""
        return self.whole.with_counts(self.found.matrices[0]) if self.summary.models else None

    def mask(self, features: Any) -> Array:
        """Which rows meet the rule.

        Args:
            features: These rows or any others with the same columns, as `features=` or `data=` takes them.

        Returns:
            A NumPy array with a boolean for each row.
        """
        table = in_memory(features, self.conditions[0].column) or open_table(features)
        names = [table.column(condition.column, "the rule") for condition in self.conditions]
        parts = [
            np.all([x.holds(column) for x, column in zip(self.conditions, columns, strict=True)], 0)
            for columns in table.slices(names)
        ]
        return np.concatenate([np.empty(0, bool), *parts])

    def __repr__(self) -> str:
        return sections.describe(self.summary, self.found, self.locale)


@dataclass(frozen=True, eq=False, repr=False)
class Slices(Result, Sequence[Slice]):
    """The weak slices, worst first. It is empty where none is real. `slices` makes one.

    `whole` is the matrix of all the rows.
    """

    summary: SliceSummary
    whole: MatrixMethods

    @property
    def meta(self) -> Meta:
        return self.whole.meta

    @property
    def searched(self) -> list[Hashable]:
        """The columns that were searched."""
        return list(self.summary.searched)

    @property
    def skipped(self) -> dict[Hashable, str]:
        """The others, each with its reason: "id", "output", "constant", "unreadable", or what it gives away
        ("truth", "pred" or "errors")."""
        return dict(self.summary.skipped)

    @property
    def verdict(self) -> str:
        """What the search found, in a sentence or two."""
        return sections.verdict(self.summary, self.locale(), self._sampling)

    @property
    def _sampling(self) -> list[Note]:
        return Meta(unrepresented=self.summary.unrepresented).sampling

    def __len__(self) -> int:
        return len(self.summary.slices)

    def __iter__(self) -> Iterator[Slice]:
        return (Slice(weak, self.summary, self.whole, self.locale()) for weak in self.summary.slices)

    @overload
    def __getitem__(self, index: int) -> Slice: ...
    @overload
    def __getitem__(self, index: slice) -> list[Slice]: ...
    def __getitem__(self, index: int | slice) -> Slice | list[Slice]:
        if not self and not isinstance(index, slice):
            raise IndexError("No weak slice was found, so the result is empty. Test it with `if found:`.")
        return list(self)[index]

    def plot(self, ax: Axes | None = None, *, lang: str | None = None, **style: Any) -> Axes:
        """Each slice's metric with its interval, beside that of all the rows."""
        from ...render.plots.slices import slices_plot

        return slices_plot(self.summary, self.locale(lang), ax, **style)

    def to_dict(self, lang: str | None = None) -> dict[str, Any]:
        return (
            header("slices")
            | {"left_out": dict(self.whole.counts.left_out)}
            | sections.record(self.summary, self.locale(lang), self._sampling)
        )

    def document(self, locale: Locale) -> Document:
        return sections.slices_document(self.summary, self.whole.counts, locale, self._sampling, page=False)

    def to_csv(self, lang: str | None = None) -> str:
        """A line for each slice, as CSV that Excel opens rightly."""
        from ...render.spreadsheet import document_csv

        return document_csv(
            Document("", [sections.table(self.summary, self.summary.slices, self.locale(lang))])
        )

    def page(self, locale: Locale) -> Document:
        return sections.slices_document(self.summary, self.whole.counts, locale, self._sampling, page=True)
