"""The result of `errors()`: the most confused pairs, the worst classes and clusters of classes."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypedDict

from ..analysis.matrix.confusions import Confusions, confusions
from ..core.counts import Counts, require_rows
from ..core.errors import whole_number
from ..core.labels import Label
from ..core.meta import Meta
from ..render.document import Document
from ..render.locale import Locale
from ..render.records import errors_record
from ..render.sections.errors import errors_document
from ..storage.header import header
from .result import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class ConfusedPair(TypedDict):
    """`share` is of the true class, and `reverse` is the count the other way round."""

    truth: Label
    pred: Label | None
    count: float
    share: float
    reverse: float


class WeakClass(TypedDict):
    """`taken_for` is the class's commonest wrong answer."""

    label: Label
    support: float
    errors: float
    recall: float
    taken_for: Label | None


class ConfusedCluster(TypedDict):
    """`errors` are those among the classes, and `share` is of their rows."""

    labels: list[Label]
    errors: float
    share: float


@dataclass(frozen=True, eq=False, repr=False)
class Errors(Result):
    """The `top` largest confusions of a matrix. `ConfusionMatrix.errors` makes one."""

    counts: Counts
    top: int

    def __post_init__(self) -> None:
        require_rows(self.counts)
        whole_number("top", self.top)

    @cached_property
    def _found(self) -> Confusions:
        return confusions(self.counts, self.top)

    @property
    def meta(self) -> Meta:
        return self.counts.meta

    @property
    def pairs(self) -> list[ConfusedPair]:
        """The wrong cells, largest first."""
        return self.to_dict()["pairs"]

    @property
    def worst(self) -> list[WeakClass]:
        """The classes, lowest recall first."""
        return self.to_dict()["worst"]

    @property
    def clusters(self) -> list[ConfusedCluster]:
        """Classes that are confused with each other."""
        return self.to_dict()["clusters"]

    @property
    def covered(self) -> float:
        """The share of all errors that `pairs` holds."""
        return self._found.share_in(self._found.pairs)

    def plot(
        self, ax: Axes | None = None, *, view: str = "confused", lang: str | None = None, **style: Any
    ) -> Axes:
        """The heatmap of the most confused classes."""
        from ..render.plots.heatmap import heatmap

        return heatmap(self.counts, self.locale(lang), ax, view=view, **style)

    def to_dict(self, lang: str | None = None) -> dict[str, Any]:
        return header("errors") | errors_record(self.counts, self._found)

    def document(self, locale: Locale) -> Document:
        return errors_document(self.counts, self._found, locale)
