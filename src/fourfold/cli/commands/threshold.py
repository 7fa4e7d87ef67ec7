"""`fourfold threshold`."""

from typing import Annotated

from ..arguments import Option, Text, given, numbers
from ..command import STATUS, Done, Task, command
from ..inputs import Inputs
from .options import OWN, Level, Point, Prevalence, Require, Score
from .steps import read_curves


@command(Task.DECIDE, without=["merge"])
def threshold(
    inputs: Inputs,
    score: Score = None,
    require: Require = None,
    maximize: Annotated[Text, Option(OWN, "The metric to maximise.", "NAME")] = None,
    minimize: Annotated[Text, Option(OWN, "The metric to minimise.", "NAME")] = None,
    costs: Annotated[Text, Option(OWN, "Minimise a cost, such as fp=1,fn=10.", "fp=X,fn=Y")] = None,
    prevalence: Prevalence = None,
    level: Level = None,
    point: Point = False,
) -> Done:
    """Choose a threshold that holds on new data. Exits with 3 if the data cannot show that.

    \b
    fourfold threshold scores.csv --score probability --require "recall >= 0.95"
    """
    goal = given(maximize=maximize, minimize=minimize, require=require, level=level)
    chosen = read_curves(inputs, score).best(
        costs=numbers(costs, "costs"), prevalence=numbers(prevalence, "prevalence"), point=point, **goal
    )
    return Done(chosen, STATUS["pass" if chosen.supported else "inconclusive"])
