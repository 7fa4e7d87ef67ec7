"""Timelines of metrics of scores."""

import numpy as np
import pytest
from sklearn import metrics

import fourfold as ff

DAYS, EACH = 20, 400
DAY = np.repeat(np.arange(DAYS), EACH)
TIME = np.datetime64("2024-03-01") + DAY
REFERENCES = {
    "roc_auc": metrics.roc_auc_score,
    "average_precision": metrics.average_precision_score,
    "log_loss": metrics.log_loss,
    "brier": metrics.brier_score_loss,
}


def scored(seed, separation=2.0, shift=0.0, prevalence=0.3):
    random = np.random.default_rng(seed)
    truth = (random.random(len(DAY)) < prevalence).astype(int)
    return truth, 1 / (1 + np.exp(-random.normal(separation * truth - 1 + shift)))


@pytest.mark.parametrize("metric", REFERENCES)
def test_each_period_and_change_has_scikit_learns_value(metric):
    truth, score = scored(0, separation=np.where(DAY < 12, 2.0, 1.0))
    trend, reference = ff.timeline(truth, score=score, time=TIME, metric=metric), REFERENCES[metric]
    expected = [reference(truth[day == DAY], score[day == DAY]) for day in range(DAYS)]
    assert [x["value"] for x in trend.to_dict()["periods"]] == pytest.approx(expected)
    assert [x.metric(metric) for x in trend.periods.values()] == pytest.approx(expected)
    (change,) = trend.changes
    assert (str(change.start), change.cause) == ("2024-03-13", "error_rates")
    assert change.after == pytest.approx(reference(truth[DAY >= 12], score[DAY >= 12]))
    assert sum(change.parts.values()) == pytest.approx(change.after - change.before)
    assert ff.check(trend).status == "fail" and trend.to_html()


def test_scores_that_drift_and_rank_as_well_are_no_change_in_roc_auc():
    runs = (scored(seed, shift=2.0 * (DAY >= 10), prevalence=0.1 + DAY / 100) for seed in range(10))
    assert not any(ff.timeline(y, score=p, time=TIME, metric="roc_auc").changes for y, p in runs)


def test_a_change_is_traced_to_the_classes_mix_or_to_a_group():
    truth, score = scored(1, prevalence=np.where(DAY < 10, 0.4, 0.1))
    assert (
        ff.timeline(truth, score=score, time=TIME, metric="average_precision").changes[0].cause == "class_mix"
    )
    site = np.array(list("abcd"))[np.arange(len(DAY)) % 4]
    truth, score = scored(2, separation=np.where((site == "c") & (DAY >= 10), 0.0, 2.0))
    assert ff.timeline(truth, score=score, time=TIME, by=site, metric="roc_auc").changes[0].group.name == "c"


def test_it_saves_adds_up_and_reads_files(tmp_path):
    polars = pytest.importorskip("polars")
    truth, score = scored(3)
    truth = np.where(DAY == 4, 0, np.where(np.arange(len(DAY)) % 50, truth, np.nan))
    frame = polars.DataFrame({"y": truth, "p": score, "t": TIME, "user": DAY * 99 % 7}, nan_to_null=True)
    frame.write_csv(tmp_path / "log.csv")

    def values(trend):
        return [x["value"] for x in trend.to_dict()["periods"]]

    def timeline(data):
        return ff.timeline("y", score="p", time="t", every="day", cluster="user", metric="roc_auc", data=data)

    whole = timeline(frame)
    whole.save(tmp_path / "trend.json")
    loaded, parts = ff.load(tmp_path / "trend.json"), map(timeline, frame.iter_slices(4100))
    assert values(whole)[4] is None
    for other in (loaded, sum(parts), timeline(tmp_path / "log.csv"), timeline(frame.lazy())):
        assert values(other) == pytest.approx(values(whole))
    assert len(ff.timeline(loaded, every="week", metric="brier").periods) == 4


def test_what_it_cannot_follow_is_refused():
    truth, score = scored(4)
    with pytest.raises(ff.InputError, match="cannot follow calibration_error"):
        ff.timeline(truth, score=score, time=TIME, metric="calibration_error")
    with pytest.raises(ff.InputError, match="as score="):
        ff.timeline(truth, score > 0.5, time=TIME, metric="roc_auc")
    with pytest.raises(ff.InputError, match="Made from the rows"):
        ff.timeline(ff.timeline(truth, score=score, time=TIME), metric="roc_auc")
