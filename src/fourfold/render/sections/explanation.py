"""The worked explanation: the four cells in words, and each metric from the user's own counts."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ...analysis.explain.lesson import AskedMetrics, Lesson, WorkedMetric
from ...analysis.explain.workings import Derivation
from ...analysis.matrix.confusions import MOST_PRINTED
from ...core.counts import Counts
from ...metrics import formula
from ...metrics.catalogue import CATALOGUE, Query, term
from ...metrics.cells import Margins
from .. import formulas
from ..document import Block, Document, Heading, Points, Row, Step, Table, Text, Working
from ..locale import Locale, amount, number, percent
from ..wrapping import shorten_all
from .matrix import account, caveat, count_cell, matrix_table, number_cell

_LONGEST_NAME = 24


def explanation_document(worked: Lesson | AskedMetrics, locale: Locale) -> Document:
    counts = worked.counts
    locale = naming_both_classes(locale.for_amounts(counts.weighted), counts)
    about = locale.join(
        [account(counts, locale), caveat(counts, locale), locale("explain.weights") * counts.weighted]
    )
    if isinstance(worked, AskedMetrics):
        blocks = [block for metric in worked.metrics for block in _one_metric(metric, counts, locale)]
        blocks += [Text(locale("explain.choose"))] * worked.cut
    else:
        blocks = list((_overview if counts.positive_index is None else _lesson)(worked, locale))
    return Document(locale("title.explanation"), [Text(about), *blocks])


def naming_both_classes(locale: Locale, counts: Counts) -> Locale:
    """With two classes, a locale whose sentences name the negative class in place of "not X"."""
    return locale.reworded("explain.two_classes") if counts.k == 2 else locale


def _class_facts(worked: WorkedMetric, counts: Counts, locale: Locale) -> dict[str, Any]:
    """The facts for sentences about one class: its cells, its label, and the name of the rest."""
    index = 1 if worked.about is None else worked.about
    rest = locale.quoted(counts.labels[1 - index]) if counts.k == 2 else locale("word.another_class")
    cells = {name: amount(size) for name, size in worked.derivation.cells.items()}
    return {**cells, "label": counts.labels[index], "rest": rest}


def _one_metric(worked: WorkedMetric, counts: Counts, locale: Locale) -> Iterator[Block]:
    derivation, query, facts = worked.derivation, worked.derivation.query, {}
    if derivation.margins is not None and not query.average:
        facts = _class_facts(worked, counts, locale)
        if query.per_class or worked.about is None:
            yield Text(locale("explain.counts_of", **facts))
        yield from _unanswered(worked, locale)
    if query.metric.ordinal and counts.k > 2:
        order = locale.series([locale.quoted(label) for label in counts.labels[:MOST_PRINTED]], counts.k)
        yield Text(locale("explain.order", order=order))
    yield from workings(derivation, facts, locale, counts)


def workings(
    derivation: Derivation, facts: Mapping[str, Any], locale: Locale, counts: Counts
) -> Iterator[Block]:
    """The metrics that the formula names, then the formula, then the meaning of its other terms."""
    for part in derivation.parts:
        yield from workings(part, facts, locale, counts)
    yield working(derivation, facts, locale, counts)
    if derivation.harmonic and not np.isnan(derivation.harmonic.value):
        harmonic = working(derivation.harmonic, facts, locale, counts)
        yield harmonic._replace(name="F1", says=locale("explain.harmonic"))
    terms = [
        name
        for name in formula.names(derivation.tree)
        if locale.has(f"quantity.{name}") and name not in Margins._fields
    ]
    if terms and derivation.query.average in (None, "micro"):
        yield Points(
            [
                locale("explain.term", name=term_word(name, locale), meaning=locale(f"quantity.{name}"))
                for name in terms
            ]
        )


def working(derivation: Derivation, facts: Mapping[str, Any], locale: Locale, counts: Counts) -> Working:
    query, averaged = derivation.query, derivation.query.average in ("macro", "weighted")
    words = {
        name: _word(name, query, counts, locale) if averaged else term_word(name, locale)
        for name in derivation.values
    }
    whole = {
        name for name in words if (name[0] in "nNK" if averaged else name.upper() in (*Margins._fields, "N"))
    }
    numbers = {
        name: amount(x, False) if name in whole or x == round(np.nan_to_num(x)) else number(x, 6)
        for name, x in derivation.values.items()
    }
    own = query.metric.name not in CATALOGUE and not query.average
    undefined = np.isnan(derivation.value)
    result = locale("word.undefined") if undefined else number(derivation.value)
    says = undefined_reason(derivation, locale) if undefined else _says(derivation, facts, locale)
    steps = [Step(derivation.tree, words), Step(derivation.tree, numbers)]
    return Working("" if own else locale.metric(query), steps, result, says)


def term_word(name: str, locale: Locale) -> str:
    meaning = term(name)
    if isinstance(meaning, Query):
        return locale.metric(meaning)
    return locale(f"term.{meaning}") if locale.has(f"term.{meaning}") else meaning.replace("_", " ")


def _word(name: str, query: Query, counts: Counts, locale: Locale) -> str:
    """A name in the formula of an average."""
    title = locale.metric(replace(query, average=None))
    if name == "total":
        return locale(f"explain.{query.average}_total", title=title)
    if name in ("N", "K"):
        return name
    names = shorten_all([locale.name(label) for label in counts.labels], _LONGEST_NAME)
    return locale("word.of_class", title=title if name[0] == "c" else "n", name=names[int(name[1:])])


def _says(derivation: Derivation, facts: Mapping[str, Any], locale: Locale) -> str:
    query = derivation.query
    if query.average:
        return locale(f"explain.{query.average}")
    if query.metric.name not in CATALOGUE:
        return locale("explain.own")
    shown = {"value": derivation.value, "percent": percent(derivation.value), "beta": f"{query.beta or 1:g}"}
    return locale(f"metric.{query.metric.name}.says", **facts, **shown)


def undefined_reason(derivation: Derivation, locale: Locale) -> str:
    if derivation.needs_negatives:
        return locale("explain.no_negatives")
    if derivation.zero is None or derivation.query.average in ("macro", "weighted"):
        return locale("explain.undefined_part")
    words = {name: term_word(name, locale) for name in formula.names(derivation.zero)}
    names = {name.upper() for name in words} - {"UN"}
    cause = f"explain.no_{'_'.join(sorted(names))}"
    zero = formulas.write(Step(derivation.zero, words), formulas.TEXT)
    return locale.join([locale("explain.undefined", zero=zero), locale(cause) if locale.has(cause) else ""])


def _unanswered(worked: WorkedMetric, locale: Locale) -> Iterator[Block]:
    if worked.blank:
        yield Text(locale("explain.blank_positives", rows=amount(worked.blank)))


def _lesson(lesson: Lesson, locale: Locale) -> Iterator[Block]:
    """The positive class's cells and metrics, then what another positive class would change."""
    counts, last = lesson.counts, lesson.metrics[-1]
    facts = _class_facts(last, counts, locale)
    yield Heading(locale("explain.cells"))
    if counts.k != 2:
        yield Text(locale("explain.against_rest", **facts))
    yield _matrix(lesson, locale, "truth")
    names = [name for name in lesson.rates.cell_names if name != "UN" or last.derivation.cells[name]]
    yield Points([_cell_sentence(name, facts, locale) for name in names])
    yield from _unanswered(last, locale)
    yield Heading(locale("explain.metrics"))
    for metric in lesson.metrics:
        yield from workings(metric.derivation, facts, locale, counts)
    if counts.k == len(lesson.classes) == 2:
        yield Heading(locale("explain.other", other=counts.labels[lesson.classes[1]]))
        yield Text(locale("explain.other_unanswered" if counts.unanswered else "explain.other_says"))
    else:
        yield Heading(locale("explain.others"))
        yield Text(locale("explain.others_says"))
    yield _by_class(lesson, locale)
    yield from _transposed(lesson, locale)


