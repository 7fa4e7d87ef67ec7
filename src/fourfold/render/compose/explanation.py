"""The worked explanation: the four cells in words, and each metric from the user's own counts."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ...analysis.workings import Derivation, derive, of_class
from ...counts import Counts
from ...metrics import formula
from ...metrics.catalogue import CATALOGUE, Query, find, term
from ...metrics.cells import Cells, Margins
from .. import formulas
from ..document import Block, Cell, Document, Heading, Points, Step, Table, Text, Working
from ..voice import Voice, amount, number, percent
from .matrix import MOST_CLASSES, account, count_cell, matrix_table

FOUR = ("TP", "FN", "FP", "TN")
_WORKED = ("accuracy", "precision", "recall", "specificity", "f1")
HARMONIC = "2 * precision * recall / (precision + recall)"


def explanation_document(counts: Counts, queries: Sequence[Query], voice: Voice) -> Document:
    """The whole lesson or, with `queries`, those metrics alone. With no positive class, each class in turn."""
    cells, positive = Cells.of(counts), counts.positive_index
    blocks: list[Block] = [
        Text(voice.join([account(counts, voice), voice("explain.weights") if counts.weighted else ""]))
    ]
    if queries:
        for query in queries:
            blocks += _one_metric(query, counts, cells, voice)
    elif positive is not None:
        blocks += _lesson(counts, cells, positive, voice)
    else:
        blocks += _overview(counts, cells, voice)
    return Document(voice("title.explanation"), blocks)


def cell_facts(margins: Margins) -> dict[str, str]:
    """One class's cells and their sums: the positives (P), the negatives, and those predicted as each."""
    tp, fn, fp, tn, un = map(float, margins)
    sums = {"P": tp + fn, "PP": tp + fp, "NEG": fp + tn + un, "PN": tn + fn}
    return {name: amount(float(value)) for name, value in (margins._asdict() | sums).items()}


def class_facts(counts: Counts, margins: Margins, index: int, voice: Voice) -> dict[str, Any]:
    """What sentences about one class may say."""
    rest = voice.quoted(counts.labels[1 - index]) if counts.k == 2 else voice("word.another_class")
    return {**cell_facts(margins), "label": counts.labels[index], "rest": rest}


def _one_metric(query: Query, counts: Counts, cells: Cells, voice: Voice) -> Iterator[Block]:
    index = counts.positive_index if query.label is None else counts.locate(query.label)
    if index is None and query.per_class:
        for at in range(min(counts.k, MOST_CLASSES)):
            yield from _one_metric(replace(query, label=counts.labels[at]), counts, cells, voice)
        if counts.k > MOST_CLASSES:
            yield Text(voice("explain.choose"))
        return
    derivation = derive(query, counts, cells, index)
    facts = {}
    if derivation.margins is not None and not query.average:
        facts = class_facts(counts, derivation.margins, 1 if index is None else index, voice)
        if query.per_class or index is None:
            yield Text(voice("explain.counts_of", **facts))
        yield from _blanks(cells, derivation.margins, voice)
    if query.metric.ordinal and counts.k > 2:
        order = voice.series([voice.quoted(label) for label in counts.labels[:MOST_CLASSES]], counts.k)
        yield Text(
            voice.join(
                [
                    voice("explain.order", order=order),
                    voice("explain.alphabetical") if counts.alphabetical else "",
                ]
            )
        )
    yield from workings(derivation, facts, voice, counts)


def workings(
    derivation: Derivation, facts: Mapping[str, Any], voice: Voice, counts: Counts
) -> Iterator[Block]:
    """The metrics that the formula names, then the formula, then the quantities in it that need a word."""
    for part in derivation.parts:
        yield from workings(part, facts, voice, counts)
    yield working(derivation, facts, voice, counts)
    if (
        derivation.query.metric.name == "f1"
        and derivation.margins is not None
        and not derivation.query.average
    ):
        harmonic = of_class(find(HARMONIC), derivation.margins)
        if not np.isnan(harmonic.value):
            yield working(harmonic, facts, voice, counts)._replace(name="F1", says=voice("explain.harmonic"))
    terms = [
        name
        for name in formula.names(derivation.tree)
        if voice.has(f"quantity.{name}") and name not in (*FOUR, "UN")
    ]
    if terms and derivation.query.average in (None, "micro"):
        yield Points(
            [
                voice("explain.term", name=term_word(name, voice), meaning=voice(f"quantity.{name}"))
                for name in terms
            ]
        )


