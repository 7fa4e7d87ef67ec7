"""Scores mean the same under every option and in every container."""

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import average_precision_score, log_loss, roc_auc_score

import fourfold as ff
from fourfold.core import limits
from fourfold.read.engines.engine import Engine

random = np.random.default_rng(0)
TRUTH = random.integers(3, size=300)
PROBABILITIES = random.dirichlet([1, 1, 1], 300) / 2 + np.eye(3)[TRUTH] * 0.2 + 0.1


def test_dropped_rows_leave_the_scores_too():
    data = {"y": [0, 0, 1, 1, 1, 0], "p": [0, 0, 1, 1, None, None], "s": [0.1, 0.2, 0.8, 0.9, 0.05, 0.95]}
    for source in (data, pl.LazyFrame(data)):
        assert ff.evaluate("y", "p", score="s", missing="drop", data=source).metric("roc_auc") == 1


def test_scores_at_another_prevalence():
    truth, score = TRUTH == 0, PROBABILITIES[:, 0]
    weight = np.where(truth, 0.01 / truth.mean(), 0.99 / (1 - truth.mean()))
    report = ff.evaluate(truth, score=score, prevalence=0.01)
    assert report.metric("average_precision") == pytest.approx(
        average_precision_score(truth, score, sample_weight=weight)
    )
    shares = np.array([0.1, 0.2, 0.7])
    many = ff.evaluate(TRUTH, score=PROBABILITIES, prevalence=dict(enumerate(shares.tolist())))
    weight = (shares / np.bincount(TRUTH))[TRUTH]
    assert many.metric("log_loss") == pytest.approx(log_loss(TRUTH, PROBABILITIES, sample_weight=weight))
    assert many.metric("top_1_accuracy") == pytest.approx(many.accuracy)


def test_a_score_never_displaces_the_predictions():
    data = {"actual": [1, 1, 0, 0], "predicted": [1, 1, 0, 0], "prob": [0.4, 0.4, 0.1, 0.1]}
    assert ff.evaluate(score="prob", data=data).accuracy == 1
    assert ff.evaluate(score="prob", threshold=0.5, data=data).accuracy == 0.5


def test_the_confidence_in_the_predicted_class():
    truth, score = TRUTH == 0, PROBABILITIES[:, 0]
    pred, confidence = score >= 0.5, np.maximum(score, 1 - score)
    with pytest.raises(ff.InputError, match="confidence="):
        ff.evaluate(truth, pred, score=confidence)
    assert ff.evaluate(truth, pred, confidence=confidence).metric("roc_auc") == pytest.approx(
        roc_auc_score(truth, score)
    )


def test_columns_are_bound_through_the_names():
    scores = {"prob_MID": [0.2, 0.6], "prob_LOW": [0.7, 0.2], "prob_HIGH": [0.1, 0.2]}
    assert ff.evaluate([0, 2], score=scores, names={0: "LOW", 1: "HIGH", 2: "MID"}).accuracy == 1


def test_a_column_of_lists_is_a_score_for_each_class(tmp_path):
    frame = pl.DataFrame({"y": TRUTH, "s": PROBABILITIES.tolist()})
    frame.write_parquet(tmp_path / "rows.parquet")
    frame.write_ndjson(tmp_path / "rows.jsonl")
    expected = ff.evaluate(TRUTH, score=PROBABILITIES)
    for data in (frame, frame.lazy(), frame.to_pandas(), tmp_path / "rows.parquet", tmp_path / "rows.jsonl"):
        assert ff.evaluate("y", score="s", data=data) == expected


def test_text_among_an_engines_scores_is_refused_as_in_a_file():
    with pytest.raises(ff.InputError, match="'n/a'"):
        ff.curves("y", "s", data=pl.LazyFrame({"y": [0, 1], "s": ["0.1", "n/a"]}))


def test_an_engine_is_asked_no_more_often_for_more_columns(monkeypatch):
    asked, aggregate = [], Engine.aggregate
    monkeypatch.setattr(
        Engine, "aggregate", lambda *args, **kwargs: asked.append(1) or aggregate(*args, **kwargs)
    )
    scores = random.dirichlet(np.ones(10), 300)
    frame = pl.LazyFrame({"y": TRUTH, **{f"p{at}": column for at, column in enumerate(scores.T)}})
    report = ff.evaluate("y", score=[f"p{at}" for at in range(10)], data=frame)
    assert len(asked) == 2 and report == ff.evaluate(TRUTH, score=scores)


@pytest.mark.parametrize("bins", [None, [30]])
def test_bins_are_applied_before_counting(bins, monkeypatch):
    data = {"y": TRUTH % 2, "s": PROBABILITIES[:, 1], "age": np.append(random.random(299) * 80, np.nan)}
    after = ff.evaluate("y", score="s", by="age", bins=bins, data=data)
    monkeypatch.setattr(limits, "GROUPS", 20)
    for source in (data, pl.LazyFrame(data)):
        before = ff.evaluate("y", score="s", by="age", bins=bins, data=source)
        assert before == after and len(before.counts.table) <= 20
        assert before.groups[None].rows == 1


@pytest.mark.parametrize("labels", [["c0", "c1", "c2"], [0, 1, 2]])
def test_numbered_columns_fit_classes_with_or_without_their_letters(labels):
    scores = {f"prob_c{at}": PROBABILITIES[:, at] for at in (2, 0, 1)}
    report = ff.evaluate(np.array(labels)[TRUTH], score=scores)
    assert report.labels == labels
    assert report.metric("log_loss") == pytest.approx(
        ff.evaluate(TRUTH, score=PROBABILITIES).metric("log_loss")
    )
