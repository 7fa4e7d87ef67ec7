"""The confusion matrix."""

from __future__ import annotations

from abc import ABC
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any, Self, Unpack

from ..core.counts import Counts
from ..core.errors import InputError
from ..core.keys import PRED, TRUTH
from ..core.summing import partial_sums, total
from ..read.counting import absolute, count_rows
from ..read.files.options import FileOptions
from ..read.memory.plain_counts import count_plain
from .inputs.options import Shared, class_options, file_options, or_guess, prepare, refuse_unknown
from .matrix_methods import MatrixMethods
from .result import Result, language

if TYPE_CHECKING:
    from ..render.document import Document
    from ..render.locale import Locale
    from .report import Report


@dataclass(frozen=True, eq=False, repr=False, init=False)
class ConfusionMatrix(MatrixMethods, ABC):
    """How often each true class (row) was given each prediction (column). It is immutable, and adds up by label.

    `confusion_matrix` counts one from labels. This makes one from counts.

    Args:
        table: Nested lists, an array, a labelled frame, a file, or text such as "1684,8;29,134".
        rows: What the table's rows are, "truth" or "pred". Both ways are in use, so it is required unless the
            table names its axes.
        tp, fn, fp, tn: The four cells, in place of a table.
        labels, positive, names, ignore, background, lang: As for `confusion_matrix`.
        **file: `encoding`, `sheet`, `sep` and `decimal`, for a file.

    Example:
        >>> cm = ConfusionMatrix([[1684, 8], [29, 134]], rows="truth", labels=[0, 1], positive=0)
        >>> cm.tp, round(cm.precision, 4)
        (1684, 0.9831)
        >>> ConfusionMatrix(tp=90, fn=10, fp=20, tn=80).sensitivity
        0.9
    """

    parts: tuple[Counts, ...]

    def __init__(
        self,
        table: Any = None,
        *,
        rows: str | None = None,
        tp: int | None = None,
        fn: int | None = None,
        fp: int | None = None,
        tn: int | None = None,
        labels: Any = None,
        positive: Any = None,
        names: Any = None,
        ignore: Any = None,
        background: Any = None,
        lang: str = "en",
        **file: Unpack[FileOptions],
    ) -> None:
        if not isinstance(table, Counts):
            given = Shared(
                labels=labels,
                positive=positive,
                names=names,
                ignore=ignore,
                background=background,
                match="exact",
                encoding=file.get("encoding"),
            )
            table = _read_counted(table, rows, (tp, fn, fp, tn), given, file)
            lang = language(lang)
        vars(self).update(parts=(table,), lang=lang)

    @cached_property
    def counts(self) -> Counts:
        return total(self.parts)

    @property
    def matrix(self) -> Self:
        return self.with_counts(self.counts.matrix_alone()) if self.parts[0].source is not None else self

    def with_counts(self, counts: Counts) -> Self:
        return type(self)(counts, lang=self.lang)

    def report(
        self, *, metrics: Any = (), level: float = 0.95, method: str = "auto", lang: str | None = None
    ) -> Report:
        """The full report, with any further `metrics`."""
        from .report import Report
        from .sections.base import Settings

        return Report(
            self, Settings.checked(metrics, level, method), lang=language(lang or self.lang)
        ).checked()

    def encode(self, ending: str, lang: str | None = None, **options: Any) -> bytes:
        """A file holds the matrix's whole report."""
        return replace(self.report(), presentation=self.presentation).encode(ending, lang, **options)

    def as_shown(self) -> Result:
        """A style, digits or a title call for the matrix's whole report."""
        return (
            replace(self.report(), presentation=self.presentation).as_shown() if self.presentation else self
        )

    def to_dict(self, lang: str | None = None) -> dict[str, Any]:
        return self.report().to_dict(lang)

    def document(self, locale: Locale) -> Document:
        from ..analysis.matrix.confusions import outline
        from ..render.sections.matrix import matrix_document

        return matrix_document(outline(self.counts), locale)

    def page(self, locale: Locale) -> Document:
        return self.report().page(locale)

    def paper(self, locale: Locale) -> Document:
        return self.report().paper(locale)

    def __add__(self, other: object) -> Self:
        if not isinstance(other, MatrixMethods):
            return NotImplemented
        added = other.parts if type(other) is type(self) else (other.matrix.counts,)
        result = self.with_counts(self.parts[0])
        vars(result)["parts"] = partial_sums([*self.parts, *added])
        return result

    @classmethod
    def __subclasshook__(cls, other: type) -> bool:
        """A report counts as its matrix."""
        return issubclass(other, MatrixMethods) if cls is ConfusionMatrix else NotImplemented


