"""The options that every entry point shares."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from dataclasses import fields
from os import PathLike
from typing import Any, cast

from ...core.errors import InputError, suggestion
from ...core.keys import Key
from ...read.counting import absolute
from ...read.files.options import FileOptions
from ...read.opening import GUESS, Bound, bind, open_table
from ...read.options import Options, as_list
from ...read.table import Table


class Shared(FileOptions, total=False):
    """See `confusion_matrix` for what each means."""

    data: Any
    positive: Any
    labels: Any
    names: Any
    ignore: Any
    background: Any
    match: str
    aliases: Any
    missing: str
    count: Any
    weight: Any
    cluster: Any
    id: Any


_ELSEWHERE = {
    "sample_weight": "weight",
    "pos_label": "positive",
    "target_names": "names",
    "y_true": "truth",
    "y_pred": "pred",
    "y_score": "score",
}
_ON_THE_RESULT = {
    "average": "Ask the result, as in .metric('macro_f1').",
    "normalize": "Pass it to the result's plot().",
    "digits": "Pass it to the result's to_text() or save().",
    "rows": "For a table of counts, call ConfusionMatrix(table, rows=...).",
    "zero_division": "An undefined value is NaN.",
}


def refuse_unknown(options: Iterable[str], known: Collection[str]) -> None:
    for name in set(options).difference(known):
        hint = f" Here it is called {_ELSEWHERE[name]}=." if name in _ELSEWHERE else suggestion(name, known)
        if name in _ON_THE_RESULT:
            hint = f" {_ON_THE_RESULT[name]}"
        raise TypeError(f"There is no option {name}=.{hint}")


def refuse_given(why: str, /, **options: Any) -> None:
    """Refuse the first of these options that has a value. `why` goes on from its name."""
    for name, value in options.items():
        if value is not None:
            raise InputError(f"{name}= {why}. Leave it out.")


ALREADY_COUNTED = "applies to rows, and this result is already counted"


def class_options(options: Shared) -> Options:
    refuse_unknown(options, Shared.__annotations__)
    given: Mapping[str, Any] = options
    chosen = {field.name: given[field.name] for field in fields(Options) if given.get(field.name) is not None}
    files = {
        name: chosen[name] for name in ("names", "aliases") if isinstance(chosen.get(name), str | PathLike)
    }
    if not files:
        return Options(**chosen)
    from ...read.labels.mappings import read_mapping

    chosen |= {name: read_mapping(path, options.get("encoding")) for name, path in files.items()}
    return Options(**chosen, paths=absolute(*files.values()))


def file_options(options: Shared) -> FileOptions:
    given: Mapping[str, Any] = options
    return cast(FileOptions, {name: given.get(name) for name in FileOptions.__annotations__})


def or_guess(column: Any, role: str, options: Shared) -> Any:
    """A column that was left out is looked for by its usual names, where there is data to look in."""
    if column is not None:
        return column
    if options.get("data") is None:
        class_options(options)  # it may have been passed under another name
        raise InputError(f"{role} is missing. Pass truth and pred, or a frame or file as data=.")
    return GUESS


def prepare(roles: Mapping[Any, Any], options: Shared) -> tuple[Bound, Options]:
    """The source with the column of each key or other role, and the options that apply to its labels."""
    chosen = class_options(options)
    given: Mapping[str, Any] = options
    roles = {
        **{str(role): x for role, x in roles.items()},
        **{role: given.get(role) for role in ("count", "weight", "cluster")},
    }
    bound = bind(roles, given.get("data"), id=given.get("id"), **file_options(options))
    bound.table.ignore([] if chosen.ignore is None else as_list(chosen.ignore))
    return bound, chosen


def further_columns(option: str, given: Any, data: Any) -> dict[str, Any]:
    """The columns of `by=` or `show=`, by the names to show for them."""
    from ...read.roles.class_columns import named_columns

    if given is None:
        return {}
    if data is not None:
        return {str(name): name for name in as_list(given)}
    several = (
        isinstance(given, list | tuple)
        and given
        and all(hasattr(x, "__len__") and not isinstance(x, str | bytes) for x in given)
    )
    columns = dict(enumerate(given)) if several else named_columns(given) or {0: given}
    default = "group" if option == "by" else "value"
    names = [
        key if isinstance(key, str) else str(getattr(column, "name", None) or default)
        for key, column in columns.items()
    ]
    if len(set(names)) < len(names):
        names = [f"{name} {at + 1}" for at, name in enumerate(names)]
    return dict(zip(names, columns.values(), strict=True))


def group_columns(by: Any, bins: Any, options: Shared) -> dict[Key, Any]:
    """A key for each column of `by=`."""
    if bins is not None and by is None:
        raise InputError("bins= applies to a numeric by= column. Pass that too.")
    return {
        Key("group", name): column for name, column in further_columns("by", by, options.get("data")).items()
    }


def open_each(options: Shared, columns: Iterable[Any]) -> list[Table]:
    """Each of several sources by itself. The names among `columns` help to find a file's header."""
    expected = [name for name in (*columns, *as_list(options.get("id"))) if isinstance(name, str)]
    return [open_table(item, expected=expected, **file_options(options)) for item in options["data"]]
