"""Odd and bad input, the interface itself, and life without scikit-learn."""

import inspect
import re
import subprocess
import sys
import warnings

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn import exceptions, metrics

import fourfold.sklearn as ours

Y, P, S = [0, 1, 1, 0], [0, 1, 0, 0], np.array([0.1, 0.8, 0.4, 0.4])
TEXT = ["a", "b", "b", "a"]
MARKS = np.array([[1, 0, 1], [0, 1, 1], [1, 1, 0], [0, 0, 0]])
ODD_LABELS = {
    "empty": [],
    "short": [0, 1],
    "none": None,
    "scalar": 1,
    "text": "abba",
    "range": range(4),
    "fractions": [0.5, 1, 1, 0],
    "nan": [np.nan, 1, 1, 0],
    "infinity": [np.inf, 1, 1, 0],
    "huge float": [1e30, 1, 1, 0],
    "huge integer": [10**30, 1, 1, 0],
    "uint64": np.array(Y, np.uint64),
    "big-endian": np.array(Y, ">i4"),
    "float16": np.array(Y, np.float16),
    "complex": [1j, 1, 1, 0],
    "None first": [None, 1, 1, 0],
    "None in numbers": [0, 1, None, 0],
    "None in text": ["a", "b", None, "a"],
    "NaN in a list of text": ["a", "b", np.nan, "a"],
    "NaN in pandas text": pd.Series(["a", "b", None, "a"]),
    "NaN first in pandas text": pd.Series([None, "b", "b", "a"]),
    "NA": pd.Series([0, 1, None, 0], dtype="Int64"),
    "NaN in categories": pd.Series([0, 1, None, 0], dtype="category"),
    "null": pl.Series([0, 1, None, 0]),
    "unused categories": pd.Series(pd.Categorical(Y, categories=[5, 1, 0], ordered=True)),
    "reordered index": pd.Series(Y, index=[3, 2, 1, 0]),
    "numbers as objects": np.array(Y, object),
    "numbers and text": [0, "b", "b", 0],
    "spaces": ["a", "a ", "", "A"],
    "bytes": [b"a", b"b", b"b", b"a"],
    "column": np.array(Y)[:, None],
    "one-column frame": pd.DataFrame({"y": Y}),
    "masked": np.ma.array(Y, mask=[0, 0, 1, 0]),
    "ragged": [[0], [0, 1], [1], []],
    "three axes": np.zeros((4, 2, 2), int),
    "no columns": np.zeros((4, 0), int),
    "marks": MARKS,
    "several outputs": MARKS * [1, 2, 3],
    "probabilities": MARKS / 2,
    "sparse": sparse.csr_array(MARKS),
    "sparse counts": sparse.csr_array(MARKS * [1, 2, 3]),
    "sparse column": sparse.csr_array(MARKS[:, :1]),
}
ODD_NUMBERS = {
    "empty": [],
    "short": [0.5, 0.5],
    "scalar": 0.5,
    "nan": [0.1, np.nan, 0.5, 0.5],
    "infinity": [0.1, np.inf, 0.5, 0.5],
    "zeros": [0, 0, 0, 0],
    "cancelling": [1, -1, 2, -2],
    "negative": [-1.0, -2.0, -1.0, -3.0],
    "large": [1, 50, 3, 3],
    "column": S[:, None],
    "two columns": np.c_[1 - S, S],
    "three axes": np.ones((4, 1, 1)),
    "float32": S.astype(np.float32),
    "uint8": np.array([0, 1, 1, 1], np.uint8),
    "nullable": pd.Series(S, dtype="Float64"),
    "sparse": sparse.csr_array(S[:, None]),
}


@pytest.mark.parametrize("name", ours.__all__)
def test_signatures_are_scikit_learns(name):
    def shape(module):
        found = inspect.signature(getattr(module, name)).parameters.values()
        return [(parameter.name, parameter.kind, repr(parameter.default)) for parameter in found]

    assert shape(ours) == shape(metrics)


@pytest.mark.parametrize("odd", ODD_LABELS)
@pytest.mark.parametrize("name", ["confusion_matrix", "accuracy_score", "classification_report"])
def test_odd_labels(assert_same, name, odd):
    assert_same(name, ODD_LABELS[odd], ODD_LABELS[odd])
    assert_same(name, Y, ODD_LABELS[odd])


@pytest.mark.parametrize("odd", ODD_NUMBERS)
@pytest.mark.parametrize(
    "name",
    ["confusion_matrix", "accuracy_score", "zero_one_loss", "hamming_loss", "f1_score", "matthews_corrcoef"],
)
def test_odd_weights(assert_same, name, odd):
    assert_same(name, Y, P, sample_weight=ODD_NUMBERS[odd], tolerance=1e-6)


