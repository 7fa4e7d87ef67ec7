"""Values that a user expects, as the measurements that a large sample would give."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

import numpy as np

from ...core.counts import Counts
from ...core.errors import InputError
from ...core.mass import Mass
from ...core.meta import Meta
from ...metrics.catalogue import Query, find
from ...metrics.cells import Margins
from ...stats.levels import z_value
from ...stats.power import auc_variance
from ..curves.thresholds import along
from ..gate.evidence import Measured
from ..gate.measurements import MatrixEvidence
from ..intervals.estimator import Estimate
from ..intervals.shares import RECALL, Share, as_share
from .sample_size import row_kind, share_at

_ROWS = 10**7


class Expectation(NamedTuple):
    """A metric as it would be measured, with what had to be `assumed`, as keys of the locales' plan table.

    `rows_known` is false for a share of some rows, where nothing says how many of all rows those are.
    For a change in a share, `discordant` is the share of its rows on which just one model is right, and
    `fraction` is how many of all rows its rows are. `at_size` measures the expected matrix at another number of rows.
    """

    measured: Measured
    assumed: tuple[str, ...] = ()
    rows_known: bool = True
    discordant: float | None = None
    fraction: float = 1.0
    at_size: Callable[[int], Measured] | None = None


def expect(
    name: str, values: Mapping[str, float], prevalence: float | None, level: float, method: str
) -> Expectation:
    """The metric's expected measurement. `values` has its own value, or recall and specificity, which imply it."""
    query, value = find(name), values.get(find(name).name)
    share, fraction = _share(query), _fraction(query, prevalence)
    if share and value is not None and (fraction or prevalence is None):
        return Expectation(_of_share(query, share, value, fraction or 1.0), rows_known=bool(fraction))
    if prevalence is None and (value is not None or {"recall", "specificity"} <= values.keys()):
        raise InputError(
            f"A plan for {query.name} depends on the classes' sizes. Pass prevalence=, or a pilot=."
        )
    if value is None and (query.metric.needs_scores or not {"recall", "specificity"} <= values.keys()):
        raise InputError(
            f"expected= has no value for {query.name}. Add it, or give both recall and specificity."
        )
    assert prevalence is not None
    if query.metric.needs_scores:
        if query.base != "roc_auc" or value is None:
            raise InputError(f"A plan for {query.name} depends on how the scores spread. Pass a pilot=.")
        return Expectation(_normal(query, value, auc_variance(value, prevalence), level), ("hanley_mcneil",))
    query = Query(query.metric, query.average, None, query.beta)
    if {"recall", "specificity"} <= values.keys():
        margins, assumed = _margins(values["recall"], 1 - values["specificity"], prevalence), ()
    else:
        assert value is not None
        margins, assumed = _with_equal_errors(query, value, prevalence), ("equal_errors",)  # type: ignore[assignment]
    if share:
        own = float(along(query, margins)) if value is None else value
        return Expectation(_of_share(query, share, own, float(sum(share.split(margins)))), assumed)
    at_size = partial(_of_matrix, query, margins, level, method)
    return Expectation(at_size(_ROWS), assumed, at_size=at_size)


def expect_change(
    name: str, values: tuple[float, float], disagreement: float | None, prevalence: float | None, level: float
) -> Expectation:
    """The change in a share from one model to another. With no `disagreement`, their errors are independent."""
    query, (before, after) = find(name), values
    share, fraction = _share(query), _fraction(query, prevalence)
    if not share or not (share.fixed_rows or share is RECALL):
        raise InputError(
            f"Two values of {query.name} do not say how the models differ row by row. Pass a comparison as pilot=, "
            "or plan for accuracy, recall or specificity."
        )
    change, most = after - before, min(before + after, 2 - before - after)
    discordant = before * (1 - after) + after * (1 - before) if disagreement is None else disagreement
    if not abs(change) - 1e-12 <= discordant <= most + 1e-12:
        raise InputError(
            f"At {before:g} and {after:g}, disagreement= lies between {abs(change):.4g} and {most:.4g}: "
            "it is the share of rows on which one model is right and the other wrong."
        )
    measured = _normal(query, change, (discordant - change**2) / (fraction or 1.0), level)
    assumed = ("independent",) if disagreement is None else ()
    return Expectation(
        measured._replace(baseline=before), assumed, bool(fraction), discordant, fraction or 1.0
    )


def _share(query: Query) -> Share | None:
    if query.metric.name == "top_k_accuracy" or query.name == "accuracy":
        return RECALL
    if query.name == "error_rate":
        return as_share(find("fnr"))
    return as_share(query) if query.per_class else None


def _fraction(query: Query, prevalence: float | None) -> float | None:
    """How many of all rows a share looks at, where that does not depend on the model."""
    known = {"positives": prevalence, "negatives": prevalence and 1 - prevalence, "all_rows": 1.0}
    return known.get(row_kind(query.name))


def _of_share(query: Query, share: Share, value: float, fraction: float) -> Measured:
    trials = share, share_at(share, value), fraction * _ROWS
    return Measured.of(query, Estimate(value, value, value), _ROWS, trials)


def _of_matrix(query: Query, shares: Margins, level: float, method: str, rows: int) -> Measured:
    """The interval of the expected matrix in whole rows, moved to the value that the shares give."""
    cells = np.ceil(np.array([shares.TN, shares.FP, shares.FN, shares.TP]) * rows).astype(np.int64)
    truth, pred = np.array([[0, 0, 1, 1], [0, 1, 0, 1]])[:, cells > 0]
    counts = Counts(truth, pred, Mass(cells[cells > 0]), Meta((0, 1)))
    measured = MatrixEvidence(counts, level, method).measure(query.name)
    value, (rounded, low, high) = float(along(query, shares)), measured.estimate
    shift = value - rounded if np.isfinite(value) else 0.0
    return measured._replace(estimate=Estimate(value, low + shift, high + shift))


def _normal(query: Query, value: float, variance: float, level: float) -> Measured:
    """A value with a normal interval, from the `variance` of one row."""
    reach = z_value(level) * (variance / _ROWS) ** 0.5
    return Measured.of(query, Estimate(value, value - reach, value + reach), _ROWS)


def _margins(recall: float, fpr: float, prevalence: float) -> Margins:
    """The four cells, as shares of all rows."""
    cells = (
        prevalence * recall,
        prevalence * (1 - recall),
        (1 - prevalence) * fpr,
        (1 - prevalence) * (1 - fpr),
    )
    return Margins(*map(np.asarray, cells))


def _with_equal_errors(query: Query, value: float, prevalence: float) -> Margins:
    """The matrix with this value of the metric that has as many false positives as false negatives."""
    errors = np.linspace(0, min(prevalence, 1 - prevalence), 100_001)
    margins = Margins(prevalence - errors, errors, errors, 1 - prevalence - errors)
    gaps = np.nan_to_num(np.abs(along(query, margins) - value), nan=np.inf)
    if gaps.min() > 1e-3 * max(abs(value), 1):
        raise InputError(
            f"{query.name} alone does not say what the matrix looks like at {value:g}. "
            "Pass expected={'recall': ..., 'specificity': ...}, or a pilot=."
        )
    return margins.take(int(gaps.argmin()))
