"""Columns that would give a plausible matrix, but hold no classes or name them differently on each side."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from ...core import labels as rules
from ...core.errors import InputError, listing, quote
from ...core.keys import PRED, TRUTH
from ...core.labels import Label
from ...core.printed import is_printed_list, is_printed_record
from ...core.spelling import word, word_among
from ...core.table import CountTable
from ..options import Options
from ..roles.usual_names import names_predictions, rank

_LARGEST_BATCH, _MOST_NUMBERED = 512, 2048  # the rows and the classes of a usual training loop
_MANY_ROWS, _LARGE_SHARE = 30, 0.1


def refuse_header_rows(table: CountTable, found: Mapping[str, list[Any]], options: Options) -> None:
    """Refuse rows such as 'actual', 'predicted': a header that was read as data."""
    if PRED not in table.columns or TRUTH not in table.columns or not rules.has_text(found["pred"]):
        return
    unknown = set(found["pred"]).difference(found["truth"], options.declared)
    for name in filter(names_predictions, unknown):
        said = table.columns[PRED].decode() == name
        truth = table.columns[TRUTH].decode()
        first, *others = set(truth[said])
        if not others and isinstance(first, str) and rank(first, "truth") and said[truth == first].all():
            raise InputError(
                f"A row holds {listing([first, name])}, which look like the names of columns. Leave it out with "
                f"ignore={quote(first)}. If it is data, list the classes with labels=."
            )


def refuse_other_than_classes(
    found: Mapping[str, list[Any]], rows: int, options: Options, text: bool
) -> None:
    """Refuse scores, ids and lists. `found` has each role's labels, with the truth first."""
    (first, truth), *answers = found.items()
    for role, labels in found.items():
        _refuse_scores(role, labels, truth)
    if not text:
        for role, labels in answers or found.items():
            rules.refuse_mixed({first: truth, role: labels})
    if options.labels is None:
        _refuse_ids(found, rows)
        for role, labels in answers:
            _refuse_lists(role, labels, truth)


def refuse_doubtful_words(table: CountTable, found: Mapping[str, list[Any]], options: Options) -> None:
    """Refuse NA and its like in a truth that is otherwise numbers, or on many rows where no model gives it."""
    (first, truth), *answers = found.items()
    if (
        options.labels is not None
        or table.meta.unit != "row"
        or not (words := sorted(rules.maybe_missing(truth)))
    ):
        return
    beside = f"numbers and {listing(words)}"
    if not len(words) == sum(isinstance(label, str) for label in truth) < len(truth):
        if TRUTH not in table.columns or not (answers or options.positive is not None):
            return
        meant = [options.positive, options.background, *(x for _, labels in answers for x in labels)]
        given = {word(x) for x in meant if x is not None}
        words = [x for x in words if word(x) not in given]
        values, codes, _ = table.columns[TRUTH]
        rows = int(table.mass.rows[np.array([x in words for x in values])[codes]].sum())
        if rows < max(_MANY_ROWS, _LARGE_SHARE * table.mass.rows.sum()):
            return
        beside = f"{listing(words)} on {rows:,} rows"
    raise InputError(
        f"{first} holds {beside}, which may be a class or may mean no label. For no label, pass "
        f"aliases={dict.fromkeys(words)}. For a class, list every class with labels=, or leave it out with ignore=."
    )


def _refuse_scores(role: str, found: Sequence[Any], truth: Sequence[Any]) -> None:
    """Refuse fractions as labels."""
    fractions = [value for value in found if isinstance(value, float)]
    if not fractions and rules.has_text(found):
        # In a text file '1.10' can be a section number: fractions are scores when they are not true labels.
        known = set(truth) if found is not truth else set()
        foreign = [value for value in found if value not in known]
        spelt = [value for value in foreign if rules.is_fraction(value)]
        if found is not truth and 2 * len(spelt) > len(foreign) and not any(map(rules.is_fraction, truth)):
            fractions = spelt
        if len(spelt) > 100 and 2 * sum(len(x) > 6 for x in spelt) > len(found):
            fractions = spelt
    if fractions:
        shown = ", ".join(str(value)[:8] for value in sorted(fractions, key=str)[:3])
        fix = "Pass them as score=, or apply a threshold first."
        if found is truth:
            fix = "Check that truth and pred are not swapped; scores go in score=, and fractional classes as text."
        raise InputError(f"{role} holds fractions ({shown}, ...), which look like scores. {fix}")


