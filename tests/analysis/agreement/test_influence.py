import numpy as np
import pytest

import fourfold as ff
from fourfold.analysis.agreement.coefficients import COEFFICIENTS, ItemSums
from fourfold.analysis.agreement.influence import INFLUENCES


def ratings(random, raters, items, grades, gaps):
    seen = random.gamma(2, grades / 6, items) + random.normal(0, grades / 10, (raters, items))
    return np.where(random.random(seen.shape) < gaps, np.nan, seen.round().clip(0, grades - 1))


@pytest.mark.parametrize("name", COEFFICIENTS)
@pytest.mark.parametrize("seed", range(4))
def test_an_influence_is_the_derivative_of_its_coefficient(name, seed):
    sums = ff.agreement(*ratings(np.random.default_rng(seed), 2 + seed, 40, 6, 0.1 * seed)).panel.sums
    step = 1e-5 * np.eye(len(sums.times))
    up, down = (ItemSums(sums.k, sums.votes, sums.times + x, sums.values) for x in (step, -step))
    derivative = (COEFFICIENTS[name](up) - COEFFICIENTS[name](down)) / 2e-5
    assert INFLUENCES[name](sums) == pytest.approx(derivative, abs=1e-7)


def test_linearised_limits_agree_with_drawn_ones(monkeypatch):
    given = ratings(np.random.default_rng(5), 4, 2000, 40, 0.1)
    linearised = [ff.agreement(*given).interval(name) for name in ("agreement", "ordinal_alpha")]
    monkeypatch.setattr("fourfold.analysis.agreement.limits._AMPLE_DISPUTES", np.inf)
    drawn = [ff.agreement(*given).interval(name) for name in ("agreement", "ordinal_alpha")]
    assert linearised != drawn
    for own, other in zip(linearised, drawn, strict=True):
        assert own == pytest.approx(other, abs=0.12 * (other[1] - other[0]))


def test_raters_who_never_agree_on_many_items_still_get_an_interval():
    first, second = np.divmod(np.arange(1600), 40)
    low, high = ff.agreement(first, second + 40, labels=range(80)).interval("agreement")
    assert low == 0
    assert 1 / 1600 < high < 4 / 1600
