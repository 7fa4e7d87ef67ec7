"""The two axes of a matrix: which is the truth, and which of their labels are the same class."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...core import labels as rules
from ...core.errors import InputError, listing, quote
from ..roles.usual_names import OTHER
from .crosstab import Crosstab
from .headings import caption_role, is_metric, is_total, title_role, without_axis_words

_MEANING = {"truth": "true classes", "pred": "predictions"}


def stated_rows(found: Crosstab) -> tuple[str | None, str | None]:
    """The role of the rows, "truth" or "pred", as their own headings state it and as those of the columns imply."""
    (_, down), (_, across) = _without_axis_words(found)
    captioned = caption_role(found.caption)
    across = across or title_role(found.titles[1])
    return down or title_role(found.titles[0]) or captioned, OTHER[across] if across else captioned


def which_rows(found: Crosstab, given: str | None) -> str:
    """What the rows are, by the table's headings or by `rows=`. The two must agree."""
    said = set(filter(None, stated_rows(found)))
    if len(said) == 1:
        stated = said.pop()
        if given not in (None, stated):
            raise InputError(
                f'rows="{given}" was given, but the table\'s own headings say that its rows are '
                f"{_MEANING[stated]}. Leave out rows=, or correct the headings."
            )
        return stated
    if given is None:
        outer = " The rows of a dict are its outer keys, which DataFrame.to_dict() takes from the columns."
        raise InputError(
            'Say which way round the table is, since tools differ: rows="truth" if each row is a true class (as in '
            f'scikit-learn), or rows="pred" if each row is a predicted class (as in caret).{outer * found.nested}'
        )
    return given


def _without_axis_words(found: Crosstab) -> list[tuple[list[Any], str | None]]:
    """Each axis's labels and role. A word such as 'true' is part of a label that stands on both axes."""
    down, across = list(found.down or ()), list(found.across or ())
    if set(down).isdisjoint(x for x in across if x != "" and not is_total(x)):
        return [without_axis_words(down), without_axis_words(across)]
    return [(down, None), (across, None)]


def matched(found: Crosstab) -> Crosstab:
    """The table with labels on both axes, spelt alike."""
    (down, _), (across, _) = _without_axis_words(found)
    shape = np.shape(found.cells)
    if len(shape) != 2 or not min(shape):
        raise InputError("The table of counts is empty.")
    if not (down and across) and shape[0] != shape[1]:
        raise InputError(
            f"The table has shape {shape} and labels ({listing(down or across)}) on one side. Label both."
        )
    axes: list[list[Any]] = [list(map(rules.clean, axis)) for axis in (down or across, across or down)]
    # Saving a frame turns the labels of its columns into text.
    mixed = len({all(isinstance(x, str) for x in axis if x is not None) for axis in axes}) > 1
    if found.text or mixed:
        classes = [x for x in axes[0] if x is not None and not is_total(x) and not is_metric(x)]
        booleans = not any(isinstance(rules.spelling(x), str) for x in classes)  # 'true' can also be a word
        axes = [[rules.from_text(x, booleans) if isinstance(x, str) else x for x in axis] for axis in axes]
    down, across = axes
    # A header is often typed in another letter case.
    unmatched = {rules.look(x): x for x in set(down).difference(across) if x is not None}
    own = set(down)
    across = [x if x in own or not isinstance(x, str) else unmatched.get(rules.look(x), x) for x in across]
    for side, axis in (("rows", down), ("columns", across)):
        if twice := [label for label, times in Counter(axis).items() if times > 1 and label is not None]:
            raise InputError(
                f"Two {side} of the table are labelled {quote(twice[0])}. If it holds several matrices, keep one. "
                "For a file with one example a row, leave out rows=."
            )
    refuse_unmatched(down, across, found.text)
    return found._replace(down=down, across=across)


def refuse_unmatched(down: Sequence[Any], across: Sequence[Any], text: bool) -> None:
    """Refuse axes with no label in common. One cell in memory may be a batch with a single kind of error."""
    if set(down).isdisjoint(across) and (text or len(down) * len(across) > 1):
        raise InputError(
            f"The table's rows are labelled {listing(down)} but its columns {listing(across)}. "
            "Columns are matched to rows by name, so give both the same labels."
        )


def shown_order(truth: Sequence[Any], pred: Sequence[Any]) -> list[Any]:
    """The classes in the table's own order, taken from the axis that has more of them where the two agree."""
    truth, pred = ([x for x in axis if x is not None] for axis in (truth, pred))
    order, true = list(dict.fromkeys([*truth, *pred])), set(truth)
    if any(isinstance(x, float) for x in order):
        return order
    if truth == rules.sort(truth) and (pred == rules.sort(pred) or len(order) == len(truth)):
        return rules.sort(order)
    return pred if [x for x in pred if x in true] == truth else order
