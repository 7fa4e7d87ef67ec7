"""Reports name what was counted, and say why an interval is missing."""

import numpy as np
import pytest

import fourfold as ff
from fourfold.render.locale import short_number


def flat(result, lang=None):
    return result.to_text(lang, width=10_000)


def test_a_missing_interval_has_its_reason():
    report = ff.evaluate([0, 1, 1, 0], [0, 1, 0, 0], score=[0.1, 0.9, 0.4, 0.5], cluster=[1] * 4)
    assert flat(report).count("all the rows are in one cluster") == 2
    with pytest.warns(UserWarning, match="one cluster"):
        assert np.isnan(report.curves.interval("roc_auc")).all()


def test_a_method_that_does_not_fit_is_refused():
    with pytest.raises(ff.InputError, match="no koopman interval"):
        ff.curves([0, 1, 1, 0], [0.1, 0.9, 0.4, 0.5]).interval("roc_auc", method="koopman")
    with pytest.raises(ff.InputError, match="no delong interval"):
        ff.multilabel([{"a"}, {"b"}], [{"a"}, {"a"}]).interval("exact_match", method="delong")


def test_an_infinite_ratio_and_its_limit():
    text = flat(ff.ConfusionMatrix(tp=9, fn=1, fp=0, tn=10).report(metrics="lr_plus"))
    assert next(line for line in text.splitlines() if line.startswith("LR+")).count("∞") == 2


def test_pixels_are_not_called_rows():
    truth = np.array([[[0, 1], [255, 1]]] * 2)
    report = ff.masks(truth, np.ones_like(truth), ignore=255)
    assert "2 ignored pixels" in flat(report) and "筆" not in flat(report, "zh-TW")


def test_entities_are_explained_with_no_true_negatives():
    text = flat(ff.entities([["B-A", "O"]], [["B-A", "B-B"]]).explain())
    assert "micro precision = TP / (TP + FP) = 1 / (1 + 1)" in text and "specificity" not in text
    assert "undefined" in flat(ff.entities([["O"]], [["B-A"]]).explain())


@pytest.mark.parametrize(
    ("value", "text"),
    [(0.3, "0.3"), (2e-12, "2e-12"), (0.5295994965822136, "≈ 0.5296"), (0.9999999999997, "1 - 3e-13")],
)
def test_thresholds_are_short(value, text):
    assert short_number(value) == text


def matched(kind, items, **options):
    """A report of this many like sentences or images."""
    box = {"boxes": [[0, 0, 9, 9], [20, 20, 40, 40]], "labels": ["a", "b"]}
    truth, pred = {
        "entities": (["B-X", "O", "B-Y"], ["B-X", "O", "O"]),
        "boxes": (box, box | {"labels": ["a", "a"]}),
        "masks": (np.array([[0, 1], [2, 2]]), np.array([[0, 1], [1, 2]])),
    }[kind]
    return getattr(ff, kind)([truth] * items, [pred] * items, **options)


@pytest.mark.parametrize(
    ("kind", "title", "item", "chinese"),
    [
        ("entities", "Entity recognition report", "sentences", "實體辨識報告"),
        ("boxes", "Object detection report", "images", "物件偵測報告"),
        ("masks", "Segmentation report", "images", "影像分割報告"),
    ],
)
def test_matched_reports_speak_of_clusters_only_where_the_user_named_them(
    kind, title, item, chinese, tmp_path
):
    for report in (matched(kind, 1), matched(kind, 3)):
        assert flat(report).startswith(title) and f"<title>{title}" in report.to_html()
        assert f"Too few {item}" in flat(report) and "cluster" not in flat(report)
        assert flat(report, "zh-TW").startswith(chinese) and "群集" not in flat(report, "zh-TW")
    matched(kind, 3, cluster=[1, 1, 2]).save(tmp_path / "report.json")
    assert "Intervals allow for 2 clusters" in flat(ff.load(tmp_path / "report.json"))


def test_a_plan_from_matched_rows_counts_what_they_are():
    study = ff.plan("micro_f1 >= 0.5", pilot=matched("entities", 20))
    assert (
        "Label whole sentences" in flat(study)
        and "entities give" in flat(study)
        and " rows" not in flat(study)
    )


def test_no_sentence_holds_a_dash_for_a_figure():
    blank, three = np.zeros((2, 2), int), np.array([[0, 1], [2, 2]])
    for result, expected in (
        (ff.masks([blank] * 3, [blank] * 3), "leaves its IoU and Dice undefined"),
        (ff.masks([three], [three]), "mean IoU is 1.0000 and mean Dice is 1.0000"),
        (ff.agreement([1] * 10, [1] * 10, [0] * 10), "alpha would be undefined"),
    ):
        assert expected in flat(result)


def test_the_average_of_a_lone_type_of_entity_is_judged():
    truth = [["B-X", "O"]] * 60
    report = ff.entities(truth, truth[:58] + [["O", "B-X"]] * 2)
    assert ff.check(report, "micro_f1 >= 0.7").status == "pass"
