"""Checking that the truth and the predictions are of the same sentences."""

from __future__ import annotations

import numpy as np

from ...core.errors import InputError, quote
from .annotations import read_spans
from .sides import Side, SpanSide, TaggedSide


def aligned(truth: Side, pred: Side) -> tuple[Side, Side]:
    """Both sides as tags or both as spans. Sides with different sentences are refused at the first difference."""
    if type(truth) is not type(pred):
        truth, pred = _as_spans(truth, pred), _as_spans(pred, truth)
    _refuse_other_words(truth, pred)
    if isinstance(truth, TaggedSide) and isinstance(pred, TaggedSide):
        _refuse_other_lengths(truth, pred)
    if len(truth) != len(pred):
        raise InputError(
            f"{truth.name} has {len(truth):,} sentences but {pred.name} has {len(pred):,}, so sentence "
            f"{min(len(truth), len(pred)) + 1:,} has no partner. Give both the same sentences."
        )
    if not len(truth):
        raise InputError(f"{truth.name} holds no sentences.")
    _refuse_other_order(truth, pred)
    return truth, pred


def _as_spans(side: Side, other: Side) -> SpanSide:
    """The side as spans. Only empty lists can be converted, as sentences with no entity."""
    if isinstance(side, SpanSide):
        return side
    if len(side.tags):
        raise InputError(
            f"{side.name} holds tags, which count tokens, but {other.name} holds spans, which count "
            "characters. Give both in the same way."
        )
    return SpanSide(side.name, read_spans([], str), len(side), str, ids=side.ids)


def _refuse_other_words(truth: Side, pred: Side) -> None:
    if truth.words is None or pred.words is None or truth.words is pred.words:
        return
    common = min(len(truth.words), len(pred.words))
    if len(differing := np.flatnonzero(truth.words[:common] != pred.words[:common])):
        at = int(differing[0])
        raise InputError(
            f"{truth.place(at)} has {quote(truth.words[at])}, but {pred.place(at)} has {quote(pred.words[at])}. "
            "Both need the same text, in the same order."
        )


def _refuse_other_lengths(truth: TaggedSide, pred: TaggedSide) -> None:
    common = min(len(truth), len(pred))
    ours, theirs = np.diff(truth.starts)[:common], np.diff(pred.starts)[:common]
    if (ours != theirs).any():
        at = int((ours != theirs).argmax())
        start = truth.place(int(truth.starts[at])).rstrip(",") if ours[at] else ""
        line = f" {start} is where it starts." * start.startswith("Column")
        raise InputError(
            f"Sentence {at + 1:,} (index {at}) has {ours[at]:,} tags in {truth.name} but {theirs[at]:,} in "
            f"{pred.name}.{line} Both need one tag "
            "for each token. If the model cut long sentences short or tagged parts of words, align its tags first."
        )


def _refuse_other_order(truth: Side, pred: Side) -> None:
    if truth.ids is None or pred.ids is None or truth.ids is pred.ids:
        return
    ours, theirs = list(map(str, truth.ids)), list(map(str, pred.ids))
    if ours != theirs and sorted(ours) == sorted(theirs):
        at = next(at for at in range(len(truth)) if ours[at] != theirs[at])
        raise InputError(
            f"{truth.name} and {pred.name} have the same sentence ids in another order, from sentence "
            f"{at + 1:,} on. Sort both in the same way."
        )
