"""Sentences from a table, with one row a token or one row a sentence."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np

from ...core.errors import InputError, listing, quote
from ...core.labels import spelling
from ...core.mass import Array
from ...core.meta import Note
from ...read.memory.columns import Coded, as_column, encode, objects
from ...read.memory.frames import Frame
from ...read.numbers import Place
from ...read.options import as_list
from ...read.table import SAMPLE, Table, as_objects
from ...read.tally import join
from .conll import Conll, names_sentence, names_tokens
from .sides import (
    Side,
    SpanSide,
    TaggedSide,
    from_sentences,
    holds_sentences,
)


@dataclass(frozen=True)
class Layout:
    """The columns besides the tags: the sentence ids, the tokens, and `keys` such as groups, by their roles."""

    sentence: Any = None
    tokens: Any = None
    keys: Mapping[str, Any] = field(default_factory=dict)
    id: Any = None


@dataclass(frozen=True)
class Corpus:
    """The `sides` by role, and the `keys` with one value a sentence. `text` says that '1' is the number 1."""

    sides: Mapping[str, Side]
    keys: Mapping[str, Coded] = field(default_factory=dict)
    text: bool = False
    notes: Sequence[Note] = ()
    paths: Sequence[Path] = ()


def read_table(table: Table, roles: Mapping[str, Any], layout: Layout) -> Corpus:
    """A table with one row a token and a column of sentence ids, or with one row a sentence."""
    others = [name for name in table.columns if name not in roles.values()]
    ids = [table.column(name, "sentence") for name in as_list(layout.sentence)]
    ids = ids or [name for name in others if names_sentence(name)][:1]
    usual = sorted(filter(names_tokens, others), key=lambda name: "text" in str(name).lower())[:1]
    tokens = usual if layout.tokens is None else [table.column(layout.tokens, "tokens")]
    keys = {role: table.column(name, role) for role, name in layout.keys.items()}
    columns = _whole_columns(table, list(dict.fromkeys([*roles.values(), *ids, *tokens, *keys.values()])))
    tags = {role: columns[name] for role, name in roles.items()}
    words = _cells(columns[tokens[0]]) if tokens else None
    label = {role: table.name if len(roles) == 1 and table.paths else role for role in roles}
    if any(holds_sentences(x.values if isinstance(x, Coded) else x) for x in tags.values()):
        sides = {
            role: with_tokens(
                from_sentences(_cells(column).tolist(), role, label[role], _row_place(table, roles[role])),
                words,
                required=layout.tokens is not None,
            )
            for role, column in tags.items()
        }
    elif ids:
        starts = _sentence_starts([encode(columns[name]) for name in ids], table.place)
        firsts = [map(str, _cells(columns[name][starts[:-1]])) for name in ids]
        found = None if isinstance(table, Conll) else list(zip(*firsts, strict=True))
        sides = {
            role: TaggedSide(
                label[role], encode(column), starts, _row_place(table, roles[role]), words, found
            )
            for role, column in tags.items()
        }
    else:
        raise InputError(
            f"{table.name} has one tag a row, and it is unclear which column numbers the sentences. "
            f"Name it with sentence=. The columns are {listing(table.columns, 20)}."
        )
    by_row = {role: encode(columns[name]) for role, name in keys.items()}
    return Corpus(
        sides, per_sentence(by_row, next(iter(sides.values()))), table.text, table.notes, table.paths
    )


def _sentence_starts(columns: Sequence[Coded], place: Place) -> Array:
    """Where each run of one sentence id starts, and then the number of rows."""
    keys = np.array([_filled_in(column, place) for column in columns])
    starts = np.flatnonzero(np.diff(keys, prepend=-1).any(0))
    order = np.lexsort(keys[:, starts])
    again = starts[order[1:][(np.diff(keys[:, starts[order]]) == 0).all(0)]]
    if len(again):
        row = int(again.min())
        shown = ", ".join(quote(column[row : row + 1].decode()[0]) for column in columns)
        raise InputError(
            f"Sentence {shown} comes again at {place(row).rstrip(',')}, after other sentences. Sort the rows by "
            "sentence and token. If the numbers restart in each document, name both columns: "
            "sentence=['document', 'sentence']."
        )
    return np.append(starts, keys.shape[1])


def _filled_in(ids: Coded, place: Place) -> Array:
    """A code for each row's sentence. Ids are on every row, or else only on the first row of each sentence."""
    spelt = encode([*map(spelling, ids.values.tolist()), None])
    codes = spelt.codes[ids.codes].astype(np.int64)
    given = np.array([x is not None for x in spelt.values])[codes]
    words = np.array([isinstance(x, str) for x in spelt.values])[codes]
    unfit = None
    if not given.all() and (not given[0] or (np.diff(codes[given]) == 0).any()):
        unfit = ~given
    elif 0 < 2 * words.sum() < given.sum():  # a stray word among numbers would cut its sentence in two
        unfit = words
    if unfit is not None:
        row = int(unfit.argmax())
        raise InputError(
            f"The sentence id at {place(row).rstrip(',')} is {quote(spelt.values[codes[row]] or '')}. "
            "Give that row the id of its sentence."
        )
    return codes[np.maximum.accumulate(np.arange(len(codes)) * given)]


