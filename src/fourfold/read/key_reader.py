"""One pass over a source: the columns of some keys, batch by batch, with their bins applied."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from math import prod
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from ..core import limits
from ..core.keys import CLUSTER, TRUTH, Key, KeyColumn
from ..core.mass import Array, Mass, collapse
from ..core.ranking import Ranking, Side
from ..core.scores import Scores
from ..core.table import too_many_groups
from .bins import Binning, Bins, Numbers, converted, quantile_bins, read_bins
from .groups import QUARTILES, as_measurements
from .labels.cleaning import class_values, clean_values
from .labels.left_out import reasons
from .memory.columns import Coded, encode
from .opening import Bound
from .options import Options
from .table import Batch

if TYPE_CHECKING:
    from .engines.query import Query

Result = TypeVar("Result")


class _NeedsBins(Exception):
    """A `by=` column of measurements has too many values to count by each."""

    def __init__(self, key: Key) -> None:
        self.key = key


class KeyReader:
    """Reads the columns of `keys`, which `bound` has under `str(key)`. A bound cluster is one more key."""

    def __init__(
        self,
        bound: Bound,
        keys: Sequence[Key],
        options: Options,
        bins: Any = None,
        binnings: Mapping[Key, Binning] | None = None,
    ) -> None:
        self.bound, self.options, self.text = bound, options, bound.table.text
        if TRUTH in keys:
            bound.keep_unlabelled()
        self.keys = [*keys, *[CLUSTER] * ("cluster" in bound.names)]
        self.bins, self.binnings = read_bins(bins), dict(binnings or {})

    def binned(self, key: Key) -> Key:
        """The key with the names of any bins that were applied while reading."""
        binning = self.binnings.get(key)
        return key._replace(bins=binning.names) if isinstance(binning, Bins) else key

    def run(self, read: Callable[[], Result]) -> Result:
        """Call `read`, which consumes `batches`; and call it again if a `by=` column turns out to need binning."""
        if self.bound.table.lazy and self.bins != 0 and self._unbinned:
            groups = [key for key in self._unbinned if self.query().is_numeric(key)]
            for key, values in zip(groups, self.query().distinct(groups), strict=True):
                if values > limits.GROUPS:
                    self.binnings[key] = self._find_bins(key)
        while True:
            try:
                return read()
            except _NeedsBins as needed:
                self.binnings[needed.key] = self._find_bins(needed.key)

    def query(self, more: Sequence[str] = ()) -> Query:
        from .engines.query import Query

        return Query(self.bound, self.keys, self.binnings, more)

    def batches(self, more: Sequence[str] = (), each_row: bool = False) -> Iterator[Batch]:
        """The keys' columns, then those of `more` roles. An engine sums its rows first, unless `each_row`."""
        if self.bound.table.lazy and not each_row:
            query = self.query(more)
            return self.within_limits(query.count(query.frame, query.more))
        rows = self.bound.rows([*map(str, self.keys), *more])
        if self.binnings:
            conversions = [self.binnings[key].start() if key in self.binnings else None for key in self.keys]
            rows = map(partial(converted, conversions), rows)
        return self.within_limits(rows) if self._unbinned else rows

    @property
    def _unbinned(self) -> list[Key]:
        return [key for key in self.keys if key.role == "group" and key not in self.binnings]

    def within_limits(self, batches: Iterator[Batch]) -> Iterator[Batch]:
        """The batches, until they show that there are too many groups, or measurements that need bins."""
        seen: dict[Key, set[Any]] = {key: set() for key in self._unbinned}
        for batch in batches:
            columns, categories = list(batch.columns), []
            for key, values in seen.items():
                at = self.keys.index(key)
                column = columns[at] = encode(columns[at])
                used = column.values[np.bincount(column.codes, minlength=len(column.values) + 1)[:-1] > 0]
                sample = clean_values([Coded(used[:100], column.codes)], self.text)[0]
                if self.bins == 0 or (
                    any(x is not None for x in sample) and not as_measurements(sample, self.text)
                ):
                    categories.append(column)
                elif getattr(self.bound.table, "once", False):
                    continue  # there can be no second pass, so each value is kept
                values.update(used[used == used][: limits.GROUPS + 1].tolist())
                if len(values) > limits.GROUPS:
                    raise too_many_groups() if any(x is column for x in categories) else _NeedsBins(key)
            sizes = [len(column.values) + 1 for column in categories]
            if (
                prod(sizes) > limits.GROUPS
                and len(collapse([x.codes for x in categories], sizes, None)[1].rows) > limits.GROUPS
            ):
                raise too_many_groups()
            yield batch._replace(columns=columns)

    def counted(self, batch: Batch) -> tuple[KeyColumn, Array | slice]:
        """The batch's true labels, and which of its entries count."""
        answers = [
            at for at, key in enumerate(self.keys) if key.role == "pred" and self.options.missing != "wrong"
        ]
        raw = [encode(batch.columns[at]) for at in (self.keys.index(TRUTH), *answers)]
        cleaned = class_values(raw, self.text, self.options)
        truth, *sides = (KeyColumn(tuple(values), x.codes) for values, x in zip(cleaned, raw, strict=True))
        gone = reasons(truth, sides, self.options)
        if batch.mass is not None and not batch.mass.rows.all():
            gone = batch.mass.rows == 0 if gone is None else gone | (batch.mass.rows == 0)
        return truth, slice(None) if gone is None else np.flatnonzero(gone == 0)

    def _find_bins(self, key: Key) -> Bins:
        """The user's edges, or else quantiles from a pass over this column in flat memory."""
        if isinstance(self.bins, Bins):
            return self.bins
        keys = [x for x in self.keys if x == TRUTH or (x.role == "pred" and self.options.missing != "wrong")]
        numbers = self.query().rounding(key) if self.bound.table.lazy else Numbers("by")
        reader = KeyReader(self.bound, [key, *keys], self.options, binnings={key: numbers})
        reader.keys = [key, *keys]
        parts: list[Scores] = []
        for batch in reader.batches():
            kept = reader.counted(batch)[1] if TRUTH in keys else slice(None)
            values, rows = batch.columns[0][kept], batch.mass and Mass(batch.mass.rows[kept])
            known = ~np.isnan(values)
            side = Side.of(values[known].astype(float), rows and rows.take(known))
            parts.append(Scores({0: Ranking(side, side.take(slice(0)))}))
            if sum(part.size for part in parts[1:]) > limits.EXACT_SCORES:
                parts = [Scores.join(parts).bounded()]
        side = Scores.join(parts).bounded().sides[0]
        return quantile_bins(side.values, side.masses.rows, self.bins or QUARTILES)
