import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.metrics import roc_auc_score

import fourfold as ff


def from_cells(groups, labels=(0, 1), **options):
    """Each group is (TN, FP, FN, TP)."""
    truth, pred = np.array(labels)[[[0, 0, 1, 1] * len(groups), [0, 1, 0, 1] * len(groups)]]
    return ff.evaluate(
        truth, pred, count=np.ravel(list(groups.values())), by=np.repeat(list(groups), 4), **options
    )


def gaps_found(report):
    return [finding.facts for finding in report.findings if finding.code == "group_gap"]


def test_gaps_and_the_group_that_differs():
    report = from_cells({"a": (180, 20, 10, 90), "b": (170, 30, 40, 60), "c": (180, 20, 10, 90)})
    assert [report.gaps[name].value for name in ("recall", "fpr", "selection_rate")] == approx(
        [0.3, 0.05, 20 / 300]
    )
    assert [(facts["group"], facts["metric"]) for facts in gaps_found(report)] == [(["b"], "recall")]
    assert sum(report.groups.values()) == report.matrix


def test_tiny_groups_and_groups_without_positives_make_no_gap():
    report = from_cells(
        {"a": (90, 10, 5, 95), "b": (90, 10, 6, 94), "tiny": (0, 2, 3, 0), "clean": (90, 10, 0, 0)}
    )
    assert report.gaps["recall"].value == approx(0.01) and not gaps_found(report)
    assert np.isnan(report.groups["clean"].recall) and "too few to judge" in str(report)


@pytest.mark.parametrize("labels", [(0, 1), ("ham", "spam")])
def test_a_different_class_mix_is_no_gap_and_hides_none(labels):
    assert not gaps_found(from_cells({"a": (855, 45, 30, 70), "b": (380, 20, 180, 420)}, labels))
    assert gaps_found(from_cells({"a": (900, 100, 10, 90), "b": (950, 50, 60, 40)}, labels))


def test_equal_groups_seldom_raise_a_finding():
    random = np.random.default_rng(0)
    samples = (random.multinomial(300, [0.6, 0.1, 0.05, 0.25], 8) for _ in range(100))
    assert sum(bool(gaps_found(from_cells(dict(enumerate(cells))))) for cells in samples) <= 5


def test_numbers_are_binned_alike_from_a_frame_and_a_file(tmp_path):
    random = np.random.default_rng(1)
    frame = pd.DataFrame(
        {
            "truth": random.integers(2, size=2000),
            "age": random.uniform(18, 90, 2000),
            "fold": np.arange(2000) % 5,
        }
    )
    frame = frame.assign(pred=frame["truth"], age=frame["age"].mask(frame.index < 7))
    frame.to_csv(tmp_path / "rows.csv", index=False)
    groups = ff.evaluate(data=frame, by="age").groups
    assert groups == ff.evaluate(data=tmp_path / "rows.csv", by="age").groups
    assert groups[None].n == 7 and [group.n for group in groups.values()][:4] == approx([498] * 4, abs=15)
    edges = ff.evaluate(data=frame, by="age", bins=[40, 65]).groups
    assert list(edges) == ["<40", "[40, 65)", "≥65", None] and edges["<40"].n == (frame["age"] < 40).sum()
    assert list(ff.evaluate(data=frame, by="fold").groups) == [0, 1, 2, 3, 4]
    assert list(ff.evaluate(frame.truth, frame.pred, by=[frame.fold % 2, frame.fold > 2]).groups)[-1] == (
        1,
        True,
    )


@pytest.mark.parametrize("by", ["site", "age", ["site", "flag"]])
def test_each_group_has_the_auc_of_its_own_rows(by, tmp_path):
    random = np.random.default_rng(2)
    frame = pd.DataFrame({"truth": random.integers(2, size=1500), "age": random.random(1500) * 70})
    frame = frame.assign(score=random.random(1500) * 0.6 + 0.3 * frame.truth, flag=frame.age > 30)
    frame = frame.assign(site=np.array(["x", "y", None])[np.arange(1500) % 3])
    frame.to_csv(path := tmp_path / "rows.csv", index=False)
    keys = pd.cut(frame.age, [0, 30, 70]) if by == "age" else by
    expected = [roc_auc_score(rows.truth, rows.score) for _, rows in frame.groupby(keys, dropna=False)]
    for data in (frame, path):
        report = ff.evaluate(score="score", data=data, by=by, bins=[30] if by == "age" else None)
        assert report.to_pandas("groups")["roc_auc"].tolist() == approx(expected)


def test_a_trivial_gap_on_a_huge_sample_is_no_finding():
    assert not gaps_found(
        from_cells({"a": (900_000, 100_000, 100_000, 900_000), "b": (900_000, 100_000, 104_000, 896_000)})
    )
