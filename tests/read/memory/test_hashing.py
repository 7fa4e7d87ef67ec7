"""Columns that are encoded by hashing their bytes."""

import numpy as np
import pytest

from fourfold.read.memory.columns import encode


@pytest.mark.parametrize("dtype", ["i8", "u4", "S11", "S16", "U11", "U12"])
@pytest.mark.parametrize("distinct", [3, 300, 5000, 10**6])
def test_each_value_gets_one_code_however_rare(dtype, distinct):
    drawn = np.random.default_rng(0).zipf(1.2, 20_000) % distinct
    column = (drawn * 4001 + 17).astype(dtype)
    coded = encode(column)
    assert coded.decode().tolist() == column.tolist()
    assert len(set(coded.values.tolist())) == len(coded.values)
