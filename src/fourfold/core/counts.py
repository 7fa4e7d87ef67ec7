"""The confusion matrix as a view of a table: its occupied cells by truth and prediction."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from . import labels as rules
from . import limits
from .account import ignored_answers, respelt_rows
from .binary_masks import with_one_white
from .errors import InputError
from .keys import CLUSTER, LEFT_OUT, PRED, TRUTH, GroupName, Key, KeyColumn, digests_of_groups
from .labels import Label
from .mass import Array, Mass, check_total, collapse
from .meta import Meta, Note
from .scores import Scores, check_joinable
from .table import CountTable, add_tables, check_addable


@dataclass(frozen=True, eq=False, repr=False)
class Counts:
    """The occupied cells of a confusion matrix, sorted by (truth, pred), with any scores of the same rows.

    `truth` and `pred` index `labels`; a `pred` of `len(labels)` is the column for rows with no prediction.
    `source` is the table that this is a view of, where that holds more than the cells.
    """

    truth: Array
    pred: Array
    mass: Mass
    meta: Meta
    source: CountTable | None = None
    scores: Scores | None = None

    @classmethod
    def of(cls, table: CountTable, scores: Scores | None = None, pred: Key = PRED) -> Counts:
        """The matrix of the truth against `pred`, which may be any key of labels."""
        if pred != PRED:
            others = table.drop(table.keys("pred")).columns
            table = replace(table, columns={**others, PRED: table.columns[pred]})
        counted, k = table.counted(), len(table.meta.labels)
        (rows, columns), mass = collapse(
            [counted.codes(TRUTH), counted.codes(PRED)], [k, k + 1], counted.mass
        )
        return cls(rows, columns, mass, table.meta._replace(left_out=table.left_out), table, scores)

    @classmethod
    def of_codes(
        cls, truth: Array, pred: Array, mass: Mass, meta: Meta, cluster: Array | None = None
    ) -> Counts:
        """From class indexes that may repeat, and any cluster digests."""
        return cls.of(_coded_table(truth, pred, mass, meta, cluster))

    @property
    def table(self) -> CountTable:
        return (
            _coded_table(self.truth, self.pred, self.mass, self.meta) if self.source is None else self.source
        )

    def with_meta(self, **changes: Any) -> Counts:
        """The same cells, with changes that leave the classes as they are."""
        source = None if self.source is None else self.source.with_meta(**changes)
        return replace(self, meta=self.meta._replace(**changes), source=source)

    def bounded(self) -> Counts:
        """The same or, where the scores are too many to save, with those binned."""
        if self.scores is None or self.scores.distinct <= limits.EXACT_SCORES:
            return self
        scores = self.scores.bounded()
        return self if scores.bits == self.scores.bits else replace(self, scores=scores)

    def matrix_alone(self) -> Counts:
        """Without groups, scores and further keys. Clusters and the rows left out stay."""
        if self.source is None:
            return self
        kept = [key for key in self.source.columns if key in (TRUTH, PRED, CLUSTER, LEFT_OUT)]
        whole = len(kept) == len(self.source.columns)
        return replace(self, source=self.source if whole else self.source.project(kept), scores=None)

    @cached_property
    def groups(self) -> dict[GroupName, Counts]:
        """The counts of each group that has any, under the classes and the positive class of the whole."""
        tables = self.table.with_meta(positive=self.positive_label).split()
        parts = {name: counts for name, table in tables.items() if (counts := Counts.of(table)).rows}
        if not parts or self.scores is None or not self.scores.grouped:
            return parts
        scores = self.scores.by_group(digests_of_groups(list(parts)))
        return {
            name: replace(part, scores=own) for (name, part), own in zip(parts.items(), scores, strict=True)
        }

    @cached_property
    def clusters(self) -> CountTable | None:
        """The cells by `CLUSTER`, `TRUTH` and `PRED`, sorted so. Every cluster among its values has rows."""
        if self.source is None or CLUSTER not in self.source.columns:
            return None
        rows = self.source.counted()
        digests = rows.columns[CLUSTER].decode()
        table = _coded_table(rows.codes(TRUTH), rows.codes(PRED), rows.mass, self.meta, digests)
        return table.project([CLUSTER, TRUTH, PRED])

    @property
    def labels(self) -> tuple[Label, ...]:
        return self.meta.labels

    @property
    def positive(self) -> Label | None:
        """The positive class where the user named one; see `positive_index`."""
        return self.meta.positive

    @property
    def names(self) -> Mapping[Label, str]:
        return self.meta.names

    @property
    def ordered(self) -> bool:
        return self.meta.ordered

    @property
    def left_out(self) -> Mapping[str, int]:
        return self.meta.left_out

    @cached_property
    def notes(self) -> tuple[Note, ...]:
        """Everything to tell the reader about how the rows were counted."""
        own = () if self.source is None else (*respelt_rows(self.source), *ignored_answers(self.source))
        return (*self.meta.sampling, *own, *self.meta.remarks)

    @property
    def fixed_mix(self) -> bool:
        """Whether the classes were reweighted to given shares."""
        return self.meta.prevalence is not None

    @cached_property
    def class_factors(self) -> Array | None:
        """With a `fixed_mix`, what each class's weights were multiplied by; where unknown, their mean weight."""
        if not self.fixed_mix:
            return None
        classes = self.mass.sum_by(self.truth, self.k)
        means = np.where(classes.rows, classes.amount / np.maximum(classes.rows, 1), 1)
        return np.array([self.meta.reweighted_by.get(*own) for own in zip(self.labels, means, strict=True)])

    @cached_property
    def _factors_of_rest(self) -> Array:
        """For each class, the `class_factors` of all the others together."""
        assert self.class_factors is not None
        support = np.bincount(self.truth, self.amount, self.k)
        sampled = np.divide(support, self.class_factors, out=np.zeros(self.k), where=support > 0)
        rest = sampled.sum() - sampled
        return np.divide(support.sum() - support, rest, out=np.ones(self.k), where=rest > 0)

    def factors_against_rest(self, index: int) -> Array | None:
        """The `class_factors` of the other classes together, and of the class at `index`."""
        factors = self.class_factors
        return None if factors is None else np.array([self._factors_of_rest[index], factors[index]])

    @property
    def counts_negatives(self) -> bool:
        """False for entities and boxes, where nothing counts the background that was rightly left alone."""
        return self.meta.unit not in ("entity", "box")

    @property
    def k(self) -> int:
        return len(self.meta.labels)

    @property
    def amount(self) -> Array:
        return self.mass.amount

    @property
    def weighted(self) -> bool:
        return self.mass.weight is not None

    @property
    def n(self) -> int | float:
        return self.amount.sum().item()

    @property
    def rows(self) -> int:
        return int(self.mass.rows.sum())

    @property
    def class_rows(self) -> Array:
        """The rows of each true class, whatever they weigh."""
        return np.bincount(self.truth, self.mass.rows, self.k)

    @property
    def unanswered(self) -> int:
        """Rows with no prediction."""
        return int(self.mass.rows[self.pred == self.k].sum())

    @property
    def alphabetical(self) -> bool:
        """Whether some class is text that the user gave no place in the order."""
        unplaced = self.labels[len(self.meta.listed) if self.ordered else 0 :]
        return self.k > 2 and any(isinstance(label, str) for label in unplaced)

    @cached_property
    def positive_index(self) -> int | None:
        """Where the positive class is: the chosen one, else the one that 0/1, -1/+1 and booleans imply."""
        if self.positive is not None:
            return self.labels.index(self.positive)
        pair = rules.binary_pair(self.labels)
        if pair is None and not self.ordered and self.k > 2:
            # A stray answer such as "unsure" does not make a 0/1 problem something else.
            pair = rules.binary_pair([x for x in self.labels if not isinstance(x, str)])
            true = np.unique(self.truth).tolist() if pair else ()
            pair = pair if true and all(not isinstance(self.labels[i], str) for i in true) else None
        return self.labels.index(pair[1]) if pair and pair[1] in self.labels else None

    @property
    def positive_label(self) -> Label | None:
        return None if self.positive_index is None else self.labels[self.positive_index]

    @property
    def background_index(self) -> int | None:
        return None if self.meta.background is None else self.positions[self.meta.background]

    @cached_property
    def positions(self) -> Mapping[Label, int]:
        return rules.positions(self.labels)

    def name(self, index: int) -> str:
        label = self.labels[index]
        return self.names.get(label, str(label))

    def locate(self, value: Any, option: str = "label=") -> int:
        return self.meta.locate(value, option, self.positions)

    @property
    def cells(self) -> dict[tuple[Label, Label | None], int | float]:
        """The amount in each occupied cell, by (truth, pred). A missing prediction is None."""
        answers = [*self.labels, None]
        cells = zip(self.truth.tolist(), self.pred.tolist(), self.amount.tolist(), strict=True)
        return {(self.labels[truth], answers[pred]): amount for truth, pred, amount in cells}

    def dense(self) -> Array:
        """Truth in rows. There is one more column than rows when predictions are missing."""
        columns = self.k + bool(self.unanswered)
        if self.k * self.k > limits.DENSE_CELLS:
            raise InputError(
                f"A dense view of {self.k:,} classes has more than the limit of {limits.DENSE_CELLS:,} cells. "
                "Use .cells for the occupied ones, .errors() for the confusions, or .merge() for fewer classes."
            )
        table = np.zeros((self.k, columns), self.amount.dtype)
        table[self.truth, self.pred] = self.amount
        return table

    def against_rest(self, index: int, first: bool = False) -> Counts:
        """Two classes: 1 is the class at `index`, and 0 is all the others. With `first`, 1 is the first row."""
        move = np.append((np.arange(self.k) == index) != first, 2)
        meta = Meta((1, 0) if first else (0, 1), prevalence=self.meta.prevalence)
        if (split := self.clusters) is None:
            return Counts.of_codes(move[self.truth], move[self.pred], self.mass, meta)
        digests = split.columns[CLUSTER].decode()
        return Counts.of_codes(move[split.codes(TRUTH)], move[split.codes(PRED)], split.mass, meta, digests)

    @property
    def identity(self) -> tuple[object, ...]:
        """What equal matrices share: the classes in order, the positive and background classes, and the cells."""
        cells = (array.astype(float).tobytes() for array in (self.truth, self.pred, self.amount))
        return (self.labels, self.positive_index, self.meta.background, *cells)

    def same_as(self, other: Counts) -> bool:
        """Whether the matrices, the groups and the scores are all equal."""
        ours, theirs = ({name: part.identity for name, part in x.groups.items()} for x in (self, other))
        scores = (
            self.scores.same_as(other.scores) if self.scores and other.scores else self.scores is other.scores
        )
        return self.identity == other.identity and ours == theirs and scores

    @property
    def size(self) -> int:
        """How many entries are stored."""
        stored = len(self.truth if self.source is None else self.source)
        return stored + (self.scores.size if self.scores else 0)

    @staticmethod
    def check_addable(parts: Sequence[Counts]) -> None:
        check_addable(with_one_white([part.table for part in parts]))
        check_joinable([part.scores for part in parts])

    @staticmethod
    def add(parts: Sequence[Counts]) -> Counts:
        """The counts of all the parts' rows together."""
        meta = Meta(parts[0].labels, parts[0].positive)
        if all(part.source is None and part.scores is None and part.meta == meta for part in parts):
            codes = np.concatenate([x.truth for x in parts]), np.concatenate([x.pred for x in parts])
            mass, k = Mass.join([part.mass for part in parts]), len(meta.labels)
            check_total(mass.rows)
            (truth, pred), mass = collapse(codes, [k, k + 1], mass)
            return Counts(truth, pred, mass, meta)
        scores = check_joinable([part.scores for part in parts])
        tables = with_one_white([part.table for part in parts])
        return Counts.of(add_tables(tables), Scores.join(scores) if scores else None)


def _coded_table(
    truth: Array, pred: Array, mass: Mass, meta: Meta, cluster: Array | None = None
) -> CountTable:
    values = (*meta.labels, None)
    columns = {TRUTH: KeyColumn(values, truth), PRED: KeyColumn(values, pred)}
    return CountTable(
        columns if cluster is None else {**columns, CLUSTER: KeyColumn.of_numbers(cluster)}, mass, meta
    )


def require_rows(counts: Counts) -> None:
    if not counts.rows:
        gone = sum(counts.left_out.values())
        why = f" All {gone:,} were left out: check ignore=, missing= and the truth column." if gone else ""
        raise InputError(f"There are no rows to evaluate.{why}")
