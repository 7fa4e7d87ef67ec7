"""From the sentences of both sides to rows of (true type, predicted type)."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...core.errors import InputError, listing, quote
from ...core.keys import KeyColumn
from ...core.labels import Label, clean, look, spelling
from ...core.mass import Array
from ...core.meta import Meta, Note
from ...core.spelling import is_letter
from ...read.labels.cleaning import aliased
from ...read.labels.refusals import refuse_no_class_in_common
from ...read.options import Options, as_list
from ..keys import OUTCOME
from ..rows import MatchedRows, classes_of, common_classes, item_ids, of_partner
from .decoding import drop_ignored, named_tags, parse_tags
from .schemes import choose_scheme
from .sides import Side, SpanSide, TaggedSide
from .spans import CORRECT, OUTCOMES, SpanPairs, Spans, match_spans


@dataclass(frozen=True, eq=False)
class MatchedEntities:
    """The rows, and what they were made from: each side, its entities, and which of them are in each row."""

    rows: MatchedRows
    sides: Sequence[Side]
    spans: Sequence[Spans]
    pairs: SpanPairs


class _Reading(NamedTuple):
    """Both sides' entities as conlleval reads them, and those that are `well_formed` where that differs."""

    sides: Sequence[Side]
    spans: Sequence[Spans]
    well_formed: Sequence[Spans] | None
    meta: Meta


def match_entities(
    truth: Side, pred: Side, options: Options, strict: bool, scheme: str | None
) -> MatchedEntities:
    """Match the entities of two sides that hold the same sentences. `options.names` gives each id's tag."""
    outside = spelling("O" if options.background is None else options.background)
    outside = clean(options.names.get(outside, outside))
    assert isinstance(outside, int | str)
    if isinstance(truth, TaggedSide) and isinstance(pred, TaggedSide):
        reading = _read_tags(truth, pred, options, outside, scheme)
    elif strict or scheme is not None:
        raise InputError("strict= and scheme= say how tags are read, and these are spans. Leave them out.")
    else:
        reading = _Reading(
            (truth, pred), [x.spans for x in (truth, pred) if isinstance(x, SpanSide)], None, Meta()
        )

    types, places = _common_types([x.types for x in reading.spans], options, outside)

    def matched(sides: Sequence[Spans]) -> tuple[Spans, Spans, SpanPairs]:
        true, said = (spans.among(types, own) for spans, own in zip(sides, places, strict=True))
        return true, said, match_spans(true, said)

    lenient = matched(reading.spans)
    found = {
        role: [types[at] for at in np.unique(spans.type)]
        for role, spans in zip(("truth", "pred"), lenient[:2], strict=True)
    }
    refuse_no_class_in_common(found, min(map(len, lenient[:2])), options, options.declared)
    well_formed = lenient if reading.well_formed is None else matched(reading.well_formed)
    (true, said, pairs), other = (well_formed, lenient) if strict else (lenient, well_formed)
    totals = {
        **reading.meta.totals,
        "sentences": len(truth),
        "ignored": sum(map(len, reading.spans)) - len(lenient[0]) - len(lenient[1]),
        "other_right": int((other[2].outcome == CORRECT).sum()),
        "other_true": len(other[0]),
        "other_predicted": len(other[1]),
    }
    gold = reading.spans[0]
    rows = MatchedRows(
        classes_of(types, true.type, pairs.truth, outside),
        classes_of(types, said.type, pairs.pred, outside),
        np.maximum(of_partner(true.sentence, pairs.truth, 0), of_partner(said.sentence, pairs.pred, 0)),
        item_ids(len(truth), gold.sentence, [gold.start, gold.end], truth.ids),
        {OUTCOME: KeyColumn(OUTCOMES, pairs.outcome)},
        reading.meta._replace(
            unit="entity", background=outside, totals=totals, settings={"strict": bool(strict)}
        ),
    )
    return MatchedEntities(rows, reading.sides, (true, said), pairs)


def _common_types(
    sides: Sequence[Sequence[Label]], options: Options, outside: Label
) -> tuple[list[Label], list[Array]]:
    alike = {x for side in sides for x in aliased(side, options) if x != outside and look(x) == look(outside)}
    if alike and options.match != "exact" and is_letter(outside):
        raise InputError(
            f"The entity type {listing(sorted(alike, key=str))} looks like {quote(outside)}, the tag outside entities. "
            f'If it is that tag, pass aliases={dict.fromkeys(alike, outside)}. If it is a type, pass match="exact".'
        )
    shown = {label: name for label, name in options.names.items() if any(label in side for side in sides)}
    return common_classes(sides, replace(options, ignore=[outside, *as_list(options.ignore)], names=shown))


def _read_tags(
    truth: TaggedSide, pred: TaggedSide, options: Options, outside: Label, stated: str | None
) -> _Reading:
    ignore = {spelling(x) for x in as_list(options.ignore)} - {None}
    ignore |= {spelling(options.names[x]) for x in ignore if x in options.names}
    if outside in ignore:
        raise InputError(
            f"ignore={quote(outside)} would hide every false alarm. Leave it out: {quote(outside)} is in no "
            "average here."
        )
    truth, pred, padding = drop_ignored(
        named_tags(truth, options.names), named_tags(pred, options.names), ignore
    )
    parsed = parse_tags(truth, outside), parse_tags(pred, outside)
    scheme = choose_scheme(*parsed, stated)
    _, places = _common_types([x.types for x in parsed], options, outside)
    taggings = [tagging.with_types_joined(own) for tagging, own in zip(parsed, places, strict=True)]
    invalid = [tagging.invalid_transitions(scheme) for tagging in taggings]
    notes = []
    if any(tagging.types for tagging in taggings):
        notes.append(Note("plain_tags", {}) if scheme == "IO" else Note("tag_scheme", {"scheme": scheme}))
        if scheme == "IO" and min(tagging.type.min() for tagging in taggings) >= 0:
            notes.append(Note("no_outside_tag", {"label": outside}))
    totals = {"padding": padding, "invalid_truth": invalid[0], "invalid_pred": invalid[1]}
    return _Reading(
        (truth, pred),
        [tagging.entities() for tagging in taggings],
        [tagging.entities(scheme) for tagging in taggings] if any(invalid) else None,
        Meta(totals=totals, notes=tuple(notes)),
    )
