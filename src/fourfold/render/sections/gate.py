"""The outcome of a release gate, for people and for CI systems."""

from __future__ import annotations

import math
from collections.abc import Iterator

from ...analysis.gate.outcomes import GateResult, Outcome, worst_first
from ...analysis.plan.sample_size import POWER, row_kind
from ...core.counts import Counts
from ..document import Block, Cell, Document, Heading, Points, Row, Table, Text
from ..locale import Locale, number, signed, visible
from .matrix import account, count_cell, estimate_cell
from .multilabel import about

MOST_LINES = 40
"""The longest table in a terminal or a document. A page has every line."""
_MOST_REASONS = 10


def subject(outcome: Outcome, gate: GateResult, locale: Locale) -> str:
    """The requirement, with the group that it was judged in."""
    text = outcome.requirement.text
    return (
        locale("gate.in_group", requirement=text, group=outcome.group, by=gate.by) if outcome.group else text
    )


def reason(outcome: Outcome, gate: GateResult, locale: Locale) -> str:
    """One requirement's outcome in a few sentences."""
    requirement, estimate, name = outcome.requirement, outcome.estimate, subject(outcome, gate, locale)
    if math.isnan(estimate.value):
        return locale("gate.undefined", requirement=name)
    value, low, high = map(signed if requirement.relative else number, estimate)  # in full, beside the bar
    key = "gate.change" if requirement.relative else "gate.value"
    first = locale(key, requirement=name, value=value, baseline=outcome.baseline)
    if outcome.status == "inconclusive":
        if math.isnan(estimate.low):
            return locale.join([first, locale("gate.no_interval")])
        return locale.join(
            [first, locale("gate.between", low=low, high=high), *_how_to_settle(outcome, gate, locale)]
        )
    if gate.settings.point or estimate.low == estimate.high or math.isnan(estimate.low):
        return first
    key = "gate.at_least" if requirement.at_least == (outcome.status == "pass") else "gate.at_most"
    return locale.join([first, locale(key, low=low, high=high, level=gate.settings.level)])


def _how_to_settle(outcome: Outcome, gate: GateResult, locale: Locale) -> Iterator[str]:
    """What would settle an inconclusive requirement."""
    if outcome.among:
        yield locale("gate.among", tests=outcome.among)
        return
    if outcome.passing_margin is not None and outcome.passing_margin > 0:
        yield locale("gate.passing_margin", margin=outcome.passing_margin)
    elif outcome.passing_bar is not None:
        yield locale("gate.passing_bar", bar=outcome.passing_bar)
    if not outcome.more_rows:
        yield locale("gate.too_close")
        return
    yield locale(
        f"gate.more_rows_{outcome.outlook}", rows=_two_figures(outcome.more_rows), power=f"{POWER:.0%}"
    )
    counted = gate.counted
    if outcome.needed and isinstance(counted, Counts) and not counted.weighted and counted.clusters is None:
        kind = locale(f"word.{row_kind(outcome.requirement.metric)}")
        yield locale("gate.needed", needed=outcome.needed, counted=outcome.counted, kind=kind)


def _two_figures(rows: int) -> int:
    """Rounded up: more figures would claim a precision that the estimate does not have."""
    step = 10 ** max(len(str(rows)) - 2, 0)
    return math.ceil(rows / step) * step


