"""The proof that a row is totals: each of its figures can be worked out from the rows that it closes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from ...core.mass import Array, Mass, collapse
from ..memory.columns import Coded, Column, encode
from ..numbers import numbers_or_nan
from ..table import as_objects
from .suspects import ENOUGH_ROWS, Figure, Suspect, as_text, figures_in, is_caption

_MOST_SUBTOTALS = 200  # how far back the stretch that a subtotal closes can start


def texts(column: Column) -> list[str]:
    """The column's cells as a CSV file would hold them."""
    return [as_text(value) for value in as_objects(column)]


def as_coded_text(column: Column) -> Coded:
    coded = encode(column)
    return Coded(np.array([*texts(coded.values), ""], object), coded.codes.astype(np.int64))


class RunningTotals:
    """The counts and sums of the rows of data so far, and as they stood at each row of totals."""

    def __init__(self, summed: Sequence[int]) -> None:
        self.summed = summed
        self.pairs: Counter[tuple[str, ...]] = Counter()
        # Line 0 holds sums and line 1 counts. Its last two places count the rows, and those with a truth.
        self.now = np.zeros((2, len(summed) + 2))
        self.starts = [self.now.copy()]

    def add(
        self, numbers: Sequence[Array], labels: Sequence[Coded], rows: slice, times: Array | None = None
    ) -> None:
        """Take in some `rows` of the summed columns and the labels. Each is one row, or occurs so many `times`."""
        each = 1 if times is None else times
        for at, values in enumerate(numbers):
            self.now[:, at] += (
                np.nansum(values[rows] * each, dtype=float),
                (~np.isnan(values[rows]) * each).sum(),
            )
        sizes = [len(x.values) for x in labels]
        codes, mass = collapse([x.codes[rows] for x in labels], sizes, None if times is None else Mass(times))
        pairs = zip(*(x.values[own] for x, own in zip(labels, codes, strict=True)), strict=True)
        for pair, count in zip(pairs, mass.rows.tolist(), strict=True):
            self.pairs[pair] += count
            self.now[1, -2:] += count, count * bool(pair[0])

    def proves(self, suspect: Suspect, closing: bool) -> bool:
        """Whether every figure is a count, sum or mean since the top or since an earlier row of totals."""
        figures = figures_in(suspect.cells)
        sums, counts = np.swapaxes(
            self.now - np.array([self.starts[0], *self.starts[-_MOST_SUBTOTALS:]]), 0, 1
        )
        fits = (counts[:, -1] > 0) & bool(figures)
        for column, figure in figures.items():
            own = [self.summed.index(column)] if column in self.summed else []
            total, count = sums[:, own], counts[:, own]
            found = _equal(figure, np.where(count > suspect.plain, total, np.nan))
            if not suspect.plain:
                found |= _equal(figure, np.hstack([counts[:, -2:], count, total / np.maximum(count, 1)]))
                if closing and not found[0]:
                    found[0] = _equal(figure, np.array([list(self._metrics())]))[0]
            fits &= found
        return bool(fits.any())

    def _metrics(self) -> Iterator[float]:
        """The metrics that people put below a sheet: rows right and wrong, their shares, recall, precision, F1."""
        true: Counter[str] = Counter()
        predicted: Counter[str] = Counter()
        for pair, count in self.pairs.items():
            true[pair[0]] += count
            predicted[pair[-1]] += count * bool(pair[0])
        rows = true.total() - true.pop("", 0)
        hits = {pair[0]: count for pair, count in self.pairs.items() if pair[0] and pair[1:] == pair[:1]}
        if not hits:  # as where the second column holds scores
            return
        for count in (sum(hits.values()), rows - sum(hits.values())):
            yield from (count, count / max(rows, 1))
        if len(true) == 2:
            for label, count in hits.items():
                yield from (count / true[label], count / predicted[label])
                yield 2 * count / (true[label] + predicted[label])


def _equal(figure: Figure, candidates: Array) -> Array:
    """For each line of candidates, whether one of them would be printed as the figure."""
    close = np.isclose(candidates[..., None], figure.values, rtol=1e-9, atol=figure.rounding)
    return np.asarray(close.any(axis=(1, 2)))


