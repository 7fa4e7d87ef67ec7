from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.stats.proportion import proportion_confint

import fourfold as ff


def found(hits, misses, alarms=10, clear=990):
    return ff.ConfusionMatrix(
        [[clear, alarms], [misses, hits]], rows="truth", labels=["ham", "spam"], positive="spam"
    )


@given(st.integers(1, 200), st.integers(0, 30), st.sampled_from([0.5, 0.8, 0.95]))
def test_status_follows_the_exact_one_sided_bounds(hits, misses, target):
    low, high = proportion_confint(hits, hits + misses, 0.1, "beta")
    expected = "pass" if low >= target else "fail" if high < target else "inconclusive"
    assert ff.check(found(hits, misses), f"recall[spam] >= {target}").status == expected
    assert ff.check(found(hits, misses), f"fnr <= {1 - target}").status == expected


def test_fifty_nine_positives_show_a_recall_of_95_percent():
    assert ff.check(found(59, 0), "recall >= 95%")
    result = ff.check(found(34, 0, 0, 66), "recall >= 0.95")
    assert not result and (result.results[0]["needed"], result.more_rows) == (59, 74)
    assert ff.check(found(58, 0), "recall >= 0.95").status == "inconclusive"
    assert ff.check(found(19, 1), "recall >= 0.95", point=True).status == "pass"


def test_the_rows_asked_for_do_settle_it():
    result = ff.check(found(80, 20), "mcc >= 0.8")
    times = 2 + result.more_rows // 1100
    assert result.status == "inconclusive" and ff.check(sum([found(80, 20)] * times), "mcc >= 0.8")


def test_the_worst_requirement_decides():
    result = ff.check(found(36, 1), "accuracy > 0.9 and recall >= 0.95, precision >= 0.99")
    assert [row["status"] for row in result.results] == [
        "pass",
        "inconclusive",
        "fail",
    ] and result.status == "fail"


@pytest.mark.parametrize("point", [False, True])
@pytest.mark.parametrize("rule", ["precision >= 0", "fdr <= 1", "recall[*] >= 0.5", "macro_f1 >= 0.5"])
def test_undefined_never_passes(rule, point):
    assert ff.check(ff.confusion_matrix([0] * 100, [0] * 100), rule, point=point).status == "inconclusive"


@pytest.mark.parametrize(
    "rule",
    ["recall", "recall = 0.9", "recal >= 0.9", "recall >= 95", "recall[eggs] >= 0.9", "", "f1 >= baseline"],
)
def test_bad_requirements_are_refused(rule):
    with pytest.raises(ff.InputError):
        ff.check(found(9, 1), rule)


def test_labels_may_hold_the_signs_of_a_requirement():
    matrix = ff.confusion_matrix([">50K, net", "<=50K"] * 99, [">50K, net", "<=50K"] * 99)
    assert ff.check(matrix, "recall[>50K, net] >= 0.9, recall[<=50K] >= 0.9")


def test_baseline(tmp_path):
    found(900, 100).save(path := tmp_path / "before.json")
    statuses = [ff.check(found(hits, 1000 - hits), baseline=path).status for hits in (800, 895, 900, 970)]
    assert statuses == ["fail", "inconclusive", "pass", "pass"]
    assert ff.check(found(895, 105), baseline=path, margin=0.03)
    assert ff.check(found(895, 105), "recall >= baseline - 0.04", baseline=path)
    assert [note["code"] for note in ff.check(found(90, 10), baseline=path).to_dict()["notes"]] == [
        "other_class_counts"
    ]


def test_scores_and_multilabel_results_can_be_checked():
    truth = np.arange(400) % 2
    curves = ff.curves(truth, np.random.default_rng(0).normal(2 * truth))
    assert [ff.check(curves, f"roc_auc >= {x}").status for x in (0.8, 0.99)] == ["pass", "fail"]
    tags = np.eye(2, dtype=int)[truth]
    assert ff.check(ff.multilabel(tags, tags), "micro_f1 >= 0.9", "recall[*] >= 0.9", "exact_match >= 0.9")


def test_junit_is_valid_and_inconclusive_is_not_green():
    matrix = ff.confusion_matrix(["<a>&\x1b"] * 20 + ["b"] * 200, ["<a>&\x1b"] * 20 + ["b"] * 200)
    root = ElementTree.fromstring(ff.check(matrix, "recall[*] >= 0.95").to_junit())
    cases = {case.get("name"): case.find("failure") for case in root.iter("testcase")}
    assert (
        cases["recall[b] >= 0.95"] is None
        and cases["recall[<a>&\\x1b] >= 0.95"].get("type") == "inconclusive"
    )


def test_one_rule_against_the_baseline_leaves_the_others_in_force():
    before, now = found(9900, 100, 1000, 9000), found(8000, 2000, 100, 9900)
    assert ff.check(now, "recall >= 0.7", "precision >= baseline - 0.01", baseline=before).status == "fail"
