"""A diagnostic test's measures, as that field prints them."""

from __future__ import annotations

import math
from collections.abc import Sequence

from ...analysis.matrix.diagnostic import Measure
from ..document import Block, Cell, Row, Table, Text
from ..locale import DASH, Locale, capital, number


def diagnostic_blocks(measures: Sequence[Measure], level: float, digits: int, locale: Locale) -> list[Block]:
    """The table, and a sentence for the paper's methods. `digits` are those of a percentage."""
    counted = any(measure.fraction for measure in measures)
    rows: list[Row] = [
        [
            capital(locale(f"measure.{measure.metric}")),
            *["{}/{}".format(*measure.fraction) if measure.fraction else ""] * counted,
            _cell(measure, digits, locale),
        ]
        for measure in measures
    ]
    header = [locale("measure.title"), *["n/N"] * counted, locale("measure.value", level=level)]
    by_method: dict[str, list[str]] = {}
    for measure in measures:
        if measure.interval.method:
            by_method.setdefault(measure.interval.method, []).append(locale.metric(measure.metric))
    uses = [
        locale("measure.uses", method=locale(f"method.{method}"), names=locale.series(names))
        for method, names in by_method.items()
    ]
    methods = locale("measure.methods", level=level, uses=locale("measure.between").join(uses))
    return [Table(header, rows), *[Text(methods, "quiet")] * bool(uses)]


def _cell(measure: Measure, digits: int, locale: Locale) -> Cell:
    def shown(value: float) -> str:
        if not measure.share or math.isnan(value):
            return number(value, digits + 1)
        places = digits
        while places < 6 and round(value * 100, places) in (0, 100) and value not in (0, 1):
            places += 1  # never rounded to none or all
        return f"{value * 100:.{places}f}%"

    value, low, high = map(float, measure.interval.estimate)
    span = "" if math.isnan(low) else locale("measure.span", low=shown(low), high=shown(high))
    numbers = (value, low, high) if measure.share else (value,)
    return Cell(DASH if math.isnan(value) else shown(value), span, numbers=numbers)
