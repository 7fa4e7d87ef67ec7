"""The outcome of a release gate, for people and for CI systems."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from ...analysis.requirements import Outcome, overall_status
from ...counts import Counts, Note
from ...metrics.score_names import find_scored
from ...patterns import Patterns
from ..document import Block, Cell, Document, Points, Table, Text
from ..voice import Voice, number, signed, visible
from .matrix import account
from .multilabel import about
from .scores import looked_at


class Verdicts(NamedTuple):
    outcomes: Sequence[Outcome]
    level: float
    point: bool
    held: Counts | Patterns
    notes: Sequence[Note]


def _rounded(rows: int) -> int:
    """Up to two figures: more would claim a precision that the estimate does not have."""
    step = 10 ** max(len(str(rows)) - 2, 0)
    return math.ceil(rows / step) * step


def reason(outcome: Outcome, verdicts: Verdicts, voice: Voice) -> str:
    """One requirement's outcome in a sentence or two."""
    requirement, estimate = outcome.requirement, outcome.estimate
    if math.isnan(estimate.value):
        return voice("gate.undefined", requirement=requirement.text)
    show = signed if requirement.relative else number
    facts = {
        "requirement": requirement.text,
        "value": show(estimate.value),
        "low": show(estimate.low),
        "high": show(estimate.high),
    }
    parts = [
        voice("gate.change" if requirement.relative else "gate.value", **facts, baseline=outcome.baseline)
    ]
    if verdicts.point or estimate.low == estimate.high:
        return parts[0]
    if math.isnan(estimate.low):
        return voice.join([*parts, voice("gate.no_interval")])
    if outcome.status != "inconclusive":
        rising = requirement.at_least == (outcome.status == "pass")
        return voice.join(
            [*parts, voice("gate.at_least" if rising else "gate.at_most", **facts, level=verdicts.level)]
        )
    parts.append(voice("gate.between", **facts))
    if outcome.needed and not find_scored(requirement.metric) and isinstance(verdicts.held, Counts):
        parts.append(
            voice(
                "gate.needed",
                needed=outcome.needed,
                counted=outcome.counted,
                kind=looked_at(requirement.metric, voice),
            )
        )
    parts.append(
        voice(
            "gate.more_rows_both" if requirement.relative else "gate.more_rows",
            rows=_rounded(outcome.more_rows),
        )
        if outcome.more_rows
        else voice("gate.too_close")
    )
    return voice.join([*parts, voice("gate.unpaired") if requirement.relative else ""])


def gate_document(verdicts: Verdicts, voice: Voice) -> Document:
    outcomes, held = verdicts.outcomes, verdicts.held
    status = overall_status(outcomes)
    chosen = [outcome for outcome in outcomes if outcome.status == status]
    rows: list[list[Cell | str]] = []
    for outcome in outcomes:
        value, low, high = map(float, outcome.estimate)
        relative = outcome.requirement.relative
        shown = Cell(
            (signed if relative else number)(value),
            voice.span(low, high, relative),
            "change" * relative,
            (value, low, high),
        )
        rows.append(
            [
                Cell(voice(f"gate.{outcome.status}"), tone=outcome.status),
                Cell(outcome.requirement.text, tone="prose"),
                shown,
            ]
        )
    how = [voice("gate.by_point") if verdicts.point else voice("gate.by_bound", level=verdicts.level)]
    how += [voice("gate.of_change")] * any(outcome.requirement.relative for outcome in outcomes)
    blocks: list[Block] = [
        Text(voice(f"gate.all_{status}", some=len(chosen), total=len(outcomes)), status),
        Table([voice("gate.status"), voice("gate.requirement"), voice("gate.measured")], rows, left=2),
        Text(voice.join(how), "quiet"),
    ]
    points = [reason(outcome, verdicts, voice) for outcome in outcomes if outcome.status != "pass"][:20]
    if points := [*points, *map(voice.note, verdicts.notes)]:
        blocks.append(Points(points))
    opening = Text(account(held, voice)) if isinstance(held, Counts) else about(held, voice)
    return Document(voice("title.gate"), [*blocks, opening])


def junit(verdicts: Verdicts, voice: Voice) -> str:
    """An inconclusive requirement is a failure of its own type: a skip would show as green."""
    from xml.etree import ElementTree as xml

    unmet = sum(outcome.status != "pass" for outcome in verdicts.outcomes)
    totals = {"name": "fourfold", "tests": str(len(verdicts.outcomes)), "failures": str(unmet), "errors": "0"}
    root = xml.Element("testsuites", totals)
    suite = xml.SubElement(root, "testsuite", totals, skipped="0")
    for outcome in verdicts.outcomes:
        case = xml.SubElement(
            suite, "testcase", classname="fourfold.check", name=visible(outcome.requirement.text)
        )
        message = visible(voice.join([reason(outcome, verdicts, voice), *map(voice.note, verdicts.notes)]))
        tag, attributes = (
            ("system-out", {})
            if outcome.status == "pass"
            else ("failure", {"type": outcome.status, "message": message})
        )
        xml.SubElement(case, tag, attributes).text = message
    xml.indent(root)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + xml.tostring(root, encoding="unicode")
