"""`fourfold estimate`."""

import os
from dataclasses import replace
from typing import Annotated, Any

import fourfold as ff

from ...core.errors import InputError
from ..arguments import Option, Text, given, metric_names, pairs
from ..command import Done, Task, command
from ..inputs import Inputs
from .options import OWN, Groups, Level, Metrics
from .steps import as_matrix

_POPULATION = "The size of each predicted class: a=900,b=100, a file, or a column beside a counted matrix."


@command(Task.LABEL, without=["merge"])
def estimate(
    inputs: Inputs,
    groups: Groups,
    judge: Annotated[Text, Option(OWN, "A cheap label for every row, such as an LLM's.", "COL")] = None,
    population: Annotated[Text, Option(OWN, _POPULATION, "SIZES", reads=True)] = None,
    metric: Metrics = None,
    level: Level = None,
    method: Annotated[
        Text, Option(OWN, "exact, for cautious intervals; wald, to match published tables.", "NAME")
    ] = None,
) -> Done:
    """Figures for all the rows, from true labels on some.

    \b
    fourfold estimate answers.csv --truth human --pred judge
    fourfold estimate log.csv --pred model --judge llm
    fourfold estimate sample.csv --rows pred --population pixels
    """
    settings = given(metrics=metric_names(metric), level=level, method=method)
    sizes: Any = population
    if population and not os.path.exists(population):
        if "=" not in population:
            matrix, sizes = _with_sizes(inputs, population)
            return Done(ff.estimate(matrix, judge=judge, population=sizes, **groups.options(), **settings))
        sizes = pairs(population, "population")
    if inputs.counted(judge=judge, **groups.options()):
        if isinstance(saved := inputs.result(), ff.Estimation):
            if settings or sizes:
                raise InputError(
                    "A saved estimate is shown as it was made. For other options, pass the rows."
                )
            return Done(saved)
        return Done(ff.estimate(as_matrix(saved, "estimate"), population=sizes, **settings))
    return Done(
        ff.estimate(
            inputs.truth, inputs.column, judge, sizes, **groups.options(), **settings, **inputs.shared()
        )
    )


def _with_sizes(inputs: Inputs, column: str) -> tuple[Any, dict[Any, Any]]:
    """A counted matrix with a row for each predicted class, and the sizes in one more column of it."""
    from ...api.inputs.options import file_options
    from ...read.population import split_sizes

    if inputs.rows != "pred" or len(inputs.files or ()) != 1:
        raise InputError(
            f"There is no file {column!r} for --population. Give a file, or pairs such as a=900,b=100. "
            "To name a column beside a counted matrix, pass that one FILE with --rows pred."
        )
    table, sizes = split_sizes(inputs.sources[0], column, file_options(inputs.shared()))
    (matrix,) = replace(
        inputs, files=None, counts=table, encoding=None, sheet=None, sep=None, header=None
    ).counted()
    return matrix, sizes