class Proof:
    """One pass over every column, which settles the `suspects` at the table's end and any subtotals above.

    A subtotal is looked for wherever a caption stands in one of the `captioned` columns. The `summed`
    columns are those with numbers, and `labels[0]` is the truth. Rows are counted from 0.
    """

    def __init__(
        self,
        suspects: Mapping[int, Suspect],
        labels: Sequence[int],
        summed: Sequence[int],
        captioned: set[int],
    ) -> None:
        self.suspects, self.labels, self.captioned = suspects, labels, captioned
        self.running = RunningTotals(summed)
        self.proved: dict[int, Suspect] = {}
        self.in_data: set[tuple[int, str]] = set()  # the captions and labels that rows of data have
        self.top: Suspect | None = None  # a first row with a caption, which may add up the rows below it
        self.start = 0

    def add(self, columns: Sequence[Column]) -> None:
        """Add the next batch to the running sums, and check each possible row of totals in it."""
        size, done, running = len(columns[0]), 0, self.running
        numbers = [numbers_or_nan(columns[at]) for at in running.summed]
        coded = {at: as_coded_text(columns[at]) for at in {*self.labels, *self.captioned}}
        keys = [coded[at] for at in self.labels]
        marks = {at: np.fromiter(map(is_caption, x.values), bool)[x.codes] for at, x in coded.items()}
        closing = {row - self.start for row in self.suspects if 0 <= row - self.start < size}
        for row in sorted(closing.union(*(np.flatnonzero(x).tolist() for x in marks.values()))):
            captions = {(at, x.values[x.codes[row]]) for at, x in coded.items() if marks[at][row]}
            if captions & self.in_data:
                continue
            running.add(numbers, keys, slice(done, row))
            cells = [texts(column[row : row + 1])[0] for column in columns]
            suspect = self.suspects.get(self.start + row) or Suspect(cells, novel=[at for at, _ in captions])
            done = row + 1
            if self.start + row == 0:
                self.top = suspect
            elif running.proves(suspect, row in closing):
                self.proved[self.start + row] = suspect
                running.starts.append(running.now.copy())
            else:
                done = row
                self.in_data |= set() if row in closing else captions
        running.add(numbers, keys, slice(done, size))
        self.start += size

    def verdict(self) -> tuple[list[int], list[int]]:
        """The rows that are totals, and those that stay in doubt."""
        doubted = {row: x for row, x in self.suspects.items() if row not in self.proved and x.doubtful}
        pairs = self.running.pairs - Counter(
            tuple(x.cells[at] for at in self.labels) for x in doubted.values()
        )
        self.in_data |= {cell for pair in pairs for cell in zip(self.labels, pair, strict=True)}
        if self.top and self.running.proves(self.top, closing=False) and self._stands_out(self.top):
            self.proved[0] = self.top
        elif self.top:
            self.in_data |= set(enumerate(self.top.cells))
        totals = {row: x for row, x in self.proved.items() if not self._is_data(x)}
        if self.suspects.keys().isdisjoint(totals):
            totals = {row: x for row, x in totals.items() if self._stands_out(x)}
        doubts = [row for row, x in doubted.items() if x.cells[self.labels[0]] and not self._is_data(x)]
        return sorted(totals), sorted(doubts)

    def _is_data(self, suspect: Suspect) -> bool:
        """Whether rows of data also have its caption, a label of it, or all the figures that looked new."""
        known = {at: (at, suspect.cells[at]) in self.in_data for at in suspect.novel}
        figures = [known.pop(at) for at in figures_in(suspect.cells) if at in known]
        return any(known.values()) or (bool(figures) and all(figures))

    def _stands_out(self, suspect: Suspect) -> bool:
        """Whether a subtotal with no grand total below it has a figure that is no class, and too large for chance."""
        figures = figures_in(suspect.cells)
        own = [at for at in self.labels if at in figures]
        labelled = sum(bool(suspect.cells[at]) for at in self.labels if at not in figures) > 1
        new = [at for at in own if (at, suspect.cells[at]) not in self.in_data] if own else figures
        return not labelled and any(figures[at].values[0] >= ENOUGH_ROWS for at in new)
