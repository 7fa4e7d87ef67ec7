"""A multilabel result as a page."""

from __future__ import annotations

from collections.abc import Sequence

from ...analysis.explain.score_workings import ScoreWorking
from ...analysis.explain.workings import RateTable
from ...analysis.multilabel import MultilabelSummary
from ..document import Block, Document, Heading, Text, Widget
from ..locale import Locale
from ..sections.multilabel import about, label_blocks, working_blocks
from .report import findings_section, tiles
from .states import States
from .switch import switch


def multilabel_page(
    summary: MultilabelSummary, each_label: RateTable, workings: Sequence[ScoreWorking], locale: Locale
) -> Document:
    locale = locale.for_amounts(summary.patterns.mass.weight is not None)
    metrics, labels = summary.metrics, summary.patterns.labels
    rates = {name: metrics[f"micro_{name}"].value for name in ("precision", "recall")}
    verdict = locale(
        "multilabel.verdict",
        rows=summary.patterns.rows,
        level=summary.level,
        **metrics["exact_match"]._asdict(),
        **rates,
    )
    quoted = [locale.quoted(label) for label in labels]
    others = [locale("word.without", name=name) for name in quoted]
    states = States(each_label, 0, locale, label=quoted, rest=others)
    four, *rest = label_blocks(summary, locale, 2000)
    blocks: list[Block] = [
        switch(locale("page.explained_label"), dict(enumerate(map(locale.name, labels))), 0),
        Text(verdict, "lead"),
        tiles(metrics, ("exact_match", "hamming_loss", "micro_f1", "macro_f1"), locale),
        about(summary.patterns, locale)._replace(tone="quiet"),
    ]
    blocks += [*findings_section(summary.findings, False, locale), Heading(locale("page.labels")), *rest]
    blocks += [Heading(locale("title.matrix")), four, Heading(locale("title.explanation"))]
    blocks += [Widget("worked", {"states": states}), *working_blocks(workings, locale)]
    return Document(locale("title.multilabel"), [*blocks, Text(locale("page.counts_only"), "quiet")])
