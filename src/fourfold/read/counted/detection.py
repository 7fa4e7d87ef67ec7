"""Telling a counted matrix from a file of rows. Every command asks, so the parser is imported only for small files."""

from __future__ import annotations

import re
from os import PathLike
from typing import Unpack

from ...core.errors import InputError
from ..files.formats import kind_of
from ..files.options import FileOptions
from ..files.streams import Source
from ..options import Options
from .crosstab import Crosstab

_SMALL_BYTES, _FEW_LINES = 1 << 16, 200
_PRINTOUT = re.compile(r"^[ #>=]*confusion matrix", re.I | re.M)


def names_its_axes(path: str | PathLike[str], **file: Unpack[FileOptions]) -> bool:
    """Whether the file is a counted matrix that says which way round it is.

    Only a small file is parsed, and a pipe is left for its reader. What cannot be read is no matrix.
    """
    try:
        found = _small_table(Source(path, file.get("encoding"), peek=True), file)
        if found is None:
            return False
        from .axes import stated_rows
        from .matrix import count_crosstab

        if not any(stated_rows(found)):
            return False
        # A file of rows can have roles in its header, but not above it or before each label.
        # Its first row looks like column labels where the truth is empty, but then its rows are no classes.
        down = list(found.down or ())
        titled = all(stated_rows(found)) and found.titles[1] and len(set(down)) == len(down) > 1
        if titled or all(stated_rows(found._replace(titles=(None, "")))):
            return True
        counts = count_crosstab(found, None, Options(match="exact", expects_truth=False))
    except InputError:
        return False
    could_be_labels = counts.mass.rows.max(initial=0) < counts.k or len(found.across or ()) < 2
    return not could_be_labels and all(note.code != "no_class" for note in counts.notes)


def _small_table(source: Source, file: FileOptions) -> Crosstab | None:
    if len(source.start(_SMALL_BYTES)) == _SMALL_BYTES:
        return None
    kind = kind_of(source)
    if kind == "text" and (
        len((text := source.decoded()).splitlines()) <= _FEW_LINES or _PRINTOUT.search(text)
    ):
        from .files import from_text

        return from_text(text, source.name, file)
    if kind == "workbook":
        from .files import from_workbook

        return from_workbook(source, file)
    return None
