"""Which rows do not count, and why. Each row is judged by itself, so every batch and every pass agrees."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from ...core import labels as rules
from ...core.errors import InputError, quote, warn
from ...core.keys import REASONS, KeyColumn
from ...core.labels import Label
from ...core.mass import Array
from ...core.spelling import named_by, word
from ...core.table import CountTable
from ..memory.columns import Coded
from ..options import Options, as_list
from ..table import NO_PARTNER

NO_TRUTH, IGNORED, NO_PREDICTION = map(REASONS.index, ("no_truth", "ignored", "no_prediction"))


def reasons(truth: KeyColumn, answers: Sequence[KeyColumn], options: Options) -> Array | None:
    """Each entry's place in `REASONS`, which is 0 where it counts. None where all of them count."""
    ignored = ignored_labels(options, truth.values)
    of_value = [NO_TRUTH if value is None else IGNORED * (value in ignored) for value in truth.values]
    found = np.array(of_value, np.uint8).take(truth.codes)
    for values, codes, _ in answers if options.missing != "wrong" else ():
        found[np.array([value is None for value in values])[codes] & (found == 0)] = NO_PREDICTION
    return found if found.any() else None


def mark_partnerless(found: Array, truth: Coded) -> None:
    """Among `reasons`, tell the rows that a file of truth lacks from those whose truth is empty."""
    if truth.values.dtype == object:
        lacking = np.array([*(value is NO_PARTNER for value in truth.values), False])
        found[lacking[truth.codes]] = REASONS.index("no_partner")


def ignored_labels(options: Options, truth: Collection[Any]) -> set[Label]:
    """The labels that `ignore=` stands for, in every spelling that the truth has."""
    given = [value for value in as_list(options.ignore) if rules.clean(value) is not None]
    known = set(truth) - {None} if given else set()
    spellings = defaultdict[str, list[Label]](list)
    for label in known:
        spellings[word(label)].append(label)
    wanted = [_label_for(value, known, options, "ignore=") for value in given]
    listed = options.declared
    found = [named_by(label, spellings[word(label)], options.spelling, listed) for label in wanted]
    absent = {rules.look(x): x for x, own in zip(given, found, strict=True) if own.isdisjoint(known)}
    for label in known if absent and options.match != "exact" else ():
        if (look := rules.look(label)) in absent:
            raise InputError(
                f"ignore= names {quote(absent[look])}, but the truth has {quote(label)}. Spell it as it is there."
            )
    return set().union(*found)


def stands_for(value: Any, known: Collection[Label], options: Options, option: str) -> set[Label]:
    """The labels that an option's value stands for: by its display name, and in any spelling."""
    return named_by(_label_for(value, known, options, option), known, options.spelling, options.declared)


def _label_for(value: Any, known: Collection[Label], options: Options, option: str) -> Label:
    """The label that an option's value is, or is the display name of."""
    wanted = rules.match(value, known)
    shown = options.names.items() if hasattr(options.names, "items") else ()
    named = [rules.match(label, known) for label, name in shown if str(name) == str(wanted)]
    if (
        named
        and wanted not in named
        and (wanted in known or any(rules.match(x, known) == wanted for x, _ in shown))
    ):
        raise InputError(
            f"{option} {quote(value)} is one class's label and another's name (that of {quote(named[0])}), so it is "
            "ambiguous. Give names= that differ from the labels, such as 'class 1'."
        )
    if not named and wanted not in known and isinstance(wanted, str) and options.match != "exact":
        named = [
            x
            for label, name in shown
            if word(name) == word(wanted) and (x := rules.match(label, known)) in known
        ]
    return named[0] if len(named) == 1 else wanted


def announce(table: CountTable, options: Options) -> None:
    """Refuse or warn of the rows that were left out, as the options ask."""
    left_out = table.left_out
    if options.missing == "error" and "no_prediction" in left_out:
        raise InputError(
            f"{left_out['no_prediction']:,} of the rows have no prediction. Fill them in, count them as errors "
            'with missing="wrong", or leave them out with missing="drop".'
        )
    if "no_truth" in left_out and options.expects_truth:
        warn(
            f"{left_out['no_truth']:,} of the rows have no true label, so the figures rest on those that have one."
        )
