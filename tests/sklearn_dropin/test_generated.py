"""The drop-in against scikit-learn on generated labels, scores, containers and options."""

import inspect

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

import fourfold.sklearn as ours

PARAMETERS = {name: inspect.signature(getattr(ours, name)).parameters for name in ours.__all__}
OF_SCORES = [name for name, found in PARAMETERS.items() if "y_score" in found or "y_proba" in found]
OF_LABELS = [name for name in PARAMETERS if name not in OF_SCORES]

CLASSES = [
    [0, 1, 2, 3],
    [1, -1, 0, 7],
    [2, 1, 70_000, 10**12],
    [0.0, 1.0, 2.0, 5.0],
    [False, True],
    ["ham", "spam", "Égg", "accuracy"],
]
COLUMNS = [
    list,
    tuple,
    np.array,
    pd.Series,
    pl.Series,
    lambda values: pd.Series(values, dtype="category"),
    lambda values: pd.Series(values).convert_dtypes(),
    lambda values: np.array(values, object if isinstance(values[0], str) else None),
]
DENSE = [
    np.array,
    lambda marks: marks * 1.0,
    lambda marks: (marks * 1).tolist(),
    lambda marks: pd.DataFrame(marks * 1),
]
SPARSE = [
    sparse.csr_matrix,
    lambda marks: sparse.csc_array(marks * 1),
    lambda marks: sparse.coo_array(marks * 1.0),
]
OPTIONS = {
    "average": ["micro", "macro", "weighted", "samples", "binary", None],
    "zero_division": [0, 1.0, np.nan],
    "beta": [0, 0.5, 2, np.inf],
    "normalize": [False],
    "samplewise": [True],
    "adjusted": [True],
    "weights": ["linear", "quadratic"],
    "replace_undefined_by": [1.0, {"LR+": np.inf, "LR-": 0.0}],
    "digits": [0, 4, 13],
    "output_dict": [True],
    "warn_for": [("recall",), []],
    "max_fpr": [0.1, 0.5, 1],
    "multi_class": ["ovr", "ovo"],
    "drop_intermediate": [True, False],
    "k": [1, 3],
    "scale_by_half": [True, False],
}
seeds = st.integers(0, 2**32)
cases = settings(max_examples=50)


class Case:
    """One random call. A seed gives more varied calls in 50 examples than strategies that shrink well."""

    def __init__(self, seed, name, several=False):
        self.random, self.name = np.random.default_rng(seed), name
        self.rows = self.pick([2, 3, 6, 25, 60])
        self.pool = CLASSES[0] if several else self.pick(CLASSES)
        self.classes = self.pool[: self.pick([2, 3, 4] if several else [1, 2, 2, 2, 3, 4])]

    def pick(self, choices):
        return choices[self.random.integers(len(choices))]

    def column(self, classes):
        return self.pick(COLUMNS)([self.pick(classes) for _ in range(self.rows)])

    def marks(self, forms):
        marks = self.random.random((self.rows, len(self.classes))) < self.pick([0.2, 0.6])
        marks[0, 0] = True
        return self.pick(forms)(marks)

    def scores(self, matrix):
        scores = self.random.random((self.rows, len(self.classes)) if matrix else self.rows)
        scores = scores.round(self.pick([1, 1, 12]))
        return (scores + 0.01) / (scores + 0.01).sum(1, keepdims=True) if matrix else scores

    def options(self, negative=True):
        random, rows, pool = self.random, self.rows, self.pool
        weights = [random.random(rows), np.append(1, random.integers(3, size=rows - 1))]
        weights += [random.choice([0.1, 0.2, 0.3], rows).tolist(), *[random.normal(1, 1, rows)] * negative]
        choices = OPTIONS | {
            "sample_weight": weights,
            "labels": [self.classes, sorted(self.classes), sorted(pool), pool[::-1], pool[1:2]],
            "pos_label": [*pool[:2], pool[-1]],
            "target_names": [[f"class {'x' * 5 * at}" for at in range(len(self.classes))]],
        }
        if self.name == "confusion_matrix":
            choices["normalize"] = ["true", "pred", "all"]
        usual = {"average": 0.8, "multi_class": 0.9, "beta": 1, "labels": 0.3, "pos_label": 0.3}
        chosen = [
            key for key in PARAMETERS[self.name] if key in choices and random.random() < usual.get(key, 0.5)
        ]
        return {key: self.pick(choices[key]) for key in chosen}


@pytest.mark.parametrize("name", OF_LABELS)
@cases
@given(seed=seeds)
def test_one_label_a_row(assert_same, name, seed):
    case = Case(seed, name)
    predicted = case.pick([case.classes, case.classes, case.pool])
    assert_same(name, case.column(case.classes), case.column(predicted), **case.options())


@pytest.mark.parametrize("name", OF_LABELS)
@settings(max_examples=25)
@given(seed=seeds)
def test_several_labels_a_row(assert_same, name, seed):
    case = Case(seed, name, several=True)
    assert_same(name, case.marks(DENSE + SPARSE), case.marks(DENSE + SPARSE), **case.options())


@pytest.mark.parametrize("name", OF_SCORES)
@settings(max_examples=100)
@given(seed=seeds)
def test_scores(assert_same, name, seed):
    case = Case(seed, name)
    matrix = case.random.random() < (0.9 if len(case.classes) > 2 and "curve" not in name else 0.1)
    options = case.options()
    if "max_fpr" in options:  # a curve that negative weights bend back has no one partial area
        options["sample_weight"] = case.options(negative=False).get("sample_weight")
    assert_same(name, case.column(case.classes), case.scores(matrix), **options)


@pytest.mark.parametrize("name", ["roc_auc_score", "average_precision_score", "log_loss", "brier_score_loss"])
@cases
@given(seed=seeds)
def test_scores_of_several_labels(assert_same, name, seed):
    case = Case(seed, name, several=True)
    case.rows = min(case.rows, 12)
    options = {key: value for key, value in case.options(negative=False).items() if key != "labels"}
    assert_same(name, case.marks(DENSE[:2]), case.scores(matrix=True), **options)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("kind", ["two", "ten", "late class", "many", "ids", "text", "float32", "uint8"])
def test_columns_long_enough_for_the_fast_paths(assert_same, kind, weighted):
    random, rows = np.random.default_rng(5), 70_000
    k = {"two": 2, "many": 21_841}.get(kind, 10)
    truth = random.integers(k, size=rows)
    pred = np.where(random.random(rows) < 0.7, truth, random.integers(k, size=rows))
    if kind == "late class":
        truth[-1], pred[-2] = 11, -3
    spelt = {"ids": random.integers(2**62, size=k), "text": np.array([f"c{at}" for at in range(k)])}
    if kind in spelt:
        truth, pred = spelt[kind][truth], spelt[kind][pred]
    elif kind in ("float32", "uint8"):
        truth, pred = (truth * 25).astype(kind), (pred * 25).astype(kind)
    weights = random.random(rows) if weighted else None
    for name in ("classification_report", "accuracy_score", *["confusion_matrix"] * (k < 100)):
        assert_same(name, truth, pred, sample_weight=weights)


@pytest.mark.parametrize("name", [name for name in OF_SCORES if name != "top_k_accuracy_score"])
@pytest.mark.parametrize("weighted", [False, True])
def test_many_tied_scores(assert_same, name, weighted):
    random, rows = np.random.default_rng(6), 40_000
    truth, scores = random.integers(2, size=rows), random.random(rows).round(5)
    assert_same(name, truth, scores, sample_weight=random.choice([0.1, 0.2, 0.7], rows) if weighted else None)
