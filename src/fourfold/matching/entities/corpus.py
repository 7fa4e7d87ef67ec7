"""The truth and the predictions of the same sentences, from memory, a table or files."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, Unpack

from ...core.errors import InputError, listing, quote
from ...core.mass import Array
from ...read.files.formats import kind_of
from ...read.files.options import FileOptions
from ...read.files.streams import Source
from ...read.memory.columns import as_column, encode, objects
from ...read.opening import GUESS, bind, is_file, open_table
from ...read.options import as_list
from ...read.roles.label_columns import guess
from ...read.table import Table
from ..folders import as_folder
from ..json_files import json_records
from .alignment import aligned
from .annotations import content_key
from .conll import SENTENCE, Conll, is_conll, names_tags
from .schemes import is_tag, split_tag
from .sides import Side, TaggedSide, from_memory, from_sentences, holds_sentences
from .tables import Corpus, Layout, per_sentence, read_table, with_tokens


def read_corpus(truth: Any, pred: Any, data: Any, layout: Layout, **files: Unpack[FileOptions]) -> Corpus:
    """Both sides, checked to hold the same sentences."""
    if data is None and pred is None and is_file(truth):
        truth, data = None, truth
    if data is not None:
        corpus = _read_source(data, {"truth": truth, "pred": pred}, layout, files)
    elif truth is None or pred is None:
        raise InputError(
            f"{'truth' if truth is None else 'pred'} is missing. Pass truth and pred, or a frame or file as data=."
        )
    else:
        ours = _read_side(truth, "truth", layout, files)
        # A column's name belongs to the file that the truth is in, and a column of ids to both sides.
        shared = layout.sentence if is_file(pred) == is_file(truth) else None
        theirs = _read_side(pred, "pred", Layout(shared), files)
        corpus = replace(
            ours,
            sides={**ours.sides, **theirs.sides},
            notes=[*ours.notes, *theirs.notes],
            paths=[*ours.paths, *theirs.paths],
        )
    true, said = aligned(corpus.sides["truth"], corpus.sides["pred"])
    return replace(corpus, sides={"truth": true, "pred": said})


def _read_side(given: Any, role: str, layout: Layout, files: FileOptions) -> Corpus:
    if is_file(given):
        return _read_source(given, {role: None}, layout, files)
    if layout.sentence is not None:
        ids = (
            layout.sentence
            if isinstance(layout.sentence, list) and holds_sentences(layout.sentence[:1])
            else [layout.sentence]
        )
        names = ["sentence", *(f"sentence {at + 2}" for at in range(len(ids) - 1))]
        table = bind(
            {role: given, **dict(zip(names, ids, strict=True)), "tokens": layout.tokens, **layout.keys}, None
        )
        tokens = None if layout.tokens is None else "tokens"
        return read_table(table.table, {role: role}, Layout(names, tokens, {key: key for key in layout.keys}))
    side = with_tokens(from_memory(given, role), layout.tokens)
    return Corpus(
        {role: side}, per_sentence({x: encode(as_column(y, x)) for x, y in layout.keys.items()}, side)
    )


def _read_source(data: Any, roles: Mapping[str, Any], layout: Layout, files: FileOptions) -> Corpus:
    """A file or table that holds the sides in `roles`, each in the column that is named or else usual."""
    given = (*roles.values(), layout.tokens, *as_list(layout.sentence), *layout.keys.values())
    expected = [name for name in given if isinstance(name, str)]
    name, paths = "data=", []
    if is_file(data) and as_folder(data) is None:
        source = Source(data, files.get("encoding"), peek=True)
        kind, name, paths = kind_of(source), source.name, [source.path] if source.path else []
        if kind == "text" and files.get("sep") is None and is_conll(source, expected):
            return _read_conll(Conll(source, expected), roles, layout)
        if kind == "json":
            data = json_records(source)
            data = [data] if isinstance(data, Mapping) and _is_one_document(data) else data
    if isinstance(data, list | tuple) and data and not any(map(is_file, data[:1])):
        if (corpus := _read_documents(data, roles, layout, name)) is not None:
            return replace(corpus, paths=paths)
        if isinstance(data[0], Mapping):
            data = {
                key: objects(x.get(key) for x in data) for key in dict.fromkeys(chain.from_iterable(data))
            }
    table = open_table(data, expected=expected, **files)
    table.name = name if table.name == Table.name and paths else table.name
    if len(roles) == 1:
        names: Mapping[str, Any] = {role: _tag_column(table, role) for role in roles}
    else:
        table, names = bind({x: GUESS if y is None else y for x, y in roles.items()}, table, id=layout.id)
    return replace(read_table(table, names, layout), paths=[*paths, *table.paths])


def _is_one_document(record: Mapping[str, Any]) -> bool:
    """Whether a JSON file's one object is a sentence, as opposed to a table's columns."""
    return any(not isinstance(value, list) for value in record.values()) or (
        (key := content_key([record], "truth")) is not None and not holds_sentences(record[key])
    )


def _read_documents(
    items: Sequence[Any], roles: Mapping[str, Any], layout: Layout, name: str
) -> Corpus | None:
    """Sentences whose shape says where their tags or spans are, or None where they are a table's rows."""
    found = {content_key(items, role) for role in roles}
    records = isinstance(items[0], Mapping)
    if any(x is not None for x in roles.values()) or len(found) < len(roles) or (records and None in found):
        return None
    sides = {role: from_sentences(items, role, name) for role in roles}

    def column(key: Any, role: str) -> Array:
        rows = (
            [{**x, **x["data"]} if isinstance(x.get("data"), Mapping) else x for x in items]
            if records
            else []
        )
        if not isinstance(key, str) or not any(key in row for row in rows):
            raise InputError(f"The sentences of {name} have no field {quote(key)} for {role}.")
        return objects(row.get(key) for row in rows)

    if layout.tokens is not None:
        sides = {role: with_tokens(side, column(layout.tokens, "tokens=")) for role, side in sides.items()}
    return Corpus(sides, {role: encode(column(key, role)) for role, key in layout.keys.items()})


