"""`fourfold timeline`."""

from dataclasses import dataclass
from typing import Annotated, Any

import fourfold as ff

from ...core.errors import InputError
from ..arguments import Option, Text, given, scores
from ..command import Done, Task, command
from ..inputs import Inputs
from .options import OWN, Groups, Level, Method, Score, Threshold

_TIME = "Over time"


@dataclass(frozen=True)
class Times:
    time: Annotated[Text, Option(_TIME, "Each row's date or time.", "COL")] = None
    every: Annotated[
        Text, Option(_TIME, "hour, day, week, month, quarter, year, or a number of rows.", "PERIOD")
    ] = None
    timezone: Annotated[Text, Option(_TIME, "Whose calendar to use, such as Asia/Taipei.", "ZONE")] = None
    date_order: Annotated[Text, Option(_TIME, "For dates such as 01/02/2024.", "dmy|mdy|ymd")] = None

    def options(self) -> dict[str, Any]:
        """Those that were given, as Python takes them."""
        every = int(self.every) if self.every and self.every.isdecimal() else self.every
        return given(**(vars(self) | {"every": every}))


def read_timeline(inputs: Inputs, times: Times, for_rows: dict[str, Any], **settings: Any) -> "ff.Timeline":
    """From rows, to which the options `for_rows` apply, or from saved results."""
    for_rows, every = for_rows | times.options(), times.options().get("every")
    if not (parts := inputs.counted(**(for_rows | {"every": None}))):
        return ff.timeline(inputs.truth, inputs.column, **for_rows, **settings, **inputs.shared())
    if len({type(part) for part in parts}) > 1 or not isinstance(parts[0], ff.Report | ff.Timeline):
        raise InputError(
            "A timeline takes rows, saved timelines, or saved reports that were made with --time."
        )
    return ff.timeline(sum(parts), every=every, **settings)


@command(Task.DIAGNOSE, without=["merge"])
def timeline(
    inputs: Inputs,
    times: Times,
    groups: Groups,
    metric: Annotated[Text, Option(OWN, "What to follow (accuracy).", "NAME")] = None,
    score: Score = None,
    threshold: Threshold = None,
    level: Level = None,
    method: Method = None,
) -> Done:
    """A metric over time: when it changed, by how much, and why.

    \b
    fourfold timeline log.csv --time scored_at --every week --by region -o trend.html
    """
    for_rows = {"score": scores(score), "threshold": threshold, **groups.options()}
    return Done(read_timeline(inputs, times, for_rows, **given(metric=metric, level=level, method=method)))
