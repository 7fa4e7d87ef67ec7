"""The options that say what to read, which most commands share."""

import os
import stat
import sys
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Annotated, Any, cast

import fourfold as ff

from ..core.errors import InputError
from .arguments import Many, Option, Text, given, one_or_several, pairs, several

if TYPE_CHECKING:
    from ..api.inputs.options import Shared


def piped() -> bool:
    """Whether standard input is a pipe or a file, and not a terminal or nothing."""
    return sys.stdin is not None and stat.S_IFMT(os.fstat(0).st_mode) in (stat.S_IFIFO, stat.S_IFREG)


def file_or_pairs(text: str | None, name: str) -> Any:
    """A file's name as it is, or pairs typed out."""
    return pairs(text, name) if text and "=" in text and not os.path.exists(text) else text


_COLUMNS, _CLASSES, _COUNTED, _FILES = "Columns", "Classes and rows", "A counted matrix", "Files"
_ABOUT_FILES = (
    "FILE is CSV, TSV, Parquet, Arrow, JSON Lines, JSON, xlsx, .npy, a counted matrix, a saved result, or - for "
    "standard input. Several files add up; a file of truth and one of predictions are joined."
)
_CELLS = ("tp", "fn", "fp", "tn")
_FILE_OPTIONS = ("encoding", "sheet", "sep", "decimal")
_CLASS_OPTIONS = ("labels", "positive", "names", "ignore", "background")
# The options that each kind of counted input can use. Any other needs rows.
_FOR_SAVED = {"files", "labels", "positive", "names", "background", "merge", "encoding"}
_FOR_TABLES = {*_FOR_SAVED, *_CLASS_OPTIONS, *_FILE_OPTIONS, *_CELLS, "counts", "rows"}


