"""Where a model fails, without being told where to look."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Unpack

from ...core.counts import Counts, require_rows
from ...core.errors import InputError, quote, whole_number
from ...core.keys import TRUTH, Key
from ...metrics.catalogue import find
from ...read.counting import count_rows
from ...read.second_pass.rows import CountedRows
from ...stats.levels import check_level
from ..inputs.features import DEPTH, TOP, Features
from ..inputs.options import Shared, or_guess, prepare
from ..inputs.predictions import count_predictions
from ..matrix import ConfusionMatrix
from ..result import language
from .result import Slices


def slices(
    truth: Any = None,
    pred: Any = None,
    features: Any = None,
    *,
    baseline: Any = None,
    score: Any = None,
    threshold: float | None = None,
    metric: str = "accuracy",
    depth: int = DEPTH,
    top: int = TOP,
    level: float = 0.95,
    lang: str = "en",
    **options: Unpack[Shared],
) -> Slices:
    """Search the features for slices of the rows on which the model is really worse than on the rest.

    Where the errors are spread evenly, it reports a slice in at most 1 - `level` of runs.

    Args:
        truth, pred, lang, **options: As for `confusion_matrix`.
        features: A frame, an array or a dict of columns, with a row for each prediction. With `data`, the names of
            columns; the default is all of them but ids and those that give the answer away.
        baseline: An older model's predictions. The search is then for where `pred` got worse than those.
            To name the two, pass `pred={"old": ..., "new": ...}` instead.
        score, threshold: As for `evaluate`.
        metric: Accuracy, or one class's recall, precision, FPR or any other share, such as "recall[cat]".
        depth: The most conditions in a rule: 1, 2 or 3.
        top: The most slices to return.
        level: The confidence level of the intervals and of the search.

    Returns:
        A sequence of slices, worst first, which also prints, plots and saves.

    Example:
        >>> age = list(range(20, 80)) * 5
        >>> found = slices([1] * 300, [int(years < 70) for years in age], features={"age": age})
        >>> found[0].rule, found[0].rows, found[0].value
        ('age ≥ 70', 50, 0.0)
    """
    if isinstance(depth, bool) or depth not in (1, 2, 3):
        raise InputError(f"depth= is the most conditions in a rule: 1, 2 or 3, not {quote(depth)}.")
    query, level, top, lang = find(metric), check_level(level), whole_number("top", top), language(lang)
    wanted = Features.of(features, truth, options.get("data"))
    models = pred if isinstance(pred, Mapping) or baseline is None else _named(baseline, pred)
    if not isinstance(models, Mapping):
        counts, source = count_predictions(truth, pred, options, score, threshold, more=wanted.roles)
    elif (
        score is not None
        or threshold is not None
        or len(models) != 2
        or any(x is None for x in models.values())
    ):
        raise InputError(
            "Pass the old model's predictions as baseline= and the new one's as pred=, and no score=."
        )
    else:
        counts, source = _count_both(truth, models, wanted, options)
    return Slices(
        wanted.search(source, query, level, int(depth), top), ConfusionMatrix(counts, lang=lang), lang=lang
    )


def _named(old: Any, new: Any) -> dict[str, Any]:
    by_column = isinstance(old, str) and isinstance(new, str) and old != new
    return {old: old, new: new} if by_column else {"baseline": old, "pred": new}


def _count_both(
    truth: Any, models: Mapping[Any, Any], wanted: Features, options: Shared
) -> tuple[Counts, CountedRows]:
    columns = {
        TRUTH: or_guess(truth, "truth", options),
        **{Key("pred", str(name)): x for name, x in models.items()},
    }
    keys = list(columns)
    bound, chosen = prepare({**columns, **wanted.roles}, options)
    table = count_rows(bound, keys, chosen)
    counts = Counts.of(table, pred=keys[-1])
    require_rows(counts)
    return counts, CountedRows(bound, chosen, table)
