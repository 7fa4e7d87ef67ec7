"""The report as a page: the verdict and findings first, then what a reader can explore."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from ...analysis.confusions import confusions
from ...analysis.curves import ScoreSummary
from ...analysis.intervals import Estimate
from ...analysis.summary import Summary
from ...analysis.workings import derive
from ...counts import Note
from ...metrics.catalogue import find
from ...metrics.cells import Cells
from ..compose import report as parts
from ..compose.errors import error_blocks
from ..compose.explanation import workings
from ..compose.matrix import account
from ..document import Block, Document, Heading, Text, Widget
from ..voice import Voice, capital, percent
from .matrix import MOST_IN_TABLE, matrix_widget
from .scores import score_sections
from .states import States

if TYPE_CHECKING:
    from ...sources.examples import Samples

WORKED = ("precision", "recall", "specificity", "f1")


def report_page(
    summary: Summary, scored: ScoreSummary | None, samples: Samples | None, voice: Voice
) -> Document:
    counts = summary.counts
    blocks: list[Block] = [
        Text(parts.verdict(summary, voice), "lead"),
        _tiles(summary, voice),
        Text(account(counts, voice), "quiet"),
    ]
    blocks += findings_section(summary.findings, voice)
    blocks += [Heading(voice("title.matrix")), matrix_widget(counts, samples, voice)]
    if counts.k > 4:
        blocks += error_blocks(
            counts,
            confusions(counts, 15 if counts.k > MOST_IN_TABLE else 6),
            voice,
            worst=counts.k > MOST_IN_TABLE,
        )
    blocks += _worked(summary, voice)
    blocks += [Heading(voice("page.classes")), *parts.class_blocks(summary, voice)]
    blocks += [
        Heading(voice("page.overall")),
        parts.overall_table(summary, voice),
        Text(parts.small_print(summary, voice), "quiet"),
    ]
    if summary.groups:
        blocks += parts.group_blocks(summary.groups, voice)
    if scored:
        blocks += score_sections(scored, counts, voice)
    privacy = (
        voice("page.with_rows", columns=voice.series(samples.columns))
        if samples
        else voice("page.counts_only")
    )
    return Document(voice("title.report"), [*blocks, Text(privacy, "quiet")])


def findings_section(findings: Sequence[Note], voice: Voice) -> list[Block]:
    return [*parts.finding_blocks(findings, voice)] or [
        Heading(voice("title.findings")),
        Text(voice("page.no_findings"), "pass"),
    ]


def tiles(figures: Mapping[str, tuple[Estimate, str]], voice: Voice) -> Widget:
    """The headline figures: for each title, its estimate and what it is a share of."""
    items = [
        {
            "title": capital(title),
            "value": percent(e.value),
            "says": says,
            "span": voice("word.span", low=percent(e.low), high=percent(e.high)) if e.low == e.low else "",
        }
        for title, (e, says) in figures.items()
    ]
    return Widget("tiles", {"tiles": items})


def _tiles(summary: Summary, voice: Voice) -> Widget:
    counts, positive = summary.counts, summary.counts.positive_index
    label = None if positive is None else counts.labels[positive]
    names = (
        ("accuracy", "balanced_accuracy", "macro_f1")
        if label is None
        else ("accuracy", "precision", "recall")
    )
    figures = {
        voice.metric(name): (summary.metrics[name], voice(f"page.{name}_says", label=label)) for name in names
    }
    baseline = (
        summary.metrics["no_information_rate"],
        voice("page.baseline_says", label=counts.labels[summary.majority]),
    )
    first, *rest = figures.items()
    return tiles(dict([first, (voice("page.baseline"), baseline), *rest]), voice)


def _worked(summary: Summary, voice: Voice) -> Iterator[Block]:
    counts, cells = summary.counts, Cells.of(summary.counts)
    positive = counts.positive_index
    start = positive if positive is not None else 0 if counts.k == 2 else parts.weakest(summary)[0]
    quoted = [voice.quoted(label) for label in counts.labels]
    rest = quoted[::-1] if counts.k == 2 else [voice("word.another_class")] * counts.k
    states = States(
        cells.margins,
        ("accuracy", *WORKED) if counts.k == 2 else WORKED,
        start,
        voice,
        label=quoted,
        rest=rest,
    )
    yield Heading(voice("title.explanation"))
    yield Text(voice.join([voice("page.worked_says"), voice("page.choose_says") if positive is None else ""]))
    yield Widget(
        "switch",
        {
            "states": states,
            "names": [voice.name(label) for label in counts.labels],
            "title": voice("page.positive"),
        },
    )
    if counts.k != 2:
        for query in map(find, ("accuracy", "macro_f1")):
            yield from workings(derive(query, counts, cells, None), {}, voice, counts)