@pytest.mark.parametrize("odd", ODD_NUMBERS)
@pytest.mark.parametrize(
    "name", ["roc_auc_score", "roc_curve", "precision_recall_curve", "log_loss", "brier_score_loss"]
)
def test_odd_scores_and_their_weights(assert_same, name, odd):
    assert_same(name, Y, ODD_NUMBERS[odd], tolerance=1e-6)
    assert_same(name, Y, S, sample_weight=ODD_NUMBERS[odd], tolerance=1e-6)


@pytest.mark.parametrize(
    ("name", "arguments", "options"),
    [
        ("confusion_matrix", (Y, P), {"normalize": True}),
        ("confusion_matrix", (Y, P), {"labels": []}),
        ("confusion_matrix", (Y, P), {"labels": [7]}),
        ("confusion_matrix", (Y, P), {"labels": [1, 0, 1]}),
        ("confusion_matrix", (Y, P), {"labels": "01"}),
        ("confusion_matrix", (Y, P), {"labels": range(3)}),
        ("confusion_matrix", (TEXT, TEXT), {"labels": pd.Series(TEXT).unique()}),
        ("confusion_matrix", (Y, P), {"sample_weight": [1, 1, -1, 2], "normalize": "true"}),
        ("confusion_matrix", (Y, P), {"sample_weight": [2**60 + 1, 1, 1, 2]}),
        ("accuracy_score", (Y, P), {"normalize": 1}),
        ("accuracy_score", (Y, TEXT), {}),
        ("accuracy_score", (MARKS, MARKS[:, :2]), {}),
        ("balanced_accuracy_score", ([1, 1], [1, 1]), {"adjusted": True}),
        ("f1_score", (Y, P), {"average": "mean"}),
        ("f1_score", (Y, P), {"zero_division": 0.5}),
        ("f1_score", (Y, P), {"zero_division": "nan"}),
        ("f1_score", (Y, P), {"pos_label": [1]}),
        ("f1_score", (Y, P), {"pos_label": None}),
        ("f1_score", (Y, P), {"labels": [], "average": "macro"}),
        ("f1_score", (Y, P), {"labels": ["0", "1"], "average": None}),
        ("f1_score", (TEXT, TEXT), {}),
        ("f1_score", (["a", "a"], ["a", "a"]), {}),
        ("f1_score", (MARKS, MARKS), {"labels": [3], "average": None}),
        ("f1_score", (MARKS, MARKS), {"labels": [-1], "average": None}),
        ("fbeta_score", (Y, P), {"beta": -1}),
        ("jaccard_score", (Y, P), {"zero_division": np.nan}),
        ("multilabel_confusion_matrix", ([0, 1], [1, 0]), {}),
        ("classification_report", ([0, 1], [1, 0]), {}),
        ("classification_report", (Y, [0.0, 1.0, 2.0, 0.0]), {}),
        ("classification_report", (Y, [0.0, 1.0, 1.0, 0.0]), {}),
        ("classification_report", ([True, False], [1, 1]), {}),
        ("classification_report", (MARKS * 2 - 1, MARKS), {}),
        ("classification_report", (Y, P), {"digits": -1}),
        ("classification_report", (Y, P), {"digits": 2.0}),
        ("classification_report", (Y, P), {"target_names": ["a"]}),
        ("classification_report", (Y, P), {"target_names": ["a"], "labels": [1, 0]}),
        ("classification_report", (Y, P), {"target_names": [3, 4]}),
        ("classification_report", (Y, P), {"target_names": np.array(["良性", "{0}"])}),
        ("classification_report", (Y, P), {"target_names": {"a": 0, "b": 1}.keys()}),
        ("classification_report", (Y, P), {"target_names": [3, 4], "output_dict": True}),
        ("classification_report", (Y, P), {"sample_weight": [1e-7, 3e17, 0.1, 0.2]}),
        ("cohen_kappa_score", ([1, 1], [1, 1]), {"replace_undefined_by": 0}),
        ("cohen_kappa_score", ([1, 1], [2, 2]), {"labels": [1, 3]}),
        ("cohen_kappa_score", (Y, P), {"replace_undefined_by": 2}),
        ("class_likelihood_ratios", (Y, P), {"replace_undefined_by": {"LR+": 0.5, "LR-": 0}}),
        ("class_likelihood_ratios", (Y, P), {"replace_undefined_by": {"LR+": 2}}),
        ("class_likelihood_ratios", ([0, 0], [0, 1]), {"replace_undefined_by": 1.0}),
        ("roc_auc_score", (Y, S), {"max_fpr": 0}),
        ("roc_auc_score", (Y, S), {"sample_weight": [0, 1, 1, 0]}),
        ("roc_auc_score", (MARKS * 0, MARKS / 2), {"average": "weighted"}),
        ("roc_auc_score", (MARKS * 2 - 1, MARKS / 2), {}),
        ("roc_auc_score", (MARKS + 1, MARKS / 2), {}),
        ("roc_auc_score", ([0, 1, 2, 0], MARKS / 2), {"multi_class": "ovr"}),
        ("average_precision_score", ([0, 0, 0, 0], S), {}),
        ("average_precision_score", (Y, S), {"pos_label": None}),
        ("log_loss", (Y,), {"y_pred": S}),
        ("log_loss", (Y, S), {"y_pred": S}),
        ("log_loss", (Y, [1, 0, 1, 0]), {}),
        ("log_loss", (Y, np.float32([1, 0, 1, 0])), {"tolerance": 1e-6}),
        ("log_loss", (Y, np.c_[S, S]), {}),
        ("log_loss", (Y, S), {"labels": [1, 0]}),
        ("log_loss", (np.eye(2, dtype=int)[Y], S), {}),
        ("brier_score_loss", (Y, S), {"scale_by_half": "yes"}),
        ("brier_score_loss", (TEXT, S), {}),
        ("top_k_accuracy_score", (Y, S * 4 - 1), {"k": 1}),
        ("top_k_accuracy_score", (Y, S), {"k": 0}),
        ("top_k_accuracy_score", (Y, S), {"k": 1, "sample_weight": [0, 0, 0, 0]}),
    ],
)
def test_odd_options(assert_same, name, arguments, options):
    assert_same(name, *arguments, **options)


