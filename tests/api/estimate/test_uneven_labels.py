"""Where rows were labelled at uneven rates, each result is set against the same result with every label known."""

import numpy as np
import pytest

import fourfold as ff

pytestmark = pytest.mark.filterwarnings("ignore:.*no true label")

ROWS = 40_000
rng = np.random.default_rng(3)
TRUTH = (rng.random(ROWS) < 0.2).astype(int)
SCORE = 1 / (1 + np.exp(-rng.normal(2.0 * TRUTH - 1.5)))
PRED = (SCORE >= 0.5).astype(int)
SITE = rng.choice(["north", "south"], ROWS)
LUCK = rng.random(ROWS)


def labelled(chance):
    return np.where(chance > LUCK, TRUTH, np.nan)


POLICIES = {
    "flagged first": labelled(np.where(PRED, 0.9, 0.06)),
    "a queue at 0.75": labelled(np.where(SCORE >= 0.75, 1, 0.06)),
    "by score": labelled(0.02 + SCORE**2 / 2),
    "the unsure ones": labelled(np.where(abs(SCORE - 0.5) < 0.1, 0.8, 0.06)),
}
FLAGGED_FIRST, ONLY_FLAGGED = POLICIES["flagged first"], labelled(PRED)


@pytest.mark.parametrize("truth", POLICIES.values(), ids=POLICIES)
def test_curves_and_their_thresholds_hold_for_all_the_rows(truth):
    curves, full = ff.curves(truth, SCORE), ff.curves(TRUTH, SCORE)
    assert curves.findings[0].code == "weighted_to_all_rows"
    assert curves.metric("roc_auc") == pytest.approx(full.metric("roc_auc"), abs=0.02)
    for cut in (0.3, 0.6):
        low, high = curves.at(cut).interval("recall", level=0.999)
        assert low < full.at(cut).recall < high < low + 0.15
        assert curves.at(cut).n == pytest.approx(ROWS)
    assert full.at(curves.best(require="recall >= 0.85").threshold).recall >= 0.85
    assert not ff.check(curves.at(0.5), f"recall >= {full.at(0.5).recall + 0.03}")


def test_rows_labelled_at_random_are_not_weighted():
    truth = labelled(0.1)
    assert ff.curves(truth, SCORE, by=SITE).at(0.5).cells == ff.evaluate(truth, PRED).cells


def test_weights_that_already_correct_the_labelling_are_not_applied_twice():
    weight = 1 / np.where(PRED, 0.9, 0.06)
    true = ff.evaluate(TRUTH, PRED).recall
    assert ff.curves(FLAGGED_FIRST, SCORE, weight=weight).at(0.5).recall == pytest.approx(true, abs=0.04)
    gate = ff.check(ff.evaluate(FLAGGED_FIRST, PRED, weight=weight), "recall >= 0.5")
    assert gate.results[0]["value"] == pytest.approx(true, abs=0.04)


@pytest.mark.parametrize("source", ["file", "engine", "shards", "saved", "two columns"])
def test_every_source_gives_the_same_weights(tmp_path, source):
    polars = pytest.importorskip("polars")
    truth = np.where((SITE == "north") & (LUCK > 0.03), np.nan, POLICIES["a queue at 0.75"])
    frame = polars.DataFrame({"y": truth, "p": SCORE, "q": 1 - SCORE, "site": SITE}, nan_to_null=True)

    def curves(data, score="p"):
        return ff.curves("y", score, data=data, by="site")

    if source == "file":
        frame.write_csv(tmp_path / "log.csv")
        found = curves(tmp_path / "log.csv")
    elif source == "saved":
        curves(frame).save(tmp_path / "curves.json")
        found = ff.load(tmp_path / "curves.json")
    elif source == "shards":
        found = sum(map(curves, frame.iter_slices(10_000)))
    else:
        found = curves(frame.lazy()) if source == "engine" else curves(frame, {0: "q", 1: "p"})
    expected = curves(frame)
    assert found.metric("roc_auc") == pytest.approx(expected.metric("roc_auc"))
    assert found.groups["north"].at(0.4).n == pytest.approx(expected.groups["north"].at(0.4).n)
    assert expected.groups["north"].at(0.4).n == pytest.approx((SITE == "north").sum(), rel=0.01)


def test_rows_that_no_label_stands_for_settle_nothing(tmp_path):
    curves = ff.curves(ONLY_FLAGGED, SCORE, by=SITE)
    assert curves.findings[0].code == "labelled_rows_only"
    gate = ff.check(curves, "roc_auc >= 0.5", "labelled >= 0.1")
    assert [x["status"] for x in gate.results] == ["inconclusive", "pass"]
    curves.at(0.5).save(tmp_path / "matrix.json")
    for matrix in (curves.at(0.5), curves.groups["north"].at(0.5), ff.load(tmp_path / "matrix.json")):
        assert ff.check(matrix, "recall >= 0.9").status == "inconclusive"
    with pytest.raises(ff.InputError, match="No threshold can be chosen"):
        curves.best(require="recall >= 0.9")


