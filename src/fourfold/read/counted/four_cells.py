"""A two-class matrix given as TP, FN, FP and TN."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...core import labels as rules
from ...core.counts import Counts
from ...core.errors import InputError, listing, quote
from ...core.labels import Label
from ..labels.classes import by_name, declare
from ..numbers import parse_count
from ..options import Options
from .crosstab import Crosstab
from .matrix import to_counts


def count_cells(tp: object, fn: object, fp: object, tn: object, options: Options) -> Counts:
    """The 2x2 matrix with these four cells. Its classes are 0 and 1, unless `options` names others."""
    given = {"tn": tn, "fp": fp, "fn": fn, "tp": tp}
    if absent := [f"{name}=" for name, value in given.items() if value is None]:
        raise InputError(f"A matrix needs all four cells. Add {' and '.join(absent)} (0 for an empty cell).")
    table = np.array([_count(name, value) for name, value in given.items()]).reshape(2, 2)
    classes = _classes(options)
    return to_counts(Crosstab(table, classes, classes), "truth", replace(options, positive=classes[1]))


def _count(name: str, value: object) -> float:
    single = getattr(value, "ndim", 0) == 0 and not isinstance(value, bool)
    count = parse_count(value) if single else None
    if count is None or count < 0 or not count.is_integer():
        raise InputError(f"{name}= is a number of examples, so a whole number from 0 up, not {quote(value)}.")
    return count


def _classes(options: Options) -> tuple[Label, Label]:
    """The negative class and the positive one."""
    labels: list[Label] = [0, 1] if options.labels is None else declare(options.labels, set())
    if len(labels) != 2:
        raise InputError(f"Four cells make two classes, but labels= has {len(labels)}: {listing(labels)}.")
    if options.positive is None:
        if pair := rules.binary_pair([rules.spelling(label) for label in labels]):
            return pair
        raise InputError(f"Say which of {listing(labels)} the true positives belong to, with positive=.")
    positive = rules.match(by_name([options.positive], labels, options.names)[0], labels)
    if positive in labels:
        return labels[1 - labels.index(positive)], positive
    if options.labels is not None:
        raise InputError(f"positive= is {quote(positive)}, which is not among labels= ({listing(labels)}).")
    return rules.rest_of(positive) if isinstance(positive, str) else 0, positive
