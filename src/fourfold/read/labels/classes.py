"""Which classes a table has: the label rules and the options, applied to distinct values and not to each row."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ...core import labels as rules
from ...core.errors import InputError, listing, quote
from ...core.keys import LEFT_OUT, REASONS, TRUTH, Key, KeyColumn
from ...core.labels import Label
from ...core.mass import Mass
from ...core.meta import Meta, Note
from ...core.periods import TIME
from ...core.spelling import word, word_among
from ...core.table import CountTable
from ..memory.columns import Coded
from ..options import Options, as_list
from .cleaning import class_values, named_classes
from .left_out import announce, ignored_labels, mark_partnerless, reasons, stands_for
from .refusals import (
    refuse_doubtful_words,
    refuse_header_rows,
    refuse_no_class_in_common,
    refuse_other_than_classes,
)

_MOST_UNMATCHED, _LONGEST_UNMATCHED = 5, 80


def classify(
    labels: Mapping[Key, Coded],
    others: Mapping[Key, KeyColumn],
    mass: Mass,
    meta: Meta,
    options: Options,
    text: bool,
) -> CountTable:
    """The entries as a table with its classes and its rows left out, and not yet summed again.

    `labels` are the raw columns of labels, with the truth first, and `others` those of any further keys.
    """
    values = class_values(list(labels.values()), text, options, sum(key.role == "truth" for key in labels))
    columns = {
        key: KeyColumn.of(own, raw.codes) for (key, raw), own in zip(labels.items(), values, strict=True)
    }
    if options.ignore is not None and not options.expects_truth and TRUTH in labels and TIME not in others:
        columns[TRUTH] = _with_blanks(*columns.values(), options=options)
    table = CountTable({**columns, **others}, mass, meta._replace(match=options.spelling))
    if options.match == "contains":
        table = _with_named_classes(table, options)
    if TRUTH in labels:
        why = reasons(table.columns[TRUTH], [table.columns[key] for key in table.keys("pred")], options)
        if why is not None:
            mark_partnerless(why, labels[TRUTH])
            table = replace(table, columns={**table.columns, LEFT_OUT: KeyColumn(REASONS, why)})
        announce(table, options)
    counted = table.counted()
    found = {str(key): _present(counted.columns[key]) for key in labels}
    rows = int(counted.mass.rows.sum())
    refuse_header_rows(counted, found, options)
    refuse_other_than_classes(found, rows, options, text)
    refuse_doubtful_words(counted, found, options)
    if options.labels is not None:
        present = {label for side in found.values() for label in side}
        table = table.with_meta(listed=tuple(declare(options.labels, present, options.names)), ordered=True)
    elif orders := [own for raw, own in zip(labels.values(), values, strict=True) if raw.ordered]:
        listed, certain = _category_order(orders, options)
        table = table.with_meta(listed=listed, ordered=certain and bool(listed))
    refuse_no_class_in_common(found, rows, options, table.meta.listed if options.labels is not None else ())
    return with_named(table.with_classes(), options, len(set().union(*found.values())) < 2)


def _with_blanks(truth: KeyColumn, *answers: KeyColumn, options: Options) -> KeyColumn:
    """The truth without a word such as NA that `ignore=` names and `labels=` does not list: it marks no label."""
    values, codes, _ = truth
    listed = set(map(word, options.declared))
    blank = {
        x for x in rules.maybe_missing(ignored_labels(options, _present(truth))) if word(x) not in listed
    }
    blank &= set(values)
    said = {word(x) for side in answers for x in _present(side)}
    empty = np.array([value is None for value in values])[codes].any()
    if blank and (empty or not said.isdisjoint(map(word, blank))):
        raise InputError(
            f"ignore= names {listing(sorted(blank))}, which may be a class or may mean no label, and the estimate "
            f"depends on which. For no label, pass aliases={dict.fromkeys(sorted(blank))} in its place. For a "
            "class, list it with the others in labels=."
        )
    return KeyColumn.of([None if value in blank else value for value in values], codes)


def _present(column: KeyColumn) -> list[Any]:
    used = np.bincount(column.codes, minlength=len(column.values)).tolist()
    return [
        value for value, entries in zip(column.values, used, strict=True) if entries and value is not None
    ]


def _category_order(orders: Sequence[Sequence[Any]], options: Options) -> tuple[tuple[Label, ...], bool]:
    """One order for the categories of ordered columns, each spelt as in the first, and whether they agree on it."""
    gone = {None, *ignored_labels(options, orders[0])}
    first, *rest = (
        [str(x) if isinstance(x, float) else x for x in order if x not in gone] for order in orders
    )
    shared = word_among(first)
    spelt = {} if options.match == "exact" else {shared(label): label for label in first}
    known = set(first)
    respelt = ([x if x in known else spelt.get(shared(x), x) for x in order] for order in rest)
    return rules.merge_orders(list(dict.fromkeys(order)) for order in (first, *respelt))


def _with_named_classes(table: CountTable, options: Options) -> CountTable:
    """Each answer replaced by the class that it names, with a note of the commonest that name none."""
    first, *answers = table.keys("truth", "pred", "judge")
    true = _present(table.columns[first])
    gone = ignored_labels(options, true)
    declared = [] if options.labels is None else declare(options.labels, set(true), options.names)
    classes = [label for label in dict.fromkeys([*declared, *true]) if label not in gone]
    columns, unmatched = dict(table.columns), Counter[str]()
    for key in answers:
        values, codes, _ = columns[key]
        named = named_classes(list(values), classes, display_names(options, classes))
        rows = np.bincount(codes, table.mass.rows, len(values)).astype(np.int64).tolist()
        for value, label, size in zip(values, named, rows, strict=True):
            if label is None and value is not None and size:
                unmatched[str(value)[:_LONGEST_UNMATCHED]] += size
        columns[key] = KeyColumn.of(named, codes)
    commonest = sorted(unmatched.items(), key=lambda item: (-item[1], item[0]))[:_MOST_UNMATCHED]
    note = Note(
        "unmatched_answers", {"rows": unmatched.total(), "answers": [list(pair) for pair in commonest]}
    )
    return replace(table, columns=columns).with_meta(notes=(*table.meta.notes, *[note] * bool(unmatched)))


def spelt(value: Any, known: set[Label], numeric: Collection[Label]) -> Label:
    """An option's value in the spelling of the `known` labels. `numeric` are the numbers among those."""
    label = rules.match(value, numeric)
    own = rules.clean(value)
    return next((x for x in (own, label, str(own)) if x in known and isinstance(x, int | str)), label)


