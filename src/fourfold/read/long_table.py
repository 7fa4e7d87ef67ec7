"""A long table, with a row for each item, model and run, turned into one with each model's answers side by side."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..core.errors import InputError, listing, quote, suggestion
from ..core.keys import CLUSTER, LEFT_OUT, REASONS, TRUTH, Key, KeyColumn
from ..core.mass import Array, Mass
from ..core.meta import Note
from ..core.table import CountTable
from .key_reader import KeyReader
from .labels.cleaning import clean_values
from .labels.left_out import NO_TRUTH
from .memory.columns import encode
from .opening import Bound
from .options import Options

MODEL = Key("model")


def keeps_order(bound: Bound) -> bool:
    """Whether the source can tell which row came first. An engine cannot, nor a stream that has been read."""
    return not (bound.table.lazy or getattr(bound.table, "once", False))


def model_order(bound: Bound, table: CountTable, wanted: Sequence[Any] | None) -> list[Any]:
    """The models that are `wanted`, or else all as they first appear. Without `keeps_order`, they are sorted."""
    column = table.columns[MODEL]
    found = [column.values[code] for code in np.unique(column.codes).tolist()]
    if None in found:
        raise InputError("model has empty values. Give every row the name of its model.")
    if wanted is not None:
        named = {str(value): value for value in found}
        for name in map(str, wanted):
            if name not in named:
                raise InputError(
                    f"There is no model {quote(name)} among {listing(named)}.{suggestion(name, named)}"
                )
        return [named[str(name)] for name in wanted]
    if not keeps_order(bound):
        return found
    seen: dict[Any, None] = {}
    for batch in KeyReader(bound, [MODEL], Options()).batches(each_row=True):
        raw = encode(batch.columns[0])
        (values,) = clean_values([raw], bound.table.text)
        codes, firsts = np.unique(raw.codes, return_index=True)
        seen |= dict.fromkeys(values[code] for code in codes[firsts.argsort()].tolist())
        if len(seen) >= len(found):
            break
    return [model for model in dict.fromkeys([*seen, *found]) if model in found]


def side_by_side(table: CountTable, answer: Key, models: Sequence[Any], missing: str) -> CountTable:
    """A key like `answer` for each of the `models`. An item is what the "id" keys, groups and cluster share.

    Every item counts the same however often it was run, and the runs of an item become one cluster. Which run of one
    model stands beside which of another is arbitrary, and no test by cluster depends on it: right answers go first.
    """
    rows, values = _counted_or_unlabelled(table), table.columns[MODEL].values
    model = np.array([models.index(x) if x in models else -1 for x in values])[rows.codes(MODEL)]
    rows, model = rows.where(model >= 0), model[model >= 0]
    item, example = _items(rows)
    shared = {key: _of_item(rows, key, item, example) for key in rows.keys("truth", "judge")}
    items = rows.drop([MODEL, answer]).where(example)
    items = replace(items, columns={**items.columns, **shared})
    labelled = items.codes(TRUTH) < len(rows.meta.labels)
    runs = np.bincount(item * len(models) + model, rows.mass.rows, len(example) * len(models))
    runs = runs.astype(np.int64).reshape(len(example), len(models))
    complete = runs.min(1) > 0
    if not complete.any():
        raise InputError(
            f"No id has a row for every model ({listing(models)}). id= names the item that was answered, and not "
            "the row. To compare only some of the models, list them with models=."
        )
    kept = complete | (missing == "wrong" and answer.role == "pred")
    if missing != "drop" and (lacking := labelled & ~kept).any():
        raise InputError(
            f"{lacking.sum():,} of the items have no row for {quote(models[int(runs[lacking].all(0).argmin())])}. "
            'Fill them in, or leave them out with missing="drop".'
        )
    answers = rows.codes(answer)
    order = np.lexsort(
        (answers, (answers != items.codes(TRUTH)[item]) & (answer.role == "pred"), item, model)
    )
    lines = np.split(order, np.searchsorted(model[order], np.arange(1, len(models))))
    ends = [_ends(item[line], rows.mass.rows[line], own) for line, own in zip(lines, runs.T, strict=True)]
    cuts = np.unique(np.concatenate(ends))
    share, part = np.diff(cuts, prepend=0), np.ceil(cuts).astype(np.int64) - 1
    cuts, share, part = (x[kept[part]] for x in (cuts, share, part))
    left_out = Counter(rows.meta.left_out)
    left_out.update(
        no_prediction=int(runs[~kept & labelled].sum()), no_truth=int(runs[~kept & ~labelled].sum())
    )
    columns = dict(items.where(part).columns)
    for name, line, own, ran in zip(models, lines, ends, runs.T, strict=True):
        columns[Key(answer.role, str(name))] = _answers(rows.columns[answer], line, own, cuts, ran[part] > 0)
    if not labelled.all():
        columns[LEFT_OUT] = KeyColumn(REASONS, NO_TRUTH * ~labelled[part])
    notes = table.meta.notes
    if runs.max(initial=0) > 1:
        columns.setdefault(CLUSTER, KeyColumn.of_numbers(part.astype(np.uint64)))
        counted = runs[kept & labelled]
        notes += (Note("repeated_runs", {"items": len(counted), "most": int(counted.max(initial=0))}),)
    mass = _mass(share, part, runs, rows.mass.sum_by(item, len(example)))
    wide = CountTable(columns, mass, table.meta._replace(left_out=dict(+left_out), notes=notes))
    return wide.with_classes()


def _counted_or_unlabelled(table: CountTable) -> CountTable:
    """The rows that count, and those with an id that only lack a truth, which an estimate for all items needs."""
    if LEFT_OUT not in table.columns:
        return table
    named = np.all([table.columns[key].decode() != np.array(None) for key in table.keys("id")], axis=0)
    kept = (table.codes(LEFT_OUT) == 0) | ((table.codes(LEFT_OUT) == NO_TRUTH) & named)
    return table.where(kept).drop([LEFT_OUT]).with_meta(left_out=table.where(~kept).left_out)


def _items(rows: CountTable) -> tuple[Array, Array]:
    """Each entry's item, and one entry of each item."""
    item = example = np.zeros(len(rows), np.int64)
    for key in rows.keys("id", "group", "cluster"):
        values, codes, _ = rows.columns[key]
        if key.role == "id" and None in values and (codes == list(values).index(None)).any():
            raise InputError(
                "id has empty values, so those rows cannot be paired. Give every row its item's id."
            )
        _, example, item = np.unique(item * len(values) + codes, return_index=True, return_inverse=True)
    return item, example


