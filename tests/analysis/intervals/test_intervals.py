import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from statsmodels.stats.proportion import proportion_confint

import fourfold as ff
from fourfold.metrics.families.everyday import CORE

tables = st.integers(2, 4).flatmap(
    lambda k: (
        st.lists(st.sampled_from([0, 0, 1, 2, 30, 5000]), min_size=k * k, max_size=k * k)
        .filter(any)
        .map(lambda cells: np.reshape(cells, (k, k)))
    )
)


def matrix(table, **options):
    truth, pred = np.indices(np.shape(table)).reshape(2, -1)
    return ff.confusion_matrix(
        truth, pred, count=np.ravel(table), labels=range(len(table)), positive=1, **options
    )


@given(st.integers(0, 60), st.integers(1, 60), st.sampled_from([0.8, 0.95, 0.99]))
def test_shares_match_statsmodels(hits, misses, level):
    found = matrix([[5, 0], [misses, hits]])
    for ours, theirs in (("auto", "wilson"), ("exact", "beta")):
        expected = proportion_confint(hits, hits + misses, 1 - level, theirs)
        assert found.interval("recall", level=level, method=ours) == approx(expected, abs=1e-9)
    assert found.interval("TP / (TP + FN)") == approx(found.interval("recall"))


def test_f1_goes_through_jaccard(worked):
    low, high = proportion_confint(1684, 1684 + 29 + 8, method="wilson")
    assert worked.interval("f1") == approx((2 * low / (1 + low), 2 * high / (1 + high)))


@given(tables, st.sampled_from([entry for entry in CORE if entry.name != "fbeta"]))
def test_intervals_hold_their_value_stay_in_range_and_have_width(table, entry):
    found = matrix(table)
    for name in (entry.name, *([f"macro_{entry.name}"] if entry.formula else [])):
        value, (low, high) = found.metric(name), found.interval(name)
        if np.isnan(value):
            assert np.isnan(low) and np.isnan(high)
        else:
            assert entry.range[0] <= low <= value <= high <= entry.range[1]
            # These two are constant by construction: classes share all rows, or the truth has only one class.
            assert high > low or "prevalence" in name or "selection" in name or (table.sum(1) > 0).sum() == 1
            assert (low, high) == matrix(table).interval(name)


@pytest.mark.parametrize("scale", [1e-6, 7.0, 1e9])
@pytest.mark.parametrize("name", ["recall", "accuracy", "macro_f1", "mcc"])
def test_scaling_weights_changes_no_interval(name, scale):
    truth, pred, weight = np.random.default_rng(0).integers(1, 4, (3, 200))
    plain, scaled = (ff.confusion_matrix(truth, pred, weight=weight * x, positive=1) for x in (1, scale))
    assert scaled.interval(name) == approx(plain.interval(name))
    unweighted = ff.confusion_matrix(truth, pred, positive=1).interval(name)
    assert ff.confusion_matrix(truth, pred, weight=[scale] * 200, positive=1).interval(name) == approx(
        unweighted
    )


@pytest.mark.parametrize("name", ["accuracy", "mcc"])
def test_copies_within_a_cluster_add_no_certainty(name):
    truth, flip = np.random.default_rng(1).random((2, 150)) < [[0.5], [0.2]]
    once = np.ptp(ff.confusion_matrix(truth, truth ^ flip).interval(name))
    copied = [np.repeat(x, 20) for x in (truth, truth ^ flip, np.arange(150))]
    assert np.ptp(ff.confusion_matrix(*copied[:2], cluster=copied[2]).interval(name)) == approx(
        once, rel=0.12
    )


@pytest.mark.parametrize("name", ["recall", "balanced_accuracy", "lr_plus"])
def test_what_does_not_depend_on_prevalence_keeps_its_interval(name):
    found = matrix([[990, 10], [50, 950]])
    assert found.at_prevalence(0.001).interval(name) == approx(found.interval(name), rel=0.01)


def test_precision_at_another_prevalence_follows_bayes():
    assert matrix([[90, 10], [20, 80]]).at_prevalence(0.01).precision == approx(0.008 / (0.008 + 0.099))


@pytest.mark.parametrize(("k", "rows", "accuracy", "runs"), [(2, 25, 0.97, 200), (30, 10, 0.8, 50)])
def test_macro_f1_covers_the_truth(k, rows, accuracy, runs):
    chances = np.where(np.eye(k), accuracy, (1 - accuracy) / (k - 1))
    random = np.random.default_rng(2)
    found = [matrix(random.multinomial(rows, chances)).interval("macro_f1") for _ in range(runs)]
    assert np.mean([low <= accuracy <= high for low, high in found]) >= 0.9
    assert np.mean(np.diff(found)) < 0.15


def test_entropy_on_a_sparse_table_gets_no_false_interval():
    truth, pred = np.random.default_rng(3).integers(200, size=(2, 1000))
    with pytest.warns(UserWarning, match="no honest interval"):
        assert np.isnan(ff.confusion_matrix(truth, pred).interval("mutual_information")).all()


def test_bad_settings_are_refused(worked):
    for options in ({"level": 95}, {"method": "bootstrapped"}, {"method": "exact"}):
        with pytest.raises(ff.InputError):
            worked.interval("mcc", **options)


def test_light_rows_still_count_beside_far_heavier_ones():
    found = ff.confusion_matrix(
        [0, 0, 1, 1, 2, 2, 1], [0, 1, 1, 0, 2, 2, 2], weight=[1e9, 1e9, 1, 1, 1, 1, 1]
    )
    low, high = found.interval("mcc", 0)
    assert low < found.metric("mcc", 0) < high
