"""What a page shows of a matrix beyond its summary, whichever class is positive."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...core.counts import Counts
from ...core.mass import Array
from ...metrics.cells import Cells
from ..explain.lesson import RATES, overall_derivations, real_classes
from ..explain.workings import Derivation, RateTable, rate_table
from ..matrix.confusions import Confusions, class_shares, cluster_order, confusions, has_order

MOST_IN_TABLE = 16
"""Past this many classes, the matrix is a map."""


class PageMatrix(NamedTuple):
    """`support` and `predicted` are the totals, and `share` is each occupied cell's part of its true class.

    `order` is that of the classes on a map, and is empty where they fit a table; `ordered` says that it is
    their own. `classes` are those that can be positive.
    `rates` has each class against the rest and then, for when none is positive, an `example` class again.
    """

    counts: Counts
    support: Array
    predicted: Array
    share: Array
    order: Sequence[int]
    ordered: bool
    errors: Confusions
    classes: Sequence[int]
    rates: RateTable
    example: int
    overall: Sequence[Derivation]


def page_matrix(counts: Counts) -> PageMatrix:
    cells, mapped, classes = Cells.of(counts), counts.k > MOST_IN_TABLE, real_classes(counts)
    errors = confusions(counts, 15 if mapped else 6)
    binary = len(classes) == counts.k == 2
    example = errors.worst[0].truth if errors.worst and not binary else next(iter(classes), 0)
    margins = cells.margins.take(np.append(np.arange(counts.k), example))
    return PageMatrix(
        counts,
        cells.support,
        cells.columns[: counts.k + bool(counts.unanswered)],
        class_shares(counts),
        cluster_order(counts) if mapped else (),
        has_order(counts),
        errors,
        classes,
        rate_table(margins, ("accuracy", *RATES) if binary else RATES),
        example,
        () if binary else overall_derivations(counts),
    )