def _of_item(rows: CountTable, key: Key, item: Array, example: Array) -> KeyColumn:
    """Each item's truth, or its judge's label. Any of its rows may give it, and no two may differ."""
    labels, source = rows.codes(key), example.copy()
    known = np.flatnonzero(labels != len(rows.meta.labels))
    source[item[known[::-1]]] = known[::-1]
    if len(clash := known[labels[known] != labels[source][item[known]]][:1]):
        name = quote(" / ".join(str(rows.columns[key].take(clash).decode()[0]) for key in rows.keys("id")))
        both = " and ".join(
            map(quote, rows.columns[key].take(np.append(source[item[clash]], clash)).decode())
        )
        raise InputError(
            f"The id {name} has more than one true label ({both}), so it names several items. "
            "Pass every column that tells items apart as id=."
            if key == TRUTH
            else f"The judge gives the id {name} more than one label ({both}). It stands in for the truth, so "
            "it must be the same for every model and run."
        )
    return rows.columns[key].take(source)


def _ends(item: Array, rows: Array, runs: Array) -> Array:
    """The cumulative share of its item's runs at each of one model's entries, plus the item's number."""
    return item + (rows.cumsum() - (runs.cumsum() - runs)[item]) / runs[item]


def _answers(column: KeyColumn, line: Array, ends: Array, cuts: Array, ran: Array) -> KeyColumn:
    """One model's answer in each entry of the wide table. Where it has no run of an item, it has none."""
    codes = np.append(column.codes[line], len(column.values))[np.where(ran, ends.searchsorted(cuts), -1)]
    return column._replace(codes=codes) if ran.all() else KeyColumn.of([*column.values, None], codes)


def _mass(share: Array, part: Array, runs: Array, items: Mass) -> Mass:
    """Each entry's rows, from its `share` of its item. With unequal numbers of runs, weights keep items equal."""
    most = int(runs.max(initial=1))
    if np.isin(runs, (0, most)).all() and items.weight is None:
        return Mass(np.rint(share * most).astype(np.int64))
    rows = np.maximum(np.rint(share * runs.max(1)[part]), 1).astype(np.int64)
    weight = share * most * (items.amount / items.rows)[part]
    return Mass(rows, weight, weight**2 / rows)
