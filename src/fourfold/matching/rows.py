"""What matching gives: rows of (truth, prediction) that know their sentence or image, and their table."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..core import labels as rules
from ..core.errors import InputError
from ..core.keys import CLUSTER, PRED, TRUTH, Key, KeyColumn, digests
from ..core.labels import Label
from ..core.mass import Array, Mass
from ..core.meta import Meta
from ..core.spelling import respellings, word
from ..core.table import CountTable
from ..read.bins import read_bins
from ..read.counting import cluster_digests, refuse_empty_clusters, summed
from ..read.groups import value_column, with_bins
from ..read.labels.classes import classify
from ..read.labels.cleaning import class_values
from ..read.labels.left_out import ignored_labels
from ..read.memory.columns import Coded, objects
from ..read.numbers import as_mass
from ..read.options import Options

WEIGHT = Key("weight")
_NO_CLASS = "aliases= must give every label a class. To leave a class out, use ignore=."


@dataclass(frozen=True, eq=False)
class MatchedRows:
    """The rows to count, as parallel arrays. Each entry is one row, or `count` rows.

    `item` is each row's sentence or image, as an index into `item_ids`. `details` are further keys, such as
    the kind of error.
    """

    truth: Coded
    pred: Coded
    item: Array
    item_ids: Array
    details: Mapping[Key, KeyColumn]
    meta: Meta
    count: Array | None = None

    def clusters(self, keys: Mapping[Key, Coded], text: bool) -> Array:
        """Each item's cluster: the one that the user gave it, or else the item itself."""
        return cluster_digests(keys[CLUSTER], text) if CLUSTER in keys else self.item_ids

    def mass(self, keys: Mapping[Key, Coded]) -> Mass:
        """Each entry's rows, which have the weight of their item."""
        mass = Mass(np.ones(len(self.item), np.int64) if self.count is None else self.count)
        if WEIGHT not in keys:
            return mass
        own = as_mass(None, keys[WEIGHT], lambda at: f"sentence or image {at + 1:,}")
        assert own is not None
        return mass.scaled(own.amount[self.item])._replace(rows=mass.rows * own.rows[self.item])

    @property
    def _joins_spellings(self) -> bool:
        """Whether another batch may spell these classes otherwise. None may pass for the background."""
        if (background := self.meta.background) is None:
            return False
        labels = {*self.truth.values, *self.pred.values} - {background}
        return word(background) not in map(word, labels)

    def table(self, keys: Mapping[Key, Coded], options: Options, text: bool, bins: Any) -> CountTable:
        """The rows counted by class, cluster and details, and by the groups in `keys`, which have a value an item."""
        groups = {key: column for key, column in keys.items() if key.role == "group"}
        others = {key: value_column(column, text).take(self.item) for key, column in groups.items()}
        others[CLUSTER] = KeyColumn.of_numbers(self.clusters(keys, text)).take(self.item)
        later = options.match if self._joins_spellings else "exact"
        options = replace(options, match="exact")  # joining spellings now would put errors on the diagonal
        labels = {TRUTH: self.truth, PRED: self.pred}
        if options.aliases is not None and any(
            None in side[:-1] for side in class_values(list(labels.values()), True, options)
        ):
            raise InputError(_NO_CLASS)
        # As in a text file, numbers and words go together here: the background is a word among numbered classes.
        table = classify(labels, {**others, **self.details}, self.mass(keys), self.meta, options, text=True)
        table = table.where(table.mass.rows > 0).with_meta(match=later)
        refuse_empty_clusters(table)
        if groups:
            table = with_bins(table, read_bins(bins), text, [key for key, x in groups.items() if x.ordered])
        return summed(table)


def common_classes(sides: Sequence[Sequence[Label]], options: Options) -> tuple[list[Label], list[Array]]:
    """The classes of both sides under `aliases=` and `match=`, and each side's labels as indexes into them.

    A label that `ignore=` names gets -1: things of that class are left out of both sides before matching.
    """
    raw = [Coded(objects(labels), np.arange(len(labels))) for labels in sides]
    true, said = (own[:-1] for own in class_values(raw, False, replace(options, match="exact")))
    if any(not isinstance(label, int | str) for label in (*true, *said)):
        raise InputError(_NO_CLASS)
    rules.refuse_mixed({"truth": set(true), "pred": set(said)})
    listed = [x for x in options.declared if isinstance(x, str)]
    respelt = respellings([Counter(true), Counter(said)], listed, options.match)
    true, said = ([respelt.get(label, label) for label in own] for own in (true, said))
    classes = rules.sort({*true, *said} - ignored_labels(options, {*true, *said}))
    place = rules.positions(classes)
    return classes, [np.array([place.get(label, -1) for label in own], np.int64) for own in (true, said)]


def of_partner(values: Array, partner: Array, otherwise: Any) -> Array:
    """Each partner's value, or `otherwise` where there is no partner, whose index is -1."""
    return np.append(values, otherwise)[partner]


def classes_of(labels: Sequence[Label], codes: Array, partner: Array, background: Label) -> Coded:
    """Each partner's class, or the background where there is no partner."""
    return Coded(objects([*labels, background]), of_partner(codes, partner, len(labels)))


def item_ids(size: int, item: Array, features: Sequence[Array], names: Sequence[Any] | None = None) -> Array:
    """A 64-bit id for each of `size` sentences or images, from the numeric `features` of the true things in it.

    Two models judged on the same truth get the same ids, and so can be compared pair by pair. Another batch
    gets other ids, even though it also counts from 0. With `names`, the order of the items does not matter.
    """
    mixed = np.zeros(len(item), np.uint64)
    for feature in features:
        mixed = _mix(mixed ^ np.asarray(feature, np.float64).view(np.uint64))
    content = np.zeros(size, np.uint64)
    np.add.at(content, item, mixed)
    if names is not None:
        return _mix(content ^ digests(names))
    place = _mix(np.arange(size, dtype=np.uint64))
    return _mix(place ^ _mix(content ^ place).sum(dtype=np.uint64))


def _mix(bits: Array) -> Array:
    """SplitMix64's finaliser: every bit of the input reaches every bit of the result."""
    bits = bits + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits = (bits ^ (bits >> np.uint64(shift))) * np.uint64(factor)
    return bits ^ (bits >> np.uint64(31))
