from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fourfold.matching import pairing

ROWS = st.lists(st.tuples(*[st.sampled_from([0, 1, 2**31 - 1])] * 3), max_size=12)


@given(ROWS, ROWS)
def test_equal_rows_are_matched_once_each(left, right):
    partner = pairing.match_equal(*(list(np.array(x, np.int64).reshape(-1, 3).T) for x in (left, right)))
    matched = [(at, other) for at, other in enumerate(partner.tolist()) if other != pairing.UNMATCHED]
    assert all(left[at] == right[other] for at, other in matched)
    assert len({other for _, other in matched}) == len(matched) == (Counter(left) & Counter(right)).total()


@pytest.mark.parametrize("scale", [1, 1e-9, 1e200])
def test_every_overlapping_pair_in_a_group_comes_once_whatever_the_block_size(monkeypatch, scale):
    monkeypatch.setattr(pairing, "_PAIRS_AT_ONCE", 7)
    random = np.random.default_rng(0)
    groups, starts = random.integers(0, [[9], [6]], (2, 200)), random.integers(-20, 20, (2, 200)) * scale
    left, right = map(pairing.Extents, groups, starts, starts + random.integers(8, size=(2, 200)) * scale)
    found = [pair for block in pairing.pairs_that_may_meet(left, right) for pair in zip(*block, strict=True)]
    together = left.group[:, None] == right.group
    meet = together & (left.start[:, None] < right.end) & (right.start < left.end[:, None])
    assert len(found) == len(set(found))
    assert set(zip(*meet.nonzero(), strict=True)) <= set(found) <= set(zip(*together.nonzero(), strict=True))
