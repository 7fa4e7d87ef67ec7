"""Figures for all the rows from true labels on some, and the report and gate that fall back on them."""

import json
import math
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics

import fourfold as ff
from fourfold.cli.running import run
from fourfold.metrics.catalogue import CATALOGUE

pytestmark = pytest.mark.filterwarnings("ignore:.*no true label", "ignore:No installed font")
MAP = ["deforestation", "forest_gain", "stable_forest", "stable_nonforest"]
ITERATIVE = ("aickin_alpha", "cluster_accuracy")  # solved afresh for each draw, and so slow


def counted(*cells, names=("truth", "pred")):
    """The options for rows given as (truth, pred, ..., how many)."""
    return {"data": dict(zip([*names, "n"], map(list, zip(*cells, strict=True)), strict=True)), "count": "n"}


QUEUE = counted((1, 1, 450), (0, 1, 150), (None, 1, 300), (1, 0, 14), (0, 0, 636), (None, 0, 8450))
FLAGGED_ONLY = counted((1, 1, 450), (0, 1, 150), (None, 0, 9400))


def judged(seed, rows=4000, labels=200):
    random = np.random.default_rng(seed)
    truth = random.integers(2, size=rows)
    old, new, judge = (np.where(random.random(rows) < x, truth, 1 - truth) for x in (0.8, 0.87, 0.96))
    return np.where(np.arange(rows) < labels, truth, np.nan), old, new, judge


def test_a_review_queue_by_hand():
    result = ff.estimate(**QUEUE)
    found, missed = 900 * 450 / 600, 9100 * 14 / 650
    assert result.metric("recall") == pytest.approx(found / (found + missed))
    assert result.metric("prevalence") == pytest.approx((found + missed) / 10_000)
    assert result.naive.recall == 450 / 464 and (result.rows, result.labelled) == (10_000, 1250)
    assert result.matrix.fn == pytest.approx(missed) and result.totals[1].value == pytest.approx(
        found + missed
    )
    assert "prevalence = (9100 × 14 / 650 + 900 × 450 / 600) / 10000 = 0.0871" in str(result)
    assert [(cell["pred"], cell["label_next"]) for cell in result.next_labels(50, "recall")] == [(0, 50)]


@settings(max_examples=20)
@given(st.integers(0, 10**6), st.integers(2, 4))
def test_the_estimate_is_inverse_probability_weighting(seed, classes):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.integers([classes, classes, classes, 2], size=(3000, 4)), columns=[*"tpjg"])
    frame["t"] = frame.t.where(random.random(3000) < 0.2 + 0.3 * frame.g + 0.1 * frame.p)
    cells = frame.groupby([*"pjg"]).t
    known = frame.assign(w=cells.transform("size") / cells.transform("count")).dropna()
    result = ff.estimate("t", "p", "j", by="g", data=frame)
    for name, reference in (("mcc", metrics.matthews_corrcoef), ("accuracy", metrics.accuracy_score)):
        assert result.metric(name) == pytest.approx(reference(known.t, known.p, sample_weight=known.w))
    own = known[known.g == 1]
    assert result.groups[1].metric("accuracy") == pytest.approx(np.average(own.t == own.p, weights=own.w))


def test_every_metric_has_an_interval_around_its_value():
    result = ff.estimate(**QUEUE)
    for name, entry in CATALOGUE.items():
        if entry.estimate and not entry.needs_scores and name not in ("fbeta", *ITERATIVE):
            low, high = result.interval(name)
            assert low <= result.metric(name) <= high, name


def test_with_every_label_it_is_the_ordinary_report():
    rows = counted((1, 1, 90), (1, 0, 10), (0, 1, 20), (0, 0, 180))
    ours, theirs = ff.estimate(**rows), ff.evaluate(**rows)
    for name in ("recall", "precision", "prevalence", "mcc"):
        assert ours.metric(name) == pytest.approx(theirs.metric(name))
        assert ours.interval(name) == pytest.approx(theirs.interval(name), abs=0.012)