def working(derivation: Derivation, facts: Mapping[str, Any], voice: Voice, counts: Counts) -> Working:
    query, averaged = derivation.query, derivation.query.average in ("macro", "weighted")
    words = {
        name: _word(name, query, counts, voice) if averaged else term_word(name, voice)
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
    result = voice("word.undefined") if undefined else number(derivation.value)
    says = undefined_reason(derivation, voice) if undefined else _says(derivation, facts, voice)
    steps = [Step(derivation.tree, words), Step(derivation.tree, numbers)]
    return Working("" if own else voice.metric(query), steps, result, says)


def term_word(name: str, voice: Voice) -> str:
    meaning = term(name)
    if isinstance(meaning, Query):
        return voice.metric(meaning)
    return voice(f"term.{meaning}") if voice.has(f"term.{meaning}") else meaning.replace("_", " ")


def _word(name: str, query: Query, counts: Counts, voice: Voice) -> str:
    """A name in the formula of an average."""
    title = voice.metric(replace(query, average=None))
    if name == "total":
        return voice(f"explain.{query.average}_total", title=title)
    if name in ("N", "K"):
        return name
    return voice(
        "word.of_class", title=title if name[0] == "c" else "n", name=voice.class_name(counts, int(name[1:]))
    )


def _says(derivation: Derivation, facts: Mapping[str, Any], voice: Voice) -> str:
    query = derivation.query
    if query.average:
        return voice(f"explain.{query.average}")
    if query.metric.name not in CATALOGUE:
        return voice("explain.own")
    shown = {"value": derivation.value, "percent": percent(derivation.value), "beta": f"{query.beta or 1:g}"}
    return voice(f"metric.{query.metric.name}.says", **facts, **shown)


def undefined_reason(derivation: Derivation, voice: Voice) -> str:
    if derivation.zero is None or derivation.query.average in ("macro", "weighted"):
        return voice("explain.undefined_part")
    words = {name: term_word(name, voice) for name in formula.names(derivation.zero)}
    names = {name.upper() for name in words} - {"UN"}
    cause = f"explain.no_{'_'.join(sorted(names))}"
    zero = formulas.write(Step(derivation.zero, words), formulas.TEXT)
    return voice.join([voice("explain.undefined", zero=zero), voice(cause) if voice.has(cause) else ""])


def _blanks(cells: Cells, margins: Margins, voice: Voice) -> Iterator[Block]:
    if (blank := float(cells.columns[-1] - margins.UN)) > 1e-12 * cells.n:
        yield Text(voice("explain.blank_positives", rows=amount(blank)))


def _lesson(counts: Counts, cells: Cells, positive: int, voice: Voice) -> Iterator[Block]:
    margins = cells.margins.take(positive)
    facts = class_facts(counts, margins, positive, voice)
    yield Heading(voice("explain.cells"))
    if counts.k != 2:
        yield Text(voice("explain.against_rest", **facts))
    yield _two_by_two(counts, positive, voice, "truth")
    yield Points(
        [
            voice(
                "explain.cell",
                name=name,
                title=voice(f"word.{name}"),
                count=facts[name],
                says=voice(f"explain.{name}", **facts),
            )
            for name in (*FOUR, *(["UN"] if margins.UN else []))
        ]
    )
    yield from _blanks(cells, margins, voice)
    yield Heading(voice("explain.metrics"))
    for name in _WORKED:
        query = find(name)
        derivation = derive(query, counts, cells, positive)
        yield from workings(derivation, facts, voice, counts)
    if counts.k == 2:
        yield Heading(voice("explain.other", other=counts.labels[1 - positive]))
        yield Text(voice("explain.other_unanswered" if counts.unanswered else "explain.other_says"))
        yield _by_class(counts, cells, [positive, 1 - positive], voice)
    else:
        yield Heading(voice("explain.others"))
        yield Text(voice("explain.others_says"))
        yield _by_class(
            counts, cells, [positive, *(at for at in range(counts.k) if at != positive)][:MOST_CLASSES], voice
        )
    yield from _turned(_two_by_two(counts, positive, voice, "pred"), voice)


def _overview(counts: Counts, cells: Cells, voice: Voice) -> Iterator[Block]:
    if counts.k <= MOST_CLASSES:
        yield matrix_table(counts, voice)
    for name in ("accuracy", "macro_f1"):
        whole = (
            replace(find(name), metric=replace(CATALOGUE[name], formula=None))
            if name in CATALOGUE
            else find(name)
        )
        yield from workings(derive(whole, counts, cells, None), {}, voice, counts)
    yield Heading(voice("explain.each"))
    yield Text(voice.join([voice("explain.others_says"), voice("explain.choose")]))
    yield _by_class(counts, cells, range(min(counts.k, MOST_CLASSES)), voice)
    if counts.k <= MOST_CLASSES:
        yield from _turned(matrix_table(counts, voice, "pred"), voice)


def _turned(table: Table, voice: Voice) -> list[Block]:
    return [Heading(voice("explain.turned")), Text(voice("explain.turned_says")), table]


def _two_by_two(counts: Counts, positive: int, voice: Voice, rows: str) -> Table:
    if counts.k == 2:
        return matrix_table(counts, voice, rows)
    names = {1: voice.class_name(counts, positive), 0: voice("word.the_rest")}
    return matrix_table(counts.against_rest(positive).under((1, 0)), Voice(voice.lang, names), rows)  # type: ignore[arg-type]


def _by_class(counts: Counts, cells: Cells, indexes: Sequence[int], voice: Voice) -> Table:
    """The four cells and the rates with each class as the positive one."""
    queries = [find(name) for name in _WORKED[1:]]
    rows: list[list[Cell | str]] = []
    for index in indexes:
        margins = cells.margins.take(index)
        values = [of_class(query, margins).value for query in queries]
        four = (count_cell(float(part)) for part in margins[:4])
        rows.append(
            [voice.class_name(counts, index), *four, *(Cell(number(x), numbers=(x,)) for x in values)]
        )
    return Table([voice("word.positive"), *FOUR, *map(voice.metric, queries)], rows)
