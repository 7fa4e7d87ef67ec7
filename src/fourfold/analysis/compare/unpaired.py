"""Finished results set against each other. Only their counts are known, so their rows are taken as independent."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

from ...core.counts import Counts
from ...core.errors import InputError, listing
from ...core.keys import GroupName
from ...core.labels import Label
from ...core.meta import Note
from ...core.patterns import Patterns
from ...core.spelling import word
from ...stats.levels import two_sided, z_value
from ...stats.mover import combine
from ..gate.evidence import Evidence, Measured, WithBaseline
from ..intervals.estimator import UNDEFINED, Estimate
from ..intervals.multilabel import label_counts
from ..intervals.paired import Change


def aligned(sides: Sequence[Evidence], positive: Any = None) -> tuple[Counts, list[Evidence]]:
    """All the results' counts together, and each result under those classes and one positive class."""
    paths = frozenset().union(*(side.counted.meta.paths for side in sides))
    matrices = [side.counted for side in sides if isinstance(side.counted, Counts)]
    if matrices and len(matrices) < len(sides):
        raise InputError("A multilabel result can be compared only with another.")
    if isinstance(first := sides[0].counted, Patterns):
        return label_counts(first, 0).with_meta(labels=(), positive=None, paths=paths), list(sides)
    if len(units := {counts.meta.unit for counts in matrices}) > 1:
        raise InputError(
            f"These results count different things ({listing(sorted(units))}), so they do not compare."
        )
    whole = Counts.add([_bare(counts) for counts in matrices])
    positives = {x.positive for x in matrices} - {None} if positive is None else {positive}
    if len(positives) > 1:
        raise InputError(
            f"These results have different positive classes ({listing(positives)}). Pass positive=."
        )
    whole = whole.with_meta(
        positive=next((whole.labels[whole.locate(x, "positive=")] for x in positives), None)
    )
    return whole, [side.with_classes_of(whole) for side in sides]


def _bare(counts: Counts) -> Counts:
    """The cells and classes, without what would keep unlike results from adding up."""
    return Counts(counts.truth, counts.pred, counts.mass, counts.meta).with_meta(
        positive=None,
        prevalence=None,
        decision=None,
        notes=(),
        settings={},
        totals={},
        match="exact",
        listed=counts.table.lasting_classes(),
    )


def unpaired_change(first: Estimate, second: Estimate, *, level: float) -> Change:
    """From two independent estimates. The p-value reads the limit that faces zero as a standard error."""
    value = second.value - first.value
    if not math.isfinite(value):
        return Change(UNDEFINED, math.nan, "unpaired")
    low, high = combine(first, second)
    reach = value - low if value > 0 else high - value
    p_value = two_sided(value / reach * z_value(level)) if reach else float(value == 0)
    return Change(Estimate(value, low, high), p_value, "unpaired")


class AgainstBaseline(WithBaseline):
    """A result, with its change from an earlier one."""

    def __init__(self, now: Evidence, before: Evidence, unchanged: bool | None = None) -> None:
        super().__init__(now, before, now.same_counts(before) if unchanged is None else unchanged)
        own = [Note("same_as_baseline", {})] if self.unchanged else _class_differences(now, before)
        self.notes = [*now.notes, *own]
        self.advice = [Note("unpaired_baseline", {})]

    @classmethod
    def of(cls, now: Evidence, before: Evidence) -> AgainstBaseline:
        """With the baseline under the result's positive class."""
        if isinstance(now.counted, Counts) and isinstance(old := before.counted, Counts):
            _refuse_unlike(now.counted, old)
            index = now.counted.positive_index
            if index is not None and now.counted.labels[index] in old.labels:
                before = before.with_classes_of(old.with_meta(positive=now.counted.labels[index]))
        return cls(now, before)

    def change(self, name: str) -> Measured:
        now, before = self.now.measure(name), self.before.measure(name).estimate
        change = Estimate(now.estimate.value - before.value, *combine(before, now.estimate))
        if self.unchanged and math.isinf(before.value):  # the difference of two infinities is undefined
            change = UNDEFINED._replace(value=0.0)
        return now._replace(estimate=change, trials=None, baseline=before.value)

    def groups(self) -> Mapping[GroupName, Evidence]:
        earlier = self.before.groups() if self.before.group_columns == self.group_columns else {}
        return {
            name: AgainstBaseline(part, earlier[name], self.unchanged and part.same_counts(earlier[name]))
            if name in earlier
            else part
            for name, part in self.now.groups().items()
        }

    def classes(self) -> list[Label]:
        return list(dict.fromkeys([*self.now.classes(), *self.before.supports()]))


def _refuse_unlike(now: Counts, old: Counts) -> None:
    """Refuse a baseline from which the very same model would seem to have changed."""
    ours, theirs = now.meta.prevalence or {}, old.meta.prevalence or {}
    if any(abs(ours.get(x, 0) - theirs.get(x, 0)) > 1e-9 for x in {*ours, *theirs}):
        differing = "prevalence="
    elif now.counts_negatives and now.meta.background != old.meta.background:
        differing = "background="
    elif set(map(word, now.labels)).isdisjoint(map(word, old.labels)):
        differing = f"classes ({listing(now.labels, 3)} now, {listing(old.labels, 3)} then)"
    else:
        return
    raise InputError(
        f"The result and its baseline differ in their {differing}, which moves the metrics by itself. "
        "Make both with the same options."
    )


def _class_differences(now: Evidence, before: Evidence) -> list[Note]:
    ours, theirs = now.supports(), before.supports()
    sizes = {label: (ours.get(label, 0.0), theirs.get(label, 0.0)) for label in {**ours, **theirs}}
    changed = [label for label, (a, b) in sizes.items() if abs(a - b) > 1e-9 * (a or 1)]
    if not changed:
        return []
    first, then = (int(size) if size.is_integer() else size for size in sizes[changed[0]])
    return [
        Note(
            "other_class_counts", {"label": changed[0], "now": first, "before": then, "classes": len(changed)}
        )
    ]
