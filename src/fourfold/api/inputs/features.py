"""The option `features=`: which columns it means, and the search for weak slices over them."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sized
from typing import Any, NamedTuple

from ...analysis.slices.summary import SliceSummary, summarise_slices
from ...analysis.slices.weighting import weighted_rows
from ...core.errors import InputError, listing, quote
from ...metrics.catalogue import Query
from ...read.features.reading import ROLE, own_name, read_features
from ...read.memory.columns import library
from ...read.memory.frames import Frame, as_frame
from ...read.opening import is_file
from ...read.options import as_list
from ...read.second_pass.rows import CountedRows
from ...read.table import refuse_reordered

DEPTH, TOP = 2, 5


class Features(NamedTuple):
    """`columns` has each feature by its name: its values or, with `data=`, the name again. None is every column."""

    columns: Mapping[Hashable, Any] | None

    @classmethod
    def of(cls, features: Any, truth: Any, data: Any) -> Features:
        """From the argument `features`, in which True or None stands for every column of `data`."""
        if features is None or features is True:
            if data is None:
                raise InputError(
                    "There are no features to search. Pass the columns that describe the rows, such as "
                    "features=X_test, or a frame or file as data=."
                )
            return cls(None)
        if data is not None:
            if as_frame(features) is not None:
                raise InputError("With data=, features= names its columns. Put the features into the data.")
            if not (names := as_list(features)):
                raise InputError("features= names no column. Name some, or leave it out to search them all.")
            return cls({own_name(name): name for name in names})
        is_names = isinstance(features, list | tuple) and all(isinstance(x, str) for x in features)
        if isinstance(features, str) or (
            is_names and isinstance(truth, Sized) and len(features) != len(truth)
        ):
            raise InputError(
                f"features= has {listing(as_list(features)) or 'nothing'}, and not a value for each row. "
                "To name columns, also pass data= (a frame or a file)."
            )
        if (table := in_memory(features, "feature")) is None:
            raise InputError(
                f"features= takes a frame, an array or a dict of columns, not {quote(features)}. For a file or a "
                "lazy frame, pass it as data= and name its columns."
            )
        refuse_reordered({"truth": truth, "features": features})
        return cls({own_name(name): table.fetch(table.column(name, "features")) for name in table.columns})

    @property
    def roles(self) -> dict[str, Any]:
        """The columns by role, as `prepare` takes them."""
        return {f"{ROLE}{name}": column for name, column in (self.columns or {}).items()}

    def search(
        self, source: CountedRows, query: Query, level: float, depth: int = DEPTH, top: int = TOP
    ) -> SliceSummary:
        names = None if self.columns is None else dict(zip(self.roles, self.columns, strict=True))
        read = weighted_rows(read_features(source, names), source.table)
        return summarise_slices(read, query, depth, level, top, strict=names is None)


def in_memory(features: Any, name: Hashable) -> Frame | None:
    """Features as a table, unless they are a file or lazy. A lone column has its own name, or else `name`."""
    if library(features) == "scipy":
        raise InputError(
            "features= is a sparse matrix. Pass a few columns that describe the rows, as a frame."
        )
    if (frame := as_frame(features)) is not None:
        return frame
    if is_file(features) or hasattr(type(features), "columns") or not isinstance(features, Sized):
        return None
    listed = list(features) if isinstance(features, list | tuple) else []
    columns = listed if listed and hasattr(listed[0], "name") else [features]
    return Frame(
        names := [getattr(x, "name", None) or name for x in columns], lambda x: columns[names.index(x)]
    )
