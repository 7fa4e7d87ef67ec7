"""The main job: from truth and predictions, or scores, to a report."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Unpack

from ..analysis.matrix.prevalence import reweight
from ..core.counts import Counts, require_rows
from ..core.errors import InputError
from ..metrics.catalogue import find
from ..read.second_pass.examples import Samples, sample
from ..read.second_pass.rows import CountedRows
from ..stats.levels import check_level
from .inputs.extra_columns import ExtraColumns
from .inputs.options import Shared, group_columns
from .inputs.predictions import count_predictions
from .matrix import ConfusionMatrix, confusion_matrix
from .report import Report
from .sections.base import Section
from .sections.slices import SlicesSection

_SAMPLED_ROWS, _MOST_IN_CELL = 20_000, 10


def evaluate(
    truth: Any = None,
    pred: Any = None,
    *,
    score: Any = None,
    threshold: float | None = None,
    confidence: Any = None,
    by: Any = None,
    bins: int | Sequence[float] | None = None,
    show: Any = None,
    features: Any = None,
    time: Any = None,
    every: str | None = None,
    timezone: str | None = None,
    date_order: str | None = None,
    metrics: Any = (),
    prevalence: float | Mapping[Any, float] | None = None,
    level: float = 0.95,
    method: str = "auto",
    lang: str = "en",
    style: str | None = None,
    title: str | None = None,
    notes: str | Sequence[str] | Mapping[str, str] | None = None,
    **options: Unpack[Shared],
) -> Report:
    """How good the predictions are, how sure that is, and what deserves a look.

    Args:
        truth, pred, lang, **options: As for `confusion_matrix`.
        score: The positive class's score, or a column for each class. Where there are no predictions, it makes them.
        threshold: Makes the predictions: positive means `score >= threshold`. It is 0.5 for probabilities.
        confidence: With two classes and in place of `score`, the probability of whichever class was predicted.
        by: One or more columns to split the results by. Measurements go into quartiles.
        bins: For measurements in `by`: a number of bins, a list of edges, or 0 for none.
        show: Columns of a few rows from each cell, to embed in the HTML page. Without it, no row is kept.
        features: Columns to search for weak slices, as for `slices`. True is every usable column of `data`.
        time, every, timezone, date_order: As for `timeline`, to add a section that follows the first of `metrics`,
            or accuracy, over periods of the calendar.
        metrics: Further metrics or formulas to report.
        prevalence: Report the figures to expect at this share of the positive class, or of each class.
        level: The confidence level of the intervals.
        method: Their method; "exact" gives shares Clopper-Pearson intervals.
        style, title, notes: How it is printed and saved; see `presented`.

    Returns:
        The report, which prints, plots, explains itself and saves.

    Example:
        >>> evaluate([0, 0, 1, 1], [0, 1, 1, 1]).accuracy
        0.75
    """
    if features is not None and prevalence is not None:
        raise InputError("features= finds slices of the rows as they are, so leave out prevalence=.")
    samples, times = None, None
    if any(option is not None for option in (time, every, timezone, date_order)):
        from ..read.times.reading import Times

        times = Times.of_calendar(time, every, timezone, date_order)
    attached: tuple[Section, ...] = ()
    if all(option is None for option in (score, threshold, confidence, by, bins, show, features, times)):
        counts = confusion_matrix(truth, pred, **options).counts
    else:
        extra = ExtraColumns.of(show, features, truth, options)
        groups = group_columns(by, bins, options)
        counts, source = count_predictions(
            truth, pred, options, score, threshold, confidence, groups, bins, extra.roles, times
        )
        if extra.shown:
            samples = _samples(source, counts, extra)
        if extra.features:
            attached = (SlicesSection(extra.features.search(source, find("accuracy"), check_level(level))),)
    if prevalence is not None:
        require_rows(counts)
        counts = reweight(counts, prevalence)
    report = ConfusionMatrix(counts, lang=lang).report(metrics=metrics, level=level, method=method)
    report = replace(report, samples=samples, attached=attached).presented(
        style=style, title=title, notes=notes
    )
    report.as_shown()  # a style that does not fit these classes is refused here, and not when it is printed
    return report


def _samples(source: CountedRows, counts: Counts, extra: ExtraColumns) -> Samples:
    most = min(max(_SAMPLED_ROWS // len(counts.truth), 1), _MOST_IN_CELL)
    cells = zip(counts.truth.tolist(), counts.pred.tolist(), counts.mass.rows.tolist(), strict=True)
    wanted = {(truth, pred): min(rows, most) for truth, pred, rows in cells}
    return Samples(list(extra.shown), sample(source, list(extra.shown_roles), wanted))
