"""The two sides of multilabel rows, in any of their forms, as the columns to read and what those mean."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, Unpack

import numpy as np

from ...core.errors import InputError
from ...read.files.options import FileOptions
from ...read.joins.ids import Id
from ...read.joins.join import Joined
from ...read.memory.columns import Column, Opaque
from ...read.memory.frames import Batches
from ...read.opening import expected_names, open_table
from ...read.options import Options, as_list
from ...read.roles.class_columns import named_columns
from ...read.roles.multilabel_columns import Side, choose_columns
from ...read.table import SAMPLE, Table, blocks, refuse_reordered
from .cells import ListedRows, Survey, is_spaced

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Layout(NamedTuple):
    """How one side ("truth", "pred" or "score") is given.

    There is a column for each of `names`, unless it is `listed`. Then each cell of its one column holds a value
    for each of `names` or, with no names, the row's labels. `spaced` says that spaces separate those.
    """

    side: str
    names: Sequence[Hashable]
    columns: Sequence[Column]
    listed: bool = False
    spaced: bool = False

    @property
    def roles(self) -> dict[str, Column]:
        names = ["sets"] if self.listed or not self.names else self.names
        return {f"{self.side} {name}": column for name, column in zip(names, self.columns, strict=True)}


class Sides(NamedTuple):
    """Both layouts, with the `data=` and `id=` under which to bind their roles."""

    truth: Layout
    other: Layout
    table: Table | None = None
    id: Id = None


@dataclass(frozen=True)
class SparseRows(Opaque):
    """A sparse matrix of ones, with the label of each column."""

    matrix: csr_array
    names: Sequence[Hashable]

    def __len__(self) -> int:
        return int(self.matrix.shape[0])

    def __getitem__(self, index: slice) -> SparseRows:
        """A view, where SciPy's own slices are copies."""
        start, stop, _ = index.indices(len(self))
        ends = self.matrix.indptr[start : stop + 1]
        entries = slice(ends[0], ends[-1])
        parts = self.matrix.data[entries], self.matrix.indices[entries], ends - ends[0]
        return SparseRows(type(self.matrix)(parts, (stop - start, len(self.names))), self.names)


def open_sides(
    truth: Any,
    pred: Any,
    score: Any,
    threshold: object,
    options: Options,
    *,
    data: object = None,
    id: Id = None,
    taken: Sequence[Hashable] = (),
    **files: Unpack[FileOptions],
) -> Sides:
    """The arguments of `multilabel` as two layouts. `taken` are the columns of its other roles."""
    if pred is not None and score is not None:
        raise InputError("Pass either pred or score=, not both.")
    scored = score is not None or (pred is None and threshold is not None)
    side, other = ("score", score) if scored else ("pred", pred)
    if data is None:
        if truth is None or other is None:
            raise InputError("multilabel needs truth= and either pred= or score=, or else a file of each.")
        refuse_reordered({"truth": truth, side: other})
        layouts = [_in_memory("truth", truth, options), _in_memory(side, other, options)]
        return Sides(*_with_meaning(layouts, None, options), None, id)
    table = open_table(data, expected=expected_names(truth, other, id, taken), **files)
    table, ours, theirs, fractions = choose_columns(table, truth, other, taken, id)
    layouts = [_in_table("truth", ours), _in_table("score" if fractions else side, theirs)]
    return Sides(*_with_meaning(layouts, table, options), table, None if isinstance(table, Joined) else id)


def _in_table(side: str, columns: Side) -> Layout:
    listed = None in columns
    return Layout(side, [] if listed else list(columns), list(columns.values()), listed)


def _in_memory(side: str, given: Any, options: Options) -> Layout:
    if hasattr(given, "tocsr"):
        return Layout(side, [], [_sparse(side, given.tocsr(), options)])
    if not isinstance(given, list | tuple) or side == "score":
        if (named := named_columns(given)) is not None:
            bare = list(named) == list(range(len(named)))
            return Layout(
                side, _bare_names(len(named), options) if bare else list(named), list(named.values())
            )
        if getattr(given, "ndim", 1) != 1 or isinstance(given, str) or not isinstance(given, Iterable):
            sets = "" if side == "score" else ", or a set of labels for each row"
            raise InputError(f"{side} must have a column for each label{sets}.")
        given = given.to_pylist() if hasattr(given, "to_pylist") else as_list(given)
    return Layout(side, [], [ListedRows(given)], listed=True)


def _sparse(side: str, matrix: csr_array, options: Options) -> SparseRows:
    if not matrix.has_canonical_format or not matrix.data.all():
        matrix = matrix.copy()
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
    if side == "score" or (matrix.data != 1).any():
        raise InputError(f"A sparse {side} must hold 0 and 1 only. For scores, pass a dense array as score=.")
    ones = type(matrix)((np.ones(matrix.nnz, np.int8), matrix.indices, matrix.indptr), matrix.shape)
    return SparseRows(ones, _bare_names(matrix.shape[1], options))


def _bare_names(size: int, options: Options) -> list[Hashable]:
    names = list(range(size)) if options.labels is None else as_list(options.labels)
    if len(names) != size:
        raise InputError(f"There are {size} columns, but labels= names {len(names)}. Name each column.")
    return names


def _with_meaning(layouts: Sequence[Layout], table: Table | None, options: Options) -> tuple[Layout, Layout]:
    """The layouts, after reading enough cells to tell lists of labels from lists with a value for each label."""
    listed = [layout for layout in layouts if layout.listed]
    surveys = {layout.side: Survey() for layout in listed}
    labelled = [survey for side, survey in surveys.items() if side != "score"]
    for columns in _slices(listed, table) if listed else ():
        for (side, survey), column in zip(surveys.items(), columns, strict=True):
            if side != "score" or not survey.lengths:
                survey.add(column)
        if not any(x.is_open for x in labelled) and any(x.separated for x in surveys.values()):
            break
    spaced = is_spaced(labelled, None if options.labels is None else as_list(options.labels))

    def settled(layout: Layout) -> Layout:
        if not layout.listed:
            return layout
        survey = surveys[layout.side]
        if layout.side != "score":
            width = survey.indicators(layout.side, [x for x in labelled if x is not survey])
        elif (width := max(survey.lengths, default=0)) < 1:
            # Plain numbers are the scores of the label that names the column.
            if table is None:
                raise InputError("score must have a column for each label.")
            name = layout.columns[0][1] if isinstance(table, Joined) else layout.columns[0]
            return layout._replace(names=[name], listed=False)
        return layout._replace(names=_bare_names(width, options) if width else [], spaced=spaced)

    return settled(layouts[0]), settled(layouts[1])


def _slices(listed: Sequence[Layout], table: Table | None) -> Iterator[Sequence[Column]]:
    """The listed columns in slices, the first of them short, since most columns show at once what they are."""
    given = [layout.columns[0] for layout in listed]
    if isinstance(table, Batches) and table.once and table.first:
        table = table.first  # the rest can be read only once, and are held to what the first batch shows
    slices = (
        blocks(given) if table is None else table.slices([table.column(x.columns[0], x.side) for x in listed])
    )
    for at, columns in enumerate(slices):
        if not at:
            yield [column[:SAMPLE] for column in columns]
        yield columns
