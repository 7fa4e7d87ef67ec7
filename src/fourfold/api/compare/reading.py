"""Reading the rows of a comparison: a column for each model, a file for each, or a long table."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ...analysis.estimate.rows import JUDGE
from ...core.errors import InputError, listing, quote
from ...core.keys import PRED, TRUTH, Key
from ...core.table import CountTable
from ...read.bins import Numbers
from ...read.counting import count_rows
from ...read.long_table import MODEL, model_order, side_by_side
from ...read.options import as_list
from ...read.roles.class_columns import named_columns
from ...read.roles.model_files import line_up
from ...read.second_pass.rows import CountedRows
from ..inputs.options import Shared, further_columns, open_each, or_guess, prepare


class ModelColumns(NamedTuple):
    """What `compare` was given. `role` is "pred" or "score", and `more` are columns for a further pass."""

    truth: Any
    answers: Sequence[Any]
    role: str
    names: Sequence[Any] | None
    judge: Any
    groups: Mapping[Key, Any]
    bins: Any
    more: Mapping[str, Any]


def model_names(answers: Mapping[Any, Any], models: Sequence[Any] | None) -> list[str]:
    """The names given, else the columns' own, else A, B and so on."""
    if len(answers) < 2:
        raise InputError(
            "A comparison needs two or more models: pass each one's predictions, column or file, "
            "or name a long table's column of models with model=."
        )
    own = [
        key if isinstance(key, str) else x if isinstance(x, str) else getattr(x, "name", None)
        for key, x in answers.items()
    ]
    letters = [chr(ord("A") + at) if at < 26 else str(at + 1) for at in range(len(answers))]
    usable = all(isinstance(name, str) and name for name in own) and len(set(own)) == len(own)
    names = [str(name) for name in (as_list(models) if models is not None else own if usable else letters)]
    if not len(names) == len(set(names)) == len(answers):
        raise InputError(f"models= needs {len(answers)} different names, not {listing(names)}.")
    return names


def read_wide(given: ModelColumns, options: Shared) -> CountedRows:
    """The table with a key for each model, from a column or a file for each."""
    truth, columns = given.truth, given.answers
    is_table = len(columns) == 1 and (isinstance(columns[0], Mapping) or hasattr(columns[0], "columns"))
    answers: Mapping[Any, Any] = (named_columns(columns[0]) if is_table else None) or dict(enumerate(columns))
    data = options.get("data")
    others: list[Any] = []
    if len(answers) < 2 and isinstance(data, list | tuple) and len(data) > 1:
        column = next(iter(answers.values()), None)
        tables = open_each(options, [truth, column])
        joined, truth, answers, others = line_up(tables, truth, column, options.get("id"))
        options = {**options, "data": joined, "id": None}
    names = model_names(answers, given.names)
    sides = {Key(given.role, name): column for name, column in zip(names, answers.values(), strict=True)}
    copies = {Key("truth", str(at + 2)): column for at, column in enumerate(others)}
    source = _count({TRUTH: or_guess(truth, "truth", options), **copies, **sides}, given, options)
    _refuse_other_truths(source.table, list(copies))
    return source._replace(table=source.table.drop(copies))


def read_long(given: ModelColumns, model: Any, options: Shared) -> CountedRows:
    """The same from a row for each item and model. `model` is the column of models, and `id=` that of items."""
    if options.get("id") is None:
        raise InputError("model= needs id=, the column that says which rows are about the same item.")
    if len(given.answers) > 1:
        raise InputError("With model=, all the models' answers are in one column. Pass just that one.")
    answer = PRED if given.role == "pred" else Key(given.role)
    ids = further_columns("id", options["id"], options.get("data"))
    roles = {
        TRUTH: or_guess(given.truth, "truth", options),
        answer: or_guess(next(iter(given.answers), None), "pred", options),
        MODEL: model,
        **{Key("id", name): column for name, column in ids.items()},
    }
    source = _count(roles, given, {**options, "id": None})
    models = model_order(source.bound, source.table, None if given.names is None else as_list(given.names))
    model_names(dict(enumerate(models)), models)
    return source._replace(table=side_by_side(source.table, answer, models, source.options.missing))


def _count(roles: Mapping[Key, Any], given: ModelColumns, options: Shared) -> CountedRows:
    scores = [key for key in roles if key.role == "score"]
    if any(getattr(roles[key], "shape", (0,))[1:] not in ((), (1,)) for key in scores):
        raise InputError(
            "Paired scores are compared for one class: pass each model's column for it, with positive=. "
            "For all classes at once, compare the models' curves() with each other, which is unpaired."
        )
    keys = {**roles, **({} if given.judge is None else {JUDGE: given.judge}), **given.groups}
    bound, chosen = prepare({**keys, **given.more}, options)
    if given.judge is not None:
        bound.keep_unlabelled()
        chosen = replace(chosen, expects_truth=False)
    table = count_rows(bound, list(keys), chosen, given.bins, dict.fromkeys(scores, Numbers("score")))
    return CountedRows(bound, chosen, table)


def _refuse_other_truths(table: CountTable, copies: Sequence[Key]) -> None:
    """Files that disagree on a row's truth are not about the same rows."""
    rows, labels = table.counted() if copies else table, table.meta.labels
    for key in copies:
        clash = np.flatnonzero((rows.codes(key) != rows.codes(TRUTH)) & (rows.codes(key) < len(labels)))
        if len(clash):
            one, other = (quote(labels[rows.codes(own)[clash[0]]]) for own in (TRUTH, key))
            raise InputError(
                f"The files disagree on the truth of {rows.mass.rows[clash].sum():,} rows (such as {one} against "
                f"{other}), so these are not the same rows in the same order. Pair them with id=."
            )