def _read_conll(table: Conll, roles: Mapping[str, Any], layout: Layout) -> Corpus:
    """As for conlleval, the tags are in the last columns and the token is in the first."""
    if len(table.columns) < len(roles):
        raise InputError(
            f"{table.name} has one column, so it cannot hold both the truth and the predictions. Pass a file for each."
        )
    last = dict(zip(roles, table.columns[-len(roles) :], strict=True))
    headed = isinstance(table.columns[0], str)
    names = {
        role: table.column(name, role) if name is not None else (headed and guess(table, role)) or last[role]
        for role, name in roles.items()
    }
    if len(set(names.values())) < len(names):
        raise InputError(f"Name both the truth and pred columns of {table.name}: {listing(table.columns)}.")
    first = None if headed or table.columns[0] in names.values() else table.columns[0]
    sentence = SENTENCE if layout.sentence is None else layout.sentence
    tokens = first if layout.tokens is None else layout.tokens
    corpus = read_table(table, names, replace(layout, sentence=sentence, tokens=tokens))
    if len(roles) == 2 and roles["truth"] is None:
        _refuse_one_side(table, *corpus.sides.values())
    return corpus


def _refuse_one_side(table: Conll, truth: Side, pred: Side) -> None:
    """Refuse a file of the truth alone, whose last column but one holds words, parts of speech or chunks."""
    true, said = (
        {str(x) for x in side.tags.values if x is not None} if isinstance(side, TaggedSide) else set()
        for side in (truth, pred)
    )
    ours, theirs = ({split_tag(tag)[1] for tag in tags} - {"O"} for tags in (true, said))
    if any(map(is_tag, said)) and (
        not any(map(is_tag, true)) or (len(ours) > 2 and theirs and not ours & theirs)
    ):
        raise InputError(
            f"{table.name} seems to hold one side only: its last two columns have {listing(sorted(true), 3)} and "
            f"{listing(sorted(said), 3)}. "
            "Pass a file for each side, or choose the columns, counting from 0, with truth= and pred=."
        )


def _tag_column(table: Table, role: str) -> Any:
    """The column of tags in a table that holds one side."""
    tagged = [name for name in table.columns if names_tags(name)]
    found = guess(table, role) or (tagged[0] if len(tagged) == 1 else None) or guess(table, "truth")
    if found is None:
        raise InputError(
            f"It is unclear which column of {table.name} holds the tags. The columns are "
            f"{listing(table.columns, 20)}. Name it 'tag', or put both sides in one table and pass it as data=."
        )
    return found