def test_olofsson(shared, capsys):
    path = shared / "published" / "olofsson2014_table8.csv"
    table = pd.read_csv(path, index_col=0)
    result = ff.estimate(ff.ConfusionMatrix(table[MAP], rows="pred"), population=table.map_pixels)
    assert result.interval("accuracy", method="wald") == pytest.approx(
        0.946512 + 0.018483 * np.array([-1, 1]), abs=2e-6
    )
    assert result.metric("recall", "deforestation") == pytest.approx(0.748661, abs=1e-6)
    hectares = 0.09 * np.array(result.interval("support", "deforestation", method="wald"))
    assert hectares == pytest.approx([21157.76 - 6157.52, 21157.76 + 6157.52], abs=0.02)
    assert result.interval("accuracy") == pytest.approx((0.928, 0.965), abs=0.004)
    assert run(["estimate", str(path), "--rows", "pred", "--population", "map_pixels"]) == 0
    assert "235,086" in capsys.readouterr().out


def test_a_population_from_a_file_and_a_class_never_sampled(tmp_path):
    (path := tmp_path / "sizes.csv").write_text('class,pixels\na,"9,000,000"\nb,500000\nc,500000\n')
    matrix = ff.ConfusionMatrix([[45, 5, 0], [10, 40, 0], [0, 0, 0]], rows="pred", labels=[*"abc"])
    result = ff.estimate(matrix, population=path)
    assert result.metric("precision[a]") == pytest.approx(0.9) and math.isnan(result.metric("recall[b]"))
    with pytest.raises(ff.InputError, match="sizes"):
        result.save(path)


def test_a_good_judge_narrows_the_interval_and_a_useless_one_hardly_widens_it():
    def width(*cells):
        return np.ptp(ff.estimate(**counted(*cells)).interval("prevalence"))

    alone = np.ptp(ff.ConfusionMatrix(tp=160, fn=0, fp=0, tn=40).interval("prevalence"))
    assert width((1, 1, 152), (1, 0, 8), (0, 1, 6), (0, 0, 34), (None, 1, 7900), (None, 0, 2100)) < 0.076
    assert (
        width((1, 1, 80), (1, 0, 80), (0, 1, 20), (0, 0, 20), (None, 1, 5000), (None, 0, 5000)) < 1.05 * alone
    )


def test_coverage_near_a_rate_of_one():
    random, rate, covered = np.random.default_rng(0), 0.98, []
    chances = [(1 - rate) * 0.85, (1 - rate) * 0.15, rate * 0.05, rate * 0.95]
    for _ in range(150):
        rows = [*random.multinomial(200, chances), *random.multinomial(10_000, chances).reshape(2, 2).sum(0)]
        low, high = ff.estimate([0, 0, 1, 1, None, None], [0, 1] * 3, count=rows).interval("prevalence")
        covered.append(low <= rate <= high <= 1)
    assert np.mean(covered) > 0.92


def test_rows_that_nobody_labelled_are_never_taken_as_right():
    result = ff.estimate(**FLAGGED_ONLY)
    low, high = result.interval("recall")
    assert math.isnan(result.metric("recall")) and low < 0.05 and high == 1
    assert result.metric("precision") == pytest.approx(0.75) and result.metric(
        "selection_rate"
    ) == pytest.approx(0.06)
    assert "cannot be estimated" in result.verdict and result.next_labels()[0]["pred"] == 0


def test_a_small_cell_with_no_label_widens_the_interval():
    cells = [(1, 1, 1, 48), (0, 0, 0, 48), (1, 0, 0, 2), (None, 1, 1, 4900), (None, 0, 0, 4900)]
    without, within = (
        ff.estimate(judge="judge", **counted(*x, names=("truth", "pred", "judge")))
        for x in (cells, [*cells, (None, 1, 0, 200)])
    )
    assert within.interval("accuracy")[0] < without.interval("accuracy")[0] - 0.015
    assert "1 cell has rows and no label" in str(within)


