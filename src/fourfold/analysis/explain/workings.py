"""How a metric's value comes about: its formula, the value of each name in it, and why it may be undefined."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...core.counts import Counts
from ...core.mass import Array
from ...metrics import formula
from ...metrics.catalogue import Query, find, term
from ...metrics.cells import Cells, Margins
from ...metrics.compute import check_applies, class_lookup, evaluate, overall_lookup, per_class

HARMONIC = "2 * precision * recall / (precision + recall)"
"""F1 as textbooks write it."""
_MOST_TERMS = 6


class Derivation(NamedTuple):
    """`tree` with `values` put in gives `value`. `zero` is the denominator that makes it undefined.

    `margins` is there for a formula of one class, and `parts` are the metrics that the formula names.
    `needs_negatives` says that the value is undefined because nothing counted true negatives.
    `harmonic` is there for F1: the same value from precision and recall.
    """

    query: Query
    tree: formula.Tree
    values: Mapping[str, float]
    value: float
    zero: formula.Tree | None = None
    margins: Margins | None = None
    parts: tuple[Derivation, ...] = ()
    needs_negatives: bool = False
    harmonic: Derivation | None = None

    @property
    def cells(self) -> Mapping[str, float]:
        """The class's cells and their sums, if the formula is of one class."""
        return (
            {} if self.margins is None else {name: float(x) for name, x in _with_sums(self.margins).items()}
        )


class RateTable(NamedTuple):
    """The same metrics for several 2×2 tables: one for each class against the rest, or for each threshold.

    `cells` and `values` have an entry for each table. `trees` are the metrics' formulas, and `undefined` has the
    derivation of each (metric, table) that has no value.
    """

    cells: Mapping[str, Array]
    values: Mapping[str, Array]
    trees: Mapping[str, formula.Tree]
    undefined: Mapping[tuple[str, int], Derivation]

    @property
    def cell_names(self) -> list[str]:
        """TP, FN and FP, then TN where it was counted, and UN where any table has some."""
        negatives, unanswered = not np.isnan(self.cells["TN"]).all(), bool(self.cells["UN"].any())
        return ["TP", "FN", "FP", *["TN"] * negatives, *["UN"] * unanswered]


def rate_table(margins: Margins, metrics: Sequence[str]) -> RateTable:
    """`margins` has the tables on its one axis. A metric that needs true negatives is left out if none were counted."""
    cells = _with_sums(Margins(*np.broadcast_arrays(*margins)))
    queries = {name: find(name) for name in metrics}
    trees = {name: _class_formula(query, bool(cells["UN"].any())) for name, query in queries.items()}
    if np.isnan(cells["TN"]).all():
        trees = {name: tree for name, tree in trees.items() if "TN" not in formula.names(tree)}
    values = {name: per_class(queries[name], margins) for name in trees}
    undefined = {
        (name, at): of_class(queries[name], margins.take(at))
        for name, column in values.items()
        for at in np.flatnonzero(np.isnan(column)).tolist()
    }
    return RateTable(cells, values, trees, undefined)


def _with_sums(margins: Margins) -> dict[str, Array]:
    """The cells, with the positives (P), the negatives (NEG), and those predicted as each (PP, PN)."""
    tp, fn, fp, tn, un = margins
    return margins._asdict() | {"P": tp + fn, "PP": tp + fp, "NEG": fp + tn + un, "PN": tn + fn}


def derive(query: Query, counts: Counts, cells: Cells, index: int | None) -> Derivation:
    """`index` is the class that the explanation is about, if it is about one."""
    check_applies(query, counts)
    found = _derive(query, counts, cells, index)
    if cells.counts_negatives or not np.isnan(found.value):
        return found
    return found._replace(needs_negatives=found.zero is None and len(cells.classes) > 0)


def _derive(query: Query, counts: Counts, cells: Cells, index: int | None) -> Derivation:
    if query.average == "micro":
        return of_class(query, cells.pooled)._replace(value=float(evaluate(query, cells)))
    if query.average:
        return _of_average(query, cells)
    if query.per_class:
        return of_class(query, cells.margins.take(index))
    value = float(evaluate(query, cells))
    if counts.k == 2 and query.metric.formula:
        # The familiar two-class form, unless missing answers or an absent class make it another number.
        simple = of_class(query, cells.margins.take(1 if index is None else index))
        if np.isclose(simple.value, value, 1e-9, 1e-12, equal_nan=True):
            return simple._replace(value=value)
    assert query.metric.overall is not None
    tree = formula.parse(query.metric.overall)
    parts = tuple(derive(part, counts, cells, None) for part in _metrics_in(tree))
    return _fill(query, tree, overall_lookup(cells), value)._replace(parts=parts)


def of_class(query: Query, margins: Margins) -> Derivation:
    """The metric from one class's cells."""
    tree = _class_formula(query, bool(margins.UN))
    parts = tuple(of_class(part, margins) for part in _metrics_in(tree))
    filled = _fill(query, tree, class_lookup(margins, query.beta), float(per_class(query, margins)))
    harmonic = of_class(find(HARMONIC), margins) if query.metric.name == "f1" and not query.average else None
    return filled._replace(margins=margins, parts=parts, harmonic=harmonic)


def _class_formula(query: Query, unanswered: bool) -> formula.Tree:
    assert query.metric.formula is not None
    tree = formula.parse(query.metric.formula)
    return tree if unanswered else formula.without(tree, "UN")


def _metrics_in(tree: formula.Tree) -> Iterator[Query]:
    return (meaning for meaning in map(term, formula.names(tree)) if isinstance(meaning, Query))


def _fill(query: Query, tree: formula.Tree, lookup: formula.Lookup, value: float) -> Derivation:
    with np.errstate(all="ignore"):
        values = {name: float(lookup(name)) for name in formula.names(tree)}
        zero = formula.zero_denominator(tree, lookup) if np.isnan(value) else None
    return Derivation(query, tree, values, value, zero)


def _of_average(query: Query, cells: Cells) -> Derivation:
    """Names are c0, c1, ... for the classes' values and n0, n1, ... for their sizes; `total` sums many."""
    classes, weighted = cells.classes.tolist(), query.average == "weighted"
    scores = per_class(replace(query, average=None), cells.margins.take(cells.classes), averaging=True)
    sizes = cells.support[cells.classes]
    values = {
        "N": float(cells.n),
        "K": float(len(classes)),
        "total": float(scores @ sizes if weighted else scores.sum()),
    }
    top = "total"
    if 0 < len(classes) <= _MOST_TERMS:
        for index, score, size in zip(classes, scores.tolist(), sizes.tolist(), strict=True):
            values |= {f"c{index}": score, f"n{index}": size}
        top = " + ".join(f"n{index} * c{index}" if weighted else f"c{index}" for index in classes)
    return Derivation(
        query, formula.parse(f"({top}) / {'N' if weighted else 'K'}"), values, float(evaluate(query, cells))
    )