def declare(given: Any, present: set[Label], names: Any = None) -> list[Label]:
    """`labels=` in the spelling of the data."""
    if isinstance(given, str | set | frozenset | Mapping) or not isinstance(given, Iterable):
        raise InputError(
            f"labels= takes a list of the classes in order, not {quote(given)}. To rename, use names=."
        )
    numeric = {label for label in present if not isinstance(label, str)}
    labels = [spelt(value, present, numeric) for value in by_name(as_list(given), present, names)]
    if len(set(labels)) < len(labels):
        raise InputError(f"labels= names a class twice: {listing(labels)}. List each once.")
    if rules.unlike_kinds(labels, present):
        raise InputError(
            f"labels= has {listing(labels)}, but the data has {listing(rules.sort(present))}. "
            "labels= sets the order of the data's own labels; to rename them, use names={label: name}."
        )
    return labels


def by_name(values: Sequence[Any], known: Collection[Any], names: Any) -> list[Any]:
    """The values, with any that is a display name and not a label itself turned into its label."""
    shown = {name: label for label, name in names.items()} if hasattr(names, "items") else {}
    return [shown.get(x, x) if isinstance(x, str) and x not in known else x for x in values]


def with_named(table: CountTable, options: Options, lone: bool = False) -> CountTable:
    """The table with `names=`, `positive=` and `background=` applied.

    `lone` says that the rows have only one label, as a batch of negatives does. The named class may then be absent.
    """
    meta = table.meta
    if options.names is not None:
        meta = meta._replace(names={**meta.names, **display_names(options, meta.labels)})
    named: dict[str, Any] = {}
    for role, value in (("positive", options.positive), ("background", options.background)):
        if value is None:
            continue
        own = stands_for(value, meta.labels, options, f"{role}=")
        wanted = next(iter(own))
        # A value that looks like the only label is a typo, and not an absent class.
        other = all(
            isinstance(x, str) == isinstance(wanted, str) and rules.look(x) != rules.look(wanted)
            for x in meta.labels
        )
        absent = lone and other and not meta.listed and own.isdisjoint(meta.labels)
        named[role] = wanted if absent else meta.labels[meta.locate(value, f"{role}=")]
    if len(named) == 2 and named["positive"] == named["background"]:
        raise InputError(f"{quote(named['positive'])} cannot be both the positive class and the background.")
    table = replace(table, meta=meta._replace(**named))
    in_place = "background" not in named and set(named.values()) <= set(meta.labels)
    return table if in_place else table.with_classes()


def display_names(options: Options, labels: Sequence[Label]) -> dict[Label, str]:
    """`names=` keyed by the data's labels. Names of absent classes are kept, for the next batch may have them."""
    if (given := options.names) is None:
        return {}
    if not hasattr(given, "items"):
        raise InputError(
            "names= takes a mapping from label to name, such as {0: 'ham', 1: 'spam'}, so that no name can land "
            "on the wrong class. For a list in label order, pass dict(enumerate(names))."
        )
    known = set(labels)
    numeric = {label for label in labels if not isinstance(label, str)}
    names = {
        spelt(key, known, numeric): str(name) for key, name in given.items() if rules.clean(name) is not None
    }
    # A batch may lack every named class, but text keys for numeric labels, or the reverse, are a mistake.
    if options.aliases is None and rules.unlike_kinds(names, known):
        raise InputError(
            f"names= maps {listing(names)}, but the labels are {listing(labels)}. Map label to name."
        )
    times = Counter(names.values())
    return {label: name if times[name] == 1 else f"{name} ({label})" for label, name in names.items()}


def restyle(table: CountTable, options: Options) -> CountTable:
    """A table that was saved, under another order, other names or another positive class."""
    if options.labels is not None:
        meta = table.meta
        listed = declare(options.labels, set(meta.labels), meta.names)
        table = table.with_meta(listed=tuple(listed), ordered=True).with_classes()
    return with_named(table, replace(options, match=table.meta.match))
