"""Each class against the rest, from margins and from the entries themselves."""

import numpy as np
import pytest

from fourfold.analysis.intervals.resampling import Entries, tables_against_rest
from fourfold.core.mass import Mass


@pytest.mark.parametrize("seed", range(5))
def test_the_tables_of_all_classes_are_those_of_each(seed):
    random = np.random.default_rng(seed)
    truth, pred, weight = random.integers(5, size=80), random.integers(7, size=80), random.lognormal(size=80)
    entries = Entries(6, truth, (pred,), Mass(np.ones(80, int), weight, weight**2))
    tables = tables_against_rest(entries)
    for index in range(6):
        own = entries.against_rest(index, None)
        expected = own.mass.sum_by(3 * own.truth + own.answers[0], 6)
        assert np.array(tables.take(index)) == pytest.approx(np.array(expected))
