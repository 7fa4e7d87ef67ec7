"""From truth and scores to curves."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Unpack

from ...core.counts import Counts
from ...core.errors import InputError
from ...core.keys import TRUTH
from ...read.key_reader import KeyReader
from ...read.memory.plain_counts import count_plain_scored
from ...read.scores.columns import ScoreColumns, score_roles
from ...read.scores.counting import count_scored
from ...stats.levels import check_level
from ..inputs.options import Shared, group_columns, or_guess, prepare
from ..matrix import ConfusionMatrix
from ..result import language
from .result import Curves


def curves(
    truth: Any = None,
    score: Any = None,
    *,
    by: Any = None,
    bins: int | Sequence[float] | None = None,
    level: float = 0.95,
    lang: str = "en",
    **options: Unpack[Shared],
) -> Curves:
    """Count truth against scores, at every threshold.

    Args:
        truth, lang, **options: As for `confusion_matrix`.
        score: The positive class's score, or one column for each class: a frame or a mapping, bound by name; or an
            array or a column of lists, whose items are for `labels=` or else the classes 0, 1, ...
        by, bins, level: As for `evaluate`.

    Returns:
        The curves, with their metrics and the matrix at any threshold.

    Example:
        >>> curves([0, 0, 1, 1], [0.1, 0.6, 0.4, 0.9]).metric("roc_auc")
        0.75
    """
    if score is None:
        raise InputError("score is missing. Pass the scores, or the name of their column, as score=.")
    simple = not options and by is None and bins is None
    counts = (count_plain_scored(truth, score) if simple else None) or _count(truth, score, by, bins, options)
    return Curves(ConfusionMatrix(counts, lang=language(lang)), check_level(level), lang=language(lang))


def _count(truth: Any, score: Any, by: Any, bins: int | Sequence[float] | None, options: Shared) -> Counts:
    (scored, names), groups = score_roles(score, truth, options.get("data")), group_columns(by, bins, options)
    bound, chosen = prepare({TRUTH: or_guess(truth, "truth", options), **groups, **scored}, options)
    columns = ScoreColumns(names, chosen, None, bound.table.text, confidence=False)
    return count_scored(KeyReader(bound, [TRUTH, *groups], chosen, bins), columns)
