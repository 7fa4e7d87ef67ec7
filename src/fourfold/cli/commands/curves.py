"""`fourfold curves`."""

from ..arguments import given
from ..command import Done, Task, command
from ..inputs import Inputs
from .options import Groups, Level, Score, View
from .steps import read_curves


@command(Task.EVALUATE, without=["merge"])
def curves(
    inputs: Inputs, groups: Groups, score: Score = None, level: Level = None, view: View = None
) -> Done:
    """ROC AUC, average precision, log loss and calibration.

    \b
    fourfold curves scores.csv --score probability -o roc.png
    """
    return Done(read_curves(inputs, score, **given(level=level, **groups.options())), style={"kind": view})
