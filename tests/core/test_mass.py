from collections import Counter

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

import fourfold as ff
from fourfold.core.mass import collapse


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.integers(0, 2**32), st.sampled_from([1, 3, 70, 1500]), st.sampled_from([2, 5, 2**20]))
def test_collapse_counts_and_sorts_any_number_of_columns(seed, columns, size):
    random = np.random.default_rng(seed)
    rows = random.integers(size, size=(8, columns))[random.integers(8, size=30)]
    codes, mass = collapse(list(rows.T), [size] * columns, None)
    found = list(zip(map(tuple, np.transpose(codes).tolist()), mass.rows.tolist(), strict=True))
    assert found == sorted(Counter(map(tuple, rows.tolist())).items())


def test_a_thousand_raters_who_agree():
    assert ff.agreement(*[[0, 1, 2, 1]] * 1100).metric("fleiss_kappa") == 1
