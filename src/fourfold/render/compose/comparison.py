"""A comparison of models: the verdict, then the evidence."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ...analysis.paired import Contest, Difference
from ..document import Block, Cell, Document, Heading, Table, Text
from ..voice import Voice, capital, number, p_value, signed
from .matrix import count_cell, estimate_cell, provenance

Row = list[Cell | str]


def verdict(contest: Contest, voice: Voice) -> str:
    names = [voice("word.quoted", text=name) for name in contest.models]
    if len(names) > 2:
        best, *others = contest.order
        close = [
            names[at] for at in others if contest.between(best, at).winner(contest.better, contest.level) != 0
        ]
        return capital(
            voice(
                "compare.leader_tied" if close else "compare.leader",
                best=names[best],
                others=voice.series(close),
                metric=contest.metric,
            )
        )
    pair, winner = contest.pairs[0, 1], contest.winner
    if np.isnan(pair.change.value):
        return voice("compare.undefined", metric=contest.metric)
    key = "compare.unclear" if winner is None else "compare.better" if contest.better else "compare.higher"
    facts = {
        "first": names[0],
        "second": names[1],
        "winner": names[winner or 0],
        "loser": names[1 - (winner or 0)],
    }
    span = voice.span(pair.change.low, pair.change.high, sign=True)
    return voice(
        key,
        **facts,
        metric=contest.metric,
        change=signed(pair.change.value),
        span=span,
        p=pair.p_value,
        level=contest.level,
    )


def comparison_document(contest: Contest, voice: Voice) -> Document:
    pair, counts = contest.pairs[0, 1], contest.counts
    about = [
        voice("compare.unpaired") if pair.test == "unpaired" else voice("compare.paired", rows=counts.rows)
    ]
    if counts.positive_index is not None:
        about.append(voice("account.positive", label=counts.labels[counts.positive_index]))
    blocks: list[Block] = [
        Text(verdict(contest, voice), "lead"),
        Text(voice.join([*about, *provenance(counts, voice)])),
    ]
    small = [voice("report.intervals", level=contest.level), voice(f"compare.test_{pair.test}")]
    if len(contest.models) > 2:
        blocks += [_ranking(contest, voice), Text(voice.join([*small, voice("compare.holm")]), "quiet")]
    else:
        rows: list[Row] = [
            [name, estimate_cell(contest.estimate(at), voice)] for at, name in enumerate(contest.models)
        ]
        table = Table(
            [voice("compare.model"), voice.metric(contest.metric)],
            rows,
            [[voice("compare.difference"), _change(pair, voice)]],
        )
        blocks += [table, Text(voice.join(small), "quiet"), *_rows(contest, pair, voice)]
    return Document(voice("title.comparison"), blocks)


def _change(pair: Difference, voice: Voice) -> Cell:
    return Cell(
        signed(pair.change.value),
        voice.span(pair.change.low, pair.change.high, sign=True),
        "change",
        tuple(pair.change),
    )


def _p_cell(value: float) -> Cell:
    return Cell(p_value(value).removeprefix("= "), numbers=(value,))


def _ranking(contest: Contest, voice: Voice) -> Table:
    best = contest.order[0]
    rows: list[Row] = []
    for place, at in enumerate(contest.order):
        row: Row = [str(place + 1), contest.models[at], estimate_cell(contest.estimate(at), voice), "", ""]
        if at != best:
            pair = contest.between(best, at)
            row[3:] = [_change(pair, voice), _p_cell(pair.p_value)]
        rows.append(row)
    return Table(
        [
            voice("compare.rank"),
            voice("compare.model"),
            voice.metric(contest.metric),
            voice("compare.against_best"),
            "p",
        ],
        rows,
        left=2,
    )


def _rows(contest: Contest, pair: Difference, voice: Voice) -> Iterator[Block]:
    if pair.fixed is None or pair.broken is None:
        return
    first, second = (voice("word.quoted", text=name) for name in contest.models)
    yield Text(voice("compare.rows", first=first, second=second, fixed=pair.fixed, broken=pair.broken))
    if not pair.classes:
        yield Text(voice("compare.no_class"))
        return
    rows: list[Row] = [
        [
            voice.class_name(contest.counts, change.truth),
            Cell(
                voice("compare.gained" if change.second > change.first else "compare.lost"),
                tone="right" if change.second > change.first else "wrong",
            ),
            *(Cell(number(value), numbers=(value,)) for value in (change.first, change.second)),
            count_cell(change.fixed),
            count_cell(change.broken),
            _p_cell(change.p_value),
        ]
        for change in pair.classes[:30]
    ]
    yield Heading(voice("compare.classes", classes=len(pair.classes)))
    yield Table(
        [
            voice("word.class"),
            voice("metric.recall.title"),
            *contest.models,
            voice("compare.fixed"),
            voice("compare.broken"),
            "p (Holm)",
        ],
        rows,
        left=2,
    )
