"""The rows of a table that an estimate is about, and whether their labelled part is a fair sample."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...core.counts import Counts
from ...core.errors import InputError
from ...core.keys import LEFT_OUT, REASONS, TRUTH, Key, KeyColumn
from ...core.mass import Array, Mass
from ...core.meta import Note
from ...core.table import CountTable
from ...stats.sampling import equal_rates
from ..matrix.prevalence import with_sampled_weights
from .sample import cells_by

JUDGE, VERDICT = Key("judge"), Key("verdict")
"""A judge's labels as they are read, among the classes; and as they are kept, adding no class of their own."""

UNLABELLED = frozenset(("no_truth", "no_partner"))
"""The reasons for leaving a row out that say only that it lacks a truth."""

_CLEARLY = 0.001  # the p-value below which labelling is taken to depend on a key
_MATERIALLY = 0.02  # the least that a cell's share of the rows must be off by, relative to itself


def all_rows(table: CountTable, missing: str = "wrong") -> CountTable:
    """The rows that count and those that only lack a truth, under the classes that any of them has.

    Ignored rows stay too, as left out: they show how many of the unlabelled rows would be ignored.
    Unlabelled rows with no prediction are kept where `missing` counts those as wrong and some labelled rows have none
    either, since otherwise they are mostly empty lines.
    """
    k, meta = len(table.meta.labels), table.meta
    if LEFT_OUT in table.columns:
        why = table.codes(LEFT_OUT)
        blank = np.any([table.codes(key) == k for key in table.keys("pred")], axis=0)
        unanswered = missing == "wrong" and bool(blank[why == 0].any())
        unlabelled, ignored = lacks_truth(table), is_ignored(table)
        kept = (why == 0) | ((unlabelled | ignored) & (unanswered | ~blank))
        gone = KeyColumn(REASONS, np.where(unlabelled, REASONS.index("no_prediction"), why))
        left_out = replace(table, columns={LEFT_OUT: gone}).where(~kept).left_out
        table = replace(table, columns={**table.columns, LEFT_OUT: KeyColumn(REASONS, why * ignored)})
        table = table.where(kept).drop([] if ignored.any() else [LEFT_OUT]).with_meta(left_out=left_out)
    table = _without_groups_of_labelled(table)
    if meta.prevalence:  # the labelled rows were reweighted, and the others not
        table = with_sampled_weights(table)
    table = table.with_meta(listed=table.lasting_classes() if meta.prevalence else meta.listed).with_classes()
    if JUDGE not in table.columns:
        return table
    verdicts = KeyColumn((*table.meta.labels, None), table.codes(JUDGE))
    return replace(table, columns={**table.drop([JUDGE]).columns, VERDICT: verdicts}).with_classes()


def _without_groups_of_labelled(table: CountTable) -> CountTable:
    """A group that is known for no unlabelled row came with the labels, and so cannot be a stratum."""
    unlabelled = table.where(table.codes(TRUTH) == len(table.meta.labels))
    for key in table.keys("group") if len(unlabelled) else ():
        if set(unlabelled.columns[key].decode()) == {None}:
            note = Note("group_of_labelled", {"by": key.name})
            table = table.drop([key]).with_meta(notes=(*table.meta.notes, note))
    return table


def has_unlabelled(table: CountTable) -> bool:
    """Whether the table holds rows that are left out only for having no truth."""
    return LEFT_OUT in table.columns and not UNLABELLED.isdisjoint(table.left_out)


def lacks_truth(table: CountTable) -> Array:
    """Which entries those are."""
    return np.array([reason in UNLABELLED for reason in REASONS])[table.codes(LEFT_OUT)]


def is_ignored(table: CountTable) -> Array:
    """Which entries have a truth that `ignore=` names. For the rates of labelling, they are labelled."""
    if LEFT_OUT not in table.columns:
        return np.zeros(len(table), bool)
    return table.codes(LEFT_OUT) == REASONS.index("ignored")


def was_labelled(table: CountTable) -> Array:
    """Which entries count, or are ignored."""
    return (table.codes(LEFT_OUT) == 0) | is_ignored(table)


def labelled_unevenly(table: CountTable) -> bool:
    """Whether having a truth clearly depends on a row's predictions or group, enough to move the figures."""
    if not has_unlabelled(table) or not table.keys("pred"):
        return False
    rows = all_rows(table)
    known = rows.codes(TRUTH) < len(rows.meta.labels)
    # Each set of keys is tested by itself, since many groups would drown a difference between predictions.
    roles = [("pred",), ("pred", "group")][: 1 + bool(rows.keys("group"))]
    return any(rates_differ(cells_by(rows, *own), known, rows.mass) for own in roles)


def refuse_reweighted(counts: Counts, step_and_fix: str) -> None:
    """Refuse unevenly labelled rows at another prevalence, for a step that could not correct them."""
    if counts.fixed_mix and labelled_unevenly(counts.table):
        raise InputError(
            f"These rows were labelled unevenly, so at another prevalence they cannot be {step_and_fix}."
        )


def rates_differ(cell: Array, known: Array, mass: Mass) -> bool:
    """Whether the `known` entries are clearly no fair sample of the cells, unless their weights make up for that."""
    occupied = np.bincount(cell, mass.rows) > 0
    rows, labelled, weighted = (
        np.bincount(cell, x)[occupied] for x in (mass.rows, mass.rows * known, mass.amount * known)
    )
    if not labelled.any():
        return False
    shares = rows / rows.sum()
    off, off_weighted = (np.abs(x / x.sum() - shares) for x in (labelled, weighted))
    matters = (off / shares).max() > _MATERIALLY and 4 * off_weighted.sum() > off.sum()
    return bool(matters and equal_rates(labelled, rows) < _CLEARLY)
