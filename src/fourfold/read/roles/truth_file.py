"""Which of several files holds the truth: by its columns, else by plain words in its path, else the first."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Sequence
from pathlib import Path
from typing import NamedTuple

from ..table import Table
from .label_columns import candidates, free_columns
from .usual_names import LIKELY, SURE, holds_scores, mentions, word_set, words

_TRUTH = word_set("gold truth truths groundtruth solution solutions 真實 真实 正解")
_PRED = word_set("pred preds predicted prediction predictions submission submissions 預測 预测")


class Evidence(NamedTuple):
    """The signs that a file holds the truth, in order of priority. Greater is likelier, and 0 is neutral."""

    columns: int
    path: int
    no_answers: bool


def weigh(
    table: Table, path: int, truth: Hashable, answers: Sequence[Hashable], taken: Collection[Hashable]
) -> Evidence:
    """One file's evidence. `truth` and `answers` are the user's column names, or None; `taken` have other roles."""
    own = None if truth is None else table.find(truth)
    labels = candidates(table, "truth", taken) if truth is None else {} if own is None else {own: SURE}
    given = {table.find(name) for name in answers if name is not None} - {None, own}
    answered = bool(given) or (None in answers and max([0, *candidates(table, "pred").values()]) > LIKELY)
    if not labels:
        free = [name for name in free_columns(table, taken) if not holds_scores(table.peek(name))]
        could_be = truth is None and not answered and free and not any(mentions(x, "pred") for x in free)
        return Evidence(0 if could_be else -1, path, not answered)
    return Evidence(int(max(labels.values()) > LIKELY and not answered), path, not answered)


def by_path(names: Sequence[str]) -> list[int]:
    """For each file or folder, 1 if its path says truth, -1 if it says predictions, else 0.

    What all the paths say, such as a folder that they share, tells none of them apart.
    """
    paths = [Path(name).parts for name in names]
    shared = set.intersection(*(set(Path(name).absolute().parent.parts) for name in names))
    said = [
        next(filter(None, (_says(part) for part in reversed(parts) if part not in shared)), 0)
        for parts in paths
    ]
    return said if len(set(said)) > 1 else [0] * len(said)


def _says(part: str) -> int:
    found = words(part)
    truth = not _TRUTH.isdisjoint(found) or found[:2] == ["y", "true"]
    return truth - (not _PRED.isdisjoint(found))
