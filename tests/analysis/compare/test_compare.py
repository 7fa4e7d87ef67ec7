import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.stats import norm
from statsmodels.stats.contingency_tables import mcnemar

import fourfold as ff


def model(truth, accuracy, seed, k=3):
    random = np.random.default_rng(seed)
    return np.where(
        random.random(len(truth)) < accuracy, truth, (truth + random.integers(1, k, len(truth))) % k
    )


TRUTH = np.arange(900) % 3
WEAK, STRONG, TWIN = model(TRUTH, 0.7, 1), model(TRUTH, 0.9, 2), model(TRUTH, 0.9, 3)


@given(st.lists(st.integers(0, 30), min_size=4, max_size=4).filter(any))
def test_accuracy_matches_statsmodels_and_is_symmetric(cells):
    first, second = np.repeat([1, 1, 0, 0], cells), np.repeat([1, 0, 1, 0], cells)
    forth, back = (
        ff.compare(np.ones(len(first)), *x, method="exact") for x in ((first, second), (second, first))
    )
    assert forth.p_value == approx(back.p_value) == approx(mcnemar(np.reshape(cells, (2, 2))).pvalue)
    assert forth.interval == approx((-back.interval[1], -back.interval[0]), abs=1e-9)
    assert forth.interval[0] <= forth.difference <= forth.interval[1] and np.ptp(forth.interval) > 0


@pytest.mark.parametrize(
    "metric", ["accuracy", "macro_f1", "mcc", "recall[1]", "precision[1]", "fpr[0]", "error_rate"]
)
def test_any_metric(metric):
    result = ff.compare(TRUTH, WEAK, STRONG, metric=metric)
    first, second = (ff.confusion_matrix(TRUTH, pred).metric(metric) for pred in (WEAK, STRONG))
    assert result.difference == approx(second - first)
    assert result.winner == "B" and result.p_value < 0.01 and result.verdict.startswith('"B" is better')
    same = ff.compare(TRUTH, STRONG, STRONG, metric=metric)
    assert (same.difference, same.p_value, same.winner) == (0, 1, None) and same.interval[
        0
    ] < 0 < same.interval[1]
    assert same.verdict.startswith("No clear difference")


def test_only_the_class_that_changed_is_named():
    worse = np.where(TRUTH == 2, WEAK, TWIN)
    (change,) = ff.compare(TRUTH, STRONG, worse).classes
    assert change["label"] == 2 and change["second"] < change["first"]


def test_models_may_invent_different_labels():
    result = ff.compare(list("aabb"), list("axbb"), ["a", "a", "y", None])
    assert (result.difference, result.fixed, result.broken) == (-0.25, 1, 2)


def test_more_than_two_are_ranked():
    result = ff.compare(TRUTH, {"weak": WEAK, "strong": STRONG, "twin": TWIN})
    assert result.ranking[-1] == "weak" and result.winner is None and "no clear difference" in result.verdict
    assert result.pair("strong", "weak").difference == approx(-ff.compare(TRUTH, WEAK, STRONG).difference)
    with pytest.raises(ff.InputError, match="ranking"):
        _ = result.difference


def test_matrices_are_compared_unpaired_and_say_so():
    result = ff.compare(*(ff.confusion_matrix(TRUTH, pred) for pred in (WEAK, STRONG)))
    assert not result.paired and result.fixed is None and result.winner == "B" and "unpaired" in str(result)


def test_weights_and_clusters_count_for_what_they_are_worth():
    plain = ff.compare(TRUTH, STRONG, TWIN)
    assert ff.compare(TRUTH, STRONG, TWIN, weight=np.full(900, 50.0)).interval == approx(plain.interval)
    truth, first, second, cluster = (np.repeat(x, 9) for x in (TRUTH, STRONG, TWIN, np.arange(900)))
    assert ff.compare(truth, first, second, cluster=cluster).p_value == approx(plain.p_value)


def test_class_weights_cost_no_power():
    truth = np.arange(2000) % 2
    broken = np.where(np.arange(2000) < 200, 0, truth)
    assert (
        ff.compare(truth, truth, broken, metric="balanced_accuracy", weight=np.where(truth, 1, 100)).p_value
        < 1e-6
    )


def test_scores_by_delong_from_the_definition():
    random = np.random.default_rng(4)
    truth = random.random(120) < 0.4
    scores = [random.normal(shift * truth).round(1) for shift in (1.0, 1.5)]
    wins = [(np.sign(score[truth, None] - score[~truth]) + 1) / 2 for score in scores]
    change = wins[1] - wins[0]
    spread = np.sqrt(sum(change.mean(axis).var(ddof=1) / change.shape[1 - axis] for axis in (0, 1)))
    result = ff.compare(truth, score=scores)
    assert (result.difference, result.p_value) == approx(
        (change.mean(), 2 * norm.sf(abs(change.mean()) / spread))
    )
    assert ff.compare(truth, *scores, metric="roc_auc").p_value == result.p_value


def test_a_file_for_each_model(tmp_path):
    paths = [tmp_path / "old.csv", tmp_path / "new.csv"]
    pd.DataFrame({"id": range(900), "truth": TRUTH, "pred": WEAK}).to_csv(paths[0], index=False)
    pd.DataFrame({"id": range(900), "truth": TRUTH, "pred": STRONG})[::-1].to_csv(paths[1], index=False)
    result = ff.compare(data=paths, id="id")
    assert (result.winner, result.interval) == ("new", ff.compare(TRUTH, WEAK, STRONG).interval)
    with pytest.raises(ff.InputError, match="id="):
        ff.compare(data=paths)


def test_the_text_says_what_the_test_allows_for():
    rows = [1, 1, 0, 0] * 5, [1, 0, 0, 0] * 5, [1, 1, 0, 1] * 5
    designs = {
        "the weights,": {"weight": [1, 2] * 10},
        "the clusters,": {"cluster": list(range(10)) * 2},
        "the weights and the clusters,": {"weight": [1, 2] * 10, "cluster": list(range(10)) * 2},
    }
    for words, design in designs.items():
        assert f"allow for {words}" in " ".join(str(ff.compare(*rows, **design)).split())
    assert "allow for" not in " ".join(str(ff.compare(*rows)).split())
