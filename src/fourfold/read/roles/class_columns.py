"""Which column of scores or indicators is about which class. Columns are bound by name, never by position."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import Any

import numpy as np

from ...core import labels as rules
from ...core.errors import InputError, listing
from ...core.labels import Label, spelling
from ..labels.cleaning import aliased
from ..memory.columns import is_array, library, to_ndarray
from ..options import Options, as_pairs


def as_matrix(thing: Any) -> Any:
    """The thing as a 2-D array, or None where it is not one."""
    if isinstance(thing, list | tuple):
        if not thing or not (isinstance(thing[0], list | tuple) or is_array(thing[0])):
            return None
        if len({len(row) if hasattr(row, "__len__") else -1 for row in thing}) > 1:
            return None
        return np.array([to_ndarray(row) for row in thing] if library(thing[0]) == "torch" else thing)
    return to_ndarray(thing) if getattr(thing, "ndim", 1) == 2 else None


def named_columns(thing: Any) -> dict[Any, Any] | None:
    """The columns of a frame, a dict or a 2-D array (as 0, 1, ...); None for anything else."""
    if isinstance(thing, Mapping):
        return dict(thing)
    if library(thing) in ("pandas", "polars", "pyarrow") and hasattr(thing, "columns"):
        names = list(thing.column_names if library(thing) == "pyarrow" else thing.columns)
        if len(set(names)) < len(names):
            raise InputError(f"Two of these columns have the same name: {listing(names)}. Rename one.")
        return {name: thing[name] for name in names}
    matrix = as_matrix(thing)
    return None if matrix is None else dict(enumerate(np.asfortranarray(matrix).T))


def _shared_start(names: Sequence[str]) -> str:
    return "".join(letters[0] for letters in takewhile(lambda x: len(set(x)) == 1, zip(*names, strict=False)))


def stems(names: Sequence[Any], to_numbers: bool = True) -> list[Any]:
    """The names without what they all share, such as 'prob_' or '.pred_', cut at a separator.

    With `to_numbers`, names such as 'p0' and 'p1' lose their letters too.
    """
    if len(names) < 2 or not all(isinstance(name, str) for name in names):
        return list(names)
    head = re.sub(r"[^\W_]+$", "", _shared_start(names))
    tail = re.sub(r"^[^\W_]+", "", _shared_start([name[::-1] for name in names])[::-1])
    cut = [name[len(head) : len(name) - len(tail)] for name in names]
    numbered = [re.fullmatch(r"([^\W\d_]+)(\d+)", name) for name in cut]
    if (
        to_numbers
        and all(numbered)
        and len({found[1] for found in numbered if found}) == 1
        and any(x and x[2] == "0" for x in numbered)
    ):
        return [found[2] for found in numbered if found]
    return cut if all(cut) and len(set(cut)) == len(cut) else list(names)


class Binding:
    """Score columns in a fixed order, which also breaks ties, and the class that each is for."""

    def __init__(self, names: Sequence[Any], options: Options) -> None:
        declared = [rules.clean(label) for label in options.declared]
        self.bare = all(type(name) is int for name in names) and list(names) == list(range(len(names)))
        keys: list[Any] = list(names)
        if self.bare and declared:
            if len(declared) != len(names):
                raise InputError(
                    f"score has {len(names)} columns, but labels= names {len(declared)}. Name each column's class."
                )
            keys = declared
        pairs = options.names.items() if hasattr(options.names, "items") else ()
        shown = {str(name): label for label, name in pairs}
        self.namings = [
            [rules.clean(key) for key in keys],
            [spelling(key) for key in keys],
            [spelling(shown.get(str(key), key)) for key in keys],
            [spelling(shown.get(str(key), key)) for key in stems(keys)],
            [spelling(key) for key in stems(keys, to_numbers=False)],
            [spelling(key) for key in stems(keys)],
        ]
        if options.aliases is not None and not self.bare:
            self.namings = _under_aliases(self.namings, options)
        self._places: dict[Any, int] = {}
        for naming in self.namings:
            self._places = {key: at for at, key in enumerate(naming)} | self._places
        self._looks = {rules.look(key): at for naming in self.namings[::-1] for at, key in enumerate(naming)}
        self.names = list(names)
        ranked = [self._find(label) for label in declared or rules.sort(map(_sortable, self.namings[-1]))]
        self.order = list(dict.fromkeys([*(at for at in ranked if at is not None), *range(len(names))]))
        self._position = {at: position for position, at in enumerate(self.order)}

    def _find(self, label: Any) -> int | None:
        return self._places.get(label, self._places.get(spelling(label), self._looks.get(rules.look(label))))

    def position(self, label: Label) -> int:
        """Where the class's column is in `order`."""
        at = self._find(label)
        if at is not None:
            return self._position[at]
        if self.bare:
            raise InputError(
                f"score has {len(self.names)} columns with no names, and the truth has class {listing([label])}. "
                "Say which class each column is for with labels=, such as labels=model.classes_."
            )
        raise InputError(
            f"No score column is named for class {listing([label])}; they are {listing(self.names)}. "
            "Name each column after its class, or pass a mapping from class to column as score=."
        )

    def classes(self, known: Sequence[Label]) -> list[Label]:
        """The class of each column in `order`. For a class with no row, it is read from the column's name."""
        taken = {self._find(label): label for label in known}
        naming = max(self.namings, key=lambda naming: len(set(naming).intersection(known)))
        text = all(isinstance(label, str) for label in known)
        return [taken.get(at, str(naming[at]) if text else _sortable(naming[at])) for at in self.order]


def _under_aliases(namings: Sequence[list[Any]], options: Options) -> list[list[Any]]:
    """Each way to read the names, with aliases applied unless the names are of the classes that those give.

    An alias of a whole name overrules all that is read into it.
    """
    pairs = as_pairs(options.aliases) if hasattr(options.aliases, "items") else ()
    whole, targets = namings[0], {spelling(label) for _, label in pairs}

    def applied(naming: list[Any]) -> list[Any]:
        own = aliased(naming, options)
        return (
            naming if all(x == y or spelling(x) in targets for x, y in zip(naming, own, strict=True)) else own
        )

    read = [applied(naming) for naming in namings]
    stated = {at: label for at, label in enumerate(read[0]) if label != whole[at]}
    read = [[stated.get(at, label) for at, label in enumerate(naming)] for naming in read]
    if any(len({*own} - {None}) < len({*plain} - {None}) for own, plain in zip(read, namings, strict=True)):
        raise InputError(
            f"aliases= joins or drops classes that each have a score column ({listing(whole)}). Add up the "
            "columns of each joined class and pass one column a class, or leave out score=."
        )
    return read


def _sortable(key: Any) -> Label:
    return key if isinstance(key, int | str) else str(key)
