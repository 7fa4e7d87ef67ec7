"""`fourfold compare`."""

from typing import Annotated

import fourfold as ff

from ..arguments import Many, Option, Text, given, metric_names, several
from ..command import Done, Task, command
from ..inputs import Inputs
from .options import OWN, Groups, Level, Method, Metrics, Model, Search
from .steps import file_names


@command(Task.DECIDE)
def compare(
    inputs: Inputs,
    groups: Groups,
    search: Search,
    metric: Metrics = None,
    score: Annotated[Many, Option(OWN, "Each model's score, in place of --pred. Repeatable.", "COL")] = None,
    threshold: Annotated[float | None, Option(OWN, "Positive is score >= this.", "X")] = None,
    model: Model = None,
    models: Annotated[
        Many, Option(OWN, "The models' names or, with --model, those to compare.", "A,B,...")
    ] = None,
    judge: Annotated[Text, Option(OWN, "A cheap label on every row, where few have a truth.", "COL")] = None,
    show: Annotated[Many, Option(OWN, "List these columns of the fixed and broken rows.", "COL")] = None,
    level: Level = None,
    method: Method = None,
) -> Done:
    """Whether one model is really better than another.

    \b
    fourfold compare results.csv --pred old --pred new
    fourfold compare old.csv new.csv --id id --show text
    fourfold compare runs.csv --model model --id item
    """
    settings = given(metric=metric_names(metric), models=several(models), level=level, method=method)
    of_rows = given(score=several(score), threshold=threshold, model=model, judge=judge, show=several(show))
    of_rows |= groups.options() | search.options()
    if parts := inputs.counted(**of_rows):
        settings.setdefault("models", file_names(inputs.sources) if len(parts) > 1 else None)
        return Done(ff.compare(*map(inputs.merged, parts), **settings))
    inputs.refuse_merge()
    return Done(
        ff.compare(inputs.truth, *(several(inputs.pred) or ()), **of_rows, **settings, **inputs.shared())
    )