def _read_counted(
    table: Any, rows: str | None, cells: tuple[int | None, ...], options: Shared, file: FileOptions
) -> Counts:
    from ..read.counted.four_cells import count_cells
    from ..read.counted.matrix import count_table

    chosen, (tp, fn, fp, tn) = class_options(options), cells
    refuse_unknown(file, FileOptions.__annotations__)
    if all(cell is None for cell in cells) == (table is None) or (table is None and rows is not None):
        raise InputError(
            "Pass either a table of counts, with rows=, or the four cells tp=, fn=, fp= and tn=."
        )
    counts = (
        count_cells(tp, fn, fp, tn, chosen) if table is None else count_table(table, rows, chosen, **file)
    )
    return counts.with_meta(paths=absolute(table) | chosen.paths)


def _matrix_in_file(options: Shared) -> Counts | None:
    """The counts, if `data=` is a file with a counted matrix that names its axes, and no option is about rows."""
    from ..read.counted.detection import names_its_axes

    given: Mapping[str, Any] = options
    path, file = given.get("data"), file_options(options)
    for_rows = any(given.get(name) is not None for name in ("count", "weight", "cluster", "id", "header"))
    if for_rows or not isinstance(path, str | PathLike) or not names_its_axes(path, **file):
        return None
    return _read_counted(path, None, (None,) * 4, {**options, "match": given.get("match") or "exact"}, file)


def confusion_matrix(
    truth: Any = None, pred: Any = None, *, lang: str | None = None, **options: Unpack[Shared]
) -> ConfusionMatrix:
    """Count true labels against predictions.

    The options mean the same in every function that reads rows.

    Args:
        truth, pred: One label a row: lists, arrays, Series or tensors. With `data`, the names of columns, which
            are found by their usual names when left out.
        data: A frame, a file or files, a lazy frame, or an iterator of batches. A file may also hold a counted matrix
            that names its axes.
        positive: The positive class. It is 1 or True for 0/1, -1/+1 and booleans, and otherwise never guessed.
        labels: The order of the classes. It never drops a row.
        names: A mapping from label to the name to show, or a file with those two columns.
        ignore: A true label, or several, whose rows are left out.
        background: A class that is in the matrix and in every error, and in no average.
        missing: What a missing prediction is: "wrong" (the default), "drop" or "error".
        match: When two spellings are one class: "auto" (the default), "exact" or "loose". With "contains", an
            answer is the one class that it names.
        aliases: A mapping from spelling to class, a file of those two columns, or a function of an answer.
        count: How many rows each row stands for.
        weight: Sampling weights.
        cluster: Which rows belong together (patient, user, document), for intervals.
        id: The column or columns that join a file of truth to a file of predictions.
        encoding, sheet, sep, header, decimal: How a file is written, where that is in doubt.
        lang: "en" or "zh-TW", for what the result shows.

    Returns:
        The matrix, with the truth in rows.

    Example:
        >>> confusion_matrix(["spam", "spam", "ham"], ["spam", "ham", "ham"], positive="spam").recall
        0.5
    """
    simple = lang is None and (not options or options.keys() <= {"positive", "weight"})
    if simple and (plain := count_plain(truth, pred, options.get("positive"), options.get("weight"))):
        return ConfusionMatrix(plain)
    if isinstance(truth, str | PathLike) and pred is None and options.get("data") is None:
        raise InputError("To read a file, pass it as data=.")
    roles = {TRUTH: or_guess(truth, "truth", options), PRED: or_guess(pred, "pred", options)}
    guessed = truth is None and pred is None
    try:
        bound, chosen = prepare(roles, options)
    except InputError:
        if not (guessed and (counts := _matrix_in_file(options))):
            raise
        return ConfusionMatrix(counts, lang=language(lang))
    # The titles of a matrix's axes can pass for the names of columns, but then no true label repeats.
    true = list(filter(None, bound.table.peek(bound.names["truth"]))) if guessed and bound.table.paths else []
    if true and len(set(true)) == len(true) and (counts := _matrix_in_file(options)):
        return ConfusionMatrix(counts, lang=language(lang))
    return ConfusionMatrix(Counts.of(count_rows(bound, [TRUTH, PRED], chosen)), lang=language(lang))
