"""The rows behind a cell, against pandas."""

import pandas as pd
import pytest

import fourfold as ff

SPAM = "examples/spam.csv"


@pytest.mark.parametrize(
    ("cell", "truth", "pred"), [("FN", "spam", "ham"), ("fp", "ham", "spam"), ("TP", "spam", "spam")]
)
def test_a_named_cell_lists_the_surest_rows_first(cell, truth, pred):
    frame = pd.read_csv(SPAM)
    own = frame[(frame.actual == truth) & (frame.predicted == pred)]
    rows = ff.examples(data=SPAM, cell=cell, positive="spam", score="score", show=["score"], top=5)
    assert rows.total == len(own)
    assert [float(row["score"]) for row in rows] == sorted(own.score, reverse=pred == "spam")[:5]


def test_with_many_classes_a_named_cell_gathers_every_wrong_answer():
    data = {"truth": list("aaabbc"), "pred": list("abcabc"), "id": [1, 2, 3, 4, 5, 6]}
    assert [int(row["id"]) for row in ff.examples(data=data, cell="FN", positive="a", show=["id"])] == [2, 3]
    with pytest.raises(ff.InputError, match="positive"):
        ff.examples(data=data, cell="FN", show=["id"])


def test_without_a_cell_every_wrong_row_is_listed():
    found = ff.examples(list("abcab"), iter(["a", "c", "c", None, "a"]))
    assert [tuple(row.values()) for row in found] == [(1, "b", "c"), (3, "a", None), (4, "b", "a")]
    assert "Wrong predictions" in str(found) and found.to_dict()["cell"] is None
    frame = pd.read_csv(SPAM)
    assert ff.examples(data=SPAM).total == (frame.actual != frame.predicted).sum()
    assert [row["index"] for row in ff.examples([0, 1, 1], score=[0.6, 0.9, 0.1])] == [2, 0]
    assert "There are no such rows." in str(ff.examples([0, 1], [0, 1]))
