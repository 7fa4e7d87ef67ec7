"""`fourfold slices`."""

from typing import Annotated

import fourfold as ff

from ...core.errors import InputError
from ..arguments import Many, Option, Text, given, scores, several
from ..command import Done, Task, command
from ..inputs import Inputs
from .options import OWN, Level, Score, Threshold


@command(Task.DIAGNOSE, without=["merge"])
def slices(
    inputs: Inputs,
    features: Annotated[
        Many,
        Option(OWN, "The columns to search (all but ids and those that give the answer away).", "COL,..."),
    ] = None,
    metric: Annotated[
        Text, Option(OWN, "accuracy (default), recall, precision, fpr or another share.", "NAME")
    ] = None,
    baseline: Annotated[
        Text, Option(OWN, "An older model's predictions: find where --pred got worse.", "COL")
    ] = None,
    depth: Annotated[
        int | None, Option(OWN, "The most conditions in a rule: 1, 2 (default) or 3.", "N")
    ] = None,
    top: Annotated[int | None, Option(OWN, "The most slices to list (5).", "N")] = None,
    score: Score = None,
    threshold: Threshold = None,
    level: Level = None,
) -> Done:
    """The slices of the rows on which the model is really worse.

    \b
    fourfold slices predictions.csv --metric recall --positive churn
    fourfold slices results.csv --baseline old --pred new
    """
    if inputs.counted():
        raise InputError("Slices are found in rows with their features, and this input is already counted.")
    settings = given(metric=metric, baseline=baseline, depth=depth, top=top, level=level)
    scored = given(score=scores(score), threshold=threshold)
    return Done(
        ff.slices(inputs.truth, inputs.column, several(features), **settings, **scored, **inputs.shared())
    )
