import json
import pickle

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests

import fourfold as ff
from fourfold.analysis.compare.models import SameRows


def model(truth, accuracy, seed):
    wrong = (truth + 1) % (truth.max() + 1)
    return np.where(np.random.default_rng(seed).random(len(truth)) < accuracy, truth, wrong)


def words(result):
    return " ".join(str(result).split())


TRUTH = np.arange(600) % 2
OLD, NEW, THIRD = model(TRUTH, 0.7, 1), model(TRUTH, 0.85, 2), model(TRUTH, 0.83, 3)


@pytest.mark.parametrize(
    ("metric", "rows"), [("accuracy", TRUTH >= 0), ("recall", TRUTH == 1), ("fpr", TRUTH == 0)]
)
def test_the_counts_printed_are_those_that_the_test_used(metric, rows):
    table = pd.crosstab((OLD == TRUTH)[rows], (NEW == TRUTH)[rows]).to_numpy()
    result = ff.compare(TRUTH, OLD, NEW, metric=metric, method="exact")
    assert (result.fixed, result.broken, result.p_value) == (
        table[0, 1],
        table[1, 0],
        approx(mcnemar(table).pvalue),
    )
    assert f"{table[0, 1]} rows fixed, {table[1, 0]} broken" in words(
        result
    ) and "McNemar's (exact)" in words(result)


def test_the_winner_comes_first_whatever_the_order():
    forth, back = (
        ff.compare(TRUTH, dict(x)) for x in ([("old", OLD), ("new", NEW)], [("new", NEW), ("old", OLD)])
    )
    assert forth.verdict == back.verdict
    assert back.verdict.startswith(
        f'"new" is better than "old": its accuracy is higher by {forth.difference:.4f}'
    )
    assert "error rate is lower by 0." in ff.compare(TRUTH, OLD, NEW, metric="error_rate").verdict