def _cell_sentence(name: str, facts: Mapping[str, Any], locale: Locale) -> str:
    title, says = locale(f"word.{name}"), locale(f"explain.{name}", **facts)
    return locale("explain.cell", name=name, title=title, count=facts[name], says=says)


def _overview(lesson: Lesson, locale: Locale) -> Iterator[Block]:
    """With no positive class: the figures of the whole, then each class in turn."""
    if lesson.matrix:
        yield _matrix(lesson, locale, "truth")
    for metric in lesson.metrics:
        yield from workings(metric.derivation, {}, locale, lesson.counts)
    yield Heading(locale("explain.each"))
    yield Text(locale.join([locale("explain.others_says"), locale("explain.choose")]))
    yield _by_class(lesson, locale)
    if lesson.matrix:
        yield from _transposed(lesson, locale)


def _transposed(lesson: Lesson, locale: Locale) -> list[Block]:
    says = Text(locale("explain.turned_says"))
    return [Heading(locale("explain.turned")), says, _matrix(lesson, locale, "pred")]


def _matrix(lesson: Lesson, locale: Locale, rows: str) -> Table:
    assert lesson.matrix is not None
    if lesson.matrix is not lesson.counts:
        names = {1: locale.class_name(lesson.counts, lesson.classes[0]), 0: locale("word.the_rest")}
        locale = Locale(locale.lang, names)  # type: ignore[arg-type]
    return matrix_table(lesson.matrix, locale, rows)


def _by_class(lesson: Lesson, locale: Locale) -> Table:
    """The cells and the rates with each class as the positive one."""
    rates = lesson.rates
    cells = [name for name in rates.cell_names if name != "UN"]
    rows: list[Row] = [
        [
            locale.class_name(lesson.counts, index),
            *(count_cell(float(rates.cells[name][at])) for name in cells),
            *(number_cell(float(x[at]), locale) for x in rates.values.values()),
        ]
        for at, index in enumerate(lesson.classes)
    ]
    return Table([locale("word.positive"), *cells, *map(locale.metric, rates.values)], rows)