def test_sparse_cells_are_pooled_only_at_one_rate():
    truth, pred, _, _ = judged(1, rows=10_000)
    result = ff.estimate(truth, pred, by=np.arange(10_000) % 97, bins=0)
    assert np.ptp(result.interval("accuracy")) < 1.2 * np.ptp(result.naive.interval("accuracy"))
    skipped = ff.estimate(truth, pred, by=np.arange(10_000) // 100, bins=0)
    assert np.ptp(skipped.interval("accuracy")) > 0.9


def test_a_single_class_is_not_taken_as_certain():
    assert ff.estimate(["a"] * 20 + [None] * 80, ["a"] * 100).interval("accuracy") == pytest.approx(
        (0.839, 1), abs=0.01
    )


def test_a_judge_adds_no_class_and_serves_alone():
    truth, pred, _, judge = judged(2)
    words = np.where(np.arange(len(judge)) % 20, judge.astype(str), "unsure")
    known = [None if x != x else str(int(x)) for x in truth]
    result = ff.estimate(known, pred.astype(str), words, positive="1")
    assert result.naive.labels == ["0", "1"] and result.judge_matrix.unanswered == 10
    assert "unsure" in str(result) and result.effective_labels > 300
    assert ff.estimate(truth, judge=judge).metric("prevalence") == ff.estimate(truth, judge).metric(
        "prevalence"
    )


def test_two_models_under_a_judge():
    truth, old, new, judge = judged(3)
    result = ff.compare(truth, {"old": old, "new": new}, judge=judge)
    assert result.winner == "new" and result.interval[0] < 0.07 < result.interval[1]
    assert np.ptp(result.interval) < 0.75 * np.ptp(ff.compare(truth, old, new).interval)
    assert "estimates for all 4000 rows" in " ".join(str(result).split())


def test_whole_clusters_count_once():
    truth, pred, _, _ = judged(4, rows=1000, labels=100)
    copies = ff.estimate(np.repeat(truth, 10), np.repeat(pred, 10), cluster=np.arange(10_000) // 10)
    assert copies.interval("accuracy") == pytest.approx(
        ff.estimate(truth, pred).interval("accuracy"), abs=0.015
    )


def test_a_file_of_labels_joined_to_all_the_predictions(tmp_path, capsys):
    (labels := tmp_path / "labels.csv").write_text(
        "id,truth\n" + "".join(f"{x},{x % 2}\n" for x in range(40))
    )
    (answers := tmp_path / "answers.csv").write_text(
        "id,pred\n" + "".join(f"{x},{int(x < 20)}\n" for x in range(400))
    )
    assert run(["estimate", str(labels), str(answers), "--id", "id", "--format", "json"]) == 0
    record = json.loads(capsys.readouterr().out)
    assert (record["rows"], record["labelled"]) == (400, 40)
    assert record["metrics"]["recall"]["value"] == pytest.approx(10 / 200)


@pytest.mark.parametrize("lang", ["en", "zh-TW"])
@pytest.mark.parametrize(
    "rows", [QUEUE, FLAGGED_ONLY, counted(("<b>", "<b>", 3), (None, "a", 2), (None, None, 1))]
)
def test_every_format(rows, lang, tmp_path):
    result = pickle.loads(pickle.dumps(ff.estimate(**rows, lang=lang)))
    for ending in ("txt", "md", "csv", "html", "json", *["svg"] * (rows is FLAGGED_ONLY)):
        result.save(tmp_path / f"x.{ending}")
    assert json.loads((tmp_path / "x.json").read_text("utf-8"))["kind"] == "estimate"
    assert "&lt;b&gt;" in result.to_html() or rows in (QUEUE, FLAGGED_ONLY)
    assert "nan" not in str(result)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda cm: ff.estimate([None, None], [0, 1]), "No row has a true label"),
        (lambda cm: ff.estimate(cm), "population="),
        (lambda cm: ff.estimate(cm, population={0: 5}), "no size for 1"),
        (lambda cm: ff.estimate(cm, population={0: 5, 1: -1}), "0 or more"),
        (lambda cm: ff.estimate(cm, population={0: 5, 1: "many"}), "must hold numbers"),
        (lambda cm: ff.estimate(cm, population=[5, 6]), "takes a mapping"),
        (lambda cm: ff.estimate(cm, judge=[0], population={0: 5, 1: 5}), "already counted"),
        (lambda cm: ff.estimate(population={0: 5, 1: 5}, **QUEUE), "fully labelled sample"),
        (lambda cm: ff.estimate(**QUEUE).metric("mcnemar_p_value"), "test statistic"),
        (lambda cm: ff.estimate(**QUEUE, metrics="roc_auc"), "scores"),
        (lambda cm: ff.estimate(**QUEUE, method="wilson"), "wald"),
    ],
)
def test_refusals(worked, call, message):
    with pytest.raises(ff.InputError, match=message):
        call(worked)


