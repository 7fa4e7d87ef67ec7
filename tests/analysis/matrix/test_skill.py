"""Findings that do not depend on how rare a class is."""

import numpy as np
import pytest

import fourfold as ff

POOR = {"chance_level", "no_better_than_majority", "not_clearly_better"}


def codes(report):
    return {finding.code for finding in report.findings}


@pytest.mark.parametrize(
    "table", [[[989901, 9999], [10, 90]], [[1820, 180], [10, 20]], [[7000, 3000], [30, 70]]]
)
@pytest.mark.parametrize("prevalence", [None, 0.5, 0.0001])
def test_a_useful_screening_test_is_never_called_poor(table, prevalence):
    report = ff.ConfusionMatrix(table, rows="truth").report().report(prevalence=prevalence)
    assert not codes(report) & POOR and "no better" not in report.verdict


@pytest.mark.parametrize("prevalence", [None, 0.3, 0.01])
@pytest.mark.parametrize(
    "table", [[[87, 3], [5, 5]], [[85, 5], [6, 4]], [[60, 40], [45, 55]], [[900, 5], [20, 75]]]
)
def test_the_verdict_and_the_findings_agree(table, prevalence):
    report = ff.ConfusionMatrix(table, rows="truth").report().report(prevalence=prevalence)
    assert ("no better than" in report.verdict) == ("no_better_than_majority" in codes(report))
    assert ("not clearly better" in report.verdict) == ("not_clearly_better" in codes(report))


@pytest.mark.parametrize(
    ("lang", "subject", "credit"),
    [("en", "Accuracy is no", "better than guessing"), ("zh-TW", "準確率不", "勝過亂猜")],
)
@pytest.mark.parametrize(
    ("table", "skilled"),
    [([[9801, 99], [70, 30]], True), ([[9801, 99], [99, 1]], False), ([[90, 0], [10, 0]], False)],
)
def test_low_accuracy_is_not_called_a_lack_of_skill(table, skilled, lang, subject, credit):
    report = ff.ConfusionMatrix(table, rows="truth", lang=lang).report()
    (finding,) = (x for x in report.findings if x.code == "no_better_than_majority")
    assert finding.message.startswith(subject)
    assert (
        finding.facts["beats_guessing"]
        == (credit in finding.message)
        == (credit in report.verdict)
        == skilled
    )


def test_guessing_is_found_at_any_prevalence():
    assert "chance_level" in codes(ff.ConfusionMatrix([[90000, 10000], [89, 11]], rows="truth").report())


def test_a_group_finding_names_a_weak_group():
    hits = [300, 240, 246, 250, 250, 248, 252, 250, 249, 251, 250, 247]
    counts = [n for right in hits for n in (right, 300 - right)]
    report = ff.evaluate([1, 1] * 12, [1, 0] * 12, count=counts, by=np.repeat(range(12), 2))
    (finding,) = (x for x in report.findings if x.code == "group_gap")
    assert finding.facts["group"] == [1] and "strongest group" in finding.message


def test_copies_within_a_cluster_do_not_make_a_class_large():
    truth = [0] * 100 + [1] * 100
    assert "few_rows" in codes(ff.evaluate(truth, truth, cluster=[*range(100), *[100] * 50, *[101] * 50]))


def test_a_word_for_missing_among_numeric_labels_is_asked_about(tmp_path):
    (path := tmp_path / "from_r.csv").write_text("truth,pred\n0,0\n1,1\nNA,1\n")
    with pytest.raises(ff.InputError, match=r"aliases=.'NA': None"):
        ff.evaluate(data=path)
    assert ff.evaluate(data=path, ignore="NA").accuracy == 1
