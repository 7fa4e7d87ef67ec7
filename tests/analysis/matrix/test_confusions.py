"""Where the errors are, and the rows behind a cell."""

from collections import Counter

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fourfold as ff
from fourfold.analysis.matrix.confusions import cluster_order

rows = st.lists(st.tuples(st.sampled_from("abcd"), st.sampled_from([*"abcd", None])), min_size=1, max_size=40)


@given(rows, st.integers(1, 5))
def test_pairs_are_the_largest_errors(rows, top):
    cells, support = Counter(rows), Counter(truth for truth, _ in rows)
    wrong = sorted((count for (truth, pred), count in cells.items() if truth != pred), reverse=True)
    errors = ff.confusion_matrix(*zip(*rows, strict=True)).errors(top)
    assert [pair["count"] for pair in errors.pairs] == wrong[:top]
    assert not wrong or errors.covered == sum(wrong[:top]) / sum(wrong)
    for pair in errors.pairs:
        assert (pair["share"], pair["reverse"]) == (
            pair["count"] / support[pair["truth"]],
            cells[pair["pred"], pair["truth"]],
        )


@given(rows)
def test_examples_are_the_first_rows_of_the_cell(rows):
    found = ff.examples(*zip(*rows, strict=True), cell=rows[-1], top=3)
    places = [at for at, row in enumerate(rows) if row == rows[-1]]
    assert ([row["index"] for row in found], found.total) == (places[:3], len(places))


@pytest.mark.parametrize("source", ["file", "lazy"])
def test_examples_deep_in_a_large_source(tmp_path, source):
    frame = pd.DataFrame({"truth": 1, "pred": 1, "text": "usual"}, index=range(400_000))
    frame.loc[399_990] = [1, 0, "the one"]
    frame.to_csv(path := tmp_path / "rows.csv", index=False)
    found = ff.examples(data=path if source == "file" else pl.scan_csv(path), cell=(1, 0), show="text")
    assert found.rows == [{"text": "the one"}]


def test_clusters_join_only_classes_confused_with_each_other():
    cells = {(x, x): 80 for x in "abcdef"} | {("a", "b"): 20, ("b", "c"): 15, ("e", "f"): 18, ("d", "a"): 1}
    errors = ff.confusion_matrix(*zip(*cells, strict=True), count=list(cells.values())).errors()
    assert [(sorted(x["labels"]), x["errors"]) for x in errors.clusters] == [
        (["a", "b", "c"], 35),
        (["e", "f"], 18),
    ]
    assert [(x["label"], x["taken_for"]) for x in errors.worst[:2]] == [("a", "b"), ("e", "f")]


def test_grades_keep_their_order_and_other_classes_are_clustered():
    truth = np.arange(30).repeat(10)
    graded = ff.confusion_matrix(truth, np.minimum(truth + np.arange(300) % 3, 29))
    paired = ff.confusion_matrix(truth, np.where(np.arange(300) % 3, truth, (truth + 15) % 30))
    assert cluster_order(graded.counts) == list(range(30))
    assert cluster_order(paired.counts)[:2] == [0, 15]
