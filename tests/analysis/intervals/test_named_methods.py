import numpy as np
import pytest
from pytest import approx
from statsmodels.stats.contingency_tables import Table2x2
from statsmodels.stats.inter_rater import cohens_kappa
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

import fourfold as ff
from fourfold.analysis.intervals.matrix import Estimator
from fourfold.metrics.catalogue import find

TABLES = [(36, 4, 16, 64), (231, 27, 32, 54), (20, 10, 180, 1820)]


def four(tp, fn, fp, tn):
    return ff.ConfusionMatrix([[tn, fp], [fn, tp]], rows="truth")


@pytest.mark.parametrize("cells", TABLES)
def test_ratios_match_statsmodels(cells):
    tp, fn, fp, tn = cells
    for name, hits, others in (("lr_plus", tp, fp), ("lr_minus", fn, tn)):
        for ours, theirs in (("koopman", "score"), ("log", "log")):
            expected = confint_proportions_2indep(
                hits, tp + fn, others, fp + tn, compare="ratio", method=theirs, correction=False
            )
            assert four(*cells).interval(name, method=ours) == approx(expected, rel=1e-5)
    assert four(*cells).interval("dor", method="woolf") == approx(
        Table2x2([[tp, fn], [fp, tn]]).oddsratio_confint()
    )


def test_wald_matches_statsmodels():
    table = np.array([[13, 4, 1], [2, 21, 6], [5, 3, 9]])
    cm = ff.ConfusionMatrix(table, rows="truth")
    for name, weights in (("kappa", None), ("linear_kappa", "linear"), ("qwk", "quadratic")):
        theirs = cohens_kappa(table, wt=weights)
        assert cm.interval(name, method="wald") == approx((theirs.kappa_low, theirs.kappa_upp))
    assert cm.interval("accuracy", method="wald") == approx(proportion_confint(43, 64))


def test_delong_on_hanley_and_mcneils_ratings():
    rows = [33, 6, 6, 11, 2, 3, 2, 2, 11, 33]
    truth, rating = np.repeat([0] * 5 + [1] * 5, rows), np.repeat([1, 2, 3, 4, 5] * 2, rows)
    expected = approx((0.83295, 0.95339), abs=1e-5)
    assert ff.curves(truth, rating).interval("roc_auc", method="delong") == expected
    assert ff.evaluate(truth, score=rating, threshold=3, method="delong").metrics["roc_auc"][1:] == expected


@pytest.mark.parametrize(
    ("name", "method"),
    [("lr_plus", "auto"), ("lr_plus", "koopman"), ("lr_plus", "log"), ("dor", "auto"), ("dor", "woolf")],
)
def test_with_no_false_positive_a_ratio_is_infinite_and_has_a_lower_limit(name, method):
    cm = four(90, 10, 0, 10_000)
    low, high = cm.interval(name, method=method)
    assert (
        cm.metric(name) == high == np.inf
        and four(90, 10, 5, 10_000).interval(name, method=method)[0] < low < 1e6
    )


def test_a_report_uses_a_method_where_it_fits_and_an_interval_refuses_it_elsewhere():
    cm = four(*TABLES[0])
    found, usual = cm.report(method="koopman").metrics, cm.report().metrics
    assert found["lr_plus"][1:] == cm.interval("lr_plus", method="koopman")
    assert (found["recall"], found["mcc"]) == (usual["recall"], usual["mcc"])
    for name, method in (("recall", "koopman"), ("lr_plus", "woolf"), ("mcc", "wald"), ("kappa", "delong")):
        with pytest.raises(ff.InputError, match=f"no {method} interval"):
            cm.interval(name, method=method)


def test_each_interval_names_its_method_or_why_there_is_none():
    queries = [find(name) for name in ("recall", "lr_plus", "mcc", "tp")]
    found = Estimator(four(*TABLES[0]).counts, method="log").intervals(queries)
    assert [x[1:] for x in found] == [("wilson", None), ("log", None), ("draws", None), (None, "count")]
