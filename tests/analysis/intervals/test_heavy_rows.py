import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fourfold as ff


def long_tail(k, power, accuracy):
    """Errors go to classes by their size, so that every class has the recall of its diagonal."""
    shares = 1 / np.arange(1, k + 1) ** power
    shares /= shares.sum()
    return shares[:, None] * (accuracy * np.eye(k) + (1 - accuracy) * shares)


def quota_sample(table, quota, random):
    sizes = table.sum(1)
    counts = random.multinomial(quota, table / sizes[:, None])
    row, column = (x.repeat(counts[counts > 0]) for x in counts.nonzero())
    return row, column, sizes * 1e9


@pytest.mark.parametrize(("k", "power", "quota", "accuracy"), [(200, 1, 20, 0.7), (20, 2.5, 25, 0.9)])
@pytest.mark.parametrize("way", ["weights by prediction", "weights by class", "estimate"])
def test_an_average_covers_where_common_classes_have_heavy_rows(way, k, power, quota, accuracy):
    table, random, covered = long_tail(k, power, accuracy), np.random.default_rng(k), 0
    by_class = way == "weights by class"
    true = np.mean(table.diagonal() / table.sum(0 if by_class else 1))
    for _ in range(20):
        row, column, sizes = quota_sample(table if by_class else table.T, quota, random)
        if way == "estimate":
            result = ff.estimate(ff.confusion_matrix(column, row), population=dict(enumerate(sizes)))
        else:
            result = ff.confusion_matrix(*((row, column) if by_class else (column, row)), weight=sizes[row])
        low, high = result.interval("macro_precision" if by_class else "macro_recall")
        covered += low <= true <= high
    assert covered >= 17


def test_heavy_rows_cost_little_once_every_class_is_large():
    table = long_tail(20, 1, 0.8)
    pred, truth, sizes = quota_sample(table.T, 20_000, np.random.default_rng(0))
    matrix = ff.confusion_matrix(truth, pred, weight=sizes[pred])
    drawn = matrix.interval("macro_recall", method="draws")
    assert np.diff(matrix.interval("macro_recall")) == pytest.approx(np.diff(drawn), rel=0.15)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(0, 2**32), st.sampled_from(["macro_f1", "weighted_precision", "balanced_accuracy"]))
def test_limits_hold_the_value_and_ignore_the_unit_of_weight(seed, metric):
    random = np.random.default_rng(seed)
    truth = np.tile(np.arange(12), 3)
    pred = np.where(random.random(36) < 0.7, truth, random.integers(12, size=36))
    weight = np.exp(3 * random.normal(size=12))[pred]
    one, other = (ff.confusion_matrix(truth, pred, weight=weight * x) for x in (1, 1024))
    low, high = one.interval(metric)
    assert 0 <= low <= one.metric(metric) <= high <= 1
    assert other.interval(metric) == pytest.approx((low, high))