def gate_document(gate: GateResult, locale: Locale, most: int | None = None) -> Document:
    """The status, each requirement, and why any did not pass. A table of more than `most` lines keeps the worst."""
    outcomes, settings = gate.outcomes, gate.settings
    status = gate.status
    some = sum(outcome.status == status for outcome in outcomes)
    blocks: list[Block] = [Text(locale(f"gate.all_{status}", some=some, total=len(outcomes)), status)]
    failing = [] if settings.each_group else gate.failing_groups
    if failing:
        blocks.append(Text(_failing_groups(gate, locale), "fail"))
    shown = outcomes if len(outcomes) <= (most or MOST_LINES) else worst_first(outcomes)[:most]
    rows: list[Row] = [
        [
            _status_cell(x.status, locale),
            Cell(subject(x, gate, locale), tone="prose"),
            estimate_cell(x.estimate, locale, change=x.requirement.relative),
        ]
        for x in shown
    ]
    header = [locale("gate.status"), locale("gate.requirement"), locale("gate.measured")]
    small = [locale("gate.by_point") if settings.point else locale("gate.by_bound", level=settings.level)]
    small += [locale("gate.of_change")] * any(outcome.requirement.relative for outcome in outcomes)
    small += [locale("gate.cut", shown=len(shown), total=len(outcomes))] * (len(shown) < len(outcomes))
    blocks += [
        Table(header, rows, left=2, sortable=len(rows) > MOST_LINES),
        Text(locale.join(small), "quiet"),
    ]
    unmet = worst_first([*failing, *(x for x in outcomes if x.status != "pass")])
    points = [reason(outcome, gate, locale) for outcome in unmet[:_MOST_REASONS]]
    points += [locale("gate.more_unmet", more=len(unmet) - len(points))] * (len(unmet) > len(points))
    if points := [*points, *map(locale.note, [*gate.notes, *gate.advice])]:
        blocks.append(Points(points))
    counted = gate.counted
    blocks.append(Text(account(counted, locale)) if isinstance(counted, Counts) else about(counted, locale))
    if gate.groups and not settings.each_group:
        blocks += _group_blocks(gate, locale, most)
    return Document(locale("title.gate"), blocks)


def _failing_groups(gate: GateResult, locale: Locale) -> str:
    names = list(dict.fromkeys(outcome.group for outcome in gate.failing_groups))
    shown = [locale("gate.group", group=name, by=gate.by) for name in names[:5]]
    return locale("gate.failing_groups", groups=locale.series(shown, len(names)), count=len(names))


def _group_blocks(gate: GateResult, locale: Locale, most: int | None) -> Iterator[Block]:
    """Each group's own status, with its worst requirement."""
    groups = [(name, gate.groups[name]) for name in gate.groups_worst_first]
    rows: list[Row] = [
        [
            _status_cell(own.status, locale),
            locale.group(name),
            Cell(worst.requirement.text, tone="prose"),
            estimate_cell(worst.estimate, locale, change=worst.requirement.relative),
            count_cell(own.counted.rows),
        ]
        for name, own in groups[:most]
        for worst in worst_first(own.outcomes)[:1]
    ]
    keys = ("gate.requirement", "gate.measured", "word.rows")
    small = [locale("gate.groups_alone")]
    small += [locale("gate.cut", shown=len(rows), total=len(groups))] * (len(rows) < len(groups))
    yield Heading(locale("title.groups", by=" / ".join(gate.by)))
    yield Table([locale("gate.status"), " / ".join(gate.by), *map(locale, keys)], rows, left=3, sortable=True)
    yield Text(locale.join(small), "quiet")


def _status_cell(status: str, locale: Locale) -> Cell:
    return Cell(locale(f"gate.{status}"), tone=status)


def junit(gate: GateResult, locale: Locale) -> str:
    """An inconclusive requirement is a failure of its own type: a skip would show as green."""
    from xml.etree import ElementTree as xml

    unmet = sum(outcome.status != "pass" for outcome in gate.outcomes)
    totals = {"name": "fourfold", "tests": str(len(gate.outcomes)), "failures": str(unmet), "errors": "0"}
    root = xml.Element("testsuites", totals)
    suite = xml.SubElement(root, "testsuite", totals, skipped="0")
    notes = [*map(locale.note, gate.notes), _failing_groups(gate, locale) if gate.failing_groups else ""]
    for outcome in gate.outcomes:
        name = visible(subject(outcome, gate, locale))
        case = xml.SubElement(suite, "testcase", classname="fourfold.check", name=name)
        message = visible(locale.join([reason(outcome, gate, locale), *notes]))
        if outcome.status == "pass":
            xml.SubElement(case, "system-out").text = message
        else:
            xml.SubElement(case, "failure", type=outcome.status, message=message).text = message
    xml.indent(root)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + xml.tostring(root, encoding="unicode")
