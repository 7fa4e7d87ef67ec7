"""`fourfold multilabel`."""

from typing import Annotated

import fourfold as ff

from ...core.errors import InputError
from ..arguments import Many, Option, Text, given, numbers, scores
from ..command import Done, Task, command
from ..inputs import Inputs
from .options import OWN, Groups, Level


@command(Task.OTHER_OUTPUTS, without=["merge"])
def multilabel(
    inputs: Inputs,
    groups: Groups,
    score: Annotated[Many, Option(OWN, "The columns of scores, in place of --pred.", "COL,...")] = None,
    threshold: Annotated[
        Text, Option(OWN, "One threshold, one for each column, or LABEL=X pairs (0.5).", "X")
    ] = None,
    level: Level = None,
) -> Done:
    """Several labels a row. Takes two files with a column for each label, or columns such as "cat;dog".

    \b
    fourfold multilabel truth.csv predictions.csv
    fourfold multilabel rows.csv --truth tags --pred guess
    """
    if inputs.counted(score=score, threshold=threshold, **groups.options()):
        if not isinstance(result := inputs.result(), ff.Multilabel):
            raise InputError("This input is not a multilabel result. Use `fourfold report`.")
        return Done(result)
    truth, pred = scores([inputs.truth] if inputs.truth else None), scores(inputs.pred)
    return Done(
        ff.multilabel(
            truth,
            pred,
            score=scores(score),
            threshold=numbers(threshold, "threshold"),
            **given(level=level, **groups.options()),
            **inputs.shared(),
        )
    )
