"""What `entities`, `boxes` and `masks` share: their options, and the step from matched rows to a report."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from ...core.counts import Counts
from ...core.errors import InputError
from ...core.keys import CLUSTER, Key
from ...core.meta import NAMED_CLUSTERS
from ...matching.class_names import class_names
from ...matching.image_columns import image_columns, table_columns
from ...matching.rows import WEIGHT, MatchedRows
from ...read.counting import absolute
from ...read.memory.columns import Coded
from ...read.opening import open_table
from ...read.options import Options
from ..inputs.options import Shared, class_options, file_options, group_columns
from ..matrix import ConfusionMatrix
from ..report import Report
from ..result import language
from ..sections.base import Section, Settings

_FOR_ROWS = {"count": (None,), "missing": (None, "wrong"), "match": (None, "auto", "exact", "loose")}


def matching_options(options: Shared, what: str) -> Options:
    """The options about classes, with `names` as a mapping. Those that apply only to plain rows are refused."""
    given: Mapping[str, Any] = options
    for name, harmless in _FOR_ROWS.items():
        if not isinstance(given.get(name), str | None) or given.get(name) not in harmless:
            option = f"match={given[name]!r}" if name == "match" else f"{name}="
            raise InputError(f"{option} does not apply to {what}. Leave it out.")
    names = options.get("names")
    chosen = class_options({**options, "names": class_names(names, options.get("encoding"))})
    return replace(chosen, paths=chosen.paths | absolute(names))


def item_columns(by: Any, bins: Any, options: Shared) -> dict[Key, Any]:
    """What was passed for the groups, the cluster and the weight of each sentence or image."""
    others = {CLUSTER: options.get("cluster"), WEIGHT: options.get("weight")}
    given = {Key("group", by if isinstance(by, str) else "group"): by}
    groups = given if options.get("data") is None and _is_one_column(by) else group_columns(by, bins, options)
    return groups | {key: column for key, column in others.items() if column is not None}


def _is_one_column(by: Any) -> bool:
    """Whether `by` is a field's name, or a function or mapping from each image to its group.

    Other mappings name several columns. Each of those is given in full, or is the field of that same name.
    """
    if not isinstance(by, Mapping):
        return isinstance(by, str) or callable(by)
    values = [value for value in by.values() if isinstance(value, str) or not hasattr(value, "__len__")]
    return len(values) == len(by) and not any(map(callable, values)) and values != list(by)


class ImageKeys:
    """The columns of `item_columns` with a value for each image, from `data=` if that was given."""

    def __init__(
        self,
        columns: Mapping[Key, Any],
        options: Shared,
        images: Sequence[Any],
        records: Sequence[Mapping[str, Any]] = (),
    ) -> None:
        self.text, self.paths = False, absolute()
        if options.get("data") is None:
            if options.get("id") is not None:
                raise InputError(
                    "id= names the column of data= that holds each image's name, so it needs data=."
                )
            self.keys = image_columns(columns, images, records) if columns else {}
        elif not columns:
            raise InputError(
                "Here data= is a table with a row for each image, whose columns by=, cluster= and weight= name. "
                "Pass the truth and the predictions as the first two arguments."
            )
        else:
            expected = [name for name in (*columns.values(), options.get("id")) if isinstance(name, str)]
            table = open_table(options["data"], expected=expected, **file_options(options))
            self.keys = table_columns(table, columns, options.get("id"), images, records)
            self.text, self.paths = table.text, absolute(*table.paths)


def matched_report(
    rows: MatchedRows,
    keys: Mapping[Key, Coded],
    options: Options,
    settings: Settings,
    *,
    text: bool,
    bins: Any,
    lang: str,
    paths: frozenset[str],
    attached: tuple[Section, ...] = (),
) -> Report:
    """The report of matched rows. That of an empty batch can be added to others, but has no figures."""
    table = rows.table(keys, options, text, bins)
    totals = {**table.meta.totals, **({NAMED_CLUSTERS: 1} if CLUSTER in keys else {})}
    counts = Counts.of(table.with_meta(paths=table.meta.paths | options.paths | paths, totals=totals))
    report = Report(
        ConfusionMatrix(counts, lang=language(lang)), settings, attached=attached, lang=language(lang)
    )
    return report.checked() if counts.rows else report
