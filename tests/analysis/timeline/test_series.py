import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score, cohen_kappa_score, f1_score, matthews_corrcoef

import fourfold as ff
from fourfold.analysis.timeline.series import influence
from fourfold.metrics.catalogue import find

REFERENCES = {
    "macro_f1": lambda *rows, **weights: f1_score(*rows, average="macro", **weights),
    "weighted_f1": lambda *rows, **weights: f1_score(*rows, average="weighted", **weights),
    "balanced_accuracy": balanced_accuracy_score,
    "mcc": matthews_corrcoef,
    "kappa": cohen_kappa_score,
}


@pytest.mark.parametrize("k", [4, 12])
@pytest.mark.parametrize("metric", REFERENCES)
def test_influence_is_the_slope_of_scikit_learns_metric(metric, k):
    random = np.random.default_rng(k)
    truth = random.integers(k, size=600)
    pred = np.where(random.random(600) < 0.7, truth, random.integers(k, size=600))
    counts = ff.confusion_matrix(truth, pred).counts
    slopes = influence(find(metric), counts, counts.table)
    for cell in (0, 1, len(slopes) - 1):
        step = 1e-4 * (np.arange(len(slopes)) == cell)
        more, less = (
            REFERENCES[metric](counts.truth, counts.pred, sample_weight=counts.amount + x)
            for x in (step, -step)
        )
        assert slopes[cell] == pytest.approx((more - less) / 2e-4, rel=1e-3)


def test_a_drop_in_macro_f1_is_found_among_a_thousand_classes():
    random = np.random.default_rng(0)
    truth, day = random.integers(1000, size=120_000), np.arange(120_000) // 10_000
    wrong = random.random(120_000) < np.where(day < 8, 0.2, 0.25)
    pred = np.where(wrong, random.integers(1000, size=120_000), truth)
    trend = ff.timeline(truth, pred, time=np.datetime64("2024-01-01") + day, every="day", metric="macro_f1")
    assert [str(change.start) for change in trend.changes] == ["2024-01-09"]
