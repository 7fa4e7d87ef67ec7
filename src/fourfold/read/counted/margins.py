"""The rows and columns of a labelled matrix that are no classes: totals, metrics and extra figures."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from ...core import labels as rules
from ...core.errors import InputError, quote
from ...core.mass import Array
from .axes import refuse_unmatched
from .crosstab import Crosstab
from .figures import SHARES, as_floats, could_be_count
from .headings import is_metric, is_total


def without_margins(found: Crosstab, declared: Collection[Any]) -> Crosstab:
    """The table with classes only, as floats. `declared` are labels that the user says are classes."""
    assert found.down is not None and found.across is not None
    cells = found.cells if isinstance(found.cells, np.ndarray) else np.array(found.cells, object)
    axes = [list(found.down), list(found.across)]
    shared = {*declared, *set(axes[0]).intersection(axes[1])}
    extra = []
    for side in (1, 0):
        lines = zip(axes[side], np.moveaxis(cells, side, 0), strict=True)
        gone = [at for at, (label, line) in enumerate(lines) if _is_figures(label, line, label in shared)]
        extra += [axes[side][at] for at in gone if not is_metric(axes[side][at])]
        cells, axes[side] = (
            np.delete(cells, gone, side),
            [x for at, x in enumerate(axes[side]) if at not in gone],
        )
    if not cells.size:
        raise InputError("The table of counts is empty.")
    table = as_floats(cells)
    totals = [_totals(np.moveaxis(table, side, 0), axes[side], axes[1 - side], declared) for side in (0, 1)]
    for side, total in enumerate(totals):
        if total and not totals[1 - side] and axes[side][total[0]] in shared - {None}:
            totals[side] = None  # a class on one axis is a class on both
    for side, total in enumerate(totals):
        if total:
            at, summed = total
            extra += [x for place, x in enumerate(axes[side]) if place != at and place not in summed]
            table, axes[side] = table.take(summed, side), [axes[side][place] for place in summed]
    if any(totals):  # they agree, so the empty cells are zeros, as in a pivot table
        table, found = np.where(np.isnan(table), 0, table), found.noting("totals_dropped")
    refuse_unmatched(axes[0], axes[1], found.text)
    _refuse_misspelt(found._replace(cells=table, down=axes[0], across=axes[1]), shared)
    for side in (0, 1):
        if not found.tabulated and not totals[side]:
            _refuse_doubtful(np.moveaxis(table, side, 0), axes[side], shared, side, found.text)
    for label in filter(None, extra):
        found = found.noting("no_class", label=str(label))
    return found._replace(cells=table, down=axes[0], across=axes[1])


def _is_figures(label: Any, line: Array, shared: bool) -> bool:
    """Whether a row or column is a metric, or holds only remarks and fractions."""
    filled = (cell for cell in line if cell != "" and cell == cell)
    if is_metric(label):
        return not shared or not all(map(could_be_count, filled))
    return not shared and not any(map(could_be_count, filled))


def looks_summed(table: Array) -> bool:
    """Whether the last row and column are the sums of the others, with counts too large for a coincidence."""
    return all(_beyond_chance(x[:-1, :-1]) and np.array_equal(x[-1], x[:-1].sum(0)) for x in (table, table.T))


def _beyond_chance(summed: Array) -> bool:
    return bool(len(summed) > 1 and np.count_nonzero(summed > 0) > 1 and np.nansum(summed) >= 10)


def _totals(
    table: Array, labels: Sequence[Any], across: Sequence[Any], declared: Collection[Any]
) -> tuple[int, list[int]] | None:
    """The row that is the sum of others, and those others. Empty cells are NaN.

    A name such as 'Total' proves nothing, but without one the row must be the last and the sums too large for chance.
    """
    own, other = set(labels), set(across)
    checked = np.array([x in own for x in across])
    for at, label in enumerate(labels):
        last = at == len(labels) - 1 and not isinstance(label, int)
        named = is_total(label) and not (len(labels) == 2 and label.islower() and label in other)
        sizes = label in ("n", "support") and label not in other
        if label in declared or not (named or last):
            continue
        others = [x for x in range(len(labels)) if x != at]
        for summed in ([x for x in others if x < at or labels[x] in other], others):
            given, sums = table[at], np.nansum(table[summed], 0)
            compared = checked & ~np.isnan(given) & ~np.isnan(table[summed]).all(0)
            wrong = compared & (given != sums)
            if compared.any() and not wrong.any() and (named or sizes or _beyond_chance(table[summed])):
                return at, summed
        # A class's own row would not outweigh the diagonal of every other class.
        outweighs = len(others) > 1 and (given >= np.nan_to_num(table[others]).max(0))[compared].all()
        if named and wrong.any() and (label not in other or outweighs):
            column = int(wrong.argmax())
            raise InputError(
                f"{quote(label)} looks like totals, but for {quote(across[column])} it has {given[column]:.15g} "
                f"where the counts add up to {sums[column]:.15g}. Correct the table, or remove its totals. "
                + (SHARES if (np.nan_to_num(table) % 1).any() else "If it is a class, list it in labels=.")
            )
    return None


def _is_sorted(labels: Sequence[Any] | None) -> bool:
    known = [label for label in labels or () if label is not None]
    return not any(isinstance(x, float) for x in known) and known == rules.sort(known)


def _refuse_misspelt(found: Crosstab, shared: set[Any]) -> None:
    """Refuse two unmatched labels that meet on the diagonal in the largest cell of their row and column."""
    if (
        found.tabulated
        or not shared
        or (any(found.titles) and _is_sorted(found.down) and _is_sorted(found.across))
    ):
        return
    for at, pair in enumerate(zip(found.down or (), found.across or (), strict=False)):
        largest = found.cells[at, at] == max(found.cells[at].max(), found.cells[:, at].max())
        if largest and shared.isdisjoint(pair) and any(isinstance(label, str) for label in pair):
            raise InputError(
                f"The row {quote(pair[0])} and the column {quote(pair[1])} look like one class. Spell them alike, "
                "or if they are two, list the classes with labels=."
            )


def _refuse_doubtful(table: Array, labels: Sequence[Any], shared: set[Any], side: int, text: bool) -> None:
    """Refuse a row of `table` that is labelled on one axis only and may as well be an extra figure."""
    classes = [at for at, label in enumerate(labels) if label in shared]
    if not classes:
        return
    numbered = all(isinstance(labels[at], int) for at in classes)
    for at, label in enumerate(labels):
        if label in shared or isinstance(label, int | float) or (label is None and not text):
            continue
        outweighs = len(classes) > 1 and (table[at] > table[classes].sum(0)).all()
        after_classes = side == 1 and not _is_sorted(labels) and not min(classes) < at < max(classes)
        if label is None or numbered or outweighs or after_classes:
            kind, other = ("column", "row") if side else ("row", "column")
            named = (
                f"The {kind} {quote(label)} has no {other} of that name"
                if label
                else f"A {kind} has no label"
            )
            raise InputError(
                f"{named}, so it may not be a class. Remove it from the table, or if it is a class, "
                "list the classes with labels=."
            )
