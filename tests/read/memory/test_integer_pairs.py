"""Pairs of small integers, counted in blocks and on two threads."""

import numpy as np
import pytest

from fourfold.read.memory import integer_pairs


@pytest.mark.parametrize("threaded", [1000, 10**9])
@pytest.mark.parametrize("dtypes", [("i8", "i8"), ("u2", "f4"), ("u8", "i4")])
def test_blocks_of_every_range_add_up(monkeypatch, threaded, dtypes):
    monkeypatch.setattr(integer_pairs, "_BLOCK", 1000)
    monkeypatch.setattr(integer_pairs, "_THREADED", threaded)
    random = np.random.default_rng(0)
    classes = np.repeat([2, 1, 5, 500, 2, 40, 500, 5], 5000)
    truth, pred = random.integers(classes), random.integers(classes)
    table = integer_pairs.count_pairs(truth.astype(dtypes[0]), pred.astype(dtypes[1]))
    assert (table.ravel() == np.bincount(truth * 512 + pred, minlength=512**2)).all()
    pred[-1] = -1
    assert integer_pairs.count_pairs(truth, pred) is None