@dataclass(frozen=True)
class Inputs:
    files: Annotated[Many, Option("", _ABOUT_FILES, "FILE...", reads=True)] = None
    truth: Annotated[
        Text, Option(_COLUMNS, "The true labels. Found by its usual names if left out.", "COL")
    ] = None
    pred: Annotated[
        Many, Option(_COLUMNS, "The predictions. Found by its usual names if left out.", "COL")
    ] = None
    id: Annotated[Many, Option(_COLUMNS, "Joins a file of truth to a file of predictions.", "COL,...")] = None
    count: Annotated[Text, Option(_COLUMNS, "How many rows each row stands for.", "COL")] = None
    weight: Annotated[Text, Option(_COLUMNS, "Sampling weights.", "COL")] = None
    cluster: Annotated[
        Text, Option(_COLUMNS, "Rows that belong together (patient, user), for intervals.", "COL")
    ] = None
    positive: Annotated[
        Text, Option(_CLASSES, "The positive class. It is 1 for 0/1, and otherwise never guessed.", "LABEL")
    ] = None
    labels: Annotated[Many, Option(_CLASSES, "The order of the classes. No row is dropped.", "A,B,...")] = (
        None
    )
    names: Annotated[
        Text,
        Option(_CLASSES, "Names to show: a file of label and name, or 0=ham,1=spam.", "FILE", reads=True),
    ] = None
    merge: Annotated[
        Text,
        Option(
            _CLASSES, "Merge classes: a file of class and parent, or oak=tree,elm=tree.", "FILE", reads=True
        ),
    ] = None
    ignore: Annotated[Many, Option(_CLASSES, "Leave out the rows with this true label.", "LABEL")] = None
    background: Annotated[
        Text, Option(_CLASSES, "A class that is in every error and in no average.", "LABEL")
    ] = None
    match: Annotated[
        Text, Option(_CLASSES, "Of spellings: auto (default), exact, loose or contains.", "HOW")
    ] = None
    aliases: Annotated[
        Text, Option(_CLASSES, "Other spellings: a file of spelling and class, or Tie=0.", "FILE", reads=True)
    ] = None
    missing: Annotated[
        Text, Option(_CLASSES, "A missing prediction is wrong (default), or: drop, error.", "HOW")
    ] = None
    counts: Annotated[
        Text, Option(_COUNTED, 'A table in place of FILE, such as "1684,8;29,134".', "TABLE", reads=True)
    ] = None
    rows: Annotated[
        Text, Option(_COUNTED, "What the table's rows are, unless it names its axes.", "truth|pred")
    ] = None
    tp: Annotated[Text, Option(_COUNTED, "True positives. The four cells stand in place of FILE.", "N")] = (
        None
    )
    fn: Annotated[Text, Option(_COUNTED, "False negatives: positives that were missed.", "N")] = None
    fp: Annotated[Text, Option(_COUNTED, "False positives: false alarms.", "N")] = None
    tn: Annotated[Text, Option(_COUNTED, "True negatives.", "N")] = None
    encoding: Annotated[
        Text, Option(_FILES, "Of text files, if not UTF-8: cp950, gbk, utf-16, ...", "NAME")
    ] = None
    sheet: Annotated[Text, Option(_FILES, "The sheet of a workbook.", "NAME")] = None
    sep: Annotated[
        Text, Option(_FILES, "The separator, if in doubt: one character, tab or whitespace.", "CHAR")
    ] = None
    header: Annotated[Text, Option(_FILES, "The names' row, from 0 as in pandas, or none.", "LINE|none")] = (
        None
    )
    decimal: Annotated[Text, Option(_FILES, "The decimal mark, where that is in doubt.", ".|,")] = None

    @property
    def sources(self) -> list[str]:
        if self.files:
            return self.files
        if piped():
            return ["-"]
        raise InputError("Name a FILE of labels, or pass a counted matrix with --counts. See --help.")

    @property
    def column(self) -> Text:
        """The one column of predictions."""
        if self.pred and len(self.pred) > 1:
            raise InputError("This command takes one --pred. For several models, use `fourfold compare`.")
        return self.pred[0] if self.pred else None

    def shared(self) -> "Shared":
        """The options of the Python functions, for reading rows."""
        options = self._options() | {"data": self.sources if len(self.sources) > 1 else self.sources[0]}
        return cast("Shared", options)

    def _options(self, *names: str) -> Any:
        """These options as Python takes them, or else all that the Python functions share."""
        from ..api.inputs.options import Shared

        parsed = {
            "id": one_or_several(self.id),
            "labels": several(self.labels),
            "ignore": several(self.ignore),
            "names": file_or_pairs(self.names, "names"),
            "aliases": file_or_pairs(self.aliases, "aliases"),
        }
        values = vars(self) | parsed
        return {name: values[name] for name in names or Shared.__annotations__ if name in values}

    def _typed(self) -> list[str]:
        return [field.name for field in fields(self) if getattr(self, field.name) is not None]

    @property
    def is_table(self) -> bool:
        """Whether an option says that the input is a counted matrix."""
        return not {"counts", "rows", *_CELLS}.isdisjoint(self._typed())

    def counted(self, **unusable: Any) -> list[Any]:
        """Each counted matrix or saved result among the inputs; none where they are rows.

        `unusable` are the command's own options that need rows.
        """
        typed = [*self._typed(), *given(**unusable)]
        kinds = {"table"} if self.is_table else {self._kind(path, typed) for path in self.sources}
        if kinds == {"rows"}:
            return []
        if len(kinds) > 1 or (self.counts is not None and self.files):
            raise InputError(
                "Rows, counted matrices and saved results cannot be mixed. Save each as .json, then add those up."
            )
        usable = _FOR_SAVED if kinds == {"saved"} else _FOR_TABLES
        if extra := [name for name in typed if name not in usable]:
            raise InputError(
                f"--{extra[0]} applies to rows, and this input is already counted. Leave it out."
            )
        from ..read.joins.repeats import refuse_repeats

        refuse_repeats(self.files or [])
        if kinds == {"saved"}:
            return [relabelled(ff.load(path), self._options()) for path in self.sources]
        options = given(**self._options(*_CLASS_OPTIONS, *_FILE_OPTIONS, *_CELLS, "rows"))
        if options.keys().isdisjoint(_CELLS):
            tables = self.sources if self.counts is None else [self.counts]
            return [ff.ConfusionMatrix(table, **options) for table in tables]
        if not {"files", "counts", "rows"}.isdisjoint(typed):
            raise InputError(
                "--tp, --fn, --fp and --tn are the whole matrix. Leave out FILE, --counts and --rows."
            )
        return [ff.ConfusionMatrix(**options)]

    def _kind(self, path: str, typed: list[str]) -> str:
        """Whether the file is "saved", a "table" or "rows". It is rows if an option names a column."""
        from ..read.counted.detection import names_its_axes
        from ..read.opening import is_saved

        if is_saved(path):
            return "saved"
        names_columns = not {"truth", "pred", "score", "count", "id"}.isdisjoint(typed)
        return (
            "table" if not names_columns and names_its_axes(path, **self._options(*_FILE_OPTIONS)) else "rows"
        )

    def refuse_merge(self) -> None:
        if self.merge:
            raise InputError("--merge applies to a matrix, and not to a timeline or to rows that are paired.")

    def merged(self, result: Any) -> Any:
        """The result with its classes merged as --merge says."""
        if self.merge is None:
            return result
        if not isinstance(result, ff.ConfusionMatrix):
            raise InputError("--merge needs a matrix, and this saved result is not one.")
        merged = result.merge(file_or_pairs(self.merge, "merge"), encoding=self.encoding)
        return relabelled(
            merged.report(),
            {"labels": None if self.is_table else several(self.labels), "positive": self.positive},
        )

    def result(self, **extra: Any) -> Any:
        """What the inputs hold, added up: a matrix, or with `extra` options of `evaluate` a report."""
        # With --merge, --positive and --labels name the parents.
        reader = (
            self
            if self.merge is None
            else replace(self, positive=None, labels=self.labels if self.is_table else None)
        )
        if parts := reader.counted(**extra):
            if len({type(part) for part in parts}) > 1:
                raise InputError("These saved results are of different kinds, so they do not add up.")
            return self.merged(sum(parts))
        return self.merged(ff.evaluate(self.truth, self.column, **extra, **reader.shared()))


def relabelled(loaded: Any, options: "Shared") -> Any:
    """A saved result under the order, names and positive class that were asked for."""
    from ..api.inputs.options import class_options
    from ..core.counts import Counts
    from ..read.labels.classes import restyle

    chosen = class_options(options)
    if all(x is None for x in (chosen.labels, chosen.names, chosen.positive, chosen.background)):
        return loaded
    if not isinstance(loaded, ff.Report):
        raise InputError("--labels, --names and --positive cannot change saved curves or multilabel results.")
    return loaded.with_counts(Counts.of(restyle(loaded.counts.table, chosen), loaded.counts.scores))
