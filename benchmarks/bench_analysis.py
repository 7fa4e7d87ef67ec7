"""Reports, groups, scores, comparisons, multilabel and the page."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pycm
import rapidstats
import scipy.sparse
import sklearn.metrics
from fairlearn.metrics import MetricFrame
from statsmodels.stats.contingency_tables import mcnemar
from timing import best, labels, race

import fourfold as ff
import fourfold.sklearn as dropin

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"


def accuracy_in_full(truth: Any, pred: Any, **options: Any) -> float:
    """Works out every figure, interval and finding of the report, and prints it."""
    report = ff.evaluate(truth, pred, **options)
    str(report)
    return report.accuracy


def imagenet() -> tuple[str, Any, Any]:
    if not SHARED.is_dir():
        return "1,000 simulated classes", *labels(50_000, 1000)
    import pyarrow.parquet

    table = pyarrow.parquet.read_table(SHARED / "imagenet_val.parquet")
    return "ImageNet", *(table[name].to_numpy().astype(int) for name in ("label", "pred"))


def scored(rows: int) -> tuple[Any, Any]:
    random = np.random.default_rng(3)
    truth = random.integers(2, size=rows)
    return truth, 1 / (1 + np.exp(-random.normal(2 * truth - 1.0)))


def targets() -> Iterator[dict[str, Any]]:
    truth, pred = labels(100_000, 2)

    def bootstrap() -> float:
        return rapidstats.Bootstrap(1000, seed=0).confusion_matrix(truth, pred).acc[1]

    name = "rapidstats, 1,000 draws"
    yield from race(
        "Report with intervals, 100,000 rows",
        lambda: accuracy_in_full(truth, pred),
        {name: bootstrap},
        {name: 20},
    )

    group = np.random.default_rng(4).integers(20, size=len(truth))
    metrics = {
        name: getattr(sklearn.metrics, f"{name}_score") for name in ("accuracy", "precision", "recall", "f1")
    }

    def fairlearn() -> float:
        return MetricFrame(metrics=metrics, y_true=truth, y_pred=pred, sensitive_features=group).overall[
            "accuracy"
        ]

    name = "fairlearn MetricFrame"
    yield from race(
        "Report on 20 groups, 100,000 rows",
        lambda: accuracy_in_full(truth, pred, by=group),
        {name: fairlearn},
        {name: 10},
    )

    title, *many = imagenet()
    yield from race(
        f"Report on {title}",
        lambda: accuracy_in_full(*many),
        {"PyCM": lambda: pycm.ConfusionMatrix(*many).Overall_ACC},
        {"PyCM": 3},
    )

    yield from _large_reports()

    rows = scored(10_000_000)
    peers = {
        "rapidstats": lambda: rapidstats.metrics.roc_auc(*rows),
        "scikit-learn": lambda: sklearn.metrics.roc_auc_score(*rows),
    }
    yield from race(
        "ROC AUC, 10,000,000 scores",
        lambda: ff.curves(*rows).metric("roc_auc"),
        peers,
        {"rapidstats": 3, "scikit-learn": 15},
    )
    yield _saving()
    if browser := shutil.which("chromium"):
        yield _page(browser, title, ff.evaluate(*many))


def _large_reports() -> Iterator[dict[str, Any]]:
    pairs, group = labels(100_000, 100), np.random.default_rng(5).integers(200, size=100_000)
    name = "the report with no groups"
    yield from race(
        "Report on 200 groups of 100 classes, 100,000 rows",
        lambda: accuracy_in_full(*pairs, by=group),
        {name: lambda: accuracy_in_full(*pairs)},
        {name: 0.1},
    )
    many = labels(500_000, 100_000)
    table = partial(sklearn.metrics.classification_report, *many, output_dict=True, zero_division=0)
    name = "scikit-learn's table, with no intervals"
    yield from race(
        "Report on 100,000 classes, 500,000 rows",
        lambda: accuracy_in_full(*many),
        {name: lambda: table()["accuracy"]},
        {name: 1},
    )


def _saving() -> dict[str, Any]:
    random = np.random.default_rng(7)
    truth, scores = random.integers(1000, size=10_000), random.dirichlet(np.ones(1000), 10_000).astype("f4")
    report_time, _ = best(lambda: accuracy_in_full(truth, None, score=scores))
    report = ff.evaluate(truth, score=scores)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "report.json"
        seconds, _ = best(lambda: report.save(path))
        sizes = f"{scores.nbytes / 1e6:.0f} MB as {path.stat().st_size / 1e6:.0f} MB"
    return {
        "work": f"Save 10,000 rows of 1,000 scores ({sizes})",
        "ours": seconds,
        "peer": "making the report",
        "theirs": report_time,
        "target": 1 / 3,
        "memory": None,
    }


def _page(browser: str, title: str, report: ff.Report) -> dict[str, Any]:
    """From opening the file until a search has moved the matrix."""
    from playwright.sync_api import sync_playwright

    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        path = Path(folder) / "report.html"
        report.save(path)
        page = playwright.chromium.launch(executable_path=browser).new_page()

        def use() -> None:
            page.goto(path.as_uri())
            page.fill(".map input", "417")
            assert '"417"' in page.inner_text(".readout")

        work = f"Page for {title} ({path.stat().st_size / 1e6:.1f} MB), open and search"
        return {
            "work": work,
            "ours": best(use)[0],
            "peer": "the 2 s limit",
            "theirs": 2.0,
            "target": 1,
            "memory": None,
        }


def _score_cases(rows: int) -> Iterator[dict[str, Any]]:
    truth, score = scored(rows)
    for ours, theirs, rapid in (
        ("roc_auc", "roc_auc_score", "roc_auc"),
        ("average_precision", "average_precision_score", "average_precision"),
        ("log_loss", "log_loss", None),
    ):
        peers = {"scikit-learn": lambda f=theirs: getattr(sklearn.metrics, f)(truth, score)}
        if rapid:
            peers["rapidstats"] = lambda f=rapid: getattr(rapidstats.metrics, f)(truth, score)
        yield from race(f"{ours}, {rows:,} rows", lambda f=ours: ff.curves(truth, score).metric(f), peers)
        yield from race(
            f"Drop-in {theirs}, {rows:,} rows", lambda f=theirs: getattr(dropin, f)(truth, score), peers
        )
    random = np.random.default_rng(5)
    classes, chances = random.integers(10, size=rows // 5), random.dirichlet(np.ones(10), rows // 5)
    peer = {"scikit-learn": lambda: sklearn.metrics.roc_auc_score(classes, chances, multi_class="ovo")}
    yield from race(
        f"Hand-Till AUC, 10 classes, {rows // 5:,} rows",
        lambda: ff.curves(classes, chances).metric("roc_auc"),
        peer,
    )


def _label_cases(rows: int) -> Iterator[dict[str, Any]]:
    random = np.random.default_rng(6)
    truth, first = labels(rows, 10)
    second = np.where(random.random(rows) < 0.9, first, random.integers(10, size=rows))

    def statsmodels() -> float:
        return mcnemar(sklearn.metrics.confusion_matrix(truth == first, truth == second)).pvalue

    ours = lambda: ff.compare(truth, first, second, method="exact").p_value  # noqa: E731
    yield from race(f"Compare two models, {rows:,} rows", ours, {"scikit-learn + statsmodels": statsmodels})
    marks = random.random((rows, 20)) < 0.1
    sides = marks, marks ^ (random.random(marks.shape) < 0.02)
    for form, given in (("dense", sides), ("sparse", [scipy.sparse.csr_array(side) for side in sides])):
        peer = {"scikit-learn": lambda x=given: sklearn.metrics.f1_score(*x, average="macro")}
        yield from race(
            f"Multilabel macro F1, {form}, 20 labels, {rows:,} rows",
            lambda x=given: ff.multilabel(*x).metric("macro_f1"),
            peer,
        )


def others() -> Iterator[dict[str, Any]]:
    for rows in (1855, 1_000_000):
        yield from _score_cases(rows)
        yield from _label_cases(rows)