def test_scores_of_several_classes_that_cannot_be_weighted_settle_nothing():
    curves = ff.curves(FLAGGED_FIRST, np.c_[1 - SCORE, SCORE, 0 * SCORE])
    assert ff.check(curves, "roc_auc[1] >= 0.5").status == "inconclusive"
    assert ff.check(curves.at(0.5, label=1), "recall >= 0.9").status == "inconclusive"


def test_a_gate_on_a_report_judges_its_scores_for_all_the_rows():
    gate = ff.check(ff.evaluate(FLAGGED_FIRST, score=SCORE), "average_precision >= 0.5")
    true = ff.curves(TRUTH, SCORE).metric("average_precision")
    assert gate.results[0]["value"] == pytest.approx(true, abs=0.02)


def test_scores_are_compared_for_all_the_rows():
    scores = {"old": SCORE, "new": SCORE + rng.normal(0, 0.2, ROWS)}
    found, full = (ff.compare(truth, score=scores) for truth in (POLICIES["a queue at 0.75"], TRUTH))
    assert found.values == pytest.approx(full.values, abs=0.03)
    assert found.interval[0] < full.difference < found.interval[1]


@pytest.mark.parametrize("policy", ["any label", "one label", "only flagged"])
def test_multilabel_figures_hold_for_all_the_rows(tmp_path, policy):
    random = np.random.default_rng(5)
    truth = random.random((ROWS // 2, 12)) < 0.05
    pred = random.random(truth.shape) < np.where(truth, 0.6, 0.01)
    flagged = pred[:, 0] if policy == "one label" else pred.any(1)
    known = random.random(len(truth)) < np.where(flagged, 0.9, 0.08 * (policy != "only flagged"))
    result = ff.multilabel(np.where(known[:, None], truth, np.nan), pred)
    result.save(tmp_path / "tags.json")
    for own in (result, ff.load(tmp_path / "tags.json")):
        assert not ff.check(own, "recall[0] >= 0.68") and not ff.check(own[0], "recall >= 0.68")
        if policy != "only flagged":
            assert own.metric("micro_recall") == pytest.approx(0.6, abs=0.03)
            assert own[0].recall == pytest.approx(0.6, abs=0.1)


def test_a_change_in_who_is_labelled_is_no_change_in_the_model():
    late = np.arange(ROWS) >= ROWS // 2
    truth = labelled(np.where(late, np.where(PRED, 0.9, 0.08), 0.25))
    trend = ff.timeline(truth, PRED, every=4000, metric="recall")
    assert not trend.changes and ff.check(trend)
    values = [period["value"] for period in trend.to_dict()["periods"]]
    assert np.mean(values[5:]) == pytest.approx(ff.evaluate(TRUTH, PRED).recall, abs=0.04)
    worse = np.where(late & (TRUTH == 1) & (rng.random(ROWS) < 0.4), 0, PRED)
    (change,) = ff.timeline(labelled(np.where(worse, 0.9, 0.1)), worse, every=4000, metric="recall").changes
    assert (change.start, change.after) == (ROWS // 2, pytest.approx(0.6 * change.before, abs=0.06))


def test_a_period_with_labels_on_flagged_rows_alone_has_a_precision_and_no_recall():
    truth = np.where(np.arange(ROWS) // 4000 == 3, ONLY_FLAGGED, FLAGGED_FIRST)
    recall, precision = (ff.timeline(truth, PRED, every=4000, metric=x) for x in ("recall", "precision"))
    assert recall.to_dict()["periods"][3]["value"] is None and not recall.spikes
    assert precision.to_dict()["periods"][3]["value"] == precision.periods[12_000].precision


def test_a_slice_has_its_value_among_all_the_rows():
    age = rng.integers(20, 80, ROWS)
    pred = np.where((age >= 65) & (rng.random(ROWS) < 0.6), 0, PRED)
    (found,) = ff.slices(labelled(np.where(pred, 0.9, 0.1)), pred, {"age": age}, metric="recall")
    rows = found.mask({"age": age})
    assert found.interval[0] < ff.evaluate(TRUTH[rows], pred[rows]).recall < found.interval[1] < 0.4


def test_a_model_that_flags_fewer_rows_is_not_taken_for_labels_that_are_late():
    score = np.where((np.arange(ROWS) >= 0.7 * ROWS) & (TRUTH == 1), SCORE / 2, SCORE)
    trend = ff.timeline(labelled(np.where(score >= 0.5, 0.9, 0.1)), score=score, every=4000, metric="roc_auc")
    assert [change.start for change in trend.changes] == [28_000]
    latest = ff.check(trend, "roc_auc >= 0.9").results[0]
    assert latest["value"] == pytest.approx(
        ff.curves(TRUTH[-4000:], score[-4000:]).metric("roc_auc"), abs=0.06
    )


@pytest.mark.parametrize("by", [None, SITE])
def test_a_report_allows_for_a_queue_at_another_threshold(by):
    true = ff.evaluate(TRUTH, PRED).precision
    report = ff.evaluate(POLICIES["a queue at 0.75"], score=SCORE, by=by, metrics="precision")
    facts = report.findings[0].facts
    assert facts["value"] == report.precision > true + 0.1 and facts["low"] < true < facts["high"]
    assert ff.check(report, f"precision >= {true + 0.08}").status == "fail"
    only_queue = ff.evaluate(labelled(SCORE >= 0.75), score=SCORE, by=by)
    assert ff.check(only_queue, f"precision >= {true + 0.08}").status == "inconclusive"
    assert ff.check(ff.evaluate(ONLY_FLAGGED, score=SCORE, by=by), f"precision >= {true - 0.05}")


@pytest.mark.parametrize("weight", [None, np.where(SCORE > 0.7, 5.0, 1.0)], ids=["plain", "weighted"])
@pytest.mark.parametrize("threshold", [0.5, 0.3])
def test_another_prevalence_keeps_the_weights_and_the_correction(weight, threshold, tmp_path):
    options = {"score": SCORE, "threshold": threshold, "weight": weight, "prevalence": 0.05}
    report, full = ff.evaluate(FLAGGED_FIRST, **options), ff.evaluate(TRUTH, **options)
    report.save(tmp_path / "report.json")
    names = ("recall", "specificity", "precision", "roc_auc", "average_precision")
    for result in (report, ff.load(tmp_path / "report.json"), report.report(prevalence=0.05)):
        checked = ff.check(result, *(f"{name} >= 0.5" for name in names), point=True)
        assert [x["value"] for x in checked.results] == pytest.approx(list(map(full.metric, names)), abs=0.04)


def test_the_labelled_rows_alone_are_at_the_prevalence_too():
    report = ff.evaluate(FLAGGED_FIRST, PRED, prevalence=0.05)
    alone = ff.estimate(report).to_dict()["metrics"]["precision"]["naive"]
    assert (alone["value"], alone["low"]) == pytest.approx(
        (report.precision, report.interval("precision")[0])
    )
    with pytest.raises(ff.InputError, match="Merge first"):
        report.merge({0: "no", 1: "yes"})
    with pytest.raises(ff.InputError, match="Leave out prevalence= or time="):
        ff.evaluate(
            FLAGGED_FIRST, PRED, prevalence=0.05, time=np.datetime64("2024-01-01") + np.arange(ROWS) % 90
        )


def test_groups_that_differ_only_in_their_labelling_raise_no_finding():
    truth = labelled(np.where(PRED, 1, np.where(SITE == "north", 0.5, 0.03)))
    report = ff.evaluate(truth, PRED, score=SCORE, by=SITE)
    assert [finding.code for finding in report.findings] == ["labelled_unevenly"]
    south = ff.estimate(truth, PRED, by=SITE).groups["south"].metric("recall")
    assert f"{south:.4f}" in str(report).split("Everything below")[0]
    assert ff.check(report, "roc_auc >= 0.85", each_group=True)


def test_a_change_in_who_is_labelled_is_no_slice_and_hides_none():
    day, age = np.random.default_rng(8).integers(20, 80, (2, ROWS))
    features, rate = {"day": day, "age": age, "site": SITE}, np.where(day >= 50, 0.5, 0.05)
    assert not ff.slices(labelled(np.where(PRED, 1, rate)), PRED, features)
    assert not ff.slices(
        labelled(np.where(PRED, 1, rate * np.where(SITE == "north", 1, 0.3))), PRED, features
    )

    pred = np.where((age >= 65) & (np.arange(ROWS) % 3 == 0), 1 - TRUTH, PRED)
    (found,) = ff.slices(labelled(np.where(pred, 1, rate)), pred, features)
    assert found.rule == "age ≥ 65"
    assert found.value == pytest.approx((pred == TRUTH)[age >= 65].mean(), abs=0.03)


def test_slices_say_so_where_part_of_the_features_has_only_flagged_rows_labelled():
    truth = labelled(np.where(PRED, 1, np.where(SITE == "north", 0.3, 0)))
    assert "do not hold for all the rows" in ff.slices(truth, PRED, {"site": SITE}).verdict
