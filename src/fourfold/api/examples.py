"""The rows behind a cell."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, Unpack

from ..core.counts import Counts
from ..core.errors import InputError, quote, whole_number
from ..core.labels import Label
from ..core.mass import Array
from ..core.meta import Meta
from ..metrics.compute import positive_index
from ..read.opening import Bound
from ..read.scores.columns import score_roles
from ..read.second_pass.examples import Confidence, listed
from ..render.document import Document
from ..render.locale import Locale
from ..render.sections.errors import row_blocks
from ..storage.header import header
from .inputs.extra_columns import ExtraColumns
from .inputs.options import Shared
from .inputs.predictions import count_predictions
from .result import Result, language

_FOUR = {"TP": (True, True), "FN": (True, False), "FP": (False, True), "TN": (False, False)}


class NamedCell(NamedTuple):
    """TP, FN, FP or TN of the positive class."""

    cell: str
    positive: Label


@dataclass(frozen=True, eq=False, repr=False)
class Examples(Result):
    """Some rows of one cell or, where `cell` is None, of all the errors, as dicts. `total` is how many there are."""

    total: int
    rows: list[dict[str, Any]]
    cell: tuple[Label | None, ...] | None
    about: Meta
    by_confidence: bool = False

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def to_dict(self, lang: str | None = None) -> dict[str, Any]:
        cell: dict[str, Any] = {"cell": None}
        if isinstance(self.cell, NamedCell):
            cell = self.cell._asdict()
        elif self.cell:
            cell = dict(zip(("truth", "pred"), self.cell, strict=True))
        return header("examples") | cell | {"total": self.total, "rows": self.rows}

    @property
    def meta(self) -> Meta:
        return self.about

    def document(self, locale: Locale) -> Document:
        if self.cell is None:
            title = locale("errors.wrong_rows")
        elif isinstance(self.cell, NamedCell):
            name, label = self.cell
            title = locale("errors.rows_of", name=name, says=locale(f"word.{name}"), label=label)
        else:
            title = locale("errors.rows", label=self.cell[0], other=self.cell[1])
        return Document(title, list(row_blocks(self.total, self.rows, self.by_confidence, locale)))


def examples(
    truth: Any = None,
    pred: Any = None,
    *,
    cell: Any = None,
    show: Any = None,
    score: Any = None,
    threshold: float | None = None,
    confidence: Any = None,
    top: int = 20,
    lang: str = "en",
    **options: Unpack[Shared],
) -> Examples:
    """Some wrong rows, or those of one cell, from data of any size: the first, or with scores the most confident.

    Args:
        truth, pred, **options: As for `confusion_matrix`.
        cell: "TP", "FN", "FP" or "TN"; or a true class and a prediction, which is None for rows that have none.
            The default is every wrong row.
        score, threshold, confidence: As for `evaluate`.
        show: The columns to list. The default is all of them or, for arrays, each row's index and, without `cell`,
            its truth and prediction.
        top: How many rows at most.

    Returns:
        The rows as dicts, with the number that there are in all.

    Example:
        >>> examples([0, 1, 1], [0, 0, 1]).rows
        [{'index': 1, 'truth': 1, 'pred': 0}]
        >>> examples([0, 1, 1], [0, 0, 1], cell=(1, 0)).rows
        [{'index': 1}]
    """
    top, data = whole_number("top", top), options.get("data")
    if show is None and data is None and isinstance(truth, Iterable):
        truth = truth if hasattr(truth, "__len__") else list(truth)
        show = {"index": truth.index if hasattr(truth, "iloc") else range(len(truth))}
        if cell is None:
            pred = list(pred) if isinstance(pred, Iterator) else pred
            show |= {"truth": truth} | ({} if pred is None else {"pred": pred})
    extra = ExtraColumns.of(show, None, truth, options)
    counts, source = count_predictions(truth, pred, options, score, threshold, confidence, more=extra.roles)
    if not extra.shown:
        table, names = source.bound.table, source.bound.names
        extra = ExtraColumns(
            {f"{x[-1]} ({x[0] + 1})" if isinstance(x, tuple) else str(x): x for x in table.columns}
        )
        source = source._replace(bound=Bound(table, {**names, **extra.roles}))
    chosen, named = _cells(counts, cell)
    order = None
    if counts.scores:
        roles = list(score_roles(score if confidence is None else confidence, truth, data)[0])
        order = Confidence(roles, counts.positive_index if len(roles) == 1 and confidence is None else None)
    places = (counts.truth * (counts.k + 1) + counts.pred)[chosen]
    found = listed(source, list(extra.roles), places, top, order) if len(places) else []
    rows = [dict(zip(extra.shown, row, strict=True)) for row in found]
    total = int(counts.mass.rows[chosen].sum())
    return Examples(total, rows, named, counts.meta, order is not None, lang=language(lang))


def _cells(counts: Counts, cell: Any) -> tuple[Array, tuple[Label | None, ...] | NamedCell | None]:
    """Which of the occupied cells are meant, and how to name them."""
    if cell is None:
        return counts.truth != counts.pred, None
    if isinstance(cell, str) and cell.upper() in _FOUR:
        index, (true, flagged) = positive_index(counts, f"cell={quote(cell)}"), _FOUR[cell.upper()]
        answered = (counts.pred < counts.k) | true  # a negative row with no prediction is no true negative
        chosen = ((counts.truth == index) == true) & ((counts.pred == index) == flagged) & answered
        return chosen, NamedCell(cell.upper(), counts.labels[index])
    if not isinstance(cell, tuple | list) or len(cell) != 2:
        raise InputError(
            f"cell= is TP, FN, FP or TN, or a true class and a prediction such as ('cat', 'dog'), not {quote(cell)}."
        )
    place = counts.locate(cell[0], "cell="), counts.k if cell[1] is None else counts.locate(cell[1], "cell=")
    return (counts.truth == place[0]) & (counts.pred == place[1]), tuple(
        [*counts.labels, None][at] for at in place
    )