def test_a_report_leads_with_the_estimate_and_a_gate_judges_it(tmp_path):
    ff.evaluate(**QUEUE).save(tmp_path / "report.json")
    for report in (ff.evaluate(**QUEUE), ff.load(tmp_path / "report.json")):
        assert str(report).splitlines()[1].startswith("For all the rows, recall is 0.7750")
        assert report.findings[0].code == "labelled_unevenly" and report.recall > 0.96
        assert report.to_dict()["estimate"]["metrics"] == {
            name: ff.estimate(report, metrics=name).metrics[name]._asdict()
            for name in ("recall", "precision", "f1", "accuracy", "prevalence")
        }
        for result in (report, report.matrix, ff.estimate(report), report.report(prevalence=0.3)):
            assert ff.check(result, "recall >= 0.9").status == "fail"
            assert ff.check(result, "recall >= 0.6", "labelled >= 0.12")
        assert ff.check(report, "labelled >= 0.5").status == "fail" and ff.check(report, baseline=report)


@pytest.mark.parametrize("point", [False, True])
def test_a_gate_cannot_pass_on_flagged_rows_alone(point):
    report = ff.evaluate(**FLAGGED_ONLY)
    assert ff.check(report, "recall >= 0.9", point=point).status == "inconclusive"
    assert ff.check(report, "precision >= 0.7", point=point)


def test_a_gate_on_scores_and_on_groups():
    random = np.random.default_rng(5)
    truth, group = random.random(6000) < 0.2, random.choice(["a", "b"], 6000)
    score = 1 / (1 + np.exp(2 - 3 * truth - random.normal(size=6000)))
    known = np.where((random.random(6000) < np.where(score > 0.5, 0.9, 0.05)) & (group == "a"), truth, np.nan)
    assert ff.check(ff.evaluate(known, score=score), "roc_auc >= 0.6").status == "pass"
    assert not ff.check(ff.evaluate(known, score=score, by=group), "roc_auc >= 0.6")
    assert ff.check(ff.evaluate(known, score=score), "recall >= 0.95").status != "pass"
    gate = ff.check(ff.evaluate(known, score > 0.5, by=group), "accuracy >= 0.7", each_group=True)
    assert gate.status == "inconclusive" and "b" in str(gate)


def test_labels_at_random_and_empty_lines_change_nothing():
    for seed in range(20):
        truth, pred, _, _ = judged(seed)
        assert "estimate" not in ff.evaluate(truth, pred, by=np.arange(4000) % 3).to_dict()
    assert "estimate" not in ff.evaluate(**counted((1, 1, 90), (0, 0, 90), (None, None, 500))).to_dict()


def test_a_gate_on_a_file_of_labels_for_mostly_flagged_rows(tmp_path):
    rows = [*range(100), *range(100, 2000, 50)]
    labels = "".join(f"{x},{int(x < 95 or x % 500 == 100)},{'ab'[x % 2]}\n" for x in rows)
    files = [tmp_path / "labels.csv", tmp_path / "answers.csv"]
    files[0].write_text("id,truth,annotator\n" + labels)
    files[1].write_text(
        "id,pred,score\n" + "".join(f"{x},{int(x < 100)},{1 - x / 2001}\n" for x in range(2000))
    )
    for options in ({}, {"by": "annotator"}, {"score": "score"}):
        report = ff.evaluate(data=files, id="id", **options)
        assert report.left_out == {"no_partner": 1862} and report.recall > 0.95
        gate = ff.check(report, "recall >= 0.9")
        assert gate.status == "fail" and gate.results[0]["value"] == pytest.approx(95 / 295)


