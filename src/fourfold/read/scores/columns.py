"""What `score=` holds: which class each column is for, and how scores decide a prediction."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ...core import labels as rules
from ...core.errors import InputError, quote
from ...core.keys import PRED, Key
from ...core.mass import Array
from ...core.printed import is_printed_list, printed_list
from ...core.ranking import in_precision
from ...core.spelling import is_other_form
from ..labels.cleaning import class_values
from ..labels.left_out import stands_for
from ..memory.columns import Column, encode
from ..numbers import as_numbers
from ..options import Options
from ..roles.class_columns import Binding, named_columns
from ..table import Batch, as_objects, refuse_reordered

DEFAULT_THRESHOLD = 0.5


def score_roles(score: Any, truth: Any, data: Any) -> tuple[dict[str, Any], list[Any]]:
    """The roles for `score=`, and the names of its columns where it has several."""
    if data is None:
        refuse_reordered({"truth": truth, "score": score})
        columns = named_columns(score)
    elif isinstance(score, Mapping):
        columns = dict(score)
    else:
        several = isinstance(score, list | tuple) or hasattr(score, "tolist")
        columns = {name: name for name in score} if several else None
    if columns is None or len(columns) == 1:
        return {"score": score if columns is None else next(iter(columns.values()))}, []
    if not columns:
        raise InputError("score has no columns. Pass one score a row, or a column for each class.")
    return {f"score {name}": column for name, column in columns.items()}, list(columns)


class ScoreColumns:
    """One score for the positive class, or with a `binding` one for each class.

    `confidence` says that a single score is the probability of whichever class was predicted.
    """

    def __init__(
        self, names: Sequence[Any], options: Options, threshold: Any, text: bool, confidence: bool
    ) -> None:
        if threshold is not None and (
            not isinstance(threshold, int | float | np.number) or threshold != threshold
        ):
            raise InputError(f"threshold= takes a number, not {quote(threshold)}.")
        self.options, self.text, self.confidence = options, text, confidence
        self.chosen_threshold = None if threshold is None else float(str(threshold))
        self.binding = Binding(names, options) if names else None
        self.roles = [f"score {names[at]}" for at in self.binding.order] if self.binding else ["score"]

    @property
    def threshold(self) -> float | None:
        """None where the highest score decides."""
        return (
            DEFAULT_THRESHOLD if self.chosen_threshold is None and not self.binding else self.chosen_threshold
        )

    @property
    def cut_column(self) -> int:
        """The column that a threshold applies to."""
        if not self.binding or self.threshold is None:
            return 0
        if len(self.binding.order) > 2:
            raise InputError(
                "threshold= applies to one class's score. Pass that column as score=, with positive=."
            )
        if self.options.positive is None and not rules.binary_pair(self.binding.namings[-1]):
            raise InputError(
                "threshold= applies to the positive class's score, and that is never guessed. Pass positive=."
            )
        return self.binding.position(
            1 if self.options.positive is None else rules.spelling(self.options.positive)
        )

    def positions(self, values: Sequence[Any] | Array, codes: Array) -> Array:
        """For each entry, the position of its class's score column, or -1 if that class has none."""
        if self.binding:
            used = np.bincount(codes, minlength=len(values)).tolist()
            own = [
                self.binding.position(x) if n and not isinstance(x, float) else -1
                for x, n in zip(values, used, strict=True)
            ]
        else:
            same = self._positive_among(values)
            own = [0 if x in same else -1 for x in values]
        return np.array(own, np.int8 if len(self.roles) < 128 and not self.binding else np.int32).take(codes)

    def _positive_among(self, values: Sequence[Any] | Array) -> set[rules.Label]:
        wanted = 1 if self.options.positive is None else self.options.positive
        return stands_for(wanted, {x for x in values if x is not None}, self.options, "positive=")

    def unpack(
        self, columns: Sequence[Column], keys: Sequence[Key], batch: Batch
    ) -> list[tuple[str, Column]]:
        """Each score's role and column. A column of lists or vectors holds a score for each class."""
        if self.confidence:
            return [("confidence", self._of_positive(columns[0], batch.columns[keys.index(PRED)], batch))]
        if len(columns) > 1 or (matrix := _as_matrix(columns[0], batch)) is None:
            return list(zip(self.roles, columns, strict=True))
        self.binding = self.binding or Binding(range(matrix.shape[1]), self.options)
        if matrix.shape[1] != len(self.binding.order):
            raise _uneven(batch, 0)
        return [("score", matrix[:, at]) for at in self.binding.order]

    def _of_positive(self, confidence: Column, pred: Column, batch: Batch) -> Array:
        values, answers = as_numbers(confidence, "confidence", batch.place), encode(pred)
        if (outside := (values < 0) | (values > 1)).any():
            row = int(outside.argmax())
            raise InputError(
                f"confidence is a probability from 0 to 1, but {batch.place(row)} has {values[row]:g}."
            )
        labels = class_values([answers, answers], self.text, self.options)[1]
        values = np.where(np.array([x is None for x in labels])[answers.codes], np.nan, values)
        said = self.positions(labels, answers.codes) == 0
        if self.options.match != "exact":  # an answer can be 'yes' where the truth has 'Y'
            positive = self._positive_among(labels)
            short = np.array([any(is_other_form(x, label) for label in positive) for x in labels])
            said |= short[answers.codes]
        return np.where(said, values, 1 - values)

    def decide(self, values: Sequence[Array]) -> Array:
        """Whether each row reaches the threshold; with none, the position of its highest score."""
        if self.threshold is None:
            return np.argmax(values, axis=0)
        return values[self.cut_column] >= in_precision(self.threshold, values[self.cut_column])


def _as_matrix(column: Column, batch: Batch) -> Array | None:
    """A column of equally long lists, or of their printed form, as a 2-D array; None for any other column."""
    if any(map(is_printed_list, as_objects(column[:10]))):
        column = [printed_list(x) or x or None for x in as_objects(column)]
    elif getattr(getattr(column, "type", None), "num_fields", 0):
        column = column.to_pylist()
    elif not isinstance(column, list) and getattr(column, "dtype", None) != np.dtype(object):
        return None
    first: Any = next((row for row in column if row is not None), None)
    if isinstance(first, str | bytes | Mapping) or not hasattr(first, "__len__") or len(first) < 2:
        return None
    for at, row in enumerate(column):
        if row is not None and (not hasattr(row, "__len__") or len(row) != len(first)):
            raise _uneven(batch, at)
    try:
        return np.array([[None] * len(first) if row is None else list(row) for row in column], float)
    except (TypeError, ValueError):
        raise InputError(
            "score holds lists, and not all their items are numbers. Give one score for each class."
        ) from None


def _uneven(batch: Batch, row: int) -> InputError:
    return InputError(
        f"score holds lists, but {batch.place(row)} has another length. Give one score for each class."
    )
