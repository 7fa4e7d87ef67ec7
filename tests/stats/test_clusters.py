import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import fourfold as ff
from fourfold.stats.clusters import Clustering


def clustering(values, cluster):
    influences, sizes = values - values.mean(), np.bincount(cluster).astype(float)
    return Clustering.of(influences @ influences, np.bincount(cluster, influences), sizes, sizes)


def correlated(random, sizes, correlation):
    cluster = np.repeat(np.arange(len(sizes)), sizes)
    shared = random.normal(size=len(sizes))[cluster]
    return correlation**0.5 * shared + (1 - correlation) ** 0.5 * random.normal(size=len(cluster)), cluster


@pytest.mark.parametrize("correlation", [0, 0.1, 0.6])
def test_many_clusters_have_the_design_effect_of_kishs_formula(correlation):
    random = np.random.default_rng(0)
    sizes = random.integers(1, 20, 20_000)
    effect, freedom = clustering(*correlated(random, sizes, correlation))
    assert effect == approx(1 + correlation * (sizes @ sizes / sizes.sum() - 1), rel=0.04)
    assert 15_000 < freedom < 25_000


def test_small_clusters_show_a_correlation_that_the_large_ones_hide():
    values, cluster = correlated(np.random.default_rng(1), [100] * 4 + [5] * 40, 0.5)
    large = cluster < 4
    values[large] -= 0.7 * (np.bincount(cluster, values) / np.bincount(cluster))[cluster[large]]
    influences = values - values.mean()
    sandwich = (np.bincount(cluster, influences) ** 2).sum() / (influences @ influences)
    assert clustering(values, cluster).effect > 2 * sandwich


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(-3, 3)), min_size=1, max_size=30))
def test_the_effect_is_finite_and_at_least_one(rows):
    cluster, values = np.array(rows).T
    effect, freedom = clustering(values.astype(float), np.unique(cluster, return_inverse=True)[1])
    assert 1 <= effect < np.inf
    assert 1 <= freedom < np.inf


@pytest.mark.parametrize("copies", [1, 25])
@pytest.mark.parametrize("weighted", [False, True])
def test_copies_of_a_row_in_one_cluster_tell_no_more_than_the_row(copies, weighted):
    random = np.random.default_rng(2)
    truth = random.integers(12, size=600)
    pred = np.where(random.random(600) < 0.9, truth, random.integers(12, size=600))
    score, weight = (
        1 / (1 + np.exp(random.normal(size=600) - 2 * (truth < 3) + 1)),
        1 + weighted * (truth % 3),
    )

    def intervals(rows, cluster):
        options = {"weight": weight[rows] if weighted else None, "cluster": cluster}
        matrix = ff.confusion_matrix(truth[rows], pred[rows], **options)
        curves = ff.curves(truth[rows] < 3, score[rows], **options)
        return [
            *(matrix.interval(name) for name in ("accuracy", "macro_f1", "mcc")),
            *(curves.interval(name) for name in ("roc_auc", "brier")),
        ]

    repeated = np.repeat(np.arange(600), copies)
    assert np.array(intervals(repeated, repeated)) == approx(
        np.array(intervals(np.arange(600), None)), abs=0.004
    )


def test_the_clustered_standard_error_of_a_mean_is_that_of_statsmodels():
    api = pytest.importorskip("statsmodels.api")
    noise, cluster = correlated(np.random.default_rng(3), [8] * 500, 0.4)
    right = (noise < 1).astype(int)
    fit = api.OLS(right, np.ones(len(right))).fit(cov_type="cluster", cov_kwds={"groups": cluster})
    matrix = ff.confusion_matrix(np.ones_like(right), right, cluster=cluster)
    assert matrix.metric("accuracy_standard_error") == approx(fit.bse[0], rel=0.01)
