"""Reading scores: gathering them in order, and deciding each row by them, in the one pass."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ...core import limits
from ...core.errors import InputError
from ...core.keys import CLUSTER, TRUTH, group_digests
from ...core.labels import Label, clean, spelling
from ...core.mass import Array, Mass
from ...core.ranking import Ranking, Side
from ...core.scores import UNLABELLED_BITS, Scores, coarsen, join_unlabelled
from ..counting import cluster_digests
from ..key_reader import KeyReader
from ..memory.columns import Coded, Column, encode
from ..memory.frames import Frame
from ..numbers import Place, as_numbers, numbers_or_nan
from ..table import Arrays, Batch
from .columns import ScoreColumns


class Counted(NamedTuple):
    """The entries of a batch that count (`kept`), with the position of each one's own score column, else -1."""

    kept: Array | slice
    own: Array
    mass: Mass | None
    keys: dict[str, Array]

    def numbers(self, column: Column, role: str, place: Place) -> Array:
        values = as_numbers(column, role, place)
        kept = values[self.kept]
        if len(kept) and not np.isfinite(kept).all():
            row = int(np.arange(len(values))[self.kept][np.isfinite(kept).argmin()])
            found = "no value (NaN)" if np.isnan(values[row]) else values[row]
            raise InputError(f"{role} must be finite, but {place(row)} has {found}. Fix or drop that row.")
        return kept

    def take(self, index: Array) -> Counted:
        keys = {name: key[index] for name, key in self.keys.items()}
        return Counted(index, self.own[index], self.mass and self.mass.take(index), keys)

    def ranking(self, values: Array, position: int, by_class: bool) -> Ranking:
        positive = self.own == position
        if not by_class:
            return Ranking.of(values, positive, self.mass, self.keys)
        negative = Side.among(values, ~positive, self.mass, {**self.keys, "class": self.own})
        return Ranking(negative, Side.among(values, positive, self.mass, self.keys))

    def side(self, values: Array) -> Side:
        return Side.of(values, self.mass, {**self.keys, "class": self.own})


