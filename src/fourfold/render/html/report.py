"""The report as a page: the verdict and findings first, then what a reader can explore."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from ...analysis.intervals.estimator import Estimate
from ...analysis.matrix.summary import Summary
from ...analysis.page.matrix import PageMatrix
from ...core.meta import Note
from ..document import Block, ForClasses, Heading, Text, Widget
from ..locale import Locale, capital, percent
from ..sections import report as parts
from ..sections.errors import error_blocks
from ..sections.explanation import naming_both_classes, workings
from ..sections.matrix import account
from .matrix import matrix_widget
from .states import States
from .switch import NONE, by_positive_class, switch

if TYPE_CHECKING:
    from ...read.second_pass.examples import Samples


class ClassView(NamedTuple):
    """The report under one positive class: its summary, and its sections' blocks."""

    summary: Summary
    lead: Sequence[Block]
    sections: Sequence[Block]


def report_blocks(
    matrix: PageMatrix,
    views: Mapping[int | None, ClassView],
    samples: Samples | None,
    quotes_data: bool,
    diagnostic: bool,
    locale: Locale,
) -> list[Block]:
    """`views` are by positive class. For a class with none, the page keeps its first view and says so.

    `quotes_data` says that a section shows some of the data itself, and `diagnostic` that the page is in that style.
    """
    counts = matrix.counts
    start = _state(counts.positive_index)

    def each(compose: Callable[[ClassView], Iterable[Block]]) -> list[Block]:
        cases = {_state(index): list(compose(view)) for index, view in views.items()}
        return list(by_positive_class(cases, cases[start]))

    names = {index: locale.class_name(counts, index) for index in matrix.classes}
    if start not in names:
        names = {
            start: locale("page.no_class") if start == NONE else locale.class_name(counts, start),
            **names,
        }
    blocks: list[Block] = [switch(locale("page.positive"), names, start)]
    if len(views) < len(names):
        stays = locale("page.stays_general" if start == NONE else "page.stays", label=counts.labels[start])
        blocks.append(ForClasses(Text(stays, "notice"), (start,), others=True))
    blocks += each(lambda view: _header(view, len(views) == len(names), diagnostic, locale))
    blocks += [Heading(locale("title.matrix")), matrix_widget(matrix, samples, locale)]
    errors = error_blocks(counts, matrix.errors, locale, worst=bool(matrix.order)) if counts.k > 4 else ()
    summary = views[counts.positive_index].summary
    # Of what the tables hold, only a metric that the user added can depend on the positive class.
    tables = each(lambda view: _tables(view.summary, locale)) if summary.asked else _tables(summary, locale)
    usual = [*errors, *_worked(matrix, start, locale), *tables]
    sections = each(lambda view: view.sections)
    # For entities, boxes and pixels, the sections hold what the field looks at first.
    blocks += [*usual, *sections] if counts.meta.unit == "row" else [*sections, *usual]
    holds = "with_rows" if samples else "with_examples" if quotes_data else "counts_only"
    return [
        *blocks,
        Text(locale(f"page.{holds}", columns=locale.series(samples.columns if samples else ())), "quiet"),
    ]


def _state(positive: int | None) -> int:
    return NONE if positive is None else positive


def _header(view: ClassView, with_positive: bool, diagnostic: bool, locale: Locale) -> Iterator[Block]:
    counts = view.summary.counts
    led = any(isinstance(block, Text) and block.tone == "lead" for block in view.lead)
    yield from view.lead
    yield Text(parts.verdict(view.summary, locale), "" if led else "lead")
    yield _tiles(view.summary, diagnostic, locale)
    yield Text(account(counts, locale, with_positive), "quiet")
    yield from findings_section(view.summary.findings, counts.counts_negatives, locale)


def findings_section(findings: Sequence[Note], checks_guessing: bool, locale: Locale) -> list[Block]:
    """`checks_guessing` says that the findings include a test against guessing, so having none shows some skill."""
    none = Text(locale("page.no_findings"), "pass") if checks_guessing else Text(locale("page.no_warnings"))
    return [*parts.finding_blocks(findings, locale)] or [Heading(locale("title.findings")), none]


def _tables(summary: Summary, locale: Locale) -> Iterator[Block]:
    yield Heading(locale("page.classes"))
    yield from parts.class_blocks(summary, locale)
    yield Heading(locale("page.overall"))
    yield parts.overall_table(summary, locale)
    yield Text(parts.small_print(summary, locale), "quiet")


def tiles(metrics: Mapping[str, Estimate], names: Sequence[str], locale: Locale, **facts: object) -> Widget:
    """The named metrics as headline figures, each with what it is a share of. `facts` go into those words."""

    def tile(name: str) -> dict[str, str]:
        title = locale(f"page.{name}_title") if locale.has(f"page.{name}_title") else locale.metric(name)
        value, low, high = map(percent, metrics[name])
        span = locale("word.span", low=low, high=high) if low != high else ""
        return {
            "title": capital(title),
            "value": value,
            "says": locale(f"page.{name}_says", **facts),
            "span": span,
        }

    return Widget("tiles", {"tiles": list(map(tile, names))})


def _tiles(summary: Summary, diagnostic: bool, locale: Locale) -> Widget:
    counts = summary.counts
    label = counts.positive_label
    names: Sequence[str]
    if not counts.counts_negatives:
        names = summary.headline
    elif counts.meta.unit == "pixel":
        names = (
            ("macro_jaccard", "accuracy") if label is None else ("jaccard", "precision", "recall", "accuracy")
        )
    elif diagnostic:
        names = ("recall", "specificity", "precision", "npv")
    elif label is None:
        names = ("accuracy", "no_information_rate", "balanced_accuracy", "macro_f1")
    else:
        names = ("accuracy", "no_information_rate", "precision", "recall")
    return tiles(summary.metrics, names, locale, label=label, other=counts.labels[summary.majority])


def _worked(matrix: PageMatrix, start: int, locale: Locale) -> Iterator[Block]:
    counts = matrix.counts
    indexes = [*range(counts.k), matrix.example]
    quoted = [locale.quoted(counts.labels[at]) for at in indexes]
    rest = [quoted[1 - at] if counts.k == 2 else locale("word.another_class") for at in indexes]
    yield Heading(locale("title.explanation"))
    yield ForClasses(Text(locale("page.example_class", label=counts.labels[matrix.example])), (NONE,))
    yield ForClasses(Text(locale("page.worked_says")), (NONE,), others=True)
    states = States(matrix.rates, start, naming_both_classes(locale, counts), label=quoted, rest=rest)
    yield Widget("worked", {"states": states})
    for derivation in matrix.overall:
        yield from workings(derivation, {}, locale, counts)
