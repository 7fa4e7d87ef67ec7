"""A value for each image, such as its group or its patient, from wherever the user has it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from os.path import splitext
from typing import Any

from ..core.errors import InputError, listing, quote
from ..core.keys import Key
from ..core.labels import spelling
from ..read.memory.columns import Coded, as_column, encode
from ..read.roles.usual_names import is_id
from ..read.table import Table


def image_columns(
    given: Mapping[Key, Any], images: Sequence[Any], records: Sequence[Mapping[str, Any]] = ()
) -> dict[Key, Coded]:
    """Each is a function of the image's name, a mapping from it, a field of `records`, or a value an image."""
    names = _names(images, records)
    columns = {}
    for key, column in given.items():
        if callable(column):
            column = [column(own[-1]) for own in names]
        elif isinstance(column, Mapping):
            column = _looked_up(column, names, f"{key}")
        elif isinstance(column, str):
            if not any(column in record for record in records):
                fields = f" They have {listing(records[0])}." if records else ""
                raise InputError(
                    f"The images have no field {quote(column)} for {key}.{fields} To name a column, also pass a "
                    "table with a row for each image as data=."
                )
            column = [record.get(column) for record in records]
        columns[key] = encode(as_column(column, str(key)))
        if len(columns[key]) != len(images):
            raise InputError(
                f"{key} has {len(columns[key]):,} values for {len(images):,} images. Pass one for each."
            )
    return columns


def table_columns(
    table: Table,
    given: Mapping[Key, Any],
    id: Any,
    images: Sequence[Any],
    records: Sequence[Mapping[str, Any]] = (),
) -> dict[Key, Coded]:
    """The named columns of a table with a row an image, whose column `id` has the image's id or file name."""
    usual = [name for name in table.columns if is_id(name)]
    if id is None and len(usual) != 1:
        raise InputError(
            f"It is unclear which column of {table.name} names the images. Choose it with id=. "
            f"The columns are {listing(table.columns, 20)}."
        )
    wanted = [
        usual[0] if id is None else table.column(id, "id"),
        *(table.column(x, str(k)) for k, x in given.items()),
    ]
    ids, *values = table.lists(wanted)
    places: dict[Any, int] = {}
    for at, image in enumerate(ids):
        if places.setdefault(image, at) != at:
            raise InputError(f"{table.name} has more than one row for the image {quote(image)}. Keep one.")
    rows = _looked_up(places, _names(images, records), table.name)
    return {key: encode([column[row] for row in rows]) for key, column in zip(given, values, strict=True)}


def _names(images: Sequence[Any], records: Sequence[Mapping[str, Any]]) -> list[tuple[Any, ...]]:
    """What each image may be called: its id, and then any file name."""
    files = [record.get("file_name") for record in records] or [None] * len(images)
    return [(image, file) if file else (image,) for image, file in zip(images, files, strict=True)]


def _looked_up(values: Mapping[Any, Any], names: Sequence[tuple[Any, ...]], source: str) -> list[Any]:
    """Each image's value. A file name matches with or without its suffix."""
    known = {spelling(splitext(x)[0]): y for x, y in values.items() if isinstance(x, str)}
    known |= {spelling(x): y for x, y in values.items()}
    found = []
    for own in names:
        spelt = [spelling(x) for x in (*own, *(splitext(x)[0] for x in own[1:]))]
        if (name := next((x for x in spelt if x in known), None)) is None:
            raise InputError(
                f"{source} has nothing for the image {quote(own[-1])}. It has {listing(values, 4)}."
            )
        found.append(known[name])
    return found
