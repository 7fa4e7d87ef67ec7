"""Each finding, where it fires and where it must not."""

import numpy as np
import pytest

import fourfold as ff
from fourfold.analysis.matrix.findings import RANKED

random = np.random.default_rng(0)
TRUTH = random.integers(2, size=600)
SCORE = 1 / (1 + np.exp(-random.normal(4 * TRUTH - 2.0)))
THREE = np.eye(3)[np.arange(300) % 3] * 0.7 + 0.1 + random.normal(0, 1e-4, (300, 3))
TAGS = random.random((300, 3)) < 0.3


def of(table, **options):
    return ff.ConfusionMatrix(table, rows="truth", **options).report()


def rows(cells, **options):
    truth, pred = zip(*cells, strict=True)
    return ff.evaluate(truth, pred, count=list(cells.values()), **options)


def grouped(hits):
    return ff.evaluate(
        [0, 1, 1] * 2, [0, 1, 0] * 2, count=[200, 190, 10, 200, hits, 200 - hits], by=list("aaabbb")
    )


GOOD = {("yes", "yes"): 90, ("no", "no"): 90}
CASES = {
    "labelled_unevenly": (
        lambda: rows({(1, 1): 90, (0, 1): 10, (1, 0): 5, (0, 0): 45, (None, 0): 850}),
        lambda: rows({(1, 1): 90, (0, 1): 10, (1, 0): 5, (0, 0): 45, (None, 0): 50, (None, 1): 100}),
    ),
    "weighted_to_all_rows": (
        lambda: ff.curves([1, 0, 1, 0, None], [0.9, 0.9, 0.1, 0.1, 0.1], count=[90, 10, 5, 45, 850]),
        lambda: ff.curves([1, 0, None, None], [0.9, 0.1, 0.9, 0.1], count=[90, 45, 180, 90]),
    ),
    "labelled_rows_only": (
        lambda: ff.curves([1, 0, None], [0.9, 0.9, 0.1], count=[90, 10, 850]),
        lambda: ff.curves([1, 0, None], [0.9, 0.9, 0.9], count=[90, 10, 850]),
    ),
    "flipped_labels": (lambda: of([[5, 95], [90, 10]]), lambda: of([[0, 90], [0, 10]])),
    "shifted_labels": (
        lambda: rows({(i, i + 1): 30 for i in range(4)}),
        lambda: rows({(i, i): 30 for i in range(4)}),
    ),
    "renamed_labels": (
        lambda: of(np.eye(3, dtype=int)[[1, 2, 0]] * 40 + 1),
        lambda: ff.evaluate(*random.integers(30, size=(2, 300))),
    ),
    "look_alike_labels": (
        lambda: rows(GOOD | {("yes", "yes,"): 5}),
        lambda: rows({("C", "C"): 20, ("C++", "C++"): 20, ("C#", "C#"): 20}),
    ),
    "look_alike_tags": (
        lambda: ff.multilabel([{"Cat"}], [{"cat"}], match="exact"),
        lambda: ff.multilabel([{"cat"}], [{"car"}]),
    ),
    "scores_disagree": (
        lambda: ff.evaluate([1, 0] * 10, [0, 1] * 10, score=[0.9, 0.1] * 10),
        lambda: ff.evaluate([1, 0, 1] * 10, [1, 0, 0] * 10, score=[0.4, 0.1, 0.2] * 10),
    ),
    "maybe_missing": (lambda: rows(GOOD | {("yes", "NA"): 5}), lambda: rows(GOOD | {("yes", "nap"): 5})),
    "chance_level": (
        lambda: ff.evaluate(TRUTH, random.permutation(TRUTH)),
        lambda: of([[300, 200], [200, 300]]),
    ),
    "no_better_than_majority": (lambda: of([[85, 5], [6, 4]]), lambda: of([[89, 1], [1, 9]])),
    "not_clearly_better": (lambda: of([[87, 3], [5, 5]]), lambda: of([[8700, 300], [500, 500]])),
    "missing_predictions": (
        lambda: rows(GOOD | {("yes", None): 5}),
        lambda: rows(GOOD | {("yes", None): 5}, missing="drop"),
    ),
    "never_predicted": (lambda: of([[90, 0], [10, 0]]), lambda: of([[90, 0], [9, 1]])),
    "weak_minority": (lambda: of([[940, 10], [35, 15]]), lambda: of([[1684, 8], [29, 134]])),
    "weak_class": (
        lambda: of([[99, 1, 0], [1, 99, 0], [40, 40, 20]]),
        lambda: of([[99, 1, 0], [1, 99, 0], [15, 15, 70]]),
    ),
    "group_gap": (lambda: grouped(150), lambda: grouped(186)),
    "one_class": (lambda: ff.evaluate([1] * 20, [1] * 20), lambda: rows(GOOD)),
    "never_true": (
        lambda: rows(GOOD | {("yes", "maybe"): 5}),
        lambda: rows(GOOD, labels=["yes", "no", "maybe"]),
    ),
    "absent_class": (
        lambda: rows(GOOD, labels=["yes", "no", "maybe"]),
        lambda: rows(GOOD, labels=["yes", "no"]),
    ),
    "averages_differ": (lambda: rows(GOOD | {("yes", "maybe"): 5}), lambda: of([[90, 0], [10, 0]])),
    "few_rows": (lambda: of([[90, 0], [0, 4]]), lambda: of([[90, 0], [0, 40]])),
    "few_clusters": (
        lambda: ff.evaluate(TRUTH, TRUTH, cluster=np.arange(600) % 4),
        lambda: ff.evaluate(TRUTH, TRUTH, cluster=np.arange(600) % 40),
    ),
    "inverted_scores": (lambda: ff.curves(TRUTH, 1 - SCORE), lambda: ff.curves(TRUTH, SCORE)),
    "misbound_scores": (
        lambda: ff.curves(np.arange(300) % 3, THREE[:, [1, 2, 0]]),
        lambda: ff.curves(np.arange(300) % 3, THREE),
    ),
    "hard_labels": (lambda: ff.curves(TRUTH, SCORE > 0.5), lambda: ff.curves(TRUTH, SCORE.round(1))),
    "chance_scores": (lambda: ff.curves(TRUTH, np.full(600, 0.5)), lambda: ff.curves(TRUTH, SCORE)),
    "chance_labels": (lambda: ff.multilabel(TAGS, ~TAGS), lambda: ff.multilabel(TAGS, TAGS)),
    "poor_threshold": (
        lambda: ff.evaluate(TRUTH, score=SCORE * 0.55),
        lambda: ff.evaluate(TRUTH, score=SCORE * 0.55, threshold=0.5),
    ),
}