class ScoreReader:
    """Once `batches` has been read to its end, `scores` has them, with columns by position."""

    scores: Scores

    def __init__(self, reader: KeyReader, columns: ScoreColumns) -> None:
        self.reader, self.columns = reader, columns
        self.grouped = any(key.role == "group" for key in reader.keys)
        self._unlabelled: tuple[Side, ...] = ()

    def batches(self) -> Iterator[Batch]:
        """The keys' columns, then each row's decision; see `ScoreColumns.decide`."""
        source = self.reader.bound.table
        schema = getattr(source, "schema", {})
        if (
            source.lazy
            and not self.columns.confidence
            and all(schema[self.reader.bound.names[role]].is_numeric() for role in self.columns.roles)
        ):
            return self._from_engine()
        return self._from_rows(exact=isinstance(source, Arrays | Frame))

    def rows(self, more: Sequence[str] = ()) -> Iterator[tuple[Batch, Counted, list[Array]]]:
        """Each batch, with its decisions as its last column; its entries that count; and their scores."""
        width = len(self.reader.keys) + len(more)
        for batch in self.reader.batches([*more, *self.columns.roles], each_row=True):
            scores = self.columns.unpack(batch.columns[width:], self.reader.keys, batch)
            truth = self.reader.keys.index(TRUTH)
            columns = [encode(x) if at == truth else x for at, x in enumerate(batch.columns[:width])]
            counted = self._counted(batch._replace(columns=columns))
            values = [counted.numbers(column, role, batch.place) for role, column in scores]
            every = values if isinstance(counted.kept, slice) else [numbers_or_nan(x) for _, x in scores]
            decisions = self._decisions(every, gaps=every is not values)
            if every is not values and len(every) <= 2:
                scored = decisions.codes < len(decisions.values)
                self._keep_unlabelled(self._unlabelled_sides(batch._replace(columns=columns), every, scored))
            yield batch._replace(columns=[*columns, decisions]), counted, values

    def _decisions(self, values: Sequence[Array], gaps: bool) -> Coded:
        """Unlabelled rows are decided too, as estimates for all the rows need. Only they can have `gaps`."""
        answers = np.arange(max(len(values), 2))
        codes = self.columns.decide(values).astype(np.int32 if self.columns.binding else np.uint8)
        if gaps:
            codes[~np.isfinite(values).all(0)] = len(answers)
        return Coded(answers, codes)

    def _counted(self, batch: Batch) -> Counted:
        truth, kept = self.reader.counted(batch)
        own = self.columns.positions(truth.values, truth.codes[kept])
        held = dict(zip(self.reader.keys, batch.columns, strict=False))
        keys = (
            {"cluster": cluster_digests(encode(held[CLUSTER])[kept], self.reader.text)}
            if CLUSTER in held
            else {}
        )
        return Counted(kept, own, batch.mass and batch.mass.take(kept), keys | self._group_key(batch, kept))

    def _group_key(self, batch: Batch, entries: Array | slice) -> dict[str, Array]:
        if not self.grouped:
            return {}
        held = zip(self.reader.keys, batch.columns, strict=False)
        groups = [encode(column)[entries] for key, column in held if key.role == "group"]
        return {"group": raw_group_digests(groups, self.reader.text)}

    def _unlabelled_sides(self, batch: Batch, values: Sequence[Array], chosen: Array) -> list[Side]:
        """Each column's binned `values`, for those of the `chosen` entries that have no truth."""
        truth, _ = self.reader.counted(batch)
        blank = np.array([value is None for value in truth.values])[truth.codes] & chosen
        at = np.flatnonzero(blank if batch.mass is None else blank & (batch.mass.rows > 0))
        mass, keys = batch.mass and batch.mass.take(at), self._group_key(batch, at)
        return [coarsen(Side.of(column[at], mass, keys), UNLABELLED_BITS) for column in values]

    def _keep_unlabelled(self, sides: Sequence[Side]) -> None:
        if all(len(side.values) for side in sides):
            self._unlabelled = join_unlabelled([self._unlabelled, tuple(sides)])

    def _from_rows(self, exact: bool) -> Iterator[Batch]:
        done: list[Scores] = []
        pending, gathered = 0, []
        for batch, counted, values in self.rows():
            yield batch
            gathered.append((counted, values))
            pending += len(counted.own) * len(values)
            if pending > limits.EXACT_SCORES and not exact:
                merged = Scores.join([*done, self._sorted(gathered)]).bounded()
                if self.grouped and merged.size > limits.GROUPED_SCORES:
                    self.grouped, merged = False, merged.ungrouped().bounded()
                done, pending, gathered = [merged], 0, []
        if gathered:
            last = self._sorted(gathered)
            done = [Scores.join([*done, last]).bounded() if done else last]
        if done:
            unlabelled = (
                self._unlabelled if self.grouped else tuple(x.without("group") for x in self._unlabelled)
            )
            self.scores = replace(done[0], unlabelled=unlabelled)

    def _sorted(self, gathered: Sequence[tuple[Counted, Sequence[Array]]]) -> Scores:
        parts = [counted for counted, _ in gathered]
        rows = parts[0]._replace(
            own=np.concatenate([part.own for part in parts]),
            mass=parts[0].mass and Mass.join([part.mass for part in parts if part.mass]),
            keys={name: np.concatenate([part.keys[name] for part in parts]) for name in parts[0].keys},
        )
        values = [np.concatenate(column) for column in zip(*(values for _, values in gathered), strict=True)]
        columns: dict[Label, Ranking] = {
            at: rows.ranking(x, at, len(values) > 2) for at, x in enumerate(values)
        }
        if len(values) == 1:
            return Scores(columns)
        matrix = np.array(values)
        own = matrix[rows.own, np.arange(len(rows.own))]
        earlier = np.arange(len(values))[:, None] < rows.own
        rank = 1.0 + ((matrix > own) | ((matrix == own) & earlier)).sum(0, dtype=np.int32)
        with np.errstate(over="ignore"):
            squared = np.clip(np.einsum("ij,ij->j", matrix, matrix, dtype=float) - 2.0 * own + 1, 0, 2)
        return Scores(
            columns,
            rows.side(rank),
            rows.side(np.nan_to_num(squared)),
            Ranking.of(matrix.max(0), rank == 1, rows.mass, {**rows.keys, "class": rows.own}),
            bool((np.abs(matrix.sum(0, dtype=float) - 1) <= _sum_slack(len(values))).all()),
        )

    def _from_engine(self) -> Iterator[Batch]:
        from ..engines.score_queries import ScoreQueries

        queries = ScoreQueries(self.reader.query(self.columns.roles))
        own_column: dict[Any, int] = {}
        entries = rows = 0
        for batch in self.reader.within_limits(
            queries.decisions(self.columns.cut_column, self.columns.threshold)
        ):
            counted, truth = self._counted(batch), encode(batch.columns[self.reader.keys.index(TRUTH)])
            own_column |= zip(truth[counted.kept].decode().tolist(), counted.own.tolist(), strict=True)
            entries, rows = entries + len(truth), rows + (int(batch.mass.rows.sum()) if batch.mass else 0)
            yield batch
        if not own_column:
            return
        values = limits.BINNED_SCORES // 4 if queries.bits else queries.distinct
        self.grouped &= min(rows, entries * values) <= limits.GROUPED_SCORES
        found: defaultdict[str, list[tuple[Counted, Array]]] = defaultdict(list)
        unlabelled: defaultdict[str, list[Side]] = defaultdict(list)
        for batch in queries.values(own_column, _sum_slack(len(self.columns.roles)), self.grouped):
            counted, variable = self._counted(batch), encode(batch.columns[-2])
            numbers = counted.numbers(batch.columns[-1], "score", batch.place)
            for code, name in enumerate(variable.values):
                chosen = np.flatnonzero(variable.codes[counted.kept] == code)
                found[name].append((counted.take(chosen), numbers[chosen]))
                if len(self.columns.roles) <= 2 and not isinstance(counted.kept, slice):
                    every = numbers_or_nan(batch.columns[-1]).astype(queries.dtype)
                    own = (variable.codes == code) & np.isfinite(every)
                    unlabelled[name] += self._unlabelled_sides(batch, [every], own)
        if unlabelled:
            self._keep_unlabelled([Side.join(unlabelled[name]) for name in queries.query.more])
        scores = replace(
            _from_variables(found, queries.query.more, queries.dtype), unlabelled=self._unlabelled
        )
        self.scores = (scores.binned(queries.bits) if queries.bits else scores).bounded()


