"""`fourfold agreement`."""

from typing import Annotated

import fourfold as ff

from ...core.errors import InputError
from ..arguments import Many, Option, Text, given, several
from ..command import STATUS, Done, Task, command
from ..inputs import Inputs
from .options import OWN, Level

_RATERS = "Each rater's column (all but an id). With --label, the one column that names the raters."


@command(Task.LABEL, without=["merge"])
def agreement(
    inputs: Inputs,
    rater: Annotated[Many, Option(OWN, _RATERS, "COL,...", ("--rater", "--raters"))] = None,
    item: Annotated[Text, Option(OWN, "The items' ids.", "COL")] = None,
    label: Annotated[Text, Option(OWN, "The ratings, in a table with a row for each.", "COL")] = None,
    disputed: Annotated[int | None, Option(OWN, "List this many of the most disputed items.", "N")] = None,
    majority: Annotated[bool, Option(OWN, "List every item with its majority label.")] = False,
    require: Annotated[
        Many, Option(OWN, 'Check a coefficient, such as "alpha >= 0.8". Repeatable.', "RULE")
    ] = None,
    level: Level = None,
) -> Done:
    """How well raters, judges or repeated runs agree.

    \b
    fourfold agreement ratings.csv --rater ann,bo,cy
    fourfold agreement long.csv --item id --rater who --label rating
    fourfold agreement run1.csv run2.csv run3.csv --id id
    """
    if inputs.truth or inputs.pred or inputs.is_table:
        raise InputError(
            "Agreement needs each item's ratings, and no truth. Name the raters' columns with --rater."
        )
    if majority + (disputed is not None) + bool(require) > 1:
        raise InputError("--majority, --disputed and --require each print a result of their own. Pass one.")
    columns = several(rater) or []
    who = columns.pop() if label and len(columns) == 1 else None
    result = ff.agreement(
        *columns, item=item, rater=who, label=label, **given(level=level), **inputs.shared()
    )
    if require:
        outcome = ff.check(result, require, **given(level=level))
        return Done(outcome, STATUS[outcome.status])
    return Done(result.items() if majority else result if disputed is None else result.disputed(disputed))
