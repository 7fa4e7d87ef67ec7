"""A multilabel result as a page."""

from __future__ import annotations

from ...analysis.multilabel import MultilabelSummary
from ..compose.multilabel import about, label_blocks, row_workings
from ..document import Block, Document, Heading, Text, Widget
from ..voice import Voice
from .report import WORKED, findings_section, tiles
from .states import States


def multilabel_page(summary: MultilabelSummary, voice: Voice) -> Document:
    metrics, labels = summary.metrics, summary.patterns.labels
    rates = {name: metrics[f"micro_{name}"].value for name in ("precision", "recall")}
    verdict = voice(
        "multilabel.verdict",
        rows=summary.patterns.rows,
        level=summary.level,
        **metrics["exact_match"]._asdict(),
        **rates,
    )
    figures = {
        voice.metric(name): (metrics[name], voice(f"page.{name}_says"))
        for name in ("exact_match", "hamming_loss", "micro_f1", "macro_f1")
    }
    quoted = [voice.quoted(label) for label in labels]
    states = States(
        summary.margins,
        WORKED,
        0,
        voice,
        label=quoted,
        rest=[voice("word.without", name=name) for name in quoted],
    )
    four, *rest = label_blocks(summary, voice, 2000)
    blocks: list[Block] = [
        Text(verdict, "lead"),
        tiles(figures, voice),
        about(summary.patterns, voice)._replace(tone="quiet"),
    ]
    blocks += [
        *findings_section(summary.findings, voice),
        Heading(voice("page.labels")),
        *rest,
        Heading(voice("title.matrix")),
        four,
    ]
    blocks += [
        Heading(voice("title.explanation")),
        Widget(
            "switch", {"states": states, "names": list(map(voice.name, labels)), "title": voice("word.label")}
        ),
    ]
    blocks += [
        *row_workings(summary, voice),
        Text(voice("multilabel.averages")),
        Text(voice("page.counts_only"), "quiet"),
    ]
    return Document(voice("title.multilabel"), blocks)
