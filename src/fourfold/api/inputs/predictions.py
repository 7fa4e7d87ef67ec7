"""Counting one model's answers, whether they come as predictions or as scores."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ...analysis.curves.consistency import refuse_confidence
from ...core.counts import Counts, require_rows
from ...core.errors import InputError
from ...core.keys import PRED, SCORE, TRUTH, Key
from ...core.periods import TIME
from ...read.bins import Numbers
from ...read.counting import count_rows
from ...read.key_reader import KeyReader
from ...read.opening import GUESS_IF_PRESENT
from ...read.scores.columns import ScoreColumns, score_roles
from ...read.scores.counting import count_scored
from ...read.second_pass.rows import CountedRows
from .options import Shared, or_guess, prepare

if TYPE_CHECKING:
    from ...read.times.reading import Times


def count_predictions(
    truth: Any,
    pred: Any,
    options: Shared,
    score: Any = None,
    threshold: float | None = None,
    confidence: Any = None,
    groups: Mapping[Key, Any] = {},
    bins: Any = None,
    more: Mapping[str, Any] = {},
    times: Times | None = None,
    score_key: bool = False,
) -> tuple[Counts, CountedRows]:
    """The counts, and their rows for a further pass that can read the columns of `more` roles.

    `score_key` makes the score a key of the table too. `evaluate` says what the other arguments mean.
    """
    if threshold is not None and score is None:
        raise InputError("threshold= applies to scores. Pass them as score=.")
    if confidence is not None and score is not None:
        raise InputError("Pass either score= or confidence=, not both.")
    data, given = options.get("data"), score if confidence is None else confidence
    scored, names = ({}, []) if given is None else score_roles(given, truth, data)
    if score is None:
        pred = or_guess(pred, "pred", options)
    elif pred is None and threshold is None and data is not None:
        pred = GUESS_IF_PRESENT
    roles: dict[Any, Any] = {TRUTH: or_guess(truth, "truth", options), PRED: pred, **groups, **scored}
    if score_key and list(scored) != [str(SCORE)]:
        raise InputError(
            "A timeline of a metric of scores needs the positive class's column alone as score=."
        )
    bound, chosen = prepare({**roles, **more, TIME: times and times.column}, options)
    binnings: dict[Key, Any] = {TIME: times.binning} if times else {}
    binnings |= {SCORE: Numbers("score")} if score_key else {}
    if times:  # each period shows its share of rows with truth
        bound, chosen = times.bind(bound), replace(chosen, expects_truth=False)
    keys = [TRUTH, *[PRED] * ("pred" in bound.names), *groups, *binnings]
    columns = None
    if scored:
        columns = ScoreColumns(names, chosen, threshold, bound.table.text, confidence is not None)
        reader = KeyReader(bound, keys, chosen, bins, binnings)
        counts = _checked_scores(count_scored(reader, columns), columns)
    else:
        counts = Counts.of(count_rows(bound, keys, chosen, bins, binnings))
    require_rows(counts)
    if times:
        counts = Counts.of(times.binning.settle(counts.table), counts.scores)
    classes = list(counts.scores.columns) if counts.scores else []
    return counts, CountedRows(bound, chosen, counts.table, None if PRED in keys else columns, classes)


def _checked_scores(counts: Counts, columns: ScoreColumns) -> Counts:
    assert counts.scores is not None
    if counts.meta.decision and counts.meta.decision.default and not counts.scores.probabilities:
        low, high = next(iter(counts.scores.columns.values())).span
        raise InputError(
            f"score runs from {low:g} to {high:g}, so it is not a probability and 0.5 would be arbitrary. "
            "Pass threshold= (0 for logits), or pred; or find one with curves().best() or `fourfold threshold`."
        )
    if not columns.confidence:
        refuse_confidence(counts)
    return counts