def test_the_record_holds_every_figure():
    result = ff.compare(TRUTH, OLD, NEW, by=np.arange(600) // 300)
    record = json.loads(pickle.loads(pickle.dumps(result)).to_json())
    assert (record["kind"], record["metric"], record["n"], record["paired"]) == (
        "comparison",
        "accuracy",
        600,
        True,
    )
    assert [x["value"] for x in record["models"]] == approx([np.mean(x == TRUTH) for x in (OLD, NEW)])
    for name in (
        "difference",
        "p_value",
        "fixed",
        "broken",
        "winner",
        "ranking",
        "classes",
        "all_classes",
        "verdict",
    ):
        assert record[name] == getattr(result, name)
    assert record["groups"][1]["interval"] == approx(ff.compare(TRUTH[300:], OLD[300:], NEW[300:]).interval)


def test_several_metrics_are_each_as_if_alone():
    names = ["f1", "sensitivity", "mcc"]
    result = ff.compare(TRUTH, OLD, NEW, metric=names)
    assert list(result.metrics) == list(result.to_dict()["metrics"]) == ["f1", "recall", "mcc"]
    for name, own in zip(names, result.metrics.values(), strict=True):
        assert own.interval == ff.compare(TRUTH, OLD, NEW, metric=name).interval
    assert result.difference == result.metrics["f1"].difference and "sensitivity" in str(result)
    assert ff.compare(TRUTH, OLD, NEW, metrics=names).to_dict() == result.to_dict()


def test_regressions_come_first_and_a_cut_is_said():
    truth = np.arange(12_000) % 60
    old, new = model(truth, 0.7, 1), model(truth, np.where(truth >= 50, 0.45, 1.0), 2)
    result = ff.compare(truth, old, new)
    assert {x["label"] for x in result.classes[:10]} == set(range(50, 60)) and len(result.classes) == 60
    assert str(result).count(" worse ") == 10 and "first 30 of the 60" in words(result)
    assert result.to_html().count(">better<") == 50


def test_a_regression_among_three_models_shows_in_the_terminal():
    truth = np.arange(900) % 3
    result = ff.compare(truth, model(truth, 0.8, 1), model(truth, np.where(truth == 2, 0.4, 0.8), 2), truth)
    (line,) = [line for line in str(result).splitlines() if " worse " in line and line.startswith("2 ")]
    assert line.index("worse") < line.index("better")


def test_every_pair_of_a_few_models_is_adjusted_by_holm():
    models = {"old": OLD, "new": NEW, "third": THIRD}
    result = ff.compare(TRUTH, models)
    pairs = result.to_dict()["pairs"]
    alone = [ff.compare(TRUTH, models[x["first"]], models[x["second"]]).p_value for x in pairs]
    assert [x["p_value"] for x in pairs] == approx(multipletests(alone, method="holm")[1])
    assert len(pairs) == 3 and "Every pair" in str(result) and "各類別的召回率" in result.to_html("zh-TW")


def test_many_models_are_set_against_the_best_and_other_pairs_wait(monkeypatch):
    asked, change = [], SameRows.change
    monkeypatch.setattr(SameRows, "change", lambda *x: asked.append(x[1]) or change(*x))
    models = {f"m{at}": model(TRUTH, 0.5 + at / 50, at) for at in range(20)}
    result = ff.compare(TRUTH, models)
    assert "Bonferroni" in str(result) and len(result.to_dict()["pairs"]) == 19 and len(asked) <= 20
    alone = ff.compare(TRUTH, models["m12"], models["m3"])
    assert result.pair("m12", "m3").interval == approx(alone.interval)
    assert result.pair("m12", "m3").p_value == approx(190 * alone.p_value)


def test_fixed_and_broken_rows_are_listed_on_request():
    result = ff.compare(TRUTH, OLD, NEW, metric="recall", show={"at": range(600), "text": ["<b>\x1b"] * 600})
    for rows, right, wrong in ((result.fixed_rows, NEW, OLD), (result.broken_rows, OLD, NEW)):
        assert [x["values"]["at"] for x in rows] == np.flatnonzero(TRUTH & right & (1 - wrong))[:50].tolist()
    assert result.pair("B", "A").fixed_rows[0]["values"] == result.broken_rows[0]["values"]
    assert f"first 10 of {result.broken}" in str(result) and "\x1b" not in str(result)
    assert "<b>\x1b" not in result.to_html() and "fixed_rows" not in ff.compare(TRUTH, OLD, NEW).to_dict()


def test_scores_at_a_threshold_compare_as_their_predictions_do():
    truth = np.arange(300) % 3
    scores = [np.random.default_rng(seed).normal(seed * (truth == 2)) for seed in (1, 2)]
    result = ff.compare(truth, score=scores, threshold=0.5, positive=2, metric=["f1", "roc_auc"])
    assert result.difference == approx(
        ff.compare(truth == 2, *(x >= 0.5 for x in scores), metric="f1").difference
    )
    assert result.metrics["roc_auc"].interval == approx(ff.compare(truth == 2, score=scores).interval)
    with pytest.raises(ff.InputError, match="threshold="):
        ff.compare(truth == 2, score=scores, metric="f1")


def test_finished_results_take_several_metrics_and_no_row_options():
    reports = [ff.evaluate(TRUTH, pred) for pred in (OLD, NEW)]
    result = ff.compare(*reports, metric=["accuracy", "f1"])
    assert result.metrics["f1"].values == {"A": reports[0].f1, "B": reports[1].f1} and not result.all_classes
    assert (
        ff.check(result).to_dict()["requirements"][0] == ff.check(reports[1], baseline=reports[0]).results[0]
    )
    with pytest.raises(ff.InputError, match="show="):
        ff.compare(*reports, show="text")


def test_the_short_way_to_accuracy_agrees_with_the_general_one():
    plain, general = (ff.compare(TRUTH, OLD, NEW, metric=name) for name in ("accuracy", "micro_recall"))
    assert (plain.difference, plain.p_value, *plain.interval) == approx(
        (general.difference, general.p_value, *general.interval)
    )