def test_every_finding_has_a_case():
    assert set(CASES) == set(RANKED) - {"misplaced_boxes", "void_class"}


@pytest.mark.filterwarnings("ignore:.* no true label")
@pytest.mark.parametrize("code", CASES)
def test_fires_only_where_it_should(code):
    sick, well = (make() for make in CASES[code])
    assert code in [finding.code for finding in sick.findings]
    assert code not in [finding.code for finding in well.findings]
    for lang in ("en", "zh-TW"):
        (message,) = [x["message"] for x in sick.to_dict(lang)["findings"] if x["code"] == code]
        assert "{" not in message and message.isascii() == (lang == "en")


@pytest.mark.parametrize("k", [2, 3, 10, 50])
def test_a_healthy_model_gets_none(k):
    random = np.random.default_rng(k)
    for _ in range(5):
        truth = random.integers(k, size=100 * k)
        assert (
            ff.evaluate(truth, np.where(random.random(100 * k) < 0.85, truth, np.roll(truth, 1))).findings
            == []
        )


def test_the_other_average_is_scikit_learns():
    from sklearn.metrics import f1_score

    sides = list("aabbcc"), list("aabzbb")
    (facts,) = [
        finding.facts for finding in ff.evaluate(*sides).findings if finding.code == "averages_differ"
    ]
    expected = [f1_score(*sides, average=average, zero_division=0) for average in ("macro", "micro")]
    assert [facts["theirs"], ff.evaluate(*sides).metric("micro_f1")] == pytest.approx(expected)
