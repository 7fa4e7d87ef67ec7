import json

import numpy as np
import pytest
from pytest import approx
from scipy.stats import norm

import fourfold as ff

pytestmark = pytest.mark.filterwarnings("ignore:This data cannot show")


def sample(seed, rows=2000, prevalence=0.3):
    random = np.random.default_rng(seed)
    truth = random.random(rows) < prevalence
    return random, truth, random.normal(2 * truth)


def recall(threshold):
    return norm.sf(threshold, 2)


def precision(threshold):
    return 0.3 * recall(threshold) / (0.3 * recall(threshold) + 0.7 * norm.sf(threshold))


def broken(chosen, metric, bar):
    return sum(x.supported and metric(x.threshold) < bar for x in chosen) / len(chosen)


def test_a_promise_holds_where_weights_depend_on_the_prediction():
    chosen = []
    for seed in range(60):
        random, truth, score = sample(seed, 10_000, 0.02)
        weight = np.where(score > 1.5, 1, 50)
        kept = random.random(10_000) * weight < 1
        chosen.append(ff.curves(truth[kept], score[kept], weight=weight[kept]).best(require="recall >= 0.9"))
    assert broken(chosen, recall, 0.9) <= 0.06


def test_equal_weights_change_nothing():
    _, truth, score = sample(0)
    plain, weighted = (
        ff.curves(truth, score, weight=x).best(require="recall >= 0.9") for x in (None, [7.0] * 2000)
    )
    assert weighted.supported and weighted.threshold == plain.threshold


def test_copies_of_a_row_in_one_cluster_add_no_certainty():
    _, truth, score = sample(1, 400)
    once = ff.curves(truth, score).best(require="recall >= 0.8")
    copies = truth.repeat(10), score.repeat(10)
    clustered, naive = (
        ff.curves(*copies, cluster=x).best(require="recall >= 0.8") for x in (np.arange(4000) // 10, None)
    )
    assert clustered.supported and clustered.matrix.recall == approx(once.matrix.recall, abs=0.02)
    assert naive.matrix.recall < clustered.matrix.recall - 0.03


def test_a_promise_on_a_metric_that_is_no_share_holds():
    def informedness(threshold):
        return recall(threshold) - norm.sf(threshold)

    curves = [ff.curves(*sample(seed, 1000)[1:]) for seed in range(40)]
    for name, metric, bar in (("informedness", informedness, 0.55), ("precision", precision, 0.75)):
        chosen = [own.best(require=f"{name} >= {bar}") for own in curves]
        assert np.mean([x.supported for x in chosen]) > 0.8 and broken(chosen, metric, bar) <= 0.1


def test_the_record_holds_the_promise_and_loads_as_a_report(tmp_path):
    _, truth, score = sample(2)
    chosen = ff.curves(truth, score).best(require="recall >= 0.9")
    chosen.save(path := tmp_path / "threshold.json")
    record = json.loads(path.read_text())
    assert (record["kind"], record["threshold"], record["supported"]) == ("threshold", chosen.threshold, True)
    (promise,) = record["requirements"]
    assert 0.9 <= promise["low"] < promise["value"] == approx((score >= chosen.threshold)[truth].mean())
    assert record["cross_fitted"]["recall"]["value"] == chosen.cross_fitted.recall
    assert ff.load(path).matrix == chosen.matrix


def separated(rows=150):
    random = np.random.default_rng(0)
    truth = (random.random(rows) < 0.3).astype(int)
    return truth, 0.1 + 0.8 * truth, random


def test_under_clusters_a_threshold_is_supported_where_its_matrix_passes_the_gate():
    truth, score, random = separated()
    cluster = random.integers(12, size=len(truth))
    assert ff.check(ff.confusion_matrix(truth, truth, cluster=cluster), "recall >= 0.6")
    assert ff.curves(truth, score, cluster=cluster).best(require="recall >= 0.6").supported


def test_the_nearest_miss_gives_up_nothing_that_the_requirement_does_not_gain_by():
    truth, score, random = separated()
    with pytest.warns(UserWarning, match="nearest miss"):
        chosen = ff.curves(truth, score, weight=random.choice([0.5, 4], len(truth))).best(
            require="recall >= 0.97"
        )
    assert chosen.threshold == 0.9


def test_a_prevalence_chooses_the_same_threshold_wherever_it_is_given():
    truth, score, random = separated(2000)
    score = score + random.normal(size=2000) / 2
    options = {"score": score, "weight": np.where(score < 0.3, 8, 1)}
    early = ff.evaluate(truth, truth, prevalence=0.005, **options).curves.best(require="recall >= 0.5")
    late = ff.evaluate(truth, truth, **options).curves.best(require="recall >= 0.5", prevalence=0.005)
    assert early.threshold == late.threshold
    assert early.matrix.precision == pytest.approx(late.matrix.precision)