@pytest.mark.parametrize("odd", [np.array(1), {0, 1, 2, 3}, dict(enumerate(Y)), np.array(Y, "M8[D]")])
def test_what_is_no_column_of_labels(assert_same, odd):
    assert_same("accuracy_score", odd, odd)


def test_large_ids_stay_exact_beside_unsigned_ones():
    ids = np.array([2**62, 2**62 + 1, 5])
    assert ours.confusion_matrix(ids[[0, 0, 2]], ids.astype(np.uint64)).tolist() == [
        [1, 0, 0],
        [0, 1, 1],
        [0] * 3,
    ]


def test_arguments_are_left_as_they_were():
    marks = sparse.csr_array(([1, 0, 1], [1, 0, 0], [0, 2, 3]))
    scores, weights = S.copy(), S.copy()
    assert ours.f1_score(marks, marks.toarray(), average="micro") == 1  # a stored zero is no mark
    for name in ("roc_auc_score", "precision_recall_curve", "log_loss", "brier_score_loss"):
        getattr(ours, name)(Y, scores, sample_weight=weights)
    assert marks.data.tolist() == [1, 0, 1] and (scores == S).all() and (weights == S).all()


def test_tensors_that_need_grad():
    torch = pytest.importorskip("torch")
    scores = torch.tensor(S, requires_grad=True).bfloat16()
    assert ours.roc_auc_score(torch.tensor(Y), scores) == metrics.roc_auc_score(Y, S)
    assert ours.f1_score(torch.tensor(Y), scores > 0.5) == metrics.f1_score(Y, P)


def test_scikit_learns_filters_apply_and_warnings_point_at_the_caller():
    assert ours.UndefinedMetricWarning is exceptions.UndefinedMetricWarning
    with warnings.catch_warnings(action="error"):
        warnings.filterwarnings("ignore", "Precision is ill-defined", exceptions.UndefinedMetricWarning)
        assert ours.precision_score([0, 1], [0, 0]) == 0
    with pytest.warns(exceptions.UndefinedMetricWarning, match=re.escape("zero_division=")) as caught:
        ours.recall_score([0, 0], [0, 1])
    assert caught[0].filename == __file__


def test_the_functions_serve_as_scorers():
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import cross_val_score

    random = np.random.default_rng(0)
    x, y = random.normal(size=(60, 2)), random.integers(2, size=60)
    for name, method in (("f1_score", "predict"), ("roc_auc_score", "predict_proba")):
        scorers = (
            metrics.make_scorer(getattr(home, name), response_method=method) for home in (ours, metrics)
        )
        np.testing.assert_allclose(*(cross_val_score(LogisticRegression(), x, y, scoring=s) for s in scorers))


WITHOUT = """
import sys, warnings
sys.modules.update(sklearn=None, pandas=None, scipy=None, pyarrow=None)
import fourfold.sklearn as ours
for name in ours.__all__:
    options = {"beta": 2} if name == "fbeta_score" else {"k": 1} if "top_k" in name else {}
    getattr(ours, name)([0, 1, 1, 0], [0, 1, 0, 1], **options)
with warnings.catch_warnings(record=True) as caught:
    ours.precision_score([0, 1], [0, 0])
assert caught[0].category is ours.UndefinedMetricWarning and issubclass(caught[0].category, UserWarning)
try:
    ours.f1_score([0], [0], average="mean")
except ValueError as error:
    assert isinstance(error, TypeError)
    print(ours.classification_report(["a", "b", "b"], ["a", "b", "a"]), end="")
"""


def test_it_works_where_scikit_learn_cannot_be_imported():
    done = subprocess.run([sys.executable, "-c", WITHOUT], capture_output=True, text=True)
    assert done.stdout == metrics.classification_report(["a", "b", "b"], ["a", "b", "a"]), done.stderr
