"""Results that say what they cannot vouch for, and refusals that name the fix."""

import numpy as np
import pytest

import fourfold as ff

pytestmark = pytest.mark.filterwarnings("ignore:.*no true label")

ROWS = 6000
rng = np.random.default_rng(0)
TRUTH = (rng.random(ROWS) < 0.3).astype(int)
PRED = np.where(rng.random(ROWS) < 0.25, 1 - TRUTH, TRUTH)
SCORE = (PRED + rng.random(ROWS)) / 2
FLAGGED_FIRST = np.where(rng.random(ROWS) < np.where(PRED, 0.9, 0.08), TRUTH, np.nan)
AT_RANDOM = np.where(rng.random(ROWS) < 0.4, TRUTH, np.nan)
FEATURES = {"age": rng.integers(20, 80, ROWS)}

MAKERS = {
    "curves": lambda truth: ff.curves(truth, SCORE),
    "matrix": lambda truth: ff.curves(truth, SCORE).at(0.3),
    "threshold": lambda truth: ff.curves(truth, SCORE).best(),
    "multilabel": lambda truth: ff.multilabel(np.c_[truth, truth], np.c_[PRED, PRED]),
    "timeline": lambda truth: ff.timeline(truth, PRED, every=1500, metric="recall"),
    "slices": lambda truth: ff.slices(truth, PRED, FEATURES, metric="recall"),
}


@pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)
def test_uneven_labelling_is_named_in_every_format(make):
    result = make(FLAGGED_FIRST)
    for text in (result.to_markdown(), result.to_json(), result.to_html()):
        assert "not a random sample" in text
    assert "不是隨機樣本" in result.to_markdown("zh-TW")
    assert "not a random sample" not in make(AT_RANDOM).to_markdown()


@pytest.mark.parametrize("source", ["frame", "file", "engine"])
@pytest.mark.parametrize("score", ["p1", ["p0", "p1"]])
@pytest.mark.parametrize("truth", [AT_RANDOM, FLAGGED_FIRST])
def test_scores_predict_for_unlabelled_rows_too(tmp_path, source, score, truth):
    polars = pytest.importorskip("polars")
    unscored = np.isnan(truth) & (np.arange(ROWS) % 50 == 0)
    p1, pred = (np.where(unscored, np.nan, x) for x in (SCORE, PRED))
    frame = polars.DataFrame({"truth": truth, "pred": pred, "p0": 1 - p1, "p1": p1}, nan_to_null=True)
    frame.write_csv(tmp_path / "log.csv")
    data = {"frame": frame, "file": tmp_path / "log.csv", "engine": frame.lazy()}[source]
    scored = ff.evaluate("truth", score=score if score == "p1" else dict(enumerate(score)), data=data)
    given = ff.evaluate("truth", "pred", data=data)
    assert ("estimate" in scored.to_dict()) == (truth is FLAGGED_FIRST)
    assert ff.estimate(scored).metric("recall") == pytest.approx(ff.estimate(given).metric("recall"))


def test_a_gate_judges_all_the_rows_of_a_timeline_s_latest_period():
    trend = MAKERS["timeline"](FLAGGED_FIRST)
    assert list(trend.periods.values())[-1].recall > 0.95
    first = ff.check(trend, "recall >= 0.93").results[0]
    assert first["status"] != "pass" and first["value"] == pytest.approx(
        list(trend.periods.values())[-1].to_dict()["estimate"]["metrics"]["recall"]["value"]
    )


def test_a_result_that_cannot_be_checked_is_named_by_its_type():
    with pytest.raises(ff.InputError, match="type Errors"):
        ff.check(ff.evaluate(TRUTH, PRED).errors(), "kappa >= 0.4")


def test_raters_files_with_several_columns_ask_for_the_label(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.csv").write_text(f"id,truth,pred\n1,x,x\n2,y,{name}\n")
    with pytest.raises(ff.InputError, match="with label="):
        ff.agreement(data=[tmp_path / "a.csv", tmp_path / "b.csv"], id="id")


def test_a_sum_of_reports_says_once_that_it_has_no_slices():
    searched, plain = ff.evaluate(TRUTH, PRED, features=FEATURES), ff.evaluate(TRUTH, PRED)
    assert (plain + searched + searched).to_markdown().count("slices are left out") == 1
    assert "slices are left out" not in (plain + plain).to_markdown()


def test_rows_that_the_labelled_ones_stand_for_are_not_said_to_be_left_out():
    truth = np.array([1] * 45 + [0] * 15 + [1] * 2 + [0] * 63 + [np.nan] * 875)
    score = np.array([0.9] * 60 + [0.2] * 65 + [0.9] * 30 + [0.2] * 845)
    pred, turn = (score > 0.5).astype(int), np.arange(1000) % 2
    for result in (
        ff.curves(truth, score),
        ff.curves(truth, score).at(0.5),
        ff.multilabel(truth[:, None], pred[:, None]),
        ff.slices(truth, pred, {"turn": turn}),
        ff.timeline(truth, pred, time=np.datetime64("2024-01-01") + turn, every="day"),
        ff.compare(truth, score, score**2, metric="roc_auc"),
    ):
        text = result.to_text(width=10_000)
        assert "Another 875 rows have no true label" in text and "Left out" not in text
    assert "Left out: 875 rows" in ff.confusion_matrix(truth, pred).to_text(width=10_000)


def test_the_warning_about_unlabelled_rows_holds_whether_or_not_they_are_weighted_for():
    with pytest.warns(UserWarning, match="1 of the rows have no true label, so the figures rest on those"):
        ff.curves([0, 1, None], [0.2, 0.9, 0.5])


def test_a_comparison_says_why_an_interval_stands_beside_a_dash():
    labelled = [0, 1, 1, 0] * 10
    found = ff.compare(
        labelled + [None] * 60, labelled + [0] * 60, labelled + [1] * 60, judge=labelled + [1] * 60
    )
    text = " ".join(str(found).split())
    assert "have no labelled row" in text and "A dash with an interval" in text and "undefined" not in text
