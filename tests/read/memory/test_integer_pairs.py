"""Pairs of small integers, counted in blocks and on two threads."""

import numpy as np
import pytest

from fourfold.read.memory import integer_pairs


@pytest.mark.parametrize("threaded", [1000, 10**9])
@pytest.mark.parametrize("dtypes", [("i8", "i8"), ("u2", "f4"), ("u8", "i4")])
@pytest.mark.parametrize("right", [0, 0.8])
def test_blocks_of_every_range_add_up(monkeypatch, threaded, dtypes, right):
    monkeypatch.setattr(integer_pairs, "_WAITING", 500)
    monkeypatch.setattr(integer_pairs, "_BLOCK", 1000)
    monkeypatch.setattr(integer_pairs, "_THREADED", threaded)
    random = np.random.default_rng(0)
    classes = np.repeat([2, 1, 5, 1000, 2, 40, 500, 16, 1000, 3], 15_001)
    truth, guesses = random.integers(classes), random.integers(classes)
    pred = np.where(random.random(len(truth)) < right, truth, guesses)
    table = integer_pairs.count_pairs(truth.astype(dtypes[0])[::-1], pred.astype(dtypes[1])[::-1])
    assert (table.ravel() == np.bincount(truth * 1024 + pred, minlength=1024**2)).all()
    pred[-1] = -1
    assert integer_pairs.count_pairs(truth, pred) is None