def _row_place(table: Table, column: Any) -> Place:
    return lambda row: f"Column {quote(column)} at {table.place(row).rstrip(',')}"


def _cells(column: Coded | Array) -> Array:
    return column.decode() if isinstance(column, Coded) else column


def _whole_columns(table: Table, names: Sequence[Any]) -> dict[Any, Coded | Array]:
    """Each column from top to bottom: coded or, where its cells are lists, as objects."""
    # A frame's own slices would take a column of lists for a column of labels, and refuse it.
    batches = [[table.fetch(name) for name in names]] if isinstance(table, Frame) else table.slices(names)
    parts = [[_part(column) for column in batch] for batch in batches]
    whole: dict[Any, Coded | Array] = {}
    for at, name in enumerate(names):
        own = [batch[at] for batch in parts]
        coded = [part for part in own if isinstance(part, Coded)]
        whole[name] = (
            join(coded or [encode([])]) if len(coded) == len(own) else np.concatenate(list(map(_cells, own)))
        )
    if len({len(column) for column in whole.values()}) > 1:
        sizes = ", ".join(f"{quote(name)} has {len(column):,}" for name, column in whole.items())
        raise InputError(f"The columns of {table.name} differ in length: {sizes}.")
    return whole


def _part(column: Any) -> Coded | Array:
    if isinstance(column, Coded):
        return column
    arrow = hasattr(column, "to_pylist")
    head = as_objects(column[:SAMPLE]) if arrow else islice(column, SAMPLE)
    if holds_sentences(cell for cell in head if not isinstance(cell, str)):
        return objects(
            column.to_list() if hasattr(column, "to_list") else as_objects(column) if arrow else column
        )
    return encode(as_column(column, "A column"))


def with_tokens(side: Side, tokens: Any, required: bool = True) -> Side:
    """With the tokens, or the text, of each sentence."""
    if tokens is None:
        return side
    rows = list(tokens)
    if isinstance(side, SpanSide):
        if len(rows) == len(side) and all(isinstance(row, str) for row in rows):
            return replace(side, words=objects(rows))
    else:
        rows = (
            [row.split() if isinstance(row, str) else row for row in rows]
            if len(rows) == len(side)
            else [rows]
        )
        if [len(row) if hasattr(row, "__len__") else -1 for row in rows] == np.diff(side.starts).tolist():
            return replace(side, words=objects(chain.from_iterable(rows)))
    if required:
        raise InputError(
            "tokens= needs one token for each tag of each sentence or, for character spans, each sentence's text."
        )
    return side


def per_sentence(columns: Mapping[str, Coded], side: Side) -> dict[str, Coded]:
    """Columns with a value for each sentence, or with the same value on all of a sentence's tokens."""
    found = {}
    for role, column in columns.items():
        if len(column) != len(side):
            if isinstance(side, SpanSide) or len(column) != side.starts[-1]:
                raise InputError(
                    f"{role} has {len(column):,} values for {len(side):,} sentences. Pass one for each sentence."
                )
            firsts = np.minimum(side.starts[:-1], len(column) - 1)
            changes = column.codes != np.repeat(column.codes[firsts], np.diff(side.starts))
            if changes.any():
                raise InputError(
                    f"{role} changes inside a sentence: see {side.place(int(changes.argmax())).rstrip(',')}. "
                    "It takes one value for each sentence."
                )
            column = column[firsts]
        found[role] = column
    return found
