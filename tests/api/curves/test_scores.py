import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.stats import norm
from sklearn import metrics as sk
from sklearn.calibration import calibration_curve

import fourfold as ff
from fourfold.core import limits

scored_rows = st.lists(
    st.tuples(st.booleans(), st.sampled_from([0.01, 0.1, 0.3, 0.5, 0.7, 0.99]), st.integers(1, 5)),
    min_size=2,
    max_size=30,
).filter(lambda rows: len({row[0] for row in rows}) == 2)


def sample(rows, seed=0, prevalence=0.3):
    random = np.random.default_rng(seed)
    truth = random.random(rows) < prevalence
    return truth, random.normal(2.0 * truth)


@given(scored_rows, st.booleans())
def test_metrics_and_curves_match_scikit_learn(rows, weighted):
    truth, score, weight = map(np.array, zip(*rows, strict=True))
    weight = weight / 3 if weighted else None
    found = ff.curves(truth, score, weight=weight)
    theirs = {
        "roc_auc": sk.roc_auc_score,
        "average_precision": sk.average_precision_score,
        "log_loss": sk.log_loss,
        "brier": sk.brier_score_loss,
    }
    for name, function in theirs.items():
        value, (low, high) = found.metric(name), found.interval(name)
        assert (
            value == approx(function(truth, score, sample_weight=weight))
            and low <= value <= high
            and low < high
        )
    expected = sk.roc_curve(truth, score, sample_weight=weight, drop_intermediate=False)
    np.testing.assert_allclose(found.curve("roc"), expected, atol=1e-12)
    for threshold, mcc in zip(found.thresholds, found.along("mcc"), strict=True):
        direct = ff.confusion_matrix(truth, score >= threshold, weight=weight)
        np.testing.assert_allclose(found.at(threshold), direct)
        assert mcc == approx(direct.metric("mcc"), nan_ok=True, abs=1e-9)


def test_large_inputs_match_scikit_learn():
    truth, score = sample(700_000, prevalence=0.45)
    score = score.round(4)
    found = ff.curves(truth, score)
    assert found.metric("roc_auc") == approx(sk.roc_auc_score(truth, score), abs=1e-12)
    assert found.metric("average_precision") == approx(sk.average_precision_score(truth, score), abs=1e-12)


@pytest.mark.parametrize("seed", range(4))
def test_several_classes_match_scikit_learn_in_any_column_order(seed):
    random = np.random.default_rng(seed)
    truth, chances = random.integers(4, size=200), random.dirichlet(np.ones(4), 200)
    frame = pd.DataFrame(chances, columns=[f"prob_{name}" for name in "abcd"]).iloc[:, random.permutation(4)]
    report = ff.evaluate(np.array(list("abcd"))[truth], score=frame)
    expected = {
        "roc_auc": sk.roc_auc_score(truth, chances, multi_class="ovo"),
        "macro_roc_auc": sk.roc_auc_score(truth, chances, multi_class="ovr"),
        "weighted_roc_auc": sk.roc_auc_score(truth, chances, multi_class="ovr", average="weighted"),
        "roc_auc[c]": sk.roc_auc_score(truth == 2, chances[:, 2]),
        "average_precision": sk.average_precision_score(truth, chances),
        "log_loss": sk.log_loss(truth, chances),
        "brier": sk.brier_score_loss(truth, chances),
        "top_2_accuracy": sk.top_k_accuracy_score(truth, chances, k=2),
        "accuracy": sk.accuracy_score(truth, chances.argmax(1)),
    }
    assert {name: report.metric(name) for name in expected} == approx(expected)


def test_two_columns_are_the_same_as_one():
    truth, score = sample(200)
    both = ff.evaluate(truth, score=np.column_stack([norm.sf(score), norm.cdf(score)]), threshold=0.8)
    one = ff.evaluate(truth, score=norm.cdf(score), threshold=0.8)
    assert both == one and all(
        both.metric(x) == approx(one.metric(x)) for x in ("roc_auc", "brier", "log_loss")
    )


def test_calibration_matches_scikit_learn():
    random = np.random.default_rng(1)
    score = random.random(500)
    truth = random.random(500) < score**2
    observed, stated = calibration_curve(truth, score, n_bins=10)
    found = ff.curves(truth, score)
    np.testing.assert_allclose(found.curve("reliability")[:2], [stated, observed])
    assert found.metric("ece") == approx(
        np.average(abs(observed - stated), weights=np.histogram(score, 10, (0, 1))[0])
    )


def test_delong_interval_from_the_definition():
    truth, score = sample(150)
    wins = (score[truth, None] > score[~truth]).astype(float)
    spread = np.sqrt(sum(wins.mean(axis).var(ddof=1) / wins.shape[1 - axis] for axis in (0, 1)))
    assert ff.curves(truth, score).interval("roc_auc", method="wald") == approx(
        norm.interval(0.95, wins.mean(), spread)
    )


