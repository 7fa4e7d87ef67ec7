"""Agreement among raters: the coefficients, then the classes, raters and pairs behind the disagreement."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ...analysis.agreement.sources import ClassAgreement, RaterAgreement
from ...analysis.agreement.summary import PAIRED_RATERS, AgreementSummary, Pair
from ...analysis.matrix.confusions import MOST_PRINTED
from ..document import Block, Cell, Document, Heading, Row, Table, Text
from ..locale import DASH, Locale
from .matrix import count_cell, estimate_cell, matrix_table, number_cell, provenance, share_cell

_RATERS_IN_COLUMNS = 12
_NOTABLE_EXCESS = 0.02


def verdict(summary: AgreementSummary, locale: Locale) -> str:
    value, low, high = summary.metrics["krippendorff_alpha"]
    if math.isnan(value):
        return locale("agreement.lead_one_class")
    raw, span = summary.metrics["agreement"].value, locale.span(low, high)
    return locale("agreement.lead", agreement=raw, value=value, span=span, level=summary.level)


def agreement_document(summary: AgreementSummary, locale: Locale, most: int) -> Document:
    """Tables of classes, raters and pairs have at most `most` lines, those that agree least."""
    rows: list[Row] = [
        [
            locale(f"coefficient.{name}"),
            estimate_cell(estimate, locale),
            Cell("", locale("agreement.scale") if name in ("ordinal_alpha", "interval_alpha") else ""),
        ]
        for name, estimate in summary.metrics.items()
    ]
    small = [locale("report.intervals", level=summary.level), locale("agreement.small_print")]
    blocks: list[Block] = [
        Text(verdict(summary, locale), "lead"),
        Text(_account(summary, locale)),
        Table([""] * 3, rows),
        Text(locale.join(small), "quiet"),
    ]
    if (dominant := summary.dominant) is not None:
        label = summary.panel.meta.labels[dominant.label]
        blocks.append(Text(locale("agreement.skewed", label=label, share=dominant.ratings / summary.ratings)))
    weakest = summary.with_weakest(most)
    blocks += _classes(summary, weakest.classes, locale)
    if len(summary.raters) > 2:
        blocks += [*_raters(summary, weakest.raters, locale), *_pairs(summary, weakest.pairs, locale)]
    elif summary.pairs and summary.panel.ratings.k <= MOST_PRINTED:
        blocks += [Heading(locale("agreement.by_pair")), _cross_table(summary, locale)]
    return Document(locale("title.agreement"), blocks)


def _account(summary: AgreementSummary, locale: Locale) -> str:
    items, panel = summary.items, summary.panel
    parts = [
        locale("agreement.raters", raters=len(panel.raters)) if panel.raters else "",
        locale(
            "agreement.account",
            items=sum(items) - items.unrated,
            ratings=summary.ratings,
            classes=panel.ratings.k,
        ),
        locale("agreement.items", **items._asdict()),
        locale("agreement.single", items=items.single) if items.single else "",
        locale("agreement.unrated", items=items.unrated) if items.unrated else "",
    ]
    return locale.join([*parts, *provenance({}, panel.meta.notes, locale)])


def _classes(summary: AgreementSummary, shown: Sequence[ClassAgreement], locale: Locale) -> Iterator[Block]:
    labels, classes = summary.panel.meta.labels, summary.classes
    rows: list[Row] = [
        [
            locale.name(labels[x.label]),
            count_cell(x.ratings),
            share_cell(x.agreement),
            number_cell(x.alpha, locale),
            share_cell(x.disputes),
        ]
        for x in shown
    ]
    titles = [locale(f"agreement.{x}") for x in ("ratings", "specific", "alpha", "disputes")]
    yield Heading(locale("agreement.by_class"))
    yield Table([locale("word.class"), *titles], rows, sortable=True)
    cut = (
        locale("agreement.classes_shown", shown=len(shown), classes=len(classes))
        if len(classes) > len(shown)
        else ""
    )
    yield Text(locale.join([locale("agreement.class_print"), cut]), "quiet")
    if len(classes) > 2 and summary.confusions:
        pairs = [
            locale("agreement.confusion", label=labels[x.first], other=labels[x.second], share=x.share)
            for x in summary.confusions[:3]
        ]
        yield Text(locale("agreement.confusions", pairs=locale.series(pairs)))


def _raters(summary: AgreementSummary, shown: Sequence[RaterAgreement], locale: Locale) -> Iterator[Block]:
    panel, raters, odd = summary.panel, summary.raters, summary.odd_rater
    rows: list[Row] = [
        [
            Cell(panel.raters[x.rater], tone="wrong" if x is odd else ""),
            count_cell(x.items),
            share_cell(x.agreement),
            number_cell(x.alpha_without, locale),
            locale("agreement.excess", name=locale.name(panel.meta.labels[x.favours]), share=x.excess)
            if x.excess >= _NOTABLE_EXCESS
            else DASH,
        ]
        for x in shown
    ]
    yield Heading(locale("agreement.by_rater"))
    titles = [locale(f"agreement.{x}") for x in ("rater", "rated", "with_others", "without", "favours")]
    yield Table(titles, rows, sortable=True)
    if len(raters) > len(shown):
        yield Text(locale("agreement.raters_shown", shown=len(shown), raters=len(raters)), "quiet")
    if odd:
        name, alpha = (
            locale("word.quoted", text=panel.raters[odd.rater]),
            summary.metrics["krippendorff_alpha"],
        )
        key = "agreement.only_dissenter" if math.isnan(odd.alpha_without) else "agreement.odd_rater"
        yield Text(locale(key, rater=name, after=odd.alpha_without, value=alpha.value))
    elif any(not math.isnan(x.p_value) for x in raters):
        yield Text(locale("agreement.no_odd_rater"))


def _pairs(summary: AgreementSummary, shown: Sequence[Pair], locale: Locale) -> Iterator[Block]:
    names, pairs = summary.panel.raters, summary.pairs
    if not pairs:
        return
    rows: list[Row] = [
        [
            names[x.first],
            names[x.second],
            count_cell(x.counts.rows),
            estimate_cell(x.agreement, locale),
            estimate_cell(x.kappa, locale),
        ]
        for x in shown
    ]
    keys = (
        "agreement.rater",
        "agreement.rater",
        "agreement.rated",
        "coefficient.agreement",
        "coefficient.cohen_kappa",
    )
    yield Heading(locale("agreement.by_pair"))
    yield Table([locale(key) for key in keys], rows, left=2, sortable=True)
    cut = locale("agreement.pairs_cut", shown=len(shown), pairs=len(pairs)) if len(shown) < len(pairs) else ""
    some = locale("agreement.pairs_shown", shown=PAIRED_RATERS, raters=len(names))
    if small := locale.join([cut, some if len(names) > PAIRED_RATERS else ""]):
        yield Text(small, "quiet")


def _cross_table(summary: AgreementSummary, locale: Locale) -> Table:
    """Two raters' matrix under their own names. Neither is the truth, so no cell is a TP or an FN."""
    table = matrix_table(summary.pairs[0].counts, locale)
    first, second = (locale("agreement.named", name=name) for name in summary.panel.raters)
    rows = [[x._replace(aside="") if isinstance(x, Cell) else x for x in row] for row in table.rows]
    return table._replace(header=[first, *table.header[1:]], rows=rows, over=second)


def items_document(
    items: Sequence[Mapping[str, Any]], total: int, disputed: bool, raters: Sequence[str], locale: Locale
) -> Document:
    """A column for each of a few raters; else each item's ratings in one."""
    apart = 0 < len(raters) <= _RATERS_IN_COLUMNS

    def line(item: Mapping[str, Any]) -> Row:
        said, winner = item["ratings"], item["majority"]
        ratings = (
            [locale.name(said[name]) if name in said else "" for name in raters]
            if apart
            else [Cell(locale.series([locale.name(label) for label in said.values()]), tone="prose")]
        )
        majority = locale.name(winner) if winner is not None else locale("agreement.tie") if said else ""
        return [str(item["item"]), majority, *ratings]

    header = [
        locale("agreement.item"),
        locale("agreement.majority"),
        *(raters if apart else [locale("agreement.votes")]),
    ]
    blocks: list[Block] = [Table(header, [line(item) for item in items], left=len(header), sortable=True)]
    if len(items) < total:
        blocks.append(Text(locale("agreement.disputed_shown", shown=len(items), items=total), "quiet"))
    title = locale("agreement.disputed" if disputed else "agreement.all_items")
    return Document(title, blocks if items else [Text(locale("agreement.no_disputes"))])
