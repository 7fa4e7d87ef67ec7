import numpy as np
import pytest
from pytest import approx
from scipy import stats
from sklearn import metrics as sk

import fourfold as ff


def two_models(k, rows, seed):
    random = np.random.default_rng(seed)
    truth = random.integers(k, size=rows)
    wrong = (truth + random.integers(1, k, (2, rows))) % k
    return truth, *np.where(random.random((2, rows)) < [[0.75], [0.8]], truth, wrong)


def two_scores(rows, seed):
    random = np.random.default_rng(seed)
    truth = random.random(rows) < 0.4
    signal = random.normal(2 * truth - 1.0)
    return truth, *(1 / (1 + np.exp(-random.normal(2 * signal, noise))) for noise in (0.8, 0.3))


@pytest.mark.parametrize(("k", "metric"), [(2, "f1"), (3, "mcc"), (3, "macro_f1"), (15, "macro_f1")])
def test_copies_within_a_cluster_do_not_narrow_a_difference(k, metric):
    sides = two_models(k, 600, k)
    once = ff.compare(*sides, metric=metric)
    *copies, cluster = (np.repeat(x, 10) for x in (*sides, np.arange(600)))
    clustered = ff.compare(*copies, metric=metric, cluster=cluster)
    assert clustered.difference == approx(once.difference)
    assert np.ptp(clustered.interval) == approx(np.ptp(once.interval), rel=0.12)


@pytest.mark.parametrize("k", [3, 15])
def test_a_difference_in_macro_f1_is_near_the_plain_bootstrap(k):
    sides = two_models(k, 2000, 1)

    def macro_f1(truth, pred):
        hits = np.bincount(truth[truth == pred], minlength=k)
        return np.mean(2 * hits / (np.bincount(truth) + np.bincount(pred)))

    expected = stats.bootstrap(
        sides,
        lambda truth, a, b: macro_f1(truth, b) - macro_f1(truth, a),
        paired=True,
        vectorized=False,
        n_resamples=1000,
        method="percentile",
        random_state=0,
    ).confidence_interval
    assert ff.compare(*sides, metric="macro_f1").interval == approx(expected, abs=0.004)


@pytest.mark.parametrize(("metric", "reference"), [("log_loss", sk.log_loss), ("brier", sk.brier_score_loss)])
def test_a_difference_in_loss_is_near_the_paired_t_interval(metric, reference):
    truth, *scores = two_scores(4000, 2)
    given = [np.where(truth, x, 1 - x) for x in scores]
    before, after = (-np.log(x) if metric == "log_loss" else (1 - x) ** 2 for x in given)
    result, expected = ff.compare(truth, score=scores, metric=metric), stats.ttest_rel(after, before)
    assert result.difference == approx(reference(truth, scores[1]) - reference(truth, scores[0]))
    ends = expected.confidence_interval()
    assert result.interval == approx(ends, abs=0.05 * np.ptp(ends)) and result.winner == "B"


@pytest.mark.parametrize("metric", ["roc_auc", "average_precision", "log_loss", "brier"])
def test_copies_within_a_cluster_do_not_narrow_a_difference_of_scores(metric):
    sides = two_scores(500, 3)
    once = ff.compare(sides[0], score=sides[1:], metric=metric)
    truth, *scores, cluster = (np.repeat(x, 10) for x in (*sides, np.arange(500)))
    clustered = ff.compare(truth, score=scores, metric=metric, cluster=cluster)
    assert np.ptp(clustered.interval) == approx(np.ptp(once.interval), rel=0.2)
