"""Entities as spans of tokens or characters, and how the true ones are matched with the predicted ones."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...core.labels import Label
from ...core.mass import Array
from ..pairing import UNMATCHED, match_equal, unclaimed

OUTCOMES = ("correct", "wrong_type", "wrong_boundary", "wrong_both", "missed", "spurious")
CORRECT, WRONG_TYPE, WRONG_BOUNDARY, WRONG_BOTH, MISSED, SPURIOUS = range(len(OUTCOMES))


@dataclass(frozen=True, eq=False)
class Spans:
    """Entities as parallel arrays. `start` and `end` count within its sentence, with `end` excluded."""

    sentence: Array
    start: Array
    end: Array
    type: Array
    types: Sequence[Label]

    def __len__(self) -> int:
        return len(self.start)

    def __getitem__(self, index: Array) -> Spans:
        return Spans(self.sentence[index], self.start[index], self.end[index], self.type[index], self.types)

    def among(self, types: Sequence[Label], places: Array) -> Spans:
        """The same spans, where `places` has each own type's index in `types`, or -1 to leave its spans out."""
        kind = places[self.type]
        return replace(self, type=kind, types=types)[kind >= 0]


class SpanPairs(NamedTuple):
    """For each row to count: a true span, a predicted one (either can be UNMATCHED), and the outcome."""

    truth: Array
    pred: Array
    outcome: Array


def match_spans(truth: Spans, pred: Spans) -> SpanPairs:
    """Pair spans with the same limits, those of the same type first. Both sides must share their `types`.

    A span with other limits is never a partner, as it would then count as found: it stays a row of its own,
    and its outcome says what it overlaps.
    """
    exact = match_equal(*([x.sentence, x.start, x.end, x.type] for x in (truth, pred)))
    found = np.flatnonzero(exact != UNMATCHED)
    ours, theirs = np.flatnonzero(exact == UNMATCHED), unclaimed(exact, len(pred))
    placed = match_equal(*([x.sentence, x.start, x.end] for x in (truth[ours], pred[theirs])))
    confused = placed != UNMATCHED
    lost, extra = ours[~confused], theirs[unclaimed(placed, len(theirs))]
    return SpanPairs(
        np.concatenate([found, ours[confused], lost, np.full(len(extra), UNMATCHED)]),
        np.concatenate([exact[found], theirs[placed[confused]], np.full(len(lost), UNMATCHED), extra]),
        np.concatenate(
            [
                np.repeat([CORRECT, WRONG_TYPE], [len(found), int(confused.sum())]),
                _unmatched_outcomes(truth[lost], pred[extra], MISSED),
                _unmatched_outcomes(pred[extra], truth[lost], SPURIOUS),
            ]
        ),
    )


def _unmatched_outcomes(spans: Spans, others: Spans, alone: int) -> Array:
    by_type = [x.sentence * len(x.types) + x.type for x in (spans, others)]
    return np.select(
        [_overlaps(spans, others, *by_type), _overlaps(spans, others, spans.sentence, others.sentence)],
        [WRONG_BOUNDARY, WRONG_BOTH],
        alone,
    )


def _overlaps(spans: Spans, others: Spans, group: Array, other_group: Array) -> Array:
    """Whether each span shares a position with any of the `others` in its group."""
    # Lay the groups end to end on one line. Then it is enough to know how far the earlier spans reach.
    stride = max(spans.end.max(initial=0), others.end.max(initial=0)) + 1
    shift = np.unique(np.concatenate([group, other_group]), return_inverse=True)[1] * stride
    ours, theirs = shift[: len(spans)], shift[len(spans) :]
    order = np.argsort(others.start + theirs, kind="stable")
    reach = np.append(-1, np.maximum.accumulate((others.end + theirs)[order]))
    return reach[np.searchsorted((others.start + theirs)[order], spans.end + ours)] > spans.start + ours
