"""`fourfold explain`."""

from ..arguments import metric_names, scores
from ..command import Done, Task, command
from ..inputs import Inputs
from .options import Metrics, Score, Threshold
from .steps import as_matrix


@command(Task.EVALUATE)
def explain(inputs: Inputs, metric: Metrics = None, score: Score = None, threshold: Threshold = None) -> Done:
    """The four cells in words, and each metric worked out.

    \b
    fourfold explain --counts "1684,8;29,134" --rows truth --positive 0
    """
    result = inputs.result(score=scores(score), threshold=threshold)
    return Done(
        (result if hasattr(result, "explain") else as_matrix(result, "explain")).explain(
            metric_names(metric) or None
        )
    )
