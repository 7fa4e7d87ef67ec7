"""What a reader must be told about how a table's rows were counted."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from .keys import PRED, TRUTH, Key
from .mass import Array
from .meta import Note
from .spelling import word
from .table import CountTable


def respelt_rows(table: CountTable, pred: Key = PRED) -> Iterator[Note]:
    """How many rows spell a class in another way, and the accuracy if spelling had to be exact."""
    rows = table.counted()
    changed = _respelt(rows, TRUTH) | _respelt(rows, pred)
    if changed.any() and table.meta.unit == "row":  # entities and boxes have no accuracy
        same = rows.columns[TRUTH].decode() == rows.columns[pred].decode()
        right = (rows.codes(TRUTH) == rows.codes(pred)) & (same | ~changed)
        amount = rows.mass.amount
        facts = {
            "rows": int(rows.mass.rows[changed].sum()),
            "exact": float(amount[right].sum() / amount.sum()),
        }
        yield Note("respelt", facts)


def _respelt(table: CountTable, key: Key) -> Array:
    values, codes, classes = table.columns[key]
    if classes is None:
        return np.zeros(len(codes), bool)
    labels = [*table.meta.labels, None]
    pairs = zip(values, (labels[at] for at in classes.tolist()), strict=True)
    return np.array([x != label and label is not None and word(x) == word(label) for x, label in pairs])[
        codes
    ]


def ignored_answers(table: CountTable) -> Iterator[Note]:
    """How many ignored rows were predicted as a real class. If the model predicts the ignored label too, that
    label is a background, and ignoring it hides false alarms.
    """
    ignored = table.left_out_for("ignored")
    if not len(ignored):
        return
    labels, answers = set(ignored.columns[TRUTH].decode()), ignored.columns[PRED].decode()
    real = np.array([answer is not None and answer not in labels for answer in answers])
    if rows := int(ignored.mass.rows[real].sum()):
        if predicted := sorted(labels.intersection(table.columns[PRED].decode()), key=str):
            yield Note("hidden_alarms", {"rows": rows, "label": predicted[0]})
        elif table.meta.unit == "row":  # a void pixel is always predicted as something
            yield Note("ignored_answers", {"rows": rows})
