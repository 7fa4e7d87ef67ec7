"""`fourfold report`."""

from typing import Annotated

import fourfold as ff

from ...core.errors import InputError
from ..arguments import Many, Option, Text, given, metric_names, scores, several
from ..command import Done, Task, command
from ..inputs import Inputs
from .options import (
    OWN,
    Groups,
    Heatmap,
    Level,
    Method,
    Metrics,
    Prevalence,
    Score,
    Search,
    Threshold,
    View,
)
from .steps import as_matrix, at_prevalence
from .timeline import Times


@command(Task.EVALUATE)
def report(
    inputs: Inputs,
    groups: Groups,
    search: Search,
    times: Times,
    heatmap: Heatmap,
    score: Score = None,
    threshold: Threshold = None,
    confidence: Annotated[
        Text, Option(OWN, "The probability of the predicted class, in place of --score.", "COL")
    ] = None,
    show: Annotated[
        Many, Option(OWN, "Embed these columns of a few rows for each cell in the HTML page.", "COL")
    ] = None,
    metric: Metrics = None,
    prevalence: Prevalence = None,
    level: Level = None,
    method: Method = None,
    view: View = None,
) -> Done:
    """The matrix, metrics and findings (the default).

    \b
    fourfold predictions.csv --positive spam -o report.html
    """
    searching = search.slices or search.features
    if searching and (prevalence or inputs.merge):
        raise InputError("Slices are found in the rows as they are, so leave out --prevalence and --merge.")
    result = inputs.result(
        score=scores(score),
        threshold=threshold,
        confidence=confidence,
        show=several(show),
        **groups.options(),
        **times.options(),
        **(search.options() | given(level=level) if searching else {}),
    )
    result = at_prevalence(result, prevalence)
    settings = given(metrics=metric_names(metric), level=level, method=method)
    if not settings and not isinstance(result, ff.ConfusionMatrix):
        return Done(result, style={"kind": view} if isinstance(result, ff.Curves) else None)
    return Done(
        as_matrix(result, "--metric, --level or --method").report(**settings), style=heatmap.style(view)
    )
