import pytest
from pytest import approx
from scipy import stats

from fourfold.stats.clusters import Clustering
from fourfold.stats.cumulants import Cumulants, Uncertainty


@pytest.mark.parametrize("count", [0, 3, 40])
def test_a_cautious_limit_of_a_count_is_the_exact_poisson_one(count):
    _, high = Uncertainty.around(Cumulants(count, count, 2 * count), (0, 1), cautious=True).limits(0.95)
    assert high == approx(stats.gamma.ppf(0.975, count + 1), rel=0.01)


@pytest.mark.parametrize("freedom", [4, float("inf")])
@pytest.mark.parametrize("third", [-0.8, 0, 0.8])
def test_the_p_value_is_the_level_at_which_a_limit_reaches_zero(third, freedom):
    uncertainty = Uncertainty.around(Cumulants(2, 1, third), (-0.2, 0.1), clustering=Clustering(1.5, freedom))
    assert uncertainty.limits(1 - uncertainty.p_value())[0] == approx(0, abs=1e-6)