SAMPLE = ff.ConfusionMatrix([[45, 5], [10, 40]], rows="pred", labels=["a", "b"])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("s.csv", "pixels,class\n100,b\n900,a\n"),
        ("s.csv", "class,colour,pixels\na,red,900\nb,blue,100\n"),
        ("s.csv", "a,900\nb,100\n"),
        ("s.csv", "900,a\n100,b\n"),
        ("s.tsv", "a\t900\nb\t100\n"),
        ("s.json", '{"a": 900, "b": 100}'),
        ("s.json", '[{"pixels": 900, "class": "a"}, {"pixels": 100, "class": "b"}]'),
    ],
)
def test_a_population_file_is_read_in_any_column_order(tmp_path, name, text):
    (path := tmp_path / name).write_text(text)
    assert ff.estimate(SAMPLE, population=path).metric("accuracy") == pytest.approx(0.89)


@pytest.mark.parametrize(
    "text", ["0,900\n1,100\n", "size,class\n100,1\n900,0\n", "class,size\n0,900\n1,100\n"]
)
def test_a_population_file_of_numbered_classes(tmp_path, text):
    (path := tmp_path / "s.csv").write_text(text)
    matrix = ff.ConfusionMatrix([[45, 5], [10, 40]], rows="pred", labels=[0, 1])
    assert ff.estimate(matrix, population=path).metric("accuracy") == pytest.approx(0.89)


def test_a_population_file_with_two_columns_of_numbers_is_refused(tmp_path):
    (path := tmp_path / "s.csv").write_text("class,sampled,pixels\na,50,900\nb,50,100\n")
    with pytest.raises(ff.InputError, match="one column of sizes"):
        ff.estimate(SAMPLE, population=path)


def test_the_classes_of_a_crosstab_with_sizes_may_be_in_any_column(tmp_path, capsys):
    (path := tmp_path / "s.csv").write_text("a,b,pixels,map\n45,5,900,a\n10,40,100,b\n")
    assert run(["estimate", str(path), "--rows", "pred", "--population", "pixels"]) == 0
    assert "accuracy is 0.8900" in capsys.readouterr().out


