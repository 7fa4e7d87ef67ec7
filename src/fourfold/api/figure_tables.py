"""A result's figures for other tools: as a frame of any library, as CSV, or as one flat dict."""

from __future__ import annotations

from typing import Any

from ..core.errors import one_of
from ..render.locale import Locale
from ..render.records import columns_of
from ..render.spreadsheet import rows_csv
from .result import Result


class FigureTables(Result):
    """A subclass gives `figures`: its "metrics", its "classes" and any "groups", as records."""

    def figures(self, locale: Locale) -> dict[str, Any]:
        raise NotImplementedError

    def _table_figures(self, locale: Locale) -> dict[str, Any]:
        """`figures` for frames and CSV which, unlike JSON, can hold an infinite value."""
        return self.figures(locale)

    def _columns(self, table: str) -> dict[str, list[Any]]:
        figures = self._table_figures(self.locale())
        one_of("table", table, [name for name in ("classes", "metrics", "groups") if name in figures])
        if table == "metrics":
            return columns_of([{"metric": name, **estimate} for name, estimate in figures["metrics"].items()])
        return columns_of(figures[table])

    def to_pandas(self, table: str = "classes") -> Any:
        """The "classes", "metrics" or "groups" table as a pandas DataFrame, with each interval beside its value."""
        import pandas

        return pandas.DataFrame(self._columns(table))

    def to_polars(self, table: str = "classes") -> Any:
        import polars

        return polars.DataFrame(self._columns(table), strict=False)

    def to_arrow(self, table: str = "classes") -> Any:
        import pyarrow

        return pyarrow.table(self._columns(table))

    def to_flat(self, prefix: str = "") -> dict[str, float]:
        """Names and floats for an experiment tracker: 'accuracy', 'accuracy_low', 'recall/spam', ...

        Undefined values are left out. Where rows were labelled unevenly, 'recall/all_rows' is the estimate for all.
        """
        figures = self.figures(self.locale())
        parts = [("", figures["metrics"]), *(("/all_rows", x["metrics"]) for x in _estimate(figures))]
        parts += [(f"/{row['label']}", row["metrics"]) for row in figures["classes"]]
        parts += [
            (f"/group/{'/'.join(map(str, row['group']))}", row["metrics"])
            for row in figures.get("groups", ())
        ]
        return {
            f"{prefix}{name}{'' if end == 'value' else '_' + end}{where}": value
            for where, metrics in parts
            for name, estimate in metrics.items()
            for end, value in estimate.items()
            if value is not None
        }

    def _cell_lines(self, locale: Locale) -> list[tuple[Any, Any, Any]]:
        """(truth, prediction, count) for each occupied cell."""
        raise NotImplementedError

    def _subject(self, metric: str, locale: Locale) -> str:
        """The class that an overall figure is for, if it is for one."""
        return ""

    def to_csv(self, lang: str | None = None) -> str:
        """One tidy table: a line for each figure, then for each cell."""
        if (shown := self.as_shown()) is not self:
            return shown.to_csv(lang)
        locale = self.locale(lang)
        figures = self._table_figures(locale)
        parts: list[Any] = [("all_rows", None, x["rows"], x["metrics"]) for x in _estimate(figures)]
        parts.append(("overall", None, None, figures["metrics"]))
        parts += [("class", row["name"], row["support"], row["metrics"]) for row in figures["classes"]]
        parts += [
            ("group", locale.group(row["group"]), row["rows"], row["metrics"])
            for row in figures.get("groups", ())
        ]
        lines = [
            [scope, name or self._subject(metric, locale), "", support, metric, *estimate.values()]
            for scope, name, support, metrics in parts
            for metric, estimate in metrics.items()
        ]
        lines += [
            ["cell", truth, pred, "", "count", size, "", ""] for truth, pred, size in self._cell_lines(locale)
        ]
        return rows_csv([["scope", "name", "predicted", "support", "metric", "value", "low", "high"], *lines])


def _estimate(figures: dict[str, Any]) -> list[dict[str, Any]]:
    """The estimate for all the rows, where there is one."""
    return [figures["estimate"]] if "estimate" in figures else []
