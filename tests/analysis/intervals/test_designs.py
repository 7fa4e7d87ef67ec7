"""Intervals under weights, clusters and many small classes."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats

import fourfold as ff

SCREENED = {"truth": [1] * 138 + [0] * 838, "pred": [1] * 793 + [0] * 183, "weight": [1] * 793 + [50] * 183}


def answers(truth, k, accuracy, random):
    return np.where(
        random.random(len(truth)) < accuracy, truth, (truth + random.integers(1, k, len(truth))) % k
    )


def test_an_unseen_miss_weighs_what_rows_with_its_prediction_weigh():
    cm = ff.confusion_matrix(**SCREENED)
    unweighted = stats.beta.ppf(0.025, 138, 1)
    assert cm.interval("recall", method="exact")[0] == approx(
        unweighted / (unweighted + 50 * (1 - unweighted))
    )
    assert all(cm.interval(name)[0] < 0.73 for name in ("recall", "informedness"))
    curves = ff.curves(SCREENED["truth"], np.linspace(1, 0, 976), weight=SCREENED["weight"])
    assert curves.interval("roc_auc")[0] < 0.8


def test_class_weights_leave_the_interval_of_recall_as_it_is():
    truth = np.arange(300) % 3
    pred = answers(truth, 3, 0.9, np.random.default_rng(0))
    plain, weighted = (
        ff.confusion_matrix(truth, pred, weight=x) for x in (None, np.array([1, 9, 50])[truth])
    )
    assert weighted.interval("recall", 0) == approx(plain.interval("recall", 0))


@pytest.mark.parametrize("fixed", [True, False])
def test_averages_over_many_small_classes_cover_the_truth(fixed):
    random, covered = np.random.default_rng(1), []
    for _ in range(20):
        truth = np.arange(5000) % 1000 if fixed else random.integers(1000, size=5000)
        cm = ff.confusion_matrix(truth, answers(truth, 1000, 0.75, random))
        for name, value in (("macro_f1", 0.75), ("macro_precision", 0.75), ("macro_jaccard", 0.6)):
            low, high = cm.interval(name)
            covered.append(low <= value <= high and high - low < 0.09)
    assert np.mean(covered) > 0.9


def test_an_average_over_classes_of_mostly_one_row_has_no_interval():
    truth = np.append(np.arange(2000), np.arange(100))
    cm = ff.confusion_matrix(truth, answers(truth, 2000, 0.75, np.random.default_rng(2)))
    with pytest.warns(UserWarning, match="no honest interval"):
        assert np.isnan(cm.interval("macro_f1")).all()
    assert np.isfinite([cm.interval(name) for name in ("accuracy", "mcc")]).all()


def test_one_cluster_gives_no_interval_for_a_resampled_metric():
    with pytest.warns(UserWarning, match="one cluster"):
        assert np.isnan(
            ff.confusion_matrix([0, 0, 1, 1], [0, 1, 1, 1], cluster=[7] * 4).interval("mcc")
        ).all()


@pytest.mark.parametrize("name", ["accuracy_standard_error", "kappa_standard_error", "accuracy_lower"])
def test_standard_errors_and_limits_follow_clusters(name):
    truth = np.arange(400) % 3
    sides = truth, answers(truth, 3, 0.8, np.random.default_rng(3))
    *copies, cluster = (np.repeat(x, 10) for x in (*sides, np.arange(400)))
    clustered = ff.confusion_matrix(*copies, cluster=cluster)
    assert clustered.metric(name) == approx(ff.confusion_matrix(*sides).metric(name), rel=0.002)
    with pytest.raises(ff.InputError, match="cluster="):
        clustered.metric("chi_squared_p_value")


def test_the_standard_error_of_accuracy_follows_weights():
    cm = ff.confusion_matrix(**SCREENED)
    right, weight = np.equal(SCREENED["truth"], SCREENED["pred"]), np.array(SCREENED["weight"])
    expected = np.sqrt(((weight * (right - cm.accuracy)) ** 2).sum()) / weight.sum()
    assert cm.metric("accuracy_standard_error") == approx(expected)


def test_a_multilabel_model_that_always_says_yes_is_at_chance():
    truth = np.random.default_rng(4).random((50, 4)) < 0.4
    assert "chance_labels" in [finding.code for finding in ff.multilabel(truth, np.ones_like(truth)).findings]


@pytest.mark.parametrize("by_prediction", [False, True])
@pytest.mark.parametrize("prevalence", [0.002, 0.05, 0.9])
def test_another_prevalence_leaves_the_intervals_within_classes_as_they_are(prevalence, by_prediction):
    random = np.random.default_rng(5)
    truth = (random.random(1500) < 0.3).astype(int)
    score = random.normal(size=1500) + 3 * truth
    weight = np.where(score < 0.5, 20, 1) if by_prediction else random.choice([0.5, 1, 4], 1500)
    before, after = (
        ff.evaluate(truth, (score >= 0.5).astype(int), score=score, weight=weight, prevalence=x)
        for x in (None, prevalence)
    )
    for name in ("recall", "specificity", "balanced_accuracy", "roc_auc"):
        assert after.interval(name) == approx(before.interval(name), abs=0.015), name


def test_a_class_of_one_row_among_clusters_leaves_an_average_a_useful_interval():
    truth = np.repeat([0, 1, 2], [30, 19, 1])
    pred = np.append(answers(truth[:-1], 2, 0.75, np.random.default_rng(6)), 0)
    low, high = ff.confusion_matrix(truth, pred, cluster=np.arange(50) % 10).interval("macro_f1")
    assert 0 < low < high < 1


def test_a_second_models_unseen_false_alarm_weighs_what_the_first_models_answer_gives_it():
    """Rows were labelled by the old model's answer. The new one's own false alarms are among the heavy rows."""
    truth, old, new = np.array([[1, 1, 1], [0, 1, 1], [0, 1, 0], [0, 0, 0], [1, 0, 0]]).T
    rows = [150, 10, 20, 18, 1]
    *sides, weight = (np.repeat(x, rows) for x in (truth, old, new, np.where(old, 1, 19)))
    assert ff.compare(*sides, weight=weight, metric="precision").winner is None
    assert ff.compare(*sides, metric="precision").winner is not None


def test_at_another_prevalence_an_unseen_row_of_calibration_error_is_reweighted_with_its_class():
    """An unseen positive weighs about 1 at a prevalence of 0.2%, and not the 20 of the negatives with its score."""
    random = np.random.default_rng(5)
    truth = (random.random(1500) < 0.3).astype(int)
    logit = 3 * (random.normal(size=1500) + 3 * truth) - 5.3
    score, weight = 1 / (1 + np.exp(-logit)), np.where(logit < -3.8, 20, 1)
    report = ff.evaluate(truth, score=score, weight=weight, prevalence=0.002)
    assert 0 < report.interval("calibration_error")[1] - report.metric("calibration_error") < 0.002


@pytest.mark.parametrize("classes", [2, 3, 30])
@pytest.mark.parametrize("design", [{}, {"weight": [1, 5] * 10}, {"cluster": [0, 1, 2, 3] * 5}])
def test_a_truth_of_one_class_allows_for_a_row_of_another(classes, design):
    cm = ff.confusion_matrix([1] * 20, [1] * 12 + [0] * 8, labels=range(classes), **design)
    for name in ("macro_precision", "macro_recall", "kappa"):
        low, high = cm.interval(name)
        assert low < cm.metric(name) - 0.02 and (cm.metric(name) == 1 or high > cm.metric(name) + 0.02), name


def test_entities_with_none_that_is_true_may_yet_find_one():
    assert ff.entities([["O"]] * 12, [["B-X"]] * 12).interval("micro_f1")[1] > 0.1


def test_with_no_predictions_micro_precision_may_be_anything():
    assert ff.entities([["B-X"]] * 12, [["O"]] * 12).interval("micro_precision") == (0, 1)
