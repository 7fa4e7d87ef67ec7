"""The matrix on a page: a table for few classes, and a map to search and zoom for many."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from rich.cells import cell_len

from ...analysis.matrix.views import DenseMatrix, uncounted_class
from ...analysis.page.matrix import PageMatrix
from ...core.counts import Counts
from ..document import Widget
from ..locale import DASH, Locale, amount, percent, visible
from ..sections.matrix import role_under
from ..wrapping import shorten_all
from .widths import matrix_fit, text_table_fit

if TYPE_CHECKING:
    from ...read.second_pass.examples import Samples

_LONGEST_TEXT, _SHORT_NAME = 400, 22
_WORDS = (
    *(
        f"page.cell_{kind}"
        for kind in ("right", "wrong", "blank", "missed", "spurious", "uncounted", "never")
    ),
    *("page.taken_for", "page.taken_for_it", "page.more", "page.also_matching", "page.not_found"),
    *("page.in_view", "page.all_in_view", "page.no_rows", "page.sample"),
    *("plot.truth", "plot.pred", "word.quoted", "word.comma"),
)


class TableCell(NamedTuple):
    """`roles` has the cell's name, such as TP, under each positive class. `strength` is its colour's, up to 1."""

    truth: int
    pred: int
    size: str
    share: str
    tone: str
    strength: float
    roles: dict[int, str]


class Axis(NamedTuple):
    title: str
    names: list[str]
    short: list[str]
    totals: list[str]


def matrix_widget(matrix: PageMatrix, samples: Samples | None, locale: Locale) -> Widget:
    counts = matrix.counts
    names = [visible(locale.class_name(counts, at)) for at in range(len(matrix.predicted))]
    short = shorten_all(names, _SHORT_NAME)
    script = _cells(matrix, names, locale) | {"rows": samples and _rows(samples, counts)}
    shared = {
        "script": script,
        "size": counts.k,
        "columns": samples.columns if samples else (),
        "sample_fit": samples and text_table_fit(len(samples.columns)),
        "showing": "shares" if counts.meta.unit == "pixel" else "counts",
    }
    if matrix.order:
        return Widget("map", {**shared, "script": script | _map(matrix, short)})
    grid = _grid(matrix)
    truth = Axis(
        locale("plot.truth"), names[: counts.k], short[: counts.k], list(map(amount, matrix.support))
    )
    pred = Axis(locale("plot.pred"), names, short, list(map(amount, matrix.predicted)))
    views = [(truth, pred, grid), (pred, truth, list(zip(*grid, strict=True)))]
    fit = matrix_fit(names, [*truth.totals, *pred.totals], amount(counts.n), counts.k)
    return Widget("matrix", {**shared, "views": views, "total": amount(counts.n), "fit": fit})


def _cells(matrix: PageMatrix, names: list[str], locale: Locale) -> dict[str, Any]:
    """What the script needs to put any cell into words. `texts` are distinct and in ascending order."""
    counts, largest = matrix.counts, matrix.errors.pairs
    texts, place = np.unique(np.array([counts.amount, matrix.share]).T, axis=0, return_inverse=True)
    return {
        "names": names,
        "support": list(map(amount, matrix.support.tolist())),
        "background": uncounted_class(counts),
        "truth": counts.truth.tolist(),
        "pred": counts.pred.tolist(),
        "text": place.ravel().tolist(),
        "texts": [[amount(count), percent(part)] for count, part in texts.tolist()],
        "first": [largest[0].truth, largest[0].pred] if largest else [int(counts.truth[0])] * 2,
        "words": {key.rpartition(".")[2]: locale.pattern(key) for key in _WORDS},
    }


def _rows(samples: Samples, counts: Counts) -> dict[str, Any]:
    """For each cell, how many rows it has and the first of them."""

    def text(value: object) -> str:
        whole = (
            "" if value is None else f"{value:.6g}" if isinstance(value, float) and value % 1 else str(value)
        )
        shown = "\n".join(map(visible, whole[:_LONGEST_TEXT].replace("\r\n", "\n").split("\n")))
        return shown + "…" * (len(whole) > _LONGEST_TEXT)

    cells = zip(counts.truth.tolist(), counts.pred.tolist(), counts.mass.rows.tolist(), strict=True)
    return {
        f"{truth},{pred}": [amount(size), [list(map(text, row)) for row in samples.rows[truth, pred]]]
        for truth, pred, size in cells
        if (truth, pred) in samples.rows
    }


def _grid(matrix: PageMatrix) -> list[list[TableCell]]:
    counts, dense = matrix.counts, DenseMatrix.of(matrix.counts)
    table, shares = dense.amounts, dense.shares("truth")

    def cell(truth: int, pred: int) -> TableCell:
        if truth == pred == dense.uncounted:
            return TableCell(truth, pred, DASH, DASH, "none", 0, {})
        size, share = table[truth, pred].item(), float(shares[truth, pred])
        strength = share**0.6 if size else 0
        tone = ("right" if truth == pred else "wrong") + " deep" * (strength > 0.8) if size else "none"
        roles = {at: role_under(at, truth, pred) for at in matrix.classes} if counts.k == 2 else {}
        return TableCell(truth, pred, amount(size), percent(share), tone, strength, roles)

    return [[cell(truth, pred) for pred in range(table.shape[1])] for truth in range(counts.k)]


def _map(matrix: PageMatrix, short: list[str]) -> dict[str, Any]:
    counts, share = matrix.counts, matrix.share
    wrong = counts.truth != counts.pred
    # Errors are the subject, so the largest of them take the full colour.
    scale = np.where(wrong, np.quantile(share[wrong], 0.995) if wrong.any() else 1, 1)
    return {
        "ids": [visible(str(label)) for label in counts.labels] if counts.names else [],
        "short": short,
        "letters": max(map(cell_len, short)),
        "order": matrix.order,
        "ordered": matrix.ordered,
        "strength": np.ceil(99 * np.minimum(share / scale, 1) ** 0.6).astype(int).tolist(),
    }
