import json

import numpy as np
import pytest
from pytest import approx
from statsmodels.stats.proportion import proportion_confint

import fourfold as ff

PILOT = ff.ConfusionMatrix(tp=90, fn=10, fp=20, tn=280)


def test_published_values():
    study = ff.plan("recall >= 0.85", expected=0.95, power=0.95, prevalence=0.1)
    assert (study.positives, study.negatives, study.rows) == (102, 918, 1020)
    assert ff.plan("recall", expected=0.8, width=0.14, prevalence=0.1, method="wald").rows == 1255
    assert ff.plan("sensitivity", expected=0.95, width=0.2, prevalence=0.0022, method="wald").rows == 8295


def test_a_rate_and_its_complement_take_the_same_rows():
    sizes = [
        ff.plan(rule, expected=value, prevalence=0.25)
        for rule, value in (("specificity >= 0.9", 0.95), ("fpr <= 0.1", 0.05), ("accuracy >= 0.9", 0.95))
    ]
    assert sizes[0].negatives == sizes[1].negatives == sizes[2].rows == 203 and sizes[0].rows == 271
    assert ff.plan("error_rate <= 0.1", expected=0.05).rows == 203


def test_without_a_prevalence_only_the_positives_are_known():
    study = ff.plan("recall >= 0.85", expected=0.95)
    assert (study.positives, study.rows) == (68, None) and "prevalence" in str(study)


@pytest.mark.parametrize(("method", "name"), [("auto", "wilson"), ("exact", "beta")])
def test_the_interval_has_the_width_asked_for(method, name):
    rows = ff.plan("accuracy", expected=0.9, width=0.05, method=method).rows
    widths = [np.ptp(proportion_confint(0.9 * n, n, method=name)) for n in (rows, rows - 1)]
    assert widths[0] <= 0.05 < widths[1]


def test_the_largest_of_several_requirements_decides():
    expected = {"sensitivity": 0.95, "specificity": 0.95}
    study = ff.plan("recall >= 0.85, specificity >= 0.9, precision >= 0.5", expected=expected, prevalence=0.1)
    assert study.rows == max(row["rows"] for row in study.results) == 680
    assert study.results[2]["expected"] == approx(0.095 / (0.095 + 0.045))


@pytest.mark.parametrize("rule", ["recall >= 0.85", "mcc >= 0.78", "f1 > 0.83"])
def test_a_check_asks_for_the_rows_that_a_plan_does(rule):
    study = ff.plan(rule, pilot=PILOT)
    assert study.more_rows == study.rows - 400 == ff.check(PILOT, rule).more_rows


def test_a_pilot_at_another_prevalence(tmp_path):
    PILOT.report().save(path := tmp_path / "pilot.json")
    study = ff.plan("recall >= 0.85", pilot=path, prevalence=0.01)
    assert (study.positives, study.rows) == (304, 30_400)
    with pytest.raises(ff.InputError):
        study.save(path)


def test_a_pilots_clusters_carry_over():
    truth, pred = np.repeat([1, 1], [90, 10]), np.repeat([1, 0], [90, 10])
    repeated = ff.evaluate(truth.repeat(5), pred.repeat(5), cluster=np.arange(100).repeat(5))
    alone = ff.plan("recall >= 0.85", pilot=ff.evaluate(truth, pred)).rows
    assert ff.plan("recall >= 0.85", pilot=repeated).rows == approx(5 * alone, rel=0.1)


def test_two_models_are_told_apart_with_the_planned_power():
    rows, random = ff.plan("accuracy", expected=(0.9, 0.92), disagreement=0.06).rows, np.random.default_rng(0)
    draws = random.multinomial(rows, [0.88, 0.02, 0.04, 0.06], 300)
    studies = [ff.compare([1] * 4, [1, 1, 0, 0], [1, 0, 1, 0], count=counts) for counts in draws]
    assert np.mean([study.winner == "B" for study in studies]) == approx(0.8, abs=0.06)
    pilot = ff.compare([1] * 4, [1, 1, 0, 0], [1, 0, 1, 0], count=[880, 20, 40, 60])
    assert ff.plan("accuracy", pilot=pilot).rows == approx(rows, rel=0.1)
    assert ff.plan("accuracy", expected=(0.9, 0.92)).rows > 2 * rows


@pytest.mark.parametrize("lang", ["en", "zh-TW"])
@pytest.mark.parametrize(
    ("goal", "options"),
    [
        ("recall >= 0.85", {"expected": 0.95, "prevalence": 0.1}),
        ("roc_auc", {"expected": 0.8, "width": 0.1, "prevalence": 0.3}),
        ("recall >= baseline - 0.02", {"expected": (0.9, 0.9)}),
        ("kappa >= 0.6", {"expected": 0.7, "prevalence": 0.3}),
        ("recall[*] >= 0.85", {"pilot": PILOT}),
    ],
)
def test_every_format_gives_the_size(goal, options, lang):
    study = ff.plan(goal, lang=lang, **options)
    size = str(study.rows or study.positives)
    assert all(size in text for text in (str(study), study.to_markdown(), study.to_html()))
    assert json.loads(study.to_json())["questions"] == study.results


def test_the_picture_marks_the_size():
    ax = ff.plan("recall >= 0.85", expected=0.95, power=0.95).plot()
    sizes, powers = ax.lines[0].get_data()
    assert min(power for size, power in zip(sizes, powers, strict=True) if size >= 102) >= 0.95
    ax.figure.clear()


@pytest.mark.parametrize(
    ("goal", "options", "says"),
    [
        ("recall >= 0.9", {}, "expected="),
        ("recall >= 0.9", {"expected": 0.9}, "no number of rows"),
        ("recall >= 0.9", {"expected": 0.8}, "no number of rows"),
        ("recall >= 0.9", {"expected": 95}, "between 0 and 1"),
        ("recall >= 90", {"expected": 0.95}, "percentage"),
        ("recall >= 0.9", {"expected": 0.95, "power": 80}, "power="),
        ("recall >= 0.9", {"expected": 0.95, "width": 0.1}, "width="),
        ("recall >= 0.9", {"expected": 0.9 + 1e-8}, "rows"),
        ("recall", {"expected": 0.9}, "width="),
        ("recall", {"expected": 1, "width": 0.1, "method": "wald"}, "Wald"),
        ("accuracy", {"expected": (0.9, 0.9)}, "equal"),
        ("accuracy", {"expected": (0.8, 0.9), "disagreement": 0.05}, "between 0.1 and 0.3"),
        ("mcc", {"expected": (0.8, 0.9)}, "pilot="),
        ("mcc >= 0.5", {"expected": 0.6}, "prevalence="),
        ("log_loss <= 0.5", {"expected": 0.4, "prevalence": 0.5}, "pilot="),
        ("precision >= 0.7", {"pilot": PILOT, "prevalence": 0.1}, "expected="),
        (0.9, {"expected": 0.95}, "requirement"),
    ],
)
def test_refusals_name_the_cause(goal, options, says):
    with pytest.raises(ff.InputError, match=says):
        ff.plan(goal, **options)


def test_a_trivial_plan_is_in_the_singular_and_within_the_range():
    text = " ".join(str(ff.plan("recall", expected=0.9, width=0.9)).split())
    assert "1 positive gives" in text and "1 positives" not in text and "1.8" not in text
    assert "Label 1 row." in str(ff.plan("accuracy", expected=0.9, width=0.95))
    with pytest.raises(ff.InputError, match="wider than 1"):
        ff.plan("recall", expected=0.9, width=5)
    assert ff.plan("accuracy", expected=(0.8, 0.9), width=1.2).rows > 0