@pytest.mark.parametrize("kind", ["judge and groups", "population", "text"])
def test_a_saved_estimate_opens_whole_and_can_be_checked(tmp_path, kind):
    random = np.random.default_rng(4)
    truth, judge, pred = (random.random(2000) < 0.7) ^ (random.random((3, 2000)) < 0.1)
    known = np.where(random.random(2000) < 0.1, truth, None)
    if kind == "population":
        result = ff.estimate(ff.evaluate(truth, pred), population={False: 900, True: 100}, method="wald")
    elif kind == "text":
        words = np.array(["no", "yes"])
        result = ff.estimate([x if x is None else words[+x] for x in known], words[pred * 1], metrics="mcc")
    else:
        result = ff.estimate(known, pred, judge, by=np.arange(2000) % 2, cluster=np.arange(2000) // 4)
    result.save(path := tmp_path / "estimate.json")
    assert ff.load(path).to_dict() == result.to_dict()
    assert ff.check(path, "accuracy >= 0.6").to_dict() == ff.check(result, "accuracy >= 0.6").to_dict()


@pytest.mark.parametrize("keys", [{}, {"judge": "judge"}, {"judge": "judge", "by": "site", "weight": "w"}])
def test_estimates_of_shards_add_up_to_that_of_the_whole(keys, tmp_path):
    random = np.random.default_rng(3)
    frame = pd.DataFrame(random.choice(list("abc"), (600, 4)), columns=["truth", "pred", "judge", "site"])
    frame = frame.assign(truth=frame.truth.where(random.random(600) < 0.4), w=random.integers(1, 4, 600))
    frame.loc[:20, "judge"] = "unsure"
    lacks_c = (frame[["truth", "pred", "judge"]] != "c").all(axis=1)
    whole, *parts = (
        ff.estimate("truth", "pred", data=x, **keys) for x in (frame, frame[lacks_c], frame[~lacks_c])
    )
    parts[1].save(tmp_path / "part.json")
    added = sum([parts[0], ff.load(tmp_path / "part.json")])
    assert (added.rows, added.labelled, added.meta.labels) == (600, whole.labelled, whole.meta.labels)
    for name in ("accuracy", "macro_f1"):
        assert added.metric(name) == pytest.approx(whole.metric(name))
        assert added.interval(name) == pytest.approx(whole.interval(name), abs=0.01)


def test_estimates_whose_sum_would_mislead_are_refused():
    sample = ff.estimate([0, 1, 1, 0], [0, 1, 0, 1], population={0: 100, 1: 10})
    with pytest.raises(ff.InputError, match="add their matrices"):
        sample + sample
    with pytest.raises(ff.InputError, match='missing="drop"'):
        ff.estimate([0, 1, 1, None], [0, 1, None, 1]) + ff.estimate([0, 1, None], [0, 1, None])


def test_many_small_classes_that_were_passed_over_leave_no_value():
    random = np.random.default_rng(3)
    truth = (random.random(30_000) ** 3 * 600).astype(int)
    pred, judge = (
        np.where(random.random(30_000) < 0.9, truth, random.integers(600, size=30_000)) for _ in "ab"
    )
    result = ff.estimate(np.where((np.arange(30_000) < 3000) & (pred < 200), truth, np.nan), pred, judge)
    right_where_seen = ((truth == pred) & (pred < 200)).mean()
    assert math.isnan(result.metric("accuracy"))
    assert result.interval("accuracy") == pytest.approx((right_where_seen, 1), abs=0.08)
    assert 0 <= min(result.interval("recall[599]")) <= max(result.interval("recall[599]")) <= 1


@pytest.mark.parametrize(
    "chance",
    [lambda pred, judge: 0.02 + 0.15 * (pred != judge), lambda pred, judge: 0.02 + 0.06 * (pred < 60)],
    ids=["disputed rows", "common classes"],
)
def test_sparse_cells_are_pooled_only_with_those_labelled_at_their_rate(chance):
    random, errors = np.random.default_rng(4), []
    for _ in range(8):
        truth = (random.random(15_000) ** 3 * 300).astype(int)
        pred, judge = np.where(
            random.random((2, 15_000)) < 0.9, truth, random.integers(300, size=(2, 15_000))
        )
        result = ff.estimate(
            np.where(random.random(15_000) < chance(pred, judge), truth, np.nan), pred, judge
        )
        errors.append(result.metric("accuracy") - (truth == pred).mean())
    assert abs(np.mean(errors)) < 0.012


def test_a_part_with_a_judge_does_not_add_to_one_without():
    truth, pred = [0, 1, None, 1], [0, 1, 1, 0]
    with pytest.raises(ff.InputError, match="judge= for every part"):
        ff.estimate(truth, pred, judge=[0, 1, 1, 1]) + ff.estimate(truth, pred)


def test_limits_with_no_value_reach_what_the_unlabelled_rows_could_give():
    labelled = [0, 1] * 20
    assert (
        ff.estimate(labelled + [None] * 60, labelled + [0] * 60, labelled + [1] * 60).interval("accuracy")[1]
        == 1
    )


def test_labelling_disputes_first_does_not_bias_an_average_of_small_classes():
    random = np.random.default_rng(5)
    truth = (random.random(15_000) ** 3 * 300).astype(int)
    pred, judge = np.where(random.random((2, 15_000)) < 0.9, truth, random.integers(300, size=(2, 15_000)))
    result = ff.estimate(
        np.where(random.random(15_000) < 0.02 + 0.15 * (pred != judge), truth, np.nan), pred, judge
    )
    low, high = result.interval("macro_f1")
    assert math.isnan(result.metric("macro_f1")) and not math.isnan(result.metric("accuracy"))
    assert low < ff.confusion_matrix(truth, pred).metric("macro_f1") < high


def test_a_quota_for_one_models_predictions_does_not_favour_that_model():
    random, shares = np.random.default_rng(3), 1 / np.arange(1, 31)
    winners = 0
    for _ in range(10):
        truth, *errors = random.choice(30, (3, 15_000), p=shares / shares.sum())
        old, new = np.where(random.random((2, 15_000)) < 0.85, truth, errors)
        known = np.where(random.random(15_000) < 20 / np.bincount(old)[old], truth, np.nan)
        winners += bool(ff.compare(known, old, new, metric="macro_recall").winner)
    assert winners <= 2