def test_thresholds_are_in_the_scores_own_precision():
    truth, score = sample(300)
    assert ff.curves([0, 1], np.float32([0.1, 0.7])).at(0.7).tp == 1
    single = score.astype(np.float32)
    chosen = ff.curves(truth, single).best("f1")
    assert chosen.matrix == ff.confusion_matrix(truth, single >= chosen.threshold) and repr(
        chosen.threshold
    ) in str(chosen)


def test_one_class_against_the_rest_needs_naming():
    with pytest.raises(ff.InputError, match="positive="):
        ff.curves(list("abc"), [0.1, 0.9, 0.4])
    assert ff.evaluate(list("abc"), score=[0.1, 0.9, 0.6], positive="b").cells == {
        ("not b", "not b"): 1,
        ("not b", "b"): 1,
        ("b", "b"): 1,
    }


def test_best_matches_a_search_by_hand():
    truth, score = sample(200)
    found = ff.curves(truth, score)
    assert found.best("f1").matrix.f1 == approx(max(sk.f1_score(truth, score >= x) for x in score))
    for prevalence, up in ((None, 1), (0.05, 0.05 / truth.mean() / (0.95 / (1 - truth.mean())))):
        costs = {x: ((score >= x) & ~truth).sum() + 10 * up * ((score < x) & truth).sum() for x in score}
        assert costs[found.best(costs={"fp": 1, "fn": 10}, prevalence=prevalence).threshold] == approx(
            min(costs.values())
        )


def test_a_required_recall_holds_on_new_data():
    chosen = [ff.curves(*sample(700, seed)).best(require="recall >= 0.95") for seed in range(100)]
    true = norm.sf([x.threshold for x in chosen], 2)
    assert all(x.supported for x in chosen) and (true >= 0.95).mean() >= 0.93 and true.mean() < 0.98


def test_too_little_data_is_said_with_how_much_would_do():
    with pytest.warns(UserWarning, match="at least 59 positives"):
        chosen = ff.curves(*sample(100)).best(require="recall >= 0.95")
    assert not chosen.supported and chosen.needed == 59


def test_cross_fitting_takes_away_the_optimism():
    random = np.random.default_rng(2)
    chosen = [ff.curves(random.random(100) < 0.5, random.random(100)).best("informedness") for _ in range(20)]
    assert all(x.cross_fitted.n == 100 for x in chosen)
    assert (
        np.mean([x.matrix.metric("informedness") - x.cross_fitted.metric("informedness") for x in chosen])
        > 0.05
    )


def test_too_many_scores_are_binned_within_the_stated_bound_in_any_order(monkeypatch):
    monkeypatch.setattr(limits, "EXACT_SCORES", 5000)
    monkeypatch.setattr(limits, "BINNED_SCORES", 3000)
    truth, score = sample(20_000)
    score = norm.cdf(score)
    batches = [{"y": truth[at : at + 1000], "s": score[at : at + 1000]} for at in range(0, 20_000, 1000)]
    forth, back = (ff.curves("y", "s", data=iter(x)) for x in (batches, batches[::-1]))
    assert forth.to_dict() == back.to_dict() and "binned" in str(forth)
    assert 0 < abs(forth.metric("roc_auc") - sk.roc_auc_score(truth, score)) <= forth.binning_error < 0.001
    assert forth.metric("log_loss") == approx(sk.log_loss(truth, score), rel=0.01)
    assert forth.at(0.5) == ff.confusion_matrix(truth, score >= 0.5)


def test_curves_add_up():
    truth, score = sample(300)
    total = sum(ff.curves(truth[at::3], score[at::3]) for at in range(3))
    assert total.to_dict() == ff.curves(truth, score).to_dict()


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["ham", "spam", "toast"]),
            st.sampled_from([0.1, 0.9]),
            st.sampled_from([5, 15, 25]),
        ),
        min_size=2,
        max_size=12,
    )
)
def test_scored_shards_add_up_whichever_classes_and_groups_each_has(rows):
    def report(part):
        truth, score, age = zip(*part, strict=True)
        return ff.evaluate(truth, score=score, by=age, bins=[10, 20], positive="spam")

    if any(row[0] == "spam" for row in rows):
        total, whole = sum(report([row]) for row in rows), report(rows)
        assert total == whole and list(total.groups.items()) == list(whole.groups.items())


def test_an_ignored_row_is_never_shown():
    options = {"names": {2: "pad"}, "ignore": "pad", "positive": 1, "show": {"note": ["a", "b", "secret"]}}
    assert "secret" not in ff.evaluate([0, 1, 2], score=[0.1, 0.9, 0.1], **options).to_html()


def test_a_look_alike_of_the_positive_class_is_not_merged_into_the_rest():
    with pytest.raises(ff.InputError, match="'\\*spam' looks like"):
        ff.curves(["spam", "*spam", "ham"], [0.9, 0.8, 0.1], positive="spam")