def _from_variables(
    found: Mapping[str, Sequence[tuple[Counted, Array]]], names: Sequence[str], dtype: Any
) -> Scores:
    """From the values of each variable of `ScoreQueries.values`. `names` are those of the score columns."""
    columns: dict[Label, Ranking] = {
        at: Ranking.join([rows.ranking(x.astype(dtype), at, len(names) > 2) for rows, x in found[name]])
        for at, name in enumerate(names)
    }
    if len(names) == 1:
        return Scores(columns)

    def side(name: str, dtype: Any = float) -> Side:
        rows, values = found["rank"][0]
        parts = found[name] or [(rows.take(np.arange(0)), values[:0])]
        return Side.join([rows.side(values.astype(dtype)) for rows, values in parts])

    tops = Ranking(side("top_wrong", dtype), side("top_right", dtype))
    return Scores(columns, side("rank"), side("squared_error"), tops, not side("off_one").values.any())


def raw_group_digests(columns: Sequence[Coded], text: bool) -> Array:
    """A digest of each entry's values in the `by=` columns, whatever batch it came in."""
    return group_digests(
        [([*map(spelling if text else clean, x.values.tolist()), None], x.codes) for x in columns]
    )


def _sum_slack(columns: int) -> float:
    """How far from 1 a row of rounded probabilities may add up."""
    return min(0.02 + 0.002 * columns, 0.1)