def _refuse_lists(role: str, found: Sequence[Any], truth: Sequence[Any]) -> None:
    """Refuse printed lists as answers, which would pass for a model that is always wrong."""
    if not rules.has_text(found):
        return
    lists = [x for x in set(found).difference(truth) if is_printed_list(x) or is_printed_record(x)]
    if 2 * len(lists) > len(found):
        raise InputError(
            f"{role} holds lists or records ({listing(sorted(lists), 3)}), but it takes one label a row. Pass "
            "probabilities as score=; for several labels a row, use multilabel(); to pick the class out of each, "
            'pass match="contains"; or list the classes with labels=.'
        )


def refuse_no_class_in_common(
    found: Mapping[str, list[Any]], rows: int, options: Options, listed: Sequence[Label]
) -> None:
    """Refuse two sides that name their classes differently, which would pass for a model that is always wrong."""
    (first, truth), *answers = found.items()
    for role, labels in answers:
        if min(len(truth), len(labels)) < 2 or not set(truth).isdisjoint(labels):
            continue
        true, answered, declared = (set(map(word, side)) for side in (truth, labels, listed))
        shared = word_among([*truth, *listed])
        other_forms = set(map(shared, truth)) <= set(map(shared, labels))  # 'T' and 'F' for true and false
        if true & answered or other_forms or (true & declared and answered & declared):
            continue
        sides = f"{first} has {listing(rules.sort(truth))}; {role} has {listing(rules.sort(labels))}"
        sentences = any(isinstance(label, str) and " " in label for label in labels)
        fix = (
            "Say which is which with aliases="
            + ', or for answers in sentences pass match="contains"' * sentences
        )
        if rules.unlike_kinds(labels, truth) and not listed:
            raise InputError(f"Numbers never equal text: {sides}. {fix}.")
        if options.match != "exact" and _are_two_codings(truth, labels, rows):
            raise InputError(
                f"{first} and {role} have no class in common: {sides}. {fix}. If every answer really is wrong, "
                "list the classes of both with labels=."
            )


def _are_two_codings(truth: Sequence[Any], answers: Sequence[Any], rows: int) -> bool:
    """Whether sides with no class in common are more than a batch that a poor model got all wrong.

    That happens where labels hardly repeat, and to the numbered classes of a training loop. In a small batch,
    numbers are another coding only if the answers are 0, 1, ..., as from a model trained on encoded labels.
    """
    if rows < 2 * (len(truth) + len(answers)):
        return False
    if rules.has_text([*truth, *answers]):
        return True
    return len(truth) == len(answers) and (rows > _LARGEST_BATCH or set(answers) == set(range(len(answers))))


def _is_batch_of_many_classes(labels: Collection[Any], others: Collection[Any]) -> bool:
    """Whether both sides are a thin sample of numbered classes, as 64 images from 1,000 classes are."""
    if not others or not all(type(x) is int and 0 <= x < _MOST_NUMBERED for x in (*labels, *others)):
        return False
    return bool(max(labels) > 4 * len(labels) and max(others) > 2 * len(others))


def _refuse_ids(found: Mapping[str, list[Any]], rows: int) -> None:
    """A column with a new value on nearly every row, few of which the other side knows, holds no classes."""
    for role, labels in found.items():
        if rows < 50 or len(labels) <= 0.95 * rows:
            continue
        others = {label for other, side in found.items() if other != role for label in side}
        if 4 * len(others.intersection(labels)) < len(labels) and not _is_batch_of_many_classes(
            labels, others
        ):
            raise InputError(
                f"{role} has {len(labels):,} different values in {rows:,} rows ({listing(labels[:3])}, ...), so it "
                "looks like an id or free text. Choose the column of classes, or list them with labels=. For "
                'answers in sentences, pass match="contains".'
            )
