"""From the cells of a counted matrix to counts."""

from __future__ import annotations

from ...core.counts import Counts
from ...core.keys import PRED, TRUTH
from ...core.mass import Mass
from ...core.meta import Meta
from ..labels.classes import classify
from ..memory.columns import Coded, objects
from ..options import Options
from .cells import CountedCells


def to_counts(cells: CountedCells, options: Options) -> Counts:
    """The cells under the user's order, names, positive class and ignored classes."""
    classes = objects(cells.classes)
    labels = {TRUTH: Coded(classes, cells.truth, True), PRED: Coded(classes, cells.pred, True)}
    table = classify(labels, {}, Mass(cells.counts), Meta(notes=cells.notes), options, cells.text)
    return Counts.of(table.with_meta(ordered=cells.ordered or options.labels is not None))
