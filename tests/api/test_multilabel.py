import warnings

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from pytest import approx
from sklearn import metrics as sk

import fourfold as ff

indicators = st.integers(1, 12).flatmap(lambda rows: arrays(bool, (2, rows, 3))).filter(lambda x: x[0].any())
NAMES = ["a", "b", "c"]
FORMS = [
    lambda x: x,
    lambda x: x.astype(int).tolist(),
    scipy.sparse.csr_array,
    scipy.sparse.coo_matrix,
    lambda x: pd.DataFrame(x, columns=NAMES)[["c", "a", "b"]],
    lambda x: [{name for name, has in zip(NAMES, row, strict=True) if has} for row in x],
    lambda x: [";".join(np.array(NAMES)[row]) for row in x],
]


@given(indicators, st.sampled_from(FORMS), st.sampled_from(FORMS))
def test_every_form_matches_scikit_learn(sides, first, second):
    truth, pred = sides
    found = ff.multilabel(first(truth), second(pred), labels=NAMES)
    assert [found[name].to_numpy().tolist() for name in NAMES] == sk.multilabel_confusion_matrix(
        truth, pred
    ).tolist()
    assert (found.exact_match, found.hamming_loss) == approx(
        (sk.accuracy_score(truth, pred), sk.hamming_loss(truth, pred))
    )
    with warnings.catch_warnings(action="ignore"):
        assert found.metric("micro_f1") == approx(sk.f1_score(truth, pred, average="micro"))
        assert found.metric("macro_f1") == approx(
            sk.f1_score(truth, pred, average="macro", labels=truth.any(0).nonzero()[0])
        )
        assert found.metric("samples_f1") == approx(
            sk.f1_score(truth, pred, average="samples", zero_division=1)
        )


@given(indicators)
def test_row_order_and_splits_change_nothing(sides):
    whole = ff.multilabel(*sides)
    parts = sum(ff.multilabel(*sides[:, at : at + 1]) for at in reversed(range(sides.shape[1])))
    for name in ("micro_f1", "exact_match", "hamming_loss"):
        low, high = whole.interval(name)
        assert (
            parts.interval(name) == (low, high) and 0 <= low <= whole.metric(name) <= high <= 1 and low < high
        )


def test_a_row_with_no_labels_predicted_so_is_right():
    found = ff.multilabel([set(), {"a"}], [set(), {"a"}])
    assert [
        found.metric(x) for x in ("exact_match", "samples_f1", "samples_precision", "samples_jaccard")
    ] == [1] * 4


def test_scores_with_a_threshold_for_each_label():
    truth, scores = pd.DataFrame({"a": [1, 0], "b": [1, 0]}), pd.DataFrame({"b": [0.3, 0.1], "a": [0.8, 0.6]})
    assert ff.multilabel(truth, score=scores, threshold={"a": 0.8, "b": 0.2}).exact_match == 1
    assert ff.multilabel(truth, score=scores).exact_match == 0


def test_a_missing_answer_is_right_in_no_figure():
    found = ff.multilabel(np.array([[0, 1], [0, 1]]), np.array([[np.nan, 1], [0, 1]]))
    assert (found.exact_match, found.hamming_loss, found[0].tn, found[0].fp) == (0.5, 0.25, 1, 0)


@pytest.mark.parametrize(
    ("truth", "pred", "message"),
    [
        (pd.DataFrame({"a": [1], "b": [0]}), pd.DataFrame({"a": [1], "c": [0]}), "matched by name"),
        (np.eye(2), np.eye(2) * 0.9, "score="),
        ([["a"], ["b"]], np.eye(2), "labels="),
        (scipy.sparse.eye(2, 3), scipy.sparse.eye(2), "3 columns"),
        ([{"a"}, {"b"}], [{"a"}, None], "empty set"),
    ],
)
def test_refusals(truth, pred, message):
    with pytest.raises(ff.InputError, match=message):
        ff.multilabel(truth, pred)


def test_lists_of_label_numbers_are_read_alike_on_both_sides():
    assert ff.multilabel([[0], [1], [1], [2]], [[0], [1], [1], [1]]).exact_match == 0.75


def test_labels_may_be_listed_by_name():
    assert ff.multilabel([{0}, {1}], [{0}, set()], names={0: "a", 1: "b"}, labels=["b", "a"]).labels == [1, 0]


@pytest.mark.parametrize("method", ["auto", "draws"])
@pytest.mark.parametrize("copies", [1, 5, 50])
@pytest.mark.parametrize(
    ("truth", "pred"),
    [
        (["ab", "a"], ["a", "ac"]),
        (["abcd"], ["abef"]),
        (["ab", "cd"], ["cd", "ef"]),
        (["a", "a"], ["a", "b"]),
    ],
)
def test_an_average_has_room_on_both_sides_where_every_row_errs_alike(truth, pred, copies, method):
    result = ff.multilabel(*([set(row) for row in side] * copies for side in (truth, pred)))
    for name in ("hamming_loss", "micro_f1", "micro_specificity", "samples_specificity", "macro_accuracy"):
        value, (low, high) = result.metric(name), result.interval(name, method=method)
        assert (value == 0 or low < value - 1e-3) and (value == 1 or high > value + 1e-3), name


def test_a_small_sample_allows_for_a_rare_row_that_is_wrong_on_many_labels():
    """One row in ten has 4 errors of 6, and the others 2. Most samples of five show only the usual kind."""
    random, covered = np.random.default_rng(0), []
    for _ in range(60):
        truth = random.random((5, 6)) < 0.4
        wrong = random.random((5, 6)).argsort(1) < np.where(random.random((5, 1)) < 0.1, 4, 2)
        low, high = ff.multilabel(truth, truth ^ wrong).interval("hamming_loss")
        covered.append(low <= 2.2 / 6 <= high)
    assert np.mean(covered) >= 0.95


def test_an_mcc_of_one_sided_labels_may_be_negative():
    assert ff.multilabel(np.ones((20, 2)), np.zeros((20, 2))).interval("macro_mcc")[0] < 0
