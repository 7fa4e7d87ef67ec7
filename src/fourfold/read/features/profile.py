"""One pass over a column to learn its kind and distribution, and the features that follow from them."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...core.errors import InputError
from ...core.mass import Array
from ..memory.columns import Coded, Column
from ..times.stamps import StampReader
from ..times.text import EITHER
from .cuts import BINS, Cuts, Histogram, bin_codes, round_cuts
from .facets import FACETS, Facet, measure
from .values import KINDS, Kind, categories, read_as

OTHER, MISSING = 254, 255
"""The codes of a category too rare to have its own, and of an empty cell."""

FEWEST_ROWS = 5
"""No rule names a value or a slice with fewer rows."""

_MOST_CATEGORIES = 50_000
_FEW_CATEGORIES = 20
_LONG_TEXT = 20


@dataclass(frozen=True, eq=False)
class Feature:
    """One facet of a column, in bins that are numbered from 0.

    Ordered bins have `cuts` between them. `values` has each bin's value where it holds only one: always for
    categories, which come most frequent first. `rows` is each bin's size, and `missing` says whether
    "is missing" is a condition on this feature.
    """

    column: Hashable
    facet: Facet
    rows: Array
    missing: bool
    cuts: Cuts | None = None
    values: tuple[Any, ...] = ()
    date_order: str | None = None

    def divides(self, rows: float) -> bool:
        """Whether its bins tell some of the column's `rows` from others."""
        return bool(np.count_nonzero(self.rows) > 1 if self.cuts else 0 < self.rows[:1].sum() < rows)

    def encode(self, values: Array | Coded) -> Array:
        """Each row's bin, from the column as `read_as` gives it."""
        measured = measure(self.facet, values)
        if not isinstance(measured, Coded):
            assert self.cuts is not None
            return bin_codes(measured, self.cuts.points, MISSING)
        place = {None: MISSING} | {value: at for at, value in enumerate(self.values)}
        codes = [place.get(value, OTHER) for value in categories(measured.values)]
        return np.array([*codes, MISSING], np.uint8).take(measured.codes)


class Profile:
    """What a column holds, gathered batch by batch in bounded memory.

    A batch that does not fit the kind so far changes the kind. The batches before it were then counted as the
    wrong kind, so they are `stale`, and `finish` asks for another pass. Dates with the month first need one too.
    """

    def __init__(self, column: Hashable, text: bool) -> None:
        self.column, self.text = column, text
        self.kind: Kind = KINDS[0]
        self.readable = True
        self.stamps = StampReader(None)
        self._restart()

    def _restart(self) -> None:
        self.histograms: defaultdict[Facet, Histogram] = defaultdict(Histogram)
        self.counts: Counter[Any] | None = Counter()
        self.rows = 0.0
        self.stale = False

    def read(self, column: Column) -> Array | Coded | None:
        return read_as(self.kind, column, self.text, self.stamps)

    def finish(self) -> bool:
        """End a pass, and say whether the column needs another."""
        orders = set(self.stamps.orders) if self.kind == "time" else set()
        if orders == {EITHER} or {"dmy", "mdy"} <= orders:  # nothing tells the day from the month
            self.kind, self.stale = "category", True
        elif orders:
            self.stamps = StampReader("mdy" if "mdy" in orders else "dmy")
            self.stale |= "mdy" in orders
        again = self.stale and self.readable
        if again:
            self._restart()
        return again

    def add(self, column: Column, rows: Array | None = None) -> None:
        """Count a batch. Each value stands for one row, or for `rows`."""
        try:
            while (values := self.read(column)) is None:
                self.kind, self.stale = KINDS[KINDS.index(self.kind) + 1], self.rows > 0
            for facet in FACETS[self.kind]:
                if isinstance(measured := measure(facet, values), Coded):
                    self._count(measured, rows)
                else:
                    self.histograms[facet].add(measured, rows)
        except InputError:  # lists, records or other objects
            self.readable = False
        self.rows += len(column) if rows is None else rows.sum()

    def _count(self, coded: Coded, rows: Array | None) -> None:
        sizes = np.bincount(coded.codes, rows, len(coded.values) + 1)
        used = np.flatnonzero(sizes[:-1])
        if self.counts is not None and len(used) <= _MOST_CATEGORIES:
            for value, size in zip([*categories(coded.values[used]), None], sizes[[*used, -1]], strict=True):
                self.counts[value] += size
        if self.counts is not None and max(len(used), len(self.counts)) > _MOST_CATEGORIES:
            self.counts = None

    @property
    def mostly_distinct(self) -> bool:
        """Whether values seldom repeat, as with ids, free text and measurements."""
        if self.kind != "category":
            histogram = self.histograms[self.kind]
            return histogram.dropped_bits > 0 or 2 * len(histogram.keys) > histogram.rows.sum()
        if self.counts is None:
            return True
        return len(self.counts) > max(_FEW_CATEGORIES, (self.rows - self.counts[None]) / 2)

    def features(self) -> list[Feature]:
        """The facets on which rows differ."""
        if not self.readable:
            return []
        found = [self._ordered(facet, self.histograms[facet]) for facet in self._ordered_facets()]
        if self.kind == "category" and self.counts is not None:
            found.insert(0, self._categories(self.counts))
        return [feature for feature in found if feature.missing or feature.divides(self.rows)]

    def _ordered_facets(self) -> list[Facet]:
        """The facets to cut into ranges. Text with many values has its number if most spell one, else its length."""
        if self.kind != "category":
            return list(self.histograms)
        if self.counts is not None and len(self.counts) <= _FEW_CATEGORIES:
            return []
        numerals = self.histograms["numeral"]
        if len(numerals.keys) > _FEW_CATEGORIES and 2 * numerals.rows.sum() > self.rows:
            return ["numeral"]
        return ["length"] if self.mostly_distinct or self.histograms["length"].values[-1] > _LONG_TEXT else []

    def _ordered(self, facet: Facet, histogram: Histogram) -> Feature:
        cuts, values = round_cuts(histogram, facet == "time"), histogram.values.astype(histogram.dtype)
        rows = np.bincount(bin_codes(values, cuts.points, MISSING), histogram.rows, len(cuts.points) + 1)
        missing = histogram.missing and facet == self.kind and len(values) > 0
        # By way of text, so that a float32's 0.7 is not shown as 0.699999988.
        own = tuple(values.astype(str).astype(float).tolist()) if histogram.discrete else ()
        return Feature(self.column, facet, rows, missing, cuts, own, self.stamps.date_order)

    def _categories(self, counts: Counter[Any]) -> Feature:
        named = [value for value, size in counts.items() if value is not None and size >= FEWEST_ROWS]
        named = sorted(named, key=lambda value: (-counts[value], str(value)))[:BINS]
        rows = np.array([counts[value] for value in named], float)
        return Feature(self.column, "category", rows, bool(0 < counts[None] < self.rows), None, tuple(named))
